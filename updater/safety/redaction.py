"""Takes out what must never be stored or sent: <private> blocks, credentials and home folders."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from updater.safety import credential_cues, credential_sentences, credential_shapes, made_up

PLACEHOLDER = "[redacted]"
_REPLACEMENTS = {"private": "", "secret": PLACEHOLDER, "home": "~"}
# Cutting something out can join its neighbours into a new finding. Only text built to do so needs more passes.
_MAX_PASSES = 6
_MOST_FOLLOWED = 20
# Looking for these is all that most text costs.
_CUES = tuple(credential_cues.CUES | credential_sentences.CUES)
_ASCII_CUES = tuple(filter(str.isascii, _CUES))

_PRIVATE_TAG = r"(?i)<(/?)private(?:\s[^<>]{0,200})?>"
# Chinese and Japanese run on without a space, so their letters are part of a name only before a separator.
_NAME = r"(?:\w[\w.@-]{0,63}+(?=[/\\])|(?a:\w(?:[\w.@-]{0,63}\w)?)(?![À-ỿ])|\w{1,64})"
# Accounts of images and CI runners name nobody, and "~" would point a reader at the wrong folder.
_NOBODY = r"(?!(?:shared|public|default|linuxbrew|runner|node|app|appuser|vscode|jenkins|circleci)(?![\w-]|\.\w))"
_HOME_FOLDER = rf"""(?x) (?=[/\\]|[A-Za-z][:%])
    (?: (?<![A-Za-z0-9_.~/\\)\]}}*-]) | (?<=file://) | (?<=\\[nt]) | (?<=\s-[IL]) | (?<=/@fs) )
    (?: (?i: (?:/?[a-z](?::|%3a) | (?:/mnt|/cygdrive)?/[a-z]) [\\/]{{1,4}} users [\\/]{{1,4}} {_NOBODY} )
        (?: {_NAME} (?:\ (?![a-z])\w[\w.-]{{0,30}}){{1,2}} (?=[\\/]) | {_NAME} \ \w{{1,30}} (?=\\) | {_NAME} (?:~\d)? )
      | (?i: \\\\wsl[\w$.]{{1,12}}\\{_NAME}\\home\\ ) {_NAME}
      | (?: (?:/var|/usr|/export)?/home | (?:/System/Volumes/Data)?/Users ) / (?i:{_NOBODY})
        (?! {_NAME} \.(?:[jt]sx?|html?|vue|php|css)\b ) {_NAME}
    )"""
# Agents name a project's folder after its path, with dashes for slashes.
_FLATTENED_HOME = r"(?<=[/\\])(?:[A-Za-z]-|-)?-(?:Users|home)-\w{1,64}(?=-)"
_HOME_CUES = {_HOME_FOLDER: ("/home/", "/users/", "\\home", "\\users"), _FLATTENED_HOME: ("-home-", "-users-")}


class Finding(NamedTuple):
    kind: Literal["secret", "home", "private"]
    start: int
    end: int


def find(text: str) -> list[Finding]:
    """What `redact` would take out, in order. Overlapping findings become one."""
    # The dotted capital I is the one letter whose lower case is longer, which would shift the positions.
    lower = text.replace("İ", "i").lower()
    cues = set(filter(lower.__contains__, _ASCII_CUES if text.isascii() else _CUES))
    secrets = (
        *credential_shapes.spans(text),
        *credential_cues.spans(text, lower, cues),
        *credential_sentences.spans(text, lower, cues),
        *made_up.sure_spans(text),
    )
    found = [*_private_blocks(text), *_home_folders(text, lower)]
    found += (Finding("secret", *span) for span in (*secrets, *_repeats(text, secrets)))
    merged: list[Finding] = []
    for finding in sorted(found, key=lambda each: (each.start, -each.end)):
        if not merged or finding.start >= merged[-1].end:
            merged.append(finding)
        elif finding.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=finding.end)
    return merged


def redact(text: str) -> str:
    """The text, safe to store and to send. Redacting it again changes nothing."""
    # SQLite and JSON encoders refuse lone surrogates, and a NUL cannot be passed to a program.
    text = text.replace("\0", "")
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    for _ in range(_MAX_PASSES):
        findings = find(text)
        if not findings:
            return text
        pieces, position = [], 0
        for kind, start, end in findings:
            pieces += [text[position:start], _REPLACEMENTS[kind]]
            position = end
        text = "".join(pieces) + text[position:]
    return PLACEHOLDER


def redact_within(value: Any) -> Any:
    """For data in the shape of JSON."""
    if isinstance(value, dict):
        return {name: redact_within(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_within(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def holds_secret(text: str) -> bool:
    """Whether it gives a credential, or did before it was redacted."""
    return PLACEHOLDER in text or any(found.kind == "secret" for found in find(text))


def _repeats(text: str, secrets: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """A password that is named once may stand bare in the next sentence."""
    for value in {text[start:end] for start, end in secrets[:_MOST_FOLLOWED]}:
        if credential_cues.is_password(value):
            yield from (found.span() for found in re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", text))


def _private_blocks(text: str) -> Iterator[Finding]:
    if "<" not in text:
        return
    depth = start = 0
    for tag in re.compile(_PRIVATE_TAG).finditer(text):
        if not tag[1]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield Finding("private", start, tag.end())
    if depth:
        yield Finding("private", start, len(text))


def _home_folders(text: str, lower: str) -> Iterator[Finding]:
    if "/" not in text and "\\" not in text:
        return
    patterns = [pattern for pattern, cues in _HOME_CUES.items() if any(map(lower.__contains__, cues))]
    own = (os.environ.get("HOME") or os.path.expanduser("~")).rstrip("/\\")
    if len(own) > len("C:") and own in text:
        patterns.append(rf"(?<![A-Za-z0-9_.~-]){re.escape(own)}(?![A-Za-z0-9_-]|\.\w)")
    for pattern in patterns:
        for match in re.compile(pattern).finditer(text):
            yield Finding("home", *match.span())
