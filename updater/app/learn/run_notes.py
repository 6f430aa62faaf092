"""What an unasked run says besides its news: little, and once. `status` keeps the details."""

import json
import time

from updater.units import DAY
from updater.workspace.context import Context

_WARNINGS = "warnings of an automatic scan"
_HEARD = "notes of the last automatic run"
_MOST_KEPT, _KEPT_SECONDS = 10, 7 * DAY


def in_brief(ctx: Context, warnings: list[str]) -> list[str]:
    """A first scan may have something to say about each of dozens of transcripts."""
    if len(warnings) < 2:
        return warnings
    more = [f"And {len(warnings) - _MOST_KEPT:,} more."] if warnings[_MOST_KEPT:] else []
    ctx.set_state(_WARNINGS, json.dumps([time.time(), warnings[:_MOST_KEPT] + more]))
    return ["Some of your sessions could not be read in full; `learnmd status` says which."]


def recent_warnings(ctx: Context) -> list[str]:
    at, warnings = json.loads(ctx.state(_WARNINGS) or "[0, []]")
    return list(warnings) if time.time() - at < _KEPT_SECONDS else []


def unheard(ctx: Context, notes: list[str]) -> list[str]:
    """The notes that the last automatic run did not already give."""
    heard = (ctx.state(_HEARD) or "").split("\n")
    ctx.set_state(_HEARD, "\n".join(notes))
    return [note for note in notes if note not in heard]
