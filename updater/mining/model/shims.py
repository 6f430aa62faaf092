"""The batch files through which npm, pnpm and Yarn start a program on Windows.

Windows hands a batch file's arguments to cmd.exe, which acts on the quotes, `&` and `%` in them. So none is ever run.
"""

import re
from pathlib import Path

from updater.mining.model.backend import NotServed
from updater.workspace.programs import find_program

# Options for Node, a path from the shim's own folder, and all the arguments.
_START = re.compile(r'((?:\s+--[\w=-]+)*)\s*"%(?:dp0%|~dp0)\\*([^"%]+)"\s+%\*')


def direct_command(program: str) -> list[str]:
    """The program itself; or for a shim, what that would start."""
    shim = Path(program)
    if shim.suffix.lower() not in (".cmd", ".bat"):
        return [program]
    text = shim.read_text("utf-8", "replace")
    if (start := _START.search(text)) and (target := (shim.parent / start[2].replace("\\", "/")).resolve()).is_file():
        if not re.search(r"\bnode\.exe\b", text):
            return direct_command(str(target))
        beside = shim.with_name("node.exe")
        if node := str(beside) if beside.is_file() else find_program("node"):
            return [*direct_command(node), *start[1].split(), str(target)]
        raise NotServed(f"{program} needs `node`, which is not on PATH; install it or choose another backend.")
    raise NotServed(f"{program} cannot be started without cmd.exe; reinstall it with npm, or choose another backend.")
