"""Firing the installed hook as an agent does, and waiting for the workers that it starts."""

import json
import os
import subprocess
import time
import uuid

from updater.agents.launch import hook_argv


def fire(agent, payload, **env):
    """The hook's reply. Whatever the payload, it must exit 0 and keep stderr empty."""
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    done = subprocess.run(hook_argv(agent), input=data, env=os.environ | env, capture_output=True, timeout=90)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}")


def context_of(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


class Chat:
    """A Claude Code session: its transcript and its hook events."""

    def __init__(self, repo, **env):
        self.repo, self.env, self.id, self.prompt_id = repo, env, str(uuid.uuid4()), ""

    def payload(self, event, **fields):
        common = {"session_id": self.id, "cwd": str(self.repo.root), "prompt_id": self.prompt_id}
        return common | {"hook_event_name": event} | fields

    def fire(self, event, **fields):
        return fire("claude", self.payload(event, **fields), **self.env)

    def start(self, source="startup"):
        return self.fire("SessionStart", source=source)

    def prompt(self, text):
        self.prompt_id = str(uuid.uuid4())
        return self.fire("UserPromptSubmit", prompt=text)

    def turn(self, text="Look at the cart."):
        """A whole turn. Returns the reply to its Stop."""
        self.prompt(text)
        self.repo.say(text, session=self.id)
        return self.fire("Stop")

    def end(self):
        return self.fire("SessionEnd")


def workers():
    """The ids of the workers that were started with this test's home, and of its hooks. One that outlives its agent,
    as OpenCode's last does, may yet start a worker."""
    listing = subprocess.run(["ps", "axeww", "-o", "pid=,command="], capture_output=True, text=True, errors="replace")
    home = f"HOME={os.environ['HOME']}"
    lines = (line.split() for line in listing.stdout.split("\n"))
    return [int(words[0]) for words in lines if {"updater.hook.work", "-IS"} & set(words) and home in words]


def settle():
    deadline = time.monotonic() + 120
    while workers() or workers():  # one listing can miss both a hook that ends and the worker that it starts
        assert time.monotonic() < deadline, "A worker is still running."
        time.sleep(0.1)
