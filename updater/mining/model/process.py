"""Running an agent's program once, as a model."""

import contextlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from updater.mining.model import watchdog
from updater.mining.model.backend import BackendError, NotServed, Rejected, TimedOut, failure
from updater.mining.model.shims import direct_command
from updater.safety.loopback import no_proxy
from updater.units import DAY
from updater.workspace.programs import find_program

_PREFIX = "learnmd-call-"
_QUESTION_SECONDS = 30
# Out of reach of Ctrl-C, and on Windows with no console window.
if sys.platform == "win32":
    _DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
else:
    _DETACHED: dict[str, Any] = {"start_new_session": True}
NO_CONNECTION = r"connection (error|refused|failed)|(unable to|cannot) connect|(error|failed) sending request"
_STATUS_SIGNS = {
    401: r"not logged in|no api key|unauthori[sz]ed|(log|sign) ?in again|/login|missing environment variable",
    429: r"usage limit|rate.?limit|hit your .*limit|quota|credit balance",
    503: rf"{NO_CONNECTION}|overloaded|high demand",
}


@contextlib.contextmanager
def scratch(files: Mapping[str, str]) -> Iterator[Path]:
    """A private folder that holds these files for the length of one call."""
    with contextlib.ExitStack() as stack:
        try:
            folder, _ = stack.enter_context(_watched_folder())
            for name, text in files.items():
                Path(folder, name).write_text(text, encoding="utf-8")
        except OSError as error:
            raise NotServed(f"No temporary file can be written ({error.strerror}); check TMPDIR.") from None
        yield Path(folder)


@contextlib.contextmanager
def started(
    command: Sequence[str], environment: Mapping[str, str], cwd: Path | None = None, **streams: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Start it, by default in an empty folder. Neither what it starts nor its temporary files stay behind."""
    if not (program := find_program(command[0])):
        raise NotServed(f"`{command[0]}` is not on PATH; install it or choose another backend.")
    with _watched_folder() as (empty, to_watchdog):
        own = {"PWD": str(cwd or empty), "LEARNMD_CHILD": "1"} | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), empty)
        try:
            child = subprocess.Popen(
                [*direct_command(program), *command[1:]],
                cwd=cwd or empty,
                env={**environment, **no_proxy(environment), **own},
                **_DETACHED,
                **streams,
            )
        except OSError as error:
            raise NotServed(f"{program} could not be started ({error.strerror}); reinstall it.") from None
        with child:
            try:
                to_watchdog.write(b"%d" % child.pid)
                yield child
            finally:
                watchdog.end_group(child.pid)


def run(
    command: Sequence[str], stdin: str, environment: Mapping[str, str], timeout: float, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    # Files and not pipes, which a stray grandchild could hold open. They last only while they are open.
    with tempfile.TemporaryFile() as text, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        text.write(stdin.encode())
        text.seek(0)
        with started(command, environment, cwd, stdin=text, stdout=out, stderr=err) as child:
            try:
                child.wait(timeout)
            except subprocess.TimeoutExpired:
                raise TimedOut(command[0], timeout, _printed(out)) from None
        return subprocess.CompletedProcess(command, child.returncode, _printed(out), _printed(err))


def ask(command: Sequence[str], environment: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    """A question about the program's own setup, for which it calls no model."""
    try:
        return run(command, "", environment, _QUESTION_SECONDS)
    except TimedOut:
        raise NotServed(f"`{' '.join(command)}` did not answer; check that it runs.") from None


def _printed(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace").replace("\r\n", "\n")


@contextlib.contextmanager
def _watched_folder() -> Iterator[tuple[str, IO[bytes]]]:
    """A temporary folder, and a pipe to the watchdog that removes it if we die. It also ends the id written there."""
    _sweep()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder:
        command, quiet = [sys.executable, "-IS", watchdog.__file__, folder], subprocess.DEVNULL
        with subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, **_DETACHED
        ) as guard:
            assert guard.stdin
            try:
                yield folder, guard.stdin
            finally:
                guard.kill()


def _sweep() -> None:
    """Remove the folders that outlived their watchdog, as in a power cut."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            if folder.lstat().st_mtime < time.time() - DAY:
                shutil.rmtree(folder)


def events(stdout: str) -> list[dict[str, Any]]:
    """The JSON objects that a program printed, one a line, among its other output. A line may hold an array."""
    found: list[dict[str, Any]] = []
    for line in stdout.split("\n"):
        if line.startswith(("{", "[")):
            with contextlib.suppress(ValueError):
                printed = json.loads(line)
                found += (each for each in (printed if line[0] == "[" else [printed]) if isinstance(each, dict))
    return found


def program_failure(name: str, message: str, status: int | None = None) -> BackendError | Rejected:
    """The error for what a program printed as it failed."""
    if not status and (code := re.search(r"(?:^|status:? |error:? )([45]\d\d)\b", message, re.I)):
        status = int(code[1])
    status = status or next((code for code, sign in _STATUS_SIGNS.items() if re.search(sign, message, re.I)), None)
    return failure(name, status, message, f"log in with `{name}`, or name another backend to use an API key")
