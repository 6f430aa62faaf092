import pytest
from playwright.sync_api import expect

from tests.support.console import chromium, serving
from tests.support.console_data import furnish
from tests.support.repo import Repo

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
        if page.evaluate("sessionStorage.lastKey") == key:
            page.wait_for_timeout(550)  # any sooner, it would be taken for a bounce
        with page.expect_navigation():
            page.keyboard.press(key)

    return press


@pytest.fixture
def click(page):
    """Clicks the first button, or other control, with a name that leads to another page, and waits for it."""

    def by_name(name, role="button", within=None):
        with page.expect_navigation():
            (within or page).get_by_role(role, name=name).first.click()

    return by_name


@pytest.fixture
def notice(page):
    return page.locator(".notice")


@pytest.fixture
def blog(home):
    """A second workspace."""
    other = Repo.create(home / "blog")
    other.run("cards", "add", "Write short posts.")
    return other


@pytest.fixture
def switch_to(page, click):
    def by_name(name):
        page.locator(".switcher summary").click()
        click(name, "link", page.locator(".menu"))

    return by_name
