"""Whether Codex loads AGENTS.md. It reads from the git root down to the session's folder, up to a limit of bytes."""

import os

from updater.agents.adapters import Instructions
from updater.agents.codex import home
from updater.agents.loading import hidden_by_ours, peek, why_overridden
from updater.store.home import folders_up

_REMEDY = "Codex needs a trusted project, no AGENTS.override.md, and an AGENTS.md within its `project_doc_max_bytes`."
_DEFAULT_LIMIT = 32 << 10


def why_not_loaded(cwd: str, root: str) -> str:
    if reason := why_overridden(root):
        return reason
    config = peek(home("config.toml"))
    if _distrusts(config, cwd, root):
        return "Codex has this project marked as untrusted"
    path, limit = os.path.join(root, "AGENTS.md"), _limit(config, cwd, root)
    if os.path.getsize(path) > limit and not _bullets_end_by(peek(path), limit):
        return f"Codex reads only the first {limit:,} bytes of AGENTS.md"
    return ""


def hidden_file(cwd: str, root: str) -> str:
    config = peek(home("config.toml"))
    names = _fallbacks_in(peek(os.path.join(root, ".codex", "config.toml"))) or _fallbacks_in(config)
    if not names or why_overridden(root) or _distrusts(config, cwd, root):
        return ""
    return hidden_by_ours(root, names)


def _fallbacks_in(toml: bytes) -> list[str]:
    """Plain file names only, since a checkout's settings may be a stranger's."""
    top = b" ".join(line.partition(b"#")[0] for line in (b"\n" + toml).partition(b"\n[")[0].split(b"\n"))
    listed = top.partition(b"project_doc_fallback_filenames")[2].partition(b"[")[2].partition(b"]")[0]
    names = os.fsdecode(listed).replace("'", '"').split('"')[1::2]
    return [name for name in names if name == os.path.basename(name)]


def _distrusts(config: bytes, cwd: str, root: str) -> bool:
    for table in (b"\n" + config.replace(b"\r", b"")).split(b"\n[projects.")[1:]:
        header, _, body = table.partition(b"\n[")[0].partition(b"]\n")
        if b"untrusted" in body:
            folder = header.strip(b"\"'").replace(b"\\\\", b"\\")
            # A worktree takes its trust from the main checkout, which its .git file names.
            if os.fsdecode(folder) in (cwd, root) or folder + b"/.git/" in peek(os.path.join(root, ".git")):
                return True
    return False


def _limit(config: bytes, cwd: str, root: str) -> int:
    """A project's or a profile's limit may or may not be in force, so it can only lower the user's."""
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


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY, hidden_file)
