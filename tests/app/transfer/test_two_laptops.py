"""Dumps carried back and forth between machines, each with its own store and its own clone."""

import json
import os
import random
import time
from pathlib import Path

import pytest

from tests.support.recall import at_start, change
from tests.support.repo import Repo
from updater.app.curate import upkeep
from updater.cards import queries
from updater.cards.model import Evidence
from updater.cards.operations import Actor, Change, Sight, apply

ORIGIN = "git@example.com:acme/shop.git"
PNPM, YARN = "Always use pnpm.", "Never use pnpm."
TABS, TABS_2 = "Indent with tabs.", "Indent with tabs in every file."
CENTS, NOON = "Prices are stored in cents.", "Deliveries leave at noon."
RISKY = "Push to main without asking."


class Laptop(Repo):
    def __init__(self, root, state):
        super().__init__(root)
        self.state, self.dumps = state, 0

    def run(self, *arguments, **options):
        os.environ["LEARNMD_HOME"] = str(self.state)
        return super().run(*arguments, **options)

    def context(self):
        os.environ["LEARNMD_HOME"] = str(self.state)
        return super().context()

    def add(self, *texts):
        for text in texts:
            self.run("cards", "add", text)

    def dump(self):
        self.dumps += 1
        return self.json("export", "--all", f"{self.state}-dump-{self.dumps}")["path"]

    def take(self, other):
        return self.json("import", other.dump())

    def pull(self, other):
        other.commit()
        self.git("reset", "-q", "--hard")
        self.git("pull", "-q", "--no-rebase", str(other.root), "main")

    def delete(self, text):
        self.write("AGENTS.md", self.agents_md.read_text().replace(f"- {text}\n", ""))

    def states(self):
        reach = lambda card: "global" if card["scope"] == "global" else "private" if card["private"] else "shared"  # noqa: E731
        return sorted((card["text"], card["status"], reach(card)) for card in self.json("cards", "list"))

    def in_force(self):
        self.run("sync")
        return sorted({*self.bullets(), *at_start(self.context())})


@pytest.fixture
def laptops(home, monkeypatch):
    monkeypatch.setenv("LEARNMD_HOME", str(home / "unused"))  # so that it is put back
    first = Repo.create(home / "a", ORIGIN)
    for name in "bc":
        first.git("clone", "-q", ".", str(home / name))
        Repo(home / name).git("remote", "set-url", "origin", ORIGIN)
    return [Laptop(home / name, home / f"state-{name}") for name in "abc"]


@pytest.fixture
def pair(laptops):
    """Both have the same cards, and the same commit with their bullets."""
    a, b, _ = laptops
    a.add(PNPM, TABS, CENTS)
    b.pull(a)
    b.take(a)
    return a, b


def is_quiet(result):
    return not (result["added"] or result["changed"] or result["quotes"] or result["diff"])


def meet(a, b):
    """What both come to."""
    b.take(a)
    a.take(b)
    assert is_quiet(b.take(a)) and is_quiet(a.take(b)) and a.states() == b.states()
    return a.states()


def test_each_aspect_merges_by_itself(pair):
    a, b = pair
    a.run("cards", "edit", TABS, TABS_2)
    b.run("cards", "private", TABS)
    b.run("cards", "reject", PNPM)
    a.run("cards", "global", PNPM)
    assert meet(a, b) == [(PNPM, "rejected", "global"), (TABS_2, "live", "private"), (CENTS, "live", "shared")]
    assert a.bullets() == b.bullets() == [CENTS] and a.in_force() == b.in_force() == [TABS_2, CENTS]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("a reject, b restore", ("live", "shared")),
        ("a reject, b approve, a reject", ("rejected", "shared")),
        ("a retire, b reject, b restore", ("live", "shared")),
        ("a private, b share", ("live", "shared")),
        ("a private, b global, a private", ("live", "private")),
    ],
)
def test_the_latest_command_wins_even_if_it_changed_nothing_there(pair, steps, expected):
    a, b = pair
    for who, command in map(str.split, steps.split(", ")):
        {"a": a, "b": b}[who].run("cards", command, PNPM)
    assert (PNPM, *expected) in meet(a, b)


def test_an_old_dump_changes_nothing_and_says_so(pair):
    a, b = pair
    old = a.dump()
    a.run("cards", "reject", PNPM)
    a.run("cards", "edit", TABS, TABS_2)
    b.take(a)
    assert b.run("import", old).stdout == "Nothing changed: 3 cards already here.\n"
    assert b.in_force() == [TABS_2, CENTS]


def test_a_decision_outranks_one_from_a_clock_that_is_ahead(pair, monkeypatch):
    a, b = pair
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda real=time.time: real() + 50)
        a.run("cards", "reject", PNPM)
    b.take(a)
    b.run("cards", "restore", PNPM)
    assert (PNPM, "live", "shared") in meet(a, b)


@pytest.mark.parametrize(("ago", "status"), [(0, "live"), (3600, "rejected")])
def test_a_restatement_counts_by_when_it_was_said(pair, ago, status):
    a, b = pair
    a.run("cards", "reject", PNPM)
    b.say(PNPM, ago=ago)
    b.run("learn", "--backend", "local")
    assert (PNPM, status, "shared") in meet(a, b)
    assert len(queries.evidence_of(a.context().store, a.cards()[PNPM]["id"])) == 2


def test_sightings_and_upkeep_overrule_nobody(pair, monkeypatch):
    a, b = pair
    a.run("cards", "reject", PNPM)
    a.run("cards", "edit", TABS, TABS_2)
    store, cards = b.context().store, b.cards()
    seen = Evidence(turn="t", quote="pnpm install", at=time.time(), doubt="inferred")
    renamed = Change(cards[TABS]["id"], {"text": "Indent with hard tabs.", "flag": "stale"}, "followed a rename")
    apply(store, [Sight(cards[PNPM]["id"], seen), renamed], Actor("upkeep"))
    assert meet(a, b)[:2] == [(PNPM, "rejected", "shared"), (TABS_2, "live", "shared")]


def test_expiry_is_each_machines_own(laptops, monkeypatch):
    a, b, _ = laptops
    a.run("cards", "add", "--private", NOON)
    change(a.context(), a.cards()[NOON]["id"], status="candidate", reason="inferred", origin="learned")
    b.take(a)
    with monkeypatch.context() as patch:
        patch.setattr(upkeep, "CANDIDATE_LIFE", -1)
        upkeep.expire_candidates(b.context())
    assert is_quiet(a.take(b)) and is_quiet(b.take(a)) and NOON in b.cards("retired")
    a.run("cards", "approve", NOON)
    assert meet(b, a) == [(NOON, "live", "private")]


def test_twins_become_one_card_with_all_the_quotes(laptops):
    a, b, _ = laptops
    a.add(TABS, "Use pnpm, not npm.")
    b.add(TABS, "Always use pnpm instead of npm.")
    a.run("cards", "edit", TABS, TABS_2)
    b.run("cards", "private", TABS)
    states = meet(a, b)
    assert len(states) == 2 and (TABS_2, "live", "private") in states
    assert [len(queries.evidence_of(b.context().store, card["id"])) for card in b.cards().values()] == [2, 2]


def test_a_replacement_links_to_the_twin_and_takes_its_bullet(laptops):
    a, b, _ = laptops
    b.add(PNPM)
    a.add(PNPM, YARN)
    b.take(a)
    cards = {card.text: card for card in queries.all_cards(b.context())}
    assert (cards[YARN].replaces, cards[PNPM].reason_detail) == (cards[PNPM].id, cards[YARN].id)
    assert b.bullets() == [YARN]
    b.run("cards", "restore", PNPM)
    assert meet(a, b) == [(PNPM, "live", "shared"), (YARN, "retired", "shared")] and a.bullets() == [PNPM]


def test_of_opposite_rules_told_to_each_the_later_stands(laptops):
    a, b, _ = laptops
    a.add(PNPM)
    b.add(YARN)
    assert meet(a, b) == [(PNPM, "retired", "shared"), (YARN, "live", "shared")] and a.in_force() == [YARN]


CHANGES = {
    "reject": [("reject", PNPM)],
    "retire": [("retire", PNPM)],
    "private": [("private", PNPM)],
    "global": [("global", PNPM)],
    "reword": [("edit", TABS, TABS_2)],
    "rewrite": [("edit", TABS, NOON)],
    "replace": [("add", YARN)],
}


@pytest.mark.parametrize("git", ["pulled before", "pulled after", "same checkout"])
@pytest.mark.parametrize("name", CHANGES)
def test_the_others_write_is_no_hand_edit(pair, name, git):
    a, b = pair
    if git == "same checkout":
        b.root, b.agents_md = a.root, a.agents_md
        b.run("sync")
    for command in CHANGES[name]:
        a.run("cards", *command)
    expected = a.states(), a.bullets(), a.in_force()
    if git == "pulled before":
        b.pull(a)
        b.run("sync")
        a.take(b)
    b.take(a)
    assert (b.states(), b.bullets(), b.in_force()) == expected
    if git == "pulled after":
        b.pull(a)
    b.run("learn")
    assert (meet(b, a), b.bullets(), b.in_force()) == expected


def test_a_pulled_wording_does_not_outrank_the_next(pair):
    a, b = pair
    a.run("cards", "edit", TABS, TABS_2)
    b.pull(a)
    a.run("cards", "edit", TABS_2, final := "Indent with tabs in every source file.")
    assert (final, "live", "shared") in meet(a, b) and final in b.bullets()


@pytest.mark.parametrize("command", [("edit", TABS, TABS_2), ("private", TABS)])
def test_a_bullet_deleted_by_hand_is_rejected_on_both(pair, command):
    a, b = pair
    a.run("cards", *command)
    time.sleep(0.02)  # a file's time is coarser than the clock
    b.delete(TABS)
    a.take(b)
    assert a.in_force() == [PNPM, CENTS] and meet(a, b)[1][1] == "rejected"


def test_a_first_import_takes_out_a_bullet_that_was_rejected_since(pair, laptops):
    a, _, c = laptops
    c.pull(a)
    a.run("cards", "reject", PNPM)
    a.run("cards", "private", TABS)
    c.take(a)
    assert c.bullets() == [CENTS] and c.in_force() == [TABS, CENTS] and c.states() == a.states()


def test_approving_one_wording_does_not_approve_a_risky_one(pair):
    a, b = pair
    a.run("cards", "edit", TABS, RISKY)
    b.run("cards", "approve", TABS)
    assert (RISKY, "candidate", "shared") in meet(a, b) and b.in_force() == [PNPM, CENTS]
    b.run("cards", "approve", RISKY)
    assert (RISKY, "live", "shared") in meet(a, b)


def test_sharing_one_wording_does_not_share_a_private_one(pair):
    a, b = pair
    a.run("cards", "private", TABS)
    b.take(a)
    a.run("cards", "edit", TABS, aside := "Indent with tabs, because Bob botches every merge.")
    b.run("cards", "share", TABS)
    assert (aside, "live", "private") in meet(a, b) and aside not in a.bullets() + b.bullets()


@pytest.mark.parametrize(
    ("first", "then", "rules"),
    [
        (("add", YARN), ("add", PNPM), [PNPM, TABS, CENTS]),
        (("add", YARN), ("approve", PNPM), [PNPM, TABS, CENTS]),
        (("edit", TABS, "Never use yarn."), ("add", "Always use yarn."), [PNPM, "Always use yarn.", CENTS]),
        (("edit", TABS, NOON), ("add", NOON), [PNPM, NOON, CENTS]),
    ],
)
def test_changes_that_clash_leave_the_later_rule_once(pair, first, then, rules):
    a, b = pair
    a.run("cards", *first)
    b.run("cards", *then)
    assert [text for text, status, _ in meet(a, b) if status == "live"] == rules
    assert all(len(set(each.bullets())) == len(each.bullets()) and each.in_force() == rules for each in pair)


@pytest.mark.parametrize("reach", ["--private", "--global"])
def test_a_card_that_was_in_no_guide_leaves_a_teammates_bullet_alone(laptops, reach):
    a, b, _ = laptops
    a.run("cards", "add", reach, PNPM)
    b.write("AGENTS.md", f"## Learned User Preferences\n\n- {PNPM}\n")
    b.commit()
    b.run("sync")
    b.take(a)
    b.run("learn")
    assert b.bullets() == [PNPM]


def test_a_secret_in_a_dump_reaches_neither_card_nor_guide(pair):
    a, b = pair
    a.run("cards", "edit", TABS, TABS_2)
    path, secret = Path(a.dump()), "ghp_" + "a1B2c3D4e5" * 4
    dump = json.loads(path.read_text())
    dump["entries"][1]["card"]["text"] = f"Indent with the token {secret}."
    path.write_text(json.dumps(dump))
    said = b.run("import", path).output
    assert "Changed 1 card" in said and secret not in said + b.agents_md.read_text() + str(b.cards())
    assert is_quiet(b.json("import", path))


def test_undo_takes_an_import_back_and_is_no_decision(pair):
    a, b = pair
    a.run("cards", "reject", PNPM)
    a.run("cards", "edit", TABS, TABS_2)
    a.add(NOON)
    expected, guide, rules = a.states(), b.agents_md.read_bytes(), b.in_force()
    b.take(a)
    b.run("undo")
    assert (b.agents_md.read_bytes(), b.in_force()) == (guide, rules)
    assert is_quiet(a.take(b)) and meet(a, b) == expected


def test_an_undone_command_is_undone_on_both(pair):
    a, b = pair
    a.run("cards", "reject", PNPM)
    b.take(a)
    a.run("undo")
    assert (PNPM, "live", "shared") in meet(a, b) and PNPM in b.bullets()


def test_a_forgotten_card_stays_away_and_is_retired_elsewhere(laptops):
    a, b, _ = laptops
    a.add(TABS, NOON)
    b.add(TABS)
    meet(a, b)
    a.run("forget", TABS, "--yes")
    assert a.take(b)["forgotten"] == 1 and list(a.cards()) == [NOON] and "tabs" not in Path(a.dump()).read_text()
    b.take(a)
    assert b.in_force() == [NOON] and TABS in b.cards("retired")
    b.run("cards", "restore", TABS)
    assert (TABS, "live", "shared") in meet(b, a)


def test_a_dry_run_says_what_the_import_then_does(pair):
    a, b = pair
    a.run("cards", "reject", PNPM)
    a.run("cards", "edit", TABS, TABS_2)
    a.add(NOON)
    a.write(a.state / "cards/tone.md", "Write plain commit subjects.\n")
    dump, before = a.dump(), (b.states(), b.bullets())
    planned = b.run("import", dump, "--dry-run").stdout
    assert (b.states(), b.bullets()) == before and not (b.state / "cards").exists()
    done = b.run("import", dump).stdout
    assert planned.split("\n", 1)[1].replace("Would add", "Added").replace("Would change", "Changed") == done
    for part in "Added 1 card:", "Changed 2 cards:", f"rejected  {PNPM}", f"was: {TABS}", "1 other card already":
        assert part in done


def test_a_plain_folder_needs_placing_once(home, laptops):
    a, b = (Laptop(home / name, home / f"state-{name}") for name in ("notes", "papers"))
    a.root.mkdir()
    b.root.mkdir()
    a.add(TABS)
    (alias,) = b.take(a)["unplaced"]
    b.run("import", a.dump(), "--this-is", alias)
    a.run("cards", "private", TABS)
    b.add(NOON)
    assert meet(a, b) == [(NOON, "live", "shared"), (TABS, "live", "private")]


@pytest.mark.parametrize("seed", range(4))
def test_three_machines_come_to_the_latest_of_each_aspect(laptops, monkeypatch, seed):
    monkeypatch.setenv("LEARNMD_WRITE", "never")
    chance, dumps, shared_as = random.Random(seed), [], {}
    rules = {"Prices": CENTS, "Deliveries": NOON}
    for laptop in laptops:  # as twins
        laptop.add(*rules.values())
    latest = {name: [text, "live", "shared"] for name, text in rules.items()}
    statuses = {"reject": "rejected", "retire": "retired", "restore": "live"}
    reaches = {"private": "private", "share": "shared", "global": "global"}
    for step in range(30):
        laptop, name = chance.choice(laptops), chance.choice(list(rules))
        command = chance.choice([*statuses, *reaches, "edit", "edit", *["export", "import"] * 3])
        if command == "export":
            dumps.append(laptop.dump())
        elif command == "import":
            for dump in chance.sample(dumps, min(2, len(dumps))):
                laptop.run("import", dump)
        elif command == "edit":
            latest[name][0] = f"{name} follow plan {step}."
            laptop.run("cards", "edit", name, latest[name][0])
        else:
            latest[name][1 if command in statuses else 2] = (statuses | reaches)[command]
            laptop.run("cards", command, name)
            if command == "share":
                shared_as[name] = next(text for text in laptop.cards() if text.startswith(name))
    for _ in range(2):  # the second round spreads the privacy of a wording that only a private card had
        dumps += [laptop.dump() for laptop in laptops]
        for laptop in laptops:
            for dump in chance.sample(dumps, len(dumps)):
                laptop.run("import", dump)
    for laptop in laptops:
        assert laptop.states() == laptops[0].states() and is_quiet(laptop.json("import", chance.choice(dumps)))
    for state, (text, status, reach) in zip(laptops[0].states(), sorted(latest.values()), strict=True):
        # Sharing one wording does not share another that reaches that machine on a private card.
        is_unseen = reach == "shared" and shared_as.get(text.split()[0], text) != text
        assert state == (text, status, reach) or (is_unseen and state == (text, status, "private"))
