"""The log of what went wrong in hooks and workers. It is a plain file, so that it works when the store does not."""

from __future__ import annotations

import os
import sqlite3
import time

from updater.errors import LearnmdError, in_words
from updater.store.home import ensure_home, home_path

_MAX_BYTES = 200_000


def log_path() -> str:
    return home_path("logs", "hooks.log")


def describe(error: BaseException) -> str:
    """One line. An unexpected error's message might quote a prompt, so its place in the code stands in for it."""
    if isinstance(error, LearnmdError | OSError | sqlite3.Error):
        return " ".join(in_words(error).split())
    places, trace = [], error.__traceback__
    while trace:
        places.append(f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}")
        trace = trace.tb_next
    return f"{type(error).__name__} at {' > '.join(places[-6:])}"


def record_error(source: str, message: str) -> None:
    """`source` is the agent whose hook failed, or `worker`."""
    try:
        ensure_home("logs")
        path = log_path()
        if os.path.exists(path) and os.path.getsize(path) > _MAX_BYTES:
            os.replace(path, f"{path}.old")
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S+00:00', time.gmtime())}\t{source}\t{message}\n")
    except OSError:  # there is nowhere left to say it
        pass


def last_error() -> tuple[float, str, str] | None:
    """The time, source and message of the newest entry."""
    from datetime import datetime

    try:
        with open(log_path(), encoding="utf-8", errors="replace") as file:
            at, source, message = file.readlines()[-1].rstrip("\n").split("\t", 2)
        return datetime.fromisoformat(at).timestamp(), source, message
    except (OSError, IndexError, ValueError):
        return None
