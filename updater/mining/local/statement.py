"""The parts of a message: those that may teach something, and the rest."""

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
    doubted: bool = False  # its own wording leaves room for another reading
    voiced: bool = False  # it is in the speaker's own voice: "please", "from now on", "I", "we"


@dataclass(frozen=True, slots=True)
class Remark:
    """A sentence, or the start or end of one, that is no statement."""

    plain: str
    language: Language
    introduces: bool = False  # it is a label or a heading, and not one that announces rules
    objects: bool = False  # it is the "No," or "Actually" that opens a statement


Part = Statement | Remark
