"""What we predict about a guide is what each real agent sends to its model."""

import json
import shutil
from pathlib import Path

import pytest

from tests.e2e.programs import PROGRAMS
from updater.agents_md.finding import guide_names, read_layout
from updater.app.setup.guide_loading import reasons_not_loaded

BULLET = "Name every migration after a river."
SECTION = f"## Learned User Preferences\n\n- {BULLET}\n"
FILLER = "Some long guidance for the team.\n" * 1100
BOTH = {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}
OWN_ONLY = {"agents-md@builtin": {"options": {"instructionFiles": "claude-md"}}}
UNTRUSTED = '[projects."ROOT"]\ntrust_level = "untrusted"\n'
FALLBACK = 'project_doc_fallback_filenames = ["CLAUDE.md"]\n'


def only(name):
    return {"AGENTS.md": None, name: SECTION}


# The agent, the files (a Path is a symlink, and None no file), the session's folder, and whether the bullet arrives.
CASES = {
    "claude plain": ("claude", {}, "src", True),
    "claude own file": ("claude", {"CLAUDE.md": "Hello."}, "", False),
    "claude local file": ("claude", {"CLAUDE.local.md": "Hello."}, "", False),
    "claude dot folder": ("claude", {".claude/CLAUDE.md": "Hello."}, "", False),
    "claude above": ("claude", {"../CLAUDE.md": "Hello."}, "", False),
    "claude in subfolder": ("claude", {"src/CLAUDE.md": "Hello."}, "src", False),
    "claude below": ("claude", {"src/CLAUDE.md": "Hello."}, "", True),
    "claude user file": ("claude", {"../.claude/CLAUDE.md": "Hello."}, "", True),
    "claude import": ("claude", {"CLAUDE.md": "Hello.\r\n@AGENTS.md\r\n"}, "", True),
    "claude import in prose": ("claude", {"CLAUDE.md": "See @AGENTS.md for more.\n"}, "", True),
    "claude import in code": ("claude", {"CLAUDE.md": "Do not add ` @AGENTS.md ` here.\n"}, "", False),
    "claude import from dot folder": ("claude", {".claude/CLAUDE.md": "@../AGENTS.md\n"}, "", True),
    "claude import from subfolder": ("claude", {"CLAUDE.md": "@AGENTS.md\n"}, "src", False),
    "claude fenced import": ("claude", {"CLAUDE.md": "```\n@AGENTS.md\n```\n"}, "", False),
    "claude commented import": ("claude", {"CLAUDE.md": "Hello.\n\n<!--\n@AGENTS.md\n-->\n"}, "", False),
    "claude symlink": ("claude", {"CLAUDE.md": Path("AGENTS.md")}, "src", True),
    "claude both": ("claude", {"CLAUDE.md": "Hello.", "settings": BOTH}, "", True),
    "claude own only": ("claude", {"settings": OWN_ONLY}, "", False),
    "claude override": ("claude", {"AGENTS.override.md": "Hello."}, "", True),
    "codex plain": ("codex", {"CLAUDE.md": "Hello."}, "src", True),
    "codex override": ("codex", {"AGENTS.override.md": "Hello."}, "", False),
    "codex empty override": ("codex", {"AGENTS.override.md": ""}, "", False),
    "codex override below": ("codex", {"src/AGENTS.override.md": FILLER}, "src", True),
    "codex cut": ("codex", {"AGENTS.md": FILLER + SECTION}, "", False),
    "codex cut after the bullets": ("codex", {"AGENTS.md": f"{SECTION}\n## More\n{FILLER}"}, "", True),
    "codex raised": ("codex", {"AGENTS.md": FILLER + SECTION, "top": "project_doc_max_bytes = 65_536\n"}, "", True),
    "codex lowered": ("codex", {"top": "project_doc_max_bytes = 20 # short\n"}, "", False),
    "codex untrusted": ("codex", {"end": UNTRUSTED}, "", False),
    "pi plain": ("pi", {"CLAUDE.md": "Hello.", "AGENTS.md": FILLER + SECTION}, "src", True),
    "pi override": ("pi", {"AGENTS.override.md": "Hello."}, "", False),
    "claude alone": ("claude", only("CLAUDE.md"), "src", True),
    "claude alone in its folder": ("claude", only(".claude/CLAUDE.md"), "src", True),
    "claude package": ("claude", only("src/AGENTS.md"), "src", True),
    "claude hidden package": ("claude", {**only("src/AGENTS.md"), "CLAUDE.md": "Hello."}, "src", False),
    "claude package's own": ("claude", {**only("src/CLAUDE.md"), "AGENTS.md": "Hello."}, "src", True),
    "codex claude's": ("codex", only("CLAUDE.md"), "", False),
    "codex fallback": ("codex", {**only("CLAUDE.md"), "top": FALLBACK}, "", True),
    "codex package": ("codex", {**only("src/AGENTS.md"), "AGENTS.md": FILLER[:32000]}, "src", True),
    "codex budget spent": ("codex", {**only("src/AGENTS.md"), "AGENTS.md": FILLER[:32740]}, "src", False),
    "codex user's file is free": ("codex", {"../.codex/AGENTS.md": FILLER}, "", True),
    "pi claude's": ("pi", only("CLAUDE.md"), "src", True),
    "pi claude's folder": ("pi", only(".claude/CLAUDE.md"), "", False),
    "pi claude's replaced": ("pi", {**only("CLAUDE.md"), "AGENTS.md": "Hello."}, "", False),
    "pi package": ("pi", only("src/CLAUDE.md"), "src", True),
    "pi override below": ("pi", {"src/AGENTS.override.md": "Hello."}, "src", True),
}


@pytest.mark.parametrize(("agent", "files", "folder", "arrives"), CASES.values(), ids=CASES)
def test_the_prediction_matches_the_request(repo, model, agent, files, folder, arrives):
    program = PROGRAMS[agent](model)
    for name, content in {"AGENTS.md": SECTION, "src/main.py": "", **files}.items():
        if name == "settings":
            program.configure(pluginConfigs=content)
        elif name in ("top", "end"):
            config = (program.home / "config.toml").read_text()
            added = content.replace('"ROOT"', json.dumps(str(repo.root)))
            program.write("config.toml", added + config if name == "top" else config + added)
        elif isinstance(content, Path):
            (repo.root / name).symlink_to(content)
        elif content is not None:
            repo.write(name, content)

    requests = program.chat(repo.root / folder, "Say hello.")

    assert any(BULLET in request.text for request in requests) == arrives
    root = str(repo.root)
    *_, (_, reason) = reasons_not_loaded(agent, str(repo.root / folder), root, read_layout(root, guide_names(root)))
    assert (reason == "") == arrives, reason


@pytest.mark.parametrize("agent", ["claude", "pi"])
def test_a_teammate_without_learnmd_gets_the_rules_from_claude_md(repo, home, model, agent):
    repo.write("CLAUDE.md", "# Shop\n\nThe staging host is called walrus.\n")
    repo.commit(ago=86400)
    repo.say("Always name every migration after a river.", ago=600)
    repo.run("learn", "--backend", "local")
    repo.commit()
    repo.git("clone", "-q", ".", home / "theirs")
    shutil.rmtree(home / ".learnmd")

    request = PROGRAMS[agent](model).chat(home / "theirs", "Say hello.")[0]

    assert "after a river" in request.text and "called walrus" in request.text
    assert not (home / ".learnmd").exists()
