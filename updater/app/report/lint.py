"""Looking for faults in guides. It needs no store."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from updater.agents_md.check import Problem, bytes_above, problems, too_large
from updater.agents_md.document import MAX_BYTES, Document, parse
from updater.agents_md.finding import guide_names, nested_names
from updater.agents_md.references import References
from updater.errors import LearnmdError
from updater.workspace.checkout import AGENTS_MD, root_of


def lint(files: Sequence[str]) -> list[tuple[str, Problem]]:
    """With no files, the guides of the current checkout."""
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
    return found


def _read(file: str) -> Document:
    try:
        with open(file, "rb") as source:
            return parse(source.read(MAX_BYTES + 1), file)
    except OSError as error:
        raise LearnmdError(f"Cannot read {file} ({error.strerror}); name an AGENTS.md to check.") from None
