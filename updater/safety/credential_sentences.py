"""Finds the credentials that sentences give, whatever they look like.

A sentence gives one if it names a credential and puts something in the place of its value. What stands there is the
value unless it reads as a description ("is hashed with argon2") or points elsewhere ("is `$DB_PASSWORD`").
"""

import re
from collections.abc import Iterator

from updater.language import phrases
from updater.language.words import is_ordinary, pattern
from updater.safety import made_up
from updater.safety.credential_cues import PASSWORD, PASSWORD_CUES, POINTER, QUOTES, SECRET, is_password

# A password may be several words, and a key is short. What a login gives is a pair, such as "admin / secret".
_NAME = rf"""(?x) (?:
      (?P<password> {PASSWORD} | (?<=\w\ )pass(?:word|code|phrase)s | (?<=seed\ )phrase | (?<=kata\ )sandi
        | (?:(?<=db\ )|(?<=admin\ )|(?<=root\ )|(?<=my\ ))pass )
    | (?P<key> {SECRET} | (?<![a-z])(?:pin(?:[-\ ]?(?:code|number))? | otp | creds | clave | chave)
        | (?:(?<=door\ )|(?<=access\ )|(?<=backup\ )|(?<=recovery\ )|(?<=unlock\ )|(?<=2fa\ )|(?<=otp\ ))codes?
        | токен | пин(?:-?код)? | [密秘]钥 | 令牌 | 暗証番号 | トークン | 토큰
        | (?:(?<=api)|(?<=api[\ -]))(?:キー|키|ключ|schlüssel) )
    | (?P<login> (?<![a-z])(?:(?:log|sign)(?:g?ed|g?ing)?[-\ ]?in(?:to)? | auth(?:enticate)? | unlock(?:ed|s)?
        | ssh | account | credenciales | credenciais) | логин | 账号 )
    ) (?![a-z_а-я])"""
# Each name starts with one of these.
_OTHER_CUES = """phrase sandi key token secret cred pin otp clave chave code log sign auth unlock ssh account
    токен пин ключ логин 密钥 秘钥 令牌 账号 暗証 トークン キー 토큰 키 schlüssel"""
CUES = frozenset((*PASSWORD_CUES, *_OTHER_CUES.split()))
# How far before and after its name a value may reach.
_REACH_BACK, _REACH = 120, 200
# A password may end in "!".
_SENTENCE_END = r"[.?;](?<!\s.)(?=\s|$)|!(?=\s|$)(?! [a-z])|[。！？\n]"
_QUOTED = rf"\**[{QUOTES}]([^{QUOTES}\n]+)[{QUOTES}]"
# A few words after a comma may be more of a passphrase. A longer stretch is another clause.
_CLAUSE_END = r"[,;](?= \S+ \S+ [^\s,]| [\w-]+ ?[:=])|[，；、]| [-–—] "
_PAIR = r"[`\"']?[\w.@+-]+[`\"']?(?: ?/ ?|:)[^\s/]+(?!\S)"
_CHOICE = r"[A-Z][A-Za-z]+ ?/ ?[A-Z][A-Za-z]+\b|(?i:e-?mail|user(?:name)?) ?[/:] ?(?i:pass(?:word)?)\b"
# Not a part of a path, a flag or a name in code.
_WORD = r"(?<![\w/.$@<{=-])[^\W\d_][\w!@#$%^&*]{2,60}+(?![/(=]|[-.:']\w)"
# A word this long is the whole of a key.
_WHOLE_KEY = 30
_SHORTEST_STRAY = 6
_MOST_STRANGE = 2 / 3
_MOST_WORDS_ON_A_LINE = 8


def spans(text: str, lower: str, cues: set[str]) -> Iterator[tuple[int, int]]:
    """`lower` is the text in lower case, and `cues` are those that it holds. Spans come in no order and may overlap."""
    for cue in cues & CUES:
        position = lower.find(cue)
        while position >= 0:
            if name := pattern(_NAME).match(lower, position):
                yield from _around(text, lower, *name.span(), name.lastgroup or "")
            position = lower.find(cue, position + 1)


def _around(text: str, lower: str, start: int, end: int, kind: str) -> Iterator[tuple[int, int]]:
    """The values that go with the name at `start`."""
    if prefix := pattern(r"(?<![\w$])\w+_$").search(lower, max(start - _WHOLE_KEY, 0), start):  # as in DB_PASSWORD
        start = prefix.start()
    first = max(start - _REACH_BACK, 0)
    first = max((stop.end() for stop in pattern(_SENTENCE_END).finditer(text, first, start)), default=first)
    last = _sentence_end(text, end)
    sentence = f"{lower[first:start]}§{lower[end:last]}".replace("’", "'").rstrip("* \r")
    shift = first + end - start - 1  # from a place after the § to its place in the text

    links = [link.end() for link in phrases.pattern("gives", sentence).finditer(sentence)]
    for link_end in links:
        yield from _value_at(text, shift + link_end, kind)
    yield from (word.span() for word in made_up.likely(text, first, last))
    if kind == "login":
        for link in phrases.pattern("logs_in", sentence).finditer(sentence):
            yield from _value_at(text, link.end() + (shift if link.end() > start - first else first), "key")
        return
    if (before := phrases.pattern("given_as", sentence).search(sentence)) and before.start() < start - first:
        yield from _value_before(text, first, first + before.start())
    if kind == "password":
        for link in phrases.pattern("gives_password", sentence).finditer(sentence):
            yield from _value_at(text, shift + link.end(), kind)
        yield from _column_under(text, start)
        yield from _stray_words(text, first, start, last, sentence)
    is_open = any(not sentence[link_end:].strip(":： ") for link_end in links) or text.startswith(("?", "？"), last)
    yield from _value_after(text, last, kind, is_open or _has("announces", sentence))


def _sentence_end(text: str, position: int) -> int:
    stop = pattern(_SENTENCE_END).search(text, position, position + _REACH)
    return stop.start() if stop else min(position + _REACH, len(text))


def _value_at(text: str, position: int, kind: str) -> Iterator[tuple[int, int]]:
    rest = text[position : _sentence_end(text, position)]
    while lead := pattern(r"[ \t:：、,]+|\*\*(?= )").match(rest) or _opens("filler", rest):
        position, rest = position + lead.end(), rest[lead.end() :]
    value = pattern(_CLAUSE_END).split(rest)[0].rstrip()
    if not any(map(str.isalnum, value)):
        return
    if pattern(_PAIR).match(value) and not _points(value):
        if not pattern(_CHOICE).match(value):
            yield position, position + len(value)
    elif kind == "login" or _points(value):
        return
    elif quoted := pattern(_QUOTED).match(rest):
        yield position + quoted.start(1), position + quoted.end(1)
    elif kind == "key" and len(key := value.split()[0]) >= _WHOLE_KEY and key.isascii():
        yield position, position + len(key)
    elif not _opens("describes", value) and (kind == "password" or _is_short(value)):
        yield position, position + len(value) + text.startswith("!", position + len(value))


def _value_before(text: str, first: int, end: int) -> Iterator[tuple[int, int]]:
    """As in "marigold is the password". It reaches back to a verb that offers it, or to the start of its clause."""
    clause = text[first:end].lower()
    start = max((lead.end() for lead in phrases.pattern("offers", clause).finditer(clause)), default=0)
    value = pattern(r"[,:] ").split(text[first + start : end].rstrip())[-1].lstrip(" \t-*+>#")
    if value and not (_points(value) or _opens("describes", value) or _has("no_value", value)):
        end = first + len(text[first:end].rstrip())
        yield end - len(value), end


def _stray_words(text: str, first: int, name: int, last: int, sentence: str) -> Iterator[tuple[int, int]]:
    """However a sentence about a password is built, a word that has no other business in it may be the password."""
    words = [word for word in pattern(_WORD).finditer(text, first, last) if not word.start() <= name < word.end()]
    strange = [word for word in words if not is_ordinary(word[0].lower())]
    # Only English has a list of ordinary words, and a sentence with few of them is not English.
    is_english = len(strange) <= _MOST_STRANGE * len(words)
    may_give = is_english and _has("names_one", sentence) and not _has("negation", sentence.partition("§")[0])
    for word in strange:
        before, after = text[first : word.start()].rstrip(f"{QUOTES} "), text[word.end() : last].lstrip(QUOTES)
        previous = before.rpartition(" ")[2]
        if len(word[0]) >= _SHORTEST_STRAY and is_password(word[0]):
            if not _has("places", previous):
                yield word.span()
        elif may_give and word[0].isalpha() and not _opens("describes", word[0]):
            is_free = _has("offers", previous) if word.start() < name else not _has("places", before)
            if is_free and (not after[:2].strip().isalpha() or _opens("goes_on", after.lstrip())):
                yield word.span()


def _column_under(text: str, name: int) -> Iterator[tuple[int, int]]:
    """The cells of a table's column, if the name is its heading."""
    line = text.rfind("\n", 0, name) + 1
    is_first_row = text.startswith("|", line) and not text.endswith(("|\n", "|\r\n"), 0, line)
    if not (is_first_row and name - line < _REACH and pattern(r"\w+\** *\|").match(text, name)):
        return
    cell = pattern(rf"\n(?:[^|\n]*\|){{{text.count('|', line, name)}}} *([^|\n]*?) *\|")
    while (line := text.find("\n", line + 1)) >= 0 and (row := cell.match(text, line)):
        if any(map(str.isalnum, row[1])) and not (_points(row[1]) or _opens("describes", row[1])):
            yield row.span(1)


def _value_after(text: str, last: int, kind: str, is_announced: bool) -> Iterator[tuple[int, int]]:
    """In the next sentence ("It's marigold"), or by itself after a sentence that announces or asks for it."""
    gap = pattern(r"[.!?;。！？]*\s{0,20}(?:[-*>] |```\w*\n)?").match(text, last)
    start = gap.end() if gap else last
    following = text[start : _sentence_end(text, start)]
    if link := _opens("gives_next", following):
        yield from _value_at(text, start + link.end(), "key")
    elif is_announced:
        is_label = pattern(r":|=(?: |$)").search(following)
        if not (is_label or _has("no_value", following)) and len(following.split()) <= _MOST_WORDS_ON_A_LINE:
            yield from _value_at(text, start, kind)


def _opens(topic: phrases.Topic, text: str) -> re.Match[str] | None:
    return phrases.pattern(topic, text).match(text.replace("İ", "i").replace("’", "'").lower())


def _has(topic: phrases.Topic, text: str) -> bool:
    return bool(phrases.pattern(topic, text).search(text.lower()))


def _points(value: str) -> bool:
    return bool(pattern(POINTER).match(value.split()[0].strip(f"{QUOTES}*,;")))


def _is_short(value: str) -> bool:
    """A word or two, perhaps with the place where they hold: "marigold on staging"."""
    word, _, rest = value.partition(" ")
    is_word = word.isascii() or not pattern(r"[ぁ-ヿ一-鿿가-힣]").match(word)
    return is_word and (" " not in rest or any(map(str.isdigit, word)) or bool(_opens("goes_on", rest)))
