"""Finding the statements in a message."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from updater.cards.model import MAX_TEXT, Kind
from updater.cards.words import pattern
from updater.mining.local import forms, wording
from updater.mining.local.forms import Form
from updater.mining.local.languages import Language, language_of, skip_punctuation
from updater.mining.local.sentences import Passage, Words, passages, sentence_spans

# Patterns read no more of a sentence than this, which keeps the work linear in the length of a message.
_LONGEST_SENTENCE = 600
_MOST_CLAUSES = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    quote: str
    words: Words
    language: Language
    form: Form
    kind: Kind
    doubted: bool = False  # its wording or setting leaves room for another reading
    embedded: bool = False  # it starts in the middle of a sentence


def statements(message: str) -> Iterator[Statement]:
    for passage in passages(message):
        yield from _in_passage(passage)


def _in_passage(passage: Passage) -> Iterator[Statement]:
    text = passage.text
    frame, framed_doubt = _frame(passage.heading[-_LONGEST_SENTENCE:])
    spans = _with_riders(text)
    previous: tuple[int, int] | None = None
    while spans:
        start, end = spans.pop()
        words = Words.of(text[start:end])
        language = language_of(words.plain[:_LONGEST_SENTENCE])
        words = wording.without_lead(words, language)
        if opening := _remember(words, language):
            while spans and _elaborates(text[slice(*spans[-1])], language):
                end = spans.pop()[1]
            whole = wording.without_lead(Words.of(text[start:end]), language)
            yield from _told(text[start:end], whole[opening:], language, forms.REMEMBER)
        elif previous and language["remember_above"].fullmatch(words.plain.rstrip(".!。！")):
            yield from _told(text[previous[0] : end], Words.of(text[slice(*previous)]), language, forms.REMEMBER)
        elif items := _inline_list(words, language):
            for item in items:
                yield from _told(text[start:end], item, language, forms.LISTED)
        elif frame and not (previous and not _elaborates(text[start:end], language)):
            while spans and _elaborates(text[slice(*spans[-1])], language):
                end = spans.pop()[1]
            yield from _told(text[start:end], Words.of(text[start:end]), language, frame)
        elif found := _in_sentence(text[start:end], words, language):
            if not language.has("dangling", found.words.plain):
                yield replace(found, doubted=found.doubted or framed_doubt)
            elif previous and found.form in (forms.STANDING, forms.ALWAYS):
                yield from _with_antecedent(found, text[slice(*previous)], text[previous[0] : end])
        previous = start, end


def _with_riders(text: str) -> list[tuple[int, int]]:
    """The sentences, last first. One that makes an exception stays with the rule that it limits."""
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        opening = text[start : min(end, start + _LONGEST_SENTENCE)].lower()
        is_rider = spans and language_of(opening).opens("rider", opening)
        spans.append((spans.pop()[0] if is_rider else start, end))
    return spans[::-1]


def _frame(heading: str) -> tuple[Form | None, bool]:
    """The form that a heading gives to what is under it, and whether it casts doubt on that instead."""
    if not heading:
        return None, False
    words = Words.of(heading)
    language = language_of(words.plain)
    plain = wording.without_lead(words, language).plain
    if any(language.has(key, plain) for key in ("transient", "reported", "product")) or language.opens("task", plain):
        return None, True
    if language["remember"].fullmatch(plain):
        return forms.REMEMBER, False
    if language.has("heading", plain) or language["standing"].fullmatch(plain.rstrip(":： ")):
        return forms.LISTED, False
    return None, bool(plain)


def _remember(words: Words, language: Language) -> int:
    """Where the thing to remember starts, or 0."""
    found = language["remember"].match(words.plain)
    return skip_punctuation(words.plain, found.end()) if found else 0


def _elaborates(sentence: str, language: Language) -> bool:
    """Whether a sentence says more of the one before, and does not turn to something else."""
    plain = Words.of(sentence[:_LONGEST_SENTENCE]).plain
    turns = any(language.opens(key, plain) for key in ("lead", "tail", "task", "next", "remember", "always"))
    return not turns and not plain.endswith(("?", "？"))


def _inline_list(words: Words, language: Language) -> list[Words]:
    """The items of "Our conventions: use tabs, no semicolons, small commits"."""
    colon = pattern(": |：").search(words.plain, 0, _LONGEST_SENTENCE)
    if (
        not colon
        or not language.has("heading", words.plain[: colon.end()])
        or not _frame(words.typed[: colon.end()])[0]
    ):
        return []
    rest = words[colon.end() :]
    for separator in (r"[;；] ?|(?:^| )\(?\d\) ", r", |[，、]"):
        cuts = [(0, 0), *(found.span() for found in pattern(separator).finditer(rest.plain)), (len(rest), len(rest))]
        items = [rest[cuts[index][1] : cuts[index + 1][0]] for index in range(len(cuts) - 1)]
        # A comma also sets off a condition or a contrast, which must stay with its rule.
        bound = any(language.opens(key, item.plain) for item in items for key in ("scope", "rider", "contrast"))
        if len(items) > 1 and not (bound and separator.startswith(",")):
            return [item for item in items if item]
    return [rest]


def _told(quote: str, words: Words, language: Language, form: Form) -> Iterator[Statement]:
    """What the human said is to be kept. Whatever is amiss with it, it is at least a candidate."""
    if len(words) > MAX_TEXT and len(spans := _with_riders(words.typed)) > 1:
        for start, end in reversed(spans):
            yield from _told(quote, words[start:end], language, form)
        return
    language = language_of(words.plain[:_LONGEST_SENTENCE])
    words = wording.without_lead(words, language)
    if len(words) <= _LONGEST_SENTENCE:
        words = wording.without_standing(words, language)
    plain = words.plain[:_LONGEST_SENTENCE]
    if not any(map(str.isalpha, plain)) or plain.endswith(("?", "？")):
        return
    if form is forms.LISTED and language.opens("next", plain):
        return
    own = _form_of(plain, language)
    doubts = ("transient", "pointing") if form is forms.REMEMBER else ("transient", "pointing", "hedge")
    doubted = any(language.has(key, plain) for key in doubts)
    kind: Kind = own.kind if own else "preference" if language.has("negation", plain) else "fact"
    yield Statement(quote=quote, words=words, language=language, form=form, kind=kind, doubted=doubted)


def _form_of(plain: str, language: Language) -> Form | None:
    return next((form for form in forms.FORMS if language.opens(form.name, plain)), None)


def _in_sentence(quote: str, words: Words, language: Language) -> Statement | None:
    """The clause with the strongest form, and the rest of the sentence from there."""
    if len(words) > _LONGEST_SENTENCE or language.has("false_friend", words.plain):
        return None
    standing = language.has("standing", words.plain)
    if _asks(quote, words, language, standing):
        return None
    found = [
        statement
        for opening, start in _clauses(words.plain, language)
        if (statement := _at_clause(quote, words[opening:], start - opening, language, embedded=opening > 0))
    ]
    best = min(found, key=lambda statement: (statement.form.live, statement.form.candidate), default=None)
    if not best or language.has("transient", wording.without_standing(words, language).plain):
        return None
    if found[0].form.alone < forms.NEVER and not found[0].embedded:
        # Starting later would cut a rule in two.
        best = replace(found[0], form=best.form)
    skipped = words.plain[: max(words.plain.find(best.words.plain[:12]), 0)]
    doubted = language.has("hedge", words.plain) or any(language.has(key, skipped) for key in ("reported", "product"))
    return replace(best, doubted=best.doubted or doubted)


def _asks(quote: str, words: Words, language: Language, standing: bool) -> bool:
    """Whether it is a real question, and not a polite rule or a rule with "ok?" after it."""
    if language.has("question", words.plain):
        return True
    if not words.plain.rstrip("!. ").endswith(("?", "？")):
        return False
    polite = language.has("request", quote.lower()) and (standing or language.opens("always", words.plain))
    return not polite and not language.has("tag", words.plain)


def _clauses(plain: str, language: Language) -> Iterator[tuple[int, int]]:
    """For each clause, where its bullet would open (at the conditions before it) and where the clause starts."""
    joints = [found.end() for found in language["joint"].finditer(plain)][:_MOST_CLAUSES]
    starts = [0, *(language.skip("lead", plain, joint) for joint in joints)]
    condition = None
    for start, end in zip(starts, [*joints, len(plain)], strict=True):
        yield (start if condition is None else condition), start
        if condition is None and language.opens("scope", plain[start:end]):
            condition = start


def _at_clause(quote: str, words: Words, start: int, language: Language, embedded: bool) -> Statement | None:
    next_joint = language["joint"].search(words.plain, start + 1)
    marker = language["standing"].search(words.plain)
    # "From now on" governs its own clause, not a complaint that comes before it.
    standing = marker and not (next_joint and marker.start() > next_joint.end() and marker.end() < len(words) - 1)
    aside = language.skip("aside", words.plain)
    clause = wording.without_standing(words[max(start, aside) :], language)
    form = _form_of(wording.without_lead(clause, language).plain, language)
    words = wording.without_lead(wording.without_standing(words[aside:], language), language)
    if language.opens("request", words.plain) and standing:
        words = wording.without_lead(words[language.skip("request", words.plain) :], language)
        form = _form_of(words.plain, language)
    words = wording.without_tail(words, language)
    kind = form.kind if form else "fact"
    if kind == "fact" and language.has("trouble", words.plain) and not aside:
        return None
    doubted = False
    if standing:
        form, doubted = forms.STANDING, form is None
    elif aside and (not form or form.live is forms.NEVER):
        form = forms.ASIDE
    if not form or not _says_enough(words, language):
        return None
    return Statement(
        quote=quote, words=words, language=language, form=form, kind=kind, doubted=doubted, embedded=embedded
    )


def _says_enough(words: Words, language: Language) -> bool:
    return " " in words.plain or (language.stop != "." and len(words) > 3)


def _with_antecedent(found: Statement, previous: str, quote: str) -> Iterator[Statement]:
    """A lasting rule that points back ("Do it that way from now on") is offered with the sentence that it points to."""
    before = wording.without_lead(Words.of(previous), found.language)
    words = before + Words(" ", " ") + Words.of(wording.capitalised(found.words.typed))
    if before and len(words) < MAX_TEXT and not found.language.has("dangling", before.plain):
        yield replace(found, quote=quote, words=words, doubted=True)
