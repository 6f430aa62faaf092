"""Runs, which group changes for `log` and `undo`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from updater.cards.operations import Actor
from updater.errors import in_words
from updater.safety.redaction import redact
from updater.store import carryover
from updater.store.database import Store
from updater.workspace.context import Context

# A condition on runs. A restored store does not know what came after those that it has.
REVERSIBLE = """NOT undone AND started_at > (SELECT coalesce(max(at), 0) FROM restorations)
    AND (patch IS NOT NULL OR EXISTS (SELECT 1 FROM events WHERE run = runs.id AND after != '{}'))"""
# An undo is taken back only by name, so that one `undo` after another goes further back.
UNDOABLE = f"trigger != 'undo' AND {REVERSIBLE}"


@contextmanager
def recorded(ctx: Context, trigger: str) -> Iterator[Actor]:
    run = ctx.store.value(
        "INSERT INTO runs (workspace, checkout, trigger, started_at) VALUES (?, ?, ?, ?) RETURNING id",
        *(ctx.workspace, ctx.checkout.root, trigger, time.time()),
    )
    actor = Actor("user", run)
    try:
        yield actor
    except Exception as error:
        record_error(ctx, actor, in_words(error))
        raise
    finally:
        ctx.store.run("UPDATE runs SET finished_at = ? WHERE id = ?", time.time(), run)
        carryover.save(ctx.store)


def record_error(ctx: Context, actor: Actor, error: str) -> None:
    ctx.store.run("UPDATE runs SET error = ? WHERE id = ?", redact(error), actor.run)


def set_patch(store: Store, run: int | None, patch: str | None) -> None:
    """How to turn AGENTS.md back."""
    store.run("UPDATE runs SET patch = ? WHERE id = ?", patch, run)


def mark_undone(store: Store, run: int) -> None:
    store.run("UPDATE runs SET undone = 1 WHERE id = ?", run)


def redate(store: Store, now: float) -> None:
    store.run("UPDATE runs SET started_at = ?1, finished_at = min(finished_at, ?1) WHERE started_at > ?1", now)


def forget(store: Store, workspace: int) -> None:
    store.run("DELETE FROM runs WHERE workspace = ?", workspace)
