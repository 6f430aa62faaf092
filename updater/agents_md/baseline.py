"""What we remember of a checkout's guides between runs."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Literal

from updater.cards.model import Kind
from updater.cards.operations import HAND_EDIT
from updater.recall import snapshots
from updater.safety.redaction import redact
from updater.store.database import Store
from updater.store.home import stamp
from updater.workspace import freshness
from updater.workspace.checkout import AGENTS_MD
from updater.workspace.context import Context

# A card as it last reached any checkout. The text is empty once its bullet has been taken out.
Published = Mapping[str, tuple[Kind, str]]
# The stamp of a baseline from a backup. We may have written the file since, so a difference is no proof of an edit.
OUTDATED = "outdated"


@dataclass(frozen=True)
class Placement:
    """Where one checkout's guides hold a card."""

    place: Literal["preference", "fact", "prose", "absent"]
    position: int
    text: str
    held: bool = False  # git has put it there or taken it away, so this file is not brought into line with the card
    file: str = AGENTS_MD
    folder: str = ""  # that the file speaks for

    @property
    def is_bullet(self) -> bool:
        return self.place in ("preference", "fact")


@dataclass(frozen=True)
class Baseline:
    head: str = ""
    branch: str = ""
    tips: dict[str, str] = field(default_factory=dict)  # the commit of each branch and stash
    reflog: int = 0
    files: list[str] = field(default_factory=lambda: [AGENTS_MD])  # the top guide first
    stamp: str = ""  # of each of them
    placements: dict[str, Placement] = field(default_factory=dict)
    at: float = field(default=0, compare=False)

    def is_on_branch_of(self, other: "Baseline") -> bool:
        return self.head == other.head or (bool(self.branch) and self.branch == other.branch)

    @property
    def held(self) -> list[str]:
        return [card for card, placed in self.placements.items() if placed.held]

    @property
    def holding(self) -> list[str]:
        """The files that had bullets."""
        return list(dict.fromkeys(placed.file for placed in self.placements.values() if placed.is_bullet))


@dataclass(frozen=True)
class OtherFile:
    """Another checkout of the workspace, as we last saw it."""

    root: str
    head: str
    branch: str  # empty for another clone, whose branches are not ours
    paths: Sequence[str]  # of its guides
    stamp: str
    cards: frozenset[str]
    is_gone: bool

    @property
    def has_changed(self) -> bool:
        return not self.stamp or self.stamp != " ".join(map(stamp, self.paths))


def load(ctx: Context) -> Baseline | None:
    root = ctx.checkout.root
    row = ctx.store.row("SELECT head, branch, tips, reflog, files, stamp, at FROM baselines WHERE checkout = ?", root)
    if row is None:
        return None
    placements = {
        each["card"]: Placement(
            each["place"], each["position"], each["text"], bool(each["held"]), each["file"], each["folder"]
        )
        for each in ctx.store.rows("SELECT * FROM placements WHERE checkout = ? ORDER BY position", root)
    }
    return Baseline(**dict(row, tips=json.loads(row["tips"]), files=json.loads(row["files"])), placements=placements)


def save(ctx: Context, baseline: Baseline, published: Published) -> None:
    store, root, now = ctx.store, ctx.checkout.root, time.time()
    # A card may have been forgotten between a journalled write and its recovery.
    still_there = "WHERE EXISTS (SELECT 1 FROM cards WHERE id = ?1)"
    with store.transaction():
        store.run("DELETE FROM baselines WHERE checkout = ?", root)
        store.run(
            """INSERT INTO baselines (checkout, workspace, head, branch, tips, reflog, files, stamp, at)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            *(root, ctx.workspace, baseline.head, baseline.branch, json.dumps(baseline.tips)),
            *(baseline.reflog, json.dumps(baseline.files), baseline.stamp, now),
        )
        store.run_many(
            f"INSERT INTO placements SELECT ?8, ?1, ?2, ?3, ?4, ?5, ?6, ?7 {still_there}",
            [(card, *astuple(placement), root) for card, placement in baseline.placements.items()],
        )
        store.run_many(
            f"""INSERT INTO published SELECT ?1, ?2, ?3, ?4 {still_there}
                ON CONFLICT DO UPDATE SET kind = ?2, text = ?3, since = iif((text = '') != (?3 = ''), ?4, since)""",
            [(card, kind, text, now) for card, (kind, text) in published.items()],
        )
        if any(text for _, text in published.values()):
            # A new bullet gives the other checkouts more to watch, and this one too if it is a worktree.
            freshness.forget_looks(store, ctx.workspace, but="" if ctx.checkout.is_worktree else root)
        snapshots.refresh(store, ctx.workspace)


def set_journal(ctx: Context, entry: str | None) -> None:
    ctx.store.run("UPDATE baselines SET journal = ? WHERE checkout = ?", entry, ctx.checkout.root)


def restore_published(store: Store, card: str, kind: Kind, text: str, since: float) -> None:
    store.run("INSERT INTO published VALUES (?, ?, ?, ?)", card, kind, text, since)


def hand_to_successors(store: Store) -> None:
    """A bullet that was taken for a card's new wording, and turns out to be the card that replaced it."""
    store.run(
        """UPDATE OR IGNORE placements SET card = new.id FROM cards new JOIN cards old ON old.id = new.replaces
           WHERE old.id = placements.card AND old.status != 'live' AND new.status = 'live'
               AND new.text = placements.text"""
    )


def forget(store: Store, workspace: int) -> None:
    store.run("DELETE FROM baselines WHERE workspace = ?", workspace)


def redact_again(store: Store, workspace: int) -> None:
    """Take out the secrets that an earlier version missed."""
    ours = "card IN (SELECT id FROM cards WHERE workspace = ?1)"
    texts = f"SELECT text FROM placements WHERE {ours} UNION SELECT text FROM published WHERE {ours}"
    changed = [(clean, text) for text in store.column(texts, workspace) if (clean := redact(text)) != text]
    store.run_many("UPDATE placements SET text = ? WHERE text = ?", changed)
    store.run_many("UPDATE published SET text = ? WHERE text = ?", changed)


def outdate_all(store: Store) -> None:
    store.run("UPDATE baselines SET stamp = ?, journal = NULL", OUTDATED)


def load_published(ctx: Context) -> Published:
    sql = "SELECT card, p.kind, p.text FROM published p JOIN cards ON id = card WHERE workspace = ?"
    return {card: (kind, text) for card, kind, text in ctx.store.rows(sql, ctx.workspace)}


def load_since(ctx: Context, is_out: bool) -> dict[str, float]:
    """When each bullet that is out was first written, or else when each of the others was taken out."""
    return dict(map(tuple, ctx.store.rows("SELECT card, since FROM published WHERE (text != '') = ?", is_out)))


def load_last_removed(ctx: Context) -> dict[str, float]:
    """When each card's bullet was last found to have been taken out."""
    sql = """SELECT card, max(at) FROM published JOIN events USING (card)
             WHERE actor = ? AND action IN ('rejected', 'withheld') GROUP BY card"""
    return dict(map(tuple, ctx.store.rows(sql, HAND_EDIT.name)))


def load_missed_elsewhere(ctx: Context) -> set[str]:
    """The cards whose bullets have left another checkout's file, and have not come back there."""
    rows = ctx.store.rows(
        "SELECT checkout, card FROM placements WHERE place = 'absent' AND checkout != ?", ctx.checkout.root
    )
    return {card for root, card in rows if os.path.isdir(root)}


def load_others(ctx: Context) -> list[OtherFile]:
    """Of each, only the bullets that have not been taken out and written anew since we saw it."""
    sql = """SELECT checkout, head, iif(common_dir = ?3, branch, ''), files, baselines.stamp,
                 (SELECT group_concat(card) FROM placements JOIN published USING (card)
                  WHERE checkout = baselines.checkout AND place != 'absent' AND since <= at)
             FROM baselines JOIN checkouts ON root = checkout WHERE baselines.workspace = ?1 AND checkout != ?2"""
    rows = ctx.store.rows(sql, ctx.workspace, ctx.checkout.root, ctx.checkout.common_dir)
    return [
        OtherFile(
            *(root, head, branch, [os.path.join(root, name) for name in json.loads(names)], seen),
            *(frozenset(cards.split(",") if cards else ()), not os.path.isdir(root)),
        )
        for root, head, branch, names, seen, cards in rows
    ]


def load_wordings(ctx: Context) -> dict[str, set[str]]:
    """The fingerprints of every wording of each card that has been in a file."""
    wordings: dict[str, set[str]] = {}
    sql = """SELECT card, fingerprint FROM wordings JOIN published USING (card) JOIN cards ON id = card
             WHERE workspace = ?"""
    for card, fingerprint in ctx.store.rows(sql, ctx.workspace):
        wordings.setdefault(card, set()).add(fingerprint)
    return wordings


def load_hand_worded(ctx: Context) -> set[tuple[str, str]]:
    """(card, text) for each wording that a person gave a bullet in a file."""
    sql = """SELECT card, json_extract(after, '$.text') FROM published JOIN events USING (card)
             WHERE actor = ? AND json_extract(before, '$.text') IS NOT NULL"""
    return set(map(tuple, ctx.store.rows(sql, HAND_EDIT.name)))


def held_cards(ctx: Context) -> set[str]:
    return set(ctx.store.column("SELECT card FROM placements WHERE checkout = ? AND held", ctx.checkout.root))


def release(ctx: Context, card: str) -> None:
    """A person has decided, so this checkout's file may follow the card again."""
    where = "checkout = ? AND card = ? AND held"
    ctx.store.run(f"DELETE FROM placements WHERE {where} AND place = 'absent'", ctx.checkout.root, card)
    ctx.store.run(f"UPDATE placements SET held = 0 WHERE {where}", ctx.checkout.root, card)
    snapshots.refresh(ctx.store, ctx.workspace)
