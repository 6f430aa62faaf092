"""Whether Codex loads a guide. It takes one file from each folder down to the session's, with one budget for all."""

import os

from updater.agents.adapters import Instructions
from updater.agents.codex import home
from updater.agents.loading import first_file, peek, why_not_first
from updater.store.home import folders_up

_REMEDY = (
    "Codex needs a trusted project, and the bullets within its `project_doc_max_bytes`, in an AGENTS.md that nothing "
    "overrides or in one of its `project_doc_fallback_filenames`."
)
_DEFAULT_LIMIT = 32 << 10


def why_not_loaded(cwd: str, root: str, folder: str, path: str) -> str:
    config = peek(home("config.toml"))
    fallbacks = _fallbacks_in(peek(os.path.join(root, ".codex", "config.toml"))) or _fallbacks_in(config)
    names = ["AGENTS.override.md", "AGENTS.md", *fallbacks]
    if reason := why_not_first("Codex", folder, path, names):
        return reason
    if _distrusts(config, cwd, root):
        return "Codex has this project marked as untrusted"
    above = [first_file(each, names) for each in folders_up(folder)[1:] if len(each) >= len(root)]
    limit = _limit(config, cwd, root)
    room = limit - sum(map(os.path.getsize, filter(None, above)))
    if os.path.getsize(path) > room and not _bullets_end_by(peek(path), room):
        return f"Codex reads only the first {limit:,} bytes of the guides on the way to its folder"
    return ""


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


INSTRUCTIONS = Instructions(why_not_loaded, _REMEDY)
