"""`enforce`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from updater.cli.output import has_terminal, here, json_option, note, print_json, say, when
from updater.errors import LearnmdError
from updater.units import counted, quoted
from updater.workspace.context import Context

if TYPE_CHECKING:
    from updater.app.enforce.compiling import Wish
    from updater.checks.format import Check

_LOG_LINES = 50


@click.command()
@click.argument("card", required=False)
@click.option(
    "--command", "commands", multiple=True, metavar="WORDS", help="Stop this program, with these subcommands and flags."
)
@click.option(
    "--path", "paths", multiple=True, metavar="GLOB", help="Stop edits there. With --require: only after edits there."
)
@click.option("--require", "steps", multiple=True, metavar="COMMAND", help="Have this succeed after the last edit.")
@click.option("--before", type=click.Choice(["commit", "push", "pr", "stop"]), help="When --require is due.")
@click.option("--adding", default="", metavar="PATTERN", help="With --path: only an edit that adds a match.")
@click.option(
    "--except", "exceptions", multiple=True, metavar="GLOB", help="With --path or --require: not these files."
)
@click.option("--unless-flag", "flags", multiple=True, metavar="FLAG", help="With --command: not if it has this flag.")
@click.option(
    "--branch", "branches", multiple=True, metavar="GLOB", help="With --command or --path: only on this branch."
)
@click.option(
    "--unless-asked",
    "asked",
    default="",
    metavar="PATTERN",
    help="With --command or --path: not if your prompt matches.",
)
@click.option("--off", is_flag=True, help="Switch the check off. The rule stays.")
@click.option("--all", "every", is_flag=True, help="Every rule that can be checked, in place of CARD.")
@click.option("--yes", is_flag=True, help="With --all: do not ask.")
@click.option("--compile", "only_compile", is_flag=True, help="Make checks and replay them, but switch none on.")
@click.option("--backend", default="", help="The backend that compiles, in place of the setting.")
@click.option("--dry-run", is_flag=True, help="Show what a check given by hand would have stopped, and save nothing.")
@click.option("--try", "trial", metavar="COMMAND", help="Say which checks would stop this shell line. It is not run.")
@click.option("--log", "shows_log", is_flag=True, help="List the latest denials.")
@json_option
def enforce(card: str | None, off: bool, every: bool, yes: bool, only_compile: bool, **options: Any) -> None:
    """Have hooks stop the tool calls that break a rule.

    Alone, it lists the checks and what your history says of them. CARD is an id or some words of a rule, which may be
    in a guide's own text. Its check is switched on; a model compiles one unless you give it here.

    \b
    learnmd enforce pnpm --command npm --command yarn
    learnmd enforce generated --path '/gen/**'
    learnmd enforce verify --require 'make verify' --before pr
    """
    from updater.app.curate.sync import catch_up
    from updater.app.enforce import compiling, rules, switching
    from updater.app.enforce.compiling import Wish
    from updater.app.enforce.replay import replay
    from updater.app.enforce.standing import checked_cards
    from updater.app.learn.pipeline import require_learning

    by_hand, as_json = _by_hand(**options), options["as_json"]
    modes = [by_hand, off, only_compile, options["trial"] is not None, options["shows_log"]]
    _require(sum(map(bool, modes)) <= 1, "Give only one of a check, --off, --compile, --try and --log.")
    _require(not (card is not None and (every or modes[3] or modes[4])), "CARD does not go with --all, --try or --log.")
    _require(bool(card or not by_hand), "Name the rule that this check is for, by its id or some of its words.")
    _require(bool(card or every or not off), "Name the rule to switch off, or give --all.")
    _require(bool(by_hand or not options["dry_run"]), "--dry-run needs --command, --path or --require.")
    ctx = here(options["dry_run"])
    require_learning(ctx)
    catch_up(ctx)
    if options["trial"] is not None:
        return _try(ctx, options["trial"], as_json)
    if options["shows_log"]:
        return _log(ctx, as_json)
    rule = rules.find_rule(ctx, card) if card is not None else None
    made = [each.id for each in checked_cards(ctx) if (off or each.has_checks) and (not rule or each.id == rule.card)]
    shown = made if rule else None
    if rule and by_hand:
        shown = [switching.set_by_hand(ctx, rule, by_hand)]
    elif off:
        was_asked_for = every and compiling.withdraw_requests(ctx)
        _require(bool(made or was_asked_for), "There is no such check to switch off; `learnmd enforce` lists them.")
        switching.switch(ctx, made, on=False)
    elif only_compile:
        cards = _compile(ctx, Wish(rule.key if rule else ""), options["backend"], rule.text if rule else "")
        shown = cards if rule else None
    elif rule and not made:
        shown = _compile(ctx, Wish(rule.key, switch_on=True), options["backend"], rule.text)
    elif rule or every:
        if every and not yes:
            _require(has_terminal(), "Add --yes to switch on every check unseen; --compile shows them first.")
            click.confirm("Compile every rule that can be checked, and switch those checks on?", abort=True)
        switching.switch(ctx, made, on=True)
        try:
            if every:
                _compile(ctx, Wish(switch_on=True), options["backend"], "")
        except LearnmdError as error:  # the list must still show what is now on
            if not made:
                raise
            if not isinstance(error, compiling.NoModelError):
                _show(ctx, shown, as_json)
                raise
            note(str(error))
    replay(ctx)
    _show(ctx, shown, as_json)
    return None


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise click.UsageError(message)


def _by_hand(before: Any, adding: str, asked: str, **given: Any) -> list[Check]:
    from updater.checks.format import CommandCheck, FileCheck, StepCheck

    names = "commands", "paths", "steps", "exceptions", "flags", "branches"
    commands, paths, steps, exceptions, flags, branches = (list(given[name]) for name in names)
    _require(bool(steps) == bool(before), "--require and --before go together.")
    _require(not adding or bool(paths and not steps), "--adding needs --path, and does not go with --require.")
    _require(not exceptions or bool(paths or steps), "--except needs --path or --require.")
    _require(not flags or bool(commands), "--unless-flag needs --command.")
    _require(
        not (branches or asked) or bool((commands or paths) and not steps),
        "--branch and --unless-asked need --command or --path.",
    )
    checks: list[Check] = [StepCheck([step], before, paths, exceptions) for step in steps]
    checks += [CommandCheck(commands, flags, branches=branches, asked=asked)] if commands else []
    checks += (
        [FileCheck(paths, exceptions, adding=adding, branches=branches, asked=asked)] if paths and not steps else []
    )
    return checks


def _compile(ctx: Context, wish: Wish, backend: str, text: str) -> list[str]:
    from updater.app.enforce import compiling
    from updater.app.learn.mine import MineOptions
    from updater.app.learn.pipeline import backend_of

    if (name := backend_of(ctx, MineOptions(backend))) == "agent":
        if waiting := compiling.leave_to_agent(ctx, wish):
            note(f"Left {counted(waiting, 'rule')} for your agent: have it answer each `learnmd prompt`.")
        return []
    done = compiling.on_request(ctx, wish, name, "", note)
    for line in done.notes:
        note(line)
    if text and not done.cards:
        raise LearnmdError(f"No check was made for {quoted(text)}; set one with --command, --path or --require.")
    return done.cards


def _show(ctx: Context, cards: list[str] | None, as_json: bool) -> None:
    from updater.app.enforce.standing import listed
    from updater.app.enforce.telling import lines_about

    if as_json:
        print_json([each for each in listed(ctx) if cards is None or each["id"] in cards])
        return
    if ctx.is_dry_run:
        note("Nothing was saved. Without --dry-run, it would be:")
    for line in (lines := lines_about(ctx, cards)):
        say(line, bold=not line.startswith(" "))
    if not lines and cards is None:
        say("No rule has a check yet. `learnmd enforce --compile` has a model look for some.")


def _try(ctx: Context, command: str, as_json: bool) -> None:
    from updater.app.enforce.trying import broken_by

    broken = broken_by(ctx, command)
    if as_json:
        print_json(broken)
        return
    for each in broken:
        say(f"{'Stopped' if each['on'] else 'Stopped, were it on'}: `{each['what']}` breaks {quoted(each['text'])}")
    if not broken:
        say("No check would stop that.")


def _log(ctx: Context, as_json: bool) -> None:
    from updater.app.curate.lookup import iso
    from updater.cards import denials

    entries = [each | {"at": iso(each["at"])} for each in denials.latest(ctx.store, ctx.workspace, _LOG_LINES)]
    if as_json:
        print_json(entries)
        return
    for each in entries:
        say(f"{when(each['at'])}  {each['agent']:<8}  {each['verdict']:<11}  {each['what']}  {quoted(each['text'])}")
    if not entries:
        say("No check has stopped a call here.")
