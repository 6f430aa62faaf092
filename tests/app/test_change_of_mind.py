import pytest

from updater.app.learn.pipeline import save_rule


@pytest.mark.parametrize(
    ("old", "new", "bullet"),
    [
        ("Always use jest for tests.", "From now on use vitest instead of jest.", "Use vitest instead of jest."),
        ("Always use pnpm, never npm.", "From now on always use yarn, never pnpm.", "Always use yarn, never pnpm."),
    ],
)
def test_a_new_choice_replaces_the_one_that_it_rejects(repo, old, new, bullet):
    repo.say(old, ago=3600)
    repo.run("learn", "--backend", "local")
    assert repo.bullets() == [old]
    repo.say(new)
    repo.run("learn", "--backend", "local")
    assert repo.bullets() == list(repo.cards("live")) == [bullet]


@pytest.mark.parametrize("reach", [[], ["--global"]])
def test_a_typed_rule_names_its_likely_rival_and_how_to_retire_it(repo, reach):
    (old,) = repo.json("cards", "add", "Always use pnpm.", *reach)["cards"]
    (note,) = repo.json("cards", "add", "Always use yarn.")["notes"]
    assert old["text"] in note
    repo.run(*note.split("`")[1].split()[1:])
    assert list(repo.cards("live")) == ["Always use yarn."]
    assert repo.json("cards", "add", "Use bun, not yarn.")["notes"] == []


@pytest.mark.parametrize(
    ("typed", "bullet"),
    [
        ("From now on always use yarn", "Always use yarn"),
        ("going forward, .env stays untracked.", ".env stays untracked."),
        ("Dates from now on are in UTC.", "Dates from now on are in UTC."),
    ],
)
def test_a_dictated_rule_loses_only_its_lead_in(repo, typed, bullet):
    save_rule(repo.context(), typed)
    assert repo.bullets() == [bullet]
