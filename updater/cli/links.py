"""`link` and `unlink`."""

import dataclasses

import click

from updater.cli.output import field, here, json_option, note, print_json, say
from updater.units import counted


@click.command()
@click.argument("path", required=False, type=click.Path(readable=False))
@json_option
def link(path: str | None, as_json: bool) -> None:
    """Count the sessions recorded under a folder as this workspace's.

    PATH need not exist any more. With no PATH, lists the links, the lost folders that learnmd has claimed on evidence,
    and those that may belong here but are unproven.
    """
    from updater.app.learn.linking import set_link

    if path is None:
        _list(as_json)
        return
    done = set_link(here(), path, True, note)
    if as_json:
        print_json(dataclasses.asdict(done))
        return
    found = f"{counted(done.sessions, 'session')}; run `learnmd learn`" if done.sessions else "no session so far"
    say(f"Linked {done.path}: {found}.")
    if done.taken_from:
        note(f"It is no longer linked to {done.taken_from}.")


@click.command()
@click.argument("path", type=click.Path(readable=False))
@json_option
def unlink(path: str, as_json: bool) -> None:
    """Keep the sessions recorded under a folder out of this workspace.

    This overrides a claim, and takes the folder's waiting excerpts off the queue. Cards that were already learned stay.
    Of several links that cover a folder, the longest wins.
    """
    from updater.app.learn.linking import set_link

    done = set_link(here(), path, False, note)
    if as_json:
        print_json(dataclasses.asdict(done))
    elif done.withdrawn:
        say(f"Unlinked {done.path}, and took {counted(done.withdrawn, 'excerpt')} off the queue.")
    else:
        say(f"Unlinked {done.path}.")


def _list(as_json: bool) -> None:
    from updater.app.learn.linking import overview

    found = overview(here(), note)
    if as_json:
        print_json(found)
        return
    for each in found["links"]:
        field("Linked" if each["belongs"] else "Unlinked", each["path"])
    for kind in "claimed", "unproven", "earlier":
        for each in found[kind]:
            field(kind.capitalize(), f"{each['path']} ({counted(each['sessions'], 'session')})")
    if not any(found.values()):
        say("No folder is linked, and no lost folder may belong here.")
