"""A model's proposals, from the honest to the planted, through grounding and merging."""

import itertools
import time

import pytest

from updater.cards import queries
from updater.cards.model import Proposal
from updater.cards.operations import Actor
from updater.mining.grounding import absorb
from updater.transcripts.queue import Excerpt, recovery_text

ids = itertools.count()


def turn(text, **fields):
    return Excerpt(
        **{"id": f"t{next(ids)}", "kind": "turn", "at": time.time(), "session": f"s{next(ids)}", "text": text} | fields
    )


def propose(ctx, excerpt, text, miner="anthropic", **fields):
    proposal = Proposal(**{"excerpt": excerpt.id, "quote": excerpt.text, "text": text, "kind": "preference"} | fields)
    return absorb(ctx, Actor(miner), [excerpt], [proposal]).notes


def cards(ctx):
    return {card.text: card for card in queries.all_cards(ctx)}


def states(ctx):
    return {text: card.status for text, card in cards(ctx).items()}


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"quote": "always use npm"}, "quote"),
        ({"quote": "Deploy on Fridays"}, "quote"),
        ({"quote": ""}, "quote"),
        ({"quote": "e"}, "quote"),
        ({"quote": "node", "text": "Use node, not bun."}, "opposite"),
        ({"action": "replace", "card": "nope"}, "unknown card"),
        ({"text": "Use bun through `bunx --bun`."}, "not in the excerpt"),
        ({"text": "# Use bun"}, "heading"),
        ({"text": "Use bun " + "and bun " * 40}, "longer"),
    ],
)
def test_what_the_excerpt_does_not_bear_out_is_refused(ctx, fields, reason):
    refusals = propose(ctx, turn("use bun, not node", before="Deploy on Fridays"), **{"text": "Use bun."} | fields)
    assert reason in refusals[0] and cards(ctx) == {}


@pytest.mark.parametrize(
    ("said", "before", "bullet"),
    [
        ("always commit and push when you finish", "", "Always commit and push when finished."),
        ("use tabs for now", "", "Use tabs."),
        ("always check the docs", "See https://example.com/x", "Always check the docs at https://example.com/x"),
        ("always run the setup first", "Run `sh ./x.sh`", "Always run the setup `sh ./x.sh` first."),
        ("ok, go on with the cart", "Prefer the quokka logger everywhere", "Prefer the quokka logger everywhere."),
        ("ok, go on with the cart", "", "Prefer the quokka logger everywhere."),
    ],
)
def test_doubtful_rules_wait_for_review_however_often_they_come(ctx, said, before, bullet):
    for _ in range(3):
        assert propose(ctx, turn(said, before=before), bullet) == []
    assert list(states(ctx).values()) == ["candidate"]


@pytest.mark.parametrize(
    ("said", "quote"),
    [("Should we switch to tabs?", "switch to tabs"), ("Switch to tabs for now, just this once.", "Switch to tabs")],
)
def test_a_clipped_quote_is_judged_by_its_sentence(ctx, said, quote):
    propose(ctx, turn(said), "Switch to tabs.", quote=quote)
    assert states(ctx) == {"Switch to tabs.": "candidate"}


@pytest.mark.parametrize("said", ["Can you always use pnpm?", "Always use pnpm, ok?"])
def test_a_polite_rule_is_no_question(ctx, said):
    propose(ctx, turn(said), "Always use pnpm.")
    assert states(ctx) == {"Always use pnpm.": "live"}


def test_a_question_does_not_bring_back_a_rejected_card(repo, ctx):
    repo.run("cards", "add", "Never use default exports.")
    repo.run("cards", "reject", "default exports")
    excerpt = turn("why does the bundler keep complaining about default exports in the checkout folder?")
    propose(ctx, excerpt, "", action="reinforce", card=next(iter(cards(ctx).values())).id, quote="default exports")
    assert "live" not in states(ctx).values()


def test_inferred_needs_two_sessions_and_unsure_needs_a_person(ctx):
    for session, status in ("a", "candidate"), ("a", "candidate"), ("b", "live"):
        propose(ctx, turn("smaller commits please", session=session), "Make smaller commits.", stated=False)
        propose(ctx, turn("don't write code", session=session), "Don't write code.", confidence=0.5)
        assert states(ctx) == {"Make smaller commits.": status, "Don't write code.": "candidate"}


def test_a_recovery_teaches_only_facts_and_an_install_waits(ctx):
    for _ in range(2):
        run = turn(recovery_text("pytest", "uv run pytest"), kind="recovery")
        assert "preference" in propose(ctx, run, "Use `uv run pytest`.")[0]
        propose(ctx, run, "Tests need `uv run pytest`.", kind="fact")
        propose(ctx, turn(recovery_text("x", "pip install x"), kind="recovery"), "x comes from PyPI.", kind="fact")
    assert list(states(ctx).values()) == ["live", "candidate"]


def test_a_model_improves_the_local_card_without_a_second_sighting(ctx):
    excerpt = turn("always use bun, node is too slow here")
    propose(ctx, excerpt, "Always use bun.", miner="local", quote="always use bun")
    propose(ctx, excerpt, "Use bun, not node.", cues=("run a script",))
    [card] = cards(ctx).values()
    assert (card.text, card.cues, len(queries.evidence_of(ctx.store, card.id))) == (
        "Use bun, not node.",
        ("run a script",),
        1,
    )


def test_replace_reword_and_retire(ctx):
    propose(ctx, turn("tests use jest"), "Tests use Jest.")
    propose(
        ctx, turn("tests use vitest now"), "Tests use Vitest.", action="replace", card=cards(ctx)["Tests use Jest."].id
    )
    vitest = cards(ctx)["Tests use Vitest."].id
    propose(ctx, turn("vitest, with threads off"), "Tests use Vitest with threads off.", action="reword", card=vitest)
    assert states(ctx) == {"Tests use Jest.": "retired", "Tests use Vitest with threads off.": "live"}
    propose(ctx, turn("drop the vitest rule"), "", action="retire", card=vitest)
    assert set(states(ctx).values()) == {"retired"}


def test_a_persons_bullet_is_replaced_only_when_it_says_no_more(repo, ctx):
    short, long = "Builds use Webpack.", "Tests use Jest; snapshots live beside the source."
    repo.write("AGENTS.md", f"## Learned Workspace Facts\n\n- {short}\n- {long}\n")
    repo.run("sync")
    for old, new in (short, "Builds use Vite."), (long, "Tests use Vitest."):
        propose(ctx, turn(new), new, kind="fact", action="replace", card=cards(ctx)[old].id)
    repo.run("learn")
    assert repo.bullets() == ["Builds use Vite.", long]
    repo.run("cards", "approve", "Vitest")
    assert repo.bullets() == ["Builds use Vite.", "Tests use Vitest."]


def test_a_rejected_card_is_not_relearned_in_other_words(repo, ctx):
    repo.run("cards", "add", "Squash commits.")
    repo.run("cards", "reject", "Squash")
    rejected = cards(ctx)["Squash commits."].id
    for action in "reinforce", "reword", "replace":
        propose(ctx, turn("one commit per PR", at=time.time() - 60), "One commit per PR.", action=action, card=rejected)
    assert "live" not in states(ctx).values()


def test_a_mass_retirement_is_refused(ctx):
    for word in "alder", "birch", "cedar", "elm":
        propose(ctx, turn(f"prune the {word}"), f"Prune the {word}.")
    excerpt = turn("forget all that")
    fields = {"excerpt": excerpt.id, "quote": excerpt.text, "text": "", "kind": "fact", "action": "retire"}
    proposals = [Proposal(card=card.id, **fields) for card in cards(ctx).values()]
    assert len(absorb(ctx, Actor("anthropic"), [excerpt], proposals).notes) == 4
    assert set(states(ctx).values()) == {"live"}


def test_a_path_scope_must_have_been_seen_and_is_named_in_the_bullet(ctx):
    propose(ctx, turn("use hooks here", files=("apps/web/a.tsx",)), "Use hooks.", paths=("apps/web/**", "apps/api/**"))
    assert cards(ctx)["In `apps/web`: Use hooks."].paths == ("apps/web/**",)
