"""The unread sessions that may be this workspace's. `status` names them, so this imports nothing that judges them."""

import shlex
from collections.abc import Sequence

from updater.transcripts import claims, earlier
from updater.transcripts.claims import Folder
from updater.units import counted
from updater.workspace.context import Context

_FOLDERS_NAMED = 3
_TOLD = "earlier sessions that the user was told of"
_COMMANDS = "`learnmd link PATH` or `learnmd unlink PATH`"


def unproven(ctx: Context) -> list[Folder]:
    """As of the last scan, the likeliest first."""
    return claims.folders(ctx.store, ctx.workspace, proven=False)


def news_of_earlier(ctx: Context) -> list[str]:
    """Said once, as they are most likely another project's. `status` goes on naming them."""
    lines = list(map(earlier_line, earlier.folders(ctx.store, ctx.workspace)))
    told = (ctx.state(_TOLD) or "").split("\n")
    if news := [line for line in lines if line not in told]:
        ctx.set_state(_TOLD, "\n".join(lines))
    return news


def earlier_line(folder: Folder) -> str:
    return (
        f"Left out {counted(folder.sessions, 'session')} from before this repository was in {folder.path}. "
        f"If that was the same project, run `learnmd link {shlex.quote(folder.path)}`."
    )


def unproven_line(folders: Sequence[Folder]) -> str:
    if not folders:
        return ""
    sessions = counted(sum(folder.sessions for folder in folders), "session")
    named = ", ".join(folder.path for folder in folders[:_FOLDERS_NAMED])
    more = f" and {len(folders) - _FOLDERS_NAMED:,} more" if len(folders) > _FOLDERS_NAMED else ""
    return f"{sessions} may belong here, from folders that are gone: {named}{more}. Settle it with {_COMMANDS}."
