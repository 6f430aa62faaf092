"""The numbered list that each session was last shown, which its numbers refer to."""

import json
import re
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from updater import agents
from updater.app.curate.questions import Topic
from updater.errors import LearnmdError
from updater.units import DAY
from updater.workspace.context import Context

Purpose = Literal["review", "forget", "save", "undo", "look"]  # what a yes does; nothing, for `look`

_STATE = "lists shown in chats"
_SPAN = r"#?(\d{1,4})(?: ?[-–] ?(\d{1,4}))?"
_NUMBERS = re.compile(rf"{_SPAN}(?:(?: ?[,&] ?| |,? and ){_SPAN})*")


@dataclass(frozen=True)
class Chat:
    """One session of one agent."""

    ctx: Context
    agent: str
    session: str

    def command(self, words: str = "", name: str = "learn") -> str:
        """As it is typed in this agent, for a hint."""
        return f"`{agents.sigil(self.agent)}{f'{name} {words}'.strip()}`"

    @property
    def may_quote(self) -> bool:
        """A quote may have been said to another vendor, so no model may read it here."""
        hooks = agents.hooks(self.agent)
        return hooks is not None and not hooks.model_reads_answers


@dataclass(frozen=True)
class Choice:
    purpose: Purpose
    card: str = ""
    version: str = ""  # of the card as it was shown; for `undo`, the run
    topic: Topic = "candidate"  # for `review`
    text: str = ""  # for `save`


def remember(chat: Chat, choices: Sequence[Choice]) -> None:
    """In place of the session's last list. Lists lapse, so that text which nobody chose to save does not pile up."""
    with chat.ctx.store.transaction():
        lists = _lists(chat.ctx) | {_key(chat): {"at": time.time(), "choices": list(map(asdict, choices))}}
        chat.ctx.set_state(_STATE, json.dumps({key: each for key, each in lists.items() if each["choices"]}))


def chosen(chat: Chat, numbers: str) -> list[Choice]:
    """For "1 3", "1,3", "1 and 3" or "1-3". A list of one needs no number."""
    choices = [Choice(**each) for each in _lists(chat.ctx).get(_key(chat), {}).get("choices", [])]
    if not choices:
        raise LearnmdError(f"Nothing changed: this session has no numbered list; see {chat.command('review')}.")
    if numbers == "all" or (not numbers and len(choices) == 1):
        return choices
    spans = [(int(first), int(last or first)) for first, last in re.findall(_SPAN, numbers)]
    if not (_NUMBERS.fullmatch(numbers) and all(1 <= first <= last <= len(choices) for first, last in spans)):
        valid = "the number 1" if len(choices) == 1 else f"numbers from 1 to {len(choices)}"
        raise LearnmdError(f"Nothing changed: give only {valid}, as in the list that you were last shown.")
    return [choices[number - 1] for number in sorted({n for first, last in spans for n in range(first, last + 1)})]


def is_numbers(text: str) -> bool:
    """Of a list, which is never long. "8080" describes a rule."""
    return bool(_NUMBERS.fullmatch(text)) and not re.search(r"\d{3}", text)


def _lists(ctx: Context) -> dict[str, Any]:
    return {key: each for key, each in json.loads(ctx.state(_STATE) or "{}").items() if time.time() - each["at"] < DAY}


def _key(chat: Chat) -> str:
    return f"{chat.agent} {chat.session}"
