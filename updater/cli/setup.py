"""`init`, `uninstall` and `doctor`."""

from __future__ import annotations

import dataclasses
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from updater.agents import AGENTS
from updater.agents.launch import module_argv
from updater.cli.output import has_terminal, here, json_option, note, print_json, say
from updater.errors import LearnmdError
from updater.store.home import home_path
from updater.workspace.context import Context

if TYPE_CHECKING:
    from updater.app.setup.install import Plan

agent_option = click.option(
    "--agent",
    "named",
    multiple=True,
    type=click.Choice(list(AGENTS), case_sensitive=False),
    help="Only this agent. May be repeated.",
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes and make none.")

_RATINGS = "Have the agent rate the cards that it was given? That takes an extra turn, for which you wait"


@click.command()
@agent_option
@click.option("--ratings/--no-ratings", default=None, help="Have the agent rate cards in an extra turn.")
@click.option("--print", "by_hand", is_flag=True, help="Give what to add by hand, and change no agent's settings.")
@yes_option
@dry_run_option
def init(named: Sequence[str], ratings: bool | None, by_hand: bool, yes: bool, dry_run: bool) -> None:
    """Connect learnmd to your coding agents.

    It adds hooks, commands and an MCP server to their user settings. Run it again after moving or upgrading learnmd.

    On a terminal it then offers to learn from your past sessions. With --yes it calls no model.
    """
    from updater.app.learn.moving_over import move_over
    from updater.app.setup import config, install, profiles

    if by_hand and (dry_run or ratings is not None):
        raise click.UsageError("--print takes neither --dry-run nor --ratings; use `learnmd config set ratings on`.")
    if by_hand:
        _print_entries(named)
        return
    plans, ctx = install.plan_init(named), here()
    _show(plans, "already set up")
    changing = [plan for plan in plans if plan.changes]
    if changing:
        say(f"\nThe hooks and the server run learnmd with {module_argv()[0]}.")
        say(f"\n{install.terms()}\n")
    if dry_run:
        return
    if changing and not yes:
        _confirm()
        if ratings is None and not ctx.settings.is_set("ratings"):
            ratings = click.confirm(_RATINGS, default=False)
    _carry_out(plans)
    for other in (install.plan(profile) for plan in plans for profile in profiles.tidy(plan.agent)):
        if other.wired and (other.changes or other.read_only):
            say(f"Another profile is out of date: run {other.init_command()}.", bold=True)
    if ratings is not None:
        config.save(ctx, {"ratings": str(ratings)}, workspace_only=False)
        say(f"Ratings are {'on' if ratings else 'off'}.")
    for text in filter(None, (plan.next_step for plan in changing)):
        say(text, bold=True)
    for text in move_over(ctx):
        note(text)
    if changing:
        say("Start a new agent session to use it. `learnmd doctor` checks that it works.")
    if has_terminal() and not yes:
        from updater.cli.first_run import offer_after_init

        offer_after_init(Context(ctx.store, ctx.cwd))  # its settings may have changed
    elif changing:
        say("To learn from your past sessions, run `learnmd learn --interactive`.")


@click.command()
@agent_option
@click.option("--this-profile", is_flag=True, help="Leave the agents' other profiles set up.")
@yes_option
@dry_run_option
def uninstall(named: Sequence[str], this_profile: bool, yes: bool, dry_run: bool) -> None:
    """Remove what `init` added, from every profile. Cards and AGENTS.md stay."""
    from updater.app.setup import install, profiles

    known = [profile for agent in dict.fromkeys(named) or install.supported() for profile in profiles.of(agent)]
    plans = [install.plan(profile, removing=True) for profile in known if profile.is_current or not this_profile]
    changing = [plan for plan in plans if plan.changes]
    _show(changing)
    for other in (install.Plan(profile) for profile in known if this_profile and not profile.is_current):
        if shared := ", ".join(install.shared_paths(changing, other.profile)):
            say(f"{other.title} shares {shared}, and loses this too; {other.init_command()} puts it back.", bold=True)
    problems = [problem for plan in plans for problem in plan.problems]
    if not dry_run and (changing or os.path.isdir(home_path())):
        if changing and not yes:
            _confirm()
        _carry_out(plans)
    if changing and not dry_run:
        for text in filter(None, dict.fromkeys(plan.last_step for plan in changing)):
            say(text)
        say(f"AGENTS.md stays as it is, and your cards stay in {home_path()}.")
    elif not changing and not problems:
        say("There is nothing to remove.")
    if problems:
        raise LearnmdError("\n".join(problems))


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the set-up, and say how to fix it. Exits 1 if something needs fixing."""
    from updater.app.setup.doctor import checks_here

    checks = checks_here()
    if as_json:
        print_json([dataclasses.asdict(check) for check in checks])
    else:
        for check in checks:
            word, colour = ("FIX", "red") if not check.ok else ("note", "yellow") if check.fix else ("ok", "green")
            click.secho(f"{word:<6}", fg=colour, nl=False)
            say(f"{check.name}: {check.detail}")
            if check.fix:
                say(f"      {check.fix}")
    sys.exit(0 if all(check.ok for check in checks) else 1)


def _print_entries(named: Sequence[str]) -> None:
    from updater.app.setup import install

    for plan in map(install.Plan, install.chosen(named)):
        say(f"{plan.title}\n", bold=True)
        for text in filter(None, [*install.prepare_by_hand(plan.profile), plan.next_step]):
            say(text)
        say()
    note(f"{install.terms()}\n")
    note("Once the read-only files have their part, `learnmd init` does the rest, and `learnmd doctor` checks it.")


def _show(plans: Sequence[Plan], if_nothing: str = "") -> None:
    for plan in plans:
        say(plan.title if plan.changes else f"{plan.title}: {if_nothing}", bold=True)
        for change in plan.changes:
            say(f"  {change.path}: {change.verb} {'; '.join(part.what for part in change.parts)}")
        for change in plan.declined:
            say(f"  {change.path}: this is yours and stays, so {change.parts[0].what} is left out")


def _confirm() -> None:
    try:
        agreed = click.confirm("Make these changes?", default=False)
    except click.Abort:
        say()
        agreed = False
    if not agreed:
        raise LearnmdError("Nothing was changed; answer yes, or pass --yes, to go ahead.")


def _carry_out(plans: Sequence[Plan]) -> None:
    from updater.agents.wiring.user_files import backup_folder
    from updater.app.setup import install

    install.carry_out(plans)
    if any(change.before is not None for plan in plans for change in plan.changes):
        say(f"Copies of the earlier files are in {backup_folder()}.")
