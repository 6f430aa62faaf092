"""A home folder and a project of its own for each case, and the installed learnmd to run in them."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from bench.speed.prose import Prose
from tests.support.console_data import AGENTS, deliver, learned
from updater.cards import runs
from updater.store.database import Store
from updater.workspace.context import Context

_STOPWATCH = str(Path(__file__).with_name("stopwatch.py"))
_CARDS_A_RUN = 20


class Timing(NamedTuple):
    seconds: float
    cpu: float = 0
    peak: int = 0  # bytes
    output: str = ""


class Workspace:
    def __init__(self, venv, home):
        self.venv, self.python, self.program = venv, str(venv / "bin/python"), str(venv / "bin/learnmd")
        self.home, self.root, self.prose, self.cards = home, home / "shop", Prose("cards"), []
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "LEARNMD_BACKEND": "local"}
        self.cleanup, self._taken = ExitStack(), set()  # the stack is closed after each row
        for name in self.prose.files:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(f"export const {self.prose.name()} = 1\n")
        (self.root / "AGENTS.md").write_text("# Shop\n\nA small web shop.\n")
        (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        self.git("init", "--initial-branch=main")
        self.commit()

    def git(self, *arguments):
        subprocess.run(["git", *arguments], cwd=self.root, env=self.env, check=True, capture_output=True)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--message", "Work")

    def run(self, *command, stdin="", expect=""):
        """Time a process. It has to succeed, and to show by printing `expect` that it did its work."""
        report = self.home / "timing"
        done = subprocess.run(
            [sys.executable, "-I", "-S", _STOPWATCH, report, *command],
            cwd=self.root,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode or expect not in done.stdout:
            sys.exit(f"{shlex.join(command)} should print {expect!r} and succeed:\n{done.stdout[:2000]}{done.stderr}")
        seconds, cpu, peak = report.read_text().split()
        return Timing(float(seconds), float(cpu), int(peak), done.stdout)

    def learnmd(self, *arguments, **options):
        return self.run(self.program, *arguments, **options)

    def bare_python(self):
        return self.run(self.python, "-c", "pass")

    def shell(self, command, **options):
        return self.run("/bin/sh", "-c", command, **options)

    def hook(self, event, session, expect="", **fields):
        """Run the command that `init` gave to Claude Code."""
        hooks = json.loads((self.home / ".claude/settings.json").read_text())["hooks"]
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.root), **fields}
        return self.shell(hooks[event][0]["hooks"][0]["command"], stdin=json.dumps(payload), expect=expect)

    @contextmanager
    def context(self):
        with mock.patch.dict(os.environ, self.env, clear=True), closing(Store.open()) as store:
            yield Context(store, str(self.root))

    def furnish(self, count):
        """Cards with cues, evidence and past deliveries: half facts, a tenth candidates, the first forty `always`."""
        with self.context() as ctx:
            with ctx.store.transaction():
                for start in range(0, count, _CARDS_A_RUN):
                    with runs.recorded(ctx, "auto") as actor:
                        self.cards += [
                            self._card(ctx, actor, n) for n in range(start, min(start + _CARDS_A_RUN, count))
                        ]
            deliver(ctx, self.cards, sessions=count // 4)
        self.learnmd("init", "--agent", "claude", "--yes")
        self.learnmd("learn", expect="+## Learned Workspace Facts")
        self.commit()
        self.learnmd("sync")

    def take(self, status):
        """A card that no row has used yet. It is not in AGENTS.md, nor delivered at the start of a session."""
        card = next(card for card in reversed(self.cards) if card.status == status and card.id not in self._taken)
        self._taken.add(card.id)
        return card

    def _card(self, ctx, actor, number):
        prose = self.prose
        kind, text = ("fact", prose.fact()) if number % 2 else ("preference", prose.rule())
        cues = tuple(" ".join(prose.words(3)) for _ in range(5))
        fields = {"status": "live" if number % 10 else "candidate", "always": number < 40, "cues": cues}
        return learned(ctx, kind, text, text, number * 60, AGENTS[number % 3], actor, **fields)
