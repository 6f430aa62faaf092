"""Finding the guidance files under the paths that the user named. Nothing is changed."""

import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from updater import agents
from updater.errors import LearnmdError
from updater.store.home import is_utf8, is_within
from updater.workspace.checkout import root_of
from updater.workspace.exclude_entry import as_folder
from updater.workspace.exclusion import Exclusion
from updater.workspace.identity import identify
from updater.workspace.settings import Settings

# instructions: always loaded. rule: loaded as its front matter says. definition: a skill or a subagent.
# memory: an agent's own notes. card: one of our card files. loose: any other Markdown.
Form = Literal["instructions", "rule", "definition", "memory", "card", "loose"]

DUMP_NAME = "learnmd-store.json"
MAX_FILES = 5_000
MAX_FOLDERS = 100_000
MAX_DEPTH = 16

_COMMON_FILES: dict[str, Form] = {"AGENTS.md": "instructions", "SKILL.md": "definition", ".agents/cards/*.md": "card"}
_TEXT_SUFFIXES = (".md", ".markdown", ".mdc")
_OTHER_PEOPLES = {".git", "node_modules", "vendor", ".venv", "venv", "site-packages", "__pycache__", ".tox", "target"}
_NOT_GUIDANCE = re.compile(r"(?:readme|changelog|licen[cs]e)\b", re.I)
# Many site generators write `title` and `summary`; only culi's cards add one of these.
_CULI_FIELDS = (r"^(?:title|summary):", r"^(?:scope|key|triggers|baseline):")


@dataclass(frozen=True)
class Source:
    path: str
    form: Form
    repository: str  # equal for the clones and worktrees of one
    folder: str = ""  # the part of its repository that it governs
    private: bool = False  # it was never shared with a team
    everywhere: bool = False  # its agent loads it in every repository
    named: bool = False


def find_sources(paths: Sequence[str], settings: Settings) -> tuple[list[Source], list[str]]:
    """The files, each once, and a sentence for each thing that was passed over."""
    settings.require_valid()
    finder = _Finder(Exclusion(settings.exclude))
    for path in map(os.path.abspath, paths):
        if os.path.isdir(path):
            if not finder.walk(os.path.realpath(path)):
                finder.notes.append(f"No guidance was found in {path}.")
        elif not os.path.isfile(path):
            raise LearnmdError(f"{path} is not a file or folder; check the path.")
        elif _escapes(path, checkout_of(os.path.dirname(path))):
            raise LearnmdError(f"{path} is a link out of its repository; name the file that it points to instead.")
        else:
            finder.add(path, finder.form_of(path) or "loose", named=True)
    return list(finder.found.values()), finder.notes


def memory_files(root: str) -> dict[str, list[str]]:
    """By agent: the notes that it has kept for itself on this checkout."""
    keepers = {name: agent.memory_folder for name, agent in agents.guidance().items() if agent.memory_folder}
    found = {name: sorted(map(str, Path(folder(root)).glob("*.md"))) for name, folder in keepers.items()}
    return {name: paths for name, paths in found.items() if paths}


def checkout_of(folder: str) -> str:
    """The top of the git checkout that holds a folder; empty outside git."""
    root = root_of(os.path.realpath(folder))
    return root if os.path.lexists(os.path.join(root, ".git")) else ""


class _Finder:
    def __init__(self, exclusion: Exclusion) -> None:
        self.exclusion = exclusion
        self.found: dict[str, Source] = {}
        self.notes: list[str] = []
        self.folders = self.met = 0
        self.identities: dict[str, str] = {}
        self.agents = list(agents.guidance().values())
        self.forms = _COMMON_FILES | {glob: form for agent in self.agents for glob, form in agent.files.items()}

    def form_of(self, path: str) -> Form | None:
        spelled = Path(path).as_posix().lower()
        for glob, form in self.forms.items():
            if fnmatchcase(spelled, f"*/{glob.lower()}"):
                # A repository may have a projects/x/memory folder of its own.
                return None if form == "memory" and _is_in_project(path) else form
        return None

    def walk(self, top: str) -> bool:
        """False if it came across no guidance at all."""
        before = self.met
        for folder, names in self._folders(top):
            root = checkout_of(folder) if names else ""
            forms = {name: self.form_of(os.path.join(folder, name)) for name in names}
            # A named folder that is no project is a collection of notes.
            collection = folder == top != root and "instructions" not in forms.values()
            for name, form in forms.items():
                path = os.path.join(folder, name)
                if name == DUMP_NAME:
                    self.notes.append(f"Left {path} alone; if it is your own dump, name that file to restore it.")
                elif _NOT_GUIDANCE.match(name) or not (form or name.lower().endswith(_TEXT_SUFFIXES)):
                    continue
                elif _escapes(path, root or top):
                    self.notes += [f"Skipped {path}: it is a link out of its repository."] * bool(form or collection)
                elif os.path.isfile(path) and (form or collection or _is_culi_card(path)):
                    self.add(path, form or "loose")
            if folder in (top, root):
                self._add_memories(folder)
        return self.met > before

    def add(self, path: str, form: Form, named: bool = False, project: str = "") -> None:
        self.met += 1
        if len(self.found) >= MAX_FILES:
            raise LearnmdError(f"That is more than {MAX_FILES:,} guidance files; import fewer folders at a time.")
        if not is_utf8(path):
            self.notes.append(f"Skipped {path}: its path is not UTF-8; rename it.")
            return
        if self._passes_over(path, is_memory=form == "memory"):
            return
        place = Path(os.path.realpath(os.path.dirname(path)))
        own = _is_in_settings(place)
        root = checkout_of(project or str(place)) or project or str(_above_hidden(place))
        folder = _above_hidden(place.relative_to(root)).as_posix() if place.is_relative_to(root) else "."
        source = Source(
            path=path,
            form=form,
            repository=self._identity(root),
            folder=folder if folder != "." and form in ("instructions", "rule") else "",
            private=own or form == "memory" or ".local." in os.path.basename(path).lower(),
            everywhere=own and form not in ("memory", "loose") and not _is_in_settings(Path(root)),
            named=named,
        )
        self.found.setdefault(os.path.realpath(path), source)

    def _add_memories(self, project: str) -> None:
        for path in itertools.chain.from_iterable(memory_files(project).values()):
            self.add(path, "memory", project=project)

    def _folders(self, top: str) -> Iterator[tuple[str, list[str]]]:
        def unreadable(error: OSError) -> None:
            self.notes.append(f"Skipped {error.filename}: {error.strerror}.")

        for folder, children, names in os.walk(top, onerror=unreadable):
            self.folders += 1
            if self.folders > MAX_FOLDERS:
                raise LearnmdError(f"{top} holds more than {MAX_FOLDERS:,} folders; name the repositories in it.")
            if self._passes_over(folder):
                children.clear()
                continue
            children[:] = sorted(set(children) - _OTHER_PEOPLES)
            if children and folder.count(os.sep) - top.count(os.sep) >= MAX_DEPTH:
                self.notes.append(f"Did not look below {folder}, which is {MAX_DEPTH} folders deep.")
                children.clear()
            likely = (name for name in names if name.lower().endswith(_TEXT_SUFFIXES) or name.startswith("."))
            yield folder, sorted([*likely, *{DUMP_NAME}.intersection(names)])

    def _passes_over(self, path: str, is_memory: bool = False) -> bool:
        """Whether a file or folder is excluded, by its place, its repository or the project whose memory it is."""
        if not self.exclusion.entries:
            return False
        keepers = [agent.memory_folder for agent in self.agents if agent.memory_folder]
        # An entry's folder may be gone, and its notes still there.
        starts = [re.split(r"[*?\[]", folder)[0] for folder in map(as_folder, self.exclusion.entries)]
        is_covered = self.exclusion.covers(path) or any(
            any(_may_be_notes_on(os.path.realpath(start), path, keeper) for start in starts if start)
            or (is_memory and any(map(self.exclusion.covers, _projects(os.path.abspath(os.sep), path, keeper))))
            for keeper in keepers
        )
        if is_covered:
            self.notes.append(f"Skipped {path}: the `exclude` setting covers it.")
        return is_covered

    def _identity(self, root: str) -> str:
        if root not in self.identities:
            try:
                self.identities[root] = identify(root)[0] if checkout_of(root) else root
            except LearnmdError:  # its files can be read even if git refuses it
                self.identities[root] = root
        return self.identities[root]


def _may_be_notes_on(project: str, path: str, memory_folder: Callable[[str], str]) -> bool:
    """Or on a folder below it. In each of its profiles, an agent names their place after the project's path."""
    name = Path(memory_folder(project)).parent.name.casefold()
    return any(part.startswith(name) for part in Path(os.path.realpath(path).casefold()).parts)


def _projects(folder: str, notes: str, memory_folder: Callable[[str], str]) -> Iterator[str]:
    """The folders below this one that these notes may be about."""
    for name in next(os.walk(folder), ("", [], []))[1]:
        if _may_be_notes_on(project := os.path.join(folder, name), notes, memory_folder):
            yield project
            yield from _projects(project, notes, memory_folder)


def _escapes(path: str, root: str) -> bool:
    return bool(root) and not is_within(os.path.realpath(path), root)


def _is_in_project(path: str) -> bool:
    folder = os.path.dirname(path)
    return bool(checkout_of(folder)) and not _is_in_settings(Path(os.path.realpath(folder)))


def _is_in_settings(folder: Path) -> bool:
    """Whether it is in a hidden folder of the home, where agents keep the user's own files."""
    home = Path.home().resolve()
    return folder != home and folder.is_relative_to(home) and folder.relative_to(home).parts[0].startswith(".")


def _above_hidden(folder: Path) -> Path:
    """The folder that an agent's hidden folder belongs to; the folder itself if it is in none."""
    return next((each.parent for each in (folder, *folder.parents) if each.name.startswith(".")), folder)


def _is_culi_card(path: str) -> bool:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            before, _, rest = file.read(4096).partition("---")
    except OSError:
        return False
    head = rest.partition("\n---")[0]
    return not before.strip() and all(re.search(field, head, re.M | re.I) for field in _CULI_FIELDS)
