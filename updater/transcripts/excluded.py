"""Holding `exclude` against the turns that were read before it covered their folders."""

import os
from dataclasses import replace

from updater.transcripts import index, queue, withdrawals
from updater.transcripts.membership import split_line
from updater.transcripts.queue import Excerpt
from updater.workspace.context import Context
from updater.workspace.exclusion import Exclusion

_READ_UNDER = "entries of exclude at the last scan"


def withdraw(ctx: Context) -> int:
    """Take them off the queue, and return how many. They are read again if the entry goes."""
    if not ctx.settings.exclude:
        return 0
    exclusion, count = Exclusion.of(ctx), 0
    where = "workspace = ? AND state != 'done'"
    for folders, cwd in ctx.store.rows(f"SELECT DISTINCT folders, cwd FROM excerpts WHERE {where}", ctx.workspace):
        if _covers(exclusion, folders, os.path.join(ctx.checkout.root, cwd)):
            these, values = f"{where} AND folders = ? AND cwd = ?", (ctx.workspace, folders, cwd)
            with ctx.store.transaction():
                for name in ctx.store.column(f"SELECT DISTINCT transcript FROM excerpts WHERE {these}", *values):
                    index.pass_over(ctx.store, ctx.workspace, name, folders.split("\n"))
                count += withdrawals.withdraw_where(ctx.store, these, *values)
    return count


def drop_unchecked_context(ctx: Context) -> None:
    """Before a scan. Nothing records what the assistant had seen, so after a new entry none of its words are kept."""
    store, entries, earlier = ctx.store, ctx.settings.exclude, ctx.state(_READ_UNDER) or ""
    if "\n".join(entries) == earlier:
        return
    from updater.transcripts.excerpts import withholding  # too slow to import for a scan that finds nothing
    from updater.transcripts.off_limits import OffLimits

    off_limits = OffLimits(ctx)
    with store.transaction():
        if set(entries) - set(earlier.split("\n")):
            where = "workspace = ? AND state != 'done'"
            recoveries = f"SELECT id, text, before, cwd FROM excerpts WHERE {where} AND kind = 'recovery'"
            for key, text, error, cwd in store.rows(recoveries, ctx.workspace):
                if off_limits.is_named_in(f"{text}\n{error}", os.path.join(ctx.checkout.root, cwd)):
                    withdrawals.withdraw_where(store, "workspace = ? AND id = ?", ctx.workspace, key)
            queued = store.column(f"SELECT DISTINCT transcript FROM excerpts WHERE {where}", ctx.workspace)
            queue.drop_context(store, queued)
            read = store.column("SELECT name FROM readings WHERE workspace = ?", ctx.workspace)
            index.rewrite_notes(store, read, withholding)
        ctx.set_state(_READ_UNDER, "\n".join(entries))


def cards(ctx: Context) -> set[str]:
    """The cards that rest on an excluded turn, or were imported from an excluded file."""
    select = """SELECT card, agent, transcript, folders, cwd, workspace = ?1
                FROM (SELECT card, turn FROM evidence JOIN cards ON id = card WHERE workspace = ?1 OR scope = 'global')
                JOIN evidence USING (card, turn)
                LEFT JOIN (SELECT id, folders, cwd, workspace FROM excerpts) ON id = turn"""
    exclusion, found = Exclusion.of(ctx), set()
    for card, agent, file, folders, cwd, is_ours in ctx.store.rows(select, ctx.workspace) if exclusion.entries else ():
        here = os.path.join(ctx.checkout.root, cwd) if is_ours else ""
        if _covers(exclusion, folders or "", here if agent else file):
            found.add(card)
    return found


def without_excluded_files(ctx: Context, excerpts: list[Excerpt]) -> list[Excerpt]:
    """An assistant that has just worked on an excluded file speaks of it, so its words are left out too."""
    exclusion, kept = Exclusion.of(ctx), []
    for each in excerpts:
        files = tuple(file for file in each.files if not exclusion.covers(os.path.join(ctx.checkout.root, file)))
        kept.append(each if files == each.files else replace(each, files=files, before=""))
    return kept


def _covers(exclusion: Exclusion, folders: str, here: str) -> bool:
    """`here` is the same place in this checkout, which may have been moved since."""
    return exclusion.covers(here) or any(exclusion.covers(*split_line(line)) for line in folders.split("\n"))
