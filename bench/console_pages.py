"""Time the console's pages over HTTP with many cards. Run `.ci/isolate python -m bench.console_pages [CARDS]`."""

import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.console import Client, serving
from tests.support.console_data import crowd, furnish
from tests.support.repo import Repo

ROUNDS = 7
PAGES = (
    *("", "health", "review", "cards", "cards?q=keep+apart&page=100", "cards?verdict=noisy"),
    *("activity", "activity?agent=codex", "activity?view=injections", "import", "settings"),
)


def report(name, request, prepare=lambda: ()):
    """The server runs in this process, so its CPU time is ours. That figure holds still on a busy machine."""
    times, cpu = [], []
    for _ in range(ROUNDS):
        arguments, start, cpu_start = prepare(), time.perf_counter(), time.process_time()
        response = request(*arguments)
        times.append(time.perf_counter() - start)
        cpu.append(time.process_time() - cpu_start)
        assert response.status_code == 200 and 'role="alert"' not in response.text, response.text
    print(f"{statistics.median(times) * 1000:6.0f} ms {statistics.median(cpu) * 1000:6.0f} ms CPU  {name}")


def next_form(client):
    return client.form("review?group=candidate", "/review/")


def measure(client):
    for path in PAGES:
        report(path or "overview", lambda path=path: client.get(path))
    card = re.search(r"cards/\w+", client.get("cards").text)[0]
    report("one card", lambda: client.get(card))
    report("prompt", lambda: client.post("prompt", data={"prompt": "Let support refund an order"}))
    report("approve, and show the next card", lambda send: send(choice="approve"), lambda: [next_form(client)])


def main(size):
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, LEARNMD_HOME=f"{home}/.learnmd")
        Path(home, ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        repo = Repo.create(Path(home, "shop"))
        furnish(repo, repo.context())
        crowd(repo.context(), size)
        crowd(Repo.create(Path(home, "blog")).context(), size // 50)
        with serving(repo) as console, Client(console) as client:
            measure(client)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
