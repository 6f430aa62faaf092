"""Trying a prompt. It comes by POST and is kept in memory, so that it is in no address, history or log."""

from starlette.responses import RedirectResponse, Response

from updater.app.report import recall
from updater.console.visit import Visit


def send(visit: Visit) -> Response:
    return RedirectResponse(visit.link("prompt", tried=visit.launch.prompts.keep(visit.text("prompt"))), 303)


def show(visit: Visit) -> Response:
    prompt = visit.launch.prompts.items.get(visit.text("tried"), "")
    preview = recall.preview(visit.ctx, prompt) if prompt.strip() else None
    return visit.page("prompt", prompt=prompt, preview=preview, as_typed=recall.as_typed(prompt))


ROUTES = {("GET", "prompt"): show, ("POST", "prompt"): send}
