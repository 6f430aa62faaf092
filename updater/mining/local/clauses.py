"""Finding a statement in one sentence, by the form of its clauses."""

from collections.abc import Iterator
from dataclasses import replace

from updater.language.words import pattern
from updater.mining.local import forms, wording
from updater.mining.local.forms import Form
from updater.mining.local.languages import Language, language_of
from updater.mining.local.passages import Words
from updater.mining.local.statement import LONGEST_SENTENCE, Statement

_MOST_CLAUSES = 8
# Fewer characters of unspaced script than this are one word.
_SHORTEST_UNSPACED = 4


def form_of(words: Words, language: Language) -> Form | None:
    plain = words.plain[:LONGEST_SENTENCE]
    return next((form for form in forms.FORMS if language.opens(form.name, plain)), None)


def in_sentence(quote: str, words: Words, language: Language) -> Statement | None:
    """The clause with the strongest form, and the rest of the sentence from there."""
    words = wording.without_request(words[:LONGEST_SENTENCE], language)
    if language.has("false_friend", words.plain) or _asks(quote, words, language):
        return None
    if language.has("transient", wording.without_standing(words, language).plain):
        return None
    found = [
        (statement, words.plain[:opening])
        for opening, start, end in _clauses(words.plain, language)
        if (statement := _at_clause(quote, words[opening:], slice(start - opening, end - opening), language))
    ]
    if not found:
        return None
    best, skipped = min(found, key=lambda pair: _rank(pair[0].form))
    first, before_first = found[0]
    if best.form is forms.ORDER and skipped:
        return None
    if not before_first and first.form.alone < forms.NEVER:
        # Starting later would cut a rule in two.
        best, skipped = replace(first, form=best.form, doubted=first.doubted or best.doubted), ""
    doubts = ("reported",) if best.form is forms.STACK else ("reported", "product")
    doubted = language.has("hedge", words.plain) or any(language.has(key, skipped) for key in doubts)
    embedded = bool(skipped) and not language.opens("reaction", skipped)
    return replace(best, doubted=best.doubted or doubted, embedded=embedded)


def _rank(form: Form) -> tuple[int, int, bool]:
    """Strongest first. A personal clause wins a tie, which keeps the whole bullet private."""
    return form.live, form.candidate, form is not forms.PERSONAL


def is_question(sentence: str) -> bool:
    words = Words.of(sentence[-LONGEST_SENTENCE:])
    language = language_of(words.plain)
    return _asks(sentence, _bare(words, language), language) and _asks(sentence, words, language)


def _asks(quote: str, words: Words, language: Language) -> bool:
    """Whether it is a real question, and not a polite rule or a rule with "ok?" after it."""
    if language.has("question", words.plain):
        return True
    if not words.plain.rstrip("!. ").endswith(("?", "？")):
        return False
    lasting = language.has("standing", words.plain) or language.opens("always", words.plain)
    return not (lasting and language.has("request", quote.lower())) and not language.has("tag", words.plain)


def _clauses(plain: str, language: Language) -> Iterator[tuple[int, int, int]]:
    """For each clause, where its bullet would open (at the conditions before it), and where it starts and ends."""
    joints = [found.end() for found in language["joint"].finditer(plain)][:_MOST_CLAUSES]
    starts = [0, *(language.skip("lead", plain, joint) for joint in joints)]
    condition = None
    for start, end in zip(starts, [*joints, len(plain)], strict=True):
        yield (start if condition is None else condition), start, max(start, end)
        opens_scope = language.opens("scope", plain[start:end]) or language["standing"].fullmatch(
            plain[start:end].strip(" ,，")
        )
        if condition is None and opens_scope:
            condition = start


def _at_clause(quote: str, words: Words, clause: slice, language: Language) -> Statement | None:
    # "From now on" governs its own clause and those after it, not a complaint that comes before.
    standing = language.has("standing", words.plain[: clause.stop]) or language.has("standing", _last_phrase(words))
    aside = language.skip("aside", words.plain)
    form = form_of(_bare(words[max(clause.start, aside) :], language), language)
    bullet = wording.without_tail(_bare(words[aside:], language), language)
    if form is forms.PERSONAL and language.has("trouble", bullet.plain):
        # "I'm on Windows and the script fails"
        found = language["personal"].match(bullet.plain)
        bullet = bullet[: found.end() if found else 0]
    kind = form.kind if form else "fact"
    is_report = kind == "fact" and language.has("trouble", bullet.plain)
    is_request = form is forms.ORDER and (clause.start > 0 or language.opens("task", bullet.plain))
    if (is_report or is_request) and not (aside or standing):
        return None
    # A statement that is no order may be news: "From now on the button is blue".
    doubted = standing and form is None
    if standing:
        form = forms.STANDING
    elif (aside or language.has("reminder", words.plain)) and (not form or form.live > forms.TOOL):
        form = forms.REMINDER if form and form.alone < forms.NEVER else forms.ASIDE
    if not form or not (" " in bullet.plain or (language.stop != "." and len(bullet) >= _SHORTEST_UNSPACED)):
        return None
    return Statement(quote=quote, words=bullet, language=language, form=form, kind=kind, doubted=doubted)


def _last_phrase(words: Words) -> str:
    """What follows the comma in "Use tabs, from now on"."""
    parts = words.plain.split(", ")
    return parts[-1] if len(parts) == 2 and pattern(r"(?:\S+ ){0,2}\S+").fullmatch(parts[-1]) else ""


def _bare(words: Words, language: Language) -> Words:
    """Without what only frames a rule."""
    bare = wording.without_lead(wording.without_standing(words, language), language)
    if len(bare) < len(words):
        bare = wording.without_lead(bare[language.skip("request", bare.plain) :], language)
    return bare
