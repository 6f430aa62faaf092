"""What a session has, and the cards that it gets without a prompt. It needs only the snapshot."""

from __future__ import annotations

from updater.store.home import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.recall.hit import Fields, Hit
    from updater.recall.snapshot import Snapshot
    from updater.workspace.sessions import SessionState

START_TOKENS = 1200
_CARDS_KEPT = 150


class Session:
    def __init__(self, loaded: set[str], given: set[str], room: int) -> None:
        """Checksums of the bullets that its agent read and of the cards that it was given, and the characters left."""
        self.loaded, self.given, self.room = loaded, given, room
        self.spent = 0  # of START_TOKENS
        self.withdrawn: dict[str, str] = {}  # the checksum of each wording that it was told to drop, and the card
        self.delivered: list[Hit] = []

    def reads(self, hit: Hit) -> bool:
        """Whether the agent gets this card from a guide."""
        return hit.wording in self.loaded and hit.wording not in self.withdrawn

    def has(self, hit: Hit) -> bool:
        return hit.checksum in self.given or self.reads(hit)

    def holds_everything(self, snapshot: Snapshot) -> bool:
        """Whether no prompt could bring it another card."""
        if (cards := snapshot.every_card) is None:
            return False
        return all(each in self.given or wording_of(each) in self.loaded for each in cards.values())

    def receive(self, cards: list[Hit], text: str) -> str:
        for card in cards:
            self.given.add(card.checksum)
            self.withdrawn.pop(card.wording, None)
        self.delivered += cards
        self.room -= len(text) + 1 if text else 0
        return text

    def save_in(self, state: SessionState) -> None:
        if self.delivered or self.withdrawn != (state.withdrawn or {}):
            held = state.held_rules() | {hit.wording: hit.id for hit in self.delivered}
            state.hold({wording: card for wording, card in held.items() if wording not in self.withdrawn})
        if self.delivered:
            ids = dict.fromkeys([hit.id for hit in self.delivered] + state.cards.split())
            state.cards, state.unrated = " ".join(list(ids)[:_CARDS_KEPT]), True
        state.given, state.spent, state.withdrawn = " ".join(sorted(self.given)), self.spent, self.withdrawn

    def withdraw(self, wording: str, card: str) -> None:
        self.withdrawn[wording] = card
        self.given = {each for each in self.given if wording_of(each) != wording}


def wording_of(card_checksum: str) -> str:
    """The checksum of the text alone, as a bullet has it."""
    return card_checksum.partition("+")[0]


def is_beyond_files(card: Fields) -> bool:
    """Whether no edit of a file, and no change of branch, can have touched it."""
    return card["placed"] is None and not (card["branch"] or card["source"])


def standing_cards(snapshot: Snapshot, cwd: str, session: Session, at_start: bool) -> str:
    """The always-cards that the session lacks, and then the fillers that fit. At its start, also the bullets that its
    agent does not load, or a word on any that it loads but should not follow. `cwd` is a real path."""
    from updater.recall.packing import Block

    standing, block = snapshot.standing(), Block(START_TOKENS, session.room)
    successors = []
    for card, guide, text, fate, successor in standing["outdated"] if at_start else ():
        if (wording := checksum(text)) in session.loaded and wording not in session.withdrawn:
            if block.add(f'Ignore this {fate} bullet, which {guide} still holds: "{text}"'):
                session.withdraw(wording, card)
            successors.append(successor)
    unread = {each for guide in snapshot.guides_over(cwd) for each in guide[2]} - session.loaded if at_start else ()
    wanted = [card for card in standing["cards"] if card["id"] in successors] + [
        card for card in standing["cards"] if card["always"] or (unread and checksum(card["placed"] or "") in unread)
    ]
    said = set()
    for hit in _applying(snapshot, cwd, wanted):
        if hit.checksum in said or session.reads(hit) or hit.tokens > block.tokens:
            continue
        said.add(hit.checksum)
        if hit.checksum in session.given:  # it keeps its room, or each resume would bring another budget's worth
            block.reserve(hit)
        else:
            block.add_card(hit)
    # Fillers share one budget with all that came before them, but take none from an always-card that comes later.
    block.limit_to(START_TOKENS - session.spent)
    for hit in _applying(snapshot, cwd, standing["fillers"]) if block.tokens > 0 else ():
        if hit.checksum not in said and not session.has(hit):
            said.add(hit.checksum)
            block.add_card(hit)
    session.spent += block.spent if block.lines else 0
    return session.receive(block.cards, block.text())


def _applying(snapshot: Snapshot, cwd: str, cards: list[Fields]) -> list[Hit]:
    from updater.recall.hit import Hit

    rivals = snapshot.standing()["rivals"]
    if snapshot.is_behind:
        cards = list(filter(is_beyond_files, cards))
    if any(card["paths"] or card["language"] for card in cards + rivals):
        from updater.recall.precedence import applying
        from updater.recall.work import Work

        cards = applying(Work(snapshot.checkout.root, cwd, None, snapshot.globs), cards, rivals)
    return list(map(Hit, cards))
