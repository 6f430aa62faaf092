"""Deciding which statements go live, which wait, and which are let go."""

from updater.cards.model import Proposal
from updater.mining.local import forms, wording
from updater.mining.local.checkout import Checkout
from updater.mining.local.forms import Topic
from updater.mining.local.ownership import Ownership, ownerships
from updater.mining.local.roles import Role, role_of
from updater.mining.local.statement import Part, Remark, Statement
from updater.mining.local.topics import topic_of
from updater.safety.hygiene import MAX_TEXT
from updater.transcripts.queue import Excerpt

_CERTAIN, _SURE, _UNSURE = 1.0, 0.9, 0.5
# A rule that names a tool or a practice is still the point of its message after a complaint of this length.
_COMPLAINT_LENGTH = 250
# With more other text than this, a message is a specification or a paste, and its orders are mostly for that task.
_BRIEF_LENGTH = 700
# Real rules are short. A long sentence that fits a form is usually a run-on about the task.
_RULE_LENGTH = 180
# One message may not flood the review queue with guesses.
_MOST_GUESSES = 2
_TOLD = (forms.REMEMBER, forms.LISTED)
_MEANT_TO_LAST = (*_TOLD, forms.STANDING)


def weigh(parts: list[Part], excerpt: Excerpt, checkout: Checkout) -> list[Proposal]:
    found = {
        place: (part, topic_of(part, excerpt.before, checkout))
        for place, part in enumerate(parts)
        if isinstance(part, Statement)
    }
    if not found:
        return []
    roles = [role_of(part) if isinstance(part, Remark) else _role(*found[place]) for place, part in enumerate(parts)]
    owned = ownerships(parts, roles)
    other_text = sum(len(part.plain) for part in parts if isinstance(part, Remark))
    is_brief = other_text > _BRIEF_LENGTH
    only_teaches = set(roles) <= {Role.RULE, Role.FILLER, Role.REASON, Role.OBJECTION}
    only_corrects = Role.ORDER not in roles and other_text <= _COMPLAINT_LENGTH
    kept: dict[str, Proposal] = {}
    guesses: list[tuple[int, Proposal]] = []
    for place, (statement, topic) in found.items():
        form = statement.form
        if owned[place] is Ownership.DISOWNED:
            continue
        is_plain = not _doubted(statement, topic, excerpt.before)
        alone = only_teaches or (only_corrects and topic >= (Topic.CRAFT if statement.voiced else Topic.TOOL))
        if is_plain and owned[place] is Ownership.OWNED and topic >= (form.alone if alone else form.live):
            proposal = _proposal(statement, excerpt, _CERTAIN if form is forms.REMEMBER else _SURE, owned[place])
            kept[proposal.text] = proposal
        elif form in _MEANT_TO_LAST or (form is forms.ALWAYS and len(parts) == 1):
            proposal = _proposal(statement, excerpt, _UNSURE, owned[place])
            kept.setdefault(proposal.text, proposal)
        elif (margin := _margin(statement, topic) - is_brief) >= 0:
            is_rule = is_plain and not is_brief and topic >= max(form.alone, Topic.CRAFT)
            recurs = is_rule and owned[place] is not Ownership.UNCLEAR
            guesses.append((margin, _proposal(statement, excerpt, _UNSURE, owned[place], stated=not recurs)))
    for _, proposal in sorted(guesses, key=lambda guess: -guess[0])[:_MOST_GUESSES]:
        kept.setdefault(proposal.text, proposal)
    return list(kept.values())


def _role(statement: Statement, topic: Topic) -> Role:
    """What a statement is to its neighbours. Only one that is about the way of working counts as another rule."""
    if statement.form in _TOLD or (topic >= statement.form.alone and not statement.doubted):
        return Role.RULE
    role = role_of(Remark(statement.words.plain, statement.language))
    is_plain = role in (Role.TALK, Role.REACTION, Role.UNKNOWN) and topic >= Topic.CRAFT and not statement.doubted
    return Role.RULE if is_plain and not statement.language.has("pronoun", statement.words.plain) else role


def _doubted(statement: Statement, topic: Topic, before: str) -> bool:
    form, language, plain = statement.form, statement.language, statement.words.plain
    if statement.doubted or len(statement.words) > MAX_TEXT:
        return True
    if form in _TOLD:
        return False
    # "Use Redis" in answer to "Which cache?" settles one question.
    if form is forms.USE and before.rstrip().endswith(("?", "？")):
        return True
    if form is not forms.STANDING and (len(plain) > _RULE_LENGTH or language.has("specific", plain)):
        return True
    if form.live > Topic.TOOL:
        return language.has("product", plain) or language.has("particular", plain)
    # With nothing else to go by, "the" something is a part of what is being built.
    is_bare_order = topic is Topic.ANY and statement.kind == "preference" and form is not forms.STANDING
    if is_bare_order and language.has("definite", plain):
        return True
    return topic < Topic.TOOL and language.has("product", plain)


def _margin(statement: Statement, topic: Topic) -> int:
    """How far a statement is above the least that makes a candidate. Each sign of a passing task costs a step."""
    if len(statement.words) > MAX_TEXT:
        return -1
    signs = sum(statement.language.has(key, statement.words.plain) for key in ("product", "specific"))
    return topic - statement.form.candidate - signs


def _proposal(
    statement: Statement, excerpt: Excerpt, confidence: float, ownership: Ownership, stated: bool = True
) -> Proposal:
    dictated = statement.form is forms.REMEMBER
    return Proposal(
        excerpt=excerpt.id,
        quote=statement.quote,
        text=wording.bullet(statement.words, statement.language, dictated),
        kind=statement.kind,
        stated=stated,
        dictated=dictated and ownership is Ownership.OWNED,
        confidence=confidence,
        private=statement.form is forms.PERSONAL,
    )
