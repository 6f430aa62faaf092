"""What is already written down, or no longer true, stays out of the learned sections."""

import json

import pytest

from tests.support.mock_model import answer, lesson
from tests.support.queued import cards, enqueue, run_mining


def shown(model, ctx, **fields):
    enqueue(ctx, "carry on with the cart", **fields)
    run_mining(ctx)
    return model.requests[-1].data["repository_says"]


def test_the_model_sees_the_guides_that_apply_and_their_imports(model, ctx, repo):
    repo.write("CLAUDE.md", "\ufeff## Never\r\n\r\n- Tabs.\r\n\r\nSee @docs/a.md and `@docs/code.md`.\r\n")
    repo.write("docs/a.md", "```sh\nmake check\n```\n\n@../CLAUDE.md @b.md\n")
    for name in "docs/b.md", "docs/code.md", ".claude/CLAUDE.md", "apps/web/AGENTS.md", "apps/api/AGENTS.md":
        repo.write(name, f"From {name}.\n")
    says = shown(model, ctx, files=("apps/web/src/cart.ts",))
    assert says[:2] == ["## Never", "Tabs."] and "make check" in says
    assert {each[5:-1] for each in says if "From" in each} == {"docs/b.md", ".claude/CLAUDE.md", "apps/web/AGENTS.md"}


def test_a_guide_leads_neither_out_of_the_checkout_nor_to_another_agents_notes(model, ctx, repo, home):
    (home / "diary.md").write_text("Outside.")
    (repo.root / "GEMINI.md").symlink_to(home / "diary.md")
    repo.write(".env", "Inside.")
    repo.write("CLAUDE.md", f"@../diary.md @{home}/diary.md @.env")
    repo.write("CLAUDE.local.md", "Mine.")
    (repo.root / "AGENTS.override.md").write_bytes(b"\xff\xfe\0")
    assert len(shown(model, ctx, agent="codex")) == 1
    assert shown(model, ctx, agent="claude")[1:] == ["Mine."]


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md"])
def test_a_clash_that_the_words_show_waits_for_review(repo, name):
    repo.agents_md = repo.write(name, "# Shop\n\n- Use npm.\n")
    repo.say("Always use pnpm, not npm.")
    repo.run("learn")
    [item] = repo.json("review")
    assert "hand-written “Use npm.”" in item["why"] and item["text"] not in repo.bullets()
    repo.run("review", "--approve", item["id"])
    assert item["text"] in repo.bullets()


@pytest.mark.parametrize(("named", "reason"), [("keep history linear", "clash"), ("none", "")])
def test_so_does_one_that_the_model_names(model, ctx, repo, named, reason):
    repo.write("CLAUDE.md", "Keep history linear. Of merge tools we use none.\n")
    enqueue(ctx, "always make merge commits")
    model.script = [answer(lesson("always make merge commits", "Make merge commits.", contradicts=named))]
    run_mining(ctx)
    assert cards(ctx)["Make merge commits."].reason == reason


def test_a_fact_that_is_already_stale_is_not_written(model, ctx, repo):
    for script in "release:manual", "release":
        repo.write("package.json", json.dumps({"scripts": {script: "x"}}))
        repo.commit()
    enqueue(ctx, said := "releases are made with `bun run release:manual`")
    model.script = [answer(lesson(said, "Releases are made with `bun run release:manual`.", kind="fact"))]
    repo.run("learn")
    assert (repo.bullets(), [item["topic"] for item in repo.json("review")]) == ([], ["stale"])


def test_ignored_and_excluded_guides_are_withheld(model, ctx, repo, monkeypatch):
    monkeypatch.setenv("LEARNMD_EXCLUDE", str(repo.root / "secret"))
    for name, text in {
        ".gitignore": "me/",
        "CLAUDE.md": "@me/a.md",
        "me/a.md": "Mine.",
        "secret/AGENTS.md": "Hush.",
    }.items():
        repo.write(name, text)
    assert shown(model, ctx, agent="codex", files=("secret/a.py",)) == ["@me/a.md"]
    assert shown(model, ctx, agent="claude") == ["@me/a.md", "Mine."]


def test_guides_that_link_to_each_other_are_passed_over(model, ctx, repo):
    repo.agents_md.symlink_to("CLAUDE.md")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert shown(model, ctx) == []


def test_a_command_that_only_a_guide_names_waits(model, ctx, repo):
    repo.write("CLAUDE.md", "What broke production: `sh reset.sh`.\n")
    enqueue(ctx, said := "always run the setup first")
    model.script = [answer(lesson(said, "Always run the setup `sh reset.sh` first."))]
    run_mining(ctx)
    assert [card.reason for card in cards(ctx).values()] == ["untyped_name"]


@pytest.mark.parametrize(
    ("written", "bullet", "reason"),
    [
        ("Use npm.", "Use pnpm.", "clash"),
        ("Indent with tabs.", "Indent with spaces.", "clash"),
        ("Tests run with jest.", "Use vitest for tests.", "clash"),
        ("## Exports", "The CSV exports were removed.", ""),
        (
            "**Note:** Both queues keep failed job payloads around.",
            "Remove a helper instead of keeping it with a note.",
            "",
        ),
    ],
)
def test_words_alone_show_a_clash_only_on_the_same_matter(model, ctx, repo, written, bullet, reason):
    repo.write("CLAUDE.md", written)
    enqueue(ctx, bullet)
    model.script = [answer(lesson(bullet, bullet))]
    run_mining(ctx)
    assert cards(ctx)[bullet].reason == reason


def test_a_guide_in_another_encoding_is_still_shown(model, ctx, repo):
    (repo.root / "CLAUDE.md").write_bytes("- Use npm.\n- Café.\n".encode("latin-1"))
    assert shown(model, ctx)[0] == "Use npm."
