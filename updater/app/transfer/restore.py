"""Taking a dump into this store, and bringing this checkout's guides into line with what it changed."""

import dataclasses
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from updater.agents_md import baseline
from updater.app.curate.changes import withdraw_exports
from updater.app.curate.publish import Publication, publish
from updater.app.curate.rescreen import rescreen
from updater.app.curate.sync import catch_up
from updater.app.transfer.card_import import import_cards
from updater.app.transfer.dump import Dump
from updater.app.transfer.placing import is_path, settle_in
from updater.cards import files, queries, runs
from updater.cards.model import Card
from updater.cards.operations import IMPORT, Actor
from updater.errors import LearnmdError
from updater.safety import SCREENED_WITH
from updater.store import locks
from updater.store.home import ensure_home, home_path
from updater.store.whole_file import write_whole
from updater.workspace.context import Context, clear_everywhere


@dataclass(frozen=True)
class CardNews:
    id: str
    text: str
    news: list[str]  # such as "rejected", "private", "reworded"
    was: str  # its wording before, if that has changed


@dataclass(frozen=True)
class Restored:
    cards: int  # how many were added
    already_here: int  # and are as they were
    home_files: int
    unplaced: list[str]  # workspaces that were known by a path, and whose folder has not been found here
    added: list[CardNews]
    changed: list[CardNews]
    quotes: int  # new ones, of cards that were here
    forgotten: int  # left out
    diff: str
    notes: list[str]


def describe(dump: Dump) -> str:
    """What a person should know before agreeing to restore it."""
    live = Counter(entry.card.scope for entry in dump.entries if entry.card.status == "live")
    everywhere = live["global"] + len(dump.home_files)
    cards = f"{live['workspace']:,} live cards in {len(dump.workspaces):,} workspaces, and {everywhere:,} global ones"
    linked = [link.path for workspace in dump.workspaces for link in workspace.links if link.belongs]
    return f"{cards}, with links to the sessions under {', '.join(linked)}" if linked else cards


def restore(ctx: Context, dump: Dump, this_is: str = "") -> Restored:
    """One run. `this_is` is the id that the current workspace had where the dump was made."""
    if this_is and all(workspace.alias != this_is for workspace in dump.workspaces):
        known = ", ".join(workspace.alias for workspace in dump.workspaces) or "none"
        raise LearnmdError(f"The dump has no workspace {this_is}; name one of its own ({known}).")
    store = ctx.store
    with locks.writer_lock(ctx.workspace):
        if baseline.load(ctx):  # hand edits are decisions too. A first look would only adopt the dump's bullets.
            catch_up(ctx)
        with runs.recorded(ctx, "import") as user:
            actor = dataclasses.replace(IMPORT, run=user.run)
            with store.transaction():
                before = _cards(ctx)
                places = {each.id: settle_in(ctx, dump, each, this_is, actor) for each in dump.workspaces}
                tally = import_cards(store, dump, places, actor)
                written = sum(_write_home_file(ctx, name, data) for name, data in dump.home_files.items())
                files.sync_files(ctx)
                if is_news := tally.quotes or _cards(ctx) != before:
                    clear_everywhere(store, SCREENED_WITH)  # the dump may have been made under laxer screens
            # Screening also erases backups, which a dry run may not.
            notes = [rescreen(ctx)] if is_news and not ctx.is_dry_run else []
            after = _cards(ctx) if is_news else before
            kept = {key: card for key, card in before.items() if key not in tally.arrived}
            news = [each for key, card in after.items() if (each := _news(kept.get(key), card)).news]
            added = [each for each in news if each.id in tally.arrived]
            changed = [each for each in news if each.id not in tally.arrived]
            publication = _publish(ctx, user, after, {each.id for each in added}, {each.id for each in changed})
    seen = set(store.column("SELECT workspace FROM checkouts"))
    unplaced = [each.alias for each in dump.workspaces if places[each.id] not in seen and is_path(each.source)]
    same = len(tally.known - {each.id for each in news})
    return Restored(
        *(len(added), same, written, unplaced, added, changed, tally.quotes, tally.forgotten, publication.diff),
        notes=list(filter(None, [*notes, *publication.notes])),
    )


def _cards(ctx: Context) -> dict[str, Card]:
    return {card.id: card for card in queries.select(ctx.store, "origin != 'file'")}


def _news(old: Card | None, new: Card) -> CardNews:
    """What a person would notice."""
    reach = "global" if new.scope == "global" else "private" if new.private else "shared"
    if old is None:
        return CardNews(new.id, new.text, [new.status, reach], "")
    changes = {
        new.status: ("status",),
        reach: ("scope", "private"),
        "reworded": ("text",),
        "moved": ("workspace", "paths", "branch", "language"),
        new.kind: ("kind",),
        "always" if new.always else "when relevant": ("always",),
    }
    news = [word for word, names in changes.items() if any(getattr(old, n) != getattr(new, n) for n in names)]
    return CardNews(new.id, new.text, news, old.text if old.text != new.text else "")


def _publish(ctx: Context, actor: Actor, cards: Mapping[str, Card], added: set[str], changed: set[str]) -> Publication:
    """As a command would. A new card's bullet is left to come by git, unless it takes another's place."""
    if not (added or changed):
        return Publication()
    try:
        catch_up(ctx)
        due = changed | (added & queries.in_guides(ctx).keys())
        due |= {card for card in added if cards[card].replaces in due}
        due = {card for card in due if cards[card].workspace == ctx.workspace}
        for card in due & baseline.held_cards(ctx):
            baseline.release(ctx, card)
        publication = publish(ctx, actor, only=due) if due else Publication()
    except LearnmdError as error:  # the cards are in, and the next run writes the guide
        publication = Publication(notes=[str(error)])
    return dataclasses.replace(publication, notes=[*withdraw_exports(ctx, added | changed), *publication.notes])


def _write_home_file(ctx: Context, name: str, data: bytes) -> bool:
    if os.path.lexists(Path(home_path("cards"), name)):
        return False
    if not ctx.is_dry_run:
        path = Path(ensure_home("cards"), name)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, data, 0o600)
    return True
