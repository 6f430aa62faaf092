"""The oldest git that learnmd works with."""

import os
import re

from updater.errors import LearnmdError
from updater.workspace.programs import find_program

# The first whose `log --format` has %S. Every call needs 2.15, for --no-optional-locks.
LEAST_GIT = (2, 21)
_TIMEOUT_SECONDS = 30


def require_git() -> str:
    """Its version. It is asked without our usual options, which an old git would refuse."""
    import subprocess

    wanted = f"git {LEAST_GIT[0]}.{LEAST_GIT[1]} or later"
    if not (program := find_program("git")):
        raise LearnmdError(f"git is not on PATH; install {wanted}.")
    try:
        said = subprocess.run([program, "--version"], input=b"", capture_output=True, timeout=_TIMEOUT_SECONDS).stdout
    except (OSError, subprocess.TimeoutExpired):
        said = b""
    # A Mac without the developer tools has a git that only offers to install them.
    if not (version := re.search(r"(\d+)\.(\d+)\S*", os.fsdecode(said))):
        raise LearnmdError(f"{program} does not run; install {wanted}.")
    if (int(version[1]), int(version[2])) < LEAST_GIT:
        raise LearnmdError(f"{program} is version {version[0]}, which is too old; install {wanted}.")
    return version[0]
