"""The main tasks, by keyboard."""

import json
import threading

from playwright.sync_api import expect

from tests.browser.screenshots import tour
from tests.support.console_data import CONFLICT, LIVE, WAITING, guidance
from tests.support.mock_model import MockModel

SQUASH, CENTS = LIVE[0][1], LIVE[4][1]


def rewrite(page, text):
    page.keyboard.press("e")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(text)


def test_overview(page):
    expect(page.locator(".checks").first).to_contain_text("learnmd init")
    expect(page.get_by_role("group", name="Tokens by day").locator("rect").first).to_be_visible()
    expect(page.locator("main")).to_contain_text("the next run comes after 10 more turns")
    page.keyboard.press("?")
    expect(page.get_by_text("Search the cards")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_text("Search the cards")).to_be_hidden()


def test_review_approve_undo_edit_and_reject(repo, page, go):
    original, wording = repo.agents_md.read_bytes(), page.locator(".wording")
    go("2")
    expect(page.locator("blockquote")).to_contain_text("let's stop squashing")
    expect(page.locator(".diff del")).to_contain_text(SQUASH)
    go("a")
    assert CONFLICT in repo.bullets() and SQUASH not in repo.bullets()
    expect(wording).to_contain_text("Tax rules")
    go("u")
    assert repo.agents_md.read_bytes() == original
    expect(wording).to_have_text(CONFLICT)

    go("j")
    go("j")
    expect(wording).to_have_text(WAITING[0][1])
    rewrite(page, "Keep pull requests under 300 lines.")
    go("Enter")
    expect(page.locator(".diff ins")).to_contain_text("under 300 lines")
    assert repo.agents_md.read_bytes() == original
    go("a")
    assert "Keep pull requests under 300 lines." in repo.bullets()
    for _ in range(4):
        go("r")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert set(repo.cards("rejected")) == {CONFLICT, WAITING[1][1], WAITING[2][1]}


def test_a_held_key_answers_one_card(repo, page, go):
    go("2")
    with page.expect_navigation():
        page.keyboard.down("r")
    page.keyboard.down("r")  # a repeat
    page.keyboard.up("r")
    go("3")
    assert list(repo.cards("rejected")) == [CONFLICT] and not repo.cards("retired")


def test_search_edit_revert_and_reach(repo, page, go, click):
    go("3")
    page.keyboard.press("/")
    page.keyboard.type("INTEGER")
    go("Enter")
    page.keyboard.press("j")
    go("Enter")
    page.get_by_text("Edit", exact=True).press("Enter")
    page.get_by_label("Wording").fill("Prices are whole cents.")
    go("Enter")
    assert "Prices are whole cents." in repo.bullets()
    page.keyboard.press("j")
    expect(page.get_by_role("button", name="Revert")).to_be_focused()
    go("Enter")
    assert CENTS in repo.bullets()
    click("Make private")
    assert CENTS not in repo.bullets()
    click("Share with the team")
    assert CENTS in repo.bullets()
    click("Noise")
    expect(page.locator(".facts .tag")).to_have_text("noisy")
    click("Undo")
    expect(page.locator(".facts .tag")).to_have_text("uncertain")


def test_a_stale_tab_keeps_its_text_and_overwrites_nothing(repo, page, go):
    card = repo.cards()[CENTS]["id"]
    page.goto(f"cards/{card}")
    page.get_by_text("Edit", exact=True).click()
    page.get_by_label("Wording").fill("Prices are whole cents.")
    repo.run("cards", "edit", card, "Prices are in euro cents.")
    go("Enter")
    expect(page.get_by_role("alert")).to_contain_text("“Prices are in euro cents.” changed after you opened it")
    expect(page.get_by_label("Wording")).to_have_value("Prices are whole cents.")
    assert "Prices are in euro cents." in repo.bullets()


def test_prompt_preview(page, go):
    go("3")
    page.keyboard.press("p")
    page.keyboard.type("Let support refund an order")
    go("Enter")
    expect(page.locator(".given")).to_contain_text("Refunds go through the ledger service.")
    assert "refund" not in page.url


def test_activity_filters(page, go, click):
    go("5")
    click("Sessions", "link")
    page.get_by_label("Agent").select_option("codex")
    page.get_by_role("button", name="Filter").focus()
    go("Enter")
    expect(page.locator(".log b")).to_have_text(["Codex"] * 13)


def test_import_with_a_merge(repo, home, page, go, click, monkeypatch):
    merged, may_answer = "Log every failed payment with its order number and the customer's country.", threading.Event()
    go("7")
    page.keyboard.press("/")
    page.keyboard.type("\n".join(guidance(home)))
    go("Control+Enter")
    with MockModel() as model:
        model.default = lambda _: may_answer.wait(30) and json.dumps({"merged": [{"id": "r1", "text": merged}]})
        repo.run("config", "set", "base_url", model.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        page.get_by_label("Backend").select_option("anthropic")
        go("c")
        expect(page.locator(".offer")).to_contain_text("for about $0.0")
        assert not model.requests
        click("Send and merge")
        expect(page.get_by_text("0 of 1 rule answered")).to_be_visible()
        with page.expect_navigation():
            may_answer.set()
        expect(page.get_by_text("Merged 1 rule")).to_be_visible()
        assert len(model.requests) == 1

    original = repo.agents_md.read_bytes()
    go("s")
    expect(page.locator(".staged .rival")).to_contain_text("Use pnpm, not npm.")
    page.keyboard.press("x")
    expect(page.get_by_label("Use npm, not pnpm.")).not_to_be_checked()
    go("a")
    expect(page.locator(".diff ins")).to_have_count(3)
    assert repo.agents_md.read_bytes() == original
    go("y")
    assert {merged, "Run the linter before every commit.", LIVE[1][1]} <= set(repo.bullets())
    go("u")
    assert repo.agents_md.read_bytes() == original


def test_settings(repo, home, page, go, click):
    config = home / ".learnmd/config.toml"
    config.write_text("# mine\ncalls_per_day = 7\nconfirm_at = 3  # careful\n")
    go("8")
    page.get_by_label("Writing AGENTS.md").select_option("review")
    page.get_by_label("Sightings to confirm").fill("4")
    go("Enter")
    assert config.read_text() == '# mine\ncalls_per_day = 7\nconfirm_at = 4  # careful\nwrite = "review"\n'
    page.get_by_role("button", name="Reset calls_per_day").focus()
    go("Enter")
    assert "calls_per_day" not in config.read_text()
    page.goto("settings?scope=workspace")
    page.get_by_label("Sightings to confirm").fill("9")
    click("Save for shop only")
    assert repo.json("config", "get", "confirm_at") == 9 and "confirm_at = 4" in config.read_text()


def test_no_page_scrolls_sideways_on_a_phone(home, console, page):
    page.set_viewport_size({"width": 320, "height": 640})
    for name in tour(page, console.base, guidance(home)):
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, name
