"""What lasts as long as the server. None of it is written anywhere."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from updater.app.curate.checklist import Mark
from updater.app.curate.outcome import Outcome
from updater.app.transfer.import_job import ImportJob
from updater.workspace.context import Context

T = TypeVar("T")
_KEPT = 100


@dataclass(frozen=True)
class Notice:
    """What the page after a form says about it."""

    text: str
    failed: bool = False
    notes: list[str] = field(default_factory=list)
    diff: str = ""
    typed: Mapping[str, str] = field(default_factory=dict)  # a form's text that was not saved, so that it is not lost
    undo: str = ""  # the address of the form that takes back what it tells of
    is_undo: bool = False  # so taking it back is a redo


@dataclass(frozen=True)
class Undo:
    of: str  # the action, in words
    act: Callable[[Context], Outcome | None]
    back: str
    typed: Mapping[str, str]  # what the form there had held
    is_redo: bool


class Recent(Generic[T]):
    """The latest few, each under a key that can go in an address."""

    def __init__(self) -> None:
        self.items: dict[str, T] = {}

    def keep(self, item: T) -> str:
        self.items[key := secrets.token_hex(6)] = item
        for old in list(self.items)[:-_KEPT]:
            self.items.pop(old, None)
        return key


@dataclass
class Launch:
    cwd: str
    root: str  # the path that holds the token
    notices: Recent[Notice] = field(default_factory=Recent)  # each until it is shown
    undos: Recent[Undo] = field(default_factory=Recent)
    prompts: Recent[str] = field(default_factory=Recent)
    # These are by workspace.
    imports: dict[int, ImportJob] = field(default_factory=dict)
    ticks: dict[int, set[str]] = field(default_factory=dict)  # of staged cards
    marks: dict[int, tuple[str, dict[str, Mark]]] = field(default_factory=dict)  # of the checklist, with a key
