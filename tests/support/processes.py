"""Running learnmd as a process of its own, and looking at what it left on disk."""

import os
import subprocess
import time

from updater.agents.launch import module_argv


def start(repo, *arguments, wrapper=(), env=None, **options):
    command = [*wrapper, *module_argv(), *arguments]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=repo.root, env=os.environ | (env or {}), **pipes, **options)


def finish(process, status=0):
    """All that it printed, which must not be a traceback."""
    said = b"".join(process.communicate(timeout=120)).decode()
    assert process.returncode == status and "Traceback" not in said, said
    return said


def run(repo, *arguments, status=0, **options):
    return finish(start(repo, *arguments, **options), status)


def answer_in_terminal(repo, arguments, line):
    """What a command shows in a terminal in which `line` has been typed."""
    ours, theirs = os.openpty()
    os.write(ours, f"{line}\n".encode())
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    subprocess.run([*module_argv(), *arguments], cwd=repo.root, timeout=120, check=True, **streams)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def files_holding(folder, text):
    wanted = text.lower().encode()
    return [path.name for path in folder.rglob("*") if path.is_file() and wanted in path.read_bytes().lower()]
