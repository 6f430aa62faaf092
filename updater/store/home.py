"""The folder that holds all state, and what a hook can afford to do with files."""

import os

FILE_NAME = "learnmd.db"


def home_path(*parts: str) -> str:
    home = os.path.expanduser(os.environ.get("LEARNMD_HOME") or "~/.learnmd")
    return os.sep.join((os.path.abspath(home), *parts))


def store_path() -> str:
    return home_path(FILE_NAME)


def ensure_home(*folders: str) -> str:
    """Create the home, and a folder inside it, for the user's eyes only."""
    for path in home_path(), home_path(*folders):
        if not os.path.isdir(path):
            os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def stamp(path: str, even_if_copied: bool = False) -> str:
    """A value that changes whenever the file does; empty if there is no such file."""
    try:
        stat = os.stat(path)
    except OSError:
        return ""
    usual = f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}"
    return f"{usual} {stat.st_ctime_ns}" if even_if_copied else usual


def is_utf8(name: str) -> bool:
    """A name from the system may hold any bytes, and the store takes only text."""
    return name.isascii() or name.encode(errors="replace").decode() == name


def is_within(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def short_path(path: str) -> str:
    home = os.path.expanduser("~")
    return "~" + path[len(home) :] if is_within(path, home) else path


def folders_up(folder: str) -> list[str]:
    """The folder and all those above it, nearest first. Empty for what is no absolute path here."""
    folders = [folder] if os.path.isabs(folder) and "\0" not in folder else []
    while folders and folder != (folder := os.path.dirname(folder)):
        folders.append(folder)
    return folders


def checksum(text: str) -> str:
    """A short name for a text, which keeps none of its words. hashlib is too slow for a hook to import."""
    return str(int.from_bytes(text.encode(errors="surrogatepass")) % (10**15 + 37))


def read(path: str) -> bytes:
    """One of our own files; empty if it cannot be read."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def open_file(folder: str, name: str, flags: int) -> int:
    """A descriptor of a file in the home, which is created if need be."""
    path, flags = home_path(folder, name), flags | os.O_CREAT | getattr(os, "O_BINARY", 0)
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        ensure_home(folder)
        return os.open(path, flags, 0o600)


def append(folder: str, name: str, data: bytes) -> int:
    """Add to a file that its reader takes by renaming it, and return the size. The data may arrive twice."""
    for _ in range(5):  # on some network file systems, the inodes never agree
        file = open_file(folder, name, os.O_WRONLY | os.O_APPEND)
        try:
            os.write(file, data)
            written = os.fstat(file)
        finally:
            os.close(file)
        if inode(home_path(folder, name)) == str(written.st_ino):  # or the reader may have been there first
            break
    return written.st_size


def inode(path: str) -> str:
    return stamp(path).partition(":")[0]
