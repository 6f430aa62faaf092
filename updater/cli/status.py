"""`status`."""

from typing import Any

import click

from updater.app.learn.autolearn import headline
from updater.app.learn.unproven import earlier_line, unproven_line
from updater.cli.output import field, here, json_option, print_json, say, when
from updater.transcripts.claims import Folder
from updater.units import counted


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="Show every workspace.")
@json_option
def status(everywhere: bool, as_json: bool) -> None:
    """Show cards, backlog, spend and the last run."""
    from updater.app.report import status as use_case
    from updater.app.report.workspaces import lost_workspaces, used_workspaces

    ctx = here()
    reports = [use_case.status(each) for each in (used_workspaces(ctx) if everywhere else [ctx])]
    lost = lost_workspaces(ctx) if everywhere else []
    if as_json:
        print_json([*reports, *lost] if everywhere else reports[0])
        return
    for index, report in enumerate(reports):
        if index:
            say()
        _print(report)
    for each in lost:
        say()
        field("Workspace", f"{each['workspace']} ({each['source']}); no checkout is left")


def _print(report: dict[str, Any]) -> None:
    bullets, backlog, spend, index = (report[name] for name in ("bullets", "backlog", "spend", "index"))
    field("Workspace", f"{report['workspace']} ({report['source']})")
    held = ", ".join(counted(number, kind) for kind, number in bullets.items())
    top, *others = report["guides"]
    field(
        "Bullets",
        f"{held} in {top}"
        + f" and {counted(len(others), 'other guide')}" * bool(others)
        + f"; write = {report['write']}",
    )
    field("Cards", ", ".join(f"{number:,} {name}" for name, number in report["cards"].items() if number) or "none yet")
    if report["to_review"]:
        field("To review", f"{counted(report['to_review'], 'card')}; run `learnmd review`")
    for card in report["not_working"]:
        field("Not working", f"{card['id']} {card['text']} (said again in {counted(card['repeated'], 'session')})")
    field(
        "Transcripts",
        ", ".join(f"{number:,} {agent}" for agent, number in index["transcripts"].items()) or "none read yet",
    )
    if index["broken_lines"]:
        field("Skipped", counted(index["broken_lines"], "broken line"))
    for path in index["unrecognised"]:
        field("Unrecognised", path)
    for warning in report["warnings"]:
        field("Warning", warning)
    if report["unproven"]:
        field("Not read", unproven_line([Folder(**each) for each in report["unproven"]]))
    for each in report["earlier"]:
        field("Not read", earlier_line(Folder(**each)))
    failed = f", {backlog['failed']:,} failed (see `learnmd learn --failed`)" if backlog["failed"] else ""
    field("Backlog", f"{counted(backlog['waiting'], 'turn')} still to learn from{failed}")
    field("Backend", report["backend"])
    field("Autolearn", headline(report["autolearn"]))
    for warning in filter(None, [report["autolearn"]["warning"], report["autolearn"]["paused"]]):
        field("Warning", warning)
    field(
        "Last 24 h",
        f"{spend['calls']} of {spend['max_calls']} model calls, ${spend['cost']:.2f} of ${spend['max_cost']:.2f}",
    )
    if run := report["last_run"]:
        result = f"failed: {run['error']}" if run["error"] else "succeeded" if run["finished"] else "has not finished"
        field("Last run", f"{when(run['at'])} ({run['trigger']}) {result}")
    else:
        field("Last run", "never; run `learnmd learn`")
