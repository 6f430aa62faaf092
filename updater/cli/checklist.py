"""From the checklist to the file: mark, see the diff, accept."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence

from updater.agents_md.diffs import by_file
from updater.app.curate import checklist
from updater.app.curate.checklist import Item
from updater.app.curate.outcome import Outcome
from updater.cards.model import Card
from updater.cli.checklist_screen import Screen
from updater.cli.guide_imports import offer_imports
from updater.cli.output import choose, note, print_diff, print_news, say
from updater.errors import LearnmdError
from updater.store.home import short_path
from updater.units import counted
from updater.workspace.context import Context


def go_over(contexts: Sequence[Context], also: Callable[[Card], bool], if_none: str, again: str) -> None:
    """`also` picks the cards to show beyond the short list, and `again` is the command that shows the same ones."""
    found, failures = [], list[str]()
    for ctx in contexts:
        with _noting_failure(ctx, failures):
            found.append(checklist.items(ctx, also))
    by_card: dict[str, Item] = {}
    for item in (item for listed, _ in found for item in listed):
        by_card.setdefault(item.question.card.id, item)  # a global card is in view in every workspace
    items = list(by_card.values())
    if items:
        _decide(items, len(contexts) > 1, again, failures)
    elif if_none and not failures:
        say(if_none)
    if more := sum(left_out for _, left_out in found):
        say(f"`learnmd review --everything{' --all' * (len(contexts) > 1)}` has {more:,} more.")
    if failures:
        raise LearnmdError(" ".join(failures))


@contextlib.contextmanager
def _noting_failure(ctx: Context, failures: list[str]) -> Iterator[None]:
    """One repository that cannot be read or written does not hold up the rest."""
    try:
        yield
    except LearnmdError as error:
        failures.append(f"In {short_path(ctx.checkout.root)}: {error}")


def _decide(items: list[Item], several: bool, again: str, failures: list[str]) -> None:
    screen = Screen(items, several)
    while screen.run() and (groups := checklist.by_workspace(items)):
        try:
            previews = [checklist.preview(group) for group in groups]
        except LearnmdError as error:
            screen.problem = str(error)
            continue
        for group, outcome in zip(groups, previews, strict=True):
            _show(group, outcome, several)
        choice = choose("Accept? [y] yes, [b] back to the list, [n] not now", ["yes", "back", "no"])
        if choice == "yes":
            _accept(groups, previews, failures)
            return
        if choice == "no":
            break
    say(f"Nothing was changed. {again} brings the list back.")


def _show(group: list[Item], outcome: Outcome, several: bool) -> None:
    if several:
        say(f"\n{short_path(group[0].ctx.checkout.root)}", bold=True)
    print_diff(outcome.diff)
    print_news(outcome.beyond_diff)
    for text in outcome.notes:
        note(text)


def _accept(groups: list[list[Item]], previews: list[Outcome], failures: list[str]) -> None:
    accepted: list[tuple[list[Item], Outcome]] = []
    for group, shown in zip(groups, previews, strict=True):
        with _noting_failure(group[0].ctx, failures):
            accepted.append((group, outcome := checklist.accept(group)))
            _report(group[0].ctx, outcome, shown)
    if accepted:
        decided = counted(sum(len(group) for group, _ in accepted), "rule")
        say(f"Decided on {decided}. `learnmd undo` takes that back{', in each repository' * (len(accepted) > 1)}.")
    for group, outcome in accepted:  # last, since the user may break off at a question
        if outcome.diff:
            offer_imports(group[0].ctx)


def _report(ctx: Context, outcome: Outcome, shown: Outcome) -> None:
    if outcome.diff != shown.diff:
        say("Something changed meanwhile, so this is what was written:")
        print_diff(outcome.diff)
    for text in (text for text in outcome.notes if text not in shown.notes):
        note(text)
    if files := [short_path(os.path.join(ctx.checkout.root, name)) for name in by_file(outcome.diff)]:
        say(f"Wrote {' and '.join(files)}. Commit {'them' if files[1:] else 'it'} to share it with your team.")
