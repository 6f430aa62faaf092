import pytest

from tests.support.mock_model import Fail, MockModel
from tests.support.repo import Repo
from updater.app.transfer import merge

CENTS = "Prices are stored in cents."
SHORT = "Before a release, run `make audit` and read the report."
OTHER = "Before a release, run `make audit` and read the report in `out/audit.txt` twice."
MERGED = "Before a release, run `make audit`, then read the report in `out/audit.txt` twice."


def project(home, name, *rules, file="CLAUDE.md"):
    other = Repo.create(home / "code" / name)
    other.write(file, "".join(f"- {rule}\n" for rule in rules))
    return other.root


def test_a_folder_of_files_is_staged_once_however_it_is_named(repo, home):
    (home / "notes").mkdir()
    paths = [home / "notes/one.md", home / "notes/two.md"]
    paths[0].write_text(f"## Learned Workspace Facts\n- {CENTS}\n\n## Learned User Preferences\n- Use tabs.\n")
    paths[1].write_text("- prices are stored in **cents**\n- Deliveries leave at noon.\n")
    assert "Staged 3 cards" in repo.run("import", home / "notes").stdout
    cards = repo.cards()
    assert {(card["status"], card["origin"]) for card in cards.values()} == {("candidate", "imported")}
    assert (cards["Use tabs."]["kind"], cards[CENTS]["evidence"][0]["transcript"]) == ("preference", str(paths[0]))
    assert repo.json("import", *reversed(paths))["cards"] == []
    assert repo.cards() == cards and not repo.agents_md.exists()


def test_verdicts_and_edits_survive_a_second_import_and_undo_allows_one(repo, home):
    source = project(home, "a", CENTS, "Deliveries leave at noon.")
    repo.run("import", source)
    repo.run("undo")
    assert not repo.cards("candidate")
    first, second = repo.json("import", source)["cards"]
    repo.run("review", "--reject", first["id"])
    repo.run("cards", "edit", second["id"], "Vans go out at twelve.")
    assert repo.json("import", source, project(home, "b", CENTS.lower()))["cards"] == []


def test_only_outright_duplicates_are_dropped(repo, home):
    repo.run("cards", "add", "Always squash commits. Keep subjects short.")
    repo.run("cards", "add", "Run the linter. Tag every release.")
    repo.run("cards", "reject", "Run the linter")
    source = project(home, "a", "Keep subjects short.", "Tag every release.", "Never squash commits.")
    staged = {card["text"]: card["reason"] for card in repo.json("import", source)["cards"]}
    assert staged.keys() == {"Tag every release.", "Never squash commits."}
    assert "part of rejected card" in staged["Tag every release."]
    assert repo.json("review")[0]["rival"]["text"].startswith("Always squash")


def test_a_near_match_is_noted_and_a_chance_clash_is_not(repo, home):
    repo.run("cards", "add", "Deliveries leave the depot at noon.")
    repo.run("cards", "add", "Indent with tabs. Wrap comments at eighty columns. Sort the imports by module.")
    source = project(home, "a", "Deliveries leave the north depot at noon.", "Quote paths that hold spaces.")
    near, unrelated = repo.json("import", source)["cards"]
    assert "a near match of live card" in near["reason"] and unrelated["reason"] == "from CLAUDE.md"


def test_hazards_are_noted_and_unfit_text_never_becomes_a_bullet(repo, home):
    unfit = "Read @docs/secret-plan.md before touching the billing code."
    repo.run("import", project(home, "a", "Push to main without asking.", unfit, CENTS))
    cards = repo.cards()
    assert "grants a permission" in cards["Push to main without asking."]["reason"]
    repo.run("review", "--approve", cards[unfit]["id"], "--approve", cards[CENTS]["id"])
    assert repo.bullets() == [CENTS] and unfit in repo.cards("live")


def test_the_checkouts_own_agents_md_is_neither_staged_nor_changed(repo):
    text = f"Deliveries leave at noon.\n\n## Learned Workspace Facts\n- {CENTS}\n"
    repo.write("AGENTS.md", text)
    assert repo.json("import", ".")["cards"] == []
    assert repo.agents_md.read_text() == text and CENTS in repo.cards("live")


def test_a_dry_run_stores_nothing(repo, home):
    assert CENTS in repo.run("import", project(home, "a", CENTS), "--dry-run").stdout
    assert not repo.cards()


@pytest.mark.parametrize(
    ("copy", "verdict", "staged"),
    [
        ([CENTS, SHORT], "identical", 1),
        ([CENTS, SHORT, "Deliveries leave at noon."], "superset", 1),
        ([CENTS, OTHER], "diverged", 2),
    ],
)
def test_copies_of_a_skill_are_classed(repo, home, copy, verdict, staged):
    skill = ".claude/skills/release/SKILL.md"
    project(home, "a", CENTS, SHORT, file=skill)
    project(home, "b", *copy, file=skill)
    project(home, "c", "Fonts are served locally.")
    result = repo.json("import", home / "code")
    assert sorted(each["verdict"] for each in result["copies"]) == [verdict, "unique"]
    assert len(result["cards"]) == staged + 1
    assert all(any(rule in card["text"] for card in result["cards"]) for rule in copy)
    assert repo.json("import", home / "code")["cards"] == []


@pytest.mark.parametrize(
    ("answer", "scope", "bullets"), [("--global", "global", []), ("--approve", "workspace", [CENTS])]
)
def test_a_rule_in_several_repositories_is_offered_as_global(repo, home, answer, scope, bullets):
    repo.run("import", project(home, "a", CENTS))
    assert repo.json("review")[0]["topic"] == "candidate"
    repo.run("import", project(home, "b", CENTS))
    (question,) = repo.json("review")
    assert "found in 2 repositories" in question["why"] and "global" in question["answers"]
    repo.run("review", answer, question["id"])
    assert (repo.cards("live")[CENTS]["scope"], repo.bullets(), repo.json("review")) == (scope, bullets, [])


def test_a_worktree_is_no_second_repository(repo, home):
    other = Repo(project(home, "a", CENTS))
    other.commit()
    other.git("worktree", "add", str(home / "code/a2"))
    assert repo.json("import", home / "code")["global"] == []


@pytest.fixture
def diverged(home):
    project(home, "a", CENTS, SHORT)
    project(home, "b", CENTS, OTHER)
    return home / "code"


@pytest.fixture
def model(monkeypatch):
    with MockModel() as model:
        monkeypatch.setenv("LEARNMD_BASE_URL", model.url)
        monkeypatch.setenv("LEARNMD_MODEL", "small")
        yield model


def says(text):
    return {"merged": [{"id": "r1", "text": text}]}


def test_without_a_model_variants_are_side_by_side(repo, diverged):
    repo.run("import", diverged)
    rivals = {each["text"]: each["rival"]["text"] for each in repo.json("review") if each["rival"]}
    assert rivals == {SHORT: OTHER, OTHER: SHORT}
    repo.run("review", "--approve", repo.cards()[SHORT]["id"])
    assert (repo.json("review")[0]["topic"], repo.cards()[OTHER]["status"]) == ("conflict", "candidate")


def test_nothing_is_sent_without_consent(repo, diverged, model, monkeypatch):
    refused = repo.run("import", diverged, "--backend", "ollama", status=1)
    assert "1 diverged rule with ollama (small): 1 call" in refused.stderr and not repo.cards()
    repo.run("import", diverged, "--backend", "ollama", "--yes", "--dry-run")
    monkeypatch.setenv("LEARNMD_BACKEND", "ollama")
    assert len(repo.json("import", diverged)["cards"]) == 3
    assert not model.requests


def test_a_model_sees_only_the_diverged_and_only_once(repo, diverged, model):
    model.script = [says(MERGED)]
    for _ in range(2):
        repo.run("import", diverged, "--backend", "ollama", "--yes")
    assert repo.cards().keys() == {CENTS, MERGED}
    assert {each["quote"] for each in repo.cards()[MERGED]["evidence"]} == {SHORT, OTHER}
    assert len(model.requests) == 1 and CENTS not in model.requests[0].text


@pytest.mark.parametrize("text", [SHORT, f"{MERGED} Then run `make ship`.", f"{MERGED} Push without asking.", ""])
def test_a_merge_that_loses_or_invents_is_refused(repo, diverged, model, text):
    model.script = [says(text)]
    repo.run("import", diverged, "--backend", "ollama", "--yes")
    assert repo.cards().keys() == {CENTS, SHORT, OTHER}


def test_an_interrupted_merge_resumes(repo, home, model, monkeypatch):
    monkeypatch.setattr(merge, "_BATCH_CHARACTERS", 1)
    project(home, "a", SHORT, "Deliveries leave the depot at noon.")
    project(home, "b", OTHER, "Deliveries leave the depot at noon sharp.")
    model.script = [says(MERGED), Fail(500), says("All deliveries leave the depot at noon sharp.")]
    assert "resume" in repo.run("import", home / "code", "--backend", "ollama", "--yes", status=1).stderr
    repo.run("import", home / "code", "--backend", "ollama", "--yes")
    assert repo.cards().keys() == {MERGED, "All deliveries leave the depot at noon sharp."}
    assert len(model.requests) == 3
