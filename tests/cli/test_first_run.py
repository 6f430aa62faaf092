"""From `init` to the file, through a pseudo-terminal."""

import pytest

from tests.support.mock_model import Fail, Hang, MockModel, answer, lesson
from tests.support.repo import Repo
from tests.support.terminal import CLEAR_LINE, CTRL_C, DOWN, ENTER, ESCAPE, Terminal
from updater.agents.claude.guidance import memory_folder
from updater.app.curate import upkeep
from updater.app.learn import pipeline
from updater.units import DAY

PNPM, TABS, PUSH = "Always use pnpm, not npm.", "Always indent with tabs.", "Never push to main."
RISKY = "Always commit with --no-verify."
LIST, ACCEPT = "enter see diff", "Accept?"


def every_rule(request):
    """Proposes each turn that is one of our rules, word for word."""
    said = [(turn["id"], turn["human"]) for turn in request.data["turns"]]
    rules = [(turn, text) for turn, text in said if text.startswith(("Always", "Never"))]
    return answer(*(lesson(text, text, turn) for turn, text in rules))


@pytest.fixture
def model(monkeypatch):
    with MockModel() as server:
        monkeypatch.setenv("LEARNMD_BACKEND", "anthropic")
        monkeypatch.setenv("LEARNMD_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
        server.default = every_rule
        yield server


def history(repo):
    for days in 1, 2, 3:
        repo.say(TABS, ago=days * DAY)
    for days in 4, 5:
        repo.say(PNPM, ago=days * DAY)
    repo.say(PUSH)


def long_history(repo, batches):
    """Each batch teaches one rule."""
    for number in range(batches):
        filler = (f"Look at the page {number}.{turn}, which {'is slow and ' * 60}wrong." for turn in range(40))
        repo.say(f"Always spell {chr(97 + number) * 5} in lower case.", *filler, ago=(number + 1) * 3600)


def interactive(repo, *options):
    terminal = Terminal(repo.root, "learn", "--interactive", *options)
    terminal.sees("now?")
    return terminal


def agree_to_init(terminal):
    terminal.sees("Make these changes?")
    terminal.types("y\r", "rate the cards")
    return terminal.types(ENTER, "now?")


def test_from_init_to_the_file(repo, model):
    history(repo)
    repo.say("Always write dates as ISO 8601.", ago=200 * DAY)
    repo.say(RISKY)
    with Terminal(repo.root, "init", "--agent", "claude") as terminal:
        offer = agree_to_init(terminal)
        assert "Found 8 sessions to learn from in ~/shop; about 2 calls to anthropic" in offer and not model.requests
        shown = terminal.types("y\r", LIST)
        rows = [line[2:] for line in shown.split("\n") if line[2:3] == "["]
        assert rows[:3] == [f"[x] {TABS}", f"[x] {PNPM}", f"[x] {PUSH}"]
        assert set(rows[3:]) == {"[ ] Always write dates as ISO 8601.", f"[ ] {RISKY}"}
        assert "said in 3 sessions" in shown and f"“{TABS}”" in shown and "over 90 days ago" in shown

        terminal.types(f"e{CLEAR_LINE}Indent with tabs.{ENTER}", "[x] Indent with tabs.")
        terminal.types(f"{DOWN}p", "private")
        terminal.types(f"{DOWN} ", f"[-] {PUSH}")
        diff = terminal.types(ENTER, ACCEPT)
        assert "+- Indent with tabs." in diff and f"Remembered for you alone:\n- {PNPM}" in diff
        assert not repo.agents_md.exists() and not repo.cards("live")
        terminal.types("y\r")
        assert "Wrote ~/shop/AGENTS.md." in terminal.ends()
    assert repo.bullets() == ["Indent with tabs."] and repo.cards("live")[PNPM]["private"]
    assert list(repo.cards("rejected")) == [PUSH] and len(repo.cards("candidate")) == 2
    repo.run("undo")
    assert not repo.bullets() and len(repo.json("review")) == 5


def test_it_says_beforehand_when_no_model_can_be_reached(repo, monkeypatch):
    monkeypatch.setenv("LEARNMD_BACKEND", "auto")
    history(repo)
    with interactive(repo) as terminal:
        assert "6 sessions would be read without a model" in terminal.text


def test_a_second_change_of_mind_still_faces_the_rule_in_force(repo, model):
    repo.run("cards", "add", "Always use npm.")
    repo.say("Always use yarn, not npm.", ago=-5)
    repo.say(last := "Always use pnpm, not yarn.", ago=-50)
    with interactive(repo) as terminal:
        shown = terminal.types("y\r", LIST)
        assert "1 rule," in shown and "against: “Always use npm.”" in shown
        terminal.types(f" {ENTER}", ACCEPT)
        terminal.types("yes\r")
        terminal.ends()
    assert repo.bullets() == [last]


def test_a_guide_that_cannot_be_read_holds_up_no_other_repository(repo, home, model):
    other = Repo.create(home / "other")
    other.agents_md.write_bytes("# Café\n".encode("latin-1"))
    other.say(TABS)
    repo.say(PNPM)
    with interactive(repo) as terminal:
        terminal.types("a\r", LIST)
        terminal.types(ENTER, ACCEPT)
        terminal.types("y\r")
        assert "In ~/other: AGENTS.md is not UTF-8" in terminal.ends(1)
    assert repo.bullets() == [PNPM]


def test_a_cap_is_not_reported_as_nothing_to_learn(repo, model):
    repo.run("config", "set", "calls_per_day", "1")
    repo.say("Look at the cart.")
    repo.run("learn")
    history(repo)
    with interactive(repo) as terminal:
        terminal.types("y\r")
        shown = terminal.ends().replace("\n", "")
    assert "No lasting rule" not in shown and shown.count("--interactive --no-cap") == 2


def test_marks_are_not_dropped_by_one_key_and_proposals_do_not_expire(repo, ctx, model, monkeypatch):
    history(repo)
    with interactive(repo) as terminal:
        terminal.types("y\r", LIST)
        terminal.types(f"e{CLEAR_LINE}{PNPM}{ENTER}", "already says that")
        terminal.types(ESCAPE, LIST)
        terminal.types("nq", "Press that key again")
        terminal.types("q")
        terminal.ends()
    monkeypatch.setattr(upkeep, "CANDIDATE_LIFE", -1)
    upkeep.expire_candidates(ctx)
    assert len(repo.cards("candidate")) == 3


def test_yes_spends_nothing_even_on_a_terminal(repo, model):
    history(repo)
    with Terminal(repo.root, "init", "--agent", "claude", "--yes") as terminal:
        assert "learnmd learn --interactive" in terminal.ends()
    assert not model.requests and not repo.cards()


def test_enter_alone_declines_and_nothing_is_stored(repo, model, home):
    history(repo)
    with Terminal(repo.root, "init", "--agent", "claude") as terminal:
        agree_to_init(terminal)
        terminal.types(ENTER)
        assert "Nothing was sent." in terminal.ends()
    files = [path for path in (home / ".learnmd").rglob("*") if path.is_file() and path.parent.name != "hooks"]
    assert not model.requests and not any(b"pnpm" in path.read_bytes() for path in files)


def test_ctrl_c_loses_nothing_and_pays_for_no_batch_twice(repo, model):
    long_history(repo, 3)
    model.script = [every_rule, Hang()]
    with interactive(repo) as terminal:
        terminal.types("y\r", "1 of about 4 calls")
        terminal.until(lambda: len(model.requests) == 2)
        terminal.types(CTRL_C)
        assert "Paused." in terminal.ends(130) and "Traceback" not in terminal.printed
    assert repo.cards("candidate") and not repo.cards("live")
    with interactive(repo) as terminal:
        terminal.types("y\r", "3 yes, 0 no")
        terminal.types(ENTER, ACCEPT)
        terminal.types("y\r")
        terminal.ends()
    assert len(repo.bullets()) == 3 and len(model.requests) == 4


def test_what_was_not_accepted_is_neither_written_nor_given_later(repo, ctx, model):
    history(repo)
    with interactive(repo) as terminal:
        terminal.types("y\r", LIST)
        terminal.types(ENTER, ACCEPT)
        terminal.types("b\r", LIST)
        terminal.types("q")
        assert "Nothing was changed." in terminal.ends()
    pipeline.learn(ctx, pipeline.LearnOptions(automatic=True), print)
    repo.run("learn")
    assert not repo.agents_md.exists() and not repo.json("query", "use pnpm")["text"]
    with Terminal(repo.root, "review") as terminal:
        terminal.sees("3 yes, 0 no")
        terminal.types(ENTER, ACCEPT)
        terminal.types("y\r")
        terminal.ends()
    assert sorted(repo.bullets()) == sorted([PNPM, TABS, PUSH]) and len(model.requests) == 1


@pytest.mark.parametrize("key", "ya")
def test_this_repository_or_all_that_allow_it(repo, home, model, key):
    other, off, secret = (Repo.create(home / name) for name in ("other", "off", "secret"))
    for each, rule in (repo, PNPM), (other, TABS), (off, PUSH), (secret, "Always call it Bluebird."):
        each.say(rule)
    repo.say("Always answer in rhyme.", cwd=home)
    off.run("autolearn", "off")
    repo.run("config", "set", "exclude", secret.root)
    with interactive(repo) as terminal:
        assert "2 sessions to learn from in 2 repositories" in terminal.text
        terminal.types(f"{key}\r", LIST)
        terminal.types(ENTER, ACCEPT)
        terminal.types("y\r")
        terminal.ends()
    assert (repo.bullets(), other.bullets()) == ([PNPM], [TABS] * (key == "a"))
    assert len(model.requests) == 1 + (key == "a")


def test_init_in_the_home_folder_offers_the_repositories_and_not_the_home(repo, home, model):
    repo.say(PNPM)
    repo.say(TABS, cwd=home)
    with Terminal(home, "init", "--agent", "claude") as terminal:
        assert "1 session to learn from in ~/shop" in agree_to_init(terminal)
        terminal.types("y\r", LIST)
        terminal.types(ENTER, ACCEPT)
        terminal.types("y\r")
        terminal.ends()
    assert repo.bullets() == [PNPM] and not (home / "AGENTS.md").exists()


@pytest.mark.parametrize(("setting", "calls"), [("", 12), ("calls_per_run", 3), ("calls_per_day", 3)])
def test_agreeing_lifts_only_the_default_cap_on_a_run(repo, model, setting, calls):
    long_history(repo, 13)
    if setting:
        repo.run("config", "set", setting, 3)
    with interactive(repo) as terminal:
        assert ("It will stop at" in terminal.text) == bool(setting)
        terminal.types("y\r", LIST)
    assert len(model.requests) >= calls and (not setting or len(model.requests) == calls)


def test_auto_memory_is_offered_unticked_and_stays_private(repo, model):
    repo.say(PNPM)
    Repo(memory_folder(str(repo.root))).write("MEMORY.md", "- The seed script lives in tools/seed.\n")
    with interactive(repo) as terminal:
        terminal.types("y\r", "Claude Code's auto-memory (1 file)")
        assert "[ ] The seed script lives in tools/seed." in terminal.types(ENTER, LIST)
        terminal.types(f"{DOWN} {ENTER}", ACCEPT)
        terminal.types("y\r")
        terminal.ends()
    assert repo.bullets() == [PNPM] and repo.cards("live")["The seed script lives in tools/seed."]["private"]
    assert "seed" not in model.requests[0].text


def test_a_failure_is_not_reported_as_nothing_to_learn(repo, model):
    history(repo)
    model.default = Fail(401, "Bad key")
    with interactive(repo) as terminal:
        terminal.types("y\r")
        said = terminal.ends(1)
    assert "Bad key" in said and "No lasting rule" not in said and repo.json("status")["backlog"]["waiting"] == 6


def test_a_rewording_is_screened_in_the_list(repo):
    repo.say(PNPM)
    with interactive(repo) as terminal:
        terminal.types("y\r", LIST)
        terminal.types(f"e{CLEAR_LINE}The staging password is Tangerine!7{ENTER}", "it holds a secret")
        shown = terminal.types(f"{CLEAR_LINE}{RISKY}{ENTER}", f"[ ] {RISKY}")
        assert "weakens a safeguard" in terminal.sees("weakens") and "Tangerine" not in shown


def test_the_list_scrolls_on_a_small_screen_and_shows_text_as_text(repo):
    repo.run("config", "set", "write", "review")
    repo.write("notes.md", "".join(f"- Rule {n} has <b>{chr(97 + n) * 6}</b> [red] \x1b[2J.\n" for n in range(25)))
    repo.run("import", "notes.md")
    with Terminal(repo.root, "review", "--everything", rows=12, columns=40) as terminal:
        first = terminal.sees("space tick")
        terminal.types("j" * 24 + " ", "> [x]")
        assert "</b>" in first and first.split("> [ ] ")[1][:8] not in terminal.text


def test_without_a_terminal_it_says_what_to_run(repo):
    assert "needs a terminal" in repo.run("learn", "--interactive", status=1).stderr
    repo.run("learn", "--interactive", "--json", status=2)
