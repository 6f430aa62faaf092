import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.recall import ASKING, MIGRATIONS, MONEY, WEBHOOKS, add, change, given
from updater.app.learn import embeddings, worker
from updater.app.report.recall import preview, search, searched
from updater.recall import semantic

TOPICS = [("cents", "penny"), ("webhook",), ("migration",)]
PARAPHRASE = "a penny goes missing"


class Model(BaseHTTPRequestHandler):
    """Embeds a text by the topics that it names."""

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(body | {"path": self.path, "key": self.headers["Authorization"]})
        server.awake.wait()
        vectors = [[sum(word in text for word in topic) for topic in TOPICS] + [0.3] for text in body["input"]]
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)][::-1]
        answer = {"embeddings": vectors} if self.path == "/api/embed" else {"data": data}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(server.broken or json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(ctx, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    server.requests, server.broken, server.awake = [], b"", threading.Event()
    server.handle_error = lambda *_: None  # a hook that gives up closes its end
    server.awake.set()
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    monkeypatch.setenv("LEARNMD_EMBED_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("LEARNMD_SEMANTIC", "hook")
    monkeypatch.setattr(semantic, "HOOK_DEADLINE", 20)
    server.cards = [add(ctx, text) for text in (MONEY, MIGRATIONS, WEBHOOKS)]
    yield server
    server.awake.set()
    server.shutdown()
    server.server_close()


def test_nothing_is_sent_by_default(ctx, server, monkeypatch):
    monkeypatch.delenv("LEARNMD_SEMANTIC")
    assert embeddings.refresh(ctx) == search(ctx, PARAPHRASE) == given(ctx, PARAPHRASE) == server.requests == []


@pytest.mark.parametrize(("api", "path"), [("ollama", "/api/embed"), ("openai", "/v1/embeddings")])
def test_a_paraphrase_is_found(ctx, server, monkeypatch, api, path):
    monkeypatch.setenv("LEARNMD_EMBED_API", api)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    assert embeddings.refresh(ctx) == []
    assert given(ctx, PARAPHRASE) == [MONEY] and given(ctx, "write a poem") == []
    assert search(ctx, PARAPHRASE)[0].text == MONEY
    assert [len(request["input"]) for request in server.requests] == [3, 1, 1, 1]
    assert {(r["path"], r["key"], "keep_alive" in r) for r in server.requests} == {(path, None, api == "ollama")}


def test_tools_leaves_the_hook_to_keywords(ctx, server, monkeypatch):
    monkeypatch.setenv("LEARNMD_SEMANTIC", "tools")
    seen = searched(ctx, PARAPHRASE)
    assert (seen.hits[0].text, seen.text) == (MONEY, "") and seen.hits[0].withheld
    server.requests.clear()
    assert given(ctx, PARAPHRASE) == server.requests == []


def test_only_changed_cards_are_embedded_again(ctx, server, monkeypatch):
    embeddings.refresh(ctx)
    change(ctx, server.cards[0], text="Round cents to even.")
    embeddings.refresh(ctx)
    monkeypatch.setenv("LEARNMD_EMBED_MODEL", "another")
    embeddings.refresh(ctx)
    assert [len(request["input"]) for request in server.requests] == [3, 1, 3]


def test_a_hanging_server_trips_the_breaker_until_the_pause_is_over(ctx, server, monkeypatch):
    embeddings.refresh(ctx)
    server.awake.clear()
    monkeypatch.setattr(semantic, "HOOK_DEADLINE", 0.05)
    assert [given(ctx, ASKING) for _ in range(3)] == [[MIGRATIONS]] * 3
    server.awake.set()
    monkeypatch.setattr(semantic, "HOOK_DEADLINE", 20)
    assert given(ctx, PARAPHRASE) == []
    later = semantic.time.time() + 3600
    monkeypatch.setattr(semantic.time, "time", lambda: later)
    assert given(ctx, PARAPHRASE) == [MONEY]


@pytest.mark.parametrize("answer", [b"<html>", b"[]", b'{"embeddings": []}', b'{"embeddings": [[NaN]]}'])
def test_a_bad_answer_leaves_keywords_and_a_note(ctx, server, answer):
    server.broken = answer
    seen = preview(ctx, ASKING)
    assert MIGRATIONS in seen.text and "did not answer with embeddings" in seen.notes[0]
    assert given(ctx, ASKING) == [MIGRATIONS]


def test_another_machine_gets_no_secret_private_card_or_hook_prompt(ctx, server, monkeypatch, home):
    monkeypatch.setattr(semantic, "is_loopback", lambda address: False)
    (home / "key").write_text("dummy\r\n")
    monkeypatch.setenv("LEARNMD_EMBED_KEY_FILE", "~/key")
    add(ctx, "Call me Quokka.", private=True)
    assert given(ctx, PARAPHRASE) == server.requests == []
    search(ctx, f"<private>{'hush ' * 2000}</private> my password is hunter2x9. {PARAPHRASE}")
    sent = json.dumps(server.requests)
    assert PARAPHRASE in sent and not any(word in sent for word in ("Quokka", "hush", "hunter2"))
    assert {request["key"] for request in server.requests} == {"Bearer dummy"}


def test_another_machine_gets_no_card_from_an_excluded_folder(repo, ctx, server, monkeypatch):
    repo.say("Always ask Quokka before you deploy.", cwd=repo.root / "client")
    with monkeypatch.context() as patch:
        patch.setenv("LEARNMD_SEMANTIC", "off")
        repo.run("learn")
    assert "Quokka" in str(repo.cards("live"))
    monkeypatch.setattr(semantic, "is_loopback", lambda address: False)
    monkeypatch.setenv("LEARNMD_EXCLUDE", "~/shop/client")
    search(ctx, PARAPHRASE)
    assert server.requests and "Quokka" not in json.dumps(server.requests)


@pytest.mark.parametrize("route", ["sync", "learn", "worker"])
def test_new_cards_get_their_vectors_without_a_search(repo, ctx, server, route):
    repo.run("config", "set", "write", "never")
    worker.refresh(ctx) if route == "worker" else repo.run(route)
    deadline = time.monotonic() + 30
    while not ctx.store.value("SELECT count(*) FROM vectors") and time.monotonic() < deadline:
        time.sleep(0.05)
    assert given(ctx, PARAPHRASE) == [MONEY]


def test_nothing_is_sent_while_a_setting_is_not_understood(ctx, server, home):
    (home / ".learnmd/config.toml").write_text("exlude = ['~']")
    ctx.settings = ctx.read_settings()
    assert "exlude" in embeddings.refresh(ctx)[0]
    assert search(ctx, PARAPHRASE) == given(ctx, PARAPHRASE) == server.requests == []
