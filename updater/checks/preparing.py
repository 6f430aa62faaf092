"""From a rule's checks to what the matcher runs: plain data, with globs and patterns compiled."""

import fnmatch
import re
import shlex
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from updater import internals
from updater.checks.format import PATTERNS, Check
from updater.checks.gate import needed_words
from updater.store.home import checksum
from updater.workspace import globs

_FLAGS = {"adding": re.MULTILINE, "asked": re.IGNORECASE, "not_asked": re.IGNORECASE}
_MOMENTS = {"commit": ["git commit"], "push": ["git push"], "pr": ["gh pr create", "glab mr create"], "stop": []}


def prepare(card: str, rule: str, within: Sequence[str], checks: Iterable[Check]) -> list[dict[str, Any]]:
    """`within` has the globs to which the card is narrowed."""
    prepared = []
    for check in checks:
        fields: dict[str, Any] = msgspec.to_builtins(check)
        ready = fields | {"card": card, "rule": rule, "key": checksum(f"{card} {fields}")}
        ready |= {
            name: internals.compile_pattern(fields[name], _FLAGS.get(name, 0)) for name in PATTERNS if name in fields
        }
        ready |= {name: _branches(fields[name]) for name in ("branches", "except_branches") if name in fields}
        ready |= {name: _globs(fields[name], exactly=True) for name in ("paths", "except_paths") if name in fields}
        ready |= {"within": _globs(within, exactly=False)} if within else {}
        ready |= {"run": list(map(shlex.split, fields["run"]))} if "run" in fields else {}
        ready |= {"moment": list(map(str.split, _MOMENTS[fields["before"]]))} if "before" in fields else {}
        prepared.append(ready)
    return prepared


def gate_of(prepared: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The checks' numbers, by the words of their commands and by the hints of their globs."""
    tables: dict[str, dict[str, list[int]]] = {"commands": {}, "steps": {}, "file paths": {}, "step paths": {}}
    for number, check in enumerate(prepared):
        form, hints = check["form"], [hint for glob in check.get("paths", [[[""]]]) for hint in glob[0]]
        stopped, steps = (check["moment"], check["run"]) if form == "step" else (check.get("run", []), [])
        keys = {"commands": list(map(needed_words, stopped)), "steps": list(map(needed_words, steps))}
        for name, listed in (keys | ({f"{form} paths": hints} if form != "command" else {})).items():
            for key in dict.fromkeys(listed):
                tables[name].setdefault(key, []).append(number)
    asks = [number for number, check in enumerate(prepared) if "asked" in check]
    stops = [number for number, check in enumerate(prepared) if check.get("before") == "stop"]
    return tables | {"asks": asks, "stops": stops}


def _branches(names: Iterable[str]) -> str:
    return internals.compile_pattern("|".join(map(fnmatch.translate, names)))


def _globs(listed: Iterable[str], exactly: bool) -> list[list[Any]]:
    return [[globs.hints(glob), globs.compile_glob(glob, exactly)] for glob in listed]
