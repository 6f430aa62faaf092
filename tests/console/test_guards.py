import re
import signal
import subprocess
import sys
import time

import httpx2
import pytest

from tests.support.console_data import CONFLICT, learned
from updater.console.server import MAX_BODY, PAGES

ROUTES = [(method, re.sub(r"{\w+}", "1", path)) for page in PAGES for method, path in page.ROUTES]
MARKUP = '"><b id=planted>bold</b> `<i id=planted>` {{ 7*7 }}'


def test_every_route_is_refused_without_the_token(console, client):
    token = console.guard.token
    paths = [(method, f"{console.base}{path}") for method, path in ROUTES]
    for method, url in [*paths, ("GET", console.guard.url), ("GET", f"{console.guard.url}static/base.css")]:
        assert client.request(method, url).status_code != 403
        for wrong in "", f"/{token[:-1]}", f"/{token}x", "/é", "/":
            response = client.request(method, url.replace(f"/{token}", wrong))
            assert response.status_code == 403 and token not in response.text


def test_the_host_must_be_this_port_on_loopback(console, client):
    address, port = console.socket.getsockname()
    assert address == "127.0.0.1"
    for host in f"example.com:{port}", "127.0.0.1", f"127.0.0.1:{port + 1}", f"localhost.example.com:{port}":
        assert client.get("cards", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 403
    named = f"localhost:{port}"
    assert client.get("cards", headers={"Host": named, "Origin": f"http://{named}"}).status_code == 200


@pytest.mark.parametrize("origin", [None, "null", "http://127.0.0.1:1", "https://example.com"])
def test_a_change_must_come_from_our_own_page(shop, client, origin):
    send = client.form("review", "/review/")
    del client.headers["Origin"]
    client.headers.update({"Origin": origin} if origin else {})
    assert send(choice="approve").status_code == 403
    assert CONFLICT in shop.cards("candidate")


def test_only_a_post_changes_anything(shop, client):
    card = shop.cards()[CONFLICT]
    query = {"text": "Changed.", "revision": card["revision"]}
    assert client.get(f"cards/{card['id']}/edit", params=query).status_code == 405
    assert client.get("activity/runs/2/undo").status_code == 405
    assert shop.cards()[CONFLICT] == card


def test_every_answer_is_locked_down_and_sets_no_cookie(console, client):
    for url in "cards", "nowhere", f"{console.guard.url}static/console.js", console.guard.origin:
        headers = client.get(url).headers
        policy = headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("same-origin", "no-store")
        assert "Set-Cookie" not in headers


def test_the_link_given_to_the_browser_works_once(console, client):
    ticket = console.guard.ticket_url()
    assert console.guard.token not in ticket
    assert client.get(ticket).url == console.base
    assert client.get(ticket).status_code == 403


def test_a_form_never_sends_the_browser_elsewhere(console, client):
    client.follow_redirects = False
    response = client.post("settings", data={"back": "//example.com/"})
    assert response.headers["Location"].startswith(f"/{console.guard.token}/")


def test_text_stays_text(ctx, client):
    fields = {"origin": "imported", "reason": "noted", "reason_detail": MARKUP, "cues": (MARKUP,), "source": MARKUP}
    fields["heading"] = MARKUP
    learned(ctx, "fact", f"Live {MARKUP}", MARKUP, **fields)
    card = learned(ctx, "fact", f"{MARKUP} \u202e", MARKUP, status="candidate", **fields)
    pages = [client.get(path) for path in ("", "review", "checklist", "cards", f"cards/{card.id}", "import")]
    pages += [client.get("cards", params={"q": MARKUP}), client.post("prompt", data={"prompt": MARKUP})]
    pages.append(client.form(f"cards/{card.id}", "/edit")(text=MARKUP))
    pages += [client.get(path) for path in ("activity", "activity/runs/1")]
    for page in pages:
        assert "&lt;b id=planted&gt;" in page.text and "7*7" in page.text
        assert "<b id" not in page.text and "<i id" not in page.text
    assert "⟨U+202E⟩</h2>" in pages[1].text


def test_bad_input_is_named(shop, client):
    for path, cause in ("cards?page=x", "page"), ("cards?status=x", "status"), ("activity?since=soon", "YYYY-MM-DD"):
        response = client.get(path)
        assert response.status_code == 400 and cause in response.text
    assert client.get("activity?since=0001-01-01&until=9999-12-31&page=999").status_code == 200
    assert client.get("cards/00000000").status_code == client.get("activity?in=other").status_code == 404
    assert client.post("prompt", data={"prompt": "x" * MAX_BODY}).status_code == 413
    assert client.post("prompt", files={"prompt": ("a.txt", b"text")}).status_code == 400


def test_a_port_in_use_is_named(repo, console):
    port = console.socket.getsockname()[1]
    assert f"Port {port} cannot be used" in repo.run("serve", "--port", port, "--no-open", status=1).stderr


def test_serve_opens_a_browser_and_keeps_no_trace_of_a_prompt(shop, home, monkeypatch):
    browser, opened = home / "browser", home / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.new && mv {opened}.new {opened}\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    command = [sys.executable, "-m", "updater", "serve"]
    with subprocess.Popen(command, cwd=shop.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url, deadline = server.stdout.readline().strip(), time.monotonic() + 30
            while not opened.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            base = str(httpx2.get(opened.read_text().strip(), follow_redirects=True, timeout=60).url)
            origin = {"Origin": url.rsplit("/", 2)[0]}
            page = httpx2.post(
                f"{base}prompt",
                data={"prompt": "refund an order, zebra"},
                headers=origin,
                timeout=60,
                follow_redirects=True,
            )
        finally:
            server.send_signal(signal.SIGINT)
        printed = "".join(server.communicate())
    assert base.startswith(url) and "- Refunds go through the ledger service." in page.text
    assert server.returncode == 0 and "zebra" not in printed and "Traceback" not in printed
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"zebra" not in stored and url.split("/")[3].encode() not in stored
