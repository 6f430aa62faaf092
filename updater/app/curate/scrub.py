"""Removing the last traces of text that has left the store."""

from updater.app.setup import backups
from updater.recall import snapshots
from updater.store import carryover
from updater.workspace.context import Context


def scrub(ctx: Context) -> None:
    """Old pages in the write-ahead log still hold the text, and so may backups and a snapshot that was cut short."""
    snapshots.discard_all()
    snapshots.write(ctx)
    ctx.store.run("PRAGMA wal_checkpoint(TRUNCATE)")
    backups.start_over(ctx.store)
    carryover.save(ctx.store)
