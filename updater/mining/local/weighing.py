"""Deciding which statements go live, which wait, and which are let go."""

from updater.cards.model import MAX_TEXT, Proposal
from updater.cards.words import pattern
from updater.mining.local import forms, wording
from updater.mining.local.checkout import Checkout
from updater.mining.local.forms import Topic
from updater.mining.local.languages import english, language_of
from updater.mining.local.reading import Statement
from updater.mining.local.sentences import Words, passages, sentences
from updater.mining.queue import Excerpt

_CERTAIN, _SURE, _UNSURE = 1.0, 0.9, 0.5
# A message still does nothing but teach with this much else in it: a greeting, a heading, a reason.
_ASIDE_LENGTH, _ASIDE_SHARE = 60, 0.4
# With more other text than this, a message is a specification or a paste, and its rules are mostly for that task.
_BRIEF_LENGTH = 700
# Real rules are short. A long sentence that fits a form is usually a run-on about the task.
_RULE_LENGTH = 160
# One message may not flood the review queue with guesses.
_MOST_GUESSES = 2
_TOLD = (forms.REMEMBER, forms.LISTED)
_PATH = r"(?<![\w/:.])@?((?:\.?[\w-]{1,80}/){1,12}[\w.*-]{0,80}|[\w-]{0,80}\.[a-z]{2,5}\b)"


def weigh(found: list[Statement], excerpt: Excerpt, checkout: Checkout) -> list[Proposal]:
    other_text = len(excerpt.text) - sum(map(len, {statement.quote for statement in found}))
    alone = other_text <= max(_ASIDE_LENGTH, _ASIDE_SHARE * len(excerpt.text)) and not _sets_task(excerpt, found)
    kept: dict[str, Proposal] = {}
    guesses: list[tuple[int, Proposal]] = []
    for statement in found:
        form, topic = statement.form, _topic(statement, excerpt, checkout)
        doubted = _doubted(statement, excerpt) or (other_text > _BRIEF_LENGTH and not _outlasts_brief(statement))
        if topic >= (form.alone if alone and not statement.embedded else form.live) and not doubted:
            proposal = _proposal(statement, excerpt, _CERTAIN if form is forms.REMEMBER else _SURE)
            kept[proposal.text] = proposal
        elif form in _TOLD or form is forms.STANDING:
            proposal = _proposal(statement, excerpt, _UNSURE)
            kept.setdefault(proposal.text, proposal)
        elif (margin := _margin(statement, topic, other_text)) >= 0:
            recurs = form.recurs and topic >= Topic.TOOL and not doubted
            guesses.append((margin, _proposal(statement, excerpt, _UNSURE, stated=not recurs)))
    guesses.sort(key=lambda guess: -guess[0])
    for _, proposal in guesses if alone else guesses[:_MOST_GUESSES]:
        kept.setdefault(proposal.text, proposal)
    return list(kept.values())


def _sets_task(excerpt: Excerpt, found: list[Statement]) -> bool:
    """Whether some other sentence asks for work, in which case a plain order is likely part of that work."""
    quotes = {sentence for quote in {statement.quote for statement in found} for sentence in sentences(quote)}
    if any(statement.form is forms.LISTED for statement in found):
        return False
    for passage in passages(excerpt.text):
        for sentence in set(sentences(passage.text)) - quotes:
            words = Words.of(sentence[:MAX_TEXT])
            language = language_of(words.plain)
            if any(language.opens(key, wording.without_lead(words, language).plain) for key in ("task", "next")):
                return True
    return False


def _topic(statement: Statement, excerpt: Excerpt, checkout: Checkout) -> Topic:
    typed = statement.words.typed[:MAX_TEXT]
    text = typed.lower()

    def mentions(key: str) -> bool:
        return statement.language.has(key, text) or english().has(key, text)

    if mentions("practice"):
        return Topic.PRACTICE
    paths = pattern(_PATH).findall(typed)
    names = pattern(r"[a-z][\w.-]*\w").findall(text)
    if mentions("tool") or any(map(checkout.depends_on, names)) or pattern(r"`[a-z./][\w./-]* [^`]+`").search(typed):
        return Topic.TOOL
    if statement.kind == "fact" and any(map(checkout.holds, paths)):
        return Topic.TOOL
    if statement.form is forms.CHOICE and _corrects_command(names, excerpt.before):
        return Topic.TOOL
    return Topic.CRAFT if paths or "`" in text or mentions("craft") else Topic.ANY


def _corrects_command(names: list[str], before: str) -> bool:
    """Whether it names a program that the assistant just ran or proposed."""
    return not set(names).isdisjoint(pattern(r"`([a-z][\w.-]{1,40}) [-\w][^`\n]{0,200}`").findall(before))


def _doubted(statement: Statement, excerpt: Excerpt) -> bool:
    form, language, plain = statement.form, statement.language, statement.words.plain
    if statement.doubted or len(statement.words) > MAX_TEXT:
        return True
    if form in _TOLD:
        return False
    # "Use Redis" in answer to "Which cache?" settles one question.
    if form is forms.USE and excerpt.before.rstrip().endswith(("?", "？")):
        return True
    if form is not forms.STANDING and (len(plain) > _RULE_LENGTH or language.has("specific", plain)):
        return True
    return language.has("product", plain)


def _outlasts_brief(statement: Statement) -> bool:
    return statement.form in (forms.REMEMBER, forms.STANDING, forms.PERSONAL)


def _margin(statement: Statement, topic: Topic, other_text: int) -> int:
    """How far a statement is above the least that makes a candidate. Each sign of a passing task costs a step."""
    signs = sum(statement.language.has(key, statement.words.plain) for key in ("product", "specific"))
    if len(statement.words) > MAX_TEXT:
        return -1
    return topic - statement.form.candidate - signs - (other_text > _BRIEF_LENGTH)


def _proposal(statement: Statement, excerpt: Excerpt, confidence: float, stated: bool = True) -> Proposal:
    if len(statement.words) > MAX_TEXT:
        text = wording.shortened(wording.capitalised(statement.words.typed))
    else:
        text = wording.bullet(statement.words, statement.language)
    return Proposal(
        excerpt=excerpt.id,
        quote=statement.quote,
        text=text,
        kind=statement.kind,
        stated=stated,
        confidence=confidence,
        private=statement.form is forms.PERSONAL,
    )
