import os
import select
import sys
import tempfile

import pytest

from updater.mining.model import process
from updater.mining.model.backend import NotServed, TimedOut


def test_a_program_runs_marked_and_in_an_empty_folder():
    script = "import os; print(input(), os.listdir(), os.environ['LEARNMD_CHILD'])"
    assert process.run([sys.executable, "-X", "utf8", "-c", script], "héllo", {}, 30).stdout == "héllo [] 1\n"


def test_a_timeout_ends_the_programs_children_too(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with pytest.raises(TimedOut):
        process.run(["sh", "-c", f"trap '' TERM; (echo up; exec sleep 60) > {pipe} & wait"], "", os.environ, 2)
    assert os.read(reader, 9) == b"up\n"
    # A pipe reads as ended only when nobody holds it open.
    assert select.select([reader], [], [], 20)[0]
    assert os.read(reader, 9) == b""
    os.close(reader)


def test_this_machine_is_added_to_what_a_program_reaches_without_its_proxy():
    def exempt(**environment):
        printed = process.run(["sh", "-c", 'echo "$no_proxy" "$NO_PROXY"'], "", environment, 30).stdout
        lower, upper = printed.split()
        assert lower == upper
        return set(lower.split(","))

    assert exempt(NO_PROXY="corp.example", BASE_URL="http://127.0.0.2:8") > {"corp.example", "localhost", "127.0.0.2"}
    assert exempt(no_proxy="*") == {"*"}


def test_a_folder_that_outlived_its_watchdog_is_removed_by_a_later_call(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for name in "learnmd-call-old", "learnmd-call-running", "learnmd-notes":
        (tmp_path / name / ".gemini").mkdir(parents=True)
    for name in "learnmd-call-old", "learnmd-notes":
        os.utime(tmp_path / name, (0, 0))
    with process.scratch({}):
        pass
    assert sorted(os.listdir(tmp_path)) == ["learnmd-call-running", "learnmd-notes"]


def test_without_a_temporary_folder_no_model_is_asked(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(NotServed, match="TMPDIR"), process.scratch({}):
        pass


def _program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, newline="\r\n" if path.suffix.lower() == ".cmd" else "\n")
    path.chmod(0o755)


@pytest.mark.parametrize(
    ("shim", "before"),
    [
        ('IF EXIST "%dp0%\\node.exe" (SET "_prog=%dp0%\\node.exe")\n"%_prog%"  "%dp0%\\lib\\a b\\cli" %*', "node cli"),
        ('"%~dp0\\node.exe" --no-warnings "%~dp0\\..\\bin\\lib\\a b\\cli" %*', "node --no-warnings cli"),
        ('@ECHO off\n"%dp0%\\lib\\a b\\cli"   %*', "cli"),
    ],
    ids=["npm", "pnpm", "npm, for a binary"],
)
def test_a_windows_shim_is_read_and_not_run(tmp_path, monkeypatch, shim, before):
    echo = f"#!{sys.executable}\nimport os, sys; print(*map(os.path.basename, sys.argv))"
    _program(tmp_path / "bin/agent.CMD", shim)
    _program(tmp_path / "bin/node.exe", echo)
    _program(tmp_path / "bin/lib/a b/cli", echo)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    printed = process.run(["agent.CMD", text := '{"a": "b & %PATH%"}'], "", {}, 30).stdout
    assert printed.replace(".exe", "") == f"{before} {text}\n"


def test_any_other_batch_file_is_refused(tmp_path, monkeypatch):
    _program(tmp_path / "agent.cmd", "@manager run agent %*")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NotServed, match=r"cmd\.exe"):
        process.run(["agent.cmd"], "", {}, 30)


def test_a_missing_program():
    with pytest.raises(NotServed, match="not on PATH"):
        process.run(["no-such-agent"], "", {}, 1)


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        ("Not logged in · Please run /login", "not logged in"),
        ("No API key found for openai.", "not logged in"),
        ("unexpected status 401 Unauthorized", "not logged in"),
        ("You’ve hit your usage limit.", "usage limit"),
        ("You've hit your 5-hour limit · resets 3pm", "usage limit"),
        ("exceeded retry limit, last status: 429", "usage limit"),
    ],
)
def test_login_and_limit_errors_are_recognised(message, complaint):
    error = process.program_failure("agent", message)
    assert isinstance(error, NotServed)
    assert complaint in str(error)


def test_a_crash_may_have_cost_something():
    assert not isinstance(process.program_failure("agent", "panic at line 429"), NotServed)
