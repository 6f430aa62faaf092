"""What a bug leaves behind: a log to paste into a report."""

import os
import platform
import sqlite3
import traceback

import click

from updater import __version__
from updater.safety.redaction import redact
from updater.store.home import ensure_home
from updater.store.whole_file import write_whole


def report(error: Exception, command: str) -> click.ClickException:
    """The command's arguments are left out, since they may be a rule or a path."""
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {platform.platform()}"
    trace = "".join(traceback.format_exception(error))
    text = redact(f"learnmd {__version__}, {versions}\nCommand: learnmd {command}\n\n{trace}")
    what = f"learnmd met a bug ({type(error).__name__})"
    try:
        write_whole(path := os.path.join(ensure_home("logs"), "crash.log"), text.encode(), 0o600)
    except OSError:
        return click.ClickException(f"{what}; please report it with this text.\n{text}")
    return click.ClickException(f"{what}; please read {path} and paste it into a report.")
