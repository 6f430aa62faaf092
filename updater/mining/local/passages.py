"""Cutting a message into passages and sentences."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from updater.language.sentences import GOES_ON, STOPS, spans
from updater.language.words import pattern

# A line this long that stops in mid-sentence was wrapped by an editor.
_WRAPPED = 60
# A line this short that stands above a list is its heading, even with no colon.
_LABEL = 30
_PASTED = ("|", "//", "/*", "<", "$ ")
_MARKER = r"\s*(?:[-*+•–]+>?\s+|[・•]|\(?\d{1,2}(?:[.)]\s+|[、）]|\.(?=[^\x00-\x7f])))(?:\[[ x]\] )?"
_LITERAL = r"`[^`\n]{1,200}`|\"[^\"\n]{1,300}\"|“[^“”\n]{1,300}”|「[^「」\n]{1,300}」|«[^«»\n]{1,300}»"
_STOPS = (*STOPS, ".**", "!**", "?**")
_GOES_ON = (*GOES_ON, "vs", "etc", ".")
# Spaces before a stop that a capital follows, and all but the last of a run of wide stops.
_MISLEADING = r" (?=\. +[A-ZА-Я])|[。！？](?=[。！？])"


@dataclass(frozen=True, slots=True)
class Words:
    """A stretch of a message as it was typed, beside the form that patterns read. The two are of one length."""

    typed: str
    plain: str  # lower-case, with the inside of code spans and quotations blanked

    @classmethod
    def of(cls, text: str) -> "Words":
        typed = " ".join(unicodedata.normalize("NFC", text).split())
        typed = pattern(r"(?<![\w/*`])\*\*(\w[^*]{0,200})\*\*(?![\w/*`])").sub(r"\1", typed)
        return cls(typed, _blank(typed).replace("İ", "i").replace("’", "'").lower())

    def __getitem__(self, span: slice) -> "Words":
        return Words(self.typed[span], self.plain[span])

    def __add__(self, other: "Words") -> "Words":
        return Words(self.typed + other.typed, self.plain + other.plain)

    def __len__(self) -> int:
        return len(self.typed)


@dataclass(frozen=True, slots=True)
class Passage:
    """A line or list item, with any lines that it wraps onto."""

    text: str  # verbatim, less its list marker
    role: Literal["plain", "heading", "headed", "pasted"]  # "headed" stands under the last heading


def _blank(text: str) -> str:
    return pattern(_LITERAL).sub(lambda found: found[0][0] + "x" * (len(found[0]) - 2) + found[0][-1], text)


def passages(message: str) -> Iterator[Passage]:
    """What the human wrote, less fenced code and block quotes."""
    headed, under_heading, listed = False, 0, False
    for (text, is_item, after_gap), (_, item_follows, _) in pairwise([*_lines(message), ("", False, False)]):
        if under_heading and not is_item and (after_gap or listed):
            headed = False
        is_label = item_follows and not (is_item or headed) and len(text) <= _LABEL and text[-1].isalpha()
        if text.startswith(_PASTED):
            yield Passage(text, "pasted")
        elif is_label or text.startswith(("# ", "##")) or text.rstrip("*_ ").endswith((":", "：")):
            *before, last = sentences(text)
            yield from (Passage(sentence, "plain") for sentence in before)
            yield Passage(last.lstrip("# "), "heading")
            headed, under_heading, listed = True, 0, False
        else:
            yield Passage(text, "headed" if headed else "plain")
            under_heading, listed = under_heading + 1, is_item


def _lines(message: str) -> Iterator[tuple[str, bool, bool]]:
    """Each logical line, whether it is a list item, and whether a blank line comes before it."""
    lines: list[tuple[int, int, bool, bool]] = []
    fenced, gap, previous = False, False, ""
    for found in re.finditer(r"([^\r\n]*)(?:\r\n|\r|\n|$)", message):
        line = found[1].strip("\ufeff").strip()
        fence = line.startswith(("```", "~~~"))
        fenced ^= fence and line.count("```") < 2
        if fence or fenced or not line or line.startswith(">"):
            gap, previous = True, ""
            continue
        marker = pattern(_MARKER).match(line)
        start = found.start() + found[1].index(line)
        end = start + len(line)
        if previous and not marker and _continues(previous, found[1]):
            lines[-1] = (lines[-1][0], end, *lines[-1][2:])
        else:
            lines.append((start + (marker.end() if marker else 0), end, bool(marker), gap))
        gap, previous = False, line
    return ((message[start:end], is_item, after_gap) for start, end, is_item, after_gap in lines if start < end)


def _continues(previous: str, line: str) -> bool:
    if previous[-1] in ".!?:;。！？：":
        return False
    return previous[-1] in ",，、" or (line.lstrip()[0].islower() and (line[0] == " " or len(previous) >= _WRAPPED))


def sentence_spans(text: str) -> list[tuple[int, int]]:
    masked = pattern(_MISLEADING).sub("x", _blank(text))
    return [(end - len(text[start:end].lstrip()), end) for start, _, end in spans(masked, _STOPS, _GOES_ON)]


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
