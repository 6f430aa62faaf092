"""What each kind of event does, whichever agent sent it. Modules that only some events need are imported on use."""

from __future__ import annotations

import os
import time

from updater import agents
from updater.agents import launch
from updater.agents.hook_protocol import Event, Reply
from updater.errors import LearnmdError
from updater.store.database import Store, is_damage
from updater.store.home import is_within
from updater.workspace import autolearn, cadence, freshness, notices
from updater.workspace.cadence import Cadence
from updater.workspace.context import Context
from updater.workspace.sessions import SessionState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.recall.deliver import Session

# Seconds to wait for the store's lock. Nobody is waiting for an answer at a stop, and its count must not be lost.
_STORE_PATIENCE = {"start": 1.0, "prompt": 1.0, "stop": 3.0, "end": 0.5}
# Seconds to wait for a worker, which usually takes a few tenths.
_SYNC_PATIENCE, _WORKER_PATIENCE = 2.0, 3.0

_SHORT_LOG_BYTES = 400_000
_left_open: list[Store] = []


def handle(agent: str, event: Event, max_characters: int) -> Reply:
    if not (event.session and os.path.isabs(event.cwd)):
        raise LearnmdError(f"A {event.kind} event named no session or folder; upgrade learnmd.")
    if not os.path.isdir(event.cwd):  # a worktree may be removed from under its session
        return Reply()
    if event.command:
        from updater.app.learn.chat_commands import run_command

        return run_command(agent, event)
    try:
        return _with_store(agent, event, max_characters)
    except Exception as error:
        if is_damage(error):
            launch.start_recovery(event.cwd)
        raise


def _with_store(agent: str, event: Event, max_characters: int) -> Reply:
    store = Store.open(_STORE_PATIENCE[event.kind])
    try:
        ctx = Context(store, event.cwd)
        if autolearn.is_excluded(ctx):
            return Reply()
        reply: Reply = getattr(_Handler(ctx, agent, event, max_characters), event.kind)()
        if event.attended and event.kind != "end":
            reply.notice = notices.take(ctx)
        return reply
    finally:
        _leave(store)


def _leave(store: Store) -> None:
    """Closing waits for the disk, which takes longer than all else that a hook does. So most hooks just exit.

    What they committed is in SQLite's log, which the next process reads back; that is quick while the log is short.
    """
    log = f"{store.path}-wal"
    if os.path.exists(log) and os.path.getsize(log) < _SHORT_LOG_BYTES:
        _left_open.append(store)
    else:
        store.close()


class _Handler:
    def __init__(self, ctx: Context, agent: str, event: Event, max_characters: int) -> None:
        self.ctx, self.agent, self.event, self.max_characters = ctx, agent, event, max_characters
        self.state = SessionState(ctx.store, agent, event.session, event.kind)

    def start(self) -> Reply:
        state, event = self.state, self.event
        state.set("owed", "compacted" if event.compacted or state.owed == "compacted" else "start")
        if state.subagents is None or not event.compacted:
            self._check_gate()
        self._start_quick_pass(Cadence(self.ctx).unread > 0)
        session = self._session()  # now, even if its cards must wait: AGENTS.md may change before the first prompt
        return Reply(context=self._context(session) if event.injects else "")

    def prompt(self) -> Reply:
        from updater.language.prompts import is_machine_written

        if self.event.compacted:  # for an agent that has no event for it
            self.state.set("owed", "compacted")
        if not (self.event.machine or is_machine_written(self.event.prompt)):
            self.state.set("turn", "human")
        elif not self.state.turn:
            self.state.set("turn", "machine")
        return Reply(context=self._context(self._session()) if self.event.injects else "")

    def stop(self) -> Reply:
        ctx, state, event = self.ctx, self.state, self.event
        with ctx.store.transaction():
            # An aborted turn stays open, so that the end of the session still looks at what was said in it.
            if not event.completed or not (event.machine or state.is_first_delivery("stop", event.id)):
                return Reply()
            by_human = not event.machine and state.turn != "machine"
            state.set("turn", "")
            if not by_human:
                return Reply()
            cadence.count_turn(ctx)
        if freshness.needs_sweep(ctx):
            launch.start_worker(ctx.cwd, "sync")
        follow_up = self._learn_if_due() or self._rating_request()
        if follow_up:
            state.set("turn", "machine")
        return Reply(follow_up=follow_up)

    def end(self) -> Reply:
        self._start_quick_pass(self.state.turn == "human" or Cadence(self.ctx).unread > 0)
        self.state.set("turn", "")
        return Reply()

    def _session(self) -> Session:
        """With what its agent has of AGENTS.md, which is the file as it was at the start."""
        from updater.recall import deliver

        ctx, event, loaded = self.ctx, self.event, self.state.loaded
        late = freshness.needs_sync(ctx) and launch.ask_worker(ctx.cwd, "sync", self.agent, _SYNC_PATIENCE) is None
        if loaded is None or event.kind == "start":
            instructions = agents.part(self.agent, "instructions")
            missed = instructions and instructions.why_not_loaded(ctx.cwd, ctx.checkout.root)
            now = [] if missed else deliver.bullet_checksums(ctx)
            if event.compacted and loaded is not None:  # only some agents read the file again
                now = [each for each in now if each in loaded]
            loaded = " ".join(now)
            self.state.set("loaded", None if late else loaded)
        return deliver.Session(event.session, self.agent, bool(loaded), self.max_characters, loaded.split())

    def _context(self, session: Session) -> str:
        """The always-cards that the session lacks, and the cards for this prompt."""
        from updater.recall import deliver

        ctx, owed, parts = self.ctx, self.state.owed, []
        complete = not owed or self._await_quick_pass()
        edition = deliver.edition(ctx)
        if owed:
            parts.append(deliver.at_start(ctx, session, owed == "compacted"))
            self.state.set("owed", "" if complete else "start")
        elif edition != self.state.edition:
            parts.append(deliver.since_start(ctx, session))
        self.state.set("edition", edition)
        session.max_characters -= sum(len(part) + 1 for part in parts)
        if owed:
            parts.append(self._hidden_instructions(owed == "compacted", session.max_characters))
        if self.event.prompt and not self.event.machine:
            parts.append(deliver.for_prompt(ctx, session, self.event.prompt))
        return "\n".join(filter(None, parts))

    def _hidden_instructions(self, compacted: bool, room: int) -> str:
        """The file that the agent would read if learnmd had not created AGENTS.md."""
        root, instructions = self.ctx.checkout.root, agents.part(self.agent, "instructions")
        if not hasattr(instructions, "hidden_file") or hasattr(instructions, "SHIM_RESTORES"):
            return ""
        name = instructions.hidden_file(self.ctx.cwd, root)
        if not name or not (self.state.is_first_delivery("instructions", name) or compacted):
            return ""
        from updater.agents.loading import text_of
        from updater.recall.packing import instructions_block

        path = os.path.realpath(os.path.join(root, name))
        return instructions_block(name, text_of(path) if is_within(path, root) else "", room)

    def _start_quick_pass(self, unread: bool) -> None:
        ctx = self.ctx
        if autolearn.is_on(ctx) and unread and ctx.settings.backend != "none" and cadence.claim_reading(ctx):
            launch.start_worker(ctx.cwd, "quick", self.agent)

    def _await_quick_pass(self) -> bool:
        """False if one is still under way. The wait runs from its start, so a slow one holds a session up once."""
        while (now := Cadence(self.ctx)).is_reading:
            if now.now - now.reading_since > _WORKER_PATIENCE:
                return False
            time.sleep(0.02)
        return True

    def _check_gate(self) -> None:
        self.state.set("subagents", self.event.subagents)
        gate = f"{'open' if self.event.subagents else 'closed'} in {agents.AGENTS[self.agent]}"
        if self.ctx.state(autolearn.SUBAGENT_GATE) != gate:
            self.ctx.set_state(autolearn.SUBAGENT_GATE, gate)
        if self.ctx.settings.backend == "agent" and not self.event.subagents and autolearn.is_on(self.ctx):
            warning = "This session has no subagent tool, so only /learn works; add one, or choose another backend."
            notices.post_once(self.ctx, f"warned of no subagents in {self.agent}", warning)

    def _learn_if_due(self) -> str:
        """Start a worker; or with the `agent` backend, return the follow-up that has the session learn."""
        ctx, in_session = self.ctx, self.ctx.settings.backend == "agent"
        if in_session and not (self.state.subagents and self.event.continues):
            return ""
        if not (Cadence(ctx).due and autolearn.is_on(ctx) and cadence.claim(ctx)):
            return ""
        if in_session:
            return launch.ask_worker(ctx.cwd, "offer", self.agent, _WORKER_PATIENCE) or ""
        launch.start_worker(ctx.cwd, "auto", self.agent)
        return ""

    def _rating_request(self) -> str:
        if not (self.event.continues and self.ctx.settings.ratings):
            return ""
        from updater.recall.rating_turn import rating_request

        return rating_request(self.ctx, self.event.session)
