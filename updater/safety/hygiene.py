"""Keeps a bullet one line of plain, visible text that no agent or renderer will treat as anything more."""

import re
import unicodedata

from updater.safety import redaction

MAX_TEXT = 240

CODE_SPAN = re.compile(r"(?<![`\\])(`{1,8})(?!`)(.{1,1000}?)(?<!`)\1(?!`)")
_LIST_MARKERS = re.compile(r"(?:(?:[-*+•‣◦–—]|\d{1,3}[.)]|\[[ xX]\])(?: |$)|[•・>] ?)*+")
_TAG = (
    r"(?:(?<![\w.\\])[A-Za-z_][\w.]{0,60})?</?(?!https?://)[A-Za-z][^<>`]{0,200}+(?:<[^<>`]{0,200}+>[^<>`]{0,200}+)?>"
)
_IMPORT = r"(?<![A-Za-z0-9/@.+-])@(?:[\w~/-]|\.{1,2}[\w/])(?:[\w./~@*\\:-]*[\w/*])?"
_ACTIVE = re.compile(f"{_TAG}|{_IMPORT}", re.ASCII)
_NAME = re.compile(r"(?a)(?<![^\s(\[\"'])[\w.~/*-]*[\w/*](?![^\s)\]\"'.,;:!?])")
_EMPHASIS = re.compile(r"(?<![\w*/])(\*\*?|_)[^\W_][^*_]{0,200}+(?<![\s/])\1(?![\w*/]|\.\w)")
_EMPHATIC_MARK = re.compile(r"\*|(?<![^\W_])_|_(?![^\W_])")
_URL = re.compile(r"(?i)(?:(?<![a-z])[a-z][a-z0-9+]{1,15}://|(?<![a-z0-9./])www\.)[^\s<>\"`　-〿＀-￯]+")
_PATH_LIKE = re.compile(r"(?a)[\w@~.*/\\$-]+(?::\\[\w.\\-]+)?")
_FILE = re.compile(
    r".*\w\.(?:[cm]?[jt]sx?|py|rs|go|rb|java|kt|swift|php|cs|cpp|sh|ps1|sql|mdx?|txt|json|ya?ml|toml|ini|cfg|conf|xml"
    r"|html|s?css|lock|env|tf|vue|proto|csv)|\.[a-z][\w.-]+"
)
_PRODUCT = re.compile(r"(?:[A-Z]\w*|node|next|vue|nuxt|three|express)\.js")
_FOLDERS = re.compile(r"(?:src|lib|apps?|docs?|tests?|packages|scripts|internal|cmd|pkg|config|bin|tools|crates)/\w")
_LEADING_BLOCKS = (
    (re.compile(r"#{1,6}(?:\s|$)"), "is a heading"),
    (re.compile(r">|(?:[-*+]|\d{1,9}[.)])\s"), "starts with a list or quote marker"),
    (re.compile(r"```|~~~"), "opens a code fence"),
    (re.compile(r"\[[^\]]+\]:\s*\S+(?: [\"'(].*)?$"), "is a link definition"),
)
_MARKUP = (
    (re.compile(r"<[!?]|</?(?!https?://)[A-Za-z][\w-]*+(?:[\s/>]|$)"), "holds HTML or a comment"),
    (re.compile(r"(?<![A-Za-z0-9/@.+-])@[\w~/.-]"), "holds an @import"),
    (re.compile(r"!\["), "holds an image"),
    (re.compile(r"&#[xX]?[\da-fA-F]+;"), "holds an HTML character reference"),
    (re.compile(r"```"), "opens a code fence"),
)

_JOINERS = "\u200c\u200d"
_PRESENTATION_SELECTORS = "\ufe0e\ufe0f"
# Letters and marks that draw nothing: fillers, the blank Braille cell and the selectors that can smuggle bytes.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0000-\U000e0fff]"
)
_JOINING = re.compile("[\u0600-\u0dff\u1000-\u109f\u1780-\u17ff\u2190-\u2bff\U0001f000-\U0001faff]")


def tidy(text: str) -> str:
    """The text as one visible line, with whatever an agent would import or a renderer hide put in code spans."""
    line = " ".join(visible(" ".join(text.split())).split())
    if markers := _LIST_MARKERS.match(line):
        line = line[markers.end() :].lstrip()
    pieces, position = [], 0
    for span in CODE_SPAN.finditer(line):
        pieces += [_quote_active(line[position : span.start()]), span[0]]
        position = span.end()
    return _join([*pieces, _quote_active(line[position:])])


def as_bullet(text: str) -> str:
    """Tidy, with code spans around the names that a formatter would take for emphasis, such as `__init__.py`."""
    text = tidy(text)
    if len(text) > MAX_TEXT or "`" in CODE_SPAN.sub("", text):  # a new span would pair up with a stray backtick
        return text
    prose = _EMPHASIS.sub(_blanked, CODE_SPAN.sub(_blanked, text))
    for name in reversed(list(_NAME.finditer(prose))):
        if any(map(str.isalpha, name[0])) and _EMPHATIC_MARK.search(name[0]):
            text = f"{text[: name.start()]}`{name[0]}`{text[name.end() :]}"
    return text


def _blanked(span: re.Match[str]) -> str:
    return "`" * len(span[0])


def defect(text: str) -> str:
    """Why this cannot be a bullet that we write, to follow "it"; empty if it can."""
    if len(text) > MAX_TEXT:
        return f"is longer than {MAX_TEXT} characters"
    if not any(map(str.isalnum, text)):
        return "is empty"
    if len(text.splitlines()) > 1 or "\n" in text:
        return "spans several lines"
    if visible(text) != text:
        return "holds invisible characters"
    prose = CODE_SPAN.sub(" ", text)
    # A stray backtick, or one in a link's address, may pair differently in a real parser: trust no span then.
    if "`" in prose or re.search(r"\]\([^)]*`", text):
        prose = text
    for pattern, reason in _LEADING_BLOCKS:
        if pattern.match(text.lstrip()):
            return reason
    for pattern, reason in _MARKUP:
        if pattern.search(prose):
            return reason
    if redaction.PLACEHOLDER in text or any(found.kind != "home" for found in redaction.find(text)):
        return "holds a secret"
    return ""


def literals(text: str) -> list[str]:
    """The code spans, URLs and paths in a bullet, each once."""
    spans = [span[2].strip() for span in CODE_SPAN.finditer(text)]
    prose = CODE_SPAN.sub(" ", text)
    words = (word.strip("*").rstrip(".") for word in _PATH_LIKE.findall(_URL.sub(" ", prose)))
    return list(dict.fromkeys(filter(None, [*spans, *urls(prose), *filter(_is_path, words)])))


def urls(text: str) -> list[str]:
    """The URLs in a text, each once, without the punctuation of the sentence around them."""
    found = (url for match in _URL.findall(text.replace("](", " ")) if (url := match.rstrip(".,;:!?)]'*”’")))
    return list(dict.fromkeys(found))


def visible(text: str) -> str:
    """The text without control, formatting and blank characters, except where a script or an emoji needs one."""
    if text.isascii() and text.isprintable():
        return text
    kept: list[str] = []
    for char in text:
        if char in _JOINERS:
            base = "".join(kept[-2:]).rstrip(_PRESENTATION_SELECTORS)[-1:]
            shown = bool(_JOINING.match(base))
        elif char in _PRESENTATION_SELECTORS:
            shown = bool(kept) and (unicodedata.category(kept[-1]) in ("So", "Sm") or kept[-1] in "0123456789#*‼⁉ℹ")
        else:
            shown = unicodedata.category(char) not in ("Cc", "Cf", "Cs", "Co", "Zl", "Zp") and not _BLANK.match(char)
        if shown:
            kept.append(char)
    return "".join(kept)


def _quote_active(prose: str) -> str:
    # Near a stray backtick or after a backslash a new span would pair up wrongly; `defect` then refuses the text.
    if any(mark in prose for mark in ("`", "\\<", "\\@")):
        return prose
    return _ACTIVE.sub(r"`\g<0>`", prose).replace("``", "")


def _join(pieces: list[str]) -> str:
    """Keeps neighbouring code spans apart, as their backticks would otherwise merge."""
    pieces = [piece for piece in pieces if piece]
    return "".join(
        f" {piece}" if index and piece[0] == pieces[index - 1][-1] == "`" else piece
        for index, piece in enumerate(pieces)
    )


def _is_path(word: str) -> bool:
    """Tells "src/app" and "setup.py" from "and/or", "CI/CD" and "Next.js"."""
    if not any(map(str.isalpha, word)) or any(_PRODUCT.fullmatch(part) for part in word.split("/")[:1]):
        return False
    rooted = word.startswith(("/", "./", "../", "~/", "@")) or word.endswith("/") or "\\" in word
    return bool(rooted or _FILE.fullmatch(word) or _FOLDERS.match(word) or (word[0] == "." and "/" in word))
