"""`learnmd check`: lint AGENTS.md without a store, for CI and pre-commit."""

import os
from dataclasses import asdict

import click

from updater.agents_md.check import Problem, problems
from updater.agents_md.document import MAX_BYTES, parse
from updater.agents_md.references import References
from updater.cli.output import json_option, print_json, say
from updater.errors import LearnmdError
from updater.workspace.checkout import root_of


@click.command("check")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path())
@json_option
def check(files: tuple[str, ...], as_json: bool) -> None:
    """Look for faults in AGENTS.md, and exit 1 if there are any.

    Reports sections over the cap, run-on and duplicate bullets, dead paths and commands, home paths, secrets,
    conflict markers, and a file too large for an agent. FILE defaults to the checkout's AGENTS.md.
    """
    files = files or (os.path.relpath(os.path.join(root_of(os.getcwd()), "AGENTS.md")),)
    found = [(file, problem) for file in files for problem in _problems(file)]
    if as_json:
        print_json([{"file": file, **asdict(problem)} for file, problem in found])
    else:
        say("\n".join(f"{file}:{each.line}: {each.message}" for file, each in found) or "No problems found.")
    if found:
        raise click.exceptions.Exit(1)


def _problems(file: str) -> list[Problem]:
    try:
        with open(file, "rb") as source:
            document = parse(source.read(MAX_BYTES + 1))
    except OSError as error:
        raise LearnmdError(f"Cannot read {file} ({error.strerror}); name an AGENTS.md to check.") from None
    except LearnmdError as error:
        raise LearnmdError(str(error).replace("AGENTS.md", file)) from None
    return problems(document, References(root_of(os.path.dirname(os.path.abspath(file))), strict=True))
