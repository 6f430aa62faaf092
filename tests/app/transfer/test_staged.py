from tests.support.files import teach
from tests.support.repo import Repo

OWN = [f"Always keep part p{n}x apart." for n in range(14)]


def source(home, count):
    api = Repo.create(home / "api")
    rules = (
        f"- Never let queue q{n}x grow past its limit, whatever the load on its workers is.\n" for n in range(count)
    )
    api.write("AGENTS.md", "".join(rules))
    return api.root


def test_an_import_displaces_nothing_from_the_file_or_from_a_sessions_start(repo, home):
    teach(repo, *OWN)
    written = repo.agents_md.read_bytes()
    repo.run("cards", "approve", *(card["id"] for card in repo.json("import", source(home, 80))["cards"]))
    repo.run("learn")
    assert repo.agents_md.read_bytes() == written
    given = repo.json("query", "ok")["text"]
    assert "queue q" in given and all(rule in given for rule in set(OWN) - set(repo.bullets()))


def test_what_is_staged_can_be_discarded(repo, home):
    repo.run("import", source(home, 3))
    assert "Would discard 3" in repo.run("import", "--discard", "--dry-run").stdout
    assert "Discarded 3" in repo.run("import", "--discard").stdout and not repo.cards("candidate")
    assert "Nothing is staged" in repo.run("import", "--discard", status=1).stderr
    assert "either a PATH" in repo.run("import", status=2).stderr


def test_a_folder_with_no_guidance_is_named_among_others(repo, home):
    said = repo.run("import", source(home, 1), Repo.create(home / "bare").root).stderr
    assert said == f"No guidance was found in {home / 'bare'}.\n"


def test_an_imported_bullet_makes_room_before_a_learned_one(repo, home):
    teach(repo, OWN[0])
    repo.run("cards", "approve", *(card["id"] for card in repo.json("import", source(home, 20))["cards"]))
    teach(repo, OWN[1])
    assert len(repo.bullets()) == 12 and set(OWN[:2]) < set(repo.bullets())


def test_discarding_says_nothing_to_another_machine(repo, home):
    repo.run("import", source(home, 2))
    repo.run("import", "--discard")
    assert repo.json("export", "--all", home / "dump")["cards"] == 0


def test_only_rules_that_stood_in_one_file_together_pass_as_no_opposites(repo, home):
    for text in "- Always use tabs.\n- Never use tabs.\n- Always sort the imports.\n", "- Never sort the imports.\n":
        (file := home / "rules.md").write_text(text)
        repo.run("import", file)
    repo.run("cards", "approve", *(card["id"] for card in repo.cards().values()))
    assert list(repo.cards("candidate")) == ["Never sort the imports."]
