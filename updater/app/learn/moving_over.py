"""Taking over from another tool that kept the learned sections, and giving our index in its shape."""

import json
import os
import re
import time
from pathlib import Path
from typing import Any

from updater.agents.predecessors import Predecessor, predecessors
from updater.units import DAY
from updater.workspace import autolearn
from updater.workspace.context import Context

# A tool that cannot be seen to be installed is taken for active while its state is this fresh.
_ACTIVE_SECONDS = DAY
_MOVED = "moved over from "
_FILE_STAMP = re.compile(r"\d+:\d+:(\d+)")


def move_over(ctx: Context) -> list[str]:
    """Import each tool's opt-out and index, once, and return warnings. The opt-out is a file, so a dry run skips it."""
    warnings = []
    for tool in _tools(ctx):
        done = _MOVED + tool.name
        if (os.path.isfile(tool.config) or os.path.isfile(tool.index)) and not ctx.state(done):
            warnings += ([] if ctx.is_dry_run else _keep_opt_out(ctx, tool)) + _skip_indexed(ctx, tool)
            ctx.set_state(done)
    return warnings + [f"{conflict(tool)}; {tool.removal}." for tool in active_tools(ctx)]


def will_opt_out(ctx: Context) -> bool:
    """Whether the first run here is going to switch automatic learning off."""
    return any(_has_opt_out(ctx, tool) and not ctx.state(_MOVED + tool.name) for tool in _tools(ctx))


def active_tools(ctx: Context) -> list[Predecessor]:
    return [tool for tool in _tools(ctx) if tool.installed or time.time() - _mtime(tool.state) < _ACTIVE_SECONDS]


def conflict(tool: Predecessor) -> str:
    return f"{tool.name} {'is still installed' if tool.installed else 'ran in the last day'} and edits the same bullets"


def export_index(ctx: Context) -> dict[str, Any]:
    """The transcripts read to their end, each with its time of change as of that reading. 0 where that is unknown."""
    rows = ctx.store.rows("SELECT name, stamp FROM readings WHERE workspace = ? AND stamp != ''", ctx.workspace)
    times = {name: int(match[1]) / 1e6 if (match := _FILE_STAMP.match(stamp)) else 0 for name, stamp in rows}
    return {"version": 1, "transcripts": {name: {"mtimeMs": times[name]} for name in sorted(times)}}


def _tools(ctx: Context) -> list[Predecessor]:
    return list(predecessors(ctx.checkout.root, ctx.aliases()))


def _has_opt_out(ctx: Context, tool: Predecessor) -> bool:
    if not os.path.isfile(tool.config) or autolearn.read(ctx).path:  # a choice made in learnmd wins
        return False
    # The file exists only because the user once chose, so one that cannot be read may well have said no.
    return _load(tool.config).get("autoLearningEnabled") is not True


def _keep_opt_out(ctx: Context, tool: Predecessor) -> list[str]:
    if not _has_opt_out(ctx, tool):
        return []
    enabled = _load(tool.config).get("autoLearningEnabled")
    autolearn.set_enabled(ctx, False)
    why = f"as it was in {tool.name}" if enabled is False else f"since {tool.config} is not valid"
    return [f"Automatic learning is off here, {why}; `learnmd autolearn on` starts it."]


def _skip_indexed(ctx: Context, tool: Predecessor) -> list[str]:
    if not os.path.isfile(tool.index):
        return []
    indexed = _load(tool.index).get("transcripts")
    if not isinstance(indexed, dict):
        return [f"{tool.index} is not valid, so the transcripts that {tool.name} read will be read again."]
    if unchanged := [path for path, entry in indexed.items() if _is_unchanged(path, entry)]:
        from updater.app.learn.scan import mark_read

        mark_read(ctx, unchanged)
    return []


def _is_unchanged(path: str, entry: object) -> bool:
    then, now = entry.get("mtimeMs") if isinstance(entry, dict) else None, _mtime(path) * 1000
    if not now or not isinstance(then, int | float):
        return False
    # A model writes their index, sometimes in whole seconds.
    return bool(now < then + (1 if then % 1000 else 1000))


def _mtime(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except (OSError, ValueError):
        return 0


def _load(path: str) -> dict[str, Any]:
    try:
        data = json.loads(Path(path).read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}
