"""JSON through the C functions behind the json package, which itself costs more to import than a hook may take."""

from __future__ import annotations

from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def load_object(data: bytes) -> dict[str, Any] | None:
    """None unless the bytes are one JSON object."""
    text = data.decode("utf-8-sig" if data.startswith(b"\xef") else "utf-8", "replace").strip()
    try:
        value, end = make_scanner(_Options)(text, 0)  # type: ignore[arg-type]
    # Some versions raise SystemError in place of the error class of the package that was not imported.
    except (ValueError, StopIteration, RecursionError, SystemError):
        return None
    return value if isinstance(value, dict) and end == len(text) else None


def dump(value: object) -> str:
    """Objects, text, whole numbers and booleans, in ASCII."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dump(name)}: {dump(item)}" for name, item in value.items()) + "}"
    return encode_basestring_ascii(value) if isinstance(value, str) else str(value).lower()
