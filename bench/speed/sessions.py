"""Made-up transcripts. The mix of rows and their sizes follow public Claude Code and pi sessions."""

import functools
import itertools
import json
import uuid
from datetime import UTC, datetime, timedelta

from bench.speed.prose import Prose

_STOCK = 1500  # tool output is drawn from this many texts, since making each anew would take minutes
_COMMANDS = ("npm test", "npm run build 2>&1 | tail -20", "git status", "git diff --stat", "ls src", "npx tsc --noEmit")
_seeds = itertools.count()  # no two writers repeat a session


class Sessions:
    """Writes sessions held in one project. `turns` counts the human turns written so far."""

    calls_a_turn: int
    output_length: int
    reply_length: int

    def __init__(self, home, project):
        self.home, self.cwd, self.prose, self.turns = home, str(project), Prose(next(_seeds)), 0
        self.clock, self.id = datetime.now(UTC) - timedelta(days=30), ""
        self.outputs, self.replies = _stock(self.output_length, self.reply_length)

    def write(self, size):
        """A new session of about this many bytes."""
        self.id = self.new_id()
        path = self.home / self.folder / self.cwd.replace("/", "-") / f"{self.id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.write(_lines(self.header()))
            while file.tell() < size:
                file.write(self.exchange(self.prose.randint(0, 2 * self.calls_a_turn)))
        return path

    def fill(self, size, median):
        """Sessions of mixed sizes that add up to `size`."""
        paths = []
        while size > 0:
            paths.append(self.write(min(size, self.prose.length(median))))
            size -= paths[-1].stat().st_size
        return paths

    def converse(self, turns, saying=""):
        """A new session, which ends with the human saying this."""
        with self.write(0).open("ab") as file:
            file.writelines([*(self.exchange(calls=3) for _ in range(turns - 1)), self.exchange(3, saying)])

    def exchange(self, calls, saying=""):
        """A human turn, some tool calls and a reply."""
        prose = self.prose
        self.turns += 1
        said = prose.rule() if prose.random() < 0.03 else prose.text(prose.length(90, 1.2))
        if prose.random() < 0.06:
            said += f"\n```\n{prose.choice(self.outputs)}\n```"
        rows = self.human(saying or said)
        for _ in range(calls):
            tool, output = prose.choice(("Bash", "Bash", "Read", "Edit", "Grep")), prose.choice(self.outputs)
            failed = tool == "Bash" and prose.random() < 0.1
            target = prose.choice(_COMMANDS) if tool == "Bash" else f"{self.cwd}/{prose.choice(prose.files)}"
            rows += self.call(f"toolu_{prose.getrandbits(96):024x}", tool, target, output, failed)
        return _lines(rows + self.assistant(self.reply()))

    def reply(self):
        return {"type": "text", "text": self.prose.choice(self.replies)}

    def new_id(self):
        return str(uuid.UUID(int=self.prose.getrandbits(128), version=4))

    def now(self):
        self.clock += timedelta(seconds=2)
        return self.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Claude(Sessions):
    """A human turn for every 50 KB."""

    folder, calls_a_turn, output_length, reply_length = ".claude/projects", 7, 620, 200

    def header(self):
        return [{"type": "permission-mode", "permissionMode": "default", "sessionId": self.id}]

    def row(self, kind, **fields):
        common = {"parentUuid": self.new_id(), "isSidechain": False, "userType": "external", "cwd": self.cwd}
        common |= {"sessionId": self.id, "version": "2.1.100", "gitBranch": "main", "type": kind}
        return common | fields | {"uuid": self.new_id(), "timestamp": self.now()}

    def human(self, text):
        snapshot = {"type": "file-history-snapshot", "messageId": self.new_id(), "snapshot": {"trackedFileBackups": {}}}
        reminder = self.row("attachment", attachment={"type": "todo_reminder", "content": self.reply()["text"]})
        return [snapshot, self.row("user", message={"role": "user", "content": text}), reminder]

    def assistant(self, *blocks):
        cache = {"ephemeral_5m_input_tokens": 350, "ephemeral_1h_input_tokens": 0}
        usage = {"input_tokens": 7, "cache_creation_input_tokens": 350, "cache_read_input_tokens": 25757}
        usage |= {"cache_creation": cache, "output_tokens": 25, "service_tier": "standard"}
        message = {"id": f"msg_{self.prose.getrandbits(96):024x}", "type": "message", "role": "assistant"}
        message |= {"model": "claude-sonnet-4-5", "stop_reason": None, "stop_sequence": None, "usage": usage}
        request = f"req_{self.prose.getrandbits(96):024x}"
        return [self.row("assistant", message=message | {"content": [block]}, requestId=request) for block in blocks]

    def call(self, call, tool, target, output, failed):
        thinking = {"type": "thinking", "thinking": self.reply()["text"], "signature": self.prose.randbytes(400).hex()}
        lead = [block for block in (thinking, self.reply()) if self.prose.random() < 0.27]
        given = {"command" if tool == "Bash" else "path" if tool == "Grep" else "file_path": target}
        details = {"stdout": output, "stderr": "", "interrupted": False}
        if tool == "Edit":
            given |= {"old_string": output[:400], "new_string": output[:1500]}
            details["structuredPatch"] = [{"oldStart": 1, "newStart": 1, "lines": output[:1500].split("\n")}]
        result = {"tool_use_id": call, "type": "tool_result", "content": output, "is_error": failed}
        return [
            *self.assistant(*lead, {"type": "tool_use", "id": call, "name": tool, "input": given}),
            self.row("user", message={"role": "user", "content": [result]}, toolUseResult=details),
        ]


class Pi(Sessions):
    """Leaner rows, and a human turn for every 10 KB."""

    folder, calls_a_turn, output_length, reply_length = ".pi/agent/sessions", 5, 260, 100

    def header(self):
        return [{"type": "session", "version": 3, "id": self.id, "timestamp": self.now(), "cwd": self.cwd}]

    def row(self, role, *content, **fields):
        message = {"role": role, "content": content, **fields, "timestamp": int(self.clock.timestamp() * 1000)}
        return {"type": "message", "id": self.new_id()[:8], "timestamp": self.now(), "message": message}

    def human(self, text):
        level = {"type": "thinking_level_change", "timestamp": self.now(), "thinkingLevel": "off"}
        return [level, self.row("user", {"type": "text", "text": text})]

    def assistant(self, *blocks):
        tokens = {"input": 6, "output": 1755, "cacheRead": 19964, "cacheWrite": 1557}
        usage = tokens | {"cost": {name: count * 3e-6 for name, count in tokens.items()} | {"total": 0.038}}
        model = {"api": "anthropic-messages", "provider": "anthropic", "model": "claude-sonnet-4-5"}
        return [self.row("assistant", *blocks, **model, usage=usage, stopReason="stop")]

    def call(self, call, tool, target, output, failed):
        given = {"command" if tool == "Bash" else "path": target} | ({"newText": output} if tool == "Edit" else {})
        lead = [self.reply()] if self.prose.random() < 0.45 else []
        result = {"toolCallId": call, "toolName": tool.lower(), "isError": failed}
        return [
            *self.assistant(*lead, {"type": "toolCall", "id": call, "name": tool.lower(), "arguments": given}),
            self.row("toolResult", {"type": "text", "text": output}, **result),
        ]


@functools.cache
def _stock(output_length, reply_length):
    prose = Prose("stock")
    outputs = [prose.code(prose.length(output_length, 1.5)) for _ in range(_STOCK)]
    return outputs, [prose.text(prose.length(reply_length)) for _ in range(_STOCK)]


def _lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows).encode()
