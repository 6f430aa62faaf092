"""`config`."""

import json
import os

import click

from updater.cli.output import here, json_option, note, print_json, say
from updater.workspace.context import Context

workspace_option = click.option("--workspace", is_flag=True, help="For this workspace only.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def config(command: click.Context, as_json: bool) -> None:
    """Show or change settings.

    Alone, lists every setting as it applies here. LEARNMD_<NAME> in the environment overrides any of them.
    """
    if command.invoked_subcommand:
        return
    from updater.app.setup.config import current

    settings = current(ctx := here())
    _name_problem(ctx)
    if as_json:
        print_json({each["name"]: each["value"] for each in settings})
        return
    for each in settings:
        say(f"# {each['about']}", dim=True)
        origin = "" if each["from"] == "default" else f"  # from {each['from']}"
        say(f"{each['name']} = {json.dumps(each['value'], ensure_ascii=False)}{origin}")


@config.command()
@click.argument("name")
@json_option
def get(name: str, as_json: bool) -> None:
    """Print one setting."""
    from updater.workspace.config_file import find_setting

    value = getattr(here().settings, find_setting(name).name)
    say(value) if isinstance(value, str) and not as_json else print_json(value)


@config.command("set")
@click.argument("name")
@click.argument("values", nargs=-1, required=True, metavar="VALUE...")
@workspace_option
def set_(name: str, values: tuple[str, ...], workspace: bool) -> None:
    """Save a setting. A list takes several values."""
    from updater.workspace.config_file import plain_name

    if plain_name(name) == "exclude":  # the file is read from every folder
        values = tuple(os.path.abspath(each) if _is_relative(each) else each for each in values)
    _save(name, "\n".join(values), workspace)


@config.command()
@click.argument("name")
@workspace_option
def unset(name: str, workspace: bool) -> None:
    """Remove a saved setting."""
    _save(name, None, workspace)


@config.command()
def path() -> None:
    """Print where settings are saved."""
    from updater.workspace.settings import config_path

    say(config_path())


def _is_relative(entry: str) -> bool:
    """A folder here may be named after a host, so a first part with a dot inside is left to be one."""
    first = entry.partition("/")[0]
    return "." not in first.lstrip(".") and first != "~" and os.path.isdir(first)


def _save(name: str, text: str | None, workspace: bool) -> None:
    from updater.app.setup.config import current, save
    from updater.app.setup.excluding import take_effect
    from updater.workspace.config_file import plain_name

    ctx = here()
    excluded = ctx.settings.exclude
    save(ctx, {name: text}, workspace)
    for now in (each for each in current(ctx) if each["name"] == plain_name(name)):
        note(f"{now['name']} is {json.dumps(now['value'], ensure_ascii=False)} here, from {now['from']}.")
    if plain_name(name) == "exclude" and not ctx.settings.problem:
        for line in take_effect(ctx, excluded):
            note(line)
    _name_problem(ctx)


def _name_problem(ctx: Context) -> None:
    if ctx.settings.problem:
        note(f"Learning is paused. {ctx.settings.problem}")
