from updater import __version__
from updater.app.curate import changes


def test_a_bug_leaves_a_log_that_is_fit_to_paste(repo, home, monkeypatch):
    secret = "ghp_" + "aB3dE5" * 6

    def broken(*arguments, **options):
        raise KeyError(f"{home}/shop {secret}")

    monkeypatch.setattr(changes, "add", broken)
    said = repo.run("cards", "add", "The Zanzibar deal closes in March.", status=1).stderr
    path = home / ".learnmd/logs/crash.log"
    assert str(path) in said and "Traceback" not in said
    log = path.read_text()
    assert all(part in log for part in (__version__, "learnmd cards", "in broken", "KeyError"))
    assert not any(part in log for part in (secret, str(home), "Zanzibar"))
