"""Import: scan, merge and stage."""

import os

from starlette.responses import RedirectResponse, Response

from updater.app.transfer.import_job import ImportJob
from updater.app.transfer.merge import NOT_MODELS
from updater.console.memory import Notice
from updater.console.pages import staged
from updater.console.visit import Visit
from updater.errors import LearnmdError
from updater.store.home import short_path
from updater.units import counted
from updater.workspace.settings import BACKENDS


def show(visit: Visit) -> Response:
    ctx = visit.ctx
    if job := visit.launch.imports.get(ctx.workspace):
        models = [name for name in BACKENDS if name not in NOT_MODELS]
        # Read first: a merge that ends while the page is drawn must not leave it showing half of each state.
        merging = job.is_merging
        return visit.page("import_scan", job=job, merging=merging, pending=job.pending(ctx), models=models)
    return staged.show(visit)


def scan(visit: Visit) -> Response:
    lines = filter(None, map(str.strip, visit.text("paths").splitlines()))
    paths = [os.path.normpath(os.path.join(visit.ctx.checkout.root, os.path.expanduser(line))) for line in lines]
    if not paths:
        raise LearnmdError("No path was given; name a repository or a file on each line.")
    if visit.ctx.workspace in visit.launch.imports:
        raise LearnmdError("Another scan is open; stage or discard it first.")
    visit.launch.imports[visit.ctx.workspace] = ImportJob(visit.ctx, paths)
    return _onward(visit)


def estimate(visit: Visit) -> Response:
    _job(visit).estimate(visit.ctx, visit.text("backend"))
    return _onward(visit)


def merge(visit: Visit) -> Response:
    _job(visit).start_merge(visit.ctx, visit.text("backend"))
    return _onward(visit)


def progress(visit: Visit) -> Response:
    job = visit.launch.imports.get(visit.ctx.workspace)
    return visit.page("import_progress", job=job) if job and job.is_merging else Response(None, 204)


def stage(visit: Visit) -> Response:
    staging = (job := _job(visit)).stage(visit.ctx)
    visit.launch.imports.pop(visit.ctx.workspace, None)
    left_out = f", and left out {counted(staging.duplicates, 'duplicate')}" if staging.duplicates else ""
    notice = Notice(f"Staged {counted(len(staging.cards), 'card')}{left_out}.")
    return visit.go(visit.undoable(notice, staging.run, typed=_as_typed(job)))


def discard(visit: Visit) -> Response:
    if (job := _job(visit)).is_merging:
        raise LearnmdError("The merge is still running; discard the scan when it has finished.")
    visit.launch.imports.pop(visit.ctx.workspace, None)
    return visit.go(Notice("Discarded the scan.", typed=_as_typed(job)))


def _job(visit: Visit) -> ImportJob:
    job = visit.launch.imports.get(visit.ctx.workspace)
    if job is None or job.id != visit.text("job"):
        raise LearnmdError("That scan is no longer open, so nothing was done; look again first.")
    return job


def _as_typed(job: ImportJob) -> dict[str, str]:
    return {"paths": "\n".join(map(short_path, job.paths))}


def _onward(visit: Visit) -> Response:
    return RedirectResponse(visit.link("import"), 303)


ROUTES = {("GET", "import"): show, ("GET", "import/progress"): progress} | {
    ("POST", f"import/{step.__name__}"): step for step in (scan, estimate, merge, stage, discard)
}
