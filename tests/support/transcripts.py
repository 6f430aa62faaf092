"""Writing transcripts row by row, and looking at what a scan queued."""

import json
import uuid
from pathlib import Path

from updater.app.learn.scan import scan
from updater.transcripts.queue import waiting

CAPTURES = Path(__file__).parent.parent / "fixtures/captures"
NOON = "2027-01-02T12:00:00.000Z"


def queued(ctx, *paths, **options):
    """Scan, and return everything that waits."""
    scan(ctx, [str(path) for path in paths], **options)
    return [excerpt for page in waiting(ctx.store, ctx.workspace) for excerpt in page]


def texts(ctx, *paths, **options):
    return [excerpt.text for excerpt in queued(ctx, *paths, **options)]


def append(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as out:
        out.writelines(row if isinstance(row, bytes) else json.dumps(row).encode() + b"\n" for row in rows)
    return path


class Session:
    """A Claude Code session. Each method returns rows; `add` writes them."""

    def __init__(self, cwd, name="session"):
        self.cwd, self.name = str(cwd), name
        self.path = Path.home() / f".claude/projects/any/{name}.jsonl"

    def add(self, *rows):
        return append(self.path, *rows)

    def user(self, content, **fields):
        row = {"type": "user", "uuid": str(uuid.uuid4()), "sessionId": self.name, "timestamp": NOON, "cwd": self.cwd}
        return row | {"message": {"content": content}} | fields

    def reply(self, text, id="msg_1"):
        return self.user("", type="assistant", message={"id": id, "content": [{"type": "text", "text": text}]})

    def tool(self, name, given, output="", failed=False, **fields):
        call = str(uuid.uuid4())
        return (
            self.user([{"type": "tool_use", "id": call, "name": name, "input": given}], type="assistant"),
            self.user([{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}], **fields),
        )

    def run(self, command, error=""):
        return self.tool("Bash", {"command": command}, error, bool(error))
