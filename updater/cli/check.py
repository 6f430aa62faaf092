"""`learnmd check`: lint the guides without a store, for CI and pre-commit."""

from dataclasses import asdict

import click

from updater.cli.output import json_option, print_json, say


@click.command("check")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path())
@json_option
def check(files: tuple[str, ...], as_json: bool) -> None:
    """Look for faults in AGENTS.md, and exit 1 if there are any.

    Reports sections over the cap, run-on and duplicate bullets, dead paths and commands, home paths, secrets,
    conflict markers, and a file too large for an agent. With no FILE, checks the top guide and each package's that
    has learned sections, and whether the other packages' fit the agent's budget.
    """
    from updater.app.report.lint import lint

    found = lint(files)
    if as_json:
        print_json([{"file": file, **asdict(problem)} for file, problem in found])
    else:
        say("\n".join(f"{file}:{each.line}: {each.message}" for file, each in found) or "No problems found.")
    if found:
        raise click.exceptions.Exit(1)
