"""Cards: the list, one card, the changes to it, and the prompt preview."""

from collections.abc import Callable

from starlette.exceptions import HTTPException
from starlette.responses import Response

from updater.app.curate import changes, feedback, lookup
from updater.app.curate.outcome import Outcome
from updater.app.report import browse, recall, stats
from updater.cards import queries
from updater.cards.feedback import VERDICTS, Vote
from updater.cards.model import KINDS, STATUSES
from updater.console.visit import Notice, Visit

_FILTERS = {"status": STATUSES, "kind": KINDS, "reach": tuple(browse.REACHES), "verdict": VERDICTS}
_REACHES: dict[changes.Reach, str] = {"share": "Shared.", "private": "Made private.", "global": "Made global."}
_VOTES: dict[Vote, str] = {"up": "Marked as helpful.", "down": "Marked as noise."}
_FATES: dict[str, tuple[Callable[..., Outcome], str]] = {
    "retire": (changes.retire, "Retired."),
    "restore": (changes.restore, "Restored."),
}


def search(visit: Visit) -> Response:
    chosen = {name: visit.choice(name, ("", *values)) for name, values in _FILTERS.items()}
    wanted = browse.CardFilter(words=visit.text("q"), **chosen)
    page = browse.find_cards(visit.ctx, wanted, visit.number("page", 1))
    return visit.page(
        "cards",
        page=page,
        filters=_FILTERS,
        filtered=wanted != browse.CardFilter(),
        written=queries.in_guides(visit.ctx),
        verdicts=stats.verdicts(visit.ctx, [card.id for card in page.items]),
    )


def show(visit: Visit) -> Response:
    for card in browse.cards_by_id(visit.ctx, [visit.text("card")]):
        use = stats.verdicts(visit.ctx, [card.id]).get(card.id)
        return visit.page("card", card=lookup.explain(visit.ctx, card), use=use)
    raise HTTPException(404, "This workspace has no such card")


def edit(visit: Visit) -> Response:
    outcome = changes.edit(visit.ctx, visit.text("card"), visit.text("text"), visit.number("revision"))
    return visit.changed("Saved.", outcome)


def revert(visit: Visit) -> Response:
    outcome = changes.revert(visit.ctx, visit.text("card"), visit.number("event"), visit.number("revision"))
    return visit.changed("Reverted.", outcome)


def move(visit: Visit) -> Response:
    reach = visit.choice("reach", _REACHES)
    return visit.changed(_REACHES[reach], changes.move(visit.ctx, visit.text("card"), reach, visit.number("revision")))


def set_status(visit: Visit) -> Response:
    change, headline = _FATES[visit.choice("fate", _FATES)]
    return visit.changed(headline, change(visit.ctx, [visit.text("card")], revision=visit.number("revision")))


def vote(visit: Visit) -> Response:
    direction = visit.choice("vote", _VOTES)
    feedback.vote(visit.ctx, [visit.text("card")], direction)
    return visit.go(Notice(_VOTES[direction]))


def try_prompt(visit: Visit) -> Response:
    """The prompt comes by POST and goes back in the answer, so that it is in no URL, history or log."""
    prompt = visit.text("prompt") if visit.request.method == "POST" else ""
    return visit.page("prompt", prompt=prompt, preview=recall.preview(visit.ctx, prompt) if prompt.strip() else None)


ROUTES = {
    ("GET", "cards"): search,
    ("GET", "cards/{card}"): show,
    ("POST", "cards/{card}/edit"): edit,
    ("POST", "cards/{card}/revert"): revert,
    ("POST", "cards/{card}/reach"): move,
    ("POST", "cards/{card}/status"): set_status,
    ("POST", "cards/{card}/vote"): vote,
    ("GET", "prompt"): try_prompt,
    ("POST", "prompt"): try_prompt,
}
