"""One session of tool calls, recorded in each agent's own shapes."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support import cursor
from tests.support.transcripts import CAPTURES, NOON, Session, append


class Recorder:
    """Each method appends to the transcript. A call with a `denial` did not run."""

    def __init__(self, root):
        self.root, self.count = root, 0
        self.start()

    def add(self, *rows):
        append(self.path, *rows)

    def next_id(self):
        self.count += 1
        return f"id{self.count}"


class Claude(Recorder):
    def start(self):
        self.session = Session(self.root)
        self.path = self.session.path

    def say(self, text):
        self.add(self.session.user(text))

    def send_back(self, text):
        self.add(self.session.user(f"Stop hook feedback:\n{text}", isMeta=True, rowSource="hook"))

    def call(self, *arguments, **fields):
        self.add(*(row | {"gitBranch": "topic"} for row in self.session.tool(*arguments, **fields)))

    def run(self, command, code=0, denial=""):
        if denial:
            error = f"PreToolUse:Bash hook error: {denial}"
            self.call("Bash", {"command": command}, error, True, toolDenialKind="permission-rule")
        else:
            self.call("Bash", {"command": command}, f"Exit code {code}\nnot found" * bool(code), bool(code))

    def change(self):
        self.call("Read", {"file_path": "a.py"})
        self.call("Edit", {"file_path": "a.py", "old_string": "1", "new_string": "2"})
        self.call("Write", {"file_path": "b.py", "content": "3"}, "File created successfully at: b.py")
        self.call("Agent", {"prompt": "Count."})


class Codex(Recorder):
    def start(self):
        self.path = Path.home() / ".codex/sessions/s.jsonl"
        self.row("session_meta", id="s", cwd=str(self.root))

    def row(self, kind, **payload):
        self.add({"timestamp": NOON, "type": kind, "payload": payload})

    def item(self, kind, **fields):
        self.row("event_msg", type="item_completed", item={"type": kind, "id": self.next_id(), **fields})

    def say(self, text):
        self.item("UserMessage", content=[{"type": "text", "text": text}])

    def send_back(self, text):
        content = [{"type": "input_text", "text": f'<hook_prompt hook_run_id="stop:5">{text}</hook_prompt>'}]
        self.row("response_item", type="message", role="user", content=content)

    def run(self, command, code=0, denial=""):
        if denial:
            output = [{"type": "input_text", "text": f"Script error:\nCommand blocked by PreToolUse hook: {denial}"}]
            self.row("response_item", type="custom_tool_call_output", call_id=self.next_id(), output=output)
        else:
            ran = {"command": ["/bin/bash", "-lc", command], "cwd": self.root.as_uri(), "exit_code": code}
            self.item("CommandExecution", aggregated_output="not found", **ran)

    def change(self):
        update = {"type": "update", "unified_diff": "@@ -1 +1 @@\n-1\n+2\n", "move_path": None}
        self.item("FileChange", changes={"a.py": update}, status="completed")
        self.item("FileChange", changes={"b.py": {"type": "add", "content": "3\n"}}, status="completed")
        self.row("response_item", type="function_call", name="spawn_agent", call_id=self.next_id(), arguments="{}")


class OlderCodex(Codex):
    def say(self, text):
        self.row("event_msg", type="user_message", message=text)

    def call(self, kind, output, **fields):
        self.row("response_item", type=kind, call_id=(call := self.next_id()), **fields)
        self.row("response_item", type=f"{kind}_output", call_id=call, output=output)

    def run(self, command, code=0, denial=""):
        output = f"Process exited with code {code}\nOutput:\nnot found"
        output = f"Command blocked by PreToolUse hook: {denial}" if denial else output
        self.call("function_call", output, name="exec_command", arguments=json.dumps({"cmd": command}))

    def change(self):
        for patch in "*** Update File: a.py\n@@\n-1\n+2", "*** Add File: b.py\n+3":
            patch = f"*** Begin Patch\n{patch}\n*** End Patch"
            self.call("custom_tool_call", '{"metadata":{"exit_code":0}}', name="apply_patch", input=patch)
        self.call("function_call", "{}", name="spawn_agent", arguments="{}")


class Pi(Recorder):
    def start(self):
        self.path = Path.home() / ".pi/agent/sessions/any/s.jsonl"
        self.add({"type": "session", "id": "s", "cwd": str(self.root)})

    def message(self, role, content, **fields):
        self.add({"type": "message", "timestamp": NOON, "message": {"role": role, "content": [content], **fields}})

    def say(self, text):
        self.message("user", {"type": "text", "text": text})

    def send_back(self, text):
        self.add({"type": "custom_message", "customType": "learnmd", "content": text, "display": True})

    def call(self, name, error="", **given):
        self.message(
            "assistant", {"type": "toolCall", "id": (call := self.next_id()), "name": name, "arguments": given}
        )
        self.message("toolResult", {"type": "text", "text": error}, toolCallId=call, toolName=name, isError=bool(error))

    def run(self, command, code=0, denial=""):
        self.call("bash", denial or f"not found\n\nCommand exited with code {code}" * bool(code), command=command)

    def change(self):
        self.call("read", path="a.py")
        self.call("edit", path="a.py", edits=[{"oldText": "1", "newText": "2"}])
        self.call("write", path="b.py", content="3")
        self.call("subagent", task="Count.")


class Gemini(Recorder):
    def start(self):
        self.path = Path.home() / ".gemini/tmp/shop/chats/s.jsonl"
        append(self.path.parents[1] / ".project_root", bytes(self.root))
        self.add({"sessionId": "s", "projectHash": "0f", "kind": "main"})

    def message(self, kind, content, **fields):
        self.add({"id": self.next_id(), "timestamp": NOON, "type": kind, "content": content, **fields})

    def say(self, text):
        self.message("user", [{"text": text}])

    send_back = say

    def call(self, name, output="", denial="", **given):
        response = {"error": f"Tool execution blocked: {denial}"} if denial else {"output": output}
        result = [{"functionResponse": {"name": name, "response": response}}]
        call = {"id": self.next_id(), "name": name, "args": given, "timestamp": NOON}
        ended = call | {"status": "error" if denial else "success", "result": result}
        for logged in call | {"status": "scheduled"}, ended, ended:
            self.message("gemini", "", toolCalls=[logged])
        self.message("user", result)

    def run(self, command, code=0, denial=""):
        self.call("run_shell_command", f"Output: not found\nExit Code: {code}", denial, command=command)

    def change(self):
        self.call("read_file", file_path="a.py")
        self.call("replace", file_path="a.py", old_string="1", new_string="2")
        self.call("write_file", "Successfully created and wrote to new file: b.py.", file_path="b.py", content="3")
        self.call("invoke_agent", prompt="Count.")


class OpenCode(Recorder):
    def start(self):
        self.path = Path.home() / ".local/share/opencode/opencode.db"
        self.path.parent.mkdir(parents=True)
        script = (CAPTURES / "opencode/v2.sql").read_text().replace("/home/dev/shop", str(self.root))
        with closing(sqlite3.connect(self.path)) as database:
            database.executescript(f"{script}; DELETE FROM session_message;")

    def message(self, kind, **data):
        values = self.next_id(), kind, self.count, 1798900000000 + self.count, 0, json.dumps(data)
        with closing(sqlite3.connect(self.path)) as database, database:
            insert = (
                "INSERT INTO session_message SELECT ?, min(id), ?, ?, ?, ?, ? FROM session_v2 WHERE parent_id ISNULL"
            )
            database.execute(insert, values)

    def say(self, text):
        self.message("user", text=text)

    def send_back(self, text):
        self.message("synthetic", text=text)

    def call(self, name, given, output="", **state):
        state = {"status": "completed", "input": given, "content": [{"type": "text", "text": output}]} | state
        part = {"type": "tool", "id": self.next_id(), "name": name, "state": state}
        self.message("assistant", time={"completed": 1}, content=[part])

    def run(self, command, code=0, denial=""):
        state = {"status": "error", "error": {"message": denial}} if denial else {"metadata": {"exit": code}}
        self.call("shell", {"command": command}, "not found", **state)

    def change(self):
        self.call("read", {"path": "a.py"})
        self.call("edit", {"path": "a.py", "oldString": "1", "newString": "2"})
        self.call("write", {"path": "b.py", "content": "3"}, "Created file successfully: b.py")
        self.call("subagent", {"prompt": "Count."})


class Cursor(Recorder):
    def start(self):
        self.path = cursor.transcript(Path.home(), self.root)

    def say(self, text):
        self.add(cursor.user(text))

    def send_back(self, text):
        self.say(text)
        self.add({"role": "user", "message": {"content": text}})

    def call(self, name, **given):
        self.add({"role": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": given}]}})

    def run(self, command, code=0, denial=""):
        self.call("Shell", command=command)

    def change(self):
        self.call("Read", path="a.py")
        self.call("StrReplace", path="a.py", old_string="1", new_string="2")
        self.call("Write", path="b.py", contents="3")
        self.call("Task", prompt="Count.")


RECORDERS = Claude, Codex, OlderCodex, Pi, Gemini, OpenCode, Cursor
