"""The block of text that an agent is given."""

from __future__ import annotations

from updater.core.recall import tokens_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.core.recall import Hit

_TAG = "learnmd"
_FRAME = "<learnmd>\nLearned earlier from this user and project; follow what applies:\n{}</learnmd>"


class Block:
    """Takes whole lines while they fit both our budget and the agent's own limit."""

    def __init__(self, max_tokens: int, max_characters: int) -> None:
        self.lines: list[str] = []
        self.cards: list[Hit] = []
        self.tokens = max_tokens - tokens_in(_FRAME)
        self.characters = max_characters - len(_FRAME)

    def add(self, text: str) -> bool:
        line = f"- {_defused(text)}\n"
        tokens = tokens_in(line)
        # Agents written in JavaScript count an emoji as two characters.
        characters = len(line.encode("utf-16-le")) // 2
        if tokens > self.tokens or characters > self.characters:
            return False
        self.lines.append(line)
        self.tokens -= tokens
        self.characters -= characters
        return True

    def add_card(self, hit: Hit) -> bool:
        where = ""
        if hit.row["paths"] or hit.row["language"]:
            from updater.core.narrowing import label

            where = label(hit.row)
        if fits := self.add(f"(Only for {where}) {hit.text}" if where else hit.text):
            self.cards.append(hit)
        return fits

    def text(self) -> str:
        return _FRAME.format("".join(self.lines)) if self.lines else ""


def _defused(text: str) -> str:
    """With no tag that could open or close our block."""
    first, *rest = text.split("<")
    return first + "".join(("‹" if part.lstrip("/ ").lower().startswith(_TAG) else "<") + part for part in rest)
