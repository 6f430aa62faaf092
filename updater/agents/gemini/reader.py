"""Finding Gemini CLI's sessions. They record no cwd, but the folder that holds them does."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from updater.agents import settings_files
from updater.agents.gemini import home
from updater.agents.gemini.log import GeminiParser, Row
from updater.agents.known_profiles import environments
from updater.transcripts.jsonl import JsonlReader, walk
from updater.transcripts.lines import decode_whole
from updater.transcripts.protocol import Page, Skipped, Transcript

_MAX_LEGACY_BYTES = 64 << 20  # such a file is read whole


class GeminiReader(JsonlReader):
    def find(self, checkouts: Sequence[str]) -> Iterator[Transcript]:
        for env in environments("gemini"):
            folders = _project_folders(checkouts, env)
            for project in Path(os.path.realpath(home("tmp", env=env))).glob("*"):
                if cwd := _project_root(project) or folders.get(project.name):
                    # Subagents' files lie deeper, and are never listed.
                    yield from (each.recorded_in(cwd) for each in walk(str(project / "chats"), 0, (".jsonl", ".json")))

    def claim(self, path: str) -> list[Transcript]:
        if not (_legacy(path).project_hash if path.endswith(".json") else super().claim(path)):
            return []
        project = Path(path).parent.parent
        cwd = _project_root(project) or _project_folders(()).get(project.name, "")
        return [Transcript.of_file(path, os.stat(path)).recorded_in(cwd)]

    def read(self, transcript: Transcript, cursor: bytes, uses: bool = False) -> Iterator[Page]:
        if not transcript.path.endswith(".json"):
            yield from super().read(transcript, cursor, uses)
            return
        events = list(GeminiParser(uses=uses).events([_legacy(transcript.path)], transcript))
        yield Page(events or [Skipped(f"broken file, or one over {_MAX_LEGACY_BYTES >> 20} MB")], b"", 0, fresh=True)


def _legacy(path: str) -> Row:
    """Older versions keep a session as one object: a header that has `messages`."""
    if os.path.getsize(path) > _MAX_LEGACY_BYTES:
        return Row()
    return decode_whole(Path(path).read_bytes(), Row) or Row()


def _project_root(project: Path) -> str:
    try:
        return (project / ".project_root").read_text("utf-8-sig").strip()
    except (OSError, ValueError):
        return ""


def _project_folders(checkouts: Sequence[str], env: Mapping[str, str] = os.environ) -> dict[str, str]:
    """The cwd of each folder in tmp/. Older versions name the folder by a hash of it."""
    folders = {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in checkouts}
    listed = settings_files.field(home("projects.json", env=env), "projects")
    named = listed.items() if isinstance(listed, dict) else ()
    return folders | {name: cwd for cwd, name in named if isinstance(name, str)}


READER = GeminiReader(GeminiParser, Row, {"user", "gemini"})
