"""Scoring the prompt hook's choices against a labelled file."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from updater.app.report.recall import searched
from updater.cards.model import Card
from updater.cards.operations import CARD_FILE, Add, apply
from updater.errors import LearnmdError
from updater.store.database import Store
from updater.workspace.context import Context

MAX_BYTES = 32 * 1024 * 1024


class LabelledCard(msgspec.Struct):
    id: str
    text: str
    cues: tuple[str, ...] = ()


class LabelledPrompt(msgspec.Struct):
    text: str
    relevant: list[str]  # cards that it needs
    acceptable: list[str] = []  # cards that do no harm


class Labelled(msgspec.Struct):
    prompts: list[LabelledPrompt]
    cards: list[LabelledCard] | None = None  # without them, the labels name this workspace's cards


@dataclass(frozen=True)
class Mistake:
    file: str
    prompt: str
    missed: list[str]
    wrong: list[str]


@dataclass
class Tally:
    prompts: int = 0
    injected: int = 0
    useful: int = 0
    needed: int = 0
    found: int = 0
    mistakes: list[Mistake] = field(default_factory=list)

    @property
    def precision(self) -> float | None:
        return self.useful / self.injected if self.injected else None

    @property
    def recall(self) -> float | None:
        return self.found / self.needed if self.needed else None


def evaluate(ctx: Context, paths: list[Path], cues: bool = True) -> Tally:
    """Each file's cards go into a store of their own, so the user's is left as it was."""
    tally = Tally()
    for path in paths:
        labelled = _read(path)
        if labelled.cards is None:
            if not cues:
                raise LearnmdError(f"{path} has no cards to take the cues from; add them, or drop --no-cues.")
            _score(ctx, path, labelled, tally)
            continue
        store = Store("")
        try:
            with tempfile.TemporaryDirectory() as folder:
                scratch = Context(store, folder)
            scratch.settings = ctx.settings
            cards = [
                Card(id=card.id, workspace=scratch.workspace, text=card.text, kind="fact", cues=card.cues * cues)
                for card in labelled.cards
            ]
            apply(store, map(Add, cards), CARD_FILE)
            _score(scratch, path, labelled, tally)
        finally:
            store.close()
    return tally


def _read(path: Path) -> Labelled:
    if path.stat().st_size > MAX_BYTES:
        raise LearnmdError(f"{path} is over {MAX_BYTES // 2**20} MiB; split it.")
    try:
        labelled = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Labelled)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise LearnmdError(f"{path} is not a labelled file ({error}); see `learnmd eval --help`.") from None
    if labelled.cards and len({card.id for card in labelled.cards}) < len(labelled.cards):
        raise LearnmdError(f"{path} gives two cards one id; give each its own.")
    return labelled


def _score(ctx: Context, path: Path, labelled: Labelled, tally: Tally) -> None:
    known = set(ctx.store.column("SELECT id FROM cards"))
    for prompt in labelled.prompts:
        needed, harmless = set(prompt.relevant), {*prompt.relevant, *prompt.acceptable}
        if unknown := harmless - known:
            raise LearnmdError(f"{path} names card {min(unknown)}, which does not exist; fix that label.")
        seen = searched(ctx, prompt.text)
        if seen.notes:  # the figures would not be those of the settings in force
            raise LearnmdError(seen.notes[0])
        got = {hit.id for hit in seen.hits if not hit.withheld}
        # A card that the agent reads in AGENTS.md is not one that the hook missed.
        needed -= {hit.id for hit in seen.hits if hit.row["placed"] == hit.text}
        tally.prompts += 1
        tally.injected += len(got)
        tally.useful += len(got & harmless)
        tally.needed += len(needed)
        tally.found += len(got & needed)
        if got - harmless or needed - got:
            tally.mistakes.append(Mistake(str(path), prompt.text, sorted(needed - got), sorted(got - harmless)))
