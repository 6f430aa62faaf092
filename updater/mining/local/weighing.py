"""Deciding which statements go live, which wait, and which are let go."""

from dataclasses import dataclass

from updater.cards.model import Proposal
from updater.language.rivals import families
from updater.language.words import terms
from updater.mining.local import forms, wording
from updater.mining.local.checkout import Checkout
from updater.mining.local.forms import Topic
from updater.mining.local.languages import language_of
from updater.mining.local.passages import Words, passages, sentences
from updater.mining.local.statement import Statement
from updater.mining.local.topics import topic_of
from updater.safety.hygiene import MAX_TEXT
from updater.transcripts.queue import Excerpt

_CERTAIN, _SURE, _UNSURE = 1.0, 0.9, 0.5
# A message still does nothing but teach with this much else in it: a greeting, a heading, a reason.
_ASIDE_LENGTH, _ASIDE_SHARE = 60, 0.4
# A rule that names a tool or a practice can stand more: the complaint that led to it.
_COMPLAINT_LENGTH = 250
# With more other text than this, a message is a specification or a paste, and its orders are mostly for that task.
_BRIEF_LENGTH = 700
# Real rules are short. A long sentence that fits a form is usually a run-on about the task.
_RULE_LENGTH = 180
# One message may not flood the review queue with guesses.
_MOST_GUESSES = 2
_TOLD = (forms.REMEMBER, forms.LISTED)
_OUTLAST_BRIEF = (forms.REMEMBER, forms.STANDING, forms.PERSONAL)


@dataclass(frozen=True, slots=True)
class _Setting:
    """What surrounds a statement."""

    other_text: int  # characters of the message that teach nothing
    mostly_teaches: bool
    sets_task: bool
    before: str


def weigh(found: list[Statement], excerpt: Excerpt, checkout: Checkout) -> list[Proposal]:
    topics = [(statement, topic_of(statement, excerpt.before, checkout)) for statement in found]
    setting = _setting(topics, excerpt)
    kept: dict[str, Proposal] = {}
    guesses: list[tuple[int, Proposal]] = []
    for statement, topic in topics:
        form, doubted, alone = statement.form, _doubted(statement, topic, setting), _alone(statement, topic, setting)
        if topic >= (form.alone if alone else form.live) and not doubted:
            proposal = _proposal(statement, excerpt, _CERTAIN if form is forms.REMEMBER else _SURE)
            kept[proposal.text] = proposal
        elif form in (*_TOLD, forms.STANDING) or (form is forms.ALWAYS and alone):
            proposal = _proposal(statement, excerpt, _UNSURE)
            kept.setdefault(proposal.text, proposal)
        elif (margin := _margin(statement, topic, setting)) >= 0:
            recurs = form.recurs and topic >= Topic.TOOL and not doubted
            guesses.append((margin, _proposal(statement, excerpt, _UNSURE, stated=not recurs)))
    guesses.sort(key=lambda guess: -guess[0])
    for _, proposal in guesses if setting.mostly_teaches and not setting.sets_task else guesses[:_MOST_GUESSES]:
        kept.setdefault(proposal.text, proposal)
    return list(kept.values())


def _setting(topics: list[tuple[Statement, Topic]], excerpt: Excerpt) -> _Setting:
    teaching = {statement.quote for statement, topic in topics if topic >= statement.form.candidate}
    rules = {statement.quote for statement, topic in topics if topic >= statement.form.alone}
    other_text = len(excerpt.text) - sum(map(len, teaching))
    is_listed = any(statement.form is forms.LISTED for statement, _ in topics)
    return _Setting(
        other_text=other_text,
        mostly_teaches=other_text <= max(_ASIDE_LENGTH, _ASIDE_SHARE * len(excerpt.text)),
        sets_task=not is_listed and _sets_task(excerpt.text, rules),
        before=excerpt.before,
    )


def _sets_task(message: str, rules: set[str]) -> bool:
    """Whether some other sentence asks for work, in which case a plain order is likely part of that work."""
    known = {sentence for quote in rules for sentence in sentences(quote)}
    after_rule = False
    for sentence in (sentence for passage in passages(message) for sentence in sentences(passage.text)):
        if sentence in known:
            after_rule = True
            continue
        words = Words.of(sentence[:MAX_TEXT])
        language = language_of(words.plain)
        plain = wording.without_lead(words, language).plain
        # "Fix it" after a rule only applies that rule.
        if language.opens("task", plain) and not (after_rule and language.opens("repair", plain)):
            return True
    return False


def _alone(statement: Statement, topic: Topic, setting: _Setting) -> bool:
    """Whether it is the point of its message, and not a detail of the work in hand."""
    if statement.form is forms.USE and _corrects_tool(statement, setting.before):
        return True
    if statement.embedded or setting.sets_task:
        return False
    if topic >= Topic.TOOL or statement.form in _TOLD:
        return setting.mostly_teaches or setting.other_text <= _COMPLAINT_LENGTH
    # With no tool named, "the" something, or a word of the assistant's, points at what is being built.
    is_order = statement.kind == "preference"
    points = topic is Topic.ANY and is_order and statement.language.has("definite", statement.words.plain)
    echoes = not terms(statement.words.typed[:MAX_TEXT]).isdisjoint(terms(setting.before))
    return setting.mostly_teaches and not points and not echoes


def _corrects_tool(statement: Statement, before: str) -> bool:
    """Whether it names a rival of a tool that the assistant just used: "use pnpm" after "npm install"."""
    named = terms(statement.words.typed[:MAX_TEXT])
    return any(families(ours) & families(theirs) for ours in named for theirs in terms(before) - named)


def _doubted(statement: Statement, topic: Topic, setting: _Setting) -> bool:
    form, language, plain = statement.form, statement.language, statement.words.plain
    if statement.doubted or len(statement.words) > MAX_TEXT:
        return True
    if setting.other_text > _BRIEF_LENGTH and form not in _OUTLAST_BRIEF and form.kind != "fact":
        return True
    if form in _TOLD:
        return False
    # "Use Redis" in answer to "Which cache?" settles one question.
    if form is forms.USE and setting.before.rstrip().endswith(("?", "？")):
        return True
    if form is not forms.STANDING and (len(plain) > _RULE_LENGTH or language.has("specific", plain)):
        return True
    if form.live > Topic.TOOL:
        return language.has("product", plain) or language.has("particular", plain)
    return topic < Topic.TOOL and language.has("product", plain)


def _margin(statement: Statement, topic: Topic, setting: _Setting) -> int:
    """How far a statement is above the least that makes a candidate. Each sign of a passing task costs a step."""
    signs = sum(statement.language.has(key, statement.words.plain) for key in ("product", "specific"))
    if len(statement.words) > MAX_TEXT:
        return -1
    return topic - statement.form.candidate - signs - (setting.other_text > _BRIEF_LENGTH)


def _proposal(statement: Statement, excerpt: Excerpt, confidence: float, stated: bool = True) -> Proposal:
    return Proposal(
        excerpt=excerpt.id,
        quote=statement.quote,
        text=wording.bullet(statement.words, statement.language, dictated=statement.form is forms.REMEMBER),
        kind=statement.kind,
        stated=stated,
        dictated=statement.form is forms.REMEMBER,
        confidence=confidence,
        private=statement.form is forms.PERSONAL,
    )
