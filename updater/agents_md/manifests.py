"""The files that define commands: package.json for scripts, makefiles for targets."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from updater.agents_md.mentions import What

_RULE = re.compile(r"^([^\t#\n:=][^#\n:=]*)::?(?![:=])", re.M)
_COMPUTES_TARGETS = re.compile(r"^(?:[-s]?include\s|\.DEFAULT\s*:|\$[({]eval\s)", re.M)
_ASSIGNMENT = re.compile(r"^\w+\s*[:+?]*=(.*)", re.M)


@dataclass(frozen=True)
class Commands:
    """What one file lets a person run."""

    defined: frozenset[str] = frozenset()
    possible: frozenset[str] = frozenset()  # globs of other names that may work too
    complete: bool = False  # nothing else can

    def allows(self, name: str) -> bool:
        return name in self.defined or any(fnmatchcase(name, glob) for glob in self.possible)


@dataclass(frozen=True)
class Manifest:
    names: tuple[str, ...]  # globs
    definition: str  # finds the line that defines `{}`, as an extended regular expression
    read: Callable[[str], Commands]

    def matches(self, path: str) -> bool:
        return any(fnmatchcase(path.rpartition("/")[2], name) for name in self.names)


def _scripts(text: str) -> Commands:
    try:
        package = json.loads(text.removeprefix("\ufeff"))
        programs = [*package.get("dependencies", ()), *package.get("devDependencies", ())]
        return Commands(frozenset(package.get("scripts", ())), frozenset(map(str, programs)), complete=True)
    except (ValueError, AttributeError, TypeError, RecursionError):
        # A file that is mid-edit or mid-merge still shows its keys.
        return Commands(possible=frozenset(re.findall(r'"([\w:.-]+)"\s*:', text)))


def _targets(text: str) -> Commands:
    text = re.sub(r"\\\r?\n", " ", text.removeprefix("\ufeff"))
    targets = {target for rule in _RULE.findall(text) for target in rule.split()}
    computed = any("$" in target for target in targets) or bool(_COMPUTES_TARGETS.search(text))
    possible = {target.replace("%", "*") for target in targets if "%" in target}
    if computed:
        possible.update(re.findall(r"[\w.-]+", " ".join(_ASSIGNMENT.findall(text))))
    return Commands(frozenset(targets), frozenset(possible), complete=not computed)


MANIFESTS: dict[What, Manifest] = {
    "script": Manifest(("package.json",), '"{}" *:', _scripts),
    "make target": Manifest(("[Mm]akefile", "GNUmakefile", "Makefile.*", "*.mk"), "(^| ){}( [^=]*)?:", _targets),
}
