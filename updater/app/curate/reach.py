"""Where a card applies: shared with the team, private, or in every workspace."""

from collections.abc import Iterator

from updater.app.curate.changes import Reach, Step, change, made_live, reach_fields
from updater.app.curate.lookup import find_card
from updater.app.curate.opposites import Admission, admitting
from updater.app.curate.outcome import Outcome
from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import Add, Change
from updater.errors import LearnmdError
from updater.workspace.context import Context

_COPIED = ("text", "kind", "always", "branch", "language", "paths", "cues", "triggers", "key")


def move(ctx: Context, name: str, reach: Reach, revision: int | None = None) -> Outcome:
    return change(ctx, reach, lambda: moving(ctx, find_card(ctx, name), reach, revision))


def moving(ctx: Context, card: Card, reach: Reach, revision: int | None = None) -> Iterator[Step]:
    if card.origin == "file":
        raise LearnmdError(f"Card {card.id} comes from {card.source}; move that file instead.")
    fields, action = reach_fields(card, reach), "shared" if reach == "share" else f"made {reach}"
    if reach == "global" or card.workspace == ctx.workspace:
        yield Admission(card.id, fields, action, revision)
        return
    # A global card from another workspace is not taken away from there, nor put in that team's file.
    if card.status != "live":
        raise LearnmdError(f"Card {card.id} is not live but {card.status}; approve or restore it first.")
    yield Change(card.id, fields if reach == "private" else {}, action, revision)
    overridden = card.id if reach == "share" else ""
    same = "scope = 'workspace' AND origin != 'file' AND (text, branch, language, paths) = (?3, ?4, ?5, ?6)"
    if twins := queries.known_cards(ctx, same, card.text, card.branch, card.language, "\n".join(card.paths)):
        twin = min(twins, key=lambda each: each.status != "live")
        yield admitting(made_live(twin, action, **reach_fields(twin, reach), replaces=overridden))
    else:
        fields |= {name: getattr(card, name) for name in _COPIED} | {"origin": "user", "kept_here": True}
        yield Add(copy := Card(workspace=ctx.workspace, status="candidate", **fields))
        yield admitting(made_live(copy, action, replaces=overridden))
    stays = "where it came from, in private" if reach == "private" else "in every other workspace"
    yield f"This workspace has its own copy now, and the rule still applies {stays}."
