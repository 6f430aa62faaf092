"""Asking a model which rules can be checked, and keeping the checks that pass their own examples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from updater.checks import format
from updater.checks.examples import Example, require_passing
from updater.checks.format import Check, CommandCheck, FileCheck, StepCheck
from updater.errors import LearnmdError
from updater.mining.model.answer import parse_as, schema_of
from updater.mining.model.gateway import Request
from updater.mining.model.request import instructions, repository_says
from updater.store.home import checksum

# The reply must fit. It grows with the rules that can be checked, and few of a guide's entries can.
_CARDS_A_CALL, _ENTRIES_A_CARD, _CHARACTERS_A_CALL = 15, 10, 24_000
_MOST_EXAMPLES = 20


@dataclass(frozen=True)
class Rule:
    """A card, or a statement of a guide."""

    text: str
    within: tuple[str, ...] = ()
    card: str = ""
    guide: str = ""
    around: tuple[str, ...] = ()  # in a guide: the heading and the entry before it
    after: str = ""
    outdated: str = ""  # the checksum of the other wording for which its card has checks

    @property
    def key(self) -> str:
        return checksum(f"{self.card} {self.within} {self.outdated} {self.text}")


class _Command(CommandCheck, forbid_unknown_fields=False):
    examples: list[Example] = msgspec.field(default_factory=list)


class _File(FileCheck, forbid_unknown_fields=False):
    examples: list[Example] = msgspec.field(default_factory=list)


class _Step(StepCheck, forbid_unknown_fields=False):
    examples: list[Example] = msgspec.field(default_factory=list)


class _Compiled(msgspec.Struct):
    id: str
    commands: list[_Command] = []
    files: list[_File] = []
    steps: list[_Step] = []


class _Answer(msgspec.Struct):
    rules: list[_Compiled]


def batches(rules: Iterable[Rule]) -> Iterator[dict[str, Rule]]:
    """As many as each call takes, by the ids that the model is given."""
    batch, load = dict[str, Rule](), 0.0
    for rule in rules:
        share = max(1 / _CARDS_A_CALL / (1 if rule.card else _ENTRIES_A_CARD), len(rule.text) / _CHARACTERS_A_CALL)
        if round(load := load + share, 6) > 1:
            yield batch
            batch, load = {}, share
        batch[f"r{len(batch) + 1}"] = rule
    if batch:
        yield batch


def request_for(batch: dict[str, Rule], guides: Sequence[str], history: bool = False) -> Request:
    """The caller has chosen cards that this model may see. `guides` shows what the cards' commands stand for."""
    about = [rule.text for rule in batch.values() if rule.card]
    context = [{"text": text} for text in repository_says(guides, about)] if about else []
    data = {
        "repository_says": [*context, *_guide_entries(batch)],
        "cards": [_entry(name, rule) for name, rule in batch.items() if rule.card],
        "turns": [],
    }
    return Request(instructions("compiling"), data, schema_of(_Answer), frozenset(), history)


def checks_in(text: str) -> dict[str, tuple[list[Check], list[str]]]:
    """By id: the checks that stand, and why each other one was discarded. Raises BadReply."""
    found: dict[str, tuple[list[Check], list[str]]] = {}
    for rule in parse_as(_Answer, text).rules:
        kept, discarded = found.setdefault(rule.id, ([], []))
        offered: list[_Command | _File | _Step] = [*rule.commands, *rule.files, *rule.steps]
        for each in offered[: format.MOST_CHECKS]:
            fields = {name: value for name, value in msgspec.structs.asdict(each).items() if name != "examples"}
            check = type(each).__bases__[0](**fields)
            try:
                format.require_sound([*kept, check])
                require_passing(check, each.examples[:_MOST_EXAMPLES])
                kept.append(check)
            except LearnmdError as error:
                discarded.append(str(error))
    return found


def _entry(name: str, rule: Rule) -> dict[str, Any]:
    return {"id": name, "text": rule.text} | ({"within": rule.within} if rule.within else {})


def _guide_entries(batch: dict[str, Rule]) -> Iterator[dict[str, Any]]:
    said = {line for rule in batch.values() if not rule.card for line in rule.text.split("\n- ")}

    def unsaid(*texts: str) -> Iterator[dict[str, Any]]:
        for text in texts:
            if text and text not in said:
                said.add(text)
                yield {"text": text}

    for name, rule in batch.items():
        if not rule.card:
            yield from unsaid(*rule.around)
            yield _entry(name, rule)
            yield from unsaid(rule.after)
