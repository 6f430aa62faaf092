"""Posting JSON to one server. No proxy or redirect is followed, so text goes nowhere else."""

# The hook imports this, so it uses the standard library alone.
import http.client
import json
import threading
from collections.abc import Callable
from contextlib import closing
from urllib.parse import urlsplit

from updater.safety.loopback import dialable

_PORTS = {"http": 80, "https": 443}
_MAX_ANSWER = 32 * 1024 * 1024
OLLAMA_PORT = 11434


class Endpoint:
    def __init__(self, address: str, bare_port: int | None = None) -> None:
        """`bare_port` is for an address with neither scheme nor port. Raises ValueError unless it is HTTP's."""
        address = dialable(address)
        url = urlsplit(address if "://" in address else f"http://{address}")
        if not url.hostname or url.scheme not in _PORTS:
            raise ValueError(address)
        self.scheme, self.host, self.path = url.scheme, url.hostname, url.path.rstrip("/")
        self.port = url.port or ("://" not in address and bare_port) or _PORTS[url.scheme]

    def ollama_path(self, call: str) -> str:
        """The address may be that of Ollama's OpenAI-compatible API."""
        return f"{self.path.removesuffix('/v1')}/api/{call}"

    def post(
        self, path: str, body: object, deadline: float, headers: Callable[[], dict[str, str]] = dict
    ) -> tuple[int, bytes]:
        """The answer's status and body, within `deadline` seconds in all, `headers()` included.

        Raises TimeoutError if the server was reached and is slow, and ConnectionError for any other failure of it.
        """
        kind = http.client.HTTPSConnection if self.scheme == "https" else http.client.HTTPConnection
        results: list[tuple[int, bytes] | Exception] = [ConnectionError()]  # the last one stands

        def ask() -> None:
            try:
                sent = {"Content-Type": "application/json", **headers()}
                with closing(kind(self.host, self.port, timeout=deadline)) as connection:
                    connection.connect()
                    results.append(TimeoutError())
                    connection.request("POST", path, json.dumps(body).encode(), sent)
                    response = connection.getresponse()
                    answer = response.read(_MAX_ANSWER)
                    results.append(ConnectionError() if response.length else (response.status, answer))
            except (OSError, ValueError, http.client.HTTPException) as error:
                results.append(results[-1] if isinstance(error, TimeoutError) else ConnectionError())
            except Exception as error:
                results.append(error)

        # A socket's timeout starts again with every byte, and does not cover looking up the name.
        thread = threading.Thread(target=ask, daemon=True)
        thread.start()
        thread.join(deadline)
        if isinstance(result := results[-1], Exception):
            raise result
        return result
