"""Crediting delivered cards whose words come back in the assistant's replies."""

import re
from collections.abc import Iterator

from updater.cards import feedback, reuse
from updater.cards.reuse import Phrase
from updater.transcripts.protocol import Reader, Reply, Scene, Transcript, Turn
from updater.transcripts.walk import Walk
from updater.workspace.context import Context

_OWN_BLOCK = re.compile(r"<learnmd[ >].*?(?:</learnmd>|\Z)", re.S)

# A session that has rated a card has had its say, and may have repeated the card in doing so.
_DELIVERED = """
    SELECT id, text, at, status = 'live' AND NOT EXISTS (SELECT 1 FROM feedback WHERE card = id AND session = ?1)
    FROM exposures x JOIN cards ON id = card WHERE session = ?1 AND x.workspace = ?2"""


class _Uncredited:
    """The cards that one session was given and that may still earn its credit."""

    def __init__(self, ctx: Context, session: str) -> None:
        rows = ctx.store.rows(_DELIVERED, session, ctx.workspace)
        self.any_delivered = bool(rows)
        self.cards = {card: (at, reuse.phrases(text)) for card, text, at, may_earn in rows if may_earn}
        self.phrases = {phrase for _, phrases in self.cards.values() for phrase in phrases}
        self.echoed = False


class Crediting:
    """Listens to a scan. What the user typed may lie before the scan's cursor and is never stored, so a transcript
    with an echo in it is read again from its start; no other is."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self._sessions: dict[str, _Uncredited] = {}

    def hear(self, scene: Scene, reply: str) -> None:
        if scene.session not in self._sessions:
            self._sessions[scene.session] = _Uncredited(self.ctx, scene.session)
        given = self._sessions[scene.session]
        if given.phrases and not given.echoed:
            given.echoed = bool(reuse.in_prose(reply, given.phrases))

    def settle(self, reader: Reader, transcript: Transcript) -> None:
        """Call it after each transcript."""
        sessions, self._sessions = self._sessions, {}
        for session, given in sessions.items():
            if given.any_delivered:
                self.ctx.store.run("INSERT OR IGNORE INTO session_transcripts VALUES (?, ?)", session, transcript.name)
            if given.echoed:
                for card, at in _reused(Walk(reader, transcript), session, given):
                    feedback.credit(self.ctx, card, session, at)


def _reused(walk: Walk, session: str, given: _Uncredited) -> Iterator[tuple[str, float]]:
    """Each card that a reply repeated after it was delivered, with the time of the turn that the reply answers."""
    untyped: set[Phrase] = set(given.phrases)
    waiting, turn_at = dict(given.cards), 0.0
    for scene, event in walk.events():  # an error costs one weak signal at most
        if type(event) is Turn and event.text:
            turn_at = event.at or walk.transcript.mtime
            untyped -= reuse.anywhere(_OWN_BLOCK.sub("", event.text), untyped)
        elif type(event) is Reply and scene.session == session and (echoes := reuse.in_prose(event.text, untyped)):
            for card, (delivered_at, phrases) in list(waiting.items()):
                if turn_at >= delivered_at - feedback.SAME_PROMPT_SECONDS and not phrases.isdisjoint(echoes):
                    del waiting[card]
                    yield card, turn_at
