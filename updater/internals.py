"""Every use of Python's private modules. The public ones in front of them cost more to import than a hook may take."""

from __future__ import annotations

import sys
from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from re import Pattern
    from types import ModuleType
    from typing import Any


class _JsonOptions:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def load_object(data: bytes) -> dict[str, Any] | None:
    """None unless the bytes are one JSON object."""
    text = data.decode("utf-8-sig" if data.startswith(b"\xef") else "utf-8", "replace").strip()
    try:
        value, end = make_scanner(_JsonOptions)(text, 0)  # type: ignore[arg-type]
    # Some versions raise SystemError in place of the error class of the package that was not imported.
    except (ValueError, StopIteration, RecursionError, SystemError):
        return None
    return value if isinstance(value, dict) and end == len(text) else None


def dump(value: object) -> str:
    """As one line of JSON, in ASCII."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ", ".join([f"{dump(name)}: {dump(item)}" for name, item in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dump, value)) + "]"
    return "null" if value is None else str(value).lower()


def sqlite() -> ModuleType:
    """What the sqlite3 package re-exports, without the datetime and collections.abc that it imports first."""
    import _sqlite3

    return _sqlite3


def compile_pattern(source: str, flags: int = 0) -> str:
    """A regular expression, as numbers that this very version of Python can run. Its groups lose their names."""
    from re import _compiler, _parser  # type: ignore[attr-defined]

    parsed = _parser.parse(source, flags)
    return " ".join(str(int(code)) for code in (*_compiler._code(parsed, flags), parsed.state.groups - 1))


def load_pattern(compiled: str) -> Pattern[str]:
    import _sre  # type: ignore[import-not-found,unused-ignore]

    code = list(map(int, compiled.split()))
    return _sre.compile("", 0, code[:-1], code[-1], {}, ())  # type: ignore[no-any-return,unused-ignore]


def binding_of(package: str) -> Any:
    """The compiled part of a tree-sitter package, whose `__init__` imports more than the hook needs."""
    from importlib.machinery import PathFinder

    if (outer := PathFinder.find_spec(package)) is None:  # the hook starts without site-packages
        import site

        site.main()
        outer = PathFinder.find_spec(package)
    spec: Any = outer and PathFinder.find_spec(f"{package}._binding", outer.submodule_search_locations)
    if spec is None:
        raise ModuleNotFoundError(package)
    spec.loader.exec_module(module := spec.loader.create_module(spec))
    return module


def call_after(seconds: int, action: Callable[..., None]) -> None:
    """Interrupt the process to call it, in place of any earlier action. Windows has no such timer, and just ends it."""
    import _signal  # type: ignore[import-not-found]

    if sys.platform == "win32":
        import faulthandler

        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        _signal.signal(_signal.SIGALRM, action)
        _signal.alarm(seconds)


def within_cpu_time(seconds: float, work: Callable[[], int]) -> int:
    """Raises TimeoutError, even from within a search. Only the main thread can be interrupted, and not on Windows."""
    import _signal

    try:
        _signal.signal(_signal.SIGVTALRM, _time_out)
    except (AttributeError, ValueError):
        return work()
    _signal.setitimer(_signal.ITIMER_VIRTUAL, seconds)
    try:
        return work()
    finally:
        _signal.setitimer(_signal.ITIMER_VIRTUAL, 0)


def _time_out(*_: object) -> None:
    raise TimeoutError
