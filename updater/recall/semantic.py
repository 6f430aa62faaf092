"""The semantic arm: asking an embedding server about a prompt, and comparing its answer with the cards' vectors."""

from __future__ import annotations

import json
import math
import os
import time
from array import array

from updater.errors import LearnmdError
from updater.recall.scope import EVERY, placeholders
from updater.safety.endpoint import OLLAMA_PORT, Endpoint
from updater.safety.loopback import is_loopback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from updater.recall.scope import Search
    from updater.workspace.context import Context
    from updater.workspace.settings import Settings

HOOK_DEADLINE = 0.1
# After this many misses in a row the hook leaves the server alone for a while.
_MAX_MISSES, _PAUSE = 3, 300
_BREAKER = "embedding misses"
_OLLAMA = f"http://127.0.0.1:{OLLAMA_PORT}"
_KEEP_ALIVE = "30m"
# Small models read about this many characters, and the request is most often at the end.
_MAX_PROMPT = 1000
# Cards whose vectors are compared in full: the nearest by their signs, and a sample to find the median.
_NEAREST, _SAMPLE = 100, 50


class Server:
    def __init__(self, settings: Settings) -> None:
        settings.require_valid()
        self.api, self.model, self.key_file = settings.embed_api, settings.embed_model, settings.embed_key_file
        try:
            self.endpoint = Endpoint(settings.embed_url or _OLLAMA)
        except ValueError:
            raise LearnmdError(f"embed_url is not an HTTP address; set it to one such as {_OLLAMA}.") from None
        self.is_local = is_loopback(settings.embed_url or _OLLAMA)

    def embed(self, texts: list[str], deadline: float) -> list[array[float]]:
        """A vector of length one for each text, within `deadline` seconds in all."""
        body: dict[str, object] = {"model": self.model, "input": texts}
        if self.api == "ollama":
            path, body["keep_alive"] = self.endpoint.ollama_path("embed"), _KEEP_ALIVE
        else:
            path = f"{self.endpoint.path or '/v1'}/embeddings"
        try:
            status, answer = self.endpoint.post(path, body, deadline, self._authorization)
            if status == 200:
                return self._vectors(json.loads(answer), len(texts))
            problem = f"answered {status}"
        except TimeoutError:
            problem = f"did not answer within {deadline:g} s"
        except ConnectionError:
            problem = "cannot be reached"
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
            problem = "did not answer with embeddings"
        raise self._failure(problem)

    def embed_prompt(self, text: str, deadline: float) -> array[float]:
        return self.embed([text[-_MAX_PROMPT:]], deadline)[0]

    def _authorization(self) -> dict[str, str]:
        if not self.key_file:
            return {}
        try:
            with open(os.path.expanduser(self.key_file), encoding="utf-8-sig") as file:
                return {"Authorization": f"Bearer {file.read().strip()}"}
        except (OSError, ValueError):
            raise self._failure("was not asked, as embed_key_file cannot be read") from None

    def _failure(self, what: str) -> LearnmdError:
        return LearnmdError(f"The embedding server at {self.endpoint.host} {what}; check it and the embed_ settings.")

    def _vectors(self, answer: Any, count: int) -> list[array[float]]:
        if self.api == "ollama":
            lists = answer["embeddings"]
        else:
            lists = [each["embedding"] for each in sorted(answer["data"], key=lambda each: each["index"])]
        lengths = [math.hypot(*each) for each in lists]
        if len(lists) != count or not all(0 < length < math.inf for length in lengths):
            raise ValueError
        return [array("f", [x / length for x in each]) for each, length in zip(lists, lengths, strict=True)]


def signs(vector: array[float]) -> bytes:
    return sum(1 << at for at, x in enumerate(vector) if x > 0).to_bytes((len(vector) + 7) // 8)


def similarities(scope: Search, model: str, prompt: array[float]) -> dict[str, float]:
    """For the cards nearest to a prompt. Models differ in their usual cosine, so the median card counts as 0."""
    rows = scope.store.rows(
        f"""SELECT card, signs FROM postings JOIN vectors USING (card)
            WHERE {scope.in_view} AND term = ? AND model = ? AND length(vector) = ?""",
        *(EVERY, model, len(prompt) * prompt.itemsize),
    )
    if not rows:
        return {}
    own = int.from_bytes(signs(prompt))
    rows.sort(key=lambda row: (own ^ int.from_bytes(row[1])).bit_count())
    sample = [row[0] for row in rows[:: max(len(rows) // _SAMPLE, 1)]]
    ids, point = {*sample, *(row[0] for row in rows[:_NEAREST])}, tuple(prompt)
    cosines = {
        card: 1 - math.dist(point, array("f", vector)) ** 2 / 2
        for card, vector in scope.store.rows(
            f"SELECT card, vector FROM vectors WHERE card IN ({placeholders(ids)})", *ids
        )
    }
    usual = sorted(cosines.get(card, 0.0) for card in sample)[(len(sample) - 1) // 2]
    # With too few cards to have a median, keywords decide alone.
    return (
        {card: (cosine - usual) / (1 - usual) for card, cosine in cosines.items()}
        if len(rows) > 2 and usual < 1
        else {}
    )


def similar_in_time(scope: Search) -> dict[str, float]:
    """For the hook: nothing if the server is slow or down. It has no time to redact, so it asks only this machine."""
    ctx = scope.ctx
    misses, until = map(float, (ctx.state(_BREAKER) or "0 0").split())
    if misses >= _MAX_MISSES and 0 < until - time.time() <= _PAUSE:
        return {}
    try:
        server = Server(ctx.settings)
        if not server.is_local:
            return {}
        prompt = server.embed_prompt(scope.query.text, HOOK_DEADLINE)
    except LearnmdError:
        _note_misses(ctx, misses + 1)
        return {}
    if misses:
        _note_misses(ctx, 0)
    return similarities(scope, server.model, prompt)


def _note_misses(ctx: Context, misses: float) -> None:
    ctx.store.if_idle(lambda: ctx.set_state(_BREAKER, f"{misses} {time.time() + _PAUSE}"))
