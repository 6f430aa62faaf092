"""What a session holds, and the always-cards that it lacks. It needs only the snapshot."""

from __future__ import annotations

from updater.store.home import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.recall.hit import Fields, Hit
    from updater.recall.snapshot import Snapshot

START_TOKENS = 1200


class Session:
    def __init__(self, loaded: set[str], given: set[str], room: int) -> None:
        """Checksums of the bullets that its agent read and of the cards that it was given, and the characters left."""
        self.loaded, self.given, self.room = loaded, given, room
        self.delivered: list[Hit] = []

    def reads(self, hit: Hit) -> bool:
        """Whether the agent gets this card from a guide."""
        return checksum(hit.text) in self.loaded

    def holds_everything(self, snapshot: Snapshot) -> bool:
        """Whether no prompt could bring it another card."""
        if (cards := snapshot.every_card) is None:
            return False
        return all(as_bullet in self.loaded or as_card in self.given for as_bullet, as_card in cards)

    def receive(self, cards: list[Hit], text: str) -> str:
        self.given.update([card.checksum for card in cards])
        self.delivered += cards
        self.room -= len(text) + 1 if text else 0
        return text


def is_beyond_files(card: Fields) -> bool:
    """Whether no edit of a file, and no change of branch, can have touched it."""
    return card["placed"] is None and not (card["branch"] or card["source"])


def always_cards(snapshot: Snapshot, cwd: str, session: Session, at_start: bool) -> str:
    """Those that the session lacks. At its start, also the bullets that its agent does not load, or a word on any
    that it loads but should not follow. `cwd` is a real path."""
    from updater.recall.hit import Hit
    from updater.recall.packing import Block

    standing, block = snapshot.standing(), Block(START_TOKENS, session.room)
    successors = []
    for guide, text, fate, successor in standing["outdated"] if at_start else ():
        if checksum(text) in session.loaded:
            block.add(f'Ignore this {fate} bullet, which {guide} still holds: "{text}"')
            successors.append(successor)
    unread = {each for _, _, said in snapshot.guides_over(cwd) for each in said} - session.loaded if at_start else ()
    wanted = [card for card in standing["cards"] if card["id"] in successors] + [
        card for card in standing["cards"] if card["always"] or (unread and checksum(card["placed"] or "") in unread)
    ]
    if snapshot.is_behind:
        wanted = list(filter(is_beyond_files, wanted))
    if any(card["paths"] or card["language"] for card in wanted + standing["rivals"]):
        from updater.recall.precedence import applying
        from updater.recall.work import Work

        wanted = applying(Work(snapshot.checkout.root, cwd, None, snapshot.globs), wanted, standing["rivals"])
    said = set()
    for hit in map(Hit, wanted):
        if hit.checksum in said or session.reads(hit) or hit.tokens > block.tokens:
            continue
        said.add(hit.checksum)
        if hit.checksum in session.given:  # it keeps its room, or each resume would bring another budget's worth
            block.reserve(hit)
        else:
            block.add_card(hit)
    return session.receive(block.cards, block.text())
