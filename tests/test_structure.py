"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
import graphlib
import re
from collections import defaultdict
from pathlib import Path

import grimp

import updater

PACKAGE = Path(updater.__file__).parent
WRITE = re.compile(
    r"\b(?:(?:INSERT|REPLACE)(?: OR \S+)? INTO|(?<!DO )(?<!ON )UPDATE(?: OR \w+)?|DELETE FROM)\s+(?!OR )(\S+)"
)


def writers():
    found = defaultdict(set)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.JoinedStr):
                node = ast.Constant(
                    "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
                )
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                for table in WRITE.findall(node.value):
                    found[table].add(path.relative_to(PACKAGE).as_posix())
    return found


def test_each_table_has_one_module_that_writes_it(ctx):
    tables = ctx.store.column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
    found = writers()
    assert found.pop("{}") == {"store/database.py"}  # it follows foreign keys, as SQLite does
    assert {table: len(modules) for table, modules in found.items()} == dict.fromkeys(tables, 1)
    assert found["cards"] == found["evidence"] == found["events"] == found["wordings"] == {"cards/operations.py"}


def test_no_import_goes_in_a_circle():
    graph = grimp.build_graph("updater", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)
