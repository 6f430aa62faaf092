"""What the text after `/learn` is: a rule, a request to learn, a command, or none of these for sure. Pure."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from updater.language.prompts import is_acknowledgement, is_own_command
from updater.language.words import is_everyday, terms
from updater.mining.local import forms, wording
from updater.mining.local.clauses import form_of, is_question
from updater.mining.local.languages import Language, english, language_of, languages
from updater.mining.local.passages import Words
from updater.mining.local.reading import statements
from updater.mining.local.statement import LONGEST_SENTENCE

Kind = Literal[
    "rule",
    "doubtful",
    "learn",
    "help",
    "forget",
    "undo",
    "why",
    "list",
    "review",
    "yes",
    "no",
    "enforce",
    "enforce off",
    "allow",
]

# A lone word is meant as a subcommand, and so are options with their values. Some scripts have no spaces.
_WORD_OR_OPTIONS = re.compile(r"[\w?-]+[.!]?|--?[a-z][\w=-]*(\s+\S+)?(\s+--?[a-z][\w=-]*(\s+[^-\s]\S*)?)*", re.A)
# Unlike the start of "2-space indents" or "3rd party code".
_NUMBER = re.compile(r"[#-]?\d+(?!\w|-[a-z])|all$")
_ENFORCE = re.compile(
    r"(?:(?P<stop>unenforce|stop\s+enforcing)|enforce(?:\s+on|(?P<off>\s+(?:--)?off))?)(?::?\s|[.!]?$)"
    r"(?P<rule>.*?)(?P<last>\s(?:--)?off)?",
    re.I | re.S,
)
_JUST_ONCE = ("once", "it", "this", "that", "time")
_TOPICS = ("craft", "tool", "practice")


@dataclass(frozen=True)
class Intent:
    kind: Kind
    argument: str = ""  # a command's numbers, or its description of a rule
    text: str = ""  # as it was typed, less the "that" of "/learn that we use pnpm"


def intent_of(text: str) -> Intent:
    if lead_in := english()["learn_that"].match(text[:LONGEST_SENTENCE].lower()):
        text = text[lead_in.end() :].lstrip()
    return replace(_read(text), text=text)


def _read(text: str) -> Intent:
    words = Words.of(text[:LONGEST_SENTENCE])
    if not words or (is_own_command(first := words.plain.split()[0]) and first[0] in "/$"):
        return Intent("help" if text.strip() else "learn")
    if answer := _answer(words):
        return answer
    if found := _ENFORCE.fullmatch(text[:LONGEST_SENTENCE]):
        return Intent(
            "enforce off" if found["stop"] or found["off"] or found["last"] else "enforce", found["rule"].strip()
        )
    bare = _without_courtesies(words)
    if command := _command(bare):
        return command
    if _WORD_OR_OPTIONS.fullmatch(text) or is_acknowledgement(text):
        return Intent("help")
    if any(language["learn_request"].fullmatch(bare.plain) for language in languages().values()):
        # Unless it says "can you", "anything from today?" only asks.
        asks = words.plain.endswith(("?", "？")) and not english().has("request", words.plain)
        return Intent("help" if asks else "learn")
    if is_question(words.typed) and words.plain.endswith(("?", "？")):
        return Intent("help")
    if _is_statement(words, bare):
        return Intent("rule")
    if _names_the_talk(words, bare):
        return Intent("learn")
    return Intent("doubtful" if terms(bare.typed) else "help")


def is_whole_rule(text: str) -> bool:
    """Whatever command it may also be. It needs a verb or a rule's form, unlike the rest of "Enforce strict typing"."""
    words = Words.of(text[:LONGEST_SENTENCE])
    if not words or is_question(words.typed) or not _is_statement(words, bare := _without_courtesies(words)):
        return False
    language = language_of(words.plain)
    return bool(form_of(bare, language) or any(statements(words.typed)) or language.has("finite", bare.plain))


def subject_to_drop(text: str) -> str:
    """What follows a verb such as "remove", which may open a rule or be said of one. Empty if there is no such verb."""
    words = _without_courtesies(Words.of(text[:LONGEST_SENTENCE]))
    return _description(words, english()) if english().has("drops", words.plain) else ""


def _answer(words: Words) -> Intent | None:
    """`no` also opens rules, and `yes` never does."""
    first, rest = _first_word(wording.without_tail(words, english()))
    if first == "yes":
        return Intent("yes", rest.plain)
    return Intent("no", rest.plain) if first == "no" and (not rest or _NUMBER.match(rest.plain)) else None


def _command(words: Words) -> Intent | None:
    """`list`, `review` and `undo` also open rules, so they are commands only if they are said of nothing else."""
    en, (first, rest) = english(), _first_word(words)
    if first in ("forget", "unlearn"):
        return Intent("forget", _description(words, en))
    if first == "allow":
        return Intent("allow", " ".join(word for word in rest.plain.rstrip(".!").split() if word not in _JUST_ONCE))
    if first == "why":
        return Intent("why", _description(rest, en))
    if first == "undo" and (not rest or en["last_change"].fullmatch(rest.plain)):
        return Intent("undo")
    is_of_rules = not rest or en["all_rules"].fullmatch(rest.plain) or en["pending"].fullmatch(rest.plain)
    if first in ("list", "show", "review") and is_of_rules:
        return Intent("review" if first == "review" or en.has("pending", rest.plain) else "list")
    for language in languages().values():
        if language.has("drops", words.plain) and language.has("a_rule", words.plain):
            return Intent("forget", _description(words, language))
    return None


def _is_statement(words: Words, bare: Words) -> bool:
    """A rule stands by itself, and is about something other than this conversation."""
    language, plain = language_of(words.plain), bare.plain
    found = [each.form for each in statements(words.typed)]
    if any(each.has("about_us", plain) for each in languages().values()):
        return forms.REMEMBER in found  # "New rule: ..."
    if _points_elsewhere(plain, language):
        return False
    if any(form is not forms.ASIDE for form in found):
        return True
    if language.opens("fragment", plain) or language.opens("one_off", plain) or language.has("false_friend", plain):
        return False
    # What is left has no form that the miner knows, as is usual for a terse rule. It may not lean on the moment.
    leans = _asks(plain, language) or language.has("deictic", words.plain)
    return not leans and _is_terse_rule(words, bare, language)


def _is_terse_rule(words: Words, bare: Words, language: Language) -> bool:
    """It has to name something of the work, or say something of a subject. An order has to say when it holds."""
    plain, subject = bare.plain, [term for term in terms(bare.typed) if any(map(str.isalpha, term))]
    is_technical = "`" in plain or any(language.names(topic, plain) for topic in _TOPICS)
    if language is english() and form_of(bare, language) is forms.ORDER and not language.opens("negation", plain):
        return language.has("contrast", plain) or (is_technical and language.has("scope", plain))
    if is_technical:
        return len(subject) > 1 or not language.opens("verb", plain)
    is_ban = language.has("negation", words.plain)
    has_verb = language.has("finite", plain.partition(" ")[2]) or words.typed.endswith((language.stop, "."))
    return (is_ban or has_verb) and len(subject) + is_ban > 1 and not all(map(is_everyday, subject))


def _asks(plain: str, language: Language) -> bool:
    """Without a question mark, in any clause."""
    clauses = re.split("[,;] ", plain)
    asks = language.opens("inverted", plain) or any(language.has("question", clause) for clause in clauses)
    return asks and not language.has("duty", plain)


def _names_the_talk(words: Words, bare: Words) -> bool:
    """What is no statement and points to the conversation asks to learn from it, unless it forbids or asks."""
    en = english()
    wavers = _asks(bare.plain, en) or en.has("negation", words.plain) or en.has("drops", bare.plain)
    return en.has("our_talk", bare.plain) and not wavers


def _points_elsewhere(plain: str, language: Language) -> bool:
    """Whether it has an "it" or a "that" with nothing before it to stand for: "never do that", "turn it off"."""
    for found in language["dangling"].finditer(plain):
        before = plain[: found.end()].rpartition(" ")[0] if language.stop == "." else plain[: found.start()]
        if len(terms(before)) < 2 and not any(language.names(topic, before) for topic in _TOPICS):
            return True
    return False


def _without_courtesies(words: Words) -> Words:
    language = language_of(words.plain)
    words = wording.without_tail(wording.without_lead(words, language), language)
    return wording.without_lead(words[language.skip("request", words.plain) :], language)


def _first_word(words: Words) -> tuple[str, Words]:
    found = re.match(r"([a-z]+)(?:[,:]? |$)", words.plain)
    return (found[1], words[found.end() :]) if found else ("", words)


def _description(words: Words, language: Language) -> str:
    """The words that tell which rule is meant: of "delete the rule about German", the last."""
    for key in "drops", "a_rule", "rule_filler":
        for found in reversed(list(language[key].finditer(words.plain))):
            words = words[: found.start()] + words[found.end() :]
        words = Words.of(words.typed)
    return words.typed.strip("\"'“”「」«» ")
