"""What each page shows, and where it leads."""

import re
import time

from playwright.sync_api import expect

from tests.support.checks import enforce, states, stopped
from tests.support.console_data import DAY, LIVE, WAITING, learned
from tests.support.hooks import Chat, settle
from tests.support.mock_model import MockModel
from tests.support.repo import Repo
from tests.support.transcripts import Session
from updater.cards.model import Evidence
from updater.cards.operations import UPKEEP, Sight, apply

SQUASH, PNPM, CENTS = LIVE[0][1], LIVE[1][1], LIVE[4][1]


def test_adding_a_rule(repo, page, go, click, notice):
    go("3")
    page.keyboard.press("n")
    page.keyboard.type("The staging password is marigold-7.")
    page.locator("[name=kind]").first.select_option("fact")
    click("Add to shop")
    expect(notice).to_contain_text("holds a secret")
    expect(page.locator("[name=kind]").first).to_have_value("fact")
    page.get_by_label("The rule").fill("Staging is reset every night.")
    click("Add to shop")
    expect(notice).to_contain_text("Added to AGENTS.md")
    assert repo.cards("live")["Staging is reset every night."]["kind"] == "fact"
    click("Undo")
    assert "Staging is reset every night." not in repo.bullets()


def test_the_checklist(repo, ctx, page, click):
    rules = ["Name branches after their ticket.", "Write tests first.", "Sort the imports.", "Keep functions short."]
    for rule in rules:
        learned(ctx, "preference", rule, rule.lower(), status="candidate", reason="proposed")
    original = repo.agents_md.read_bytes()

    def row(text):
        return page.locator(".checklist > li", has_text=text.lower())

    page.reload()
    click("Open the checklist", "link")
    row(rules[1]).get_by_label("Wording").fill("Write the test before the fix.")
    row(rules[2]).get_by_role("radio", name="No", exact=True).check()
    row(rules[3]).get_by_label("Private").check()
    click("Cards", "link")
    page.go_back()
    click("Preview the changes")
    expect(page.locator(".diff ins")).to_have_count(2)
    expect(page.locator(".panel", has_text="Turned down")).to_contain_text(rules[2])
    click("Go back", "link")
    expect(row(rules[1]).get_by_label("Wording")).to_have_value("Write the test before the fix.")
    click("Preview the changes")
    assert repo.agents_md.read_bytes() == original
    click("Accept")
    assert {rules[0], "Write the test before the fix."} <= set(repo.bullets())
    assert list(repo.cards("rejected")) == [rules[2]] and repo.cards("live")[rules[3]]["private"]
    assert WAITING[0][1] in repo.cards("candidate")
    click("Undo")
    assert repo.agents_md.read_bytes() == original and set(rules) <= set(repo.cards("candidate"))
    expect(row(rules[1]).get_by_label("Wording")).to_have_value("Write the test before the fix.")


def test_unplaced_sessions_are_linked_and_the_backlog_is_listed(repo, page, click):
    for name in "package.json", "README.md", "src/index.ts":
        repo.write(name, name)
    repo.commit()
    lost = Session("/gone/shop")
    reads = [
        row for name in ("package.json", "README.md") for row in lost.tool("Read", {"file_path": f"/gone/shop/{name}"})
    ]
    lost.add(*reads, lost.user("Always sort the imports."))
    repo.run("learn", "--backend", "none")
    page.reload()
    click("Place them", "link")
    click("Link it")
    assert repo.json("link")["links"] == [{"path": "/gone/shop", "belongs": True}]
    repo.run("learn", "--backend", "none")
    assert repo.json("status")["backlog"]["waiting"] == 1
    click("Undo")
    expect(page.locator("#unplaced")).to_contain_text("/gone/shop")
    assert repo.json("status")["backlog"]["waiting"] == 0
    click("Link it")
    repo.run("learn", "--backend", "none")
    page.goto("./")
    click("1", "link", page.locator(".figures > div", has_text="Backlog"))
    expect(page.locator("#backlog + ul")).to_contain_text(lost.path.name)


def test_the_chart_of_repeats_leads_to_them(repo, ctx, page, click):
    card, now = repo.cards()[PNPM]["id"], time.time()
    again = [
        Evidence(turn=f"t{at}", session=f"s{at}", quote="pnpm!", at=at) for at in (now - 5 * DAY, now - 3 * DAY, now)
    ]
    apply(ctx.store, [Sight(card, each) for each in again], UPKEEP)
    page.reload()
    bars = page.get_by_role("group", name="Repeats over time").get_by_role("link")
    assert [re.findall(r"(\d) after .* (\d) before", each) for each in bars.all_text_contents()] == [
        [("0", "1")],
        [("0", "1")],
        [("1", "0")],
    ]
    with page.expect_navigation():
        bars.last.click()
    expect(page.locator("h1")).to_contain_text("1 repeat from")
    click("Show all", "link")
    expect(page.locator("main li")).to_contain_text(re.compile("Use pnpm.*3 times.*1 after it was learned", re.S))


def test_every_figure_on_the_overview_leads_to_its_items(repo, page, monkeypatch):
    repo.say("Please tidy the cart.", ago=600)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    with MockModel() as model:
        repo.run("config", "set", "base_url", model.url)
        repo.run("learn", "--backend", "anthropic")
    page.reload()
    links = {each.inner_text(): each.get_attribute("href") for each in page.locator(".figures a, h2 a").all()}
    tokens = next(name for name in links if name.endswith("in 14 days"))
    for name, shown in {
        "8": "8 cards",
        "7 in AGENTS.md": "7 cards",
        "0": "0 turns to learn from",
        "$0.00, 1 call": "1 call in 24 hours",
        "of $0.50 and 40 calls": "Dollars per day",
        "just now": "Learning run",
        tokens: "sessions",
    }.items():
        page.goto(links.pop(name))
        expect(page.locator("main")).to_contain_text(shown)
    assert not links


def test_checks_with_their_hits_denials_and_switch(repo, page, go, click):
    enforce(repo, "Never run yarn.", "--command", "yarn")
    past = Session(repo.root)
    past.add(past.user("Go on."), *past.run("yarn add left-pad"))
    chat = Chat(repo)
    assert stopped(chat, "yarn install")
    settle()
    go("4")
    page.get_by_text("1 hit in all").click()
    expect(page.get_by_text("yarn add left-pad")).to_be_visible()
    page.get_by_text("1 call stopped").click()
    expect(page.get_by_text("denied in Claude Code")).to_be_visible()
    click("Switch off")
    assert not stopped(chat, "yarn install")
    click("Undo")
    assert states(repo) == {"Never run yarn.": "on"}


def test_a_run_opens_in_full_as_it_was_worded(repo, page, click):
    repo.run("cards", "edit", CENTS, "Prices are whole cents.")
    page.goto("activity")
    click("and 3 more", "link")
    expect(page.locator(".told li")).to_have_count(7)
    expect(page.locator(".diff ins", has_text=CENTS)).to_be_visible()
    expect(page.locator(".told li", has_text=CENTS)).to_contain_text("prices are integer cents, never floats")
    expect(page.locator("main")).not_to_contain_text("whole cents")


def test_a_removal_is_never_among_the_more(repo, page):
    repo.run("cards", "approve", *(each[1] for each in WAITING), "Rebase pull")
    page.goto("activity")
    expect(page.locator(".log > li").first.locator(".changes p").first).to_have_text(f"retired{SQUASH}")
    expect(page.locator(".log > li").first).to_contain_text("1 bullet taken out")


def test_a_session_opens_in_full_as_it_was_worded(repo, page, click):
    rules = [f"Keep the {name} out of the cart." for name in ("tax", "coupons", "logging", "shipping", "stock")]
    for rule in rules:
        repo.run("cards", "add", "--private", rule)
    Chat(repo).start()
    settle()
    repo.run("cards", "edit", rules[0], "Keep VAT out of the cart.")
    page.goto("activity?view=injections")
    click("more", "link")
    for rule in rules:
        expect(page.locator(".told li", has_text=rule)).to_contain_text("at the start")


def test_hand_edits_are_on_activity(repo, page, click):
    text = (
        repo.agents_md.read_text()
        .replace(f"- {SQUASH}\n", "")
        .replace(CENTS, "Prices are stored as whole integer cents.")
    )
    repo.agents_md.write_text(text)
    page.goto("activity")
    click("Hand edit", "link")
    expect(page.locator(".told li")).to_have_count(2)
    expect(page.locator(".told li").first).to_contain_text(SQUASH)
    expect(page.locator(".told del")).to_have_text(CENTS)


def test_search_covers_quotes_and_stale_cards_can_be_filtered(page, click):
    page.goto("cards?q=floats")
    expect(page.locator("main li")).to_contain_text(re.compile(f"{CENTS}.*never floats", re.S))
    page.goto("cards")
    page.get_by_label("Upkeep").select_option("stale")
    click("Filter")
    expect(page.locator("main li")).to_contain_text("Tax rules live in")


def test_no_page_shows_a_bare_id(repo, page):
    repo.run("cards", "add", "Use `npm`, not `pnpm`.")
    cards = repo.cards()
    for path in "./", "review", "checklist", "cards", "activity", f"cards/{cards[PNPM]['id']}":
        page.goto(path)
        assert not any(card["id"] in page.locator("body").inner_text() for card in cards.values())
    expect(page.locator(".meta")).to_contain_text("replaced by “Use npm, not pnpm.”")


def test_settings_explain_and_tell_namesakes_apart(repo, home, page):
    twin = Repo.create(home / "client/shop")
    twin.run("cards", "add", "Write short posts.")
    twin.run("config", "set", "calls_per_day", "5", "--workspace")
    page.goto("settings")
    expect(page.locator("label", has_text="Calls per day")).to_contain_text("client/shop has 5")
    expect(page.locator("label", has_text="Writing AGENTS.md")).to_contain_text("Never: the file is left alone")
    expect(page.locator(".switcher summary")).to_contain_text(f"{home.name}/shop")
