"""Offering the line that makes an agent's own file load the guide."""

import sys

import click

from updater.cli.output import note
from updater.workspace.context import Context


def offer_imports(ctx: Context) -> None:
    from updater.app.setup import guide_loading

    if not (missing := guide_loading.missing_imports(ctx)):
        return
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        note(guide_loading.advice(missing))
        return
    note(guide_loading.problem(missing))
    question = f"Add the line `{missing[0].line}` to {'each' if missing[1:] else 'it'}?"
    answer = guide_loading.add_import if click.confirm(question, default=True, err=True) else guide_loading.decline
    for each in missing:
        answer(ctx, each)
