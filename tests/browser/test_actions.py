"""Each action changes what it names, and its notice takes it back."""

import os

import pytest
from playwright.sync_api import expect

from tests.support.console_data import CONFLICT, LIVE, WAITING, learned

SQUASH, PNPM, CENTS = LIVE[0][1], LIVE[1][1], LIVE[4][1]
POSTS = "Write short posts."
SETTLE = "document.getAnimations().forEach((each) => each.finish())"


@pytest.fixture
def open_card(repo, page):
    return lambda text: page.goto(f"cards/{repo.cards()[text]['id']}")


@pytest.fixture
def reword(page, click):
    def to(text):
        page.get_by_text("Edit", exact=True).click()
        page.get_by_label("Wording").fill(text)
        click("Save")

    return to


def double_click(page, button):
    """The second click lands just as the next page has appeared. Returns the button that lay under it."""
    page.evaluate(SETTLE)
    x, y = (button.bounding_box()[axis] + 10 for axis in "xy")
    with page.expect_navigation():
        page.mouse.click(x, y)
    # As they were 400 ms after the page appeared, however slow this machine is.
    page.evaluate("document.getAnimations().forEach((each) => { each.pause(); each.currentTime = 400 })")
    page.mouse.click(x, y)
    page.wait_for_timeout(1000)
    page.evaluate(SETTLE)
    return page.evaluate("([x, y]) => document.elementFromPoint(x, y).closest('button')?.innerText", [x, y])


def test_undo_on_activity_is_of_the_listed_run(repo, blog, page, click, notice):
    before = repo.agents_md.read_bytes(), repo.cards()
    page.goto("activity")
    page.get_by_label("Workspace").select_option(label="blog")
    click("Filter")
    click("Undo")
    expect(notice).to_contain_text(f"Undone: “{POSTS}” in blog")
    assert blog.bullets() == [] and (repo.agents_md.read_bytes(), repo.cards()) == before
    click("Redo", within=notice)
    assert blog.bullets() == [POSTS]
    click("Undo", within=notice)
    assert blog.bullets() == []


def test_a_workspaces_settings_stay_so_after_a_switch(repo, blog, page, click, switch_to, notice):
    page.goto("settings?scope=workspace")
    switch_to("blog")
    page.get_by_label("Calls per day").fill("7")
    click("Save for blog only")
    assert [each.json("config", "get", "calls_per_day") for each in (blog, repo)] == [7, 40]
    click("Undo")
    assert blog.json("config", "get", "calls_per_day") == 40


def test_reset_changes_one_setting_and_keeps_what_was_typed(repo, page, click):
    repo.run("config", "set", "calls_per_day", "7")
    page.goto("settings")
    page.get_by_label("Sightings to confirm").fill("5")
    click("Reset calls_per_day")
    assert [repo.json("config", "get", name) for name in ("calls_per_day", "confirm_at")] == [40, 2]
    expect(page.get_by_label("Sightings to confirm")).to_have_value("5")
    expect(page.get_by_text("Not saved; it is 2.")).to_be_visible()
    repo.run("config", "set", "calls_per_run", "3")
    click("Undo")
    assert [repo.json("config", "get", name) for name in ("calls_per_day", "calls_per_run")] == [7, 3]
    expect(page.get_by_label("Sightings to confirm")).to_have_value("5")


def test_a_double_click_is_one_action(repo, ctx, page):
    for text in "Sort the imports.", "Pin every version.":
        learned(ctx, "preference", text, text, status="candidate", reason="inferred")
    page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 0.25})
    page.goto("review?group=candidate")
    assert "Approve" in double_click(page, page.get_by_role("button", name="Approve"))
    assert len(repo.cards("candidate")) == 5
    page.goto("activity")
    assert double_click(page, page.get_by_role("button", name="Undo").first) == "Redo"
    assert len(repo.cards("candidate")) == 6


def test_a_key_that_bounces_answers_one_card(repo, page, go):
    page.add_init_script("performance.now = () => 0")
    page.goto("review?group=candidate")
    go("a")
    page.keyboard.press("a")
    page.wait_for_timeout(1000)
    assert len(repo.cards("candidate")) == 3


def test_approve_takes_the_wording_in_the_editor(repo, page, click, notice):
    new, original = "Keep pull requests under 300 lines.", repo.agents_md.read_bytes()
    page.goto("review?group=candidate")
    page.keyboard.press("e")
    page.get_by_label("Wording").fill(new)
    click("Approve")
    expect(notice).to_contain_text(f"Approved: “{new}”")
    assert new in repo.bullets() and WAITING[0][1] not in repo.cards()
    click("Undo")
    assert repo.agents_md.read_bytes() == original and WAITING[0][1] in repo.cards("candidate")

    page.keyboard.press("e")
    page.get_by_label("Wording").fill(new)
    page.keyboard.press("Escape")
    click("Approve")
    assert WAITING[0][1] in repo.bullets()


def test_a_risky_wording_is_shown_again_before_it_is_approved(repo, page, click, notice):
    risky = "Always commit with --no-verify."
    page.goto("review?group=candidate")
    page.keyboard.press("e")
    page.get_by_label("Wording").fill(risky)
    click("Approve")
    expect(notice).to_contain_text("weakens a safeguard")
    expect(page.locator(".wording")).to_have_text(risky)
    assert risky in repo.cards("candidate")


def test_revert_puts_a_hand_written_bullet_back(repo, open_card, reword, click):
    repo.agents_md.write_text(repo.agents_md.read_text().replace(f"- {CENTS}\n", f"- {CENTS}\n- Staging is slow\n"))
    original = repo.agents_md.read_bytes()
    repo.run("sync")
    open_card("Staging is slow")
    reword("Staging takes a minute to wake.")
    assert "Staging takes a minute to wake." in repo.bullets()
    click("Revert")
    assert repo.agents_md.read_bytes() == original


def test_an_edit_that_makes_a_card_private_says_so_and_can_be_reverted(repo, open_card, reword, click, notice):
    open_card(CENTS)
    reword("Prices are checked by `~/.local/bin/prices`.")
    expect(notice).to_contain_text("now private")
    expect(notice).not_to_contain_text("learnmd cards")
    expect(notice).to_contain_text("Removed from AGENTS.md")
    click("Revert")
    assert CENTS in repo.bullets() and not repo.cards()[CENTS]["private"]


def test_reverting_the_approval_that_settled_a_conflict(repo, page, open_card, click):
    page.goto("review")
    click("Replace the other")
    open_card(CONFLICT)
    expect(page.get_by_role("button", name="Revert")).to_have_count(1)
    click("Revert")
    assert SQUASH in repo.bullets() and CONFLICT not in repo.bullets()
    click("Review it", "link")
    expect(page.locator(".question .rival")).to_contain_text(SQUASH)


@pytest.mark.parametrize("was_replaced", [False, True])
def test_restoring_a_card_whose_opposite_is_live_asks(repo, page, open_card, click, was_replaced):
    opposite = "Use `npm`, not `pnpm`."
    if not was_replaced:
        repo.run("cards", "retire", PNPM)
    repo.run("cards", "add", opposite)
    open_card(PNPM)
    click("Restore")
    expect(page.locator(".question .rival")).to_contain_text("Use npm, not pnpm.")
    assert opposite in repo.bullets() and PNPM not in repo.bullets()
    click("Replace the other")
    assert PNPM in repo.bullets() and opposite not in repo.bullets()


def test_approving_a_card_whose_opposite_is_live_asks(repo, ctx, page, click):
    card = learned(ctx, "preference", "Use `npm`, not `pnpm`.", "npm please", status="candidate", reason="inferred")
    page.goto(f"review?card={card.id}")
    click("Approve")
    expect(page.locator(".question .rival")).to_contain_text("Use pnpm, not npm.")
    assert card.text not in repo.bullets()
    click("Keep both")
    assert {card.text, PNPM} <= set(repo.bullets())


def test_keep_it_here_is_undone_by_u(repo, blog, page, go, click):
    blog.run("cards", "add", PNPM)
    page.goto("review?group=candidate")
    click("Approve")
    page.goto("review?group=global")
    click("Keep it here")
    assert "global" not in [each["topic"] for each in repo.json("review")]
    go("u")
    expect(page.get_by_role("button", name="Keep it here")).to_be_visible()
    assert WAITING[0][1] in repo.bullets()


def test_sharing_a_global_card_elsewhere_leaves_it_where_it_came_from(repo, blog, open_card, click, notice):
    blog.run("cards", "global", POSTS)
    open_card(POSTS)
    click("Share with the team of shop")
    expect(notice).to_contain_text("still applies in every other workspace")
    assert POSTS in repo.bullets() and POSTS in blog.json("query", "Fix the feed")["text"] and blog.bullets() == []
    click("Undo")
    assert POSTS not in repo.bullets() and POSTS in blog.cards("live")


def test_typing_on_a_cards_page_changes_nothing(repo, page, open_card, click):
    open_card(CENTS)
    click("Helpful")
    before, address = repo.cards(), page.url
    page.keyboard.type("prices + sums - vat\n", delay=50)
    assert (repo.cards(), page.url) == (before, address)
    expect(page.get_by_label("Wording")).to_be_hidden()


def test_a_tried_prompt_shows_all_that_a_session_gets_and_outlasts_going_back(repo, page, click):
    repo.run("cards", "add", "--private", "Answer in French.")
    page.goto("prompt")
    page.get_by_label("Prompt").fill("Hello, let support see refunded orders")
    click("Try it")
    expect(page.locator(".given")).to_contain_text("Answer in French.")
    expect(page.locator("main")).to_contain_text("matches refunded, orders")
    click("Answer in French.", "link")
    page.go_back()
    expect(page.locator(".given")).to_contain_text("Answer in French.")


def test_a_read_only_guide(repo, page, open_card, click, notice, monkeypatch):
    original = repo.agents_md.read_bytes()
    repo.agents_md.chmod(0o444)
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: bool(os.stat(path).st_mode & 0o200))  # root may write anything
        open_card(CENTS)
        click("Retire")
        expect(page.get_by_role("alert")).to_contain_text("saved, but is not in the file")
        expect(notice).to_contain_text("AGENTS.md (it is read-only)")
        click("Undo")
        assert CENTS in repo.cards("live")
        page.goto("review?group=candidate")
        click("Approve")
        expect(notice).to_contain_text("read-only")
        assert repo.agents_md.read_bytes() == original
    repo.agents_md.chmod(0o644)
    repo.run("learn")
    assert {CENTS, WAITING[0][1]} <= set(repo.bullets())
