"""Who spoke: programs do not teach, and a person's words are read wherever an agent puts them."""

import json

import pytest

from tests.support.transcripts import NOON, Session, append, queued, texts
from updater.app.learn.scan import index_summary, scan

RULE, OTHER = "Always use pnpm, not npm.", "Never open pull requests."
RECOVERY = "Failed: sh ./test.sh\nWorked: sh scripts/test.sh"


@pytest.fixture
def s(repo):
    return Session(repo.root)


def recovery(s, **fields):
    rows = *s.run("sh ./test.sh", "sh: ./test.sh: No such file"), *s.run("sh scripts/test.sh")
    return [row | fields for row in rows]


@pytest.mark.parametrize(
    ("prompt", "entrypoint"),
    [
        (OTHER, "sdk-cli"),
        (f'<scheduled-task name="x">\nThis is an automated run.\n\n{OTHER}\n</scheduled-task>', "claude-desktop"),
    ],
)
@pytest.mark.parametrize("asked", ["by name", "by the setting"])
def test_an_unattended_session_teaches_only_when_asked(ctx, s, monkeypatch, prompt, entrypoint, asked):
    s.add(s.user(prompt, entrypoint=entrypoint))
    scan(ctx)
    s.add(*recovery(s, entrypoint=entrypoint))
    assert texts(ctx) == []
    if asked == "by name":
        assert texts(ctx, s.path) == [OTHER, RECOVERY]
    else:
        monkeypatch.setenv("LEARNMD_UNATTENDED", "on")
        assert texts(ctx, reread=True) == [OTHER, RECOVERY]


@pytest.mark.parametrize(
    ("prompt", "entrypoint"),
    [
        (OTHER, "sdk-cli"),
        (f"<any-timer>\n{OTHER}\n</any-timer>", "cli"),
        (f"You are a summariser. {OTHER}", "sdk-py"),
    ],
)
def test_a_person_who_takes_over_teaches_from_there_on(ctx, s, prompt, entrypoint):
    s.add(s.user(prompt, entrypoint=entrypoint), *recovery(s, entrypoint=entrypoint))
    s.add(s.user(RULE, entrypoint="cli"), *recovery(s, entrypoint="cli"))
    assert texts(ctx) == [RULE, RECOVERY]


def test_a_person_behind_an_app_teaches(ctx, s):
    s.add(s.user(f"<app_preamble>\n{OTHER}\n</app_preamble>\n\n{RULE}", entrypoint="sdk-ts"))
    s.add(s.user("You are a bit wordy.", entrypoint="sdk-ts"))
    s.add(s.user("Use tabs.", entrypoint="sdk-cli", origin={"kind": "human"}))
    assert texts(ctx) == [RULE, "You are a bit wordy.", "Use tabs."]


def command(name, arguments):
    tags = {"message": name, "name": f"/{name}", "args": arguments}
    return "\n".join(f"<command-{tag}>{text}</command-{tag}>" for tag, text in tags.items())


def test_claude_arguments_of_commands_are_read_but_for_ours(ctx, s):
    s.add(*(s.user(command(*each)) for each in [("fix", RULE), ("learn", OTHER), ("model", "opus"), ("fix", "")]))
    assert texts(ctx) == [RULE]


@pytest.mark.parametrize("fields", [{}, {"planContent": f"# Plan\n{OTHER}", "origin": {"kind": "auto-continuation"}}])
def test_claude_only_the_feedback_on_a_handed_over_plan_is_read(ctx, s, fields):
    plan = f"Implement the following plan:\n\n# Plan\n{OTHER}\n\nFor details, read the full transcript at: /a.jsonl"
    s.add(s.user(plan, **fields), s.user(f"{plan}\n\nUser feedback on this plan: {RULE}", **fields))
    assert texts(ctx) == [RULE]


def test_claude_notices_do_not_teach_and_words_beside_them_do(ctx, s):
    call, result = s.tool("Edit", {})
    result["message"]["content"].append({"type": "text", "text": "Use tabs."})
    notice = f"<task-notification>\n<status>done</status>\n</task-notification>\n{OTHER}"
    s.add(
        s.user(notice),
        s.user([{"type": "text", "text": text} for text in ("[Request interrupted by user]", RULE)]),
        call,
        result,
        s.user([{"type": "text", "text": text} for text in (notice, command("clear", ""), "Use make.")]),
    )
    assert texts(ctx) == [RULE, "Use tabs.", "Use make."]


def test_claude_typed_answers_are_read_however_they_are_recorded(ctx, s):
    asked = {"questions": [{"question": "Which?", "options": [{"label": "Yes, always npm"}, {"label": "Never yarn"}]}]}
    report = f'User has answered: "Which?"="Yes, always npm, Never yarn", "And?"="{RULE}". You can now continue.'
    noted = {"answers": {"Which?": "Never yarn"}, "annotations": {"Which?": {"notes": "Use tabs."}}}
    left = "The user doesn't want to proceed, the user said:\nThe user wants to talk.\n- Which?\n  Answer: Use make."
    s.add(
        *s.tool("AskUserQuestion", asked, report),
        *s.tool("AskUserQuestion", asked, toolUseResult=noted),
        *s.tool("AskUserQuestion", asked, left, failed=True),
    )
    found = queued(ctx)
    assert [each.text for each in found] == [RULE, "Use tabs.", "Use make."] and found[0].before == "And?"


@pytest.fixture
def codex(repo, home):
    """Appends to one rollout: a prompt, or a row's type and payload."""
    path = home / ".codex/sessions/rollout.jsonl"

    def add(*rows, **header):
        opening = [] if path.exists() else [("session_meta", {"id": "s", "cwd": str(repo.root)} | header)]
        rows = [("event_msg", {"type": "user_message", "message": r}) if isinstance(r, str) else r for r in rows]
        return append(path, *({"timestamp": NOON, "type": kind, "payload": data} for kind, data in opening + rows))

    return add


def started(trigger):
    return "event_msg", {"type": "task_started", "turn_attribution": {"turn_trigger": trigger}}


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ({"source": "exec"}, [OTHER, "Never ask.", started("user")]),
        ({"source": "cli"}, [started("exec"), OTHER, started("user")]),
        ({"source": "vscode"}, [started("automation_cron_scheduled"), OTHER, started("composer")]),
        ({"thread_source": "automation"}, [OTHER]),
        ({}, [f"Automation: Triage\nAutomation ID: triage\n\n{OTHER}"]),
        ({}, [f"A previous agent produced the plan below to accomplish the task.\n\n- {OTHER}"]),
        ({}, [f"# Selected text:\n\n## Selection 1\n{OTHER}"]),
    ],
)
def test_codex_programs_do_not_teach_and_the_person_after_them_does(ctx, codex, header, rows):
    for row in *rows, RULE:
        codex(row, **header)
        scan(ctx)
    assert texts(ctx) == [RULE]


@pytest.mark.parametrize(
    "message",
    [
        f"# Selected text:\n\n## Selection 1\n{OTHER}\n\n## My request for Codex:\n{RULE}\n",
        f"# Something new:\n{OTHER}\n\n## My request:\n{RULE}\n",
        f"# Context from my IDE setup:\n\n## Active selection:\n{OTHER}\n\n## What I ask:\n{RULE}\n",
        f"# Diff comments:\n\n## User Comment 1\nFile: a.ts\nComment:\n{RULE}\n\n## My request:\n",
        f"<response-annotations>{json.dumps([{'text': OTHER, 'annotation': RULE}])}</response-annotations>\n"
        "## My request:\n",
        f"<send_user_message_question_reply>{json.dumps([{'question': OTHER, 'answer': RULE}])}"
        "</send_user_message_question_reply>",
    ],
)
def test_codex_the_request_is_read_without_its_context(ctx, codex, message):
    codex(message)
    assert texts(ctx) == [RULE]


def test_codex_typed_answers_are_read_but_not_picks_or_secrets(ctx, codex):
    questions = [{"id": "a", "question": "Which?", "options": [{"label": OTHER}]}, {"id": "b", "isSecret": True}]
    answers = {"a": {"answers": [OTHER, "None of the above", f"user_note: {RULE}"]}, "b": {"answers": ["open sesame"]}}
    call = {"name": "request_user_input", "call_id": "c", "arguments": json.dumps({"questions": questions})}
    codex(("response_item", call))
    scan(ctx)
    codex(("response_item", {"call_id": "c", "output": json.dumps({"answers": answers})}))
    assert [(each.text, each.before) for each in queued(ctx)] == [(RULE, "Which?")]


@pytest.mark.parametrize(
    "unknown", [("event_msg", {"type": "prompt"}), ("response_item", {"role": "assistant"}), ("turn", None)]
)
def test_codex_a_session_is_in_an_unknown_format_only_once_a_turn_is_missing(ctx, codex, unknown):
    codex(started("user"), ("response_item", {"role": "developer", "content": "Permissions. " * 5000}))
    assert not scan(ctx).warnings and not index_summary(ctx)["unrecognised"]
    codex(unknown)
    assert "No turns were recognised" in scan(ctx).warnings[0]


def test_pi_the_extensions_notes_say_who_spoke(ctx, repo, home):
    def turn(text, **note):
        message = {"type": "message", "timestamp": NOON, "message": {"role": "user", "content": text}}
        return [{"type": "custom", "customType": "learnmd", "timestamp": NOON, "data": note}] * bool(note) + [message]

    append(
        home / ".pi/agent/sessions/x/s.jsonl",
        {"type": "session", "id": "s", "cwd": str(repo.root)},
        *turn(OTHER, scripted=True),
        *turn(f"{OTHER} {RULE}", machine=True, typed=f"/review {RULE}"),
        *turn(f'<skill name="learn" location="x">\nLearn.\n</skill>\n\n{OTHER}'),
        *turn("Use tabs."),
    )
    assert texts(ctx) == [RULE, "Use tabs."]


def test_gemini_a_headless_prompt_does_not_teach(ctx, repo, home):
    def user(text):
        return {"type": "user", "id": text, "content": [{"text": text}]}

    append(home / ".gemini/tmp/shop/.project_root", str(repo.root).encode())
    header = {"sessionId": "s", "projectHash": "h"}
    append(
        home / ".gemini/tmp/shop/chats/s.jsonl", header, user(f"<hook_context>x</hook_context>\n{OTHER}"), user(RULE)
    )
    assert texts(ctx) == [RULE]


def test_cursor_a_prompt_without_its_usual_wrapper_is_read(ctx, tmp_path):
    row = {"role": "user", "message": {"content": f"<open_files>\n{OTHER}\n</open_files>\n{RULE}"}}
    assert texts(ctx, append(tmp_path / "s.jsonl", row)) == [RULE]
