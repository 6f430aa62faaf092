"""Whether the agents load the guides that hold the bullets, and adding the import that makes them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from updater import agents
from updater.agents_md import baseline, file
from updater.agents_md.finding import read_guide
from updater.agents_md.layout import Layout
from updater.errors import LearnmdError
from updater.store.home import is_within
from updater.units import counted
from updater.workspace.context import Context

_DECLINED = "import declined in {}"


@dataclass(frozen=True)
class MissingImport:
    agent: str
    guide: str  # has the bullets
    file: str  # hides it from that agent
    line: str


def problem(missing: Sequence[MissingImport]) -> str:
    first, *others = missing
    also = f" The same goes for {counted(len(others), 'other file')}." if others else ""
    return f"{first.file} does not import {first.guide}, so {first.agent} gets its rules only through learnmd.{also}"


def advice(missing: Sequence[MissingImport]) -> str:
    """For someone who cannot be asked."""
    if not missing:
        return ""
    return f"{problem(missing)} Add the line `{missing[0].line}`, or run `learnmd learn` in a terminal and answer yes."


def reasons_not_loaded(agent: str, cwd: str, root: str, layout: Layout) -> Iterator[tuple[str, str]]:
    """Each guide with the reason, which is empty if it is loaded. A package's is judged for a session in it."""
    for guide in layout.guides.values():
        if guide.data is not None:
            folder, path = str(Path(root, guide.folder)), str(Path(root, guide.name))
            session = cwd if is_within(cwd, folder) else folder
            yield guide.name, agents.instructions(agent).why_not_loaded(session, root, folder, path)


def missing_imports(ctx: Context) -> list[MissingImport]:
    """Those that the user has not declined, and that learnmd could add."""
    root, seen, found = ctx.checkout.root, baseline.load(ctx), []
    holding = {placed.file: placed.folder for placed in seen.placements.values() if placed.is_bullet} if seen else {}
    for guide, folder in holding.items() if ctx.settings.write != "never" else ():
        for agent, title in agents.AGENTS.items():
            if gap := agents.instructions(agent).missing_import(str(Path(root, folder)), str(Path(root, guide))):
                name = Path(gap[0]).relative_to(root).as_posix()
                if not ctx.state(_DECLINED.format(name)) and _is_editable(root, name):
                    found.append(MissingImport(title, guide, name, gap[1]))
    return found


def add_import(ctx: Context, missing: MissingImport) -> None:
    """At the end, in the file's own line endings. It is appended in place, so links and the mode stay."""
    path = file.target(ctx.checkout.root, missing.file)
    data = path.read_bytes()
    ending = b"\r\n" if b"\r\n" in data else b"\n"
    gap = b"" if not data or data.endswith(2 * ending) else ending if data.endswith(ending) else 2 * ending
    with path.open("ab") as guide:
        guide.write(gap + missing.line.encode() + ending)


def decline(ctx: Context, missing: MissingImport) -> None:
    ctx.set_state(_DECLINED.format(missing.file))


def _is_editable(root: str, name: str) -> bool:
    try:
        guide = read_guide(root, name)
    except (LearnmdError, OSError):
        return False
    is_theirs = guide.document.generated_line or guide.document.conflicted or file.is_link_as_text(guide.path)
    return os.access(guide.path, os.W_OK) and not is_theirs
