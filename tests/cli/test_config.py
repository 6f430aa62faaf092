import pytest

from tests.support.repo import Repo


@pytest.fixture
def config(home):
    (home / ".learnmd").mkdir()
    return home / ".learnmd/config.toml"


def test_environment_beats_workspace_beats_file(repo, home, monkeypatch):
    other = Repo.create(home / "other")
    repo.run("config", "set", "confirm_at", "4", "--workspace")
    repo.run("config", "set", "confirm-at", "3")
    assert (repo.json("config", "get", "confirm_at"), other.json("config")["confirm_at"]) == (4, 3)
    monkeypatch.setenv("LEARNMD_CONFIRM_AT", "5")
    assert repo.json("config", "get", "confirm_at") == 5
    monkeypatch.delenv("LEARNMD_CONFIRM_AT")
    repo.run("config", "unset", "confirm_at", "--workspace")
    assert repo.json("config", "get", "confirm_at") == 3


def test_saving_keeps_comments_in_a_file_saved_on_windows(repo, config):
    config.write_bytes(b'\xef\xbb\xbf# mine\r\nWrite = "Never"  # for now\r\n')
    assert repo.json("config", "get", "write") == "never"
    repo.run("config", "set", "exclude", "~/a b", "example.com/client")
    repo.run("config", "set", "write", "review")
    assert b"# mine\r\n" in config.read_bytes() and b"# for now" in config.read_bytes()
    assert repo.json("config")["exclude"] == ["~/a b", "example.com/client"]
    assert repo.json("config", "get", "write") == "review"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("write = ", "not valid"),
        ('wirte = "never"', "'wirte'"),
        ('write = "no"', "one of auto"),
        ("confirm_at = 0", "1 or more"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(repo, config, text, cause):
    config.write_text(text)
    message = repo.run("learn", status=1).stderr
    assert cause in message and "config.toml" in message


def test_a_bad_value_saves_nothing(repo, config):
    assert "whole number" in repo.run("config", "set", "confirm_at", "soon", status=1).stderr
    assert not config.exists()


def test_a_typo_does_not_stop_the_commands_that_mend_it(repo, config):
    config.write_text('bakend = "local"\n')
    assert "bakend" in repo.run("config", "set", "write", "never").stderr
    assert "bakend" in repo.run("status").stdout and "bakend" in repo.run("doctor", status=1).stdout
    assert "paused" not in repo.run("config", "unset", "bakend").stderr
    assert config.read_text() == 'write = "never"\n'
    assert "no setting named" in repo.run("config", "unset", "bakend", status=1).stderr


def test_agents_md_is_left_alone_while_a_setting_is_not_understood(repo, config):
    config.write_text('wirte = "never"\n')
    assert "wirte" in repo.run("cards", "add", "Use tabs.").stderr
    assert not repo.agents_md.exists() and list(repo.cards("live")) == ["Use tabs."]
