"""Deciding which statements go live, which wait, and which are let go."""

from updater.cards.model import MAX_TEXT, Proposal
from updater.cards.rivals import families
from updater.cards.words import pattern, terms
from updater.mining.local import forms, wording
from updater.mining.local.checkout import Checkout
from updater.mining.local.forms import Topic
from updater.mining.local.languages import english, language_of
from updater.mining.local.sentences import Words, passages, sentences
from updater.mining.local.statement import Statement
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
_OUTLAST_BRIEF = (forms.REMEMBER, forms.STANDING, forms.PERSONAL)
_PATH = r"(?<![\w/:.])@?((?:\.?[\w-]{1,80}/){1,12}[\w.*-]{0,80}|[\w-]{0,80}\.[a-z]{2,5}\b)"


def weigh(found: list[Statement], excerpt: Excerpt, checkout: Checkout) -> list[Proposal]:
    topics = [(statement, _topic(statement, excerpt, checkout)) for statement in found]
    teaching = {statement.quote for statement, topic in topics if topic >= statement.form.candidate}
    rules = {statement.quote for statement, topic in topics if topic >= statement.form.alone}
    other_text = len(excerpt.text) - sum(map(len, teaching))
    is_listed = any(statement.form is forms.LISTED for statement in found)
    alone = other_text <= max(_ASIDE_LENGTH, _ASIDE_SHARE * len(excerpt.text))
    alone = alone and (is_listed or not _sets_task(excerpt.text, rules))
    kept: dict[str, Proposal] = {}
    guesses: list[tuple[int, Proposal]] = []
    for statement, topic in topics:
        form = statement.form
        doubted = _doubted(statement, excerpt) or (other_text > _BRIEF_LENGTH and form not in _OUTLAST_BRIEF)
        stands_alone = alone and not statement.embedded and not _is_about_feature(statement, topic, excerpt.before)
        corrects = form is forms.USE and _corrects_tool(statement, excerpt.before)
        if topic >= (form.alone if stands_alone or corrects else form.live) and not doubted:
            proposal = _proposal(statement, excerpt, _CERTAIN if form is forms.REMEMBER else _SURE)
            kept[proposal.text] = proposal
        elif form in (*_TOLD, forms.STANDING) or (form is forms.ALWAYS and stands_alone):
            proposal = _proposal(statement, excerpt, _UNSURE)
            kept.setdefault(proposal.text, proposal)
        elif (margin := _margin(statement, topic, other_text)) >= 0:
            recurs = form.recurs and topic >= Topic.TOOL and not doubted
            guesses.append((margin, _proposal(statement, excerpt, _UNSURE, stated=not recurs)))
    guesses.sort(key=lambda guess: -guess[0])
    for _, proposal in guesses if alone else guesses[:_MOST_GUESSES]:
        kept.setdefault(proposal.text, proposal)
    return list(kept.values())


def _sets_task(message: str, rules: set[str]) -> bool:
    """Whether some other sentence asks for work, in which case a plain order is likely part of that work."""
    known = {sentence for quote in rules for sentence in sentences(quote)}
    for passage in passages(message):
        for sentence in set(sentences(passage.text)) - known:
            words = Words.of(sentence[:MAX_TEXT])
            language = language_of(words.plain)
            if language.opens("task", wording.without_lead(words, language).plain):
                return True
    return False


def _is_about_feature(statement: Statement, topic: Topic, before: str) -> bool:
    """Whether it names no tool, and points at "the" something or takes up the assistant's last words."""
    if topic >= Topic.TOOL or statement.form in _TOLD:
        return False
    if (
        topic is Topic.ANY
        and statement.kind == "preference"
        and statement.language.has("definite", statement.words.plain)
    ):
        return True
    return not terms(statement.words.typed[:MAX_TEXT]).isdisjoint(terms(before))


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
    # "We use Temporal": no list holds every tool, but a name is capitalised.
    if statement.kind == "fact" and (any(map(checkout.holds, paths)) or _names_a_product(statement)):
        return Topic.TOOL
    if statement.form is forms.CHOICE and _corrects_command(names, excerpt.before):
        return Topic.TOOL
    return Topic.CRAFT if paths or "`" in text or mentions("craft") else Topic.ANY


def _names_a_product(statement: Statement) -> bool:
    opening = statement.language["convention"].match(statement.words.plain)
    return bool(opening and pattern(r" ?(?:\S+ )?[A-Z][a-z]").match(statement.words.typed, opening.end()))


def _corrects_tool(statement: Statement, before: str) -> bool:
    """Whether it names a rival of a tool that the assistant just used: "use pnpm" after "npm install"."""
    named = terms(statement.words.typed[:MAX_TEXT])
    return any(families(ours) & families(theirs) for ours in named for theirs in terms(before) - named)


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
    return language.has("product", plain) or (form.live > Topic.TOOL and language.has("particular", plain))


def _margin(statement: Statement, topic: Topic, other_text: int) -> int:
    """How far a statement is above the least that makes a candidate. Each sign of a passing task costs a step."""
    signs = sum(statement.language.has(key, statement.words.plain) for key in ("product", "specific"))
    if len(statement.words) > MAX_TEXT:
        return -1
    return topic - statement.form.candidate - signs - (other_text > _BRIEF_LENGTH)


def _proposal(statement: Statement, excerpt: Excerpt, confidence: float, stated: bool = True) -> Proposal:
    return Proposal(
        excerpt=excerpt.id,
        quote=statement.quote,
        text=wording.bullet(statement.words, statement.language, dictated=statement.form is forms.REMEMBER),
        kind=statement.kind,
        stated=stated,
        confidence=confidence,
        private=statement.form is forms.PERSONAL,
    )
