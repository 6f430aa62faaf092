"""The console on a real port, and a real browser to look at it."""

import contextlib
import shutil
import threading
from html.parser import HTMLParser

import httpx2

from updater.console.server import Console

QUIET_BROWSER = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@contextlib.contextmanager
def serving(repo):
    """Yields the console. Its `base` is the URL of the repository's workspace."""
    console = Console(str(repo.root))
    with contextlib.closing((ctx := repo.context()).store):
        console.base = f"{console.guard.url}{ctx.checkout.alias}/"
    thread = threading.Thread(target=console.run)
    thread.start()
    try:
        yield console
    finally:
        console.server.should_exit = True
        thread.join()


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    assert program, "Chromium is not on PATH; install it with your package manager."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET_BROWSER)
        with contextlib.closing(browser):
            yield browser


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms = {}

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.fields = {}
            self.forms.setdefault(given.get("action", ""), self.fields)
        elif tag == "input" and given.get("type") == "hidden":
            self.fields[given["name"]] = given["value"]


class Client(httpx2.Client):
    """Asks as the console's own pages would."""

    def __init__(self, console):
        origin = {"Origin": console.guard.origin}
        super().__init__(base_url=console.base, headers=origin, follow_redirects=True, timeout=60, trust_env=False)

    def form(self, path, action):
        """Takes a page, or opens one now. Returns a function that sends its first form with `action` in its action."""
        parser = _Forms()
        parser.feed((self.get(path) if isinstance(path, str) else path).text)
        target = next(each for each in parser.forms if action in each)
        return lambda **fields: self.post(self.base_url.join(target), data=parser.forms[target] | fields)
