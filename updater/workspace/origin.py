"""One name for every spelling of a repository's remote."""

import hashlib
import os
import re

from updater.workspace.checkout import main_checkout

_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/]*@)?(\[[^\]]+\]|[^/:]+)(?::\d*)?(/.*)?", re.I)
_SCP = re.compile(r"(?:[^/@]*@)?(\[[^\]]+\]|[^/\\:]{2,}):(.*)")  # one letter before the colon is a drive


def canonical_origin(url: str, root: str = "") -> str:
    """`host/path` for any spelling of a remote; the real path for a remote on this machine."""
    url = url.strip().removeprefix("file://")
    if match := _URL.fullmatch(url) or _SCP.fullmatch(url):
        path = (match[2] or "").partition("?")[0].strip("/")
        return f"{match[1].lower()}/{path.removesuffix('.git')}"
    path = os.path.realpath(os.path.join(root, url))
    return os.path.join(path, ".git") if os.path.isdir(os.path.join(path, ".git")) else path


def alias_of(source: str) -> str:
    name = re.split(r"[/\\]", main_checkout(source).removesuffix(".git").rstrip("/\\"))[-1]
    safe_name = re.sub(r"[^A-Za-z0-9._-]+", "-", name).strip("-.")[:60] or "workspace"
    return f"{hashlib.sha256(os.fsencode(source)).hexdigest()[:12]}_{safe_name}"
