"""`stats` and `statusline`."""

import json
import os
import sys
import threading
from contextlib import closing, suppress
from typing import Any

import click

from updater.app.curate.opening import open_context
from updater.cli.output import field, here, json_option, print_json, say, when
from updater.store.database import Store
from updater.units import counted
from updater.workspace.autolearn import is_excluded

_MOST_DAYS = 3650
_SESSIONS_SHOWN, _RULES_SHOWN = 10, 15
# A status line is redrawn often, so it waits neither for a silent pipe nor for a busy store.
_PATIENCE = 0.2
_MOST_INPUT = 1 << 20


@click.command()
@click.option("--days", type=click.IntRange(1, _MOST_DAYS), default=7, show_default=True, help="How far to look back.")
@json_option
def stats(days: int, as_json: bool) -> None:
    """Show the rules that you repeated, and whether you still have to.

    Then how often the rules with checks were kept, the tokens delivered, the verdicts on cards, and the
    spending. --days applies to the last three.
    """
    from updater.app.report import stats as use_case

    report = use_case.stats(here(), days)
    print_json(report) if as_json else _print(report)


def _print_repeats(report: dict[str, Any]) -> None:
    if rules := report["rules"]:
        again = sum(bool(rule["repeated_since"]) for rule in rules)
        since = f"you have had to say {again:,} again since" if again else "you have not had to say one again since"
        since = since if any(rule["sessions_since"] for rule in rules) else "no later session has been read yet"
        say(f"Learned {counted(len(rules), 'rule')} that you had repeated; {since}.", bold=True)
        say("Sessions it took  Said again since  Rule", dim=True)
    else:
        say("No rule that has been learned here was said in more than one session.", bold=True)
    # One that is still being repeated is never left out for the sake of one that is not.
    shown = sorted(rules, key=lambda rule: not rule["repeated_since"])[:_RULES_SHOWN]
    for rule in (rule for rule in rules if rule in shown):
        later = f"in {rule['repeated_since']:,} of {rule['sessions_since']:,}" if rule["sessions_since"] else "-"
        say(f"{rule['sessions_before']:>16,}  {later:>16}  {' '.join(rule['text'].split())}")
    if more := len(rules) - len(shown):
        say(f"And {more:,} more, which --json lists.")
    if waiting := report["not_yet_learned"]:
        say(f"Repeated, and waiting in `learnmd review --everything`: {counted(waiting, 'rule')}.")
    if unread := report["turns_unread"]:
        say(f"Not counted yet: {counted(unread, 'turn')} that `learnmd learn` will read.")
    say()


def _print_checks(rules: list[dict[str, Any]]) -> None:
    say("How often each rule with a check was kept and broken:", bold=True)
    say(f"{'Before it was written':>21}  {'Since':>20}  {'Counted by':<12}  {'Check':<8}  Rule", dim=True)
    for rule in rules:
        history = rule["history"]
        before, since = (
            f"{history[f'kept_{time}']:,} kept, {history[f'broken_{time}']:,} broken" for time in ("before", "since")
        )
        say(f"{before:>21}  {since:>20}  {history['unit']:<12}  {rule['state']:<8}  {' '.join(rule['text'].split())}")
    say()


def _print(report: dict[str, Any]) -> None:
    _print_repeats(report["repeats"])
    if report["checks"]:
        _print_checks(report["checks"])
    sessions, spend, period = report["sessions"], report["spend"], counted(report["days"], "day")
    field("Delivered", f"about {counted(report['tokens'], 'token')} to {counted(len(sessions), 'session')} in {period}")
    for each in sessions[:_SESSIONS_SHOWN]:
        given = f"{counted(each['cards'], 'card')}, {counted(each['tokens'], 'token')}"
        field("", f"{when(each['at'])}  {each['agent']:<8}  {given}")
    field("Signals", _tally(report["signals"]) or "none")
    if not report["ratings_arriving"]:
        asked = "`learnmd doctor` checks the hooks and the MCP server"
        unasked = "vote with `learnmd cards up|down`, or run `learnmd config set ratings true`"
        field("Ratings", f"none arrived in {period}; {asked if report['ratings_asked'] else unasked}")
    field("Verdicts", _tally(report["verdicts"]) or "no live cards yet")
    for verdict in "helpful", "noisy", "expensive":
        for card in report[verdict]:
            field(verdict.capitalize(), f"{card['id']} {card['text']} ({counted(card['tokens'], 'token')} in a week)")
    field("Spend", f"{counted(spend['calls'], 'model call')}, ${spend['cost']:.2f} in 24 hours, over all workspaces")


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)


@click.command()
def statusline() -> None:
    """Print one line for an agent's status bar."""
    try:
        line = _status_line(_payload())
    except Exception:  # a status bar has no room for an error, and hides a command that fails
        line = "unavailable; run `learnmd doctor`"
    say(f"learnmd: {line}")


def _status_line(payload: dict[str, str]) -> str:
    from updater.app.report.stats import glance

    folder = payload["cwd"] if os.path.isdir(payload.get("cwd", "")) else os.getcwd()
    with closing(Store.open(_PATIENCE)) as store:
        ctx = open_context(store, folder)
        if is_excluded(ctx):
            return "off here"
        now = glance(ctx, payload.get("session_id", ""))
    parts = [counted(now["live"], "card")]
    if now["given"]:
        parts.append(f"{now['given']:,} given (~{counted(now['tokens'], 'token')})")
    if now["candidates"]:
        parts.append(f"{now['candidates']:,} to review")
    if ctx.settings.problem:
        parts.append("learning paused; run `learnmd doctor`")
    return ", ".join(parts)


def _payload() -> dict[str, str]:
    """The text fields of the JSON object on stdin, if one arrives."""
    found: dict[str, str] = {}

    def read() -> None:
        data = b""
        # Unbuffered, since a thread left holding stdin's buffer would abort the interpreter's exit.
        with suppress(OSError):
            while len(data) < _MOST_INPUT and (chunk := os.read(sys.stdin.fileno(), _MOST_INPUT)):
                data += chunk
                with suppress(ValueError, AttributeError, RecursionError):
                    found.update({name: value for name, value in json.loads(data).items() if isinstance(value, str)})
                    return

    if sys.stdin and not sys.stdin.isatty():
        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        reader.join(_PATIENCE)
    return found
