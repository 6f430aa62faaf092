"""The tools that keep the same two sections of AGENTS.md, and where each keeps its state."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from updater.agents import pi
from updater.agents.pi.packages import source_of

_PI_PACKAGE = "pi-continual-learning"


@dataclass(frozen=True)
class Predecessor:
    name: str
    index: str  # the paths of its files, which need not exist
    state: str
    config: str
    installed: bool  # False also where there is no telling
    removal: str


def predecessors(root: str, workspace_ids: Sequence[str]) -> Iterator[Predecessor]:
    folder = _pi_folder(workspace_ids)
    mine, projects = source_of(_PI_PACKAGE, pi.home()), source_of(_PI_PACKAGE, os.path.join(root, ".pi"))
    source = mine or (f"-l {projects}" if projects else "")
    yield Predecessor(
        _PI_PACKAGE,
        index=os.path.join(folder, "index.json"),
        state=os.path.join(folder, "state.json"),
        config=os.path.join(folder, "config.json"),
        installed=bool(source),
        removal=f"run `pi remove {source}`" if source else "remove it from pi",
    )
    stem = os.path.join(root, ".cursor", "hooks", "state", "continual-learning")
    yield Predecessor(
        "Cursor's continual-learning plugin",
        index=f"{stem}-index.json",
        state=f"{stem}.json",
        config="",
        installed=False,
        removal="uninstall it in Cursor's plugin settings",
    )


def _pi_folder(workspace_ids: Sequence[str]) -> str:
    """Only the hash in an id counts, since the name after it may be spelled otherwise than ours."""
    top = pi.home("continual-learning")
    found = {name.partition("_")[0]: name for name in os.listdir(top)} if os.path.isdir(top) else {}
    names = (found.get(each.partition("_")[0]) for each in workspace_ids)
    return os.path.join(top, next(filter(None, names), workspace_ids[0]))
