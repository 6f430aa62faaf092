import json
from pathlib import Path

import pytest

from tests.support.recall import ASKING, MIGRATIONS, MONEY, WEBHOOKS, add, prompt_block, session, start_block
from updater.app.report.recall import preview, search

LABELLED = sorted((Path(__file__).parents[1] / "fixtures/recall").glob("*.json"))


@pytest.mark.parametrize(("flags", "precision", "recall"), [([], 0.86, 0.60), (["--no-cues"], 0.78, 0.30)])
def test_retrieval_holds_on_the_labelled_workspaces(repo, flags, precision, recall):
    tally = repo.json("eval", *LABELLED, *flags)
    assert tally["prompts"] == 350
    assert tally["precision"] >= precision and tally["recall"] >= recall
    assert repo.cards() == {}


def test_three_card_workspaces_mostly_get_the_right_card(repo):
    files = []
    for path in LABELLED[:2]:
        workspace = json.loads(path.read_text(encoding="utf-8"))
        for start in range(0, len(workspace["cards"]), 3):
            cards = workspace["cards"][start : start + 3]
            ids = {card["id"] for card in cards}
            prompts = [
                prompt | {label: sorted(ids & set(prompt[label])) for label in ("relevant", "acceptable")}
                for prompt in workspace["prompts"]
            ]
            files.append(repo.write(f"{path.stem}-{start}.json", json.dumps({"cards": cards, "prompts": prompts})))
    tally = repo.json("eval", *files)
    assert tally["precision"] >= 0.7 and tally["recall"] >= 0.55


def test_eval_scores_this_workspace_and_fails_below_a_floor(repo, ctx):
    migrations, money = add(ctx, MIGRATIONS), add(ctx, MONEY)
    prompts = [{"text": ASKING, "relevant": [migrations]}, {"text": "a penny is lost", "relevant": [money]}]
    path = repo.write("labels.json", "\ufeff" + json.dumps({"prompts": prompts}))
    result = repo.run("eval", path, "--mistakes", "--min-recall", "0.9", status=1)
    assert "1.00 (1 of 1 injected)" in result.stdout and "0.50 (1 of 2 needed)" in result.stdout
    assert f"missed: {money}" in result.stdout and "Recall is below 0.9" in result.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not a labelled file"),
        ('{"prompts": [{"text": "a"}]}', "relevant"),
        ('{"prompts": [{"text": "a", "relevant": ["nope"]}]}', "names card nope"),
        ('{"prompts": [], "cards": [{"id": "a", "text": "A"}, {"id": "a", "text": "B"}]}', "two cards one id"),
    ],
)
def test_eval_names_what_is_wrong_with_a_file(repo, content, cause):
    assert cause in repo.run("eval", repo.write("labels.json", content), status=1).stderr


def test_query_explains_each_score_and_records_nothing(repo, ctx):
    repo.write(".agents/cards/goose.md", MIGRATIONS)
    repo.write(".agents/cards/broken.md", "---\ncues: [")
    add(ctx, "Write in British spelling.", origin="user")
    best, weak = repo.json("query", ASKING)["hits"]
    assert best["text"] == MIGRATIONS and best["score"] == pytest.approx(sum(best["terms"].values()))
    assert (best["withheld"], weak["withheld"]) == ("", "too weak a match")
    result = repo.run("query", *ASKING.split())
    assert "injected" in result.stdout and "left out: too weak a match" in result.stdout
    assert "broken.md" in result.stderr
    assert "an acknowledgement" in repo.run("query", "thanks").stdout
    assert ctx.store.value("SELECT count(*) FROM exposures") == 0


def test_a_preview_is_what_the_hook_gives(repo, ctx):
    repo.run("cards", "add", MIGRATIONS)
    add(ctx, "A goose migration for a column needs a down step.", origin="user")
    seen = preview(ctx, ASKING)
    assert seen.text == prompt_block(ctx, ASKING, session()) != ""
    assert {hit.text: hit.withheld for hit in seen.hits}[MIGRATIONS] == "already in AGENTS.md"


def test_query_tells_what_comes_at_the_start(repo, ctx):
    weak = add(ctx, "Write in British spelling.")
    (hit,) = (seen := repo.json("query", ASKING))["hits"]
    assert (hit["at_start"], hit["withheld"], seen["at_start"]) == (True, "", [weak])
    assert seen["text"] == start_block(ctx, session())
    shown = repo.run("query", ASKING).stdout
    assert "injected at the session's start" in shown and "Nothing more would be injected" in shown
    assert "1 card at its start" in repo.run("query", "thanks").stdout


def test_search_keeps_weak_matches_filters_and_lists_the_most_useful(repo, ctx):
    useful = add(ctx, "Write in British spelling.", kind="preference", said_at=1)
    add(ctx, MIGRATIONS)
    add(ctx, WEBHOOKS, scope="global")
    assert [hit.text for hit in search(ctx, ASKING)] == [MIGRATIONS, "Write in British spelling."]
    assert [hit.id for hit in search(ctx, ASKING, kind="preference")] == [useful]
    assert [hit.text for hit in search(ctx, "", scope="global")] == [WEBHOOKS]
    assert [hit.id for hit in search(ctx, "", 1)] == [useful]
    repo.run("cards", "down", useful)
    assert search(ctx, "")[-1].id == useful
