import pytest

from tests.support.console_data import CONFLICT, LIVE, guidance
from tests.support.mock_model import MockModel

SQUASH = LIVE[0][1]
REFUSED = "changed after you opened it"


@pytest.mark.parametrize(
    ("action", "fields"),
    [("/edit", {"text": "My slow edit."}), ("/reach", {"reach": "private"}), ("/status", {"fate": "retire"})],
)
def test_a_card_form_loses_to_a_newer_edit(shop, client, action, fields):
    card = shop.cards()[SQUASH]["id"]
    send = client.form(f"cards/{card}", action)
    shop.run("cards", "edit", card, "Squash every branch.")
    page = send(**fields).text
    assert REFUSED in page and fields.get("text", "") in page
    assert "Squash every branch." in shop.bullets()


def test_a_form_loses_to_a_hand_edit(shop, client):
    send = client.form(f"cards/{shop.cards()[SQUASH]['id']}", "/edit")
    edited = shop.agents_md.read_text().replace(SQUASH, "Squash commits when merging a small pull request.")
    shop.agents_md.write_text(edited)
    assert REFUSED in send(text="My slow edit.").text
    assert shop.agents_md.read_text() == edited


def test_an_answer_is_refused_when_the_rival_has_changed(shop, client):
    send = client.form("review", "/review/")
    shop.run("cards", "edit", SQUASH, "Squash commits on release branches.")
    assert REFUSED in send(choice="approve").text
    assert CONFLICT in shop.cards("candidate")
    assert "Squash commits on release branches." in client.get("review").text


def test_undo_takes_back_only_the_run_that_was_shown(shop, client):
    undo = client.form(client.form("review", "/review/")(choice="approve"), "/undo/")
    shop.run("cards", "add", "Deploy on Tuesdays only.")
    assert "Undone" in undo().text and "undone already" in undo().text
    assert {SQUASH, "Deploy on Tuesdays only."} <= set(shop.bullets()) and CONFLICT in shop.cards("candidate")


def test_settings_lose_to_a_newer_file(repo, client):
    send = client.form("settings", "/settings")
    repo.run("config", "set", "confirm_at", "5")
    page = send(confirm_at="3").text
    assert REFUSED in page and "Not saved; it is 5." in page
    assert repo.json("config", "get", "confirm_at") == 5


@pytest.mark.parametrize("name", ["base_url", "key_file", "embed_url", "backend", "semantic", "exclude"])
def test_unsafe_settings_can_be_neither_set_nor_reset(home, client, name):
    for fields in {name: "x"}, {"reset": name}:
        assert "cannot be changed from here" in client.form("settings", "/settings")(confirm_at="3", **fields).text
    assert not (home / ".learnmd/config.toml").exists()


def test_one_changed_card_stops_a_whole_import_from_being_applied(repo, home, client):
    repo.run("import", *(home / path[2:] for path in guidance(home)))
    first, second, *_ = repo.cards("candidate").values()
    chosen = [f"{card['id']}:{card['revision']}.0" for card in (first, second)]
    repo.run("cards", "edit", second["id"], "Something else entirely.")
    assert REFUSED in client.post("import/apply", data={"versions": " ".join(chosen)}).text
    assert not repo.cards("live")
    client.post("import/apply", data={"versions": chosen[0]})
    assert list(repo.cards("live")) == [first["text"]]


def test_a_refused_wording_is_not_offered_for_the_next_card(shop, client):
    send = client.form("review", "/review/")
    shop.run("review", "--reject", CONFLICT)
    page = send(text="My slow edit.", choice="approve").text
    assert "<q>My slow edit.</q>" in page and "My slow edit.</textarea>" not in page


def test_a_merge_needs_the_estimate_that_was_shown(repo, home, client):
    with MockModel() as model:
        repo.run("config", "set", "base_url", model.url)
        client.form("import", "/scan")(paths="\r\n".join(guidance(home)))
        client.form("import", "/estimate")(backend="ollama")
        merge = client.form("import", "/merge")
        repo.run("config", "set", "model", "another-model")
        assert "nothing was sent" in merge().text
        assert "nothing was sent" in merge().text
        assert not model.requests
