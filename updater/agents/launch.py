"""How agents start the hook, and how the hook starts the rest of learnmd."""

from __future__ import annotations

import os
import sys

from updater.store import markers
from updater.store.home import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
# While a store cannot be recovered, as on a full disk, hooks must not start a worker each.
_RECOVERY_PAUSE = 60
# A worker that has not released its marker by then is taken for dead.
STARTING_SECONDS = 20

# It finds learnmd's folder by itself only if that has moved, as when the environment's Python is upgraded.
_HOOK_CODE = """import marshal, sys
sys.path.append({folder!a})
try:
    cache = open({cache!a} + sys.implementation.cache_tag, "rb", 0)
    exec(marshal.loads(cache.read({head})))
except Exception:
    import site; site.main()
from updater.hook import learnmd_hook; learnmd_hook({agent!a})
"""


def hook_argv(agent: str) -> list[str]:
    """Not a script: Python exits 2 when its script is gone, and to an agent 2 means "refuse the prompt"."""
    from updater.agents import code_cache

    places = {"folder": os.path.dirname(_PACKAGE), "cache": code_cache.path_prefix()}
    return [_interpreter(), "-IS", "-c", _HOOK_CODE.format(agent=agent, head=code_cache.HEAD_BYTES, **places)]


def module_argv(module: str = "updater") -> list[str]:
    """The command that runs learnmd with its libraries. Nothing in the current folder can stand in for one."""
    return [_interpreter(), "-E", "-P", "-m", module]


def bundled(name: str) -> str:
    """The `skills` or `extension` folder: inside the package in a wheel, beside it in a checkout."""
    packaged = os.path.join(_PACKAGE, "bundled", name)
    return packaged if os.path.isdir(packaged) else os.path.join(os.path.dirname(_PACKAGE), name)


def start_worker(cwd: str, job: str, agent: str = "") -> None:
    """Start a job of hook/work.py that outlives this process."""
    _spawn(cwd, job, agent, piped=False)


def start_once(marker: str, seconds: float, cwd: str, job: str, agent: str = "") -> bool:
    """`start_worker`, unless another hook has set this marker within that time. The worker releases it."""
    if claimed := markers.claim(marker, seconds):
        start_worker(cwd, job, agent)
    return claimed


def start_recovery(cwd: str) -> None:
    start_once("recovery", _RECOVERY_PAUSE, cwd, "recover")


def sync_marker(root: str) -> str:
    return f"{checksum(root)} sync"


def start_sync(cwd: str, root: str) -> bool:
    """Have a worker take in the journals and a checkout's files, and write its snapshot."""
    return start_once(sync_marker(root), STARTING_SECONDS, cwd, "sync")


def ask_worker(cwd: str, job: str, agent: str, patience: float, text: str = "") -> str | None:
    """Start a job and return what it says. None if it takes too long; it then goes on by itself."""
    import subprocess

    try:
        said = _spawn(cwd, job, agent, piped=True).communicate(text.encode(errors="replace"), patience)[0]
    except subprocess.TimeoutExpired:
        return None
    return said.decode()


def _spawn(cwd: str, job: str, agent: str, piped: bool) -> Popen[bytes]:
    import subprocess

    # An agent waits for whoever holds its pipes, and may end the hook's process group.
    stream = subprocess.PIPE if piped else subprocess.DEVNULL
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        [*module_argv("updater.hook.work"), job, agent],
        cwd=cwd,
        stdin=stream,
        stdout=stream,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )


def _interpreter() -> str:
    """One spelling for python, python3 and python3.N. Links stay unresolved: they are what makes a virtual env."""
    plain = os.path.join(os.path.dirname(sys.executable), "python")
    return plain if os.path.exists(plain) and os.path.samefile(plain, sys.executable) else sys.executable
