"""The block of text that an agent is given."""

from __future__ import annotations

from updater.recall.hit import tokens_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from updater.recall.hit import Hit

_TAG = "learnmd"
_HEADING = "Learned earlier from this user and project; follow what applies:"


class Block:
    """Takes whole lines while they fit both our budget and the agent's own limit."""

    def __init__(self, max_tokens: int, max_characters: int, heading: str = _HEADING) -> None:
        self.lines: list[str] = []
        self.cards: list[Hit] = []
        self._frame = f"<{_TAG}>\n{heading}\n{{}}</{_TAG}>"
        self.spent = tokens_in(self._frame)
        self.tokens = max_tokens - self.spent
        self.characters = max_characters - len(self._frame)

    def add(self, text: str) -> bool:
        line = _line(text)
        tokens = tokens_in(line)
        # Agents written in JavaScript count an emoji as two characters.
        characters = len(line) if line.isascii() else len(line) + sum(each > "\uffff" for each in line)
        if tokens > self.tokens or characters > self.characters:
            return False
        self.lines.append(line)
        self.spent += tokens
        self.tokens -= tokens
        self.characters -= characters
        return True

    def add_card(self, hit: Hit, lead: str = "") -> bool:
        if fits := self.add(lead + _labelled(hit)):
            self.cards.append(hit)
        return fits

    def reserve(self, hit: Hit) -> None:
        """Count a card against the budget without showing it."""
        self.tokens -= tokens_in(_line(_labelled(hit)))

    def limit_to(self, max_tokens: int) -> None:
        """A new budget for the whole block, in which nothing is reserved."""
        self.tokens = max_tokens - self.spent

    def text(self) -> str:
        return self._frame.format("".join(self.lines)) if self.lines else ""


def _labelled(hit: Hit) -> str:
    if not hit.row["paths"] and not hit.row["language"]:
        return hit.text
    from updater.recall.narrowing import label

    return f"(Only for {where}) {hit.text}" if (where := label(hit.row)) else hit.text


def _line(text: str) -> str:
    return f"- {_untagged(text)}".replace("\n", "\n  ") + "\n"


def _untagged(text: str) -> str:
    """With no tag that could open or close our block."""
    if "<" not in text:
        return text
    first, *rest = text.split("<")
    safe = "".join(("‹" if part.lstrip("/ \t\n").lower().startswith(_TAG) else "<") + part for part in rest)
    return first + safe
