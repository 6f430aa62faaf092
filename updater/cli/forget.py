"""`forget`."""

import sys

import click

from updater.cli.output import here, json_option, print_json, print_outcome, say
from updater.errors import LearnmdError
from updater.units import counted


@click.command()
@click.argument("name", required=False, metavar="[CARD|WORKSPACE]")
@click.option("--workspace", is_flag=True, help="Erase a whole workspace: this one, or the one with that id.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before erasing a workspace.")
@json_option
def forget(name: str | None, workspace: bool, yes: bool, as_json: bool) -> None:
    """Erase a card or a workspace, quotes included.

    This cannot be undone. A card's bullet leaves AGENTS.md; a forgotten workspace's file stays as it is.
    """
    from updater.app.curate.forget import forget_card, forget_workspace

    if not (name or workspace):
        raise click.UsageError("Name a card, or give --workspace.")
    ctx = here()
    if name and not workspace:
        print_outcome(forget_card(ctx, name), as_json)
        return
    alias = name or ctx.checkout.alias
    if not yes and not sys.stdin.isatty():
        raise LearnmdError(f"Erasing {alias} cannot be undone; add --yes to go ahead.")
    if not yes:
        click.confirm(f"Erase every card, quote and run of {alias}?", abort=True)
    erased = forget_workspace(ctx, alias)
    print_json({"workspace": alias, "cards": erased}) if as_json else say(f"Forgot {alias}: {counted(erased, 'card')}.")
