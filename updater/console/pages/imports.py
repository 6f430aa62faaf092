"""Import: scan, merge, stage, then review side by side and apply."""

import os

from starlette.responses import RedirectResponse, Response

from updater.app.curate import decisions
from updater.app.report import activity, browse
from updater.app.transfer.import_job import Sitting
from updater.app.transfer.merge import NOT_MODELS
from updater.cards import queries
from updater.console.visit import Notice, Visit
from updater.errors import LearnmdError
from updater.units import counted
from updater.workspace.settings import BACKENDS

_STAGED = browse.CardFilter(status="candidate", origin="imported")


def show(visit: Visit) -> Response:
    ctx = visit.ctx
    if sitting := visit.launch.imports.get(ctx.workspace):
        models = [name for name in BACKENDS if name not in NOT_MODELS]
        # Read first: a merge that ends while the page is drawn must not leave it showing half of each state.
        merging = sitting.is_merging
        return visit.page("import_scan", sitting=sitting, merging=merging, pending=sitting.pending(ctx), models=models)
    page = browse.find_cards(ctx, _STAGED, visit.number("page", 1))
    staged = [
        {"card": card, "rival": decisions.rival_of(ctx, card), "seal": decisions.seal(ctx, card)}
        | {"sources": queries.evidence_of(ctx.store, card.id)}
        for card in page.items
    ]
    return visit.page("import", page=page, staged=staged, undoable=activity.last_answer(ctx))


def scan(visit: Visit) -> Response:
    lines = filter(None, map(str.strip, visit.text("paths").splitlines()))
    paths = [os.path.join(visit.ctx.checkout.root, os.path.expanduser(line)) for line in lines]
    if not paths:
        raise LearnmdError("No path was given; name a repository or a file on each line.")
    if visit.ctx.workspace in visit.launch.imports:
        raise LearnmdError("Another scan is open; stage or discard it first.")
    visit.launch.imports[visit.ctx.workspace] = Sitting(visit.ctx, paths)
    return _onward(visit)


def estimate(visit: Visit) -> Response:
    _sitting(visit).estimate(visit.ctx, visit.text("backend"))
    return _onward(visit)


def merge(visit: Visit) -> Response:
    _sitting(visit).start_merge(visit.ctx, visit.text("backend"))
    return _onward(visit)


def progress(visit: Visit) -> Response:
    sitting = visit.launch.imports.get(visit.ctx.workspace)
    return visit.page("import_progress", sitting=sitting) if sitting and sitting.is_merging else Response(None, 204)


def stage(visit: Visit) -> Response:
    staging = _sitting(visit).stage(visit.ctx)
    visit.launch.imports.pop(visit.ctx.workspace, None)
    left_out = f", and left out {counted(staging.duplicates, 'duplicate')}" if staging.duplicates else ""
    return visit.go(Notice(f"Staged {counted(len(staging.cards), 'card')}{left_out}."))


def discard(visit: Visit) -> Response:
    if _sitting(visit).is_merging:
        raise LearnmdError("The merge is still running; discard the scan when it has finished.")
    visit.launch.imports.pop(visit.ctx.workspace, None)
    return _onward(visit)


def confirm(visit: Visit) -> Response:
    seals = _chosen(visit)
    cards = browse.cards_by_id(visit.ctx, list(seals))
    effect = decisions.effect_of_approving(visit.ctx, list(seals))
    return visit.page("import_apply", cards=cards, seals=seals, effect=effect)


def apply(visit: Visit) -> Response:
    seals = _chosen(visit)
    return visit.changed(f"Applied {counted(len(seals), 'card')}.", decisions.answer_all(visit.ctx, seals, True))


def reject(visit: Visit) -> Response:
    seals = _chosen(visit)
    return visit.changed(f"Rejected {counted(len(seals), 'card')}.", decisions.answer_all(visit.ctx, seals, False))


def _chosen(visit: Visit) -> dict[str, str]:
    """The ticked cards, each with its seal."""
    if seals := dict(str(each).partition(" ")[::2] for each in visit.form.getlist("chosen")):
        return seals
    raise LearnmdError("No card is ticked; tick at least one.")


def _sitting(visit: Visit) -> Sitting:
    sitting = visit.launch.imports.get(visit.ctx.workspace)
    if sitting is None or sitting.id != visit.text("sitting"):
        raise LearnmdError("That scan is no longer open, so nothing was done; look again first.")
    return sitting


def _onward(visit: Visit) -> Response:
    return RedirectResponse(visit.link("import"), 303)


ROUTES = {("GET", "import"): show, ("GET", "import/progress"): progress} | {
    ("POST", f"import/{step.__name__}"): step
    for step in (scan, estimate, merge, stage, discard, confirm, apply, reject)
}
