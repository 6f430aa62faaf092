"""`learnmd check`: lint the guides without a store, for CI and pre-commit."""

import os
from contextlib import suppress
from dataclasses import asdict
from functools import cache

import click

from updater.agents_md.check import Problem, bytes_above, problems, too_large
from updater.agents_md.document import MAX_BYTES, Document, parse
from updater.agents_md.finding import guide_names, nested_names
from updater.agents_md.references import References
from updater.cli.output import json_option, print_json, say
from updater.errors import LearnmdError
from updater.workspace.checkout import AGENTS_MD, root_of


@click.command("check")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path())
@json_option
def check(files: tuple[str, ...], as_json: bool) -> None:
    """Look for faults in AGENTS.md, and exit 1 if there are any.

    Reports sections over the cap, run-on and duplicate bullets, dead paths and commands, home paths, secrets,
    conflict markers, and a file too large for an agent. With no FILE, checks the top guide and each package's that
    has learned sections, and whether the other packages' fit the agent's budget.
    """
    root, references = root_of(os.getcwd()), cache(lambda top: References(top, strict=True))
    usual = [] if files else [os.path.relpath(os.path.join(root, name)) for name in guide_names(root)]
    linted = files or list(filter(os.path.lexists, usual)) or usual
    others = [] if files else [os.path.relpath(os.path.join(root, name)) for name in nested_names(root)]
    found = list[tuple[str, Problem]]()
    for file in linted:
        top = root_of(os.path.dirname(path := os.path.abspath(file)))
        found += ((file, each) for each in problems(_read(file), references(top), bytes_above(top, path)))
    for file in (each for each in others if each not in linted and os.path.basename(each) == AGENTS_MD):
        with suppress(LearnmdError):  # learnmd does not write it
            found += ((file, each) for each in too_large(_read(file), bytes_above(root, os.path.abspath(file))))
    if as_json:
        print_json([{"file": file, **asdict(problem)} for file, problem in found])
    else:
        say("\n".join(f"{file}:{each.line}: {each.message}" for file, each in found) or "No problems found.")
    if found:
        raise click.exceptions.Exit(1)


def _read(file: str) -> Document:
    try:
        with open(file, "rb") as source:
            return parse(source.read(MAX_BYTES + 1), file)
    except OSError as error:
        raise LearnmdError(f"Cannot read {file} ({error.strerror}); name an AGENTS.md to check.") from None
