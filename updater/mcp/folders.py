"""Which project a call is about. The folder in which a client starts the server may be none."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from mcp.server import MCPServer
from mcp.server.mcpserver import Context, ListRoots
from mcp.shared.message import ServerMessageMetadata
from mcp.types import ListRootsRequest, ListRootsResult
from mcp_types.version import is_version_at_least

from updater.errors import LearnmdError
from updater.store.home import is_within
from updater.workspace.checkout import is_top, root_of

_PATIENCE = 3.0
_ASKS_BY_RETRY = "2026-07-28"  # from this protocol on, a server cannot send requests


@dataclass(frozen=True)
class Start:
    cwd: str
    named: str | None = None  # by --workspace, where a client may have left a variable or nothing

    @property
    def is_certain(self) -> bool:
        return self.named is None and _is_project(self.cwd)

    def folder(self, roots: ListRootsResult | None, wanted: str = "", writing: bool = False) -> str:
        """Reading may guess, as the hooks do. A lesson is never filed by a guess."""
        projects = self.projects(roots)
        if wanted:
            inside = [each for each in projects if is_within(_real(wanted), root_of(each))]
            if not inside:
                raise _refusal(f"{wanted} is not open", projects)
            return max(inside, key=len)
        if writing and len(projects) != 1:
            raise _refusal("The lesson was not saved", projects)
        return projects[0] if projects else self.cwd

    def projects(self, roots: ListRootsResult | None) -> list[str]:
        listed = [_path_of(str(root.uri)) for root in (roots.roots if roots else ())]
        listed = [folder for folder in listed if os.path.isdir(folder) and _is_project(folder)]
        if self.named and "${" not in self.named:
            named = _real(os.path.join(self.cwd, os.path.expanduser(self.named)))
            if _is_project(named):
                # A server that windows share was given the first one's folder, while the roots are the caller's.
                is_elsewhere = not any(is_within(named, root_of(each)) for each in listed)
                listed = [named, *listed] if named in listed or is_elsewhere else [named]
        # A client that was meant to name the folder may have started the server anywhere, such as among its own files.
        if not listed and _is_project(self.cwd) and (self.named is None or is_top(root_of(self.cwd))):
            listed = [self.cwd]
        tops = list(map(root_of, listed))
        return [folder for index, folder in enumerate(listed) if tops[index] not in tops[:index]]


class Server(MCPServer):
    start: Start


async def client_roots(ctx: Context[Any, Any]) -> ListRoots | ListRootsResult | None:
    """None if they are not needed, or the client does not give them."""
    server = ctx.mcp_server
    assert isinstance(server, Server)
    if server.start.is_certain or not (ctx.client_capabilities and ctx.client_capabilities.roots is not None):
        return None
    if is_version_at_least(ctx.protocol_version or "", _ASKS_BY_RETRY):
        return ListRoots()
    # Left to the SDK, a client that does not answer, or gives paths for URIs, would fail the call.
    with suppress(Exception):
        during = ServerMessageMetadata(related_request_id=ctx.request_id)
        roots: ListRootsResult = await ctx.session.send_request(ListRootsRequest(), ListRootsResult, _PATIENCE, during)
        return roots
    return None


def _is_project(folder: str) -> bool:
    """Not the home, a folder above it, or one of the hidden folders in it where programs keep their settings."""
    root, home = root_of(folder), _real("~")
    is_settings = os.path.dirname(root) == home and os.path.basename(root).startswith(".") and not is_top(root)
    return not (is_within(home, root) or os.path.dirname(root) == root or is_settings)


def _path_of(uri: str) -> str:
    from urllib.request import url2pathname

    return _real(url2pathname(urlsplit(uri).path.replace("%3A", ":")))  # editors escape a drive's colon


def _real(path: str) -> str:
    return os.path.realpath(os.path.expanduser(path.replace("\0", "")))


def _refusal(what: str, projects: list[str]) -> LearnmdError:
    if projects:
        return LearnmdError(f"{what}; call again with `folder` set to the project in question: {', '.join(projects)}.")
    return LearnmdError(
        f"{what}, since learnmd was not told of a project's folder, and the home is none; "
        "ask the user to open the project, or to type /learn and the rule."
    )
