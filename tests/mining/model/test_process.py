import os
import select
import sys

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
