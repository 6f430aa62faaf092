"""Finding programs. None is taken from the current folder, since a checkout may be anyone's."""

import os
import sys


def find_program(name: str) -> str | None:
    """Its absolute path. `shutil.which` would obey a relative entry of PATH, and on Windows look here first."""
    endings = [""]
    if sys.platform == "win32" and not os.path.splitext(name)[1]:
        endings = (os.environ.get("PATHEXT") or ".EXE;.CMD").split(os.pathsep)
    paths = (os.path.join(folder, name + ending) for folder in _search_path() for ending in endings)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def skip_current_folder() -> None:
    """Make the same hold where a library, or a program that we start, does the looking."""
    os.environ["PATH"] = os.pathsep.join(_search_path()) or os.devnull  # an empty PATH means the current folder
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112


def _search_path() -> list[str]:
    return list(filter(os.path.isabs, os.get_exec_path()))
