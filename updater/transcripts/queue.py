"""Excerpts, and the queue in which they wait to be mined."""

import dataclasses
import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal

from updater.safety.redaction import redact
from updater.store.database import Store

MAX_ATTEMPTS = 3
# The local miner may read a waiting excerpt twice: in a quick pass, and when the user asks for a run without a model.
QUICK_PASS, ASKED_PASS, EVERY_PASS = 1, 2, 3
_PAGE = 500
# A shorter text that recurs, such as "commit and push", means something else after each reply.
_LONG_TEXT = 200
_THESE = "workspace = ? AND state = 'waiting' AND id IN (SELECT value FROM json_each(?))"
# An excerpt that leaves the queue loses its text. Its row stays, so that a fork's copy of the turn is not queued again.
_DONE = "state = 'done', text = '', before = '', files = '', failure = '', leased_until = 0"


@dataclass(frozen=True, slots=True, kw_only=True)
class Excerpt:
    """A redacted piece of a transcript that may teach something."""

    id: str  # the same wherever a fork copies the turn
    kind: Literal["turn", "recovery"]
    text: str  # a turn: the human's words alone. A recovery: see `recovery_text`.
    before: str = ""  # a turn: the assistant's last words. A recovery: the error. Context only; it never teaches.
    at: float
    transcript: str = ""
    session: str = ""
    agent: str = ""
    provider: str = ""  # who served the session's model, as the agent recorded it; empty if it did not say
    profile: str = ""  # the folder of the agent's login; see `set_profile`
    folders: str = ""  # where it was said, as the index keeps a folder
    cwd: str = ""  # relative to the top of the checkout
    files: tuple[str, ...] = ()  # touched just before, relative to the top of the checkout
    named: bool = False  # its transcript was named on the command line

    @property
    def places(self) -> tuple[str, ...]:
        return self.cwd, *self.files


_FIELDS = [field.name for field in dataclasses.fields(Excerpt)]
_PLAIN_FIELDS = [name for name in _FIELDS if name != "files"]
_plain_values = attrgetter(*_PLAIN_FIELDS)
_FAILED, _WORKED = "Failed: ", "\nWorked: "


def recovery_text(failed: str, worked: str) -> str:
    return f"{_FAILED}{failed}{_WORKED}{worked}"


def recovery_commands(excerpt: Excerpt) -> tuple[str, str]:
    """The command that failed and the one that then worked."""
    failed, _, worked = excerpt.text.removeprefix(_FAILED).rpartition(_WORKED)
    return failed, worked


def enqueue(store: Store, workspace: int, excerpts: Iterable[Excerpt], again: bool = False) -> int:
    """Queue what is new, or with `again` all of them. Call it in the transaction that moves the cursor."""
    requeue = """DO UPDATE SET text = excluded.text, before = excluded.before, files = excluded.files,
        digest = excluded.digest, folders = excluded.folders, named = max(named, excluded.named), state = 'waiting',
        local_pass = 0, attempts = 0, batch_limit = NULL, failure = ''"""
    return store.run_many(
        f"""INSERT INTO excerpts (workspace, digest, files, {", ".join(_PLAIN_FIELDS)})
            VALUES (?, ?{", ?" * len(_FIELDS)}) ON CONFLICT {requeue if again else "DO NOTHING"}""",
        ((workspace, digest(each), "\n".join(each.files), *_plain_values(each)) for each in excerpts),
    )


def digest(excerpt: Excerpt) -> str:
    """What the copies of a long text share, if one agent was sent them all. Empty for a short text."""
    return short_hash(excerpt.agent, excerpt.text) if len(excerpt.text) >= _LONG_TEXT else ""


def short_hash(agent: str, key: str) -> str:
    return hashlib.sha256(f"{agent} {key}".encode()).hexdigest()[:16]


def copies(excerpts: Iterable[Excerpt]) -> list[list[Excerpt]]:
    """The excerpts, with the copies of each long text together."""
    groups: dict[str, list[Excerpt]] = {}
    for excerpt in excerpts:
        groups.setdefault(digest(excerpt) or excerpt.id, []).append(excerpt)
    return list(groups.values())


def times_sent(store: Store, workspace: int, excerpt: Excerpt) -> int:
    """How often a long text has come, whether mined or not."""
    count = "SELECT count(*) FROM excerpts WHERE workspace = ? AND digest = ? AND digest != ''"
    return max(1, store.value(count, workspace, key)) if (key := digest(excerpt)) else 1


def name_providers(store: Store, workspace: int, served: Iterable[tuple[str, str]]) -> None:
    """Pairs of a provider and the id of an excerpt that was made before its transcript named one."""
    update = "UPDATE excerpts SET provider = ? WHERE workspace = ? AND id = ? AND provider = ''"
    store.run_many(update, ((provider, workspace, excerpt) for provider, excerpt in served))


def set_profile(store: Store, workspace: int, transcript: str, profile: str) -> None:
    """After each scan, for what it queued. A turn keeps the profile under which it was first read."""
    update = "UPDATE excerpts SET profile = ? WHERE workspace = ? AND transcript = ? AND profile = ''"
    store.run(update, profile, workspace, transcript)


def rename_profile(store: Store, agent: str, old: str, new: str) -> None:
    store.run("UPDATE excerpts SET profile = ? WHERE agent = ? AND profile = ?", new, agent, old)


def mark_named(store: Store, workspace: int, excerpts: Iterable[Excerpt]) -> None:
    update = "UPDATE excerpts SET named = 1 WHERE workspace = ? AND id = ? AND NOT named"
    store.run_many(update, ((workspace, excerpt.id) for excerpt in excerpts))


def from_row(row: sqlite3.Row) -> Excerpt:
    values = {name: row[name] for name in _FIELDS}
    values.update(files=tuple(filter(None, row["files"].split("\n"))), named=bool(row["named"]))
    return Excerpt(**values)


def waiting(store: Store, workspace: int, before_pass: int = EVERY_PASS) -> Iterator[list[Excerpt]]:
    """The waiting excerpts that have not had this local pass, oldest first, a page at a time."""
    after = (float("-inf"), 0)
    while rows := store.rows(
        """SELECT rowid, * FROM excerpts
           WHERE workspace = ? AND state = 'waiting' AND local_pass < ? AND (at, rowid) > (?, ?)
           ORDER BY at, rowid LIMIT ?""",
        *(workspace, before_pass, *after, _PAGE),
    ):
        after = rows[-1]["at"], rows[-1]["rowid"]
        yield [from_row(row) for row in rows]


def waiting_once(store: Store, workspace: int) -> Iterator[tuple[Excerpt, int]]:
    """The waiting excerpts without later copies, each with the number of times that its text came."""
    shown = set()
    for page in waiting(store, workspace):
        for excerpt in page:
            if (key := digest(excerpt)) not in shown:
                yield excerpt, (times := times_sent(store, workspace, excerpt))
                if times > 1:
                    shown.add(key)


def record_local_pass(store: Store, workspace: int, excerpts: Iterable[Excerpt], number: int) -> None:
    update = "UPDATE excerpts SET local_pass = ? WHERE workspace = ? AND id = ?"
    store.run_many(update, ((number, workspace, excerpt.id) for excerpt in excerpts))


def finish(store: Store, workspace: int, excerpts: Iterable[Excerpt], miner: Literal["local", "model"]) -> None:
    """Call it in the transaction that stores the result. The excerpts leave the queue and lose their text."""
    update = f"UPDATE excerpts SET {miner}_pass = 1, {_DONE} WHERE workspace = ? AND id = ?"
    store.run_many(update, ((workspace, excerpt.id) for excerpt in excerpts))


def drop(store: Store, where: str, *values: object) -> int:
    """Take the excerpts that meet an SQL condition off the queue unmined."""
    return store.run(f"UPDATE excerpts SET {_DONE} WHERE {where}", *values)


def backlog(store: Store, workspace: int) -> dict[str, int]:
    """How many excerpts are waiting, and how many have failed."""
    count = "SELECT count(*) FROM excerpts WHERE workspace = ? AND state = ?"
    return {state: store.value(count, workspace, state) for state in ("waiting", "failed")}


def backlog_by_session(store: Store, workspace: int) -> list[dict[str, Any]]:
    """The latest first."""
    select = """SELECT agent, transcript, max(at) AS at, sum(state = 'waiting') AS waiting,
                    sum(state = 'failed') AS failed, max(failure) AS failure
                FROM excerpts WHERE workspace = ? AND state IN ('waiting', 'failed')
                GROUP BY transcript ORDER BY 3 DESC"""
    return list(map(dict, store.rows(select, workspace)))


def lease(store: Store, workspace: int, ids: Sequence[str], until: float) -> None:
    store.run(f"UPDATE excerpts SET leased_until = ? WHERE {_THESE}", until, workspace, json.dumps(ids))


def end_leases(store: Store, now: float) -> None:
    store.run("UPDATE excerpts SET leased_until = ?1 WHERE leased_until > ?1", now)


def still_waiting(store: Store, workspace: int, ids: Sequence[str]) -> list[Excerpt]:
    """Oldest first."""
    rows = store.rows(f"SELECT * FROM excerpts WHERE {_THESE} ORDER BY at, rowid", workspace, json.dumps(ids))
    return [from_row(row) for row in rows]


def record_failure(store: Store, workspace: int, ids: Sequence[str], reason: str, final: bool = False) -> bool:
    """Halve a batch. A turn that failed alone has had a try, and after the last is set aside: then returns True."""
    these = workspace, json.dumps(ids)
    turns = len(copies(still_waiting(store, workspace, ids)))
    store.run(f"UPDATE excerpts SET batch_limit = ?, failure = ? WHERE {_THESE}", (turns + 1) // 2, reason, *these)
    if turns > 1:
        return False
    store.run(f"UPDATE excerpts SET attempts = attempts + 1 WHERE {_THESE}", *these)
    set_aside = f"UPDATE excerpts SET state = 'failed' WHERE attempts >= ? AND {_THESE}"
    return store.run(set_aside, 1 if final else MAX_ATTEMPTS, *these) > 0


def restore_batches(store: Store, workspace: int, agents: Iterable[str]) -> None:
    """Undo the halving of these agents' turns."""
    update = "UPDATE excerpts SET batch_limit = NULL WHERE workspace = ? AND state = 'waiting' AND agent = ?"
    store.run_many(update, ((workspace, agent) for agent in agents))


def retry_failed(store: Store, workspace: int) -> int:
    retry = """UPDATE excerpts SET state = 'waiting', attempts = 0, batch_limit = NULL, leased_until = 0
               WHERE workspace = ? AND state = 'failed'"""
    return store.run(retry, workspace)


def redact_again(store: Store, workspace: int) -> None:
    """Take out the secrets that an earlier version missed."""
    rows = store.rows("SELECT id, text, before FROM excerpts WHERE workspace = ? AND state != 'done'", workspace)
    changed = [new for row in rows if (new := (row[0], redact(row[1]), redact(row[2]))) != tuple(row)]
    update = "UPDATE excerpts SET text = ?3, before = ?4 WHERE workspace = ?1 AND id = ?2"
    store.run_many(update, ((workspace, *each) for each in changed))


def drop_context(store: Store, transcripts: Sequence[str]) -> None:
    sql = "UPDATE excerpts SET before = '' WHERE transcript IN (SELECT value FROM json_each(?))"
    store.run(sql, json.dumps(transcripts))
