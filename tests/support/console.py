"""The console on a real port, and a real browser to look at it."""

import contextlib
import shutil
import threading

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

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not on PATH; install it with your package manager."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET_BROWSER)
        with contextlib.closing(browser):
            yield browser
