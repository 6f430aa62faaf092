"""Finding the statements in a message: what it asks us to keep, its lists, and its other sentences."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from updater.cards.model import Kind
from updater.language.words import pattern
from updater.mining.local import forms, wording
from updater.mining.local.clauses import form_of, in_sentence
from updater.mining.local.forms import Form
from updater.mining.local.languages import Language, language_of, skip_punctuation
from updater.mining.local.passages import Passage, Words, passages, sentence_spans
from updater.mining.local.statement import LONGEST_SENTENCE, Statement
from updater.safety.hygiene import MAX_TEXT

# A heading of no more words than this is a label, such as "Git:", and says nothing against its items.
_LABEL_WORDS = 4
_ORDERS = [form for form in forms.FORMS if form.kind == "preference"]
_NUMBERED, _COMMAS = r"[;；] ?|,? ?(?<!\S)\(?\d\) ", r", |[，、]"


@dataclass(frozen=True, slots=True)
class _Frame:
    """What a heading means for the lines under it."""

    form: Form | None = None
    doubted: bool = False
    scope: str = ""  # each line holds only with this in front of it


def statements(message: str) -> Iterator[Statement]:
    for passage in passages(message):
        frame = _frame(passage.heading[-LONGEST_SENTENCE:])
        for found in _in_passage(passage, frame.form):
            words = Words.of(frame.scope) + Words(" ", " ") + found.words if frame.scope else found.words
            yield replace(found, words=words, doubted=found.doubted or frame.doubted)


@lru_cache(maxsize=1)
def _frame(heading: str) -> _Frame:
    words, language = _read(heading)
    opening = _remember(words, language)
    if not words or opening == len(words) or language["remember_above"].fullmatch(words.plain):
        return _Frame(forms.REMEMBER if words else None)
    if opening:
        return _Frame(forms.REMEMBER, scope=words.typed[opening:])
    plain = words.plain
    if any(language.has(key, plain) for key in ("transient", "reported", "product", "specific")):
        return _Frame(doubted=True)
    if language.opens("task", plain):
        return _Frame(doubted=True)
    if language.has("heading", plain) or language["standing"].fullmatch(plain.rstrip(":： ")):
        return _Frame(forms.LISTED)
    if language.opens("scope", plain) and plain.endswith((":", "：")):
        return _Frame(scope=words.typed)
    return _Frame(doubted=len(plain.split()) > _LABEL_WORDS)


def _read(sentence: str) -> tuple[Words, Language]:
    words = Words.of(sentence)
    # "Remember this:" may be followed by another language.
    marker = pattern("[^:：]{1,60}[:：]").match(words.plain)
    language = language_of(marker[0]) if marker else None
    if not language or not language.has("remember", words.plain[:LONGEST_SENTENCE]):
        language = language_of(words.plain[:LONGEST_SENTENCE])
    if len(words) <= LONGEST_SENTENCE:
        words = wording.rewritten(words, language)
    return wording.without_lead(words, language), language


def _in_passage(passage: Passage, listed: Form | None) -> Iterator[Statement]:
    text = passage.text
    spans = _with_riders(text)
    previous = slice(0, 0)
    while spans:
        start, end = spans.pop()
        sentence = text[start:end]
        words, language = _read(sentence)
        told = listed if not previous.stop else None
        if previous.stop and not spans and language["remember_above"].fullmatch(words.plain.rstrip(".!。！")):
            yield from _told(text[previous.start : end], Words.of(text[previous]), forms.REMEMBER)
        elif _remember(words, language) or (told and not _inline_list(words, language)):
            # "Remember that" takes one sentence. A colon or a list marker takes the paragraph.
            takes_more = told or words.plain[: _remember(words, language)].rstrip().endswith((":", "："))
            while takes_more and spans and _elaborates(text[slice(*spans[-1])]):
                end = spans.pop()[1]
            words = wording.without_lead(Words.of(text[start:end]), language)
            opening = _remember(words, language)
            yield from _told(text[start:end], words[opening:], told if told and not opening else forms.REMEMBER)
        elif items := _inline_list(words, language):
            for item in items:
                yield from _told(sentence, item, forms.LISTED)
        else:
            for part in _parallel_rules(words, language):
                found = in_sentence(sentence, part, language)
                if found and not language.has("dangling", found.words.plain):
                    yield found
                elif found and found.form in (forms.STANDING, forms.ALWAYS):
                    yield from _with_antecedent(found, text[previous], text[previous.start : end])
        previous = slice(start, end)


def _with_riders(text: str) -> list[tuple[int, int]]:
    """The sentences, last first. One that makes an exception stays with the rule that it limits."""
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        opening = text[start : min(end, start + LONGEST_SENTENCE)].lower()
        is_rider = spans and language_of(opening).opens("rider", opening)
        spans.append((spans.pop()[0] if is_rider else start, end))
    return spans[::-1]


def _remember(words: Words, language: Language) -> int:
    """Where the thing to remember starts, or 0."""
    found = language["remember"].match(words.plain)
    return skip_punctuation(words.plain, found.end()) if found else 0


def _elaborates(sentence: str) -> bool:
    """Whether a sentence says more of the one before, and does not turn to something else."""
    plain = Words.of(sentence[:LONGEST_SENTENCE]).plain
    language = language_of(plain)
    turns = any(language.opens(key, plain) for key in ("lead", "tail", "task", "next", "remember", "standing"))
    return not turns and not plain.endswith(("?", "？"))


def _inline_list(words: Words, language: Language) -> list[Words]:
    """The items of "Our conventions: use tabs, no semicolons, small commits"."""
    colon = pattern(": |：").search(words.plain, 0, LONGEST_SENTENCE)
    if not colon or not language.has("heading", words.plain[: colon.end()]):
        return []
    if _frame(words.typed[: colon.end()]).form is not forms.LISTED:
        return []
    return _items(words[colon.end() :], language)


def _items(words: Words, language: Language) -> list[Words]:
    for separator in (_NUMBERED, _COMMAS):
        cuts = [(0, 0), *(found.span() for found in pattern(separator).finditer(words.plain)), (len(words), 0)]
        items = [words[before[1] : after[0]] for before, after in pairwise(cuts) if before[1] < after[0]]
        # A condition, a contrast or a pronoun ties a part to its neighbour, and so may a lone word: "lint, test".
        ties = ("scope", "rider", "contrast", "pointing") if separator == _COMMAS else ("rider", "pointing")
        tied = any(language.opens(key, item.plain) for item in items for key in ties)
        if len(items) > 1 and not tied and all(" " in item.plain or not item.plain.isascii() for item in items):
            return [wording.without_lead(item, language) for item in items]
    return [words]


def _parallel_rules(words: Words, language: Language) -> list[Words]:
    """The parts of "Use tabs; keep commits small; never push to main", or else the whole."""
    items = _items(words, language) if len(words) <= LONGEST_SENTENCE else []
    # Two parts are often one rule: "Never delete build, use make clean".
    if len(items) > 2 and all((form := form_of(item, language)) and form.alone < forms.NEVER for item in items):
        return items
    return [words]


def _told(quote: str, words: Words, form: Form) -> Iterator[Statement]:
    """What the human said is to be kept. Whatever is amiss with it, it is at least a candidate."""
    spans = _with_riders(words.typed) if len(words) > MAX_TEXT else [(0, len(words))]
    for start, end in reversed(spans):
        yield from _told_once(quote, words[start:end], form)


def _told_once(quote: str, words: Words, form: Form) -> Iterator[Statement]:
    language = language_of(words.plain[:LONGEST_SENTENCE])
    # In a dictated sentence, a capital word may be its subject: "OK buttons go on the right".
    if not words.typed[:1].isupper() or form_of(wording.without_lead(words, language), language) in _ORDERS:
        words = wording.without_lead(words, language)
    if len(words) <= LONGEST_SENTENCE:
        words = wording.without_standing(words, language)
    plain = words.plain[:LONGEST_SENTENCE]
    if not any(map(str.isalpha, plain)) or plain.endswith(("?", "？")):
        return
    if form is forms.LISTED and language.opens("next", plain):
        return
    own = form_of(words, language)
    kind: Kind = own.kind if own else "preference" if language.has("negation", plain) else "fact"
    doubts = ("transient", "pointing") if form is forms.REMEMBER else ("transient", "pointing", "hedge")
    doubted = any(language.has(key, plain) for key in doubts)
    yield Statement(quote=quote, words=words, language=language, form=form, kind=kind, doubted=doubted)


def _with_antecedent(found: Statement, previous: str, quote: str) -> Iterator[Statement]:
    """A lasting rule that points back ("Do it that way from now on") is offered with the sentence that it points to."""
    before = wording.without_lead(Words.of(previous), found.language)
    words = before + Words(" ", " ") + Words.of(wording.capitalised(found.words.typed))
    if before and len(words) < MAX_TEXT and not found.language.has("dangling", before.plain):
        yield replace(found, quote=quote, words=words, doubted=True)
