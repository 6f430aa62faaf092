"""`serve`."""

import contextlib

import click

from updater.cli.output import here, note, say


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, any free port.")
@click.option("--no-open", is_flag=True, help="Print the link without opening a browser.")
def serve(port: int, no_open: bool) -> None:
    """Review cards, activity and settings in a browser.

    Only this machine can connect, and only with the printed link, which ends with the command.
    """
    import threading
    import webbrowser

    from updater.console.server import Console

    console = Console(here().cwd, port)
    say(console.guard.url)
    note("Anyone on this machine who has that link can read and change your cards. Press Ctrl-C to stop.")
    if not no_open:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[console.guard.ticket_url()], daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        console.run()
