"""The paths, package scripts and make targets that a statement takes to exist."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from updater.language.sentences import WITH_SEMICOLONS, spans

What = Literal["path", "script", "make target"]

# Well above the longest bullets in real files. What follows is not searched.
_MAX_SEARCHED = 10_000

_CODE = re.compile(r"(`+)([^`]+)\1")
_WORD = re.compile(r"[^\s`\"'“”‘’,;=|\u3000-\u303f\uff00-\uff5e]+")
_LOCATION = re.compile(r"(?:#|::|:\d).*")
# Brackets and parentheses are allowed for the route folders of web frameworks; globs and variables are not.
_PATH = re.compile(r"(?:[\w.+\[\]()-][\w.@+\[\]()-]*/)*[\w.+\[\]()-]+/?")
_FILE_NAME = re.compile(r"\.[A-Za-z][\w-]*$|^[A-Z]\w+file$")
_OPTIONS = r"(?:\s+(?:(?:-[CFfw]|--(?:filter|prefix|workspace|dir|cwd))\s+(?!run\b)\S+|-\S+|\d+|\w+=\S*)(?=\s)){0,6}"
_NAME = r"\s+(?P<name>\w(?:[\w:.-]*\w)?)(?=[.:]?(?:[\s`,;)]|$))"
_SCRIPT = re.compile(
    rf"(?<![\w./-])(?P<tool>npm|pnpm|yarn|bun){_OPTIONS}(?P<run>\s+run(?:-script)?{_OPTIONS})?{_NAME}",
)
_MAKE = re.compile(rf"(?:(?<=`)|&& |\b(?:[Rr]un|[Uu]se|with|via) )make{_OPTIONS}{_NAME}")
_BUILT_IN = re.compile(r"add|audit|ci|create|dedupe|deploy|dlx|exec|i|init|install|link|pack|publish|up\w*|version")

# A sentence with one of these may well name something that is absent on purpose.
_EXPLAINS_ABSENCE = re.compile(
    r"""\b(?: removed | deleted | dropped | retired | gone | renamed | replace[sd] | superseded? s? | deprecated
            | obsolete | formerly | previously | used\ to | no\ longer | was | were | not\ exist | missing | absent
            | (?:auto-?)?generated | (?:git-?)?ignored | untracked | optional | planned | not\ yet
            | (?:if|when)\ (?:present|it\ exists) | (?:is|are)\ (?:created|written) | branch | upstream
            | (?:other|another|separate|sibling)\ (?:repo|repository|project)
            | entfernt | gelöscht | supprimée?s? | eliminad[oa]s? | removid[oa]s? | удал[её]н\w* )\b
        | 删除 | 移除 | 废弃 | 生成 | 削除 | 廃止 | 삭제""",
    re.I | re.X,
)
# These only cast doubt on what follows them: in "use `a`, not `b`", `a` must exist.
_DOUBTS_THE_REST = re.compile(
    r"""\b(?: no | not | never | don['’]?t | avoid | without | instead\ of | rather\ than | old | former | legacy
            | (?:re-?)?creates? | generates? | writes? | emits? | produces? | outputs? | delete | remove | moved\ from
            | e\.g | such\ as | for\ example | nicht | nie | kein\w* | jamais | pas | nunca | não | не )\b
        | n['’]t\b | 不 | 禁止 | 勿""",
    re.I | re.X,
)


@dataclass(frozen=True)
class Mention:
    name: str
    what: What
    certain: bool  # written as code and, for a script, in a form that can run nothing else


def mentions(text: str, matters: Callable[[Mention], bool]) -> list[Mention]:
    """Empty unless one of the names `matters`, since reading the sentences around them is the slow part."""
    text = text[:_MAX_SEARCHED]
    found = [*_paths(text), *_commands(text)]
    if not any(matters(mention) for _, _, mention in found):
        return []
    # Words inside names, as in `src/legacy`, say nothing about them.
    masked = list(_CODE.sub(lambda span: "_" * len(span[0]), text))
    for start, end, mention in found:
        if mention.what == "path" and mention.name != "e.g":
            masked[start:end] = "_" * (end - start)
    asserted = list(_asserted("".join(masked)))
    return list(dict.fromkeys(mention for start, _, mention in found if any(start in span for span in asserted)))


def _asserted(text: str) -> Iterator[range]:
    for start, _, end in spans(text, WITH_SEMICOLONS, unless=("e.g",)):
        if not _EXPLAINS_ABSENCE.search(sentence := text[start:end]):
            doubt = _DOUBTS_THE_REST.search(sentence)
            yield range(start, start + doubt.start() if doubt else end)


def _in_code(text: str, at: int) -> bool:
    return text.count("`", 0, at) % 2 == 1


def _paths(text: str) -> Iterator[tuple[int, int, Mention]]:
    for word in _WORD.finditer(text.replace("](", "  ")):
        if word[0].isalpha() and not word[0].endswith("file"):  # most words
            continue
        code = _in_code(text, word.start())
        name = _LOCATION.sub("", word[0])
        name = name if code else re.sub(r"^(?:[(\[]|\*\*(?!/))+|(?:[.:!?)\]]|(?<!/)\*\*)+$", "", name)
        start = word.start() + word[0].find(name)
        path = name.removeprefix("./")
        if _PATH.fullmatch(path) and ".." not in path.replace("[...", "") and ("/" in name or _FILE_NAME.search(name)):
            yield start, start + len(name), Mention(path, "path", code)


def _commands(text: str) -> Iterator[tuple[int, int, Mention]]:
    if not any(tool in text for tool in ("npm", "yarn", "bun", "make")):
        return
    for match in _SCRIPT.finditer(text):
        tool, name = match["tool"], match["name"]
        shorthand = name == "test" if tool == "npm" else tool != "bun" and not _BUILT_IN.fullmatch(name)
        if match["run"] or shorthand:
            # yarn and bun also run files and installed programs.
            certain = bool(match["run"]) and tool in ("npm", "pnpm") and _in_code(text, match.start())
            yield *match.span("name"), Mention(name, "script", certain)
    for match in _MAKE.finditer(text):
        yield *match.span("name"), Mention(match["name"], "make target", _in_code(text, match.start("name")))
