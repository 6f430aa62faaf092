"""The lost folders that may be this workspace's. `status` names them, so this imports nothing that judges them."""

from collections.abc import Sequence

from updater.transcripts import claims
from updater.transcripts.claims import Folder
from updater.units import counted
from updater.workspace.context import Context

_FOLDERS_NAMED = 3
_COMMANDS = "`learnmd link PATH` or `learnmd unlink PATH`"


def unproven(ctx: Context) -> list[Folder]:
    """As of the last scan, the likeliest first."""
    return claims.folders(ctx.store, ctx.workspace, proven=False)


def unproven_line(folders: Sequence[Folder]) -> str:
    if not folders:
        return ""
    sessions = counted(sum(folder.sessions for folder in folders), "session")
    named = ", ".join(folder.path for folder in folders[:_FOLDERS_NAMED])
    more = f" and {len(folders) - _FOLDERS_NAMED:,} more" if len(folders) > _FOLDERS_NAMED else ""
    return f"{sessions} may belong here, from folders that are gone: {named}{more}. Settle it with {_COMMANDS}."
