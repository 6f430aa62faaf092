"""What we remember of AGENTS.md between runs."""

import time
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from typing import Literal

from updater.cards.model import Kind
from updater.cards.operations import HAND_EDIT
from updater.recall import snapshots
from updater.safety.redaction import redact
from updater.store.database import Store
from updater.workspace.context import Context

# A card as it last reached any checkout. The text is empty once its bullet has been taken out.
Published = Mapping[str, tuple[Kind, str]]
# The stamp of a baseline from a backup. We may have written the file since, so a difference is no proof of an edit.
OUTDATED = "outdated"


@dataclass(frozen=True)
class Placement:
    """Where one checkout's file holds a card."""

    place: Literal["preference", "fact", "prose", "absent"]
    position: int
    text: str
    held: bool = False  # git or a wipe undid our last state, so it is left alone until review

    @property
    def is_bullet(self) -> bool:
        return self.place in ("preference", "fact")


@dataclass(frozen=True)
class Baseline:
    head: str = ""
    branch: str = ""
    stash: str = ""
    reflog: int = 0
    stamp: str = ""
    placements: dict[str, Placement] = field(default_factory=dict)

    @property
    def held(self) -> list[str]:
        return [card for card, placed in self.placements.items() if placed.held]


def load(ctx: Context) -> Baseline | None:
    root = ctx.checkout.root
    row = ctx.store.row("SELECT head, branch, stash, reflog, stamp FROM baselines WHERE checkout = ?", root)
    if row is None:
        return None
    rows = ctx.store.rows("SELECT * FROM placements WHERE checkout = ? ORDER BY position", root)
    placements = {r["card"]: Placement(r["place"], r["position"], r["text"], bool(r["held"])) for r in rows}
    return Baseline(**dict(row), placements=placements)


def save(ctx: Context, baseline: Baseline, published: Published) -> None:
    store, root = ctx.store, ctx.checkout.root
    # A card may have been forgotten between a journalled write and its recovery.
    still_there = "WHERE EXISTS (SELECT 1 FROM cards WHERE id = ?1)"
    with store.transaction():
        store.run("DELETE FROM baselines WHERE checkout = ?", root)
        store.run(
            "INSERT INTO baselines VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
            *(root, ctx.workspace, baseline.head, baseline.branch, baseline.stash, baseline.reflog, baseline.stamp),
        )
        store.run_many(
            f"INSERT INTO placements SELECT ?6, ?1, ?2, ?3, ?4, ?5 {still_there}",
            [(card, *astuple(placement), root) for card, placement in baseline.placements.items()],
        )
        store.run_many(
            f"""INSERT INTO published SELECT ?1, ?2, ?3, ?4 {still_there}
                ON CONFLICT DO UPDATE SET kind = ?2, text = ?3, since = iif((text = '') != (?3 = ''), ?4, since)""",
            [(card, kind, text, time.time()) for card, (kind, text) in published.items()],
        )
        snapshots.refresh(store, ctx.workspace)


def set_journal(ctx: Context, entry: str | None) -> None:
    ctx.store.run("UPDATE baselines SET journal = ? WHERE checkout = ?", entry, ctx.checkout.root)


def restore_published(store: Store, card: str, kind: Kind, text: str, since: float) -> None:
    store.run("INSERT INTO published VALUES (?, ?, ?, ?)", card, kind, text, since)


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


def load_taken_out(ctx: Context) -> dict[str, float]:
    """When each card's bullet was taken out."""
    return dict(map(tuple, ctx.store.rows("SELECT card, since FROM published WHERE text = ''")))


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
