"""The format of a card file: optional YAML front matter, then the card's text."""

import hashlib
import os
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from updater.cards.model import KINDS, Card
from updater.checks import format
from updater.errors import LearnmdError
from updater.safety.hygiene import visible

MAX_BYTES = 64 * 1024
MAX_FRONT_MATTER = 8 * 1024
# A card is injected whole or not at all, and this is about what one prompt has room for.
MAX_CARD_TEXT = 2000

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.S | re.M)
_DIGEST_LINE = re.compile(r"^exported: (\w+)\n", re.M)
# A blank line, a hard break, or the start of a list item, heading, quote, table row, fence or indented code.
_LAYOUT = re.compile(r"^(?: *(?:$|(?:[-*+•]|\d+[.)]|#+)\s|[>|]|```|~~~)| {4}|\t)|\\$", re.M)
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "": False}
_NARROWERS = {"branch": "branch", "lang": "language", "language": "language", "path": "paths", "paths": "paths"}


def read_text(path: str, limit: int = MAX_BYTES) -> str:
    """Errors here and below are the end of a sentence that starts with the file's name."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > limit:
            raise LearnmdError(f"it is not a regular file of at most {limit // 1024} KiB; shorten or remove it.")
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise LearnmdError("it is not UTF-8; save it as UTF-8.") from None
    except OSError as error:
        raise LearnmdError(f"it cannot be read ({error.strerror}); fix its permissions.") from None


def render(card: Card, cues: Sequence[str]) -> str:
    """The card as a file, with a digest that shows whether anyone edits it later."""
    narrowing = [("branch", card.branch), ("language", card.language), *(("path", glob) for glob in card.paths)]
    scope = [f"{name}:{value}" for name, value in narrowing if value]
    head: dict[str, object] = {"kind": card.kind, "always": card.always, "scope": scope, "cues": list(cues)}
    head |= {"triggers": list(card.triggers), "key": card.key, "guide": card.guide}
    head |= {"checks": format.as_data(card.checks) if card.is_enforced else []}
    front = yaml.safe_dump({name: head[name] for name in head if head[name]}, allow_unicode=True, sort_keys=False)
    before, after = f"---\n{front}", f"---\n{card.text}\n"
    return f"{before}exported: {_digest(before + after)}\n{after}"


def is_as_exported(text: str) -> bool:
    line = _DIGEST_LINE.search(text)
    return line is not None and line[1] == _digest(text[: line.start()] + text[line.end() :])


def _digest(text: str) -> str:
    # A formatter's blank lines and wrapping are no edit.
    return "sha" + hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The front matter, with lower-case keys and every scalar as a string, and the body."""
    match = FRONT_MATTER.match(text)
    if match is None:
        if re.match(r"\s*---[ \t]*\n", text):
            raise LearnmdError("its front matter never ends; close it with a `---` line.")
        return {}, text
    if len(match[1]) > MAX_FRONT_MATTER:
        raise LearnmdError(f"its front matter is over {MAX_FRONT_MATTER // 1024} KiB; shorten it.")
    try:
        head = yaml.load(match[1], yaml.CBaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        cause = getattr(error, "problem", "it cannot be parsed")
        raise LearnmdError(f"its front matter is not valid YAML ({cause}); fix it.") from None
    if not isinstance(head, dict):
        raise LearnmdError("its front matter is not a set of `name: value` lines; fix it.")
    return {name.lower(): value for name, value in head.items()}, text[match.end() :]


def card_fields(head: dict[str, Any], body: str) -> dict[str, Any]:
    text = _body_text(body)
    if not 0 < len(text) <= MAX_CARD_TEXT:
        raise LearnmdError(f"its text has {len(text)} characters; give it between 1 and {MAX_CARD_TEXT}.")
    kind, always = _scalar(head, "kind").lower() or "fact", _scalar(head, "always").lower()
    if kind not in KINDS:
        raise LearnmdError("its `kind` is unknown; use preference or fact.")
    if always not in _SWITCH:
        raise LearnmdError("its `always` is unknown; use true or false.")
    triggers = head.get("triggers", "")
    groups = triggers.values() if isinstance(triggers, dict) else [triggers]
    return {
        "text": text,
        "kind": kind,
        "always": _SWITCH[always],
        "key": _scalar(head, "key"),
        "cues": _strings(head.get("cues", ""), "cues"),
        "triggers": tuple(trigger for group in groups for trigger in _strings(group, "triggers")),
        "checks": format.dump(format.from_data(head.get("checks") or [])),
        "guide": _guide(head),
        **_narrowing(head.get("scope", "")),
    }


def _guide(head: dict[str, Any]) -> str:
    if os.path.isabs(name := _scalar(head, "guide")) or ".." in name.split("/"):
        raise LearnmdError("its `guide` is outside the repository; give a path from the top, such as AGENTS.md.")
    return name


def _body_text(body: str) -> str:
    """One plain paragraph is one line, however it is wrapped. Anything more keeps its lines and their indents."""
    lines = ("\t".join(map(visible, line.split("\t"))).rstrip() for line in body.splitlines())
    text = textwrap.dedent("\n".join(lines)).strip("\n")
    return text if "\n" in text and _LAYOUT.search(text) else plain_line(body)


def _narrowing(scope: object) -> dict[str, Any]:
    """From `branch:release/*`, a list of such, or a mapping. Only the file's folder can make it global."""
    if isinstance(scope, dict):
        entries = [f"{name}:{value}" for name, values in scope.items() for value in _strings(values, "scope")]
    else:
        entries = [entry for entry in _strings(scope, "scope") if entry.lower() not in ("workspace", "global")]
    fields: dict[str, Any] = {"branch": "", "language": "", "paths": ()}
    for entry in entries:
        name, _, value = (piece.strip() for piece in entry.partition(":"))
        field = _NARROWERS.get(name.lower())
        if field is None or not value or (field != "paths" and fields[field]):
            raise LearnmdError("its `scope` is unknown; use one `branch:GLOB`, one `language:NAME` or `path:GLOB`s.")
        fields[field] += (value,) if field == "paths" else value.lower() if field == "language" else value
    return fields


def _scalar(head: dict[str, Any], name: str) -> str:
    if not isinstance(value := head.get(name, ""), str):
        raise LearnmdError(f"its `{name}` is a list or a mapping; give it one value.")
    return plain_line(value)


def _strings(value: object, name: str) -> tuple[str, ...]:
    items = split_list(value) if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise LearnmdError(f"its `{name}` is not a list of plain values; quote each entry.")
    return tuple(filter(None, map(plain_line, items)))


def split_list(text: str) -> list[str]:
    """At commas, except those inside a glob's braces."""
    return re.split(r",(?![^{}]*\})", text)


def plain_line(text: str) -> str:
    return visible(" ".join(text.split())).strip()
