"""A lesson that an agent saves in mid-session. It is a proposal like any miner's, so only the human teaches."""

import dataclasses
from dataclasses import dataclass

from updater.agents_md.matching import Statements
from updater.app.curate.outcome import outcome_of
from updater.app.curate.publish import Publication, publish
from updater.app.curate.sync import catch_up
from updater.app.curate.upkeep import flag_new_facts
from updater.app.learn.guides import guides_of
from updater.app.learn.scan import find_turn
from updater.cards import queries, runs
from updater.cards.comparison import GroundedProposal
from updater.cards.merge import Merger
from updater.cards.model import Card, Proposal
from updater.cards.operations import Actor, Add, apply
from updater.cards.reasons import DOUBTS
from updater.errors import LearnmdError
from updater.language.words import terms
from updater.mining import packages
from updater.mining.grounding import UngroundedError, ground, guide_text
from updater.mining.quotes import find_quote
from updater.safety.redaction import redact
from updater.store import locks
from updater.transcripts.queue import Excerpt
from updater.workspace import notices
from updater.workspace.context import Context

ACTOR = "mcp"
# An agent closes a quote with punctuation that the user did not type.
_QUOTE_EDGES = " \n\"'“”‘’.!,;。"


@dataclass(frozen=True)
class Saved:
    card: Card
    new: bool
    quoted: bool  # the quote was found in a human turn
    guide: str  # that holds it, if any


def save_lesson(ctx: Context, proposal: Proposal) -> Saved:
    """`proposal.excerpt` is not read: the turn is found by its quote."""
    ctx.settings.require_valid()
    proposal = dataclasses.replace(proposal, quote=as_typed(proposal.quote))
    turn = _quoted_turn(ctx, proposal)
    claim = _claim(ctx, proposal, turn)
    with locks.writer_lock(ctx.workspace):
        catch_up(ctx)  # a bullet that was just deleted by hand is a rejection
        with runs.recorded(ctx, "save_lesson") as user:
            actor, written = dataclasses.replace(user, name=ACTOR), Publication()
            with ctx.store.transaction():
                card, new = _store(ctx, actor, claim, quoted=turn is not None)
            flag_new_facts(ctx, actor)
            if turn and card.status == "live":
                written = publish_unasked(ctx, actor)
        outcome = outcome_of(ctx, actor, written)
    # The notes name commands that only the user should choose to run, so the agent does not get them.
    notices.post(ctx.checkout, " ".join(filter(None, [outcome.summary(), *outcome.notes])))
    return Saved(card, new, turn is not None, outcome.written.get(card.id, ""))


def as_typed(quote: str) -> str:
    """An agent's quote, as an excerpt would hold it."""
    return redact(quote).strip(_QUOTE_EDGES)


def publish_unasked(ctx: Context, actor: Actor) -> Publication:
    """As an automatic run would. A failure is only a note, since the change to the card is stored."""
    try:
        return publish(ctx, actor, automatic=True)
    except LearnmdError as failure:
        runs.record_error(ctx, actor, str(failure))
        return Publication(notes=[str(failure)])


def _quoted_turn(ctx: Context, proposal: Proposal) -> Excerpt | None:
    # Some turn holds "yes" or "the", so a quote that has nothing to do with the lesson proves nothing.
    if terms(proposal.quote).isdisjoint(terms(proposal.text)):
        return None
    return find_turn(ctx, lambda turn: bool(find_quote(turn.text, proposal.quote)))


def _claim(ctx: Context, proposal: Proposal, turn: Excerpt | None) -> GroundedProposal:
    if turn is None:  # against its own words, a lesson still has its wording checked and screened
        proposal = dataclasses.replace(proposal, quote="Lesson")
        turn = Excerpt(id="", kind="turn", text=" ".join(("Lesson", proposal.text, *proposal.paths)), at=0)
    proposal = dataclasses.replace(proposal, paths=packages.paths_of(ctx, proposal, [turn.cwd]))
    try:
        return ground([(proposal, turn)], guides=Statements(guide_text(guides_of(ctx), [turn])))
    except UngroundedError as error:
        raise LearnmdError(f"The lesson was not saved, as {error}; reword it, keeping to what the user said.") from None


def _store(ctx: Context, actor: Actor, claim: GroundedProposal, quoted: bool) -> tuple[Card, bool]:
    """The card that the claim is about, and whether it is new."""
    # Unlike a mining model, the agent was not shown the cards, so the claim is not `by_model`: conflicts wait.
    merger = Merger(ctx, actor)
    known, relations = set(merger.known.cards), merger.known.relations(claim.proposal)
    twin = merger.known.twin(claim.proposal, relations)
    if twin and (twin.status == "rejected" or not quoted):
        return queries.get(ctx.store, twin.id), False
    if any(verdict == "near" and merger.known.cards[key].status == "rejected" for key, verdict in relations.items()):
        claim = dataclasses.replace(claim, hold="like_rejected" if claim.hold in DOUBTS else claim.hold)
    card = merger.merge(claim) if quoted else _suggest(ctx, actor, claim)
    return queries.get(ctx.store, card.id), card.id not in known  # the merger takes a proposal for live


def _suggest(ctx: Context, actor: Actor, claim: GroundedProposal) -> Card:
    """A candidate without evidence. Only a review, or the user's stating it, ends a wait for this reason."""
    fields = {name: getattr(claim.proposal, name) for name in ("text", "kind", "always", "private", "paths", "cues")}
    fields |= {"reason": "unquoted" if claim.hold in DOUBTS else claim.hold, "reason_detail": claim.hold_detail}
    card = Card(workspace=ctx.workspace, status="candidate", confidence=0, **fields)
    apply(ctx.store, [Add(card)], actor)
    return queries.get(ctx.store, card.id)
