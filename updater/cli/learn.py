"""`learn`, `excerpts` and `sync`."""

import dataclasses
import json

import click

from updater.cli.guide_imports import offer_imports
from updater.cli.output import (
    here,
    json_option,
    note,
    outcome_json,
    print_diff,
    print_json,
    print_news,
    say,
    scan_progress,
    when,
)
from updater.errors import LearnmdError
from updater.units import counted
from updater.workspace.context import Context

transcripts_argument = click.argument("transcripts", nargs=-1, metavar="[TRANSCRIPT]...", type=click.Path())


@click.command()
@transcripts_argument
@click.option("--interactive", "-i", is_flag=True, help="Say what it will cost, ask, and end with a checklist.")
@click.option("--backend", metavar="NAME", default="", help="Mine with this backend instead of the configured one.")
@click.option("--dry-run", is_flag=True, help="Show the cost and a preview. Sends, stores and writes nothing.")
@click.option("--all", "reread", is_flag=True, help="Read again what is already indexed.")
@click.option("--no-cap", is_flag=True, help="Lift the caps on model calls and spend for this run.")
@click.option("--failed", is_flag=True, help="List the excerpts that a model could not mine.")
@click.option("--retry-failed", is_flag=True, help="Queue those excerpts again, then learn.")
@click.option("--clear-failed", is_flag=True, help="Drop those excerpts.")
@json_option
def learn(
    transcripts: tuple[str, ...],
    interactive: bool,
    backend: str,
    dry_run: bool,
    reread: bool,
    no_cap: bool,
    failed: bool,
    retry_failed: bool,
    clear_failed: bool,
    as_json: bool,
) -> None:
    """Learn from your sessions now, and update AGENTS.md.

    With no TRANSCRIPT, reads what is new in this workspace's sessions with every agent. A named file, or each
    transcript in a named folder, is read wherever its session took place.
    """
    from updater.app.learn import mine
    from updater.app.learn import pipeline as use_case

    if dry_run and (retry_failed or clear_failed):
        raise click.UsageError("--dry-run changes nothing, so it cannot retry or clear; drop one of the options.")
    if interactive and any([transcripts, dry_run, reread, failed, retry_failed, clear_failed, as_json]):
        raise click.UsageError("--interactive takes no TRANSCRIPT, and no option but --backend and --no-cap.")
    ctx = here(dry_run)
    if interactive:
        from updater.cli.first_run import learn_interactively

        learn_interactively(ctx, use_case.LearnOptions(backend, no_cap=no_cap))
        return
    if failed or clear_failed:
        _failed_work(ctx, clear_failed, as_json)
        return
    if retry_failed:
        note(f"Queued {counted(mine.retry_failed(ctx), 'excerpt')} again.")
    options = use_case.LearnOptions(backend, no_cap=no_cap, transcripts=transcripts, reread=reread)
    with scan_progress() as progress:
        report = use_case.learn(ctx, options, note, progress)
    outcome = report.outcome
    if as_json:
        figures = {"transcripts": report.scan.transcripts, "queued": report.scan.queued, "mined": report.mining.mined}
        figures |= {"broken_lines": report.scan.broken_lines, "calls": report.mining.calls}
        print_json(
            outcome_json(outcome) | figures | {"cost": report.mining.cost, "dry_run": dry_run, "error": report.error}
        )
    else:
        print_diff(outcome.diff)
        if report.found_nothing:
            say(use_case.NOTHING_NEW)
        print_news(outcome.beyond_diff, note)
        for text in [*outcome.notes, *["Dry run: nothing was stored or written."] * dry_run]:
            note(text)
        if not (dry_run or report.postponed):
            offer_imports(ctx)
    if report.error:
        raise LearnmdError(report.error)


def _failed_work(ctx: Context, clear: bool, as_json: bool) -> None:
    from updater.app.curate.lookup import iso
    from updater.app.learn import mine

    if clear:
        dropped = mine.clear_failed(ctx)
        print_json({"cleared": dropped}) if as_json else say(f"Dropped {counted(dropped, 'excerpt')}.")
        return
    failures = [each | {"at": iso(each["at"])} for each in mine.failed(ctx)]
    if as_json:
        print_json(failures)
        return
    for each in failures:
        say(f"{when(each['at'])}  {each['reason']}\n    {' '.join(each['text'].split())[:200]}")
    if not failures:
        say("No excerpt has failed.")


@click.command()
@transcripts_argument
@json_option
def excerpts(transcripts: tuple[str, ...], as_json: bool) -> None:
    """Show what is waiting to be mined, as a model would see it.

    Scans first, and sends nothing.
    """
    from updater.app.curate.lookup import iso
    from updater.app.learn.scan import scan
    from updater.store.locks import learner_lock
    from updater.transcripts.queue import waiting_once

    ctx = here()
    with learner_lock(ctx.workspace, note), scan_progress() as progress:
        warnings = scan(ctx, transcripts, False, progress).warnings
    shown = 0
    for shown, (excerpt, times) in enumerate(waiting_once(ctx.store, ctx.workspace), 1):
        if as_json:  # written piece by piece, so that memory stays flat
            entry = json.dumps(
                dataclasses.asdict(excerpt) | {"at": iso(excerpt.at), "times": times}, ensure_ascii=False
            )
            click.echo(("[" if shown == 1 else ",\n") + entry, nl=False)
        else:
            say(
                f"{when(iso(excerpt.at))}  {excerpt.agent}  {excerpt.kind}" + f"  {times} times" * (times > 1),
                bold=True,
            )
            if excerpt.before:
                say(f"> {' '.join(excerpt.before.split())}", dim=True)
            say(f"{excerpt.text}\n")
    if as_json:
        click.echo("]" if shown else "[]")
    elif not shown:
        say("Nothing is waiting to be mined.")
    for warning in warnings:
        note(warning)


@click.command()
@json_option
def sync(as_json: bool) -> None:
    """Take in hand edits of AGENTS.md, and card files.

    Mines nothing and writes nothing.
    """
    from collections import Counter

    from updater.app.curate import sync as use_case
    from updater.app.curate.lookup import describe_event
    from updater.app.learn import embeddings

    ctx = here()
    report = use_case.sync(ctx)
    notes = [*report.removals, *report.notes, *embeddings.refresh(ctx)]
    if as_json:
        print_json({"changes": [describe_event(event) for event in report.events], "notes": notes})
    else:
        actions = Counter(event.action for event in report.events)
        if changes := "; ".join(f"{counted(number, 'card')} {action}" for action, number in actions.items()):
            say(f"{changes}.")
        elif not report.error:
            say("In sync.")
        for text in notes:
            note(text)
    if report.error:
        raise LearnmdError(report.error)
