"""`import`, `export` and `suggest`."""

from __future__ import annotations

import dataclasses
import sys
from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from updater.cli.output import here, json_option, note, outcome_json, print_diff, print_json, say
from updater.errors import LearnmdError
from updater.units import counted
from updater.workspace.context import Context

if TYPE_CHECKING:
    from updater.app.transfer.dump import DumpFile
    from updater.app.transfer.restore import Restored
    from updater.app.transfer.scan import Scan
    from updater.app.transfer.stage import Staging

_PAST = {"add": "Added", "change": "Changed"}
_MOST_ADDED_SHOWN = 20  # a first import may bring thousands

dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would happen, and change nothing.")


@click.command("import")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path())
@click.option("--backend", metavar="NAME", default="", help="Merge diverged copies with this backend's model.")
@click.option("--yes", is_flag=True, help="Accept the cost of merging without being asked.")
@click.option("--restore", is_flag=True, help="Confirm that a dump among other files is your own.")
@click.option("--this-is", metavar="WORKSPACE", default="", help="The id that this workspace has in the dump.")
@click.option("--discard", is_flag=True, help="Drop all that is staged, in place of PATH. It can be imported again.")
@dry_run_option
@json_option
def import_(
    paths: tuple[str, ...],
    backend: str,
    yes: bool,
    restore: bool,
    this_is: str,
    discard: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Stage existing guidance for review, or restore a dump.

    A PATH is a repository, a folder or a file: CLAUDE.md, AGENTS.md, GEMINI.md, Cursor rules, skills, agent
    definitions, auto-memory or cards. The sources are never changed.
    """
    from updater.app.transfer.dump import named_dump
    from updater.app.transfer.scan import require_rules, scan
    from updater.app.transfer.stage import stage

    if bool(paths) == discard:
        raise click.UsageError("Give either a PATH to import, or --discard.")
    ctx = here(dry_run)
    if discard:
        _discard(ctx, as_json)
        return
    if dump := next(filter(None, map(named_dump, paths)), None):
        if len(paths) > 1:
            raise LearnmdError(f"{dump.path} is a dump of a store; import it by itself.")
        _restore(ctx, dump, restore, this_is, as_json)
        return
    if restore or this_is:
        raise LearnmdError("--restore and --this-is are for a dump; name the file that `export --all` wrote.")
    found = scan(paths, ctx.settings)
    require_rules(found, paths)
    for text in found.notes:
        note(text)
    _merge(ctx, found, backend, yes)
    staging = stage(ctx, found)
    if as_json:
        copies = [dataclasses.asdict(each) for each in found.copies]
        print_json(
            _staging_json(staging, dry_run) | {"files": len(found.rules), "copies": copies, "notes": found.notes}
        )
        return
    verdicts = Counter(each.verdict for each in found.copies for _ in each.paths)
    say(f"Read {counted(len(found.rules), 'file')}: {', '.join(f'{n} {verdict}' for verdict, n in verdicts.items())}.")
    for each in found.copies:
        if each.verdict != "unique":
            say(f"  {each.verdict}: {', '.join(each.paths)}")
    _print_staging(staging, dry_run, listed=dry_run)


def _discard(ctx: Context, as_json: bool) -> None:
    from updater.app.transfer.staged import discard

    outcome = discard(ctx)
    if as_json:
        print_json(outcome_json(outcome) | {"dry_run": ctx.is_dry_run})
    else:
        say(f"{'Would discard' if ctx.is_dry_run else 'Discarded'} {counted(len(outcome.cards), 'staged card')}.")


def _merge(ctx: Context, found: Scan, named: str, yes: bool) -> None:
    from updater.app.transfer import merge
    from updater.mining.model.prices import expected_cost
    from updater.workspace.settings import SETTINGS

    backend = SETTINGS["backend"].parse(named, "--backend") if named else ctx.settings.backend
    if not (waiting := merge.pending(ctx, found)):
        return
    if backend in merge.NOT_MODELS:
        rules = counted(len(waiting), "diverged rule")
        note(f"{rules} will be shown side by side; `--backend NAME` merges them instead.")
        return
    cost = merge.estimate(ctx, found, backend)
    price = expected_cost(cost.dollars)
    note(f"Merging {counted(cost.rules, 'diverged rule')} with {cost.model}: {counted(cost.calls, 'call')}, {price}.")
    if ctx.is_dry_run:
        return
    if not (yes or _agrees("Send them?")):
        if named and not sys.stdin.isatty():
            raise LearnmdError("Nothing was sent or staged, as there is no terminal to ask on; add --yes to agree.")
        note("Nothing was sent, so the variants will be shown side by side.")
        return
    report = merge.merge(ctx, found, backend, lambda done, total: note(f"Asked about {done} of {total}."))
    if report.error:
        note(report.error)
        raise LearnmdError(
            f"Nothing was staged, with {counted(report.waiting, 'rule')} left to merge; "
            "run this again to resume, or with `--backend none` to stage them side by side."
        )
    note(f"Merged {report.merged} and left {report.apart} side by side.")


def _restore(ctx: Context, file: DumpFile, confirmed: bool, this_is: str, as_json: bool) -> None:
    from updater.app.transfer import restore
    from updater.app.transfer.dump import read_dump

    dump = read_dump(file.path)
    holds = f"{file.path} holds {restore.describe(dump)}"
    may_go_on = ctx.is_dry_run or confirmed or not file.needs_consent
    if not (may_go_on or _agrees(f"{holds}, which agents will follow. Is it your own?")):
        raise LearnmdError(f"{holds}, and may be a stranger's; if it is your own, add --restore.")
    result = restore.restore(ctx, dump, this_is)
    if as_json:
        print_json(dataclasses.asdict(result) | {"dump": holds, "dry_run": ctx.is_dry_run})
        return
    if ctx.is_dry_run:
        say(f"{holds}.")
    _print_restored(result, ctx.is_dry_run)
    for alias in result.unplaced:
        note(f"{alias} has no remote to be found by; in its folder, run this import again with `--this-is {alias}`.")


def _print_restored(result: Restored, dry_run: bool) -> None:
    for verb, cards in ("add", result.added), ("change", result.changed):
        if cards:
            say(f"{f'Would {verb}' if dry_run else _PAST[verb]} {counted(len(cards), 'card')}:")
        shown = cards if dry_run or verb == "change" else cards[:_MOST_ADDED_SHOWN]
        for card in shown:
            say(f"  {card.id}  {', '.join(card.news)}  {card.text}")
            if card.was:
                say(f"      was: {card.was}", dim=True)
        if more := len(cards) - len(shown):
            say(f"  and {more:,} more; `learnmd cards list` shows each workspace's.")
    print_diff(result.diff)
    extras = [counted(n, noun) for n, noun in ((result.quotes, "quote"), (result.home_files, "card file")) if n]
    if extras:
        say(f"{'Would add' if dry_run else 'Added'} {' and '.join(extras)}.")
    if not (result.added or result.changed or extras):
        say(f"Nothing {'would change' if dry_run else 'changed'}: {counted(result.already_here, 'card')} already here.")
    elif result.already_here:
        say(f"{counted(result.already_here, 'other card')} already here.")
    if result.forgotten:
        say(f"Left out {counted(result.forgotten, 'card')} that `learnmd forget` erased here.")
    for text in result.notes:
        note(text)


@click.command()
@click.argument("cards", nargs=-1, metavar="[CARD]...")
@click.option("--all", "folder", metavar="DIR", type=click.Path(file_okay=False), help="Dump the whole store there.")
@dry_run_option
@json_option
def export(cards: tuple[str, ...], folder: str | None, dry_run: bool, as_json: bool) -> None:
    """Write cards as files in .agents/cards, to commit.

    With no CARD, writes every live, shared card that is not in AGENTS.md. Private cards and quotes stay out, and a
    file that someone has edited is left alone.
    """
    from updater.app.transfer import dump
    from updater.app.transfer import export as use_case

    if folder is not None:
        if cards or dry_run:
            raise click.UsageError("--all dumps everything, so it takes no CARD or --dry-run; drop one of them.")
        dumped = dump.export_all(here(), folder)
        summary = (
            f"Wrote {counted(dumped.cards, 'card')} of {counted(dumped.workspaces, 'workspace')} to {dumped.path}."
        )
        print_json(dataclasses.asdict(dumped)) if as_json else say(summary)
        note("It holds private cards and quotes, so keep it to yourself. `learnmd import` restores it.")
        return
    result = use_case.export(here(dry_run), cards)
    if as_json:
        print_json(dataclasses.asdict(result) | {"dry_run": dry_run})
        return
    for path in result.written:
        say(f"{'Would write' if dry_run else 'Wrote'} {path}")
    for path in result.removed:
        say(f"{'Would remove' if dry_run else 'Removed'} {path}")
    if not (result.written or result.removed):
        say("The card files are up to date." if result.unchanged else "No shared card is left to export.")
    for text in result.notes:
        note(text)


@click.command()
@dry_run_option
@json_option
def suggest(dry_run: bool, as_json: bool) -> None:
    """Stage candidates from git history.

    Finds commit and branch conventions, files that always change together, and fixes repeated across branches.
    """
    from updater.app.transfer import suggest as use_case

    staging = use_case.suggest(here(dry_run))
    if as_json:
        print_json(_staging_json(staging, dry_run))
    elif staging.cards:
        _print_staging(staging, dry_run, listed=True)
    else:
        say("The history shows nothing new.")


def _agrees(question: str) -> bool:
    return sys.stdin.isatty() and click.confirm(question, err=True)


def _staging_json(staging: Staging, dry_run: bool) -> dict[str, Any]:
    shown = ("id", "text", "kind", "status", "private", "source")
    cards = [{name: getattr(card, name) for name in shown} | {"reason": card.why} for card in staging.cards]
    return {"cards": cards, "duplicates": staging.duplicates, "global": staging.offered_global, "dry_run": dry_run}


def _print_staging(staging: Staging, dry_run: bool, listed: bool) -> None:
    from updater.app.transfer.staged import why_no_bullet

    for card in staging.cards if listed else ():
        say(card.text)
        say(f"    {'; '.join(filter(None, [card.why, why_no_bullet(card)]))}", dim=True)
    parts = [f"{'Would stage' if dry_run else 'Staged'} {counted(len(staging.cards), 'card')} for `learnmd review`"]
    parts += [f"{len(staging.offered_global):,} offered as global"] * bool(staging.offered_global)
    unfit = sum(bool(why_no_bullet(card)) for card in staging.cards)
    parts += [f"{unfit:,} that can be injected but cannot be bullets"] * bool(unfit)
    parts += [f"{staging.duplicates:,} already known"] * bool(staging.duplicates)
    say(f"{'; '.join(parts)}.")
