"""Kill `learnmd learn` at random moments, and check that nothing is ever torn, lost or doubled.

    .ci/isolate python -m bench.soak [--kills 500] [--seed 1] [--minutes 15]

Runs are forked from a process that has everything imported, so that the kills fall in the work and not in Python's
start-up. The seed fixes the story and the delays; where a kill lands also depends on the machine. One run at a time.
"""

import argparse
import os
import random
import signal
import sqlite3
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.support.files import delete
from tests.support.repo import Repo
from updater.app.setup import backups
from updater.store.home import stamp

TOP, BOTTOM = "# Shop\n\nWritten by hand.\n\n## Learned User Preferences\n", "\n## Notes\n\nAlso by hand.\n"
RULES = [
    "Always use tabs.",
    "Never push to main.",
    "Always run make verify before committing.",
    "Never commit generated files.",
    "Always write commit messages in English.",
    "Never use wildcard imports.",
    "Always add a changelog entry.",
    "Never edit the lockfile by hand.",
]
RIVALS = "Always use pnpm, never npm.", "Always use npm, never pnpm."
# How much of a usual run's length the delays cover.
REACH = 1.1
# The write is a sliver of a run, so this share of the delays is short and counts from its start.
AIMED_SHARE, WRITE_SECONDS = 0.4, 0.008


class Story:
    """One repository, and the status that each of its cards should have."""

    def __init__(self, home: Path, chance: random.Random) -> None:
        os.environ |= {"HOME": str(home), "LEARNMD_HOME": str(home / "state"), "LEARNMD_BACKEND": "local"}
        (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        self.chance, self.state, self.repo = chance, home / "state", Repo.create(home / "shop")
        self.unsaid, self.expected = chance.sample(RULES, len(RULES)), {}
        self.repo.write("AGENTS.md", TOP + BOTTOM)
        self.repo.commit(ago=86400)

    def go_on(self) -> str:
        """Give the next run something to do, and name it."""
        written = [text for text in self.repo.bullets() if text in RULES]
        step = self.chance.choice(["add", "add", "replace", "delete", "back up", "restore"]) if written else "add"
        if step == "restore":
            self._make_backup_due()
            self.repo.run("learn")
            with (self.state / "learnmd.db").open("r+b") as store:
                store.write(b"damage")
            return step
        if step == "back up":
            self._make_backup_due()
        elif step == "delete":
            self.repo.commit()
            delete(self.repo, gone := self.chance.choice(written))
            self.expected[gone] = "rejected"
        elif step == "replace":
            new, old = RIVALS[::-1] if self.expected.get(RIVALS[0]) == "live" else RIVALS
            self.repo.say(new)
            self.expected |= {new: "live"} | ({old: "retired"} if old in self.expected else {})
        for rule in [self.unsaid.pop() for _ in self.unsaid[: 1 if written else 2]]:
            self.repo.say("Why does the cart page fail to load?", rule)
            self.expected[rule] = "live"
        return step

    def check(self, before: bytes, left: bytes) -> None:
        """After the rerun. `left` is the file as the killed run left it."""
        after, cards = self.repo.agents_md.read_bytes(), self.repo.json("cards", "list")
        live = sorted(text for text, status in self.expected.items() if status == "live")
        with closing(sqlite3.connect(self.state / "learnmd.db")) as store:
            backups.check(store)
        for backup in backups.kept():
            with closing(sqlite3.connect(backup)) as copy:
                backups.check(copy)
        assert left in (before, after), f"AGENTS.md was left torn: {left!r}"
        assert after.startswith(TOP.encode()) and after.endswith(BOTTOM.encode()), f"Text was lost: {after!r}"
        assert sorted(self.repo.bullets()) == live, (self.repo.bullets(), live)
        assert sorted((card["text"], card["status"]) for card in cards) == sorted(self.expected.items()), cards
        assert all(len(card["evidence"]) == 1 for card in cards if card["text"] in RULES), cards
        assert sorted(os.listdir(self.repo.root)) == [".git", "AGENTS.md"], "A draft was left in the checkout."

    def _make_backup_due(self) -> None:
        for backup in backups.kept():
            os.utime(backup, (0, 0))


def learn_until(repo: Repo, delay: float, aimed: bool) -> float | None:
    """How long the run took, or None if it was killed `delay` seconds after it, or if `aimed` its write, began."""
    began, untouched = time.monotonic(), stamp(str(repo.root))
    kill_at = float("inf") if aimed else began + delay
    if not (child := os.fork()):
        try:
            repo.run("learn")
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if aimed and stamp(str(repo.root)) != untouched:
            kill_at = min(kill_at, time.monotonic() + delay)
        if time.monotonic() >= kill_at:
            os.kill(child, signal.SIGKILL)
        time.sleep(0.0005)
    status = os.waitstatus_to_exitcode(ended[1])
    assert status in (0, -signal.SIGKILL), "A run failed by itself."
    return None if status else time.monotonic() - began


def soak(kills: int, seed: int, minutes: float) -> Counter[tuple[str, str]]:
    """How many kills fell in each kind of run, before and after its write."""
    chance, landed = random.Random(seed), Counter[tuple[str, str]]()
    deadline, lengths = time.monotonic() + 60 * minutes, dict[str, float]()
    while landed.total() < kills and time.monotonic() < deadline:
        with tempfile.TemporaryDirectory(prefix="learnmd-soak-") as home:
            story = Story(Path(home).resolve(), chance)
            while story.unsaid and landed.total() < kills:
                step, before = story.go_on(), story.repo.agents_md.read_bytes()
                aimed = chance.random() < AIMED_SHARE
                span = WRITE_SECONDS if aimed else REACH * lengths.get(step, 0)
                took = learn_until(story.repo, chance.uniform(0, span) if step in lengths else 60, aimed)
                left = story.repo.agents_md.read_bytes()
                story.repo.run("learn")
                story.check(before, left)
                if took is None:
                    landed[step, "unchanged" if left == before else "written"] += 1
                    lengths[step] *= 1.02  # or the estimate could only shrink, and never reach a run's end
                else:
                    lengths[step] = took
    return landed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=15, help="Stop after this long, and fail if kills remain.")
    options = parser.parse_args()
    landed = soak(options.kills, options.seed, options.minutes)
    for (step, file), kills in sorted(landed.items()):
        print(f"{step:<8} AGENTS.md {file:<10}{kills:>5}")
    print(f"{landed.total()} kills: nothing torn, lost or doubled.")
    if landed.total() < options.kills:
        sys.exit("Time ran out before the last kill.")


if __name__ == "__main__":
    main()
