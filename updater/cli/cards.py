"""`cards` and its subcommands."""

from typing import Any

import click

from updater.cli.history import print_card
from updater.cli.output import here, json_option, outcome_json, print_json, print_outcome, say

card_argument = click.argument("card")
cards_argument = click.argument("names", nargs=-1, required=True, metavar="CARD...")
kind_choice = click.Choice(["preference", "fact"], case_sensitive=False)


@click.group()
def cards() -> None:
    """List, add and change cards.

    CARD is an id, the start of one, or words from the card's text.
    """


@cards.command("list")
@click.option("--status", type=click.Choice(["candidate", "live", "retired", "rejected"], case_sensitive=False))
@click.option("--kind", type=kind_choice)
@json_option
def list_(status: str | None, kind: str | None, as_json: bool) -> None:
    """List this workspace's cards and the global ones."""
    from updater.app.curate.lookup import list_cards

    found = list_cards(here(), status, kind)
    if as_json:
        print_json(found)
    else:
        say("\n".join(map(_line, found)) or "No cards yet; run `learnmd learn` or `learnmd cards add`.")


def _line(card: dict[str, Any]) -> str:
    labels = ["private" * card["private"], "global" * (card["scope"] == "global"), card["flag"]]
    columns = f"{card['id']}  {card['status']:<9}  {card['kind']:<10}  "
    text: str = card["text"].replace("\n", "\n" + " " * len(columns))
    return columns + text + "".join(f" [{m}]" for m in labels if m)


@cards.command()
@card_argument
@json_option
def show(card: str, as_json: bool) -> None:
    """Show one card with its evidence and history."""
    from updater.app.curate.lookup import explain, find_card

    ctx = here()
    story = explain(ctx, find_card(ctx, card))
    print_json(story) if as_json else print_card(story)


@cards.command()
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@click.option("--kind", type=kind_choice, default="preference", show_default=True)
@click.option("--private", "reach", flag_value="private", help="Keep it out of AGENTS.md.")
@click.option("--share", "reach", flag_value="share", help="Write it to AGENTS.md even if it looks personal.")
@click.option("--global", "reach", flag_value="global", help="Apply it in every workspace.")
@click.option("--always/--when-relevant", default=True, help="Load it in every session, or only for matching prompts.")
@click.option("--branch", default="", metavar="GLOB", help="Apply it on these branches only.")
@click.option("--language", default="", metavar="NAME", help="Apply it to this programming language only.")
@click.option("--path", "paths", multiple=True, metavar="GLOB", help="Apply it to these paths only.")
@json_option
def add(words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Save a preference or fact. A risky one waits until you approve it."""
    from updater.app.curate import changes

    print_outcome(changes.add(here(), " ".join(words), **options), as_json)


@cards.command()
@card_argument
@click.argument("words", nargs=-1, metavar="[TEXT]")
@json_option
def edit(card: str, words: tuple[str, ...], as_json: bool) -> None:
    """Reword a card. Without TEXT, opens your editor."""
    from updater.app.curate import changes
    from updater.app.curate.lookup import find_card

    ctx = here()
    found = find_card(ctx, card)
    text = " ".join(words) if words else click.edit(found.text + "\n")
    if text is None:
        raise click.Abort
    print_outcome(changes.edit(ctx, found.id, text), as_json)


@cards.command()
@cards_argument
@click.option("--keep-both", is_flag=True, help="Keep the card that it conflicts with, too.")
@json_option
def approve(names: tuple[str, ...], keep_both: bool, as_json: bool) -> None:
    """Make candidates live, or keep flagged cards.

    One whose opposite turns out to be live waits as a conflict. Approving that replaces the other.
    """
    from updater.app.curate import changes

    print_outcome(changes.approve(here(), names, keep_both), as_json)


def _status_command(name: str, about: str) -> None:
    @cards.command(name, help=about)
    @cards_argument
    @json_option
    def command(names: tuple[str, ...], as_json: bool) -> None:
        from updater.app.curate import changes

        print_outcome(getattr(changes, name)(here(), names), as_json)


def _reach_command(name: Any, about: str) -> None:
    @cards.command(name, help=about)
    @card_argument
    @json_option
    def command(card: str, as_json: bool) -> None:
        from updater.app.curate.reach import move

        print_outcome(move(here(), card, name), as_json)


def _vote_command(name: Any, about: str) -> None:
    @cards.command(name, help=about)
    @cards_argument
    @json_option
    def command(names: tuple[str, ...], as_json: bool) -> None:
        from updater.app.curate.feedback import vote

        voted = vote(here(), names, name)
        if as_json:
            print_json(voted)
        else:
            say("\n".join(f"{card['id']}  {card['verdict']}  {card['text']}" for card in voted))


_vote_command("up", "Say that cards helped, so that they rank higher.")
_vote_command("down", "Say that cards were noise, so that they rank lower.")
_status_command("reject", "Say no to cards for good.")
_status_command("retire", "Stop using cards that no longer hold.")
_status_command("restore", "Bring back rejected or retired cards.")
_reach_command("share", "Let a card into this workspace's AGENTS.md.")
_reach_command("private", "Keep a card out of AGENTS.md; it is injected instead.")
_reach_command("global", "Apply a card in every workspace, by injection.")


@cards.command()
@card_argument
@click.option("--event", type=int, help="The event to take back, as numbered by `learnmd why`.")
@json_option
def revert(card: str, event: int | None, as_json: bool) -> None:
    """Go back to a card's previous wording."""
    from updater.app.curate import revert as use_case

    print_outcome(use_case.revert(here(), card, event), as_json)


@cards.command()
@click.option("--near", is_flag=True, help="Also list cards that may say the same in other words.")
@click.option("--retire", is_flag=True, help="Retire the certain duplicates. Near matches always stay.")
@json_option
def dupes(near: bool, retire: bool, as_json: bool) -> None:
    """Find cards that say the same thing."""
    from updater.app.curate.dupes import clusters, retire_duplicates

    ctx = here()
    found = [
        {
            role: [{"id": card.id, "text": card.text} for card in members]
            for role, members in (("keep", [cluster.keeper]), ("same", cluster.same), ("near", cluster.near))
        }
        for cluster in clusters(ctx, near)
    ]
    outcome = retire_duplicates(ctx) if retire else None
    if as_json:
        print_json({"clusters": found} | (outcome_json(outcome) if outcome else {}))
        return
    lines = ("\n".join(f"{role}  {c['id']}  {c['text']}" for role in each for c in each[role]) for each in found)
    say("\n\n".join(lines) or "No duplicates.")
    if outcome and found:
        print_outcome(outcome, as_json=False)
