"""The guides that hold a checkout's bullets, and which of them a card belongs in. Pure."""

import dataclasses
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from updater.agents_md.document import Bullet, Document, parse
from updater.cards.model import Card
from updater.cards.wording import naming_scope
from updater.workspace.checkout import GUIDE_NAMES
from updater.workspace.globs import fixed_part


@dataclass(frozen=True)
class Guide:
    name: str  # from the checkout's top, with forward slashes
    folder: str  # that it speaks for; empty for the whole checkout
    path: Path  # past any symlink
    stamp: str
    data: bytes | None  # None: no file
    document: Document
    not_ours: str = ""  # why it must not be written, and why a bullet that it lacks was not taken out


class Layout:
    def __init__(self, guides: Iterable[Guide]) -> None:
        """The top guide comes first. New bullets go in the first of each folder."""
        self.guides = {guide.name: guide for guide in guides}
        self.top = next(iter(self.guides.values()))
        self.folders: dict[str, list[Guide]] = {}
        for guide in self.guides.values():
            self.folders.setdefault(guide.folder, []).append(guide)
        self.bullets = [bullet for guide in self.guides.values() for bullet in guide.document.bullets]

    def folder_of(self, name: str) -> str:
        """Also of a file that is no longer one of them."""
        return "" if name == self.top.name else folder_of(name)

    def bullets_in(self, folder: str) -> list[Bullet]:
        return [bullet for guide in self.folders.get(folder, ()) for bullet in guide.document.bullets]

    def over(self, card: Card) -> list[Guide]:
        """Those that speak for all of the card's scope, nearest first."""
        if not card.paths:
            return self.folders[""]
        return [guide for folder in folders_over(card.paths) for guide in self.folders.get(folder, ())]

    def home_of(self, card: Card) -> Guide:
        return next(guide for guide in self.over(card) if guide is self.top or guide.data is not None or guide.not_ours)

    def with_data(self, name: str, data: bytes | None) -> "Layout":
        changed = dataclasses.replace(self.guides[name], data=data, document=parse(data or b"", name), stamp="")
        return Layout((self.guides | {name: changed}).values())


def folder_of(name: str) -> str:
    """A file by any other name than a guide's is one that the `file` setting has named."""
    folders = (name.removesuffix(f"/{each}") for each in GUIDE_NAMES if name.endswith(f"/{each}"))
    return "" if name in GUIDE_NAMES else min(folders, key=len, default="")


def folders_over(paths: Sequence[str]) -> list[str]:
    """The folders that hold all that these globs cover, nearest first and down to the top."""
    steps = posixpath.commonprefix([_folder_in(glob.removeprefix("./")).split("/") for glob in paths])
    return list(dict.fromkeys("/".join(steps[:depth]) for depth in range(len(steps), -1, -1)))


def _folder_in(glob: str) -> str:
    """Brackets are part of many a folder's name, as in `app/[locale]/**`."""
    folder = glob.removesuffix("/**").strip("/")
    return fixed_part(glob) if "*" in folder else folder


def fits(card: Card, folder: str) -> bool:
    """Whether its text, as a bullet in that folder's guide, would apply just where the card does."""
    if card.paths == scope_of(folder):
        return True
    return bool(card.paths) and folder in folders_over(card.paths) and naming_scope(card.text, card.paths) == card.text


def scope_of(folder: str) -> tuple[str, ...]:
    """The paths of a card that is about all that a guide speaks for."""
    return (f"{folder}/**",) if folder else ()
