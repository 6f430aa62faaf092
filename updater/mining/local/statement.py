"""A part of a message that may teach something."""

from dataclasses import dataclass

from updater.cards.model import Kind
from updater.mining.local.forms import Form
from updater.mining.local.languages import Language
from updater.mining.local.passages import Words

# Patterns read no more of a sentence than this, which keeps the work linear in the length of a message.
LONGEST_SENTENCE = 600


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    quote: str
    words: Words
    language: Language
    form: Form
    kind: Kind
    doubted: bool = False  # its wording or setting leaves room for another reading
    embedded: bool = False  # it starts in the middle of a sentence, after more than a reaction
