"""Telling a fault of the turns from one of the backend: turns are blamed only if it serves a request without them."""

from dataclasses import replace

from updater.mining.model import ledger
from updater.mining.model.backend import BackendError, BadReply, Rejected, RejectsAll
from updater.mining.model.gateway import Gateway, Request
from updater.mining.model.ledger import CapReached
from updater.safety.redaction import redact


def ask(gateway: Gateway, request: Request, is_halving: bool) -> str:
    """The model's answer. Raises Rejected if the batch should be halved, and BackendError if that would not help."""
    try:
        return gateway.ask(request)
    except Rejected as error:
        # Halving that an earlier run began needs no new evidence until it is down to one turn.
        if gateway.has_served or is_halving or not (failed := _without_turns(gateway, request)):
            raise
        if isinstance(failed, CapReached):
            raise Rejected(str(error), final=False) from None
        stop = RejectsAll(
            f"{gateway.label} does not serve the request even without its turns ({str(failed).rstrip('.')}); "
            "look for the cause in the guides, the cards or the model's limits, or choose another model."
        )
        ledger.back_off(gateway.budget.store, gateway.label, str(stop))
        raise stop from None
    except BackendError as error:
        if not error.unclear_cause or _without_turns(gateway, request):
            raise
        # Servers word a refusal in any way, but this may also have been a passing fault.
        raise Rejected(redact(error.unclear_cause), final=False) from None


def _without_turns(gateway: Gateway, request: Request) -> Exception | None:
    """Why the same request is not served without its turns; None if it is."""
    try:
        gateway.ask(replace(request, data=request.data | {"turns": []}, control=True))
    except (BackendError, Rejected, CapReached) as error:
        return error
    except BadReply:
        pass
    return None
