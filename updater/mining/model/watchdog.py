"""Clearing up after a call. As a script it waits for learnmd to die, even by `kill -9`, and does so in its place."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time

# For the program to be gone, since another watchdog may be the one that ends it.
_LAST_WRITES_SECONDS = 0.2
# Windows keeps a folder for as long as a dying program has a file open in it.
_REMOVALS = 25


def end_group(leader: int) -> None:
    """End a program and all that it started."""
    if sys.platform == "win32":
        taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        command = [taskkill, "/F", "/T", "/PID", str(leader)]
        with contextlib.suppress(OSError):
            subprocess.run(command, input=b"", capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
        with contextlib.suppress(OSError):  # a policy may forbid taskkill, and the caller waits for the program's end
            os.kill(leader, signal.SIGTERM)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _watch(folder: str) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # one that is meant for learnmd may reach this process too
    # Only learnmd holds the other end of the pipe, so the input ends when it does.
    if leader := sys.stdin.read():
        end_group(int(leader))
    for _ in range(_REMOVALS):
        time.sleep(_LAST_WRITES_SECONDS)
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            break


if __name__ == "__main__":
    _watch(sys.argv[1])
