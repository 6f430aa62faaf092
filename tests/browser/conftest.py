import pytest
from playwright.sync_api import expect

from tests.support.console import chromium, serving
from tests.support.console_data import furnish

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def console(repo, ctx):
    furnish(repo, ctx)
    with serving(repo) as running:
        yield running


@pytest.fixture
def page(browser, console):
    """On the overview. A script error, a breach of the content security policy or a foreign request fails the test."""
    faults = []
    with browser.new_context(base_url=console.base) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(console.guard.url) or faults.append(request.url))
        page.goto(console.guard.url)
        yield page
    assert not faults


@pytest.fixture
def go(page):
    """Presses a key that leads to another page, and waits for it."""

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    return press
