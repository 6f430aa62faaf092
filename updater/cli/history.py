"""`why`, `log` and `undo`."""

from typing import Any

import click

from updater.cli.output import field, here, json_option, print_json, print_outcome, say, when
from updater.errors import LearnmdError
from updater.units import counted

_MOST_SHOWN = 10


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="TEXT|ID")
@json_option
def why(words: tuple[str, ...], as_json: bool) -> None:
    """Show where a bullet came from: quote, date, agent and history."""
    from updater.app.curate import lookup

    ctx, name = here(), " ".join(words)
    cards = sorted(lookup.search(ctx, name, loosely=True), key=lambda card: card.status != "live")
    if not cards:
        raise LearnmdError(f"No card here matches {name!r}; run `learnmd sync` if the bullet was added by hand.")
    stories = [lookup.explain(ctx, card) for card in cards[:_MOST_SHOWN]]
    if as_json:
        print_json(stories)
        return
    for index, story in enumerate(stories):
        if index:
            say()
        print_card(story)
    if len(cards) > len(stories):
        say(f"\n{counted(len(cards) - len(stories), 'more card')} match; give more of the text.")


def print_card(card: dict[str, Any]) -> None:
    say(card["text"], bold=True)
    field("Card", f"{card['id']}, {card['kind']}, {card['origin']}")
    field("Status", f"{card['status']}: {card['why']}" if card["reason"] else card["status"])
    narrowed = [f"{name} {card[name]}" for name in ("branch", "language") if card[name]]
    reach = ["private" if card["private"] else "", "always" if card["always"] else "when relevant"]
    reach += [f"in {card['guide']}" if card["guide"] else ""]
    field("Applies", ", ".join(filter(None, [card["scope"], *narrowed, *card["paths"], *reach])))
    for label, value in ("Source", card["source"]), ("Cues", "; ".join(card["cues"])):
        if value:
            field(label, value)
    if card["flag"]:
        field("Flagged", f"{card['flag']}: {card['flag_note']}")
    if card["checks"]:
        field("Check", f"{'on' if card['enforced'] else 'off'}; `learnmd enforce` shows it")
    if card["repeated"]:
        again = f"said again in {counted(card['repeated'], 'session')}"
        field("Not working", again if card["enforced"] else f"{again}; try `learnmd enforce {card['id']}`")
    for each in card["evidence"]:
        field("Said", f"{when(each['at'])}{each['agent'] and ' in '}{each['agent']}: “{each['quote']}”")
    for event in card["history"]:
        was = f", was “{event['before']['text']}”" if "text" in event["before"] else ""
        field(f"Event {event['id']}", f"{when(event['at'])} {event['action']} by {event['actor']}{was}")


@click.command()
@click.option("-n", "--limit", default=30, show_default=True, type=click.IntRange(1, 10**9), help="How many changes.")
@json_option
def log(limit: int, as_json: bool) -> None:
    """List the latest changes to cards, oldest first."""
    from itertools import groupby

    from updater.app.curate import lookup

    entries = lookup.log(here(), limit)
    if as_json:
        print_json(entries)
        return
    for _, group in groupby(entries, key=lambda entry: (entry["run"], entry["actor"], when(entry["at"]))):
        first, *rest = group
        what = " by ".join(filter(None, (first["trigger"], first["actor"])))
        say(f"{when(first['at'])}  {what}" + (f" (run {first['run']})" if first["run"] else ""), bold=True)
        for entry in first, *rest:
            say(f"  {entry['card']}  {entry['action']:<11} {entry['text']}")
    if not entries:
        say("Nothing has been learned here yet; run `learnmd learn`.")


@click.command()
@click.argument("run", required=False, type=click.IntRange(1, 10**15))
@json_option
def undo(run: int | None, as_json: bool) -> None:
    """Take back the last run, keeping later hand edits.

    Run it again to take back the run before that. RUN names an earlier one, as numbered by `learnmd log`; that is
    refused if a later run has changed the same rules.
    """
    from updater.app.curate import undo as use_case

    print_outcome(use_case.undo(here(), run), as_json)
