"""What the Anthropic and OpenAI SDKs have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from updater.mining.model.api.keys import how_to_log_in
from updater.mining.model.backend import BackendError, NotServed, TimedOut, failure, unreachable
from updater.safety.loopback import dialable, is_loopback

_CONNECT_SECONDS = 20


@contextmanager
def connected(
    sdk: ModuleType, client_class: Any, name: str, key: str, key_variable: str, base_url: str, timeout: float
) -> Iterator[Any]:
    """The SDK's client. Our errors are raised in place of the SDK's, which both SDKs name alike."""
    import httpx2

    try:
        client = client_class(
            api_key=key,
            base_url=dialable(base_url) or None,
            http_client=_without_proxy(sdk) if is_loopback(base_url) else None,
            timeout=httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            max_retries=0,  # the SDK would obey any Retry-After while the workspace is locked
        )
    except (ValueError, ImportError, OSError, httpx2.InvalidURL) as error:
        fix = "check base_url, SSL_CERT_FILE and the proxy variables, which take http://, https:// or socks5://"
        raise NotServed(f"{name} cannot set up a connection ({error}); {fix}.") from None
    with client:
        try:
            yield client
        except sdk.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ReadTimeout):
                raise TimedOut(name, timeout) from None
            if isinstance(error.__cause__, httpx2.ReadError | httpx2.RemoteProtocolError | httpx2.DecodingError):
                raise BackendError(f"The connection to {name} broke before it had answered; try again.") from None
            raise unreachable(name, str(client.base_url)) from None
        except sdk.APIStatusError as error:
            raise failure(
                name, error.status_code, _said(error.body) or error.message, how_to_log_in(key_variable)
            ) from None


def raise_reported_error(name: str, body: object, key_variable: str) -> None:
    """A router such as OpenRouter has sent HTTP 200 by the time its provider fails, and gives the status as a code."""
    if error := getattr(body, "error", None):
        code = str(error.get("code")) if isinstance(error, dict) else ""
        raise failure(name, int(code) if code.isdecimal() else None, _said(error), how_to_log_in(key_variable))


def _said(body: object) -> str:
    """The message and the code. The SDK's own message has no code, and nothing of a body in another shape."""
    match body:
        case {"error": inner} if inner:
            return _said(inner)
        case {"message": str(message), "code": str(code)}:
            return f"{code}: {message}"
        case {"message": str(message), **rest} if not rest.get("metadata"):
            return message
    return str(body or "")


def _without_proxy(sdk: ModuleType) -> Any:
    import ssl

    # Without trust_env the SDK would also ignore SSL_CERT_FILE, which this context reads.
    return sdk.DefaultHttpxClient(trust_env=False, verify=ssl.create_default_context())
