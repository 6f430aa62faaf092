"""Hand edits that were none. A guide that one machine wrote looks edited to the other, once that has pulled it.

Such an echo is dated later than the change that it repeats, and may misread it: a bullet that was made private
looks deleted. Pure.
"""

from collections import defaultdict
from collections.abc import Sequence

from updater.app.transfer.dump import Entry
from updater.cards.operations import HAND_EDIT
from updater.cards.queries import Event
from updater.cards.wording import fingerprint

_TAKEN_OUT = ("deleted", "taken_out")


class Machine:
    """One store's cards, as far as they explain what the other saw in its guides."""

    def __init__(self, entries: Sequence[Entry], last_write: float) -> None:
        self.last_write = last_write
        self.successors: dict[str, list[str]] = defaultdict(list)  # their wordings, by the card replaced
        self.adopted: dict[tuple[int | None, str], str] = {}  # bullets that nobody has done anything about
        for entry in entries:
            card = entry.card
            self.successors[card.replaces] += entry.wordings
            if card.origin == "adopted" and not (entry.evidence or any(entry.decided.values())):
                self.adopted[card.workspace, fingerprint(card.text)] = card.id

    def copy_of(self, other: Entry) -> str:
        """The card that this machine made of the other's bullet, taking it for a new one."""
        return self.adopted.get((other.card.workspace, fingerprint(other.card.text)), "")


def echoes(seen: Entry, seer: Machine, written: Entry, writer: Machine) -> list[str]:
    """The aspects in which one side's card only repeats what the other side did to its bullet."""
    found = []
    if (edit := _last_hand_edit(seen, "text")) and _is_their_wording(seen, edit, written, writer):
        found.append("text")
    if seen.card.reason in _TAKEN_OUT and (loss := _last_hand_edit(seen, "status")):
        was_reworded = seer.copy_of(written) and fingerprint(written.card.text) not in seen.wordings
        if was_reworded or _is_their_removal(seen, loss, written, writer):
            found.append("status")
    return found


def _last_hand_edit(entry: Entry, field: str) -> Event | None:
    last = next((event for event in reversed(entry.history) if field in event.before), None)
    return last if last and last.actor == HAND_EDIT.name else None


def _is_their_wording(seen: Entry, edit: Event, written: Entry, writer: Machine) -> bool:
    """Going back to a wording that the bullet had here before is a choice."""
    wording = fingerprint(edit.after["text"])
    if any(fingerprint(event.before["text"]) == wording for event in seen.history if "text" in event.before):
        return False
    is_outdated = wording in written.wordings and fingerprint(written.card.text) not in seen.wordings
    return is_outdated or wording in writer.successors[written.card.id]


def _is_their_removal(seen: Entry, loss: Event, written: Entry, writer: Machine) -> bool:
    if not written.published or written.card.is_withheld or written.card.reason == seen.card.reason:
        return False
    # A commit's time is whole seconds. A file that was saved here after their last write is not their doing.
    lost_at = float(loss.after.get("said_at", 0))
    if not lost_at.is_integer() and lost_at > writer.last_write:
        return False
    _, text, since = written.published
    hidden = [e.at for e in written.history if e.after.get("private") or e.after.get("scope") == "global"]
    known = [e.at for e in seen.history if e.at < loss.at and (e.action == "added" or _moves_bullet(e))]
    return any(max(known, default=0) < at <= loss.at for at in (hidden if text else [since]))


def _moves_bullet(event: Event) -> bool:
    return not event.before.keys().isdisjoint(("status", "private", "scope"))
