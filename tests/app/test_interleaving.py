"""Two people who learn, edit by hand, commit, rebase, review and undo in any order."""

import random
import shutil

import pytest

from tests.support.files import delete, edit, learn_automatically
from tests.support.repo import Repo
from tests.support.team import Forge
from updater.app.curate.undo import undo
from updater.app.learn import worker
from updater.app.report.recall import search
from updater.errors import LearnmdError

SEEDS, STEPS = range(10), 45
GUIDES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
WEIGHTS = {"say": 7, "learn": 2, "learn_automatically": 1, "undo": 1, "delete": 3, "reword": 1, "add": 1}
WEIGHTS |= {"write_prose": 1, "commit": 2, "switch": 3, "restore": 1, "stash": 1, "start_session": 4}
WEIGHTS |= {"fix_up": 2, "pull_request": 4, "rebase": 2}
ANCHORS = "".join(f"- Anchor {word}\n" for word in ("one", "two", "three"))


def rules_in(repo):
    return {text for text in repo.bullets() if text.startswith("Always use") and "(mine)" not in text}


class Person:
    def __init__(self, repo, home, forge, rng):
        self.repo, self.home, self.forge, self.random = repo, home, forge, rng
        self.kept, self.removed = set(), set()  # the rules that their sessions must get, and must not
        self.unseen = set()  # removed since learnmd last looked
        self.added, self.taken = set(), set()  # lines, by learnmd
        self.heard_of, self.branches = set(), []

    def word(self):
        return "zq" + "".join(self.random.choices("bcdfghjklmnp", k=9))

    def lines(self):
        return set(self.repo.agents_md.read_text().split("\n"))

    def remove(self, rules):
        self.removed |= rules
        self.unseen |= rules
        self.kept -= rules

    def git(self, *arguments, **env):
        """A command that may bring a bullet back into the file. One that meets a conflict is taken back."""
        before = rules_in(self.repo)
        try:
            self.repo.git(*arguments, **env)
        except AssertionError:
            self.repo.git(arguments[0], "--abort")
        self.removed -= rules_in(self.repo) - before
        return before - rules_in(self.repo)

    def tool(self, action, undoing=False):
        """Whatever learnmd does, people's lines stay and removed rules enter no file."""
        before, copies = self.lines(), self.copies()
        action()
        self.unseen.clear()
        after = self.lines()
        theirs = {line for line in before if line and not line.startswith("- Always use")}
        # An undo restores the bytes: it takes back lines that learnmd added, and puts back those that it removed.
        assert theirs - after <= (self.added if undoing else set())
        assert {line for line in after - before if line[2:] in self.removed} <= (self.taken if undoing else set())
        self.added |= after - before
        self.taken |= before - after
        assert self.copies() <= copies  # git may merge one bullet into two places

    def copies(self):
        return len(self.repo.bullets()) - len(set(self.repo.bullets()))

    def start_session(self):
        worker.refresh(ctx := self.repo.context())
        self.unseen.clear()
        given = {hit.text for hit in search(ctx, "", 1000)}
        # A removal that has only been fetched leaves this file as it is, and agents read that.
        assert not given & self.removed - rules_in(self.repo) and self.kept <= given

    def say(self):
        rules = [f"Always use {self.word()}." for _ in range(self.random.randint(1, 2))]
        self.repo.say(*rules, *sorted(self.removed & self.said())[:2], ago=3600)
        self.random.choice([self.learn, self.learn_automatically])()
        self.kept.update(rules)

    def said(self):
        return {line[2:] for line in self.added}

    def learn(self):
        self.tool(lambda: self.repo.run("learn", *self.random.choice([(), ("--all",)])))

    def learn_automatically(self):
        self.tool(lambda: learn_automatically(self.repo))

    def undo(self):
        def attempt():
            try:
                self.kept -= {card.text for card in undo(self.repo.context()).cards}
            except LearnmdError as error:
                assert "nothing to undo" in str(error)

        before = rules_in(self.repo)
        self.tool(attempt, undoing=True)
        self.kept -= before ^ rules_in(self.repo)

    def delete(self, among=None):
        if rules := sorted(rules_in(self.repo) if among is None else among):
            delete(self.repo, rule := self.random.choice(rules))
            self.remove({rule})

    def reword(self):
        if rules := sorted(rules_in(self.repo)):
            edit(self.repo, rule := self.random.choice(rules), f"{rule} (mine)")
            self.kept.discard(rule)

    def add(self):
        edit(self.repo, "- Anchor one\n", f"- Anchor one\n- {self.word()} {self.word()}\n")

    def write_prose(self):
        edit(self.repo, "# Shop\n", f"# Shop\n\n{self.word()}\n")

    def commit(self):
        """On a branch, whose name it returns. Main only follows the remote."""
        if (name := self.repo.git("branch", "--show-current").strip()) == "main":
            self.repo.git("switch", "-qc", name := self.word())
            self.branches.append(name)
        self.repo.write(self.word(), "work")
        self.repo.commit(email=f"{self.home.name}@example.com")
        return name

    def switch(self):
        self.commit()
        self.repo.git("switch", "-q", self.random.choice(["main", *self.branches]))
        self.removed -= self.unseen & rules_in(self.repo)  # an uncommitted copy went, and left no trace

    def restore(self):
        self.remove(self.git("restore", Repo.guide))

    def stash(self):
        if self.repo.git("status", "--porcelain"):
            before = rules_in(self.repo)
            self.start_session()
            self.repo.git("stash", "-q")
            self.removed -= rules_in(self.repo) - before
            self.start_session()
            self.git("stash", "pop", "-q")

    def fix_up(self):
        self.commit()
        base = self.repo.git("merge-base", "HEAD", "origin/main").strip()
        known = self.repo.git("show", f"{base}:{Repo.guide}")
        self.delete({rule for rule in rules_in(self.repo) if rule not in known})
        self.repo.git("commit", "-qa", "--allow-empty", "--fixup", "HEAD")
        self.git("rebase", "-qi", "--autosquash", base, GIT_SEQUENCE_EDITOR="true")

    def fetch(self):
        self.repo.git("fetch", "-q", "origin", *self.random.choice([(), ("main",)]))
        self.remove(self.forge.merged_out - self.heard_of)
        self.heard_of = set(self.forge.merged_out)

    def rebase(self):
        self.commit()
        self.fetch()
        self.git("rebase", "-q", "origin/main")

    def pull_request(self):
        name, forge = self.commit(), self.forge
        self.repo.git("push", "-qf", "origin", name)
        if self.random.random() < 0.5:
            self.start_session()
        forge.repo.git("switch", "-q", "main")
        before = rules_in(forge.repo)
        proposed = sorted(rules_in(self.repo) - before - forge.merged_out)
        refused = self.random.choice([None, *proposed])
        forge.review(name, refused)
        try:
            forge.merge(name, self.random.choice(["squash", "merge"]))
        except AssertionError:
            forge.repo.git("reset", "-q", "--hard")
            self.kept.discard(refused)
            return
        forge.merged_out = (forge.merged_out | before | {refused}) - rules_in(forge.repo) - {None}
        self.repo.git("switch", "-q", "main")
        self.fetch()
        self.git("merge", "-q", "--ff-only", "origin/main")
        self.branches.remove(name)
        if self.random.random() < 0.5:
            self.repo.git("branch", "-qD", name)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_removed_rule_reaches_no_session_and_no_file_and_the_others_stay(repo, home, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(Repo, "guide", GUIDES[seed % len(GUIDES)])
    repo.write(Repo.guide, f"# Shop\n\n## Learned User Preferences\n\n{ANCHORS}")
    repo.commit()
    forge, people = Forge(repo), []
    forge.merged_out = set()
    for name in "ann", "bob":
        (home / name).mkdir()
        shutil.copy(home / ".gitconfig", home / name)
        people.append(Person(forge.clone(repo, f"shop-{name}"), home / name, forge, rng))
        people[-1].repo.git("config", "user.email", f"{name}@example.com")
    steps = [(rng.choice([people[0], *people]), step) for step in rng.choices(list(WEIGHTS), WEIGHTS.values(), k=STEPS)]
    first = [(person, "start_session") for person in people]
    for person, step in [*first, *steps, *first, *((person, "learn") for person in people)]:
        monkeypatch.setenv("HOME", str(person.home))
        print(person.home.name, step)
        getattr(person, step)()
