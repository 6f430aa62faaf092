"""From the checklist to the file: mark, see the diff, accept."""

import os
from collections.abc import Callable, Sequence

import click

from updater.agents_md.diffs import by_file
from updater.app.curate import checklist
from updater.app.curate.checklist import Item
from updater.app.curate.outcome import Outcome
from updater.cards.model import Card
from updater.cli.checklist_screen import Screen
from updater.cli.guide_imports import offer_imports
from updater.cli.output import note, print_diff, print_news, say
from updater.errors import LearnmdError
from updater.store.home import short_path
from updater.units import counted
from updater.workspace.context import Context


def go_over(contexts: Sequence[Context], also: Callable[[Card], bool], if_none: str) -> None:
    """`also` picks the cards to show beyond the short list."""
    found = [checklist.items(ctx, also) for ctx in contexts]
    by_card: dict[str, Item] = {}
    for item in (item for listed, _ in found for item in listed):
        by_card.setdefault(item.question.card.id, item)  # a global card is in view in every workspace
    items = list(by_card.values())
    if items:
        _decide(items, several=len(contexts) > 1)
    elif if_none:
        say(if_none)
    if more := sum(left_out for _, left_out in found):
        say(f"`learnmd review --everything{' --all' * (len(contexts) > 1)}` has {more:,} more.")


def _decide(items: list[Item], several: bool) -> None:
    screen = Screen(items, several)
    while screen.run() and (groups := checklist.by_workspace(items)):
        try:
            previews = [checklist.preview(group) for group in groups]
        except LearnmdError as error:
            screen.problem = str(error)
            continue
        for group, outcome in zip(groups, previews, strict=True):
            _show(group, outcome, several)
        question = "Accept? [y] yes, [b] back to the list, [n] not now"
        choice = click.prompt(question, type=click.Choice("ybn", case_sensitive=False), show_choices=False)
        if choice == "y":
            _accept(groups, previews)
            return
        if choice == "n":
            break
    say(f"Nothing was changed. `learnmd review{' --all' * several}` brings the list back.")


def _show(group: list[Item], outcome: Outcome, several: bool) -> None:
    if several:
        say(f"\n{short_path(group[0].ctx.checkout.root)}", bold=True)
    print_diff(outcome.diff)
    dropped = [item.text for item in group if item.answer == "reject" and item.question.card.status == "candidate"]
    print_news(outcome.beyond_diff | ({"Turned down, and not offered again": dropped} if dropped else {}))
    for text in outcome.notes:
        note(text)


def _accept(groups: list[list[Item]], previews: list[Outcome]) -> None:
    """One repository that cannot be written does not hold up the rest."""
    failures = []
    for group, shown in zip(groups, previews, strict=True):
        ctx = group[0].ctx
        try:
            outcome = checklist.accept(group)
        except LearnmdError as error:
            failures.append(str(error))
            continue
        if outcome.diff != shown.diff:
            say("Something changed meanwhile, so this is what was written:")
            print_diff(outcome.diff)
        for text in (text for text in outcome.notes if text not in shown.notes):
            note(text)
        if files := [short_path(os.path.join(ctx.checkout.root, name)) for name in by_file(outcome.diff)]:
            say(f"Wrote {' and '.join(files)}. Commit {'them' if files[1:] else 'it'} to share it with your team.")
            offer_imports(ctx)
    if failures:
        raise LearnmdError(" ".join(failures))
    decided = counted(sum(map(len, groups)), "rule")
    say(f"Decided on {decided}. `learnmd undo` takes that back{', in each repository' * (len(groups) > 1)}.")
