"""Whether Codex loads AGENTS.md. It reads from the git root down to the session's folder, up to a limit of bytes."""

import os

from updater.agents.codex import home
from updater.agents.loading import folders_up, peek, why_overridden

REMEDY = "Remove any AGENTS.override.md, and shorten AGENTS.md or raise `project_doc_max_bytes` in Codex's config.toml."
_DEFAULT_LIMIT = 32 << 10


def why_not_loaded(cwd: str, root: str) -> str:
    if reason := why_overridden(root):
        return reason
    path, limit = os.path.join(root, "AGENTS.md"), _limit(cwd, root)
    if os.path.getsize(path) > limit and not _bullets_end_by(peek(path), limit):
        return f"Codex reads only the first {limit:,} bytes of AGENTS.md"
    return ""


def _limit(cwd: str, root: str) -> int:
    """A project's or a profile's limit may or may not be in force, so it can only lower the user's."""
    config = peek(home("config.toml"))
    limits = _limits_in((b"\n" + config).partition(b"\n[")[0]) or [_DEFAULT_LIMIT]
    projects = [peek(os.path.join(each, ".codex", "config.toml")) for each in folders_up(cwd) if len(each) >= len(root)]
    return min(limits + _limits_in(b"\n".join([config, *projects])))


def _limits_in(toml: bytes) -> list[int]:
    limits = []
    for line in toml.split(b"\n"):
        name, _, value = line.partition(b"#")[0].partition(b"=")
        if name.strip(b" \t\"'\xef\xbb\xbf") == b"project_doc_max_bytes":
            try:
                limits.append(int(value, 0))
            except ValueError:
                limits.append(0)
    return limits


def _bullets_end_by(text: bytes, limit: int) -> bool:
    last_section = text.lower().rfind(b"# learned ")
    return last_section >= 0 and 0 <= text.find(b"\n## ", last_section) <= limit
