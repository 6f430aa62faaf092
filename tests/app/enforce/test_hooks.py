import json
import shutil
from pathlib import Path

from tests.support.checks import PNPM, VERIFY, enforce, reason, states, stopped, tool
from tests.support.hooks import Chat, context_of
from tests.support.repo import Repo
from updater.workspace import cadence

SECRET = "hunter2-is-mine"
ASKING = """---
checks: [{form: command, run: [git push], asked: '\\bpush it\\b'}]
---
Push only when asked.
"""


def test_a_denial_quotes_the_rule_tells_the_user_and_is_logged_without_the_command(repo, chat, home):
    enforce(repo, PNPM, "--command", "npm")
    reply = tool(chat, "Bash", command=f"npm login {SECRET}")
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert reason(reply).startswith("[learnmd check]") and PNPM in reason(reply)
    assert PNPM in reply["systemMessage"] and "/learn allow" in reply["systemMessage"]
    assert tool(chat, "Bash", command="pnpm i") == {}
    assert [
        (e["verdict"], e["what"], e["text"]) for e in json.loads(repo.run("enforce", "--log", "--json").stdout)
    ] == [("denied", "npm", PNPM)]
    assert not any(SECRET.encode() in path.read_bytes() for path in (home / ".learnmd").rglob("*") if path.is_file())


def test_the_user_can_allow_a_call_once_or_switch_the_check_off_from_the_chat(repo, chat):
    enforce(repo, PNPM, "--command", "npm")
    assert "Nothing changed" in chat.prompt("/learn allow")["reason"]
    assert stopped(chat, "npm i")
    assert "One call" in chat.prompt("/learn allow")["reason"]
    assert stopped(Chat(repo), "npm i")
    assert not stopped(chat, "npm install") and stopped(chat, "npm install")
    assert PNPM in chat.prompt("/learn enforce off")["reason"]
    assert not stopped(chat, "npm i") and repo.bullets() == [PNPM]
    chat.prompt("/learn undo")
    assert stopped(chat, "npm i")


def test_what_depends_on_the_user_is_asked_or_else_denied_once(repo):
    repo.write(".agents/cards/push.md", ASKING)
    repo.run("enforce", "Push only")
    attended, scripted = Chat(repo), Chat(repo, CLAUDE_CODE_SESSION_ATTENDED="0")
    assert tool(attended, "Bash", command="git push")["hookSpecificOutput"]["permissionDecision"] == "ask"
    attended.prompt("Fine, push it")
    assert not stopped(attended, "git push")
    attended.prompt("Now the docs")
    assert stopped(attended, "git push")

    first = {"tool_use_id": "first"}
    for _ in "delivered", "twice":
        assert "repeat the same call" in reason(tool(scripted, "Bash", fields=first, command="git push"))
    assert stopped(scripted, "git push --tags")
    assert not stopped(scripted, "git push") and stopped(scripted, "git push")


def test_rewording_or_deleting_the_bullet_switches_its_check_off_at_once(repo, chat):
    enforce(repo, PNPM, "--command", "npm")
    assert stopped(chat, "npm i")
    repo.write("AGENTS.md", repo.agents_md.read_text().replace(PNPM, "Use pnpm, never npm, except to publish."))
    assert not stopped(chat, "npm publish")
    assert list(states(repo).values()) == ["reworded"]
    assert "no longer enforced" in chat.prompt("Go on")["systemMessage"]
    repo.write("AGENTS.md", "# Shop\n")
    assert states(repo) == {}


def test_a_rule_in_the_guides_own_text_holds_while_the_guide_gives_it(repo, chat):
    guide = "# Shop\n\n- Never run npm here.\n- Be kind.\n"
    repo.write("CLAUDE.md", guide)
    repo.run("enforce", "run npm", "--command", "npm")
    assert "Never run npm here." in stopped(chat, "npm i")
    assert (repo.root / "CLAUDE.md").read_text() == guide and not context_of(chat.start())
    repo.write("CLAUDE.md", guide.replace("here.", "here. Publishing is the exception."))
    assert not stopped(chat, "npm i")
    repo.write("CLAUDE.md", "\ufeff" + guide.replace("\n", "\r\n"))
    chat.prompt("Go on")
    assert stopped(chat, "npm i")


def test_worktrees_are_the_workspace_and_other_repositories_are_not(repo, chat, home):
    enforce(repo, "Never commit on main.", "--command", "git commit", "--branch", "main")
    enforce(repo, "Never edit generated code.", "--path", "/gen/**")
    repo.git("worktree", "add", "-q", "-b", "topic", home / "topic")
    Repo.create(repo.root / "vendor/lib")
    (home / "link").symlink_to(repo.root)
    assert stopped(chat, "git commit") and stopped(chat, "echo x > ~/topic/gen/a")
    assert stopped(chat, "touch ~/link/gen/a")
    assert not stopped(chat, "git worktree add trees/f -b f && cd trees/f && git commit")
    assert not stopped(chat, "cd ~/topic && git commit") and not stopped(chat, "git -C vendor/lib commit")


def test_an_edit_is_compared_in_whole_lines_with_what_it_replaces(repo, chat):
    enforce(repo, "Add no print calls.", "--path", "*.py", "--adding", r"\bprint\(")
    path = str(repo.write("a.py", "print(1)\r\n"))
    assert not tool(chat, "Write", file_path=path, content="x = 1\nprint(1)\n")
    assert tool(chat, "Write", file_path=path, content="print(1)\nprint(2)\n")
    repo.write("a.py", "log(1)\r\nblueprinter(2)\r\n")
    assert tool(chat, "Edit", file_path=path, old_string="log", new_string="print")
    assert not tool(chat, "Edit", file_path=path, old_string="printer(", new_string="print(")


def test_a_subagents_step_counts_and_an_unfinished_one_is_doubted_once(repo, chat):
    enforce(repo, VERIFY, "--require", "make verify", "--before", "pr")
    tool(chat, "Bash", command="make verify")
    tool(chat, "Bash", "PostToolUse", command="make verify", run_in_background=True)
    assert "repeat the same call" in stopped(chat, "gh pr create") and not stopped(chat, "gh pr create")
    assert VERIFY in stopped(chat, "gh pr create --fill")
    tool(chat, "Bash", "PostToolUse", {"agent_id": "a1"}, command="make verify")
    assert not stopped(chat, "gh pr create")
    tool(chat, "Bash", "PostToolUseFailure", command="sed -i s/a/b/ a.py && false")
    assert stopped(chat, "gh pr create")


def test_a_turn_is_sent_back_once_and_is_counted_once(repo, chat, ctx):
    enforce(repo, "Finish with `make verify`.", "--require", "make verify", "--before", "stop")
    chat.prompt("Fix the cart")
    tool(chat, "Write", "PostToolUse", file_path=str(repo.root / "a.py"), content="x")
    assert "Finish with `make verify`." in chat.fire("Stop")["reason"]
    assert not chat.fire("Stop", stop_hook_active=True)
    assert not chat.turn("What did you change?")
    assert cadence.as_hooks_see(ctx.checkout).turns == 2


def test_any_failure_of_ours_lets_the_call_run(repo, chat, home):
    enforce(repo, "Write no screams.", "--path", "*.txt", "--adding", "(a+)+$")
    enforce(repo, PNPM, "--command", "npm")
    assert not tool(chat, "Write", file_path=str(repo.root / "a.txt"), content="a" * 80 + "!")
    assert "took too long" in (home / ".learnmd/logs/hooks.log").read_text()
    assert not stopped(chat, "(" * 5000 + " npm; " + " )" * 5000)
    shutil.rmtree(home / ".learnmd/snapshots")
    assert stopped(chat, "npm i")
    Path(home / ".learnmd/config.toml").write_text(f'exclude = ["{repo.root}"]\n')
    assert not stopped(chat, "npm i")


def test_a_card_arrives_once_with_its_path_or_command_and_again_after_a_compaction(repo, chat):
    tax = str(repo.write("billing/tax.py", ""))
    repo.write(".agents/cards/tax.md", '---\nscope: ["path:billing/**"]\n---\nRound half to even.\n')
    repo.write(".agents/cards/plan.md", "---\ntriggers: [terraform apply, Dockerfile]\n---\nPin every version.\n")
    assert not context_of(chat.start())
    assert not tool(chat, "Read", file_path=str(repo.root / "web/billing.py"))
    assert not tool(chat, "Bash", command="echo terraform apply")
    assert "half to even" in context_of(tool(chat, "Read", fields={"agent_id": "a1"}, file_path=tax))
    assert "half to even" in context_of(tool(chat, "Bash", command="cd billing && cat *.py|head"))
    repo.run("cards", "add", "--when-relevant", "Be brief.")
    assert not any(tool(chat, "Read", fields={"agent_id": caller}, file_path=tax) for caller in ("", "a1", "a2"))
    assert "Pin every" in context_of(tool(chat, "Bash", command="cd billing && terraform -chdir=x apply"))
    assert not tool(chat, "Read", file_path=str(repo.root / "Dockerfile"))
    chat.start("compact")
    assert "Pin every" in context_of(tool(chat, "Read", file_path=str(repo.root / "Dockerfile")))


def test_a_list_item_is_quoted_below_the_lead_in_that_gives_its_sense(repo, chat):
    repo.write("AGENTS.md", "**Don't:**\n\n- Use npm\n")
    repo.run("enforce", "use npm", "--command", "npm")
    assert "**Don't:**\n- Use npm" in stopped(chat, "npm i")
    repo.write("AGENTS.md", "**Do:**\n\n- Use npm\n")
    assert not stopped(chat, "npm i")


def test_each_worktree_has_its_own_steps(repo, chat, home):
    enforce(repo, VERIFY, "--require", "make verify", "--before", "pr", "--path", "*.py")
    repo.git("worktree", "add", "-q", "-b", "topic", home / "topic")
    tool(chat, "Write", "PostToolUse", file_path=str(home / "topic/a.py"), content="x")
    tool(chat, "Bash", "PostToolUse", command="make verify")
    assert stopped(chat, "cd ~/topic && gh pr create") and not stopped(chat, "gh pr create")


def test_allowing_covers_every_rule_that_the_call_breaks_and_saves_no_rule(repo, chat):
    enforce(repo, PNPM, "--command", "npm")
    enforce(repo, "Never push.", "--command", "git push")
    for line, words in ("npm i", "npm once"), ("npm i && git push", ""):
        assert stopped(chat, line) and "One call" in chat.prompt(f"/learn allow {words}")["reason"]
    assert not stopped(chat, "npm i && git push")
    assert "Nothing was saved" in chat.prompt("/learn allow the install")["reason"] and len(repo.bullets()) == 2
    Chat(repo).prompt("/learn Allow trailing commas in JSON files.")
    assert len(repo.bullets()) == 3


def test_a_card_that_carries_a_guides_checks_is_no_rule_of_its_own(repo):
    repo.write("AGENTS.md", guide := "## Tools\n\n- Never run yarn.\n")
    repo.run("enforce", "yarn", "--command", "yarn")
    card = repo.json("enforce")[0]["id"]
    assert not repo.cards() and "edit that file" in repo.run("cards", "edit", card, "No yarn.", status=1).stderr
    repo.run("cards", "retire", card)
    repo.run("cards", "restore", card)
    assert repo.agents_md.read_text() == guide
    repo.write("AGENTS.md", guide.replace("Tools", "Tooling"))
    assert "On: ## Tooling" in repo.run("enforce", "yarn", "--command", "yarn").stdout
