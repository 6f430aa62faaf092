"""Reading a message into its parts: what it asks us to keep, its lists, its other statements, and the rest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from updater.cards.model import Kind
from updater.language.bans import is_ban
from updater.language.words import pattern
from updater.mining.local import forms, wording
from updater.mining.local.clauses import form_of, in_sentence, limits_the_work
from updater.mining.local.forms import Form
from updater.mining.local.languages import Language, english, language_of, skip_punctuation
from updater.mining.local.passages import Words, passages, sentence_spans
from updater.mining.local.roles import Role, role_of
from updater.mining.local.statement import LONGEST_SENTENCE, Part, Remark, Statement
from updater.safety.hygiene import MAX_TEXT

_ORDERS = [form for form in forms.FORMS if form.kind == "preference"]
_NUMBERED, _COMMAS = r"[;；] ?|,? ?(?<!\S)\(?\d\) ", r", |[，、]"
# A heading longer than "For shell scripts:" says more than where its items hold.
_SCOPE_WORDS = 4
_COLONS = (":", "：")


def statements(message: str) -> Iterator[Statement]:
    return (part for part in parts(message) if isinstance(part, Statement))


def parts(message: str) -> Iterator[Part]:
    """All that the message says, in order. Only a heading that announces or narrows rules is left out."""
    listed, scope, bans = None, "", False
    for passage in passages(message):
        if passage.role == "pasted":
            yield Remark("", english(), introduces=True)
        elif passage.role == "heading":
            words, language = _read(passage.text)
            listed, scope = _announced(words, language)
            bans = is_ban(passage.text)
            if not (listed or scope or bans):
                yield Remark(words.plain[:LONGEST_SENTENCE], language, introduces=True)
        elif bans and passage.role == "headed":
            yield from _forbidden(passage.text)
        else:
            for part in _in_passage(passage.text, listed if passage.role == "headed" else None):
                yield _under(scope, part) if scope and passage.role == "headed" else part


def _announced(heading: Words, language: Language) -> tuple[Form | None, str]:
    """The form that a heading gives to the lines under it, and the words that each of them needs in front."""
    plain = heading.plain[:LONGEST_SENTENCE].rstrip(":：*_ ")
    if opening := _remember(heading, language):
        is_dictation = opening == len(heading) or heading.plain[:opening].rstrip().endswith(_COLONS)
        return (forms.REMEMBER, heading.typed[opening:LONGEST_SENTENCE]) if is_dictation else (None, "")
    if language["remember_above"].fullmatch(plain):
        return forms.REMEMBER, ""
    if any(language[key].fullmatch(plain) for key in ("heading", "standing")):
        return forms.LISTED, ""
    is_scope = language.opens("scope", plain) and len(plain.split()) <= _SCOPE_WORDS
    narrows = is_scope and limits_the_work(heading[:LONGEST_SENTENCE], language) and not language.has("person", plain)
    return None, heading.typed[:LONGEST_SENTENCE] if narrows else ""


def _forbidden(item: str) -> Iterator[Part]:
    """An item under "Never:", read as the rule that it stands for."""
    words, language = _read(item)
    if language.has("negation", words.plain[:LONGEST_SENTENCE]):  # it says so itself
        yield from _in_passage(item, None)
        return
    rule = item[0].lower() + item[1:] if item[:2].istitle() else item
    for part in _in_passage(f"Never {rule}", None):
        yield replace(part, quote=item) if isinstance(part, Statement) else part


def _under(scope: str, part: Part) -> Part:
    return part if isinstance(part, Remark) else replace(part, words=Words.of(scope) + Words(" ", " ") + part.words)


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


def _in_passage(text: str, listed: Form | None) -> Iterator[Part]:
    spans = _with_riders(text)
    is_first = True
    while spans:
        start, end = spans.pop()
        words, language = _read(text[start:end])
        whole = Words.of(text[start : min(end, start + LONGEST_SENTENCE)]).plain
        told = listed if is_first else None
        opening = _remember(words, language)
        if len(spans) == 1 and not opening and _asks_to_keep(text[slice(*spans[0])]):
            found = _told(text[start : spans.pop()[1]], Words.of(text[start:end]), forms.REMEMBER)
        elif items := _inline_list(words, language):
            found = [part for item in items for part in _told(text[start:end], item, forms.LISTED)]
        elif opening and words.plain[:opening].rstrip()[-1] not in ":：-–—":
            found = _reminded(text[start:end], words[opening:])
        elif opening or told:
            # A dictation takes its paragraph.
            while told is not forms.LISTED and spans and _elaborates(text[slice(*spans[-1])]):
                end = spans.pop()[1]
            words = wording.without_lead(Words.of(text[start:end]), language)
            opening = _remember(words, language)
            found = _told(text[start:end], words[opening:], told if told and not opening else forms.REMEMBER)
        else:
            rules = [in_sentence(text[start:end], rule, language) for rule in _parallel_rules(words, language)]
            found = [part for rule in rules for part in rule] if all(rules) else []
        yield from _with_lead(found, whole, language) if found else [Remark(whole, language)]
        is_first = False


def _with_lead(found: list[Part], sentence: str, language: Language) -> Iterator[Part]:
    """Filler such as "No," or "Please" is no part of a bullet, but it shows whose voice this is and what it answers."""
    lead = language.skip("lead", sentence)
    if (objection := language["objection"].search(sentence)) and objection.start() < lead:
        yield Remark("", language, objects=True)
    yield from (replace(part, voiced=True) if lead and isinstance(part, Statement) else part for part in found)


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


def _asks_to_keep(sentence: str) -> bool:
    """Whether it is "Remember that.", said of the sentence before."""
    words, language = _read(sentence[:LONGEST_SENTENCE])
    return bool(language["remember_above"].fullmatch(words.plain.rstrip(".!。！")))


def _elaborates(sentence: str) -> bool:
    """Whether a sentence says more of the one before, and does not turn to something else."""
    plain = Words.of(sentence[:LONGEST_SENTENCE]).plain
    language = language_of(plain)
    if any(language.opens(key, plain) for key in ("lead", "task", "next", "remember", "standing")):
        return False
    return role_of(Remark(plain, language)) not in (Role.FILLER, Role.RETRACTION) and not plain.endswith(("?", "？"))


def _inline_list(words: Words, language: Language) -> list[Words]:
    """The items of "Our conventions: use tabs, no semicolons, small commits"."""
    colon = pattern(": |：").search(words.plain, 0, LONGEST_SENTENCE)
    if not colon or _announced(words[: colon.end()], language)[0] is not forms.LISTED:
        return []
    return _items(words[colon.end() :], language)


def _items(words: Words, language: Language) -> list[Words]:
    for separator in (_NUMBERED, _COMMAS):
        cuts = [(0, 0), *(found.span() for found in pattern(separator).finditer(words.plain)), (len(words), 0)]
        items = [words[before[1] : after[0]] for before, after in pairwise(cuts) if before[1] < after[0]]
        # A condition, a contrast or a pronoun ties a part to its neighbour, and so may a lone word: "lint, test".
        ties = ["rider", "pointing", "objection", *(("scope", "contrast", "reason") if separator == _COMMAS else ())]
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


def _reminded(quote: str, words: Words) -> list[Part]:
    """What follows "Remember that". Unlike a dictation, it may only recall what happened or who asked for what."""
    plain = words.plain[:LONGEST_SENTENCE]
    language = language_of(quote[:LONGEST_SENTENCE].lower())
    form = form_of(words, language)
    if form and form.live < forms.NEVER and not language.has("past", plain):
        return _told(quote, words, forms.REMEMBER)
    personal = language.has("person", plain[language.skip("possessive", plain) :])
    if personal and language.has("past", plain):
        return []
    is_passing = personal or any(language.has(key, plain) for key in ("past", "trouble", "errand"))
    return _told(quote, words, forms.ASIDE if is_passing else forms.REMEMBER)


def _told(quote: str, words: Words, form: Form) -> list[Part]:
    """What the human said is to be kept. Whatever is amiss with its wording, it is at least a candidate."""
    spans = _with_riders(words.typed) if len(words) > MAX_TEXT else [(0, len(words))]
    return [_told_once(quote, words[start:end], form) for start, end in reversed(spans)]


def _told_once(quote: str, words: Words, form: Form) -> Part:
    language = language_of(words.plain[:LONGEST_SENTENCE])
    remark = Remark(words.plain[:LONGEST_SENTENCE], language)
    # In a dictated sentence, a capital word may be its subject: "OK buttons go on the right".
    if not words.typed[:1].isupper() or form_of(wording.without_lead(words, language), language) in _ORDERS:
        words = wording.without_lead(words, language)
    if len(words) <= LONGEST_SENTENCE:
        words = wording.without_standing(words, language)
    plain = words.plain[:LONGEST_SENTENCE]
    if not any(map(str.isalpha, plain)) or plain.endswith(("?", "？")):
        return remark
    if form is forms.LISTED and any(language.opens(key, remark.plain) for key in ("next", "objection")):
        return remark
    own = form_of(words, language)
    kind: Kind = own.kind if own else "preference" if language.has("negation", plain) else "fact"
    doubts = ("transient", "pointing", *(("hedge", "reported") if form is forms.LISTED else ()))
    doubted = any(language.has(key, plain) for key in doubts)
    return Statement(quote=quote, words=words, language=language, form=form, kind=kind, doubted=doubted)
