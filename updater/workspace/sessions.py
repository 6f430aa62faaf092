"""What hooks remember about a session from one event to the next. Nothing that was said is kept."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.store.database import Store

_KEPT_SECONDS = 30 * 86400


class SessionState:
    """Loading it also records that the agent's hook has run."""

    def __init__(self, store: Store, agent: str, id: str, event: str) -> None:
        self._store, self.agent, self.id = store, agent, id
        row = store.rows(
            """INSERT INTO sessions (agent, id, seen_at, event) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT DO UPDATE SET seen_at = ?3, event = ?4 RETURNING *""",
            *(agent, id, time.time(), event),
        )[0]
        self.owed: str = row["owed"]  # `start` or `compacted` until the session has been given its always-cards
        self.turn: str = row["turn"]  # who began the turn that is under way: `human`, `machine`, or empty
        self.subagents: int | None = row["subagents"]  # whether it had a subagent tool at its start; None if unknown
        self.loaded: str | None = row["loaded"]  # checksums of the bullets that its agent read; None until noted
        self.edition: str = row["edition"]  # `deliver.edition` when it was last given always-cards

    def set(self, name: str, value: object) -> None:
        if getattr(self, name) != value:
            setattr(self, name, value)
            self._store.run(f"UPDATE sessions SET {name} = ? WHERE agent = ? AND id = ?", value, self.agent, self.id)

    def is_first_delivery(self, kind: str, event_id: str) -> bool:
        """An event without an id cannot be told from the next, so it always is."""
        key = f"{self.agent} {self.id} {kind} {event_id}"
        return not event_id or bool(self._store.run("INSERT OR IGNORE INTO handled VALUES (?, ?)", key, time.time()))


def last_hooks(store: Store) -> dict[str, tuple[float, str]]:
    """When each agent's hook last ran, in any workspace, and for which kind of event."""
    rows = store.rows("SELECT agent, max(seen_at), event FROM sessions GROUP BY agent")
    return {agent: (at, event) for agent, at, event in rows}


def prune(store: Store) -> None:
    long_ago = time.time() - _KEPT_SECONDS
    store.run("DELETE FROM handled WHERE at < ?", long_ago)
    latest = "SELECT max(seen_at) FROM sessions GROUP BY agent"
    store.run(f"DELETE FROM sessions WHERE seen_at < ? AND seen_at NOT IN ({latest})", long_ago)
