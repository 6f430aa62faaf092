"""What is particular to the pi extension."""

import json
import os
import shutil
from pathlib import Path

import pytest

import updater
from tests.e2e.programs import BIN, Pi
from tests.support.hooks import settle
from tests.support.mock_model import Fail
from updater.workspace import cadence

REPOSITORY = Path(updater.__file__).parent.parent


@pytest.fixture
def pi(model):
    yield Pi(model)
    settle()


@pytest.fixture
def installed(pi, repo):
    repo.run("init", "--agent", "pi", "--yes")
    return pi


def test_pi_install_finds_learnmd_on_the_path(pi, repo):
    pi.run(repo.root, "install", str(REPOSITORY))
    assert "Automatic learning is off" in pi.run(repo.root, "-p", "/autolearn disable").stderr


def test_pi_install_without_learnmd_says_how_to_get_it(pi, repo, model):
    pi.run(repo.root, "install", str(REPOSITORY))
    path = os.pathsep.join([str(BIN), os.defpath])
    assert not shutil.which("learnmd", path=path)
    repo.write("learnmd", "#!/bin/sh\n").chmod(0o755)  # the checkout's own does not count
    model.script.append("Done.")
    done = pi.run(repo.root, "-p", "Hello", PATH=f"{path}{os.pathsep}.")
    assert (done.stdout.strip(), done.stderr.count("pipx install learnmd")) == ("Done.", 1)


def test_two_copies_count_a_turn_once(installed, repo, ctx):
    installed.run(repo.root, "install", str(REPOSITORY))
    installed.chat(repo.root, "Look at the cart.")
    assert cadence.of(ctx).total == 1


def test_only_typed_words_teach(installed, repo):
    installed.write("prompts/review.md", "Always use tabs, never spaces. $@")
    installed.write("skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidy.\n---\nNever use semicolons.")
    installed.write(
        "extensions/nag.ts",
        """export default (pi) => { let sent = false; pi.on("agent_settled", () => {
          if (!sent) pi.sendUserMessage("Always squash commits.", {deliverAs: "followUp"}); sent = true; }); };""",
    )
    installed.model.default = "Done."
    installed.run(repo.root, "-p", "/review cart")
    (installed.home / "extensions/nag.ts").unlink()
    installed.run(repo.root, "-p", "/review cart", "/skill:tidy Keep lines short.", "/srv/cart is where it lives.")
    sent = "\n".join(request.text for request in installed.model.requests)
    assert "Always use tabs" in sent and "Always squash" in sent
    assert [each["text"] for each in repo.json("excerpts")] == ["Keep lines short.", "/srv/cart is where it lives."]


def test_a_failed_turn_does_not_count(installed, repo, ctx):
    installed.model.script += [Fail(400), "Done."]
    installed.run(repo.root, "-p", "Look at the cart.", "Look again.")
    assert (len(installed.model.requests), cadence.of(ctx).total) == (2, 1)


def test_stock_pi_gets_no_automatic_follow_up(installed, repo):
    env = {"LEARNMD_BACKEND": "agent", "CONTINUAL_LEARNING_MIN_TURNS": "1"}
    assert len(installed.chat(repo.root, "Deploys happen on Tuesdays.", **env)) == 1
    assert repo.json("autolearn")["subagent_gate"] == "closed in pi"


def test_always_cards_return_after_compaction(installed, repo):
    repo.run("cards", "add", "--private", "Reply in French.")
    settings = json.loads((installed.home / "settings.json").read_text())
    installed.write("settings.json", settings | {"compaction": {"keepRecentTokens": 20}})
    installed.write(
        "extensions/shrink.ts",
        """export default (pi) => pi.registerCommand("shrink", {
          handler: (_, ctx) => new Promise((onComplete, onError) => ctx.compact({onComplete, onError})) });""",
    )
    installed.model.default = "Done. " * 50
    installed.run(repo.root, "-p", "Look at the cart.", "Look again.", "/shrink", "And once more.")
    first, second, *_, last = installed.model.requests
    assert "Look at the cart." not in last.text
    assert [request.text.count("Reply in French.") for request in (first, second, last)] == [1, 1, 1]
