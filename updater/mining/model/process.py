"""Running an agent's program once, as a model."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from updater.mining.model.backend import BackendError, NotServed, TimedOut, failure
from updater.workspace.programs import find_program

_STATUS_SIGNS = {
    401: r"not logged in|no api key|unauthori[sz]ed|(log|sign) ?in again|/login|missing environment variable",
    429: r"usage limit|rate.?limit|hit your .*limit|quota|credit balance",
    503: r"connection (error|refused|failed)|unable to connect|error sending request|overloaded|high demand",
}


@contextlib.contextmanager
def scratch(files: Mapping[str, str]) -> Iterator[Path]:
    """A private folder that holds these files for the length of one call."""
    with tempfile.TemporaryDirectory(prefix="learnmd-", ignore_cleanup_errors=True) as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        yield Path(folder)


@contextlib.contextmanager
def started(
    command: Sequence[str], environment: Mapping[str, str], cwd: Path | None = None, **streams: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Start it, by default in an empty folder. Whatever happens, nothing that the program started is left running."""
    if not (program := find_program(command[0])):
        raise NotServed(f"`{command[0]}` is not on PATH; install it or choose another backend.")
    with _unwinding_on_signals(), scratch({}) as empty:
        try:
            child = subprocess.Popen(
                [program, *command[1:]],
                cwd=cwd or empty,
                env={**environment, "PWD": str(cwd or empty), "LEARNMD_CHILD": "1"},
                start_new_session=True,
                **streams,
            )
        except OSError as error:
            raise NotServed(f"{program} could not be started ({error.strerror}); reinstall it.") from None
        with child:
            try:
                yield child
            finally:
                _end_group(child)


def run(
    command: Sequence[str], stdin: str, environment: Mapping[str, str], timeout: float, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    # Files and not pipes, which a stray grandchild could hold open.
    with scratch({"in": stdin}) as folder:
        with (
            (folder / "in").open("rb") as text,
            (folder / "out").open("wb") as out,
            (folder / "err").open("wb") as err,
            started(command, environment, cwd, stdin=text, stdout=out, stderr=err) as child,
        ):
            try:
                child.wait(timeout)
            except subprocess.TimeoutExpired:
                raise TimedOut(command[0], timeout) from None
        stdout, stderr = ((folder / file).read_text(encoding="utf-8", errors="replace") for file in ("out", "err"))
    return subprocess.CompletedProcess(command, child.returncode, stdout, stderr)


@contextlib.contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """The program has a session of its own, so it would outlive a `kill` or a closed terminal, and go on spending."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    fatal = [each for each in signal.Signals if each.name in names and signal.getsignal(each) is signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def _end_group(child: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if child.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def events(stdout: str) -> list[dict[str, Any]]:
    """The JSON objects that a program printed, one a line, among its other output."""
    found = []
    for line in stdout.split("\n"):
        if line.startswith("{"):
            with contextlib.suppress(ValueError):
                found.append(json.loads(line))
    return found


def program_failure(name: str, message: str, status: int | None = None) -> BackendError:
    """The error for what a program printed as it failed."""
    if not status and (code := re.search(r"(?:^|status:? |error:? )([45]\d\d)\b", message, re.I)):
        status = int(code[1])
    status = status or next((code for code, sign in _STATUS_SIGNS.items() if re.search(sign, message, re.I)), None)
    return failure(name, status, message, f"log in with `{name}`, or name another backend to use an API key")
