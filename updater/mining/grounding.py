"""Only the human teaches: code checks every proposal against its excerpt before it can touch a card."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from updater.agents_md.guides import Guides
from updater.agents_md.matching import Statements
from updater.cards import queries
from updater.cards.comparison import GroundedProposal, Standing
from updater.cards.merge import Merger
from updater.cards.model import Card, Evidence, Proposal
from updater.cards.operations import Actor
from updater.cards.reasons import DOUBTS, Reason
from updater.cards.wording import names, naming_scope
from updater.language import bans
from updater.mining import doubts, packages
from updater.mining.quotes import MAX_QUOTE, find_quote, plain, sentence_of, untyped
from updater.safety.hygiene import as_bullet, defect, tidy
from updater.safety.personal import asks_for_privacy, is_personal, reveals
from updater.safety.redaction import PLACEHOLDER, redact
from updater.transcripts.queue import Excerpt
from updater.workspace.context import Context
from updater.workspace.globs import fixed_part

MAX_CUES, MAX_CUE = 5, 100
# More than this from one batch, or from one quote, is a model gone wrong rather than a change of mind.
MAX_RETIRED, MAX_DISPLACED_BY_QUOTE = 3, 2
_NAME_LENGTH = 80
_PLAIN_WORD = re.compile(r"[^\W_][\w-]*")

# One lesson's proposals, which differ only in their quotes, each with its turn.
Lesson = Sequence[tuple[Proposal, Excerpt]]


class UngroundedError(Exception):
    pass


@dataclass
class Absorbed:
    notes: list[str] = field(default_factory=list)  # on what was refused or left as it was
    firm: list[Evidence] = field(default_factory=list)  # the quotes of which the miner was sure


def absorb(
    ctx: Context,
    actor: Actor,
    excerpts: Sequence[Excerpt],
    proposals: Sequence[Proposal],
    guides: Guides | None = None,
    standing: Standing = "final",
    hold: Reason = "",
) -> Absorbed:
    """Merge the lessons that hold up. With `hold`, each waits for a person."""
    result = Absorbed()
    if not proposals:
        return result
    merger, written = Merger(ctx, actor), Statements(guide_text(guides, excerpts) if guides else ())
    by_id, excessive = {excerpt.id: excerpt for excerpt in excerpts}, _mass_retirements(proposals)
    lessons: dict[Proposal, list[Proposal]] = {}
    for proposal in proposals:
        lessons.setdefault(replace(proposal, excerpt="", quote=""), []).append(proposal)
    claims = []
    for lesson, cited in lessons.items():
        target = merger.known.cards.get(lesson.card)
        if lesson.credential:  # redaction missed it, so a note must not name the lesson
            result.notes.append("Refused a lesson, as the model thinks that it gives a credential.")
            continue
        try:
            if not excessive.isdisjoint(cited):
                raise UngroundedError("it retires too many cards at once")
            if lesson.action != "add" and target is None:
                raise UngroundedError("it names an unknown card")
            earlier = queries.evidence_of(ctx.store, lesson.card) if target else []
            quoted = [(each, by_id[each.excerpt]) for each in cited if each.excerpt in by_id]
            claim = ground(quoted, None if lesson.action == "add" else target, earlier, written, ctx.checkout.root)
            if hold and claim.hold in DOUBTS:
                claim = replace(claim, hold=hold)
            claims.append(replace(claim, by_model=actor.name != "local", standing=standing))
        except UngroundedError as error:
            result.notes.append(refusal(lesson.text or (target.text if target else cited[0].quote), str(error)))
    for claim in sorted(claims, key=lambda claim: claim.evidence.at):
        cwds = (by_id[each.turn].cwd for each in claim.all_evidence)
        card = merger.merge(claim := packages.narrowed(ctx, claim, cwds, merger.known))
        result.firm += claim.all_evidence if claim.firm else ()
        if claim.proposal.action == "reword" and card.text != claim.proposal.text and card.status != "rejected":
            result.notes.append(f"Kept the wording of card {card.id}, in place of {_named(claim.proposal.text)}.")
    return result


def guide_text(guides: Guides, excerpts: Sequence[Excerpt]) -> list[str]:
    places = {place for excerpt in excerpts for place in excerpt.places}
    return guides.text(places, {excerpt.agent for excerpt in excerpts})


def refusal(lesson: str, reason: str) -> str:
    return f"Refused {_named(lesson)}, as {reason}."


def ground(
    lesson: Lesson,
    target: Card | None = None,
    earlier: Sequence[Evidence] = (),
    guides: Statements | None = None,
    root: str = "",
) -> GroundedProposal:
    """`earlier` is the evidence of the card that the lesson is about. A quote that does not hold up is left out."""
    lesson, guides = _with_typed_quotes(lesson), guides or Statements(())
    proposal, excerpts = lesson[0][0], [excerpt for _, excerpt in lesson]
    paths = tuple(glob for glob in proposal.paths if any(_path_was_seen(glob, each, root) for each in excerpts))
    # A held card's own words prove nothing, or repeating it would clear them.
    sound = target.text if target and target.names_hold else ""
    known = "" if proposal.action == "replace" else sound
    typed = " ".join([known, *(each.text for each in excerpts if each.kind == "turn")])
    places = (place for each in excerpts for place in (each.text, *each.places))
    vouched = " ".join([sound, *places, *paths, *(each.quote for each in earlier)])
    if target and proposal.action in ("reinforce", "retire"):
        text = target.text
    else:
        heard = " ".join([vouched, target.text if target else "", *(each.before for each in excerpts), *guides.texts])
        text = checked_bullet(proposal.text, paths, heard)
    proposal = replace(
        proposal,
        text=text,
        card=target.id if target else "",
        paths=paths,
        private=proposal.private or is_private(text, [(each.quote, excerpt.text) for each, excerpt in lesson]),
        cues=tuple(cue[:MAX_CUE] for cue in map(tidy, proposal.cues) if cue)[:MAX_CUES],
    )
    # A repeat may be in any words, unless it is the card's words that are in doubt.
    settled = known if target and target.reason != "untyped_words" else ""
    weighed = _weighed(proposal, lesson, settled)
    evidence = [
        Evidence(
            turn=excerpt.id,
            quote=own.quote[:MAX_QUOTE],
            doubt=doubt or ("" if own.stated else "inferred"),
            **{name: getattr(excerpt, name) for name in ("at", "session", "agent", "provider", "transcript")},
        )
        for doubt, own, excerpt in weighed
    ]
    doubt, best, excerpt = weighed[0]
    hold, detail = doubts.hold(best, typed, vouched, guides)
    if lesson[0][0].paths and not paths and target and proposal.action != "reinforce":
        hold = hold or "conflict"  # it was meant for part of the repository, and we cannot tell which
    if doubt not in DOUBTS and hold in ("", "untyped_name"):
        hold = doubt
    return GroundedProposal(best, evidence[0], tuple(evidence[1:]), hold or doubt, detail, excerpt.named)


def is_private(bullet: str, said: Sequence[tuple[str, str]]) -> bool:
    """A bullet may have dropped the words that show it: "my salary", or "just for me" in another sentence.

    `said` holds each quote with its turn. What was once said without the speaker in it is not about them.
    """
    if is_personal(bullet) or any(asks_for_privacy(turn) for _, turn in said):
        return True
    return bool(said) and all(reveals(bullet, sentence_of(quote, turn) or quote) for quote, turn in said)


def checked_bullet(text: str, paths: Sequence[str], source: str) -> str:
    """The text as a bullet, if `source` holds every command, path and URL in it."""
    text = as_bullet(text)
    for word in filter(_PLAIN_WORD.fullmatch, untyped(text, source)):  # backticks alone do not make it a command
        text = text.replace(f"`{word}`", word)
    text = naming_scope(text, paths)
    if problem := defect(text):
        raise UngroundedError(f"its bullet {problem}")
    if missing := untyped(text, source):
        raise UngroundedError(f"its bullet names {_named(missing[0])}, which is not in the excerpt")
    return text


def _with_typed_quotes(lesson: Lesson) -> Lesson:
    found = {
        excerpt.id: (replace(proposal, quote=quote, stated=proposal.stated and excerpt.kind == "turn"), excerpt)
        for proposal, excerpt in reversed(lesson)
        if (quote := find_quote(excerpt.text, proposal.quote))
    }
    if not found:
        raise UngroundedError("its quote is not in the turn")
    if not (clean := [each for each in found.values() if PLACEHOLDER not in each[0].quote]):
        raise UngroundedError("its quote holds a secret")
    if usable := [each for each in clean if each[1].kind == "turn" or each[0].kind == "fact"]:
        return usable
    raise UngroundedError("a command cannot teach a preference")


def _weighed(proposal: Proposal, lesson: Lesson, known: str) -> list[tuple[Reason, Proposal, Excerpt]]:
    """The proposal with each of its quotes, and the doubt about that quote. The cleanest and latest is first."""
    weighed = []
    for each, excerpt in lesson:
        own = replace(proposal, excerpt=excerpt.id, quote=each.quote, stated=each.stated)
        sentence = sentence_of(own.quote, bans.spelled_out(excerpt.text)) or own.quote
        if own.action == "retire" or not doubts.opposes(own.text, own.quote, sentence):
            weighed.append((doubts.doubt(own, excerpt, sentence, known), own, excerpt))
    if not weighed:
        raise UngroundedError("its bullet says the opposite of its quote")
    return sorted(weighed, key=lambda each: (bool(each[0]), not each[1].stated, -each[2].at))


def _named(text: str) -> str:
    line = tidy(redact(text))
    return f"“{line}”" if len(line) <= _NAME_LENGTH else f"“{line[:_NAME_LENGTH]}…”"


def _path_was_seen(glob: str, excerpt: Excerpt, root: str) -> bool:
    """People call a package by its last name, which is enough if the folder is there."""
    if not (folder := fixed_part(glob)) or "\n" in glob:
        return False
    is_called = root and names(excerpt.text, folder.rpartition("/")[2]) and os.path.isdir(os.path.join(root, folder))
    return bool(is_called and ".." not in folder) or any(folder in seen for seen in (excerpt.text, *excerpt.places))


def _mass_retirements(proposals: Sequence[Proposal]) -> set[Proposal]:
    displacing = [proposal for proposal in proposals if proposal.action in ("retire", "replace")]
    retiring = {proposal for proposal in displacing if proposal.action == "retire"}
    by_quote = Counter((proposal.excerpt, plain(proposal.quote)) for proposal in displacing)
    crowded = {p for p in displacing if by_quote[p.excerpt, plain(p.quote)] > MAX_DISPLACED_BY_QUOTE}
    return crowded | (retiring if len({proposal.card for proposal in retiring}) > MAX_RETIRED else set())
