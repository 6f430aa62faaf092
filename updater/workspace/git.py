"""Asking git."""

import os

from updater.errors import LearnmdError
from updater.workspace.programs import find_program

# Git sets these for its own hooks, where they would point every question at one repository.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
# A repository's settings can name programs for these, and no question of ours needs them.
_NO_PROGRAMS = ("-c", "core.fsmonitor=", "-c", "log.showSignature=false")
# A partial clone would go to the network for what it lacks.
_NO_NETWORK = ("-c", "protocol.allow=never")
_TIMEOUT_SECONDS = 30


def git_bytes(folder: str, *arguments: str, stdin: bytes = b"", keeps_index: bool = False) -> bytes | None:
    """What git prints, or None if it says no."""
    import subprocess

    if not (program := find_program("git")):
        raise LearnmdError(f"{folder} is a git repository but git is not on PATH; install git.")
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}
    if keeps_index and (index := os.environ.get("GIT_INDEX_FILE")):
        environment["GIT_INDEX_FILE"] = os.path.abspath(index)
    try:
        done = subprocess.run(
            [
                program,
                "--no-optional-locks",
                "--literal-pathspecs",
                *_NO_PROGRAMS,
                *_NO_NETWORK,
                "-C",
                folder,
                *arguments,
            ],
            input=stdin,
            capture_output=True,
            env=environment,
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise LearnmdError(f"git {arguments[0]} did not answer in {folder}; try again when it is idle.") from None
    return None if done.returncode else done.stdout


def git(folder: str, *arguments: str) -> str:
    """What git prints, trimmed; empty if it says no."""
    return os.fsdecode(git_bytes(folder, *arguments) or b"").strip()
