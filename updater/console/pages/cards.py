"""Cards: the list, one card, and the changes to it."""

from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from updater.app.curate import changes, feedback, lookup, reach, revert
from updater.app.curate.outcome import Outcome
from updater.app.report import browse, stats
from updater.cards import queries
from updater.cards.feedback import VERDICTS, Vote, vote_on
from updater.cards.model import KINDS, STATUSES, Card
from updater.console.visit import Visit
from updater.units import quoted
from updater.workspace.context import Context

_FILTERS = {"status": STATUSES, "kind": KINDS, "reach": tuple(browse.REACHES), "verdict": VERDICTS, "flag": ("stale",)}
_REACHES: dict[changes.Reach, str] = {"share": "Shared", "private": "Made private", "global": "Made global"}
_VOTES: dict[Vote, str] = {"up": "Marked as helpful", "down": "Marked as noise"}


def search(visit: Visit) -> Response:
    chosen = {name: visit.choice(name, ("", *values)) for name, values in _FILTERS.items()}
    wanted = browse.CardFilter(words=visit.text("q"), **chosen)
    page = browse.find_cards(visit.ctx, wanted, visit.number("page", 1))
    return visit.page(
        "cards",
        page=page,
        filters=_FILTERS,
        filtered=wanted != browse.CardFilter(),
        quotes=browse.quotes_with(visit.ctx, page.items, wanted.words),
        written=queries.in_guides(visit.ctx),
        verdicts=stats.verdicts(visit.ctx, [card.id for card in page.items]),
    )


def show(visit: Visit) -> Response:
    ctx, name = visit.ctx, visit.text("card")
    for card in browse.cards_by_id(ctx, [name]):
        use, is_own = stats.verdicts(ctx, [card.id]).get(card.id), card.workspace == ctx.workspace
        return visit.page("card", card=lookup.explain(ctx, card), use=use, is_own=is_own)
    if queries.select(ctx.store, "id = ? AND guide != '' AND workspace = ?", name, ctx.workspace):
        return RedirectResponse(f"{visit.link('checks')}#{name}", 303)
    raise HTTPException(404, "This workspace has no such card")


def add(visit: Visit) -> Response:
    at_top = Context(visit.ctx.store, visit.ctx.checkout.root)  # or the folder of `serve` would narrow the rule
    outcome = changes.add(
        at_top,
        visit.text("text"),
        kind=visit.choice("kind", KINDS),
        reach=visit.choice("reach", _REACHES) if visit.text("reach") else None,
        always=visit.text("applies") != "when relevant",
    )
    added = [card for card in outcome.cards if card.status in ("live", "candidate")]
    if not added:
        headline = f"{quoted(visit.text('text'))} is a rule already, and keeps its kind and when it is given."
        return visit.changed(headline, outcome, to=visit.link("cards", status="live"))
    return visit.changed(f"Added {quoted(added[0].text)}", outcome, added[0], visit.link(f"cards/{added[0].id}"))


def edit(visit: Visit) -> Response:
    outcome = changes.edit(visit.ctx, visit.text("card"), visit.text("text"), visit.number("revision"))
    card = _card(visit)
    return visit.changed(f"Saved {quoted(card.text)}", outcome, card)


def go_back(visit: Visit) -> Response:
    outcome = revert.revert(visit.ctx, visit.text("card"), visit.number("event"), visit.number("revision"))
    return _report(visit, "Reverted", outcome)


def move(visit: Visit) -> Response:
    chosen = visit.choice("reach", _REACHES)
    return _report(visit, _REACHES[chosen], reach.move(visit.ctx, visit.text("card"), chosen, visit.number("revision")))


def set_status(visit: Visit) -> Response:
    names, revision = [visit.text("card")], visit.number("revision")
    if visit.choice("fate", ("retire", "restore")) == "retire":
        return _report(visit, "Retired", changes.retire(visit.ctx, names, revision=revision))
    outcome = changes.restore(visit.ctx, names, revision, swap=False)
    if (card := _card(visit)).status == "candidate":
        return visit.changed(f"Asked to restore {quoted(card.text)}", outcome, card, visit.link("review", card=card.id))
    return _report(visit, "Restored", outcome)


def vote(visit: Visit) -> Response:
    direction, card = visit.choice("vote", _VOTES), _card(visit)
    before = vote_on(visit.ctx, card.id)
    feedback.vote(visit.ctx, [card.id], direction)
    return visit.did(f"{_VOTES[direction]}: {quoted(card.text)}", lambda ctx: feedback.vote(ctx, [card.id], before))


def _card(visit: Visit) -> Card:
    """As it is now. One that a change has just taken out of this workspace's view is still found."""
    return queries.get(visit.ctx.store, visit.text("card"))


def _report(visit: Visit, done: str, outcome: Outcome) -> Response:
    card = _card(visit)
    copies = (each for each in outcome.cards if each.text == card.text and each.workspace == visit.ctx.workspace)
    card = card if card.workspace == visit.ctx.workspace else next(copies, card)
    is_in_view = browse.cards_by_id(visit.ctx, [card.id])
    return visit.changed(
        f"{done}: {quoted(card.text)}", outcome, card, visit.link(f"cards/{card.id}" if is_in_view else "cards")
    )


ROUTES = {
    ("GET", "cards"): search,
    ("POST", "cards"): add,
    ("GET", "cards/{card}"): show,
    ("POST", "cards/{card}/edit"): edit,
    ("POST", "cards/{card}/revert"): go_back,
    ("POST", "cards/{card}/reach"): move,
    ("POST", "cards/{card}/status"): set_status,
    ("POST", "cards/{card}/vote"): vote,
}
