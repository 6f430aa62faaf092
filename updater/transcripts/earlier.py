"""Earlier sessions: those that ran in a checkout's folder while it held another project."""

from collections.abc import Iterable

from updater.store.database import Store
from updater.transcripts.claims import Folder

# Linking the checkout's own folder brings them in.
_LEFT_OUT = """earlier_sessions WHERE workspace = ?1 AND left_out
               AND root NOT IN (SELECT path FROM links WHERE workspace = ?1 AND belongs)"""


def left_out(store: Store, workspace: int) -> set[tuple[str, str]]:
    """Each transcript's name with the checkout's root."""
    return set(map(tuple, store.rows(f"SELECT name, root FROM {_LEFT_OUT}", workspace)))


def folders(store: Store, workspace: int) -> list[Folder]:
    return [Folder(*row) for row in store.rows(f"SELECT root, count(*) FROM {_LEFT_OUT} GROUP BY root", workspace)]


def settled(store: Store, workspace: int) -> set[str]:
    """The transcripts that have been judged, or read."""
    select = """SELECT name FROM earlier_sessions WHERE workspace = ?1
                UNION SELECT name FROM readings WHERE workspace = ?1"""
    return set(store.column(select, workspace))


def drop(store: Store, workspace: int, name: str) -> None:
    """Have a transcript judged again."""
    store.run("DELETE FROM earlier_sessions WHERE workspace = ? AND name = ?", workspace, name)


def save(store: Store, workspace: int, verdicts: Iterable[tuple[str, str, bool]]) -> None:
    """Each is a transcript's name, a checkout's root, and whether the session is left out there."""
    insert = "INSERT OR IGNORE INTO earlier_sessions SELECT ?1, name, ?3, ?4 FROM transcripts WHERE name = ?2"
    with store.transaction():
        store.run_many(insert, ((workspace, *verdict) for verdict in verdicts))
