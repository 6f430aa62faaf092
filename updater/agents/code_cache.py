"""The bytecode of the hook's modules in one file. Loading thirty .pyc files would take a fifth of its time.

The file starts with the code of cached_imports.py and a table of contents, which the hook's launcher runs.
"""

import __future__

import ast
import marshal
import re
import sys
from pathlib import Path

from updater.store.home import ensure_home, home_path, read
from updater.store.whole_file import write_whole

HEAD_BYTES = 16_384
_PACKAGE = Path(__file__).parent.parent
_FOLDER = "hooks"
# A module that imports anything else is none of the hook's. If it is needed after all, it is found in the usual way.
_SLOW_IMPORT = re.compile(r"^(?:from|import) (?!(?:updater|__future__|_json|os|sys|time)\b)\S+(?: import|$)", re.M)


def path_prefix() -> str:
    """The Python's cache tag follows."""
    return home_path(_FOLDER, "code.")


def refresh(create: bool) -> None:
    files = sorted(_PACKAGE.rglob("*.py"))
    stamps = [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, files)]
    path, signature = f"{path_prefix()}{sys.implementation.cache_tag}", repr((str(_PACKAGE), stamps)).encode()
    if (old := read(path)).endswith(signature) or not (old or create):
        return
    table, body = {}, bytearray()
    for file, stamp in zip(files, stamps, strict=True):
        if not _SLOW_IMPORT.search(source := file.read_text(encoding="utf-8")):
            name = ".".join(file.relative_to(_PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
            code = _compiled(source, file)
            table[name] = file.name == "__init__.py", *stamp, HEAD_BYTES + len(body), len(code)
            body += code
    loader, size = Path(__file__).with_name("cached_imports.py"), HEAD_BYTES + len(body) + len(signature)
    head = _compiled(f"{loader.read_text(encoding='utf-8')}\ninstall(cache, {size}, {marshal.dumps(table)!r})", loader)
    assert len(head) <= HEAD_BYTES
    ensure_home(_FOLDER)
    write_whole(path, head.ljust(HEAD_BYTES) + body + signature, 0o600)


def _compiled(source: str, file: Path) -> bytes:
    """Without docstrings and what is there for mypy, since loading takes time by the byte."""
    tree = ast.parse(source)
    typing_only = ("from __future__ import annotations", "if TYPE_CHECKING:")
    for statement in list(tree.body):
        if isinstance(statement, ast.ImportFrom | ast.If) and ast.unparse(statement).startswith(typing_only):
            at = tree.body.index(statement)
            tree.body[at : at + 1] = getattr(statement, "orelse", [])
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return marshal.dumps(compile(tree, file, "exec", __future__.annotations.compiler_flag, optimize=2))
