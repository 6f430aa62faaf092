"""The server that `learnmd mcp` runs."""

import functools
import inspect
import sqlite3
from collections.abc import Callable
from typing import Any

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from updater import __version__
from updater.app.setup.repair import explain
from updater.errors import LearnmdError, in_words
from updater.mcp.folders import Server
from updater.mcp.tools import Tools

_INSTRUCTIONS = (
    "learnmd holds what the user has taught coding agents about this project, as one-line cards. Search it before "
    "you guess at a convention. Save a lesson when the user states a lasting rule, and withdraw one when they "
    "take it back."
)


def build(cwd: str, workspace: str | None = None) -> Server:
    server = Server("learnmd", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    tools = Tools(cwd, workspace)
    server.start = tools.start
    offered: dict[Callable[..., str], bool] = {
        tools.search_context: True,
        tools.expand_card: True,
        tools.save_lesson: False,
        tools.withdraw_lesson: False,
        tools.rate_cards: False,
    }
    for tool, read_only in offered.items():
        hints = ToolAnnotations(read_only_hint=read_only, destructive_hint=False, open_world_hint=False)
        about = " ".join((inspect.getdoc(tool) or "").split())
        server.add_tool(_explained(tool), description=about, annotations=hints, structured_output=False)
    return server


def _explained(tool: Callable[..., str]) -> Callable[..., str]:
    """The SDK hides the message of any other exception from the client."""

    @functools.wraps(tool)
    def call(**arguments: Any) -> str:
        try:
            return tool(**arguments)
        except LearnmdError as error:
            raise ToolError(str(error)) from None
        except sqlite3.DatabaseError as error:
            raise ToolError(explain(error)) from None
        except OSError as error:
            cause = f"learnmd cannot use its files ({in_words(error)})"
            raise ToolError(f"{cause}; ask the user to run `learnmd doctor`.") from None

    return call
