"""Telling whether anything has changed: people's files by their stamps, and the store by its revision."""

from __future__ import annotations

import os
import time

from updater import internals
from updater.store.home import checksum, home_path, stamp
from updater.workspace.checkout import CARD_FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.store.database import Store
    from updater.workspace.checkout import Checkout
    from updater.workspace.context import Context

SNAPSHOTS = "snapshots"
# Added to a snapshot before a change commits, so that a kill cannot leave an old one looking current.
OUTDATED = b"outdated"
# An edit in place leaves a folder's stamp alone. A prompt checks this many files of each card folder, and where there
# are more, a sync in the background checks them all now and then.
_FILES_PER_PROMPT = 200
_SWEEP_SECONDS = 120
_GIT_FILES = ("HEAD", "MERGE_HEAD", os.path.join("reftable", "tables.list"))


class Look:
    """The guides, git's HEAD and the card files as a sync found them. It may have failed, with `problem`."""

    def __init__(
        self,
        stamps: dict[str, str] | None = None,
        at: float = 0,
        partial: bool = False,
        problem: str = "",
        conflict: str = "",  # differs for each merge conflict that `learnmd resolve` can settle
        said: list[str] | None = None,  # the cards with a `guide` whose rule that guide gives
    ) -> None:
        self.said = said or []
        self.stamps, self.at, self.partial, self.problem, self.conflict = stamps, at, partial, problem, conflict

    def changes(self) -> str:
        """Empty if there are none; otherwise the same for as long as nothing more changes."""
        return "never synced" if self.stamps is None else changes(self.stamps)

    @property
    def needs_sweep(self) -> bool:
        return self.partial and abs(time.time() - self.at) > _SWEEP_SECONDS


def changes(stamps: dict[str, str]) -> str:
    return "".join([f"{path} {now}\n" for path, seen in stamps.items() if (now := stamp(path)) != seen])


def look_at(checkout: Checkout, guides: list[str]) -> Look:
    """Take it before a sync reads the files, so that a change during the sync is still noticed."""
    paths = [os.path.join(checkout.root, name) for name in guides]
    paths += (os.path.join(checkout.git_dir, name) for name in _GIT_FILES if checkout.git_dir)
    partial = False
    for top in home_path("cards"), os.path.join(checkout.root, CARD_FOLDER):
        tree = sorted(os.walk(top))
        files = [os.path.join(folder, name) for folder, _, names in tree for name in sorted(names)]
        paths += [top, *(folder for folder, _, _ in tree), *files[:_FILES_PER_PROMPT]]
        partial |= len(files) > _FILES_PER_PROMPT
    return Look({path: stamp(path) for path in paths}, time.time(), partial)


def last_look(ctx: Context) -> Look:
    saved = ctx.store.value("SELECT look FROM looks WHERE checkout = ?", ctx.checkout.root) or ""
    return Look(**internals.load_object(saved.encode()) or {})


def record(ctx: Context, look: Look) -> None:
    values = ctx.checkout.root, ctx.workspace, internals.dump(vars(look))
    ctx.store.run("INSERT OR REPLACE INTO looks VALUES (?, ?, ?)", *values)


def record_own_write(ctx: Context, guide: str, written: str) -> None:
    """`written` is the stamp that we gave the guide. It is no hand edit, and needs no sync."""
    look = last_look(ctx)
    if look.stamps and not look.said:  # or it may have changed which of the guide's rules have checks
        look.stamps[os.path.join(ctx.checkout.root, guide)] = written
        record(ctx, look)


def forget_looks(store: Store, workspace: int | None = None, but: str = "") -> None:
    store.run("DELETE FROM looks WHERE workspace = coalesce(?, workspace) AND checkout != ?", workspace, but)


def revision(store: Store) -> int:
    """Differs after any change to cards, their bullets, their feedback or the settings."""
    return int(store.value("SELECT number FROM revision"))


def advance(store: Store) -> None:
    """Random, since a count would repeat itself in a store that was restored."""
    store.run("UPDATE revision SET number = random()")


def snapshot_path(root: str) -> str:
    return home_path(SNAPSHOTS, checksum(root))


def outdate_snapshots(store: Store, workspace: int | None) -> list[str]:
    """Of one workspace or all. Call it in the change's transaction. Returns the checkouts that have one."""
    roots = store.column("SELECT root FROM checkouts WHERE workspace = coalesce(?, workspace)", workspace)
    roots = [root for root in roots if not store.is_scratch and os.path.exists(snapshot_path(root))]
    for root in roots:
        try:
            with open(snapshot_path(root), "ab") as file:
                file.write(OUTDATED)
        except OSError:  # a full disk
            os.unlink(snapshot_path(root))
    return roots
