"""`learnmd resolve`: settle merge conflicts in the learned sections."""

import os

import click

from updater.cli.output import note, say

_FILE = click.Path(exists=True, dir_okay=False)


@click.command("resolve")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=_FILE)
@click.option(
    "--driver",
    type=(_FILE, _FILE, _FILE, click.IntRange(1)),
    metavar="BASE OURS THEIRS SIZE",
    help="Run as git's merge driver, which passes these as %O %A %B %L.",
)
def resolve(files: tuple[str, ...], driver: tuple[str, str, str, int] | None) -> None:
    """Settle merge conflicts in the learned sections.

    Keeps the bullets that either side added, and each side's deletions and rewordings. Other conflicts stay, and so
    does a bullet that the sides changed in different ways; the exit status is then 1. Nothing is staged. FILE defaults
    to every conflicted Markdown file of the checkout that has learned sections.
    """
    from updater.app.curate.resolve import drive, resolve_checkout, resolve_files

    if driver and files:
        raise click.UsageError("--driver takes no FILE.")
    report = drive(*driver) if driver else resolve_files(files) if files else resolve_checkout(os.getcwd())
    for name in report.settled:
        say(f"{name} has no conflict left. Look it over, then `git add` it.")
    for line in (*report.notes, *report.left):
        note(line)
    if report.left:
        raise click.exceptions.Exit(1)
    if not (driver or report.settled):
        say("There is no conflict to settle.")
