"""What the hooks inject: choosing cards, and recording who was given what."""

from __future__ import annotations

import time
from _sqlite3 import OperationalError

from updater.language.prompts import gate
from updater.recall.packing import Block
from updater.recall.query import Query, clipped
from updater.recall.ranking import ALWAYS, rank, standing, tokens_in
from updater.recall.scope import Scope
from updater.recall.terms import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _sqlite3 import Row
    from collections.abc import Iterable, Mapping
    from typing import Protocol

    from updater.recall.ranking import Hit
    from updater.workspace.context import Context

    class Shown(Protocol):
        """A Card or a Hit."""

        @property
        def id(self) -> str: ...
        @property
        def text(self) -> str: ...


START_TOKENS = 1200
PROMPT_TOKENS = 700
MAX_CARDS = 5
MAX_PINS = 2
# A match must reach this score, and this share of the best. `learnmd eval` shows what moving either one does.
MIN_SCORE = 0.315
MIN_SHARE_OF_BEST = 0.75
# Where embeddings take part, a similarity above the pivot adds to a match and one below takes from it.
# Both are set for MiniLM, with bench/semantic.py.
_SIMILARITY_PIVOT, _SIMILARITY_WEIGHT = 0.23, 2.0
# Two cards with this share of their words in common say one thing.
_TWIN_OVERLAP = 0.75
_CONSIDERED = 12
# More than fill the budget at session start.
_CONSIDERED_AT_START = 100
_CHECKSUM_PRIME = 10**15 + 37

# Bullets that the user has since spoken against. One that was retired as a duplicate is still true.
_OUTDATED = """
    SELECT placements.text, iif(reason LIKE 'replaced%', 'replaced', 'rejected') AS fate,
        (SELECT id FROM cards s WHERE s.replaces = cards.id AND s.replaces != '' AND s.status = 'live') AS successor
    FROM placements JOIN cards ON id = card
    WHERE placements.checkout = ? AND place IN ('preference', 'fact')
        AND (status = 'rejected' OR (status = 'retired' AND (reason LIKE 'replaced%' OR reason = 'withdrawn')))
    ORDER BY position"""


class Session:
    def __init__(
        self, id: str, agent: str, loads_agents_md: bool, max_characters: int, loaded: list[str] | None = None
    ) -> None:
        """`loaded` is what `bullet_checksums` gave when the agent read AGENTS.md. Without it, that is now."""
        self.id, self.agent, self.loads_agents_md, self.max_characters = id, agent, loads_agents_md, max_characters
        self.loaded = loaded

    def reads(self, hit: Hit) -> bool:
        """Whether the agent gets this card from AGENTS.md."""
        if self.loaded is not None:
            return _checksum(hit.text) in self.loaded
        return self.loads_agents_md and hit.row["placed"] == hit.text


def bullet_checksums(ctx: Context) -> list[str]:
    """What AGENTS.md says now, in a form that keeps no word of a card that is later forgotten."""
    sql = "SELECT text FROM placements WHERE checkout = ? AND place != 'absent'"
    return [_checksum(text) for text in ctx.store.column(sql, ctx.checkout.root)]


def edition(ctx: Context) -> str:
    """Differs whenever other always-cards may apply, and costs a prompt far less than looking at them."""
    sql = "SELECT (SELECT max(id) FROM events), (SELECT stamp FROM baselines WHERE checkout = ?)"
    return ascii((*ctx.store.rows(sql, ctx.checkout.root)[0], ctx.checkout.branch(), ctx.cwd))


def at_start(ctx: Context, session: Session, compacted: bool) -> str:
    """The always-cards that the agent lacks, after a word on any bullet that it loads but should not follow."""
    store, root = ctx.store, ctx.checkout.root
    if session.loads_agents_md:
        outdated = store.rows(_OUTDATED, root)
        also = [row["successor"] for row in outdated if row["successor"]]
    else:
        outdated = []
        also = store.column("SELECT card FROM placements WHERE checkout = ? AND place != 'absent'", root)
    hits = standing(Scope(ctx, Query("")), ALWAYS, _CONSIDERED_AT_START, also)
    hits.sort(key=lambda hit: not (outdated and hit.id in also))
    return _give_standing(ctx, session, hits, outdated, compacted)


def since_start(ctx: Context, session: Session) -> str:
    """The always-cards that have come to apply in mid-session. Agents read AGENTS.md only at the start."""
    return _give_standing(ctx, session, standing(Scope(ctx, Query("")), ALWAYS, _CONSIDERED_AT_START), [], False)


def _give_standing(ctx: Context, session: Session, hits: list[Hit], outdated: list[Row], compacted: bool) -> str:
    store = ctx.store

    def pack() -> Block:
        block = Block(START_TOKENS, session.max_characters)
        for text, fate, _ in outdated:
            block.add(f'Ignore this {fate} bullet, which AGENTS.md still holds: "{text}"')
        given = set() if compacted else _in_context(ctx, session)
        said = {hit.text for hit in hits if session.reads(hit)}
        for hit in hits:
            if hit.text in said or hit.tokens > block.tokens:
                continue
            said.add(hit.text)
            if hit.id in given:  # it keeps its room, or each resume would bring another budget's worth
                block.reserve(hit)
            else:
                block.add_card(hit)
        return block

    if not hits and not compacted:
        return pack().text()
    try:
        with store.transaction():
            if compacted:
                store.run("UPDATE exposures SET in_context = 0 WHERE session = ?", session.id)
            block = pack()
            record(ctx, session.id, session.agent, "start", block.cards)
    except OperationalError as error:
        _pass_if_unwritable(error)
        block = pack()  # a rule given twice does less harm than a session without it
    return block.text()


def for_prompt(ctx: Context, session: Session, prompt: str) -> str:
    """The cards that this prompt calls for and the agent lacks; often none."""
    if gate(clipped(prompt)):
        return ""
    scope = Scope(ctx, Query(prompt))
    if not scope.size:
        return ""
    similar = None
    if ctx.settings.semantic == "hook":
        from updater.recall.semantic import similar_in_time

        similar = similar_in_time(scope)
    hits = judged(scope, similar)
    if all(hit.withheld or session.reads(hit) for hit in hits):
        return ""
    try:
        # Under the write lock, so that of two hooks of one session only the first delivers a card.
        with ctx.store.transaction():
            block = choose(hits, session, _in_context(ctx, session))
            record(ctx, session.id, session.agent, "prompt", block.cards)
    except OperationalError as error:
        _pass_if_unwritable(error)
        return ""
    return block.text()


def judged(scope: Scope, similar: Mapping[str, float] | None) -> list[Hit]:
    """The best matches, with the irrelevant ones marked as withheld. The prior has no say in that."""
    hits = rank(scope, _CONSIDERED, similar)
    strengths = [
        hit.keywords + (0 if hit.similarity is None else _SIMILARITY_WEIGHT * (hit.similarity - _SIMILARITY_PIVOT))
        for hit in hits
    ]
    for hit, strength in zip(hits, strengths, strict=True):
        if strength < MIN_SCORE:
            hit.weakness = "too weak a match"
        elif strength < MIN_SHARE_OF_BEST * max(strengths):
            hit.weakness = "far behind the best match"
        hit.withheld = "" if hit.pin else hit.weakness
    return hits


def choose(hits: list[Hit], session: Session, given: set[str]) -> Block:
    """Pack the relevant cards that the agent lacks, and mark each of the others with the reason."""
    block = Block(PROMPT_TOKENS, session.max_characters)
    known = [hit for hit in hits if hit.id in given or session.reads(hit)]
    for hit in known:
        hit.withheld = "already in AGENTS.md" if session.reads(hit) else "already given to this session"
    for hit in hits:
        if hit.withheld:
            continue
        if hit.weakness and sum(bool(card.pin) for card in block.cards) >= MAX_PINS:
            hit.withheld = f"{MAX_PINS} cards are pinned already"
        elif len(block.cards) == MAX_CARDS:
            hit.withheld = f"{MAX_CARDS} cards rank higher"
        elif twin := next((other for other in known + block.cards if _are_twins(hit, other)), None):
            hit.withheld = f"nearly the same as {twin.id}"
        elif not block.add_card(hit):
            hit.withheld = "no room left"
    return block


def record(ctx: Context, session_id: str, agent: str, source: str, cards: Iterable[Shown]) -> None:
    """Note that a session was given these cards. The first source stands; the tokens add up."""
    with ctx.store.transaction():
        ctx.store.run_many(
            """INSERT INTO exposures (session, card, workspace, agent, source, at, tokens)
               SELECT ?1, id, ?3, ?4, ?5, ?6, ?7 FROM cards WHERE id = ?2
               ON CONFLICT DO UPDATE SET tokens = tokens + ?7, deliveries = deliveries + 1, in_context = 1""",
            [(session_id, card.id, ctx.workspace, agent, source, time.time(), tokens_in(card.text)) for card in cards],
        )


def _checksum(text: str) -> str:
    return str(int.from_bytes(text.encode()) % _CHECKSUM_PRIME)


def _in_context(ctx: Context, session: Session) -> set[str]:
    sql = "SELECT card FROM exposures WHERE session = ? AND in_context"
    return set(ctx.store.column(sql, session.id))


def _are_twins(one: Hit, other: Hit) -> bool:
    if any(one.row[name] != other.row[name] for name in ("paths", "language")):
        return False
    ours, theirs = set(words(one.text)), set(words(other.text))
    return len(ours & theirs) >= _TWIN_OVERLAP * len(ours | theirs)


def _pass_if_unwritable(error: OperationalError) -> None:
    if not error.sqlite_errorname.startswith(("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_FULL")):
        raise error
