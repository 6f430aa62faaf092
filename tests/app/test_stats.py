import json
import os
import subprocess
import sys

import pytest

from tests.support.feedback import DAY, card, give
from tests.support.files import PUSH, TABS
from tests.support.repo import Repo
from updater.app.report import stats
from updater.cards import feedback
from updater.recall.hit import tokens_in

STATUSLINE = [sys.executable, "-m", "updater", "statusline"]


def test_verdicts(ctx):
    helpful, noisy, expensive, once_costly, quiet = cards = [card(ctx) for _ in range(5)]
    card(ctx, status="retired")
    feedback.rate(ctx, helpful.id, "s", "shaped")
    feedback.rate(ctx, noisy.id, "s", "misled")
    for session in range(130):
        give(ctx, f"new {session}", helpful, expensive)
        give(ctx, f"old {session}", once_costly, ago=8 * DAY)
        give(ctx, f"new {session}", quiet)
    for each in expensive, once_costly:
        feedback.rate(ctx, each.id, "s", "ignored")
    expected = ["helpful", "noisy", "expensive", "uncertain", "uncertain"]
    found = {key: each["verdict"] for key, each in stats.verdicts(ctx).items()}
    assert found == {each.id: verdict for each, verdict in zip(cards, expected, strict=True)}
    assert [each["id"] for each in stats.noisy_cards(ctx)] == [noisy.id]


def test_tokens_are_this_workspaces_by_day_and_session(ctx, repo, home):
    money = card(ctx, scope="global")
    other = Repo.create(home / "other").context()
    give(other, "elsewhere", money)
    other.store.close()
    give(ctx, "today", money)
    give(ctx, "today", money)
    give(ctx, "earlier", money, ago=3 * DAY)
    give(ctx, "long ago", money, ago=30 * DAY)
    report, cost = repo.json("stats"), tokens_in(money.text)
    assert [(each["session"], each["tokens"]) for each in report["sessions"]] == [
        ("today", 2 * cost),
        ("earlier", cost),
    ]
    assert list(report["tokens_per_day"].values()) == [0, 0, 0, cost, 0, 0, 2 * cost]
    assert (report["tokens"], repo.json("stats", "--days", 60)["tokens"]) == (3 * cost, 4 * cost)


def test_it_says_when_no_ratings_arrive(ctx, repo):
    assert "none arrived" in repo.run("stats").stdout
    repo.run("cards", "down", card(ctx).id)
    shown = repo.run("stats").stdout
    assert "none arrived" not in shown and "Noisy" in shown


def statusline(folder, **given):
    done = subprocess.run(STATUSLINE, cwd=folder, capture_output=True, timeout=60, **given)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def test_the_status_line_follows_its_payload(ctx, repo, home):
    give(ctx, "s", card(ctx))
    card(ctx, status="candidate")
    payload = json.dumps({"cwd": str(repo.root), "session_id": "s", "model": {"id": "any"}}, indent=1)
    assert statusline(home, input=payload.encode("utf-8-sig")) == "learnmd: 1 card, 1 given (~16 tokens), 1 to review\n"


@pytest.mark.parametrize("payload", [b"", b"\xff{", b"[1]", b'{"cwd": 3}', b'{"cwd": "/gone"}', b"[" * 5000], ids=len)
def test_the_status_line_does_without_a_usable_payload(ctx, repo, payload):
    card(ctx)
    assert statusline(repo.root, input=payload) == "learnmd: 1 card\n"


def test_the_status_line_does_not_wait_for_a_silent_pipe(repo):
    reading, writing = os.pipe()
    with open(reading) as silent, open(writing, "w"):
        assert statusline(repo.root, stdin=silent) == "learnmd: 0 cards\n"


def test_the_status_line_never_fails(repo, home):
    repo.run("config", "set", "exclude", repo.root)
    assert statusline(repo.root, input=b"") == "learnmd: off here\n"
    (home / ".learnmd/config.toml").write_text("wirte = 'never'\nexclude = []")
    assert statusline(repo.root, input=b"") == "learnmd: 0 cards, learning paused; run `learnmd doctor`\n"
    (home / ".learnmd/learnmd.db").write_text("No database.")
    assert statusline(repo.root, input=b"") == "learnmd: unavailable; run `learnmd doctor`\n"


def test_it_opens_with_the_rules_that_were_repeated(repo):
    assert repo.run("stats").stdout.startswith("No rule that has been learned here was said in more")
    for days in 1, 2, 3:
        repo.say(TABS, TABS, ago=days * DAY)
    repo.say(PUSH, ago=DAY)
    repo.say("Always use pnpm.", ago=DAY)
    repo.run("learn")
    repo.say(PUSH, ago=-1)
    repo.say("Rename the cart.", ago=-1)
    assert repo.json("stats")["repeats"]["rules"][0]["sessions_since"] == 0
    repo.run("learn")
    assert [line.split() for line in repo.run("stats").stdout.split("\n")[:4]] == [
        line.split()
        for line in (
            "Learned 2 rules that you had repeated; you have had to say 1 again since.",
            "Sessions it took  Said again since  Rule",
            f"3 in 0 of 2 {TABS}",
            f"1 in 1 of 2 {PUSH}",
        )
    ]


def test_a_bullet_that_was_already_there_is_not_claimed_as_learned(repo):
    repo.write("AGENTS.md", f"## Learned User Preferences\n\n- {PUSH}\n")
    for days in 1, 2:
        repo.say(PUSH, ago=days * DAY)
    repo.run("learn")
    assert repo.json("stats")["repeats"]["rules"] == []
