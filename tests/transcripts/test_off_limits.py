"""What the assistant says after it has seen something excluded or private."""

import pytest

from tests.support.repo import Repo
from tests.support.transcripts import Session, queued

RULE = "Never use default exports."
NOT_FOUND = "Exit code 127\nbash: python: command not found"
STEPS = {
    "file outside": lambda s: s.tool("Read", {"file_path": f"{s.cwd}/../my clients/a.py"}),
    "many files ago": lambda s: [
        row for name in ("vendor/a", *"abcdefghijklm") for row in s.tool("Edit", {"file_path": f"{s.cwd}/{name}"})
    ],
    "path": lambda s: s.run("wc -l <vendor/a.py"),
    "bare folder": lambda s: s.run("ls vendor"),
    "quoted": lambda s: s.run('cat "$HOME/my clients/a.py"'),
    "escaped": lambda s: s.run(r"cat ~/my\ clients/a.py"),
    "after cd": lambda s: s.run("cd .. && cat shop/vendor/a.py"),
    "error": lambda s: s.run("make", "vendor/a.py:3: no zebra"),
    "folder entered": lambda s: [s.reply("Looking.", "msg_0") | {"cwd": f"{s.cwd}/vendor"}],
    "attached": lambda s: [s.user("explain @vendor/a.py to me")],
    "recovery": lambda s: [*s.run("python vendor/zebra.py", NOT_FOUND), *s.run("python3 vendor/zebra.py")],
}


def exclude(repo):
    repo.write("vendor/a.py", "")
    repo.run("config", "set", "exclude", "~/shop/vendor", "~/my clients")


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("when", ["first", "before the turn", "last"])
def test_its_words_are_left_out_until_the_next_turn(repo, step, when):
    session = Session(repo.root)
    if when == "first":
        exclude(repo)
    session.add(session.user("look at the prices"), *STEPS[step](session), session.reply("The zebra pays late."))
    if when == "last":
        session.add(session.user(RULE))
    queued(repo.context())
    exclude(repo)
    session.add(session.user("now the cart" if when == "last" else RULE))
    session.add(*session.run("cat src/vendor.py"), session.reply("Done.", "msg_2"), session.user("Always use tabs."))
    found = queued(repo.context())
    context = {each.text: each.before for each in found}
    assert "zebra" not in str(context) and (context[RULE], context["Always use tabs."]) == ("", "Done.")


def test_other_recoveries_are_kept(repo):
    exclude(repo)
    session = Session(repo.root)
    session.add(session.user("run the thing"), *session.run("python a.py", NOT_FOUND), *session.run("python3 a.py"))
    assert "recovery" in [each.kind for each in queued(repo.context())]


@pytest.mark.parametrize("rest", ["", " draft the mail"])
def test_the_reply_to_a_private_block_is_no_context(repo, ctx, rest):
    session = Session(repo.root)
    session.add(session.user(f"<private>it is zebra corp</private>{rest}"), session.reply("Dear zebra corp."))
    queued(ctx)
    assert b"zebra" not in ctx.store.value("SELECT notes FROM readings")
    session.add(session.reply("Sent to zebra corp.", "msg_2"), session.user(RULE))
    assert "zebra" not in str(queued(ctx))


def test_a_withheld_question_still_shows_that_its_answer_is_a_password(repo, ctx):
    session = Session(repo.root)
    session.add(session.user("<private>db7</private> log in"), session.reply("What is the database password?"))
    queued(ctx)
    session.add(session.user("marmalade"))
    assert "marmalade" not in str(queued(ctx))


def test_what_was_said_under_an_excluded_remote_stays_unread_when_the_remote_changes(home):
    app = Repo.create(home / "app", "https://example.com/acme/app")
    app.run("config", "set", "exclude", "example.com/acme")
    app.say("Always ask Zebra first.", ago=5)
    app.git("remote", "set-url", "origin", "https://example.com/acme-inc/app")
    app.say(RULE)
    assert [each.text for each in queued(app.context())] == [RULE]
    app.say("Always use tabs.")
    app.git("config", "some.thing", "else")
    assert [each.text for each in queued(app.context())] == [RULE, "Always use tabs."]
