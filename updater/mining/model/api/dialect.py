"""The parameters that an OpenAI-compatible server takes, found out from what it complains of."""

import re
from typing import Any
from urllib.parse import urlsplit

from updater.mining.model.backend import MAX_OUTPUT_TOKENS

_OLD_LIMIT, _NEW_LIMIT = "max_tokens", "max_completion_tokens"
_LEAST_OUTPUT_TOKENS = 3_000


class Dialect:
    """It lasts for a run, so that only the first call is turned down."""

    def __init__(self, base_url: str) -> None:
        self._is_openai = not base_url or _host(base_url).endswith(".openai.com")
        # A server that does not know the new name may ignore it, and then there would be no limit.
        self._limit = _NEW_LIMIT if self._is_openai else _OLD_LIMIT
        self._tokens = MAX_OUTPUT_TOKENS
        self._says_store = True
        self._formats = ["json_schema", "json_object"]

    def parameters(self, schema: dict[str, Any]) -> dict[str, Any]:
        found: dict[str, Any] = {self._limit: self._tokens} | ({"store": False} if self._says_store else {})
        if self._formats:
            found["response_format"] = {"type": self._formats[0]}
        if "json_schema" in self._formats:
            found["response_format"]["json_schema"] = {"name": "answer", "schema": schema, "strict": True}
        return found

    def adapt(self, complaint: str) -> bool:
        """Give way on what it names; False if there is nothing to change. No step can be taken for ever."""
        before, named = self.parameters({}), set(re.findall(r"\w+", complaint))
        if "store" in named and not self._is_openai:
            self._says_store = False
        if named & {"response_format", "json_schema", "json_object"}:
            del self._formats[:1]
        if self._limit == _OLD_LIMIT and _NEW_LIMIT in named:
            self._limit = _NEW_LIMIT
        elif named & {_OLD_LIMIT, _NEW_LIMIT}:
            self._tokens = max(self._tokens // 2, _LEAST_OUTPUT_TOKENS)
        return self.parameters({}) != before


def _host(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:  # the SDK will say what is wrong with it
        return ""
