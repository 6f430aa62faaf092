"""What hooks remember about a session from one event to the next, in a file of its own. Nothing said is kept."""

from __future__ import annotations

import os
import sys
import time

from updater import internals
from updater.store.home import checksum, ensure_home, open_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.store.database import Store

_FOLDER = "sessions"
_KEPT_SECONDS = 30 * 86400
_EVENTS_KEPT = 20
_MAX_BYTES = 1 << 20


class SessionState:
    """Used in a `with`, which has the hooks of one session take turns, and saves it at the end."""

    owed = "start"  # `start` or `compacted` until the session has been given its always-cards
    turn = ""  # who began the turn that is under way: `human`, `machine`, or empty
    scripted = False  # a script started or last resumed it
    subagents: bool | None = None  # whether it had a subagent tool at its start
    loaded: str | None = None  # checksums of the bullets that its agent read; None until noted
    given = ""  # checksums of the cards that it holds from us
    spent = 0  # the tokens that it was given without a search, since its last compaction
    held = ""  # `checksum:card` for each wording that it has had from us or from a guide, and should still follow
    withdrawn: dict[str, str] | None = None  # the wordings that it was told to drop, since its last compaction
    checked: dict[str, str] | None = None  # for each checkout, the snapshot's version when `held` was last found right
    position: dict[str, str] | None = None  # for each checkout, its branch and stash at the last prompt
    cards = ""  # ids of the latest cards that it was given, newest first, for its subagents
    home = root = ""  # the folder in which it began, and the checkout that it belongs to now
    unrated = False  # it was given a card since it was last asked for ratings
    caught_up = ""  # the snapshot's version and the folder when it was last given always-cards
    asked = ""  # what it last had a worker sync, so that a sync which fails is not started with every prompt
    handled = ""  # checksums of the latest events that must take effect once
    met = ""  # checksums of the paths and commands whose cards it, or a subagent, has been given
    steps: dict[str, str] | None = None  # how far it is with each required step
    requested = ""  # the checks whose call the user asked for in this turn
    denied = allowed = ""  # the cards that last stopped it, and those that the user lets one call break
    allowed_until = 0.0
    denied_once: dict[str, str] | None = None  # by checksum, the ids of the calls that will run if they are repeated
    let_through = ""  # the id of the last call that was

    def __init__(self, agent: str, id: str, is_checksum: bool = False) -> None:
        self._name = f"{agent}-{id if is_checksum else checksum(id)}"
        self._file: int | None = None
        self._saved = b""

    def __enter__(self) -> SessionState:
        try:
            self._file = open_file(_FOLDER, self._name, os.O_RDWR)
            if sys.platform != "win32":
                os.lockf(self._file, os.F_LOCK, 0)
        except OSError:  # a full disk, or a file system without locks
            pass
        if self._file is not None:
            self._saved = os.read(self._file, min(os.fstat(self._file).st_size, _MAX_BYTES))
            vars(self).update(internals.load_object(self._saved) or {})
        return self

    def __exit__(self, *_: object) -> None:
        if self._file is None:
            return
        fields = {name: value for name, value in vars(self).items() if name[0] != "_"}
        # Padded and not truncated or renamed, either of which makes some file systems go to the disk.
        data = internals.dump(fields).encode().ljust(len(self._saved))
        try:
            if data != self._saved:
                os.lseek(self._file, 0, os.SEEK_SET)
                os.write(self._file, data)
        except OSError:  # a rule given twice does less harm than a session without it
            pass
        finally:
            os.close(self._file)

    @property
    def is_kept(self) -> bool:
        return self._file is not None

    def held_rules(self) -> dict[str, str]:
        return {each.partition(":")[0]: each.partition(":")[2] for each in self.held.split()}

    def hold(self, rules: dict[str, str]) -> None:
        self.held = as_held(rules)

    def note_checked(self, root: str, version: str) -> None:
        self.checked = (self.checked or {}) | {root: version}

    def is_first_delivery(self, kind: str, event_id: str) -> bool:
        """An event without an id cannot be told from the next, so it always is."""
        key, handled = checksum(f"{kind} {event_id}"), self.handled.split()
        if event_id and key not in handled:
            self.handled = " ".join([*handled[-_EVENTS_KEPT:], key])
        return not event_id or key not in handled


def as_held(rules: dict[str, str]) -> str:
    """One string, which most events need not take apart."""
    return " ".join([f"{wording}:{card}" for wording, card in rules.items()])


def note_seen(store: Store, agent: str, id: str, at: float, event: str) -> None:
    store.run("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?)", agent, id, at, event)


def last_hooks(store: Store) -> dict[str, tuple[float, str]]:
    """When each agent's hook last ran, in any workspace, and for which kind of event."""
    rows = store.rows("SELECT agent, max(seen_at), event FROM sessions GROUP BY agent")
    return {agent: (at, event) for agent, at, event in rows}


def prune(store: Store) -> None:
    long_ago = time.time() - _KEPT_SECONDS
    latest = "SELECT max(seen_at) FROM sessions GROUP BY agent"
    store.run(f"DELETE FROM sessions WHERE seen_at < ? AND seen_at NOT IN ({latest})", long_ago)
    for entry in os.scandir(ensure_home(_FOLDER)):
        try:
            if entry.stat().st_mtime < long_ago:
                os.unlink(entry)
        except OSError:  # another worker was first, or on Windows a hook has it open
            pass
