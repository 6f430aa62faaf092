"""Only the human teaches: code checks every proposal against its excerpt before it can touch a card."""

import dataclasses
import unicodedata
from collections import Counter
from collections.abc import Sequence

from updater.cards.comparison import GroundedProposal
from updater.cards.merge import Merger
from updater.cards.model import Card, Evidence, Proposal
from updater.cards.operations import Actor
from updater.cards.reasons import Reason
from updater.cards.wording import naming_scope
from updater.language.sentences import sentences
from updater.language.similarity import relation
from updater.language.words import terms
from updater.recall.globs import fixed_part
from updater.safety.hygiene import defect, literals, tidy, urls
from updater.safety.screen import hazard, installs, is_personal, is_transient
from updater.transcripts.queue import Excerpt, recovery_commands
from updater.workspace.context import Context

# Any turn holds a letter or two.
SHORTEST_QUOTE = 3
_NEARBY = 40
MAX_CUES, MAX_CUE, MAX_QUOTE = 5, 100, 600
# More than this from one batch, or from one quote, is a model gone wrong rather than a change of mind.
MAX_RETIRED, MAX_DISPLACED_BY_QUOTE = 3, 2
# A bullet is a paraphrase, but one that shares less than this with the human's turn rests on something else.
LEAST_SUPPORT = 0.25

_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"'})


class UngroundedError(Exception):
    pass


def absorb(ctx: Context, actor: Actor, excerpts: Sequence[Excerpt], proposals: Sequence[Proposal]) -> list[str]:
    """Merge the proposals that hold up, and return a reason for each of the others."""
    if not proposals:
        return []
    by_id = {excerpt.id: excerpt for excerpt in excerpts}
    merger = Merger(ctx, actor)
    excessive = _mass_retirements(proposals)
    claims, refusals = [], []
    for proposal in proposals:
        try:
            if proposal in excessive:
                raise UngroundedError("it retires too many cards at once")
            if proposal.excerpt not in by_id:
                raise UngroundedError("it names a turn that was not shown")
            claim = ground(proposal, by_id[proposal.excerpt], merger.known.cards)
            claims.append(dataclasses.replace(claim, by_model=actor.name != "local"))
        except UngroundedError as error:
            refusals.append(str(error))
    for claim in sorted(claims, key=lambda claim: claim.evidence.at):
        merger.merge(claim)
    return refusals


def ground(proposal: Proposal, excerpt: Excerpt, cards: dict[str, Card]) -> GroundedProposal:
    quote = " ".join(proposal.quote.split())
    if not holds_quote(excerpt, quote):
        raise UngroundedError("its quote is not in the turn")
    target = None if proposal.action == "add" else cards.get(proposal.card)
    if proposal.action != "add" and target is None:
        raise UngroundedError("it names an unknown card")
    if excerpt.kind == "recovery":
        if proposal.kind != "fact":
            raise UngroundedError("a command cannot teach a preference")
        proposal = dataclasses.replace(proposal, stated=False)
    paths = tuple(glob for glob in proposal.paths if _path_was_seen(glob, excerpt))
    if target and proposal.action in ("reinforce", "retire"):
        text = target.text
    else:
        text = _bullet(naming_scope(tidy(proposal.text), paths), paths, excerpt, target)
    sentence = _sentence_of(quote, excerpt)
    if proposal.action != "retire" and _opposes(text, _in_context(quote, sentence or quote)):
        raise UngroundedError("its bullet says the opposite of its quote")
    proposal = dataclasses.replace(
        proposal,
        text=text,
        card=target.id if target else "",
        paths=paths,
        private=proposal.private or is_personal(text),
        cues=tuple(cue[:MAX_CUE] for cue in map(tidy, proposal.cues) if cue)[:MAX_CUES],
    )
    evidence = Evidence(
        turn=excerpt.id,
        quote=quote[:MAX_QUOTE],
        **{name: getattr(excerpt, name) for name in ("at", "session", "agent", "provider", "transcript")},
    )
    return GroundedProposal(proposal, evidence, _reason_to_hold(proposal, excerpt, sentence, target), excerpt.named)


def holds_quote(excerpt: Excerpt, quote: str) -> bool:
    return sum(map(str.isalnum, quote)) >= SHORTEST_QUOTE and _plain(quote) in _plain(excerpt.text)


def _bullet(text: str, paths: Sequence[str], excerpt: Excerpt, target: Card | None) -> str:
    if problem := defect(text):
        raise UngroundedError(f"its bullet {problem}")
    if not _literals_are_in(text, f"{_vouched(paths, excerpt, target)} {excerpt.before}"):
        raise UngroundedError("its bullet names a command, path or URL that is not in the excerpt")
    return text


def _literals_are_in(text: str, source: str) -> bool:
    source = _plain(source)
    return all(_plain(literal).rstrip("/") in source for literal in literals(text))


def _vouched(paths: Sequence[str], excerpt: Excerpt, target: Card | None) -> str:
    """Everything that a bullet may draw on without taking the assistant's word for it."""
    return " ".join((excerpt.text, excerpt.cwd, *excerpt.files, *paths, target.text if target else ""))


def _reason_to_hold(proposal: Proposal, excerpt: Excerpt, sentence: str, target: Card | None) -> Reason:
    sentence = sentence or proposal.quote
    if is_transient(_in_context(proposal.quote, sentence)):
        return "transient"
    if proposal.stated and _is_asked(proposal.quote, sentence):
        return "question"
    if proposal.action == "retire":
        return hazard(proposal.quote)
    if reason := hazard(proposal.text):
        return reason
    known = target.text if target and proposal.action != "replace" else ""
    typed = _plain(f"{excerpt.text if excerpt.kind == 'turn' else ''} {known}")
    if any(_plain(url) not in typed for url in urls(proposal.text)):
        return "untyped_url"
    if excerpt.kind == "recovery" and installs(recovery_commands(excerpt)[1]):
        return "installs"
    if not _literals_are_in(proposal.text, _vouched(proposal.paths, excerpt, target)):
        return "untyped_name"
    # A repeat may be in any words, unless it would bring back a card that is gone.
    is_repeat = proposal.action == "reinforce" and target is not None and target.status in ("live", "candidate")
    if not is_repeat and not _is_supported(proposal.text, excerpt, "" if proposal.action == "reinforce" else known):
        return "untyped_words"
    return ""


def _opposes(text: str, said: str) -> bool:
    return relation(said, text) == "replaces" and relation(text, said) == "replaces"


def _in_context(quote: str, sentence: str) -> str:
    """A quote may have left out its "never" or "for now". But the rest of a run-on sentence is about something else."""
    return sentence if len(sentence) <= len(quote) + _NEARBY else quote


def _is_asked(quote: str, sentence: str) -> bool:
    # After a comma, the question is often a reproach: "we use bun, did you miss that?"
    if not sentence.endswith(("?", "？")) or "," in _plain(sentence).partition(_plain(quote))[2]:
        return False
    from updater.mining.local.clauses import is_question

    return is_question(sentence)


def _sentence_of(quote: str, excerpt: Excerpt) -> str:
    """Empty for a quote that spans several."""
    wanted = _plain(quote)
    pieces = (piece.strip() for line in excerpt.text.split("\n") for piece in sentences(line))
    return next((piece for piece in pieces if wanted in _plain(piece)), "")


def _is_supported(text: str, excerpt: Excerpt, known: str) -> bool:
    words, typed = terms(text), terms(excerpt.text) | terms(known)
    borrowed = (words - typed) & terms(excerpt.before)
    if 2 * len(borrowed) > len(words):
        return False
    return excerpt.kind == "recovery" or len(words & typed) >= LEAST_SUPPORT * len(words)


def _path_was_seen(glob: str, excerpt: Excerpt) -> bool:
    folder = fixed_part(glob)
    return (
        bool(folder)
        and "\n" not in glob
        and any(folder in seen for seen in (excerpt.text, excerpt.cwd, *excerpt.files))
    )


def _mass_retirements(proposals: Sequence[Proposal]) -> set[Proposal]:
    displacing = [proposal for proposal in proposals if proposal.action in ("retire", "replace")]
    retiring = {proposal for proposal in displacing if proposal.action == "retire"}
    by_quote = Counter((proposal.excerpt, _plain(proposal.quote)) for proposal in displacing)
    crowded = {p for p in displacing if by_quote[p.excerpt, _plain(p.quote)] > MAX_DISPLACED_BY_QUOTE}
    return crowded | (retiring if len(retiring) > MAX_RETIRED else set())


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).casefold().split())
