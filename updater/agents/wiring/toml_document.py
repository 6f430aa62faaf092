"""Editing TOML with its comments and layout."""

import re
import tomllib
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from updater.agents.wiring.document import Document, Keys, dotted

# The lines below a header, up to the last one that is neither blank nor a comment.
_BODY = r"(?:(?:\n[ \t]*(?:#.*)?)*\n[ \t]*[^\s#\[].*)*"


class TomlDocument(Document):
    def _parse(self, text: str) -> dict[str, Any]:
        return tomllib.loads(text)

    def _with(self, keys: Keys, value: Any) -> str:
        top, table = self._open(keys[:-1])
        if isinstance(value, dict) and self.get(keys) is None and not isinstance(table, InlineTable):
            # At the very end, where a new header cannot capture any key or comment of the user's.
            for key in reversed(keys):
                value = {key: value}
            gap = "" if not self.text else "\n" if self.text.endswith("\n") else "\n\n"
            return self.text + gap + tomlkit.dumps(value)
        table[keys[-1]] = value
        return tomlkit.dumps(top)

    def _without(self, keys: Keys) -> str:
        top, table = self._open(keys[:-1])
        del table[keys[-1]]
        edited = tomlkit.dumps(top)
        # tomlkit also drops the comments that introduce the next table, so cutting lines is better where it works.
        cut = re.sub(rf"(?m)(?:^\n)?^\[{re.escape(dotted(keys))}[.\]].*{_BODY}\n?", "", self.text)
        with suppress(ValueError):
            if tomllib.loads(cut) == tomllib.loads(edited):
                return cut
        return edited

    def _open(self, keys: Keys) -> tuple[tomlkit.TOMLDocument, Any]:
        top = tomlkit.parse(self.text)
        table: Any = top
        for key in keys:
            table = table[key]
        return top, table
