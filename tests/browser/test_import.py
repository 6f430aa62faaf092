"""A large import."""

import pytest
from playwright.sync_api import expect

from tests.support.repo import Repo
from updater.app.report import browse

TOPICS = {"Billing": "invoice", "Search": "index", "Mail": "template"}
LONG = f"Keep {'very ' * 60}few queues."


@pytest.fixture
def staged(home, page, click):
    sections = (
        f"## {heading}\n\n" + "".join(f"- Name each {noun} of kind k{n}x after its owner.\n" for n in range(12))
        for heading, noun in TOPICS.items()
    )
    Repo.create(home / "api").write("AGENTS.md", "\n".join(["# API\n", *sections, f"## Queues\n\n- {LONG}\n"]))
    page.goto("import")
    page.get_by_label("Repositories or files").fill("~/api")
    click("Scan")
    click("Stage 37 cards")


def test_ticks_outlast_paging_searching_and_going_back(repo, staged, page, click, monkeypatch):
    monkeypatch.setattr(browse, "LONG_PAGE", 24)
    page.reload()
    expect(page.locator(".groups summary b")).to_have_text(["Billing", "Search"])
    page.get_by_label("All under Billing").check()
    click("Next", "link")
    page.get_by_text("Mail", exact=True).click()
    page.get_by_label("k3x").check()
    page.go_back()
    expect(page.get_by_label("All under Billing")).to_be_checked()
    page.get_by_label("Search the staged cards").fill("queues")
    click("Search")
    expect(page.locator(".staged li")).to_contain_text("longer than 240 characters")
    page.get_by_label("few queues").check()
    expect(page.locator(".bar")).to_contain_text("14 of 37")
    click("Preview and apply")
    click("Go back", "link")
    click("Preview and apply")
    expect(page.locator("h1")).to_have_text("Apply 14 cards?")
    bullets = repo.bullets()
    click("Apply")
    assert sum(card["origin"] == "imported" for card in repo.cards("live").values()) == 14
    assert set(bullets) < set(repo.bullets())


def test_the_lot_can_be_discarded_and_imported_again(repo, home, staged, page, click):
    click("Discard all 37")
    expect(page.locator(".groups")).to_have_count(0)
    click("Undo")
    expect(page.locator(".bar")).to_contain_text("0 of 37")
    click("Discard all 37")
    assert len(repo.json("import", home / "api")["cards"]) == 37


def test_a_folder_with_no_guidance_is_named_and_kept(home, page, click):
    Repo.create(home / "bare")
    page.goto("import")
    page.get_by_label("Repositories or files").fill("~/bare")
    click("Scan")
    expect(page.get_by_role("alert")).to_contain_text(f"No guidance was found in {home / 'bare'}")
    expect(page.get_by_label("Repositories or files")).to_have_value("~/bare")
