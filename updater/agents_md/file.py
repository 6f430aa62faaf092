"""Reading and replacing a guide on disk. A write is journalled first, so a crash never looks like a hand edit."""

import contextlib
import dataclasses
import hashlib
import json
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from updater.agents_md import baseline
from updater.agents_md.baseline import Baseline, Placement, Published
from updater.agents_md.document import MAX_BYTES
from updater.cards import runs
from updater.errors import LearnmdError
from updater.store import whole_file
from updater.store.home import is_within, stamp
from updater.workspace import freshness
from updater.workspace.context import Context

# An editor that saves in place empties the file first, and fills it within this many seconds.
_SAVE_SECONDS = 0.3
_LONGEST_LINK = 256


@dataclass(frozen=True)
class Write:
    file: str
    before: bytes | None  # None: no file
    after: bytes | None
    baseline: Baseline
    published: Published
    run: int | None = None
    patch: str | None = None  # how the run can be undone


def target(root: str, name: str) -> Path:
    """The file itself, past any symlink."""
    path = Path(os.path.realpath(os.path.join(root, name)))
    if not is_within(str(path), root) or ".git" in os.path.relpath(path, root).lower().split(os.sep):
        raise LearnmdError(f"{name} links to {path}, outside the checkout's files; link it to a file inside.")
    if os.path.lexists(path) and not path.is_file():
        raise LearnmdError(f"{path} is not a regular file; move it aside.")
    return path


def read(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)  # enough for the parser to refuse it
    except FileNotFoundError:
        return None


def is_link_as_text(path: Path) -> bool:
    """Where links are off, as on Windows, git checks one out as a file that holds only the path that it leads to."""
    with contextlib.suppress(OSError, ValueError):
        return 0 < path.stat().st_size < _LONGEST_LINK and (path.parent / os.fsdecode(path.read_bytes())).is_file()
    return False


def is_settled(path: Path, seen: str) -> bool:
    """Whether the file still has the stamp `seen`, and is not between an editor's emptying and filling it."""
    with contextlib.suppress(FileNotFoundError):
        if not (stat := path.stat()).st_size and abs(time.time() - stat.st_mtime) < _SAVE_SECONDS:
            time.sleep(_SAVE_SECONDS)
    return stamp(str(path)) == seen


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()


def replace(ctx: Context, write: Write) -> bool:
    """False, with nothing written, if somebody has saved the file since it was read."""
    path = target(ctx.checkout.root, write.file)
    draft, written = _draft(path), None
    try:
        if write.before is not None and not os.access(path, os.W_OK):
            raise PermissionError(0, "it is read-only")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            file.write(write.after or b"")
            file.flush()
            os.fsync(file.fileno())
        if write.before is not None:
            whole_file.keep_owner(draft, path.stat())
            shutil.copymode(path, draft)
        _journal(ctx, write)
        future = "" if write.after is None else stamp(str(draft))  # a rename keeps it
        twins = _hard_links(path)
        if read(path) != write.before:
            return False
        if write.after is None:
            path.unlink()
            draft.unlink()
        else:
            whole_file.replace(draft, path)
        written = future
        for twin in twins if write.after is not None else ():
            draft.hardlink_to(path)
            draft.replace(twin)
        return True
    except OSError as error:
        raise LearnmdError(
            f"Cannot write {path} ({error.strerror}); the cards are kept, so fix that and rerun."
        ) from None
    finally:
        with ctx.store.transaction():
            if written is not None:
                freshness.record_own_write(ctx, write.file, written)
            recover(ctx)
        discard_draft(path)


def recover(ctx: Context) -> None:
    """Settle the journal. The rename consumes the draft, so a draft that is still there never reached the file."""
    text = ctx.store.value("SELECT journal FROM baselines WHERE checkout = ?", ctx.checkout.root)
    if text is None:
        return
    entry = json.loads(text)
    now = digest(read(path := target(ctx.checkout.root, entry["file"])))
    with ctx.store.transaction():
        baseline.set_journal(ctx, None)
        if now == entry["after"] or (now != entry["before"] and not _draft(path).exists()):
            placements = {card: Placement(**fields) for card, fields in entry["baseline"]["placements"].items()}
            baseline.save(ctx, Baseline(**entry["baseline"] | {"placements": placements}), entry["published"])
            runs.set_patch(ctx.store, entry["run"], entry["patch"])


def discard_draft(path: Path) -> None:
    with contextlib.suppress(OSError):
        _draft(path).unlink()


def _hard_links(path: Path) -> list[Path]:
    """Its other names in the same folder, such as CLAUDE.md, which a rename would leave with the old text."""
    if not path.exists() or (stat := path.stat()).st_nlink == 1:
        return []
    return [each for each in path.parent.iterdir() if each != path and os.path.samestat(each.lstat(), stat)]


def _journal(ctx: Context, write: Write) -> None:
    entry = dataclasses.asdict(write) | {"before": digest(write.before), "after": digest(write.after)}
    ctx.store.check_in_place()
    # The journal must be on disk before the rename is, even if the power fails.
    ctx.store.run("PRAGMA synchronous = FULL")
    baseline.set_journal(ctx, json.dumps(entry))
    ctx.store.run("PRAGMA synchronous = NORMAL")


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name}.learnmd")
