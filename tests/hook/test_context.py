"""What a session is given. A worker may miss the hook's deadline, so tests look again once it has finished."""

import time

import pytest

from tests.support.hooks import Chat, context_of, fire, settle
from tests.support.mock_model import MockModel, answer, lesson
from tests.support.recall import ASKING, MIGRATIONS, add
from updater.workspace import freshness

RULE = "Always use pnpm, never npm."


def given_to_a_new_session(repo, prompt="Rename the cart module."):
    chat = Chat(repo)
    given = context_of(chat.start())
    settle()
    return given + context_of(chat.prompt(prompt))


@pytest.mark.parametrize("ending", ["ended", "still open", "aborted"])
def test_said_once_known_next_session(chat, repo, ending):
    if ending == "aborted":
        chat.prompt(RULE)
        repo.say(RULE, session=chat.id)
    else:
        chat.turn(RULE)
    if ending != "still open":
        chat.end()
    assert given_to_a_new_session(repo).count(RULE) == 1
    assert not repo.agents_md.exists()
    assert [excerpt["text"] for excerpt in repo.json("excerpts")] == [RULE]


def test_the_model_pass_is_no_second_sighting(chat, repo, monkeypatch):
    chat.turn(RULE)
    chat.end()
    settle()
    with MockModel() as model:
        model.script.append(answer(lesson(RULE, RULE, cues=["install a package"])))
        monkeypatch.setenv("LEARNMD_BASE_URL", model.url)
        repo.run("learn", "--backend", "ollama")
    assert len(model.requests) == 1
    assert [len(card["evidence"]) for card in repo.cards().values()] == [1]


def test_always_cards_come_once_and_again_after_compaction(chat, repo):
    repo.run("cards", "add", "--private", RULE)
    replies = chat.start(), chat.prompt("Rename it."), chat.start("resume"), chat.start("compact")
    assert [RULE in context_of(reply) for reply in replies] == [True, False, False, True]


def test_without_output_at_the_start_the_first_prompt_has_them(repo):
    repo.run("cards", "add", "--private", RULE)
    common = {"session": "s", "cwd": str(repo.root)}
    assert fire("pi", common | {"kind": "start", "injects": False}) == {}
    replies = [fire("pi", common | {"kind": "prompt", "prompt": "ok"}) for _ in range(2)]
    assert [RULE in reply.get("context", "") for reply in replies] == [True, False]


def test_bullets_are_injected_only_where_the_agent_will_not_load_them(repo):
    repo.run("cards", "add", RULE)
    assert RULE not in given_to_a_new_session(repo)
    repo.write("CLAUDE.md", "Be brief.\n")
    assert RULE in given_to_a_new_session(repo)


def test_the_workspace_follows_each_events_folder(chat, repo, home):
    repo.run("cards", "add", "--private", RULE)
    (home / "other").mkdir()
    assert chat.fire("SessionStart", cwd=str(home / "other")) == {}


def test_card_files_are_followed_without_a_command(repo):
    prompt = "How do refunds reach the ledger service?"
    path = repo.write(".agents/cards/money/refunds.md", "Refunds reach the ledger service nightly.")
    assert "nightly" in given_to_a_new_session(repo, prompt)
    path.write_text("Refunds reach the ledger service hourly.")
    assert "hourly" in given_to_a_new_session(repo, prompt)
    path.unlink()
    assert given_to_a_new_session(repo, prompt) == ""


def test_each_change_asks_for_one_sync(repo, ctx):
    card = repo.write(".agents/cards/deep/a.md", "One.")
    for change in (
        lambda: repo.write("AGENTS.md", "# Shop\n"),
        lambda: repo.git("switch", "-qc", "topic"),
        lambda: repo.write(".agents/cards/deep/b.md", "Two."),
        lambda: card.write_text("Three."),
    ):
        repo.run("sync")
        assert not freshness.last_look(ctx).changes()
        change()
        assert freshness.last_look(ctx).changes()


def test_a_large_folder_is_swept_in_the_background(chat, repo, ctx, monkeypatch):
    paths = [repo.write(f".agents/cards/{number:03}.md", f"Card number {number}.") for number in range(210)]
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda now=time.time: now() - 200)
        repo.run("sync")
    paths[-1].write_text("Edited in place.")
    assert not freshness.last_look(ctx).changes()
    chat.turn()
    settle()
    assert "Edited in place." in repo.cards("live")


def test_a_broken_card_file_is_reported_once(chat, repo):
    repo.write(".agents/cards/bad.md", "---\ncues: [\n---\nText.")
    replies = [chat.start()]
    settle()
    replies.append(chat.prompt("ok"))
    repo.write("AGENTS.md", "# Shop\n")
    replies.append(chat.prompt("ok"))
    assert sum("bad.md" in reply.get("systemMessage", "") for reply in replies) == 1


@pytest.mark.parametrize("source", ["/learn", "another session", "by hand", "branch"])
@pytest.mark.parametrize("had_file", [True, False])
def test_a_rule_from_mid_session_arrives_once(chat, repo, source, had_file):
    if had_file:
        repo.run("cards", "add", "Use tabs.")
    if source == "branch":
        repo.run("cards", "add", "--branch", "release/*", RULE)
    repo.run("sync")
    assert chat.start() == chat.prompt("Rename it.") == {}
    if source == "/learn":
        chat.prompt(f"/learn {RULE}")
    elif source == "another session":
        repo.say(RULE)
        repo.run("learn")
    elif source == "by hand":
        repo.write("AGENTS.md", "## Learned User Preferences\n\n" + "- Use tabs.\n" * had_file + f"- {RULE}\n")
    else:
        repo.git("switch", "-qc", "release/2")
    given = context_of(chat.prompt("Rename it."))
    settle()
    given += context_of(chat.prompt("Rename it again."))
    repo.run("cards", "add", "--private", "Reply in French.")
    given += context_of(chat.prompt("Should I use pnpm or npm?"))
    assert [given.count(text) for text in (RULE, "French", "Use tabs.")] == [1, 1, 0]


def test_another_new_bullet_comes_when_it_matters(chat, repo, ctx):
    repo.run("cards", "add", "Use tabs.")
    chat.start()
    add(ctx, MIGRATIONS, origin="user")
    repo.run("learn")
    assert MIGRATIONS in repo.bullets()
    assert [MIGRATIONS in context_of(chat.prompt(text)) for text in ("Rename it.", ASKING)] == [False, True]


def test_a_rule_saved_before_the_first_prompt_survives_compaction(repo):
    repo.run("cards", "add", "Use tabs.")
    repo.run("sync")

    def send(kind, **fields):
        return fire("pi", {"kind": kind, "session": "s", "cwd": str(repo.root)} | fields).get("context", "")

    send("start", injects=False)
    send("prompt", command="learn", prompt=RULE)
    for given in send("prompt", prompt="ok"), send("start", compacted=True):
        assert RULE in given and "Use tabs." not in given
