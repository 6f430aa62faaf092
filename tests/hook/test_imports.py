import subprocess
import sys
from pathlib import Path

import updater

PACKAGE = Path(updater.__file__).parent
# Imported only when a cache misses.
COLD = {"identity", "config_file", "semantic", "index"}
CHEAP = {"__future__", "_json", "_sqlite3", "time"}


def test_core_imports_nothing_that_the_hook_cannot_afford(repo):
    repo.run("config", "set", "write", "never")
    paths = [path for package in ("store", "workspace", "recall") for path in (PACKAGE / package).glob("[!_]*.py")]
    modules = [f"updater.{path.parent.name}.{path.stem}" for path in paths if path.stem not in COLD]
    code = f"""
import functools, os, sys  # SQLite's statement cache needs functools
sys.path.insert(0, {str(PACKAGE.parent)!r})
before = set(sys.modules)
import {", ".join(modules)}
assert updater.workspace.context.Context.here().settings.write == "never"
print(*set(sys.modules) - before)
"""
    done = subprocess.run([sys.executable, "-I", "-S", "-c", code], cwd=repo.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert {name for name in done.stdout.split() if not name.startswith("updater")} <= CHEAP
