"""What the Anthropic and OpenAI SDKs have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from updater.mining.model.api.keys import how_to_log_in
from updater.mining.model.backend import TimedOut, failure, unreachable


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
