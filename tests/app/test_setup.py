"""`init` and `uninstall`."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from updater.agents import AGENTS
from updater.agents.claude.hooks import EVENTS
from updater.agents.wiring.parts import MARK

ALL = ("--agent", "claude", "--agent", "codex", "--agent", "pi")
THEIRS = {"matcher": "", "hooks": [{"type": "command", "command": "say fertig ✓"}]}
SETTINGS = {"zebra": 1.50, "hooks": {"Stop": [THEIRS], "SessionEnd": []}, "allow": ["a", "b"]}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=2).encode())
    return path


def tree(home):
    """Everything in the home that is not learnmd's own."""
    paths = (path for path in home.rglob("*") if not {".learnmd", "shop"} & set(path.relative_to(home).parts))
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


@pytest.fixture
def settings(home):
    return home / ".claude/settings.json"


@pytest.mark.parametrize(
    "content",
    [
        None,
        b"",
        b"{}",
        b'{"hooks": {}}\n',
        json.dumps(SETTINGS, separators=(",", ":")).encode(),
        json.dumps(SETTINGS, indent="\t", ensure_ascii=False).encode(),
        b"\xef\xbb\xbf" + json.dumps(SETTINGS, indent=4).replace("\n", "\r\n").encode() + b"\r\n\r\n",
    ],
)
def test_twice_equals_once_and_uninstall_gives_everything_back(repo, home, settings, content):
    (home / ".claude").mkdir()
    if content is not None:
        for path in settings, home / ".claude.json", home / ".codex/hooks.json":
            put(path, content).chmod(0o640)
    before = tree(home)

    repo.run("init", *ALL, "--yes")
    once = tree(home)
    assert set(json.loads(settings.read_bytes())["hooks"]) == set(EVENTS)
    if content and b"\r\n" in content:
        assert settings.read_bytes().count(b"\n") == settings.read_bytes().count(b"\r\n")
    assert "already set up" in repo.run("init", *ALL, "--yes").stdout
    assert tree(home) == once

    repo.run("uninstall", "--yes")
    assert tree(home) == before
    assert "nothing to remove" in repo.run("uninstall", "--yes").stdout


def test_the_installed_hook_runs_without_a_path(repo, home, settings):
    put(settings, SETTINGS)
    repo.run("cards", "add", "--private", "Answer me in Welsh.")
    repo.run("init", "--agent", "claude", "--yes")
    hooks = json.loads(settings.read_text())["hooks"]
    assert hooks["Stop"][0] == THEIRS
    payload = {"session_id": "s", "cwd": str(repo.root), "hook_event_name": "SessionStart"}
    command = hooks["SessionStart"][-1]["hooks"][0]["command"]
    done = subprocess.run(
        command, shell=True, input=json.dumps(payload), env={"HOME": str(home)}, capture_output=True, text=True
    )
    assert "Welsh" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_a_moved_interpreter_is_mended_in_place(repo, home, monkeypatch):
    path = put(home / ".codex/hooks.json", SETTINGS)
    repo.run("init", *ALL, "--yes")
    data = json.loads(path.read_text())
    data["hooks"]["Stop"].append(THEIRS)
    put(path, data)
    with (home / ".codex/config.toml").open("a") as config:
        config.write("startup_timeout_sec = 9\n")

    moved = str(home / "it's moved/python")
    monkeypatch.setattr(sys, "executable", moved)
    repo.run("init", *ALL, "--yes")

    assert json.loads(path.read_text()) == data  # or Codex would ask for trust again
    assert shlex.quote(moved) in (home / ".learnmd/hooks/learnmd-codex").read_text()
    server = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["learnmd"]
    assert (server["command"], server["startup_timeout_sec"]) == (moved, 9)
    assert moved in (home / ".pi/agent/extensions/learnmd.ts").read_text()


def test_what_the_user_added_since_survives_uninstall(repo, settings):
    repo.run("init", "--agent", "claude", "--yes")
    data = json.loads(settings.read_text())
    data["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    put(settings, data | {"model": "opus"})
    repo.run("uninstall", "--yes")
    assert json.loads(settings.read_text()) == {"hooks": {"Stop": [{"hooks": THEIRS["hooks"]}]}, "model": "opus"}


def test_a_symlink_stays_one_and_the_file_is_backed_up(repo, home, settings):
    real = put(home / "dotfiles/claude.json", SETTINGS)
    before = real.read_bytes()
    settings.parent.mkdir()
    settings.symlink_to(real)
    repo.run("init", "--agent", "claude", "--yes")
    assert settings.is_symlink() and "learnmd" in real.read_text()
    copies = [path for path in (home / ".learnmd/backups").rglob("*") if path.is_file() and path.read_bytes() == before]
    assert copies and all(path.stat().st_mode & 0o077 == 0 for path in copies)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".claude/settings.json", b'{"a": 1,}'),
        (".claude/settings.json", b"[]"),
        (".claude/settings.json", b'{"hooks": null}'),
        (".claude/settings.json", b'{"hooks": {"Stop": "x"}}'),
        (".claude.json", b"\xff\xfe{\x00}\x00"),
        (".codex/config.toml", b"model = "),
        (".pi/agent/mcp.json", b'{"mcpServers": []}'),
    ],
)
def test_settings_that_do_not_parse_are_refused_and_nothing_changes(repo, home, name, content):
    put(home / name, content)
    before = tree(home)
    assert str(home / name) in repo.run("init", *ALL, "--yes", status=1).stderr
    assert tree(home) == before


def test_uninstall_goes_on_past_a_broken_file(repo, home, settings):
    repo.run("init", *ALL, "--yes")
    put(settings, b"{")
    assert str(settings) in repo.run("uninstall", "--yes", status=1).stderr
    assert settings.read_bytes() == b"{" and not (home / ".codex").exists()


def test_the_users_own_skills_are_never_touched_or_shadowed(repo, home):
    skills = home / ".claude/skills"
    own = put(skills / "learn/SKILL.md", b"Mine.")
    put(home / ".claude/commands/autolearn.md", b"Mine too.")
    assert repo.run("init", "--agent", "claude", "--yes").stdout.count("is yours") == 2
    assert not (skills / "autolearn").exists()
    adopted = skills / "continual-learning/SKILL.md"
    adopted.write_text(adopted.read_text().replace(MARK, ""))
    repo.run("uninstall", "--yes")
    assert own.read_bytes() == b"Mine."
    assert sorted(path.name for path in skills.iterdir()) == ["continual-learning", "learn"]


@pytest.mark.parametrize("source", ["git:example.com/team/learnmd@v1", {"source": "npm:learnmd"}, "../../clone"])
def test_the_extension_is_not_doubled_after_pi_install(repo, home, source):
    repo.run("init", "--agent", "pi", "--yes")
    put(home / "clone/package.json", {"name": "learnmd"})
    put(home / ".pi/agent/settings.json", {"packages": [source]})
    repo.run("init", "--agent", "pi", "--yes")
    assert sorted(path.name for path in (home / ".pi/agent").iterdir()) == ["mcp.json", "settings.json"]


@pytest.mark.parametrize(("options", "answer", "status"), [((), "n\n", 1), ((), "", 1), (("--dry-run",), "", 0)])
def test_the_cost_is_told_first_and_nothing_changes_without_a_yes(repo, home, options, answer, status):
    before = tree(home)
    told = repo.run("init", *ALL, *options, input=answer, status=status).stdout.partition("Make these changes?")[0]
    assert "your agent's login" in told and "40 a day" in told
    assert tree(home) == before


@pytest.mark.parametrize(
    ("options", "answers", "ratings"),
    [(("--yes",), "", False), (("--yes", "--ratings"), "", True), ((), "y\n\n", False), ((), "y\ny\n", True)],
)
def test_ratings_are_on_only_when_asked_for(repo, ctx, options, answers, ratings):
    repo.run("init", "--agent", "claude", *options, input=answers)
    assert ctx.read_settings().ratings is ratings


def test_agents_are_found_where_their_variables_put_them(repo, home, monkeypatch):
    monkeypatch.setattr("updater.app.setup.install.find_program", lambda _: None)
    assert "--agent" in repo.run("init", "--yes", status=1).stderr
    (home / "elsewhere").mkdir()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
    monkeypatch.setenv("LEARNMD_HOME", str(home / "state"))
    repo.run("init", "--yes")
    server = json.loads((home / "elsewhere/.claude.json").read_text())["mcpServers"]["learnmd"]
    assert server["env"] == {"LEARNMD_HOME": str(home / "state")}
    assert not (home / ".claude").exists() and not (home / ".codex").exists()


@pytest.mark.parametrize("settings", [{}, {"context": {"fileName": "TEAM.md"}}])
def test_init_names_geminis_context_file_only_if_it_sets_it(repo, home, settings):
    path = put(home / ".gemini/settings.json", settings)
    said = repo.run("init", "--agent", "gemini", "--yes").stdout
    assert ("as a context file" in said) == ("AGENTS.md" in path.read_text()) == (not settings)
    repo.run("uninstall", "--yes")
    assert json.loads(path.read_text()) == settings


def printed(repo, agent):
    """What `init --print` gives: the entries by file, and each file to copy with its place."""
    said = repo.run("init", "--print", "--agent", agent).stdout
    entries = re.findall(r"(?ms)^Add to (.*?), after[^\n]*\n\n(.*?)\n\n(?=[A-Z]|\n|\Z)", said)
    return dict(entries), re.findall(r"(?m)^Copy (\S+) to (\S+) ", said)


@pytest.mark.parametrize("agent", AGENTS)
def test_printed_entries_are_a_whole_set_up(repo, home, agent):
    before = tree(home)
    entries, copies = printed(repo, agent)
    assert tree(home) == before
    for name, text in entries.items():  # as a generator would write them
        text = json.dumps(json.loads(text), sort_keys=True) if name.endswith(".json") else text
        put(Path(name), text.encode()).chmod(0o444)
    for source, name in copies:
        put(Path(name), Path(source).read_bytes()).chmod(0o444)
    checks = json.loads(repo.run("doctor", "--json", status=None).stdout)
    assert {check["name"]: check["detail"] for check in checks}[f"{AGENTS[agent]} set-up"] == "complete"
    assert "already set up" in repo.run("init", "--agent", agent, "--yes").stdout


def test_nothing_is_to_be_copied_over_the_users_own_skill(repo, home):
    own = put(home / ".claude/skills/learn/SKILL.md", b"My own skill.")
    places = [place for _, place in printed(repo, "claude")[1]]
    assert places and str(own) not in places


def test_printed_entries_replace_earlier_ones(repo, settings):
    assert "remove" not in repo.run("init", "--print", "--agent", "claude").stdout
    earlier = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "/old/learnmd hook claude"}]}]}}
    put(settings, json.dumps(earlier).encode()).chmod(0o444)
    assert f"remove the entries for learnmd that {settings}" in repo.run("init", "--print", "--agent", "claude").stdout


def test_settings_in_a_nix_store(repo, home, settings):
    managed = put(home / "nix/store/abc-settings.json", SETTINGS)
    managed.chmod(0o444)
    settings.parent.mkdir()
    settings.symlink_to(managed)
    before = tree(home)
    assert "--print" in repo.run("init", "--agent", "claude", "--yes", status=1).stderr
    assert "--print" in repo.run("doctor", status=1).stdout
    text = printed(repo, "claude")[0][str(settings)]
    assert tree(home) == before and "zebra" not in text

    managed.unlink()
    put(managed, text.encode()).chmod(0o444)
    repo.run("cards", "add", "--private", "Answer me in Welsh.")
    command = json.loads(text)["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    payload = json.dumps({"session_id": "s", "cwd": str(repo.root), "hook_event_name": "SessionStart"}).encode()
    assert b"Welsh" in subprocess.check_output(command, shell=True, input=payload, env={"HOME": str(home)})
    repo.run("init", "--agent", "claude", "--yes")
    repo.run("doctor")
    assert "where it is managed" in repo.run("uninstall", "--yes", status=1).stderr
    assert managed.read_text() == text and not (home / ".claude/skills").exists()
