import re
from datetime import date, timedelta

import pytest

from tests.support.console_data import CONFLICT, LIVE, crowd, learned
from tests.support.repo import Repo
from updater.app.curate import decisions, review
from updater.app.curate.questions import ANSWERS
from updater.app.curate.undo import undo
from updater.app.report import activity, browse, sessions
from updater.app.report.activity import ActivityFilter
from updater.app.report.browse import CardFilter


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("", "learnmd learn"),
        ("health", "learnmd init"),
        ("review", "learnmd learn"),
        ("cards", "add a rule"),
        ("checklist", "learnmd learn --interactive"),
        ("checks", "learnmd enforce --compile"),
        ("sources", "learnmd learn"),
        ("cards?q=nothing", "Show all cards"),
        ("activity", "learnmd learn"),
        ("activity?view=injections", "learnmd init"),
    ],
)
def test_an_empty_page_says_what_to_do(client, path, advice):
    assert advice in client.get(path).text


@pytest.mark.parametrize("full", [False, True])
def test_the_diff_shown_is_the_diff_made(shop, ctx, full):
    if full:
        crowd(ctx, 60)
        shop.run("learn")
        assert len(shop.bullets()) == 24
    diffs = []
    for card in [question.card.id for question in review.questions(ctx)[:5]]:
        for choice in ANSWERS[review.question_about(ctx, card).topic]:
            question, before = review.question_about(ctx, card), (shop.agents_md.read_bytes(), shop.cards())
            shown = decisions.effects(ctx, question)[choice]
            assert (shop.agents_md.read_bytes(), shop.cards()) == before
            made = review.answer(ctx, [question], choice)
            assert shown.diff == made.diff
            assert shown.injected == any(each.status == "live" and each.id not in made.written for each in made.cards)
            diffs.append(made.diff)
            undo(ctx)
    assert sum(map(bool, diffs)) >= 4


def test_search_folds_case_in_any_script_and_takes_no_syntax(shop, ctx):
    def found(**wanted):
        return [card.text for card in browse.find_cards(ctx, CardFilter(**wanted)).items]

    learned(ctx, "fact", "Straße names are 100% УНИКАЛЬНЫ.", "quote")
    assert found(words="уникальны STRASSE") == found(words="%") == ["Straße names are 100% УНИКАЛЬНЫ."]
    assert found(words="' OR 1 --") == []
    assert found(words="money back") == found(reach="private") == ["Refunds go through the ledger service."]
    assert found(verdict="noisy") == [LIVE[3][1]]
    assert found(status="candidate", words="rebase") == [CONFLICT]


def test_paging_shows_each_card_once(ctx, client):
    crowd(ctx, 120)
    pages = [re.findall(r'cards/(\w+)" data-row', client.get(f"cards?page={n}").text) for n in (1, 2, 3, 99)]
    assert [len(page) for page in pages] == [50, 50, 20, 20]
    assert len(set().union(*pages)) == 120


def test_activity_is_filtered_by_agent_workspace_and_day(shop, ctx, home):
    other = Repo.create(home / "blog")
    other.run("cards", "add", "Write short posts.")
    today, here = date.today(), ctx.workspace

    def totals(**wanted):
        return tuple(view(ctx, ActivityFilter(**wanted), 1, 4).total for view in (activity.changes, sessions.listed))

    assert (totals(), totals(workspace=here)) == ((4, 40), (3, 40))  # a stale fact was flagged outside any run
    assert (totals(agent="codex"), totals(agent="cursor")) == ((2, 13), (0, 0))
    recent, earlier = totals(since=today, until=today), totals(until=today - timedelta(1))
    assert (recent[0], earlier[0], recent[1] + earlier[1]) == (4, 0, 40)


def test_each_workspace_shows_and_changes_only_its_own(shop, home, console, client):
    other = Repo.create(home / "blog")
    other.run("cards", "add", "Write short posts.")
    base = f"{console.guard.url}{other.json('status')['workspace']}/"
    card = other.cards()["Write short posts."]["id"]
    assert base.removeprefix(console.guard.origin) in client.get("").text
    assert client.get(f"cards/{card}").status_code == 404
    assert "No card here" in client.post(f"cards/{card}/edit", data={"text": "Be brief.", "revision": 1}).text
    client.form(f"{base}cards/{card}", "/edit")(text="Write long posts.")
    assert other.bullets() == ["Write long posts."]


def test_a_broken_file_is_reported_on_the_page(shop, home, client):
    shop.agents_md.write_bytes(b"\xff\xfe\x00")
    assert re.search('role="alert">[^<]*AGENTS.md', client.get("review").text)
    shop.agents_md.unlink()
    (home / ".learnmd/config.toml").write_text("write = ")
    assert "config.toml is not valid" in client.get("cards").text


def test_a_password_in_an_address_is_not_shown(repo, client):
    repo.run("config", "set", "base_url", "https://me:Xk29vLq8wPz4@llm.example.com/v1")
    page = client.get("settings").text
    assert "llm.example.com" in page and "Xk29vLq8wPz4" not in page


def test_a_setting_is_saved_and_reset_under_the_spelling_that_the_file_has(repo, home, client):
    config = home / ".learnmd/config.toml"
    config.write_bytes(b"\xef\xbb\xbf# mine\r\nConfirm-At = 3\r\n")
    client.form("settings", "/settings")(confirm_at="4")
    assert config.read_bytes() == b"# mine\r\nConfirm-At = 4\r\n"
    client.form("settings", "/settings")(reset="confirm_at")
    assert repo.json("config", "get", "confirm_at") == 2


def test_a_path_that_cannot_be_scanned_is_named_and_kept(shop, home, client):
    shop.run("export", "--all", home / "dump")
    for path, cause in ("~/missing", "not a file or folder"), ("~/dump", "is a dump"):
        page = client.form("import", "/scan")(paths=path).text
        assert cause in page and f"{path}</textarea>" in page
