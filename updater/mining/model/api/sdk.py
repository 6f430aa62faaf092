"""What the Anthropic and OpenAI SDKs have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from updater.mining.model.api.keys import how_to_log_in
from updater.mining.model.backend import TimedOut, failure, unreachable
from updater.safety.loopback import is_loopback


def http_client(sdk: ModuleType, base_url: str) -> Any:
    """One that takes no proxy, for a server on this machine. Otherwise None, which is the SDK's own."""
    if not is_loopback(base_url):
        return None
    import ssl

    # Without trust_env the SDK would also ignore SSL_CERT_FILE, which this context reads.
    return sdk.DefaultHttpxClient(trust_env=False, verify=ssl.create_default_context())


@contextmanager
def own_errors(sdk: ModuleType, name: str, address: str, timeout: float, key_variable: str) -> Iterator[None]:
    """Raise our errors in place of the SDK's, which both SDKs name alike."""
    try:
        yield
    except sdk.APITimeoutError:
        raise TimedOut(name, timeout) from None
    except sdk.APIConnectionError:
        raise unreachable(name, address) from None
    except sdk.APIStatusError as error:
        raise failure(name, error.status_code, error.message, how_to_log_in(key_variable)) from None
