import json
import shutil

import pytest

from tests.support.repo import Repo
from tests.support.transcripts import Session, append, queued, texts
from updater.app.learn.scan import index_summary, mark_read, scan, transcript_times
from updater.errors import LearnmdError
from updater.transcripts import lines, queue, scanner
from updater.workspace.context import Context

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6"


@pytest.fixture
def s(repo):
    return Session(repo.root)


def test_only_appended_bytes_are_read(ctx, s):
    s.add(s.user("Use tabs."))
    scan(ctx)
    assert scan(ctx).transcripts == 0
    size, heard = s.path.stat().st_size, []
    s.add(s.user("Use pnpm."))
    assert scan(ctx, progress=lambda *step: heard.append(step)).queued == 1
    assert heard[-1] == (s.path.stat().st_size - size,) * 2


def test_a_half_written_line_waits_and_a_broken_one_is_counted(ctx, s):
    line = json.dumps(s.user("Use pnpm.")).encode() + b"\n"
    s.add(s.user("Use tabs \ud83d"), b"{oops\n", b"[" * 100_000 + b"\n", {"type": "new", "cwd": 5}, line[:50])
    assert (report := scan(ctx)).broken_lines == 2 and "broken line (2)" in report.warnings[0]
    s.add(line[50:])
    assert texts(ctx) == ["Use tabs ?", "Use pnpm."]
    assert index_summary(ctx) == {"transcripts": {"claude": 1}, "broken_lines": 2, "unrecognised": []}


def test_an_oversized_line_is_skipped(ctx, s):
    s.add(s.user("Use tabs."), s.reply("x" * lines.MAX_LINE_BYTES), s.user("Use pnpm."))
    assert "line over 16 MB" in scan(ctx).warnings[0]
    assert texts(ctx) == ["Use tabs.", "Use pnpm."]


def test_an_overlong_reply_is_no_context(ctx, s):
    s.add(s.reply("Shall I?"), s.reply("word " * 300_000), s.user("Use pnpm."))
    assert [(each.before, each.text) for each in queued(ctx)] == [("", "Use pnpm.")]


def test_rewritten_moved_and_deleted_files(ctx, s):
    s.add(s.user("Use tabs."))
    scan(ctx)
    s.path.write_bytes(b"")
    s.add(s.user("Use pnpm."), s.user("Use make."))
    assert texts(ctx) == ["Use tabs.", "Use pnpm.", "Use make."]
    moved = s.path.rename(s.path.with_name("moved.jsonl"))
    assert scan(ctx).transcripts == 0
    assert transcript_times(ctx) == {str(moved): moved.stat().st_mtime}
    moved.unlink()
    scan(ctx)
    assert index_summary(ctx)["transcripts"] == {}


@pytest.mark.parametrize("knows_folder", [True, False])
def test_an_unknown_format_is_reported_and_retried_after_an_upgrade(ctx, s, knows_folder):
    s.add(s.reply("Hello.") if knows_folder else {}, {"type": "prompt", "words": "word " * 10_000})
    assert "No turns were recognised" in scan(ctx).warnings[0]
    assert index_summary(ctx)["unrecognised"] == [str(s.path)]
    assert not scan(ctx).warnings
    for table in "transcripts", "readings":
        ctx.store.run(f"UPDATE {table} SET version = '0'")
    assert scan(ctx).warnings


def test_a_failed_write_moves_no_cursor(ctx, s, monkeypatch):
    s.add(s.user("Use tabs."))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(scanner.index, "save", lambda *_: 1 / 0)
        scan(ctx)
    assert queue.backlog(ctx.store, ctx.workspace)["waiting"] == 0
    assert texts(ctx) == ["Use tabs."]


def test_an_interrupted_scan_resumes(ctx, s):
    s.add(*(row for n in range(1500) for row in (s.reply("word " * 600), s.user(f"Use port {n}."))))
    with pytest.raises(ZeroDivisionError):
        scan(ctx, progress=lambda done, total: 1 / (done < total))
    assert 0 < scan(ctx).queued < 1500
    assert len(texts(ctx)) == 1500


def test_turns_stay_with_the_repository_they_were_said_in(ctx, s, home):
    other = Repo.create(home / "other")
    s.add(s.user("Use tabs."), s.reply("The shop's plans."), s.user("Use spaces.", cwd=str(other.root)))
    assert [(e.text, e.before) for e in queued(other.context())] == [("Use spaces.", "")]
    assert texts(ctx) == ["Use tabs."]


def test_a_folder_counts_once_its_identity_is_learned(ctx, repo, s, home):
    later = home / "later"
    s.add(s.user("Use tabs."), s.user("Use pnpm.", cwd=str(later)))
    (elsewhere := Session(later, "b")).add(elsewhere.user("Use make."))
    assert texts(ctx) == ["Use tabs."]
    repo.git("worktree", "add", "-q", str(later))
    shutil.rmtree(later)
    assert sorted(texts(ctx)) == ["Use make.", "Use pnpm.", "Use tabs."]


def test_a_plain_folder_keeps_a_session_that_enters_a_subfolder(ctx, home):
    (home / "notes/sub").mkdir(parents=True)
    s = Session(home / "notes")
    s.add(s.user("Use tabs."), s.user("Use pnpm.", cwd=str(home / "notes/sub")))
    assert [e.cwd for e in queued(Context(ctx.store, s.cwd))] == ["", "sub"]


def test_excluded_folders_are_not_read_even_when_named(ctx, repo, s, monkeypatch):
    monkeypatch.setenv("LEARNMD_EXCLUDE", str(repo.root / "client"))
    s.add(s.user("Use tabs."), s.user("Use pnpm.", cwd=str(repo.root / "client")))
    assert "excluded" in scan(ctx, [str(s.path)]).warnings[0]
    assert texts(ctx) == ["Use tabs."]


def test_named_files_are_read_in_any_workspace(ctx, s, home):
    s.add(s.user("Use tabs."))
    assert [e.named for e in queued(ctx)] == [False]
    assert [e.named for e in queued(ctx, s.path)] == [True]
    assert texts(Repo.create(home / "other").context(), s.path) == ["Use tabs."]


def test_a_bad_name_is_an_error(ctx, home):
    for path, message in (home / "no", "does not exist"), (append(home / "a", {"a": 1}), "known format"):
        with pytest.raises(LearnmdError, match=message):
            scan(ctx, [str(path)])


def test_only_a_reread_queues_mined_turns_again(ctx, s):
    s.add(s.user("Use tabs."))
    queue.finish(ctx.store, ctx.workspace, queued(ctx), "local")
    assert texts(ctx, s.path) == []
    assert texts(ctx, reread=True) == ["Use tabs."]


def test_marking_as_read(ctx, s):
    s.add(s.user("Use tabs."))
    assert mark_read(ctx, [str(s.path), "/gone"]) == 1
    s.add(s.user("Use pnpm."))
    assert texts(ctx) == ["Use pnpm."]


def test_context_survives_between_scans_and_is_stored_redacted(ctx, repo, s, home):
    s.add(
        *s.tool("Read", {"file_path": str(repo.root / "web/app.ts")}),
        *s.tool("Read", {"file_path": "/etc/hosts"}),
        *s.run(f"deploy {TOKEN}", f"deploy: command not found {TOKEN}"),
        s.run(f"make {TOKEN}")[0],
        s.reply(f"<private>\n{'Plans. ' * 99}\n{'Hush. ' * 99}</private>I used {TOKEN}."),
    )
    scan(ctx)
    s.add(s.user(f"Never print {TOKEN} again.", cwd=str(repo.root / "web")), *s.run(f"npx deploy {TOKEN}"))
    turn, recovery = queued(ctx)
    assert (turn.before, turn.cwd, turn.files) == ("I used [redacted].", "web", ("web/app.ts",))
    assert recovery.text == "Failed: deploy [redacted]\nWorked: npx deploy [redacted]"
    stored = b"".join(file.read_bytes() for file in (home / ".learnmd").glob("learnmd.db*"))
    assert TOKEN[10:].encode() not in stored and b"Hush" not in stored


def test_a_command_that_works_after_an_edit_is_no_recovery(ctx, repo, s):
    edit = s.tool("Edit", {"file_path": str(repo.root / "a.py")})
    s.add(*s.run("pytest", "No module named shop"), *edit, *s.run("uv run pytest"))
    assert texts(ctx) == []


def test_a_rule_deep_in_a_long_message_is_shown(ctx, s):
    filler = "The page lists each order with its total. " * 300
    s.add(s.user(f"{filler}Always keep money in cents. {filler}"))
    assert sum("Always keep money in cents." in text for text in texts(ctx)) == 1
