"""`learnmd check`: lint the guides, or apply checks to a diff, without a store, for CI and pre-commit."""

from dataclasses import asdict

import click

from updater.cli.output import json_option, note, print_json, say
from updater.units import counted


@click.command("check")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path())
@click.option("--staged", is_flag=True, help="Apply the file checks in .agents/cards to the staged changes instead.")
@click.option("--diff", "base", metavar="BASE", help="Apply them to the commits that HEAD has and BASE lacks.")
@json_option
def check(files: tuple[str, ...], staged: bool, base: str | None, as_json: bool) -> None:
    """Look for faults in AGENTS.md, and exit 1 if there are any.

    Reports sections over the cap, run-on and duplicate bullets, dead paths and commands, home paths, secrets,
    conflict markers, and a file too large for an agent. With no FILE, checks the top guide and each package's that
    has learned sections, and whether the other packages' fit the agent's budget.
    """
    if bool(files) + staged + (base is not None) > 1:
        raise click.UsageError("Give only one of FILE, --staged and --diff.")
    if staged or base is not None:
        from updater.app.enforce.commits import breaches

        found, applied = breaches(base)
        note(f"Applied {counted(applied, 'file check')} from the card files.")
    else:
        from updater.app.report.lint import lint

        found = lint(files)
    if as_json:
        print_json([{"file": file, **asdict(problem)} for file, problem in found])
    else:
        say("\n".join(f"{file}:{each.line}: {each.message}" for file, each in found) or "No problems found.")
    if found:
        raise click.exceptions.Exit(1)
