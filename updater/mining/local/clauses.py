"""Finding a statement in one sentence, by the form of its clauses."""

from collections.abc import Iterator
from dataclasses import replace

from updater.language.words import pattern
from updater.mining.local import forms, wording
from updater.mining.local.forms import Form
from updater.mining.local.languages import Language, language_of
from updater.mining.local.passages import Words
from updater.mining.local.statement import LONGEST_SENTENCE, Part, Remark, Statement

COLON = r":(?:\s(?!`x+`\W*$)|$)|：|(?<=[^\x00-\x7f]):"
_MOST_CLAUSES = 8
# Fewer characters of unspaced script than this are one word.
_SHORTEST_UNSPACED = 4


def form_of(words: Words, language: Language) -> Form | None:
    plain = words.plain[:LONGEST_SENTENCE]
    return next((form for form in forms.FORMS if language.opens(form.name, plain)), None)


def in_sentence(quote: str, sentence: Words, language: Language) -> list[Part]:
    """Its statement, with what comes before and after that. Empty if it holds none."""
    sentence = sentence[:LONGEST_SENTENCE]
    words = wording.without_request(sentence, language)
    if language.has("false_friend", words.plain) or _asks(quote, words, language):
        return []
    if language.has("transient", wording.without_standing(words, language).plain):
        return []
    found = [
        (statement, opening)
        for opening, start, end in _clauses(words.plain, language)
        if (statement := _at_clause(quote, words[opening:], slice(start - opening, end - opening), language))
    ]
    if not found:
        return []
    best, opening = min(found, key=lambda pair: _rank(pair[0].form))
    first, first_opening = found[0]
    if not first_opening and first.form.alone < forms.NEVER:
        # Starting later would cut a rule in two.
        best, opening = replace(first, form=best.form, doubted=first.doubted or best.doubted), 0
    if language.has("dangling", best.words.plain) or language.has("mention", best.words.plain):
        return []
    before, after = words.plain[:opening], sentence.plain[len(words) :].lstrip(",;，-–— ")
    doubted = best.doubted or language.has("hedge", words.plain) or not _is_one_thought(best.words, language)
    # What leads up to a rule shows whose it is only if it complains, or ends in a "please".
    led_up = language.has("trouble", before) or any(language.opens(key, before) for key in ("reproach", "task"))
    led_up |= language.has("polite", before)
    return [
        *([Remark(before, language)] if before else []),
        replace(best, doubted=doubted, voiced=best.voiced or led_up),
        *([Remark(after, language)] if after else []),
    ]


def _rank(form: Form) -> tuple[int, int, bool]:
    """Strongest first. A personal clause wins a tie, which keeps the whole bullet private."""
    return form.live, form.candidate, form is not forms.PERSONAL


def _is_one_thought(words: Words, language: Language) -> bool:
    """Whether every later clause goes on with the rule, and none is a comment on it."""
    if language.has("reported", words.plain) or pattern(COLON).search(words.plain):
        return False
    cuts = [found.start() for found in language["joint"].finditer(words.plain)]
    cuts += [found.start() for found in pattern(r" \(|（").finditer(words.plain)]
    return all(_goes_on(words[cut:], words.plain[:cut], language) for cut in sorted(cuts)[:_MOST_CLAUSES])


def _goes_on(rest: Words, before: str, language: Language) -> bool:
    rest = rest[len(rest) - len(rest.plain.lstrip(" ,;.，；、(（-–—>")) :]
    if any(language.opens(key, rest.plain) for key in ("contrast", "rider", "reason")):
        return True
    if language.opens("objection", rest.plain):
        return False
    # "Never log passwords, tokens or keys": the rest of a list, which names things and speaks of nobody.
    names = not any(language.has(key, " ".join(rest.plain.split()[:3])) for key in ("person", "pronoun", "past"))
    if names and (language.has("conjunction", rest.plain) or language["tool"].fullmatch(rest.plain.rstrip(")）"))):
        return True
    completes = language.opens("scope", before) and not language["joint"].search(before)
    return completes or language.opens("scope", rest.plain) or bool(form_of(_bare(rest, language), language))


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
        clause = plain[start:end]
        if condition is None and (
            language.opens("scope", clause) or language["standing"].fullmatch(clause.strip(" ,，"))
        ):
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
    if (is_report or form is forms.ORDER) and not (aside or standing):
        return None
    # A statement that is no order may be news: "From now on the button is blue".
    doubted = (standing and form is None) or not limits_the_work(words[aside : clause.start], language)
    if standing:
        form = forms.STANDING
    elif aside and (not form or form.alone > forms.TOOL):
        form = forms.ASIDE
    if not form or not (" " in bullet.plain or (language.stop != "." and len(bullet) >= _SHORTEST_UNSPACED)):
        return None
    voiced = standing or bool(aside) or form is forms.PERSONAL or language.opens("person", bullet.plain)
    return Statement(quote=quote, words=bullet, language=language, form=form, kind=kind, doubted=doubted, voiced=voiced)


def limits_the_work(condition: Words, language: Language) -> bool:
    """Whether what stands before a rule says where it holds ("For shell scripts"), and not whose it is."""
    plain = _bare(condition, language).plain
    return not plain or any(language.names(key, plain) for key in ("here", "craft", "tool", "practice"))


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
