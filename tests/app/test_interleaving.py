"""Learning, hand edits, commits, branch switches and undo in any order."""

import random

import pytest

from tests.support.files import delete, edit, learn_automatically

SEEDS, STEPS = range(12), 35


class World:
    def __init__(self, repo, seed):
        self.repo, self.random = repo, random.Random(seed)
        self.deleted, self.written = set(), set()
        repo.write("AGENTS.md", "# Shop\n\n## Learned User Preferences\n\n- Anchor one\n- Second anchor\n")
        repo.commit()
        repo.git("branch", "topic")
        repo.run("sync")

    def word(self):
        return "zq" + "".join(self.random.choices("bcdfghjklmnp", k=9))

    def lines(self):
        return self.repo.agents_md.read_text().split("\n")

    def learned(self):
        return [text for text in self.repo.bullets() if text.startswith("Always use") and "(mine)" not in text]

    def tool(self, action):
        """Whatever learnmd does, people's lines stay and deleted bullets do not come back."""
        before = self.lines()
        action()
        after = self.lines()
        self.written |= set(after) - set(before)
        assert {line for line in before if line and (not line.startswith("- Always use") or "(mine)" in line)} <= {
            *after,
            *self.written,
        }
        assert not any(text in line for line in set(after) - set(before) for text in self.deleted)
        assert not self.deleted & set(self.repo.cards("live"))
        assert len(self.repo.bullets()) == len(set(self.repo.bullets()))

    def say(self):
        self.repo.say(f"Always use {self.word()}.", *sorted(self.deleted)[:2], ago=3600)
        self.random.choice([self.learn, self.learn_automatically])()

    def learn(self):
        self.tool(lambda: self.repo.run("learn", *self.random.choice([(), ("--all",)])))

    def learn_automatically(self):
        self.tool(lambda: learn_automatically(self.repo))

    def undo(self):
        from updater.app.undo import undo
        from updater.core.errors import LearnmdError

        def attempt():
            try:
                undo(self.repo.context())
            except LearnmdError as error:
                assert "nothing to undo" in str(error)

        self.tool(attempt)

    def delete(self):
        if learned := self.learned():
            self.repo.run("sync")
            delete(self.repo, text := self.random.choice(learned))
            ambiguous = not self.repo.git("status", "--porcelain")  # back at HEAD, which review asks about
            self.repo.run("sync")
            if ambiguous:
                self.repo.run("review", "--reject", text)
            self.deleted.add(text)

    def reword(self):
        if learned := self.learned():
            edit(self.repo, text := self.random.choice(learned), f"{text} (mine)")

    def add(self):
        edit(self.repo, "- Anchor one\n", f"- Anchor one\n- {self.word()} {self.word()}\n")

    def write_prose(self):
        edit(self.repo, "# Shop\n", f"# Shop\n\n{self.word()}\n")

    def commit(self):
        self.repo.commit()

    def switch(self):
        self.repo.commit()
        self.repo.git("switch", "-q", "topic" if "* main" in self.repo.git("branch") else "main")

    def restore(self):
        self.repo.git("restore", "AGENTS.md")


@pytest.mark.parametrize("seed", SEEDS)
def test_no_text_is_lost_and_no_deleted_bullet_revived(repo, seed):
    world = World(repo, seed)
    weights = {"say": 5, "learn": 2, "learn_automatically": 1, "undo": 2, "delete": 3, "reword": 1, "add": 1}
    weights |= {"write_prose": 1, "commit": 2, "switch": 3, "restore": 1}
    for step in world.random.choices(list(weights), list(weights.values()), k=STEPS):
        print(step)
        getattr(world, step)()
    world.learn()
