"""Editing JSON by splicing its text, since writing it out again would lose the user's layout."""

import json
import re
from typing import Any, NamedTuple

from updater.agents.wiring.document import Document, Keys

_STRING = r'("(?:[^"\\]|\\.)*+")'
_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?\*/", re.S)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])", re.S)
_TOKEN = re.compile(r"[^\s,:]")
_INDENT = re.compile(r"\n([ \t]+)\S")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    start: int
    value: int
    end: int


class JsonDocument(Document):
    def __init__(self, text: str, comments: bool = False) -> None:
        """`comments` also allows a comma after the last member."""
        self._comments = comments
        super().__init__(text if text.strip() else "{}\n")

    def _parse(self, text: str) -> dict[str, Any]:
        # Both copies keep every offset of the text.
        self._bare = _blank(_COMMENT, text) if self._comments else text
        self._strict = _blank(_LAST_COMMA, self._bare) if self._comments else text
        data = json.loads(self._strict)
        if not isinstance(data, dict):
            raise ValueError("it does not hold a JSON object")
        return data

    def _with(self, keys: Keys, value: Any) -> str:
        text = self.text
        opening, members, closing = self._container(keys[:-1])
        spread = "\n" in text[opening:closing] if members else "\n" in text.strip() or not self.data
        if old := members.get(keys[-1]):
            return text[: old.value] + self._render(value, self._margin(old.start), spread) + text[old.end :]
        last = max(members.values(), default=None)
        margin = self._margin(last.start) if last else self._margin(opening) + self._indent()
        label = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
        item = (margin if spread else " " if last else "") + label + self._render(value, margin, spread)
        end = len(text[:closing].rstrip())
        if last is None:
            return text[:end] + item + (self._margin(opening) if spread else "") + text[closing:]
        if "," in self._bare[last.end : closing]:
            return f"{text[:end]}{item},{text[end:]}"
        return f"{text[: last.end]},{text[last.end : end]}{item}{text[end:]}"

    def _without(self, keys: Keys) -> str:
        text = self.text
        opening, members, closing = self._container(keys[:-1])
        member = members[keys[-1]]
        start = len(text[: member.start].rstrip())
        if (comma := self._bare.find(",", member.end, self._next(member.end))) >= 0:
            return text[:start] + text[member.end : comma] + text[comma + 1 :]
        if (comma := self._bare.rfind(",", opening, start)) >= 0:
            return text[:comma] + text[comma + 1 : start] + text[member.end :]
        return text[:start] + text[member.end if start > opening + 1 else closing :]

    def _container(self, keys: Keys) -> tuple[int, dict[str | int, _Member], int]:
        """Where the object or list at `keys` opens, its members, and where it closes."""
        opening = self._container(keys[:-1])[1][keys[-1]].value if keys else self._next(0)
        members: dict[str | int, _Member] = {}
        start = self._next(opening + 1)
        while self._strict[start] not in "]}":
            key, value = len(members), start
            if self._strict[opening] == "{":
                key, end = _DECODER.raw_decode(self._strict, start)
                value = self._next(end)
            members[key] = _Member(start, value, _DECODER.raw_decode(self._strict, value)[1])
            start = self._next(members[key].end)
        return opening, members, start

    def _next(self, offset: int) -> int:
        token = _TOKEN.search(self._strict, offset)
        assert token, "the text has been parsed, so a closing bracket follows"
        return token.start()

    def _margin(self, offset: int) -> str:
        """A line break, and the indentation of the line that holds `offset`."""
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return "\n" + line[: len(line) - len(line.lstrip())]

    def _indent(self) -> str:
        return match[1] if (match := _INDENT.search(self._bare)) else "  "

    def _render(self, value: Any, margin: str, spread: bool) -> str:
        return json.dumps(value, ensure_ascii=False, indent=self._indent() if spread else None).replace("\n", margin)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[1] or " " * len(match[0]), text)
