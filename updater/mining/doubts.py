"""Why a grounded lesson may not go live yet. A hold is about its bullet, and a doubt about one of its quotes."""

from updater.agents_md.matching import Statements
from updater.cards.model import Proposal
from updater.cards.reasons import Reason
from updater.language.similarity import relation
from updater.language.words import terms
from updater.mining.quotes import find_quote, plain, untyped
from updater.safety.hygiene import MAX_TEXT, urls
from updater.safety.redaction import redact
from updater.safety.screen import hazard, installs, is_transient
from updater.transcripts.queue import Excerpt, recovery_commands

_NEARBY = 40
# A bullet is a paraphrase, but one that shares less than this with the human's turn rests on something else.
LEAST_SUPPORT = 0.25
# A model that finds no clash may still write "none".
_SHORTEST_CLASH = 6


def hold(proposal: Proposal, typed: str, vouched: str, guides: Statements) -> tuple[Reason, str]:
    """The gravest reason, and its detail. A URL must be in `typed`, and any other name in `vouched`."""
    if proposal.action == "retire":
        return hazard(proposal.quote), ""
    if reason := hazard(proposal.text):
        return reason, ""
    if proposal.risky:
        return "risky", ""
    if clash := _clash(proposal, guides):
        return "clash", redact(clash)[:MAX_TEXT]
    if any(plain(url) not in plain(typed) for url in urls(proposal.text)):
        return "untyped_url", ""
    return "untyped_name" if untyped(proposal.text, vouched) else "", ""


def doubt(proposal: Proposal, excerpt: Excerpt, sentence: str, known: str) -> Reason:
    """`sentence` holds the quote, and `known` is what the card already says on good grounds."""
    if excerpt.kind == "recovery" and installs(recovery_commands(excerpt)[1]):
        return "installs"
    if is_transient(_in_context(proposal.quote, sentence)):
        return "transient"
    if proposal.stated and _is_asked(proposal.quote, sentence):
        return "question"
    return "" if proposal.action == "retire" or _is_supported(proposal.text, excerpt, known) else "untyped_words"


def opposes(bullet: str, quote: str, sentence: str) -> bool:
    said = _in_context(quote, sentence)
    return relation(said, bullet) == "replaces" and relation(bullet, said) == "replaces"


def rests_on(bullet: str, typed: str) -> bool:
    return len(terms(bullet) & terms(typed)) >= LEAST_SUPPORT * len(terms(bullet))


def _clash(proposal: Proposal, guides: Statements) -> str:
    named = len(proposal.contradicts) >= _SHORTEST_CLASH
    found = (text for text in guides.texts if named and find_quote(text, proposal.contradicts))
    return min(found, key=len, default="") or guides.against(proposal.text)


def _in_context(quote: str, sentence: str) -> str:
    """A quote may have left out its "never" or "for now". But the rest of a run-on sentence is about something else."""
    return sentence if len(sentence) <= len(quote) + _NEARBY else quote


def _is_asked(quote: str, sentence: str) -> bool:
    # After a comma, the question is often a reproach: "we use bun, did you miss that?"
    if not sentence.endswith(("?", "？")) or "," in plain(sentence).partition(plain(quote))[2]:
        return False
    from updater.mining.local.clauses import is_question

    return is_question(sentence)


def _is_supported(text: str, excerpt: Excerpt, known: str) -> bool:
    words, typed = terms(text), f"{excerpt.text}\n{known}"
    borrowed = (words - terms(typed)) & terms(excerpt.before)
    return 2 * len(borrowed) <= len(words) and (excerpt.kind == "recovery" or rests_on(text, typed))
