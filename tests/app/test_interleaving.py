"""Learning, hand edits, commits, branch switches and undo in any order."""

import random

import pytest

from tests.support.files import delete, edit, learn_automatically
from updater.app.curate.undo import undo
from updater.errors import LearnmdError

SEEDS, STEPS = range(12), 35


class World:
    def __init__(self, repo, seed):
        self.repo, self.random = repo, random.Random(seed)
        self.deleted, self.added, self.removed = set(), set(), set()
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

    def tool(self, action, undoing=False):
        """Whatever learnmd does, people's lines stay and deleted bullets do not come back."""
        before = set(self.lines())
        action()
        after = set(self.lines())
        theirs = {line for line in before if line and (not line.startswith("- Always use") or "(mine)" in line)}
        # An undo restores the bytes: it takes back lines that learnmd added, and puts back those that it removed.
        assert theirs - after <= (self.added if undoing else set())
        revived = {line for line in after - before if line[2:] in self.deleted}
        assert revived <= (self.removed if undoing else set())
        self.added |= after - before
        self.removed |= before - after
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
        def attempt():
            try:
                undo(self.repo.context())
            except LearnmdError as error:
                assert "nothing to undo" in str(error)

        self.tool(attempt, undoing=True)

    def delete(self):
        if learned := self.learned():
            self.repo.run("sync")
            delete(self.repo, text := self.random.choice(learned))
            self.repo.run("sync")
            # Back at the bytes of HEAD it is no deletion, and a card retired by an undo is not rejected.
            if self.repo.git("status", "--porcelain") and text not in self.repo.cards("retired"):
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
