"""Finding what a statement names that has gone from the checkout. When in doubt, it has not gone."""

import os
import re
from dataclasses import dataclass

from updater.agents_md.inventory import Inventory
from updater.agents_md.manifests import MANIFESTS, Commands
from updater.agents_md.mentions import Mention, What, mentions

_MAX_MANIFEST_BYTES = 1024 * 1024
# How many of the last changes to a command's line are searched for its definition.
_MAX_VERSIONS = 5
# A bare `config.json` may be any program's; a bare `billing.py` is this project's.
_SOURCE_FILE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|[ch](?:pp)?|cs|php|exs?|vue|svelte|sh)$")
_STAND_IN = re.compile(
    r"(?<![a-z])(?:foo|bar|baz|example|sample|my|your|name|slug|xxx*|yyyy|nnn*|local|env)(?![a-z])|\b[xn]\b|\[", re.I
)
_BUILD_FOLDER = re.compile(r"(?:^|/)(?:dist|build|out|target|bin|gen|generated|node_modules|coverage|tmp|logs?)/")


@dataclass(frozen=True)
class Dead:
    name: str
    what: What
    renamed_to: str = ""
    existed: bool = True  # False: no history shows it, but it reads as this project's


class References:
    """One per checkout and run, since it keeps what git said.

    By default a thing is dead only if this branch had it and the default branch has lost it too, because a card
    serves every branch. `strict` judges this checkout alone, and adds names that plainly belong to the project
    though no history shows them. Outside git, those are all that can be found.
    """

    def __init__(self, root: str, strict: bool = False) -> None:
        self._root = root
        self._strict = strict
        self._inventory = Inventory(root)
        self._verdicts: dict[Mention, Dead | None] = {}
        self._commands: dict[tuple[What, str], list[Commands]] = {}

    def dead(self, text: str) -> list[Dead]:
        named = mentions(text, self._may_be_dead)
        for mention in named:
            if mention not in self._verdicts:
                self._verdicts[mention] = self._path(mention) if mention.what == "path" else self._command(mention)
        return list(dict.fromkeys(verdict for mention in named if (verdict := self._verdicts[mention])))

    def _may_be_dead(self, mention: Mention) -> bool:
        return mention.what != "path" or not os.path.lexists(os.path.join(self._root, mention.name.rstrip("/")))

    def _excusing_branches(self, existed: bool) -> list[str]:
        if existed:
            return [] if self._strict else self._inventory.trunk
        return self._inventory.other_branches

    def _may_guess(self, mention: Mention) -> bool:
        return (self._strict or not self._inventory.in_git) and mention.certain and not _STAND_IN.search(mention.name)

    def _path(self, mention: Mention) -> Dead | None:
        inventory, path = self._inventory, mention.name.rstrip("/")
        if not self._may_be_dead(mention) or self._is_elsewhere(path):
            return None
        former = inventory.deleted.ending(path)
        if path in former or not ("/" in path or (mention.certain and _SOURCE_FILE.search(path))):
            former = [each for each in former if each == path]
        if not former and not (self._may_guess(mention) and self._looks_like_ours(mention.name)):
            return None
        if any(inventory.ignored(each) for each in {path, *former[:_MAX_VERSIONS]}):
            return None
        if any(inventory.tree(branch).ending(path) for branch in self._excusing_branches(bool(former))):
            return None
        renamed = inventory.renamed_to(former[0]) if len(former) == 1 else ""
        return Dead(mention.name, "path", renamed and renamed + mention.name.removeprefix(path), bool(former))

    def _is_elsewhere(self, path: str) -> bool:
        """Whether it is in a sub-package, in a submodule, or a module named without its extension."""
        present = self._inventory.present
        if present.ending(path) or any(present.ending(path + ending) for ending in (".py", ".ts", ".js", ".rs")):
            return True
        return any(path[: slash.start()] in present.files for slash in re.finditer("/", path))

    def _looks_like_ours(self, name: str) -> bool:
        """A file below one of the project's top folders, other than the dot folders where tools keep local state."""
        top, slash, _ = name.partition("/")
        if not slash or (top.startswith(".") and top != ".github") or _BUILD_FOLDER.search(name):
            return False
        return top in self._inventory.present.folders and bool(re.search(r"\w\.[a-z]{1,6}$", name))

    def _command(self, mention: Mention) -> Dead | None:
        current = self._manifests(mention.what)
        if any(commands.allows(mention.name) for commands in current):
            return None
        existed = self._was_defined(mention)
        knowable = bool(current) and all(commands.complete for commands in current)
        if not existed and not (knowable and self._may_guess(mention)):
            return None
        for branch in self._excusing_branches(existed):
            if any(commands.allows(mention.name) for commands in self._manifests(mention.what, branch)):
                return None
        return Dead(mention.name, mention.what, existed=existed)

    def _was_defined(self, mention: Mention) -> bool:
        manifest, inventory = MANIFESTS[mention.what], self._inventory
        pattern = manifest.definition.format(mention.name)
        files = [f":(glob)**/{name}" for name in manifest.names]
        versions = [
            *(
                f"HEAD:{path}"
                for path in inventory.ask("diff-index", "-z", "--name-only", "HEAD", *files).split("\0")[:-1]
            ),
            *(
                f"{commit}^:{path}"
                for commit, path in inventory.changes(
                    f"-{_MAX_VERSIONS}", "--no-textconv", f"-G{pattern}", "--", *files
                )
            ),
        ]
        return any(mention.name in manifest.read(inventory.ask("cat-file", "blob", each)).defined for each in versions)

    def _manifests(self, what: What, branch: str = "") -> list[Commands]:
        """What each manifest of a branch, or of the working tree, defines."""
        if (what, branch) not in self._commands:
            manifest = MANIFESTS[what]
            files = (self._inventory.tree(branch) if branch else self._inventory.present).files
            texts = (self._read(path, branch) for path in files if manifest.matches(path))
            self._commands[what, branch] = [manifest.read(text) for text in texts if text]
        return self._commands[what, branch]

    def _read(self, path: str, branch: str) -> str:
        if branch:
            return self._inventory.ask("cat-file", "blob", f"{branch}:{path}")
        file = os.path.join(self._root, path)
        if not os.path.isfile(file) or not os.access(file, os.R_OK):
            return ""
        with open(file, encoding="utf-8", errors="replace") as source:
            return source.read(_MAX_MANIFEST_BYTES)
