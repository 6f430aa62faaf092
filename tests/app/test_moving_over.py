import json
import os

import pytest

from tests.support.transcripts import texts
from updater.app.learn.moving_over import move_over
from updater.workspace import autolearn

CURSOR_INDEX = ".cursor/hooks/state/continual-learning-index.json"


@pytest.fixture
def theirs(home, ctx):
    folder = home / ".pi/agent/continual-learning" / ctx.checkout.alias
    folder.mkdir(parents=True)
    return folder


def index_of(*paths, rounded=False):
    times = {str(path): path.stat().st_mtime_ns / 1e6 for path in paths}
    entries = {path: {"mtimeMs": at // 1000 * 1000 if rounded else at} for path, at in times.items()}
    return json.dumps({"version": 1, "transcripts": entries | {"/gone": {"mtimeMs": 1}, "\0": None}})


@pytest.mark.parametrize("rounded", [False, True])
@pytest.mark.parametrize("tool", ["pi", "cursor"])
def test_only_transcripts_unchanged_since_their_indexing_are_skipped(repo, ctx, theirs, tool, rounded):
    read, grown = repo.say("An old matter, long read."), repo.say("A matter that went on.")
    os.utime(grown, (0, grown.stat().st_mtime - 60))
    repo.write(theirs / "index.json" if tool == "pi" else CURSOR_INDEX, index_of(read, grown, rounded=rounded))
    grown.touch()
    assert move_over(ctx) == []
    repo.say("Something said after the move.", session=read.stem)
    assert set(texts(ctx)) == {"A matter that went on.", "Something said after the move."}


@pytest.mark.parametrize("config", ['\ufeff{"version": 1, "autoLearningEnabled": false}\r\n', "{"])
def test_the_opt_out_is_kept_until_the_user_chooses_again(ctx, theirs, config):
    (theirs / "config.json").write_text(config)
    assert "is off here" in move_over(ctx)[0]
    assert not autolearn.is_on(ctx)
    autolearn.set_enabled(ctx, True)
    assert move_over(ctx) == [] and autolearn.is_on(ctx)


def test_a_first_manual_learn_skips_what_the_other_tool_read(repo, theirs):
    (theirs / "index.json").write_text(index_of(repo.say("Always use tabs.")))
    (theirs / "config.json").write_text('{"version": 1, "autoLearningEnabled": false}')
    repo.say("Never push to main.")
    repo.run("learn", "--dry-run")
    assert autolearn.is_on(repo.context())
    repo.run("learn")
    assert repo.bullets() == ["Never push to main."] and not autolearn.is_on(repo.context())


def test_a_choice_already_made_here_wins(ctx, theirs):
    autolearn.set_enabled(ctx, True)
    (theirs / "config.json").write_text('{"version": 1, "autoLearningEnabled": false}')
    assert move_over(ctx) == [] and autolearn.is_on(ctx)


def test_a_broken_index_is_reported_once(repo, ctx):
    repo.write(CURSOR_INDEX, "[")
    assert "not valid" in move_over(ctx)[0]
    assert move_over(ctx) == []


def test_the_warning_lasts_while_the_other_tool_is_active(repo, ctx, home):
    settings = repo.write(home / ".pi/agent/settings.json", '{"packages": ["npm:@a/pi-continual-learning@1.0.0"]}')
    state = repo.write(".cursor/hooks/state/continual-learning.json", "{}")
    pi, cursor = move_over(ctx)
    assert "pi remove npm:@a/pi-continual-learning@1.0.0" in pi and "Cursor" in cursor
    settings.write_text("{}")
    os.utime(state, (0, 0))
    assert move_over(ctx) == []


def test_our_index_has_their_shape_and_the_time_of_our_reading(repo):
    assert repo.json("index") == {"version": 1, "transcripts": {}}
    path = repo.say("Please look at the failing build.")
    repo.run("learn")
    expected = {"version": 1, "transcripts": {str(path): {"mtimeMs": path.stat().st_mtime_ns / 1e6}}}
    repo.say("And at the linter.", session=path.stem)
    assert repo.json("index") == expected


def test_an_opt_out_shows_before_any_run(repo, theirs):
    (theirs / "config.json").write_text('{"version": 1, "autoLearningEnabled": false}')
    assert "is off" in repo.run("autolearn").stdout and not repo.json("status")["autolearn"]["enabled"]
    assert "Automatic learning: off" in repo.run("doctor", status=None).stdout
    assert "is on" in repo.run("autolearn", "on").stdout
