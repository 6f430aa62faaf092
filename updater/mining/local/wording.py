"""Turning the words of a sentence into a bullet."""

from updater.language.words import pattern
from updater.mining.local.languages import Language, english, language_of, skip_punctuation
from updater.mining.local.passages import Words
from updater.safety.hygiene import MAX_TEXT

_CLOSING = " ,;:.!?，；：。！？、…"
# Filler at the end of a sentence is no longer than this.
_TAIL_LENGTH = 30


def rewritten(words: Words, language: Language) -> Words:
    """With slips of typing mended, and a reproach turned into the rule behind it."""
    for key, wording in language.rewrites.items():
        for found in reversed(list(language[key].finditer(words.plain))):
            typed = wording.upper() if words.typed[found.start() : found.end()].isupper() else wording
            words = words[: found.start()] + Words(typed, wording.lower()) + words[found.end() :]
    return words


def without_lead(words: Words, language: Language) -> Words:
    return words[language.skip("lead", words.plain) :]


def without_standing(words: Words, language: Language) -> Words:
    """Leave out "from now on", which a bullet implies."""
    found = language["standing"].search(words.plain)
    if not found:
        return words
    before = words[: len(words.plain[: found.start()].rstrip(" ,"))]
    after = words[skip_punctuation(words.plain, found.end()) :]
    gap = " " if before and after and language.stop == "." else ""
    return before + Words(gap, gap) + (after if before else without_lead(after, language))


def without_lead_in(text: str) -> str:
    """A dictated rule without the "From now on" that opens it, and otherwise as it was typed."""
    words = Words.of(text)
    language = language_of(words.plain)
    rule = words[language.skip("standing", words.plain) :]
    return capitalised(rule.typed) if 0 < len(rule) < len(words) else text


def without_request(words: Words, language: Language) -> Words:
    """Leave out a request or a question that is tacked on to a rule."""
    for comma in pattern(r"[,;] (?:and |so )?|，| and (?=now|then)| [-–—] ").finditer(words.plain):
        before, after = words.plain[: comma.start()], words.plain[comma.end() :]
        # What follows a condition or a prohibition completes it: "If it fails, fix it", "Don't skip it, fix it".
        completes = language.opens("scope", before) or language.has("negation", before)
        is_rule = not language.opens("task", before) and not language["standing"].fullmatch(before)
        turns = any(language.opens(key, after) for key in ("next", "reproach", "question", "ahead"))
        if is_rule and (turns or (language.opens("task", after) and not completes)):
            return words if language.has("standing", after) else words[: comma.start()]
    return words


def without_tail(words: Words, language: Language) -> Words:
    """Leave out closing punctuation and filler."""
    while True:
        end = len(words.plain.rstrip(_CLOSING))
        if pattern(r"(?<!\S)[a-z-]+ \.$").search(words.typed[: end + 2]):  # the argument of "git add ."
            return words[: end + 2]
        tails = language["tail"].finditer(words.plain, max(end - _TAIL_LENGTH, 0))
        tail = next((found for found in tails if found.end() == end), None)
        if not tail:
            return words[:end]
        words = words[: tail.start()]


def bullet(words: Words, language: Language, dictated: bool) -> str:
    """With a capital and a full stop, and cut to length. What was dictated as a bullet stays as it is."""
    text = capitalised(words.typed)
    if len(text) > MAX_TEXT:
        return _shortened(text)
    finished = text.endswith(tuple(_CLOSING)) or len(text) == MAX_TEXT or (dictated and text == words.typed)
    return text if finished else text + language.stop


def capitalised(text: str) -> str:
    first = text.partition(" ")[0].rstrip(",:")
    is_word = pattern(r"[a-zà-ỿ]+(?:['’][a-zà-ÿ]+)?").fullmatch(first) and first.islower()
    # Some tools, such as make, are known only by their place in a command.
    is_tool = english()["tool"].match(f"run {text}", len("run "))
    return text[0].upper() + text[1:] if is_word and not is_tool else text


def _shortened(text: str) -> str:
    """The start of a text that is too long for a bullet, marked as cut."""
    start = text[: MAX_TEXT - 1]
    if start.count("`") % 2:
        start = start.rpartition("`")[0]
    return (start.rpartition(" ")[0] if " " in start[MAX_TEXT // 2 :] else start).rstrip(_CLOSING) + "…"
