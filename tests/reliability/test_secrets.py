"""Made-up secrets go in by every door, and must be found in no request, output or file of ours."""

import json

import pytest

from tests.safety.test_redaction import TOKENS, made_up
from tests.support import processes
from tests.support.files import TABS, teach
from tests.support.hooks import Chat, settle
from tests.support.mock_model import Fail, answer, lesson
from tests.support.transcripts import Session
from updater.errors import LearnmdError
from updater.mcp.tools import Tools

_SETTINGS = (
    "the staging password is {}",
    "DB_PASSWORD={}",
    "postgres://app:{}@db.internal/shop",
    "mysql -u root -p{}",
    "curl -u admin:{} localhost",
    "Authorization: Bearer {}",
    "<private>{}</private>",
)
_WORDS = [f"wombat{number}{made_up(5, seed=number)}" for number in range(10, 10 + len(_SETTINGS))]
# Each secret, and the words that it is said in.
SAID = {token: token for token in TOKENS.values()} | {w: s.format(w) for w, s in zip(_WORDS, _SETTINGS, strict=True)}
FEW = [TOKENS["github"], *(SAID[word] for word in _WORDS[:3])]


def rule(number, said):
    return f"Always log in to host{number} with {said} first."


@pytest.fixture
def leaks(state, model):
    """The secrets that reached a request, the home, or the texts given."""

    def find(*texts):
        settle()
        places = {path.name: path.read_bytes() for path in state.rglob("*") if path.is_file()}
        places |= {"request": " ".join(each.text for each in model.requests).encode(), "text": str(texts).encode()}
        # The search index holds words in lower case, and cuts their ends.
        parts = {secret: secret[-12:-2].lower().encode() for secret in SAID}
        return [(SAID[s], name) for name, data in places.items() for s in SAID if parts[s] in data.lower()]

    return find


@pytest.mark.parametrize("backend", ["ollama", "local", "none"])
def test_transcripts(repo, leaks, model, backend):
    session = Session(repo.root)
    ordinary = "Always pin `src/api/v2/client.py` to commit 9fceb02d0ae598e95dc970b74767f19372d61af8."
    for number, said in enumerate(SAID.values()):
        session.add(session.reply(f"I found {said} there.", f"m{number}"), session.user(rule(number, said)))
        session.add(*session.run(f"npm run sync{number} # {said}", f"refused {said}"))
        session.add(*session.run(f"pnpm run sync{number} # {said}"))
    session.add(session.user(ordinary), *session.tool("Edit", {"file_path": f"{repo.root}/{FEW[0]}.txt"}))
    session.add(session.user("Look at that."), *session.run(f"make # {FEW[0]}", f"bad {FEW[2]}"))
    session.add(session.reply(" ".join(FEW), "last"), session.tool("Bash", {"command": f"make {FEW[0]}"})[0])
    shown = repo.run("excerpts", "--json").stdout
    assert ordinary in shown and shown.count("[redacted]") >= len(SAID) >= 40
    assert leaks(shown) == []
    output = repo.run("learn", "--backend", backend).output
    assert bool(model.requests) == (backend == "ollama")
    assert leaks(output, repo.bullets()) == []


def test_what_a_model_or_its_server_says(repo, leaks, model):
    model.script = [
        Fail(401, f"Bad key: {' and '.join(FEW)}"),
        f"No JSON, only {' and '.join(FEW)}",
        answer(lesson(TABS, TABS, cues=FEW), *(lesson(TABS, rule(0, said), paths=[said]) for said in FEW)),
    ]
    repo.say(TABS)
    outputs = [repo.run("learn", status=1).output]
    assert leaks(outputs) == []
    assert leaks(repo.run("learn").output, repo.bullets()) == [] and TABS in repo.bullets()


def test_typed_commands(repo, leaks):
    outputs = [repo.run("cards", "add", rule(0, said), status=1).output for said in FEW]
    outputs.append(repo.run("cards", "add", "--branch", FEW[0], f"Never skip lint. {SAID[_WORDS[-1]]}").output)
    outputs.append(repo.run("cards", "edit", "lint", rule(9, FEW[2]), status=1).output)
    repo.run("cards", "edit", FEW[0], "Use tabs.", status=1)
    repo.run("learn", FEW[0], status=1)
    chat = Chat(repo)
    outputs += [chat.prompt(f"/learn {rule(20, FEW[1])}"), chat.prompt(f"/autolearn {FEW[0]}"), chat.prompt(FEW[0])]
    assert list(repo.cards()) == ["Never skip lint."]
    assert leaks(outputs, teach(repo, TABS).output, repo.bullets()) == []


def test_mcp(repo, leaks):
    tools = Tools(str(repo.root))
    repo.say(TABS, *(rule(n, said) for n, said in enumerate(FEW)))
    outputs = [tools.save_lesson(TABS, TABS, cues=tuple(FEW)), tools.search_context(" ".join(FEW))]
    outputs.append(tools.rate_cards({repo.cards()[TABS]["id"]: "shaped"}, session=FEW[0]))
    for number, said in enumerate(FEW):
        for lesson_ in {"text": rule(number, said)}, {"text": f"Log in to host{number}.", "paths": (said,)}:
            try:
                outputs.append(tools.save_lesson(**lesson_, quote=rule(number, said)))
            except LearnmdError as refusal:
                outputs.append(str(refusal))
    assert leaks(outputs, repo.bullets()) == []


def test_card_files_and_bullets_written_by_hand(repo, leaks, home):
    for number, said in enumerate(SAID.values()):
        head = json.dumps({"cues": [said], "triggers": [said], "key": said, "scope": [f"path:{said}"]})
        repo.write(f".agents/cards/{number}.md", f"---\n{head}\n---\n{rule(number, said)}\n")
    repo.write(".agents/cards/broken.md", f"---\nkey: *{FEW[0]}\n---\nText.\n")
    bullets = "".join(f"- {rule(100 + number, said)}\n" for number, said in enumerate(SAID.values()))
    repo.write("AGENTS.md", f"# Shop\n\nUse {FEW[0]} here.\n\n## Learned Workspace Facts\n\n{bullets}")
    repo.write("CLAUDE.md", f"Use {FEW[0]} there.\n")
    outputs = [teach(repo, TABS).output, repo.run("cards", "retire", "host100").output, Chat(repo).start()]
    outputs += [repo.run("undo").output, repo.run("export", "--all", home / "dump").output]
    assert len(repo.cards()) >= 2 * len(SAID)
    assert leaks(outputs, [path.read_text() for path in (home / "dump").rglob("*") if path.is_file()]) == []


def test_imports(repo, leaks):
    repo.write("old/CLAUDE.md", f"# {FEW[0]}\n\n" + "".join(f"- {rule(n, s)}\n" for n, s in enumerate(SAID.values())))
    repo.write("old/.cursor/rules/a.mdc", f"---\ndescription: {FEW[1]}\nglobs: {FEW[0]}/*\n---\n- Never skip lint.\n")
    output = repo.run("import", "old").output
    assert any("skip lint" in text for text in repo.cards())
    assert leaks(output) == []


def test_a_password_in_the_remotes_address(repo, leaks):
    repo.git("remote", "add", "origin", f"https://dev:{FEW[0]}@example.com/shop.git?token={_WORDS[0]}")
    assert leaks(teach(repo, TABS).output, processes.run(repo, "status", "--all")) == []
