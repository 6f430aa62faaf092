from datetime import UTC, datetime

import pytest

from tests.support.cursor import transcript, user
from tests.support.repo import Repo
from tests.support.transcripts import CAPTURES, append, queued, texts
from updater.app.learn.scan import mark_read, scan

FIRST = "Read the readme. Always use pnpm, never npm."


def test_a_rewrite_adds_only_the_new_turns(ctx, repo, home):
    path = append(transcript(home, repo.root), (CAPTURES / "cursor/first-turn.jsonl").read_bytes())
    assert texts(ctx) == [FIRST]
    path.write_bytes((CAPTURES / "cursor/current.jsonl").read_bytes())

    assert scan(ctx).queued == 2
    found = queued(ctx)
    assert (found[1].text, found[1].before) == ("No, use tabs in this repo.", "Done.")
    assert len({excerpt.session for excerpt in found}) == 1


def test_turns_that_were_passed_over_do_not_return_with_a_rewrite(ctx, repo, home):
    path = append(transcript(home, repo.root), (CAPTURES / "cursor/first-turn.jsonl").read_bytes())
    mark_read(ctx, [path])
    path.write_bytes((CAPTURES / "cursor/current.jsonl").read_bytes())
    assert (found := texts(ctx)) and FIRST not in found


@pytest.mark.parametrize(
    ("time", "utc"),
    [
        ("Monday, Nov 23, 2026, 3:01 PM (UTC-5)", "20:01"),
        ("Monday, November 23, 2026, 12:01\u202fPM (UTC+5:30)", "06:31"),
        ("Monday, Nov 23, 2026, 12:01 AM (UTC)", "00:01"),
    ],
)
def test_turns_are_timed_and_keep_their_order_within_a_minute(ctx, repo, home, time, utc):
    append(transcript(home, repo.root), user("Use tabs.", time), user("Use spaces.", time))
    first, second = queued(ctx)
    assert datetime.fromtimestamp(first.at, UTC).strftime("%F %R") == f"2026-11-23 {utc}"
    assert first.at < second.at


def test_a_subfolder_of_a_known_checkout_is_found(ctx, repo, home):
    append(transcript(home, repo.write("web_app/index.js", "").parent), user("Use tabs."))
    assert [(excerpt.text, excerpt.cwd) for excerpt in queued(ctx)] == [("Use tabs.", "web_app")]


def test_a_sibling_whose_name_starts_alike_is_not_ours(ctx, repo, home):
    append(transcript(home, Repo.create(home / "shop-admin").root), user("Use tabs."))
    assert (texts(ctx), scan(ctx).warnings) == ([], [])


@pytest.mark.parametrize("rival", ["my_app", "my/app"])
def test_a_name_that_two_folders_share_is_read_only_on_better_evidence(home, rival):
    repo = Repo.create(home / "my-app")
    (home / rival).mkdir(parents=True)
    path, ctx = append(transcript(home, repo.root), user("Use tabs.")), repo.context()
    assert texts(ctx) == []
    append(path.parents[2] / ".workspace-trusted", {"workspacePath": str(repo.root)})
    assert texts(ctx) == ["Use tabs."]


def test_plain_text_saved_on_windows_is_found(ctx, repo, home):
    saved = b"\xef\xbb\xbf" + (CAPTURES / "cursor/legacy.txt").read_bytes().replace(b"\n", b"\r\n")
    append(transcript(home, repo.root).parents[1] / "old.txt", saved)
    assert texts(ctx) == ["Prefer small pull requests."]
