"""`watch` and `index`."""

import contextlib
import signal
import threading

import click

from updater.cli.output import here, json_option, print_json, say


@click.command()
def watch() -> None:
    """Learn automatically from agents that have no hooks.

    It runs until you stop it, with the same cadence, caps and `autolearn` switch as the hooks.
    """
    from updater.app.learn import watch as use_case

    # Like Ctrl+C, so that a model call under way is ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        use_case.watch(here(), say, threading.Event())


@click.command()
@json_option
def index(as_json: bool) -> None:
    """List the transcripts that have been read."""
    from updater.app.learn.moving_over import export_index

    exported = export_index(here())
    if as_json:
        print_json(exported)
    else:
        say("\n".join(exported["transcripts"]) or "No transcript has been read yet; run `learnmd learn`.")
