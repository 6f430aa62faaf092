"""A store written by each release, from the example transcripts, must open whole in every later one."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.repo import Repo
from updater.store.home import FILE_NAME

STORES = Path(__file__).parent.parent / "fixtures/stores"


@pytest.mark.parametrize("version", sorted(path.name for path in STORES.iterdir()))
def test_a_released_store_opens_whole(home, version):
    release = STORES / version
    (home / ".learnmd").mkdir()
    shutil.copy(release / FILE_NAME, home / ".learnmd")
    repo = Repo.create(home / "shop", origin="https://example.com/acme/shop.git")
    shutil.copy(release / "AGENTS.example.md", repo.agents_md)
    repo.run("sync")

    now = {card["id"]: card for card in repo.json("cards", "list")}
    then = json.loads((release / "cards.json").read_text())
    assert [{name: now[card["id"]][name] for name in card} for card in then] == then
    assert "was “Money is stored as integer cents.”" in repo.run("why", "never floats").stdout
    assert "ledger service" in repo.run("query", "refunds and the ledger").stdout
    assert [excerpt["text"] for excerpt in repo.json("excerpts")] == ["Always use tabs."]
    repo.run("learn")
    assert "Always use tabs." in repo.bullets() and "Use named exports." not in repo.bullets()
