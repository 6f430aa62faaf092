"""What every command shares: the context, JSON, colour, and plain text when piped."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from updater.app.curate.opening import open_context
from updater.store.database import Store, is_damage
from updater.workspace.context import Context

if TYPE_CHECKING:
    from updater.app.curate.outcome import News, Outcome

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

# A scan of less than this is over before a bar could be read.
_LONG_SCAN = 20_000_000
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
# Text from transcripts and strangers' files must not drive the terminal.
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)], "\ufffd")


def here(dry_run: bool = False) -> Context:
    ctx = _open_or_recover()
    if not dry_run:
        return ctx
    from updater.app.curate.dry_run import dry_run as on_a_copy

    return click.get_current_context().with_resource(on_a_copy(ctx))


def _open_or_recover() -> Context:
    try:
        return _open()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        from updater.app.setup.repair import recover

        if done := recover():  # the command has not begun, so it can go on
            note(done)
        return _open()


def _open() -> Context:
    store = Store.open()
    click.get_current_context().call_on_close(store.close)
    return open_context(store, os.getcwd(), note)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def choose(question: str, words: list[str], default: str | None = None) -> str:
    """One of `words`, which may be typed in full or by its first letter."""

    def word_for(typed: str) -> str:
        if found := [word for word in words if typed.strip().lower() in (word, word[0])]:
            return found[0]
        raise click.UsageError(f"Type {', '.join(word[0] for word in words[:-1])} or {words[-1][0]}.")

    return str(click.prompt(question, default, value_proc=word_for))


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def printable(text: str) -> str:
    return text.translate(_CONTROLS)


def say(text: str = "", **style: Any) -> None:
    click.secho(printable(text), **style)


def note(text: str) -> None:
    say(text, err=True)


def field(label: str, value: object) -> None:
    click.secho(f"{label:<13}", dim=True, nl=False)
    say(str(value))


def when(iso_time: str) -> str:
    return f"{datetime.fromisoformat(iso_time).astimezone():%Y-%m-%d %H:%M}"


def print_diff(diff: str) -> None:
    for line in diff.split("\n")[:-1]:
        say(line, fg=_DIFF_COLOURS.get(line[:1]))


def print_news(news: News, write: Callable[[str], None] = say) -> None:
    from updater.app.curate.outcome import listing

    for line in listing(news):
        write(line)


def outcome_json(outcome: Outcome) -> dict[str, Any]:
    shown = ("id", "text", "kind", "status", "private", "scope")
    cards = [
        {n: getattr(c, n) for n in shown} | {"reason": c.why, "in_agents_md": c.id in outcome.written}
        for c in outcome.cards
    ]
    return {"cards": cards, "diff": outcome.diff, "notes": outcome.notes}


def print_outcome(outcome: Outcome, as_json: bool) -> None:
    """The result of a command that changes a few cards."""
    if as_json:
        print_json(outcome_json(outcome))
        return
    for card in outcome.cards:
        reach = "global" if card.scope == "global" else "private" if card.private else ""
        say(f"{card.id}  {', '.join(filter(None, (card.status, reach)))}  {card.text}")
    print_diff(outcome.diff)
    for text in outcome.notes or ([] if outcome.cards or outcome.diff else ["No guide needed a change."]):
        note(text)


@contextmanager
def scan_progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on the terminal, drawn only while a long scan lasts."""
    bars: list[Any] = []

    def advance(done: int, total: int) -> None:
        if not bars and total >= _LONG_SCAN and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bars.append(Progress(console=Console(stderr=True), transient=True))
            bars[0].add_task("Reading transcripts", total=total)
            bars[0].start()
        for bar in bars:
            bar.update(bar.task_ids[0], completed=done)
            if done >= total:
                bar.stop()

    try:
        yield advance
    finally:
        for bar in bars:
            bar.stop()
