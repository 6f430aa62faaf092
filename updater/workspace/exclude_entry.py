"""One entry of the `exclude` setting: a folder or a remote, either with wildcards."""

import glob
import os
import re
import unicodedata
from itertools import filterfalse

from updater.errors import LearnmdError
from updater.store.home import is_within
from updater.workspace.checkout import main_checkout
from updater.workspace.ssh_config import real_hosts

_SEVERAL = re.compile(r"[\s,;:]~[/\\]|[,;]\s*/|\{.*,.*\}")
_REMOTE = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*://)?(?:[^/]*@)?(?P<host>[\w*?][\w.*?-]*|\[[\w:]+\])"
    r"(?P<colon>:(?P<port>\d+(?=/))?)?(?P<path>[^,;\\{]*)",
    re.I,
)
# Where a browser's address has surely left the repository or group.
_PAGE = re.compile(r"(?:\?\w+=|#|/-/).*")


def as_folder(entry: str) -> str:
    """The path, with `~` and variables filled in; empty for a remote. One that begins with `*` is both."""
    path = os.path.expanduser(os.path.expandvars(entry.removeprefix("file://")))
    if not (os.path.isabs(path) or path.startswith("*")):
        return ""
    return main_checkout(os.path.normpath(path))


def as_url(entry: str) -> str:
    """The remote, spelled so that git would take it for one; empty for a folder."""
    if os.path.isabs(as_folder(entry)) or not (found := _REMOTE.fullmatch(entry)):
        return ""
    if found["colon"] and not (found["scheme"] or found["port"]):
        return entry.replace("?", "*")  # in a URL, `?` would end the path
    path = _PAGE.sub("", found["path"])
    start = entry[: found.start("path")] if found["scheme"] else f"ssh://{found['host']}"
    return f"{start}{path}".replace("?", "*")


def folder_spellings(folder: str) -> set[str]:
    """As written, and wherever its links lead. A folder of projects may hold links to them."""
    if not os.path.isabs(folder):
        return {folder}
    found = {folder, *filterfalse(_leads_up, glob.glob(folder))}
    projects = [each for each in found if not os.path.lexists(os.path.join(each, ".git"))]
    found.update(*(filterfalse(_leads_up, glob.glob(os.path.join(glob.escape(each), "*"))) for each in projects))
    real = {os.path.realpath(each) for each in found if os.path.realpath(each) != each}
    return {unicodedata.normalize(form, each) for each in (folder, *real) for form in ("NFC", "NFD")}


def check(entry: str, label: str) -> None:
    """Refuse what would cover less than it seems to. `label` says where it was found."""
    folder, remote = as_folder(entry), _REMOTE.fullmatch(entry)
    if "\0" in entry:
        problem = "has a null character; remove it"
    elif os.path.isabs(folder) and os.path.exists(folder):
        return
    elif _SEVERAL.search(entry) or (not folder and re.search(r"[,;]|\s\S+\.\w+[/:]", entry)):
        problem = "is several in one; give each as an entry of its own"
    elif re.search(r"\$[\w{]", folder or entry):
        problem = "has a variable that is not set; write the path out"
    elif folder or (remote and _names_a_host(remote)):
        return
    else:
        problem = "is neither a full path nor a remote with its host; write it like ~/clients or github.com/acme"
    raise LearnmdError(f"The entry {entry!r} of {label} {problem}.")


def _leads_up(link: str) -> bool:
    """A shortcut to a folder above it, such as the home, is no project."""
    return is_within(os.path.realpath(os.path.dirname(link)), os.path.realpath(link))


def _names_a_host(remote: re.Match[str]) -> bool:
    """`acme/secret` may as well be a folder, or a repository without its host."""
    host = remote["host"]
    if remote["scheme"] or remote["colon"]:
        return len(host) > 1  # or it is a drive
    return remote["path"][:1] in ("", "/") and ("." in host or bool(real_hosts(host)))
