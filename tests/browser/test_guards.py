"""The guards that depend on what a browser does."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support.console_data import CONFLICT, learned


@pytest.fixture
def neighbour():
    """Another server on this host. It serves `html`, and keeps the headers that it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append(str(self.headers))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(server.html.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.html, server.url = [], "<p>Next door", f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def tab(browser):
    with browser.new_context() as context:
        yield context.new_page()


def test_the_token_is_needed_even_after_a_visit_and_reaches_no_neighbour(console, tab, neighbour):
    tab.goto(console.base)
    with tab.expect_navigation():
        tab.evaluate("url => { location = url }", neighbour.url)
    assert neighbour.seen
    assert not any(word in seen for seen in neighbour.seen for word in (console.guard.token, "Cookie"))
    assert tab.goto(console.base.replace(f"/{console.guard.token}", "")).status == 403


def test_another_page_can_neither_post_nor_frame_even_with_the_token(repo, console, tab, neighbour):
    card = repo.cards()[CONFLICT]
    neighbour.html = f"""<iframe src="{console.base}review"></iframe>
        <form method="post" action="{console.base}cards/{card["id"]}/edit">
        <input name="text" value="Planted."><input name="revision" value="{card["revision"]}"><button>Go</button>"""
    tab.goto(neighbour.url)
    assert CONFLICT not in tab.frames[1].content()
    tab.get_by_role("button").click()
    expect(tab.locator("body")).to_contain_text("did not come from the console's own page")
    assert CONFLICT in repo.cards()


def test_markup_is_shown_as_text_and_would_not_run_anyway(ctx, console, tab):
    markup = '<img src="x" onerror="window.ran = true">'
    card = learned(ctx, "fact", markup, markup, origin="imported", status="candidate")
    tab.goto(f"{console.base}review?card={card.id}")
    expect(tab.locator(".wording")).to_have_text(markup)
    expect(tab.locator("main img")).to_have_count(0)
    with tab.expect_console_message(lambda message: "inline event handler" in message.text):
        tab.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", markup)
    assert tab.evaluate("window.ran") is None
