"""What each event of a session does, whichever agent sent it. Modules that only some events need are imported on use.

A usual event reads the checkout's snapshot and the session's file, and adds a line to the journal.
"""

from __future__ import annotations

import os

from updater import agents
from updater.agents.hook_protocol import Event, Reply
from updater.app.learn.current_snapshot import current_snapshot
from updater.errors import LearnmdError
from updater.recall.snapshot import Snapshot
from updater.store import markers
from updater.store.home import checksum, is_within, stamp
from updater.workspace import cadence, journal, notices
from updater.workspace.sessions import SessionState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.recall.deliver import Session

# Seconds to wait for a worker, which usually takes a few tenths.
_WORKER_PATIENCE = 3.0
_CONFLICT = """<learnmd>
A guide such as AGENTS.md has a merge conflict in its learned sections. To settle that, run `learnmd resolve`, which
merges the bullets, leaves other conflicts alone and stages nothing.
</learnmd>"""
_NO_SUBAGENTS = "This session has no subagent tool, so only /learn works; add one, or choose another backend."


def handle(agent: str, event: Event, max_characters: int) -> Reply:
    if not (event.session and os.path.isabs(event.cwd)):
        raise LearnmdError(f"A {event.kind} event named no session or folder; upgrade learnmd.")
    if not os.path.isdir(event.cwd):  # a worktree may be removed from under its session
        return Reply()
    event.cwd = os.path.realpath(event.cwd)
    if event.command:
        from updater.app.learn.chat_commands import run_command

        return run_command(agent, event)
    with SessionState(agent, event.session) as state:
        if event.kind != "subagent":
            handlers = _handlers(agent, event, state, max_characters)
            return handlers[0].run(*handlers[1:]) if handlers else Reply()
    # Outside the `with`, so that subagents neither wait for each other nor change what their session holds.
    handlers = _handlers(agent, event, state, max_characters)
    return handlers[0].serve_subagent(*handlers[1:]) if handlers else Reply()


def _handlers(agent: str, event: Event, state: SessionState, room: int) -> list[_Handler]:
    """For the session's checkout, and then for a submodule of that if the session has stepped into one."""
    if not (snapshot := current_snapshot(event, state)):
        return []
    here, root = _Handler(agent, event, state, snapshot, room), snapshot.checkout.root
    state.home = state.home or event.project or root
    if state.root != root and (state.root or not is_within(state.home, root)):
        from updater.app.learn.superproject import in_superproject

        if outer := in_superproject(event, state):
            stays = event.kind in ("stop", "end") or snapshot.excludes(event.cwd)  # its turns are the submodule's
            return [here] if stays else [*_handlers(agent, outer, state, room), here]
    state.root = root
    return [here]


class _Handler:
    def __init__(self, agent: str, event: Event, state: SessionState, snapshot: Snapshot, room: int) -> None:
        self.agent, self.event, self.state, self.snapshot, self.room = agent, event, state, snapshot, room
        self.checkout, self.settings = snapshot.checkout, snapshot.settings
        self.problem = self.settings.problem
        self.entry: dict[str, object] = {"agent": agent, "session": event.session, "event": event.kind}

    def run(self, submodule: _Handler | None = None) -> Reply:
        event = self.event
        reply, lines = Reply(), []
        if not self.snapshot.excludes(event.cwd):
            reply = {"start": self._start, "prompt": self._prompt, "stop": self._stop, "end": self._end}[event.kind]()
            if submodule and not self.state.owed:
                submodule.room -= len(reply.context) + 1
                reply.context = f"{reply.context}\n{submodule._deliver(self.state.loaded or '').context}".strip()
            lines = notices.take(self.checkout.alias) if event.attended and event.kind != "end" else []
        elif event.compacted:  # for when it is back in a folder that is not excluded
            self.state.owed = "compacted"
        problem = self.problem if event.injects and event.kind in ("start", "prompt") else ""
        if problem and self.state.is_kept and self.state.is_first_delivery("problem", problem):
            paused = f"Learning is paused. {problem}"
            if event.attended:
                lines.append(paused)
            else:  # only the model can pass it on
                reply.context = f"{reply.context}\n<learnmd>\n{paused}\n</learnmd>".lstrip()
        reply.notice = "\n".join([reply.notice, *[f"learnmd: {line}" for line in lines]]).lstrip()
        return reply

    def serve_subagent(self, *submodule: _Handler) -> Reply:
        from updater.app.learn.subagents import cards_for_subagent

        if self.snapshot.excludes(self.event.cwd):
            return Reply()
        self.event.compacted = True  # as then, the guide may or may not have been read again
        loaded = self._note_bullets() if self.event.reads_guide else ""
        places = [(each.event.cwd, each.snapshot) for each in (self, *submodule)]
        return Reply(context=cards_for_subagent(self.agent, places, self.state, loaded, self.room))

    def _start(self) -> Reply:
        state, event = self.state, self.event
        state.owed = "compacted" if event.compacted or state.owed == "compacted" else "start"
        if not event.compacted:
            state.scripted = event.scripted
        if state.subagents is None or not event.compacted:
            self._check_subagents()
        self._start_quick_pass(open_turn=False)
        # Now, even if its cards must wait: a guide may change before the first prompt.
        return self._deliver(self._note_bullets())

    def _prompt(self) -> Reply:
        from updater.language.prompts import is_machine_written

        state, event = self.state, self.event
        if event.compacted:  # for an agent that has no event for it
            state.owed = "compacted"
        counts = self.settings.unattended if self._is_scripted else not is_machine_written(event.prompt)
        if counts and not event.machine:
            state.turn = "human"
        elif not state.turn:
            state.turn = "machine"
        if not event.machine and self.snapshot.watch().get("gate", {}).get("asks"):
            from updater.app.enforce.guarding import hear

            hear(event, self.snapshot, state)
        return self._deliver(self._note_bullets() if state.loaded is None else state.loaded)

    def _stop(self) -> Reply:
        state, event, by_human = self.state, self.event, False
        # An aborted turn stays open, so that the end of the session still looks at what was said in it.
        if event.completed and (event.machine or state.is_first_delivery("stop", event.id)):
            by_human, state.turn = not event.machine and state.turn != "machine", ""
        if self._is_scripted and not self.settings.unattended:
            by_human = False
        self._journal({"turn": True, "trial": cadence.wants_trial()} if by_human else {})
        reply = self._missing_step() or Reply()
        if by_human:
            if self.snapshot.look.needs_sweep:
                self._start_sync()
            event.continues &= not reply.follow_up
            reply.follow_up += self._learn_if_due() or self._rating_request()
        if reply.follow_up:
            state.turn = "machine"
        return reply

    def _missing_step(self) -> Reply | None:
        event = self.event
        is_owed = self.state.steps and self.snapshot.watch().get("gate", {}).get("stops")
        if event.machine or not (is_owed and event.completed and event.continues):
            return None
        from updater.app.enforce.guarding import send_back

        return send_back(self.agent, event, self.snapshot, self.state)

    def _end(self) -> Reply:
        self._journal({})
        self._start_quick_pass(open_turn=self.state.turn == "human")
        self.state.turn = ""
        return Reply()

    @property
    def _is_scripted(self) -> bool:
        return self.event.scripted or self.state.scripted

    def _note_bullets(self) -> str:
        """What its agent has of the guides, which are the files as they were at the start."""
        state, cwd, bullets = self.state, self.event.cwd, list[str]()
        rules = []
        for folder, path, checksums, live in self.snapshot.guides_over(cwd):
            if os.path.isfile(path) and not agents.instructions(self.agent).why_not_loaded(
                cwd, self.checkout.root, folder, path
            ):
                bullets += checksums
                rules.append(live)
        if self.event.compacted and state.loaded is not None:  # only some agents read the file again
            bullets = [each for each in bullets if each in state.loaded]
        elif not self.snapshot.is_behind:
            if not state.held:  # so it can hold nothing that has ended
                state.note_checked(self.checkout.root, self.snapshot.version)
                self._note_position()
            state.held = " ".join(dict.fromkeys(" ".join([state.held, *rules]).split()))
        state.loaded = None if self.snapshot.is_behind else " ".join(bullets)
        return " ".join(bullets)

    def _deliver(self, loaded: str) -> Reply:
        """A word on the session's rules that have ended, the standing cards that it lacks, and this prompt's."""
        from updater.recall.deliver import Session, standing_cards

        state, event, owed = self.state, self.event, self.state.owed
        # Where nothing can be remembered, every prompt would repeat what the start gave.
        if not event.injects or not (state.is_kept or event.kind == "start"):
            self._journal({})
            return Reply()
        complete = not owed or self._await_quick_pass()
        snapshot, session = self.snapshot, Session(set(loaded.split()), set(), self.room)
        if owed == "compacted":
            state.met = ""
        else:
            session.given, session.spent = set(state.given.split()), state.spent
            session.withdrawn = dict(state.withdrawn or {})
        parts = [withdrawn := self._withdrawals(session)]
        if state.caught_up != (caught_up := checksum(f"{snapshot.version} {event.cwd}")) or owed:
            parts.append(standing_cards(snapshot, event.cwd, session, at_start=bool(owed)))
        state.owed = "" if complete and not (owed and snapshot.is_behind) else "start"
        state.caught_up = "" if snapshot.is_behind or withdrawn else caught_up  # that may have taken a card's room
        standing = len(session.delivered)
        if event.prompt and not (event.machine or snapshot.is_behind or session.holds_everything(snapshot)):
            from updater.app.learn.prompt_search import cards_for_prompt

            parts.append(cards_for_prompt(self.agent, event, snapshot, session))
        session.save_in(state)
        given = [[hit.id, hit.tokens] for hit in session.delivered]
        if (
            (conflict := snapshot.look.conflict)
            and not snapshot.is_behind
            and state.is_first_delivery("conflict", conflict)
        ):
            parts.append(_CONFLICT)
        self._journal({"start": given[:standing], "prompt": given[standing:]} if given else {})
        return Reply(context="\n".join(filter(None, parts)))

    def _withdrawals(self, session: Session) -> str:
        state, snapshot = self.state, self.snapshot
        if self.event.kind != "prompt" or snapshot.is_behind or snapshot.is_outdated:
            return ""
        moved = self._note_position()
        if (state.checked or {}).get(self.checkout.root) == snapshot.version:
            return ""
        from updater.app.learn.held_rules import withdrawals

        return withdrawals(self.agent, self.event.cwd, snapshot, session, state, moved)

    def _note_position(self) -> bool:
        """Whether git has stashed, or changed branch, since it was last noted."""
        root, known = self.checkout.root, self.state.position or {}
        now = f"{self.snapshot.branch} {stamp(f'{self.checkout.common_dir or root}/logs/refs/stash')}"
        self.state.position = known | {root: now}
        return known.get(root, now) != now

    def _journal(self, more: dict[str, object]) -> None:
        if journal.add(self.checkout.alias, self.entry | more):
            self._start_sync()

    def _start_sync(self) -> None:
        from updater.agents import launch

        launch.start_sync(self.event.cwd, self.checkout.root)

    @property
    def _may_learn(self) -> bool:
        return self.snapshot.autolearn and not self.problem

    def _start_quick_pass(self, open_turn: bool) -> None:
        if (
            self._may_learn
            and self.settings.backend != "none"
            and (open_turn or cadence.as_hooks_see(self.checkout).unread)
        ):
            from updater.agents import launch

            launch.start_once(
                cadence.reading_marker(self.checkout), cadence.LONGEST_QUICK_PASS, self.event.cwd, "quick", self.agent
            )

    def _await_quick_pass(self) -> bool:
        """False if one is still under way."""
        if not cadence.is_reading(self.checkout):
            return True
        finished = markers.await_release(cadence.reading_marker(self.checkout), _WORKER_PATIENCE)
        self.snapshot = current_snapshot(self.event, self.state) or self.snapshot
        return finished

    def _check_subagents(self) -> None:
        self.state.subagents = self.entry["subagents"] = self.event.subagents
        stuck = self.settings.backend == "agent" and not self.event.subagents and self._may_learn
        if stuck and markers.claim(f"{self.checkout.alias} warned of {self.agent}", float("inf")):
            notices.post(self.checkout, _NO_SUBAGENTS)

    def _learn_if_due(self) -> str:
        """Start a worker; or with the `agent` backend, return the follow-up that has the session learn."""
        in_session = self.settings.backend == "agent"
        if in_session and not (self.state.subagents and self.event.continues):
            return ""
        if not (self._may_learn and cadence.as_hooks_see(self.checkout).due):
            return ""
        from updater.agents import launch

        if in_session:
            return launch.ask_worker(self.event.cwd, "offer", self.agent, _WORKER_PATIENCE) or ""
        launch.start_once(
            cadence.run_marker(self.checkout), launch.STARTING_SECONDS, self.event.cwd, "auto", self.agent
        )
        return ""

    def _rating_request(self) -> str:
        if not (self.event.continues and self.settings.ratings and self.state.unrated):
            return ""
        from updater.agents import launch

        request = launch.ask_worker(self.event.cwd, "rate", self.agent, _WORKER_PATIENCE, self.event.session)
        self.state.unrated = request is None
        return request or ""
