"""A real git repository to talk in and run learnmd in."""

import contextlib
import json
import os
import re
import subprocess
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from click.testing import CliRunner

from updater.store.database import Store
from updater.workspace.context import Context


class Repo:
    guide = "AGENTS.md"

    def __init__(self, root):
        self.root = Path(root)
        self.agents_md = self.root / self.guide

    @classmethod
    def create(cls, root, origin=None):
        repo = cls(root)
        repo.root.mkdir(parents=True)
        repo.git("init", "-q", "-b", "main")
        if origin:
            repo.git("remote", "add", "origin", origin)
        repo.commit(ago=7 * 86400)
        return repo

    def git(self, *arguments, **env):
        done = subprocess.run(["git", *arguments], cwd=self.root, env=os.environ | env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self, message="Work", ago=0, email="dev@example.com"):
        date = f"{int(time.time() - ago)} +0000"
        self.git("add", "-A")
        env = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date, "GIT_AUTHOR_EMAIL": email}
        self.git("commit", "-q", "--allow-empty", "-m", message, **env, GIT_COMMITTER_EMAIL=email)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def context(self):
        return Context(Store.open(), str(self.root))

    def say(self, *turns, ago=0, session=None, cwd=None):
        """Write a Claude Code session in which the user typed `turns`, ending `ago` seconds in the past."""
        session, cwd = session or str(uuid.uuid4()), str(cwd or self.root)
        path = Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", cwd) / f"{session}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as out:
            for text in turns:
                row = {
                    "type": "user",
                    "message": {"role": "user", "content": text},
                    "uuid": str(uuid.uuid4()),
                    "timestamp": datetime.fromtimestamp(time.time() - ago, UTC).isoformat(),
                    "cwd": cwd,
                    "sessionId": session,
                }
                out.write(json.dumps(row) + "\n")
        return path

    def run(self, *arguments, input=None, status=0):
        """Run learnmd here, in this process. The result has `stdout` and `stderr`."""
        from updater.cli import main

        with contextlib.chdir(self.root):
            result = CliRunner().invoke(main, [str(a) for a in arguments], input=input, catch_exceptions=False)
        assert status in (None, result.exit_code), result.output
        return result

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def cards(self, status=None):
        """The cards by their text."""
        return {card["text"]: card for card in self.json("cards", "list") if status in (None, card["status"])}

    def bullets(self):
        text = self.agents_md.read_text(encoding="utf-8-sig") if self.agents_md.exists() else ""
        return re.findall(r"^[-*+] (.*)$", text, re.M)
