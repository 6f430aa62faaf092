"""Importing from the file that code_cache.py writes. This runs before anything else of learnmd is imported."""

from __future__ import annotations

import builtins
import gc
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO


def install(cache: BinaryIO, whole_size: int, contents: bytes) -> None:
    """It stands in front of `__import__`, since a finder would cost as much again in specs and locks."""
    gc.disable()  # the process is too short to need it, and importing os would set it off
    import os

    if os.fstat(cache.fileno()).st_size != whole_size:
        raise EOFError
    table, folder, usual = marshal.loads(contents), sys.path[-1], builtins.__import__

    def load(name: str) -> None:
        """Like a .pyc file, an entry counts only while its source has the same size and time."""
        is_package, size, time, start, length = table.pop(name)
        parent, _, child = name.rpartition(".")
        if parent in table:
            load(parent)
        base = f"{folder}/{name.replace('.', '/')}"
        source = f"{base}/__init__.py" if is_package else f"{base}.py"
        try:
            stat = os.stat(source)
        except OSError:
            return
        if (stat.st_size, stat.st_mtime_ns) != (size, time) or name in sys.modules:
            return
        if parent:
            usual(parent)
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = source
        if is_package:
            module.__path__ = [base]
        cache.seek(start)
        exec(marshal.loads(cache.read(length)), vars(module))
        if parent:
            setattr(sys.modules[parent], child, module)

    def importing(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if name.startswith("updater"):
            if name in table:
                load(name)
            for each in fromlist or ():
                if f"{name}.{each}" in table:
                    load(f"{name}.{each}")
        return usual(name, globals, locals, fromlist, level)

    builtins.__import__ = importing
