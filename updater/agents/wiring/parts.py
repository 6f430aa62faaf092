"""What an agent's `install.py` can ask for: whole files, and entries in JSON or TOML settings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from updater.agents.wiring.commands import is_our_hook
from updater.agents.wiring.document import Document, Keys

# A file is ours only while it holds this line, so one that the user wrote or took over is never touched.
MARK = "Written by `learnmd init`, which also replaces it. Delete this line to keep your own version."


@dataclass(frozen=True)
class File:
    path: str
    what: str
    text: str | None  # None: no copy of ours should be there
    comment: str = "<!-- {} -->"  # how this kind of file spells a comment
    is_launcher: bool = False  # executable, and left by `uninstall`: another profile of the agent may still run it

    def content(self) -> bytes | None:
        return None if self.text is None else f"{self.text.rstrip()}\n\n{self.comment.format(MARK)}\n".encode()


@dataclass(frozen=True)
class Edit:
    """Something in a settings file, which is TOML if its name says so and else JSON."""

    path: str
    what: str
    comments: bool = field(default=False, kw_only=True)  # whether the agent allows comments in this JSON

    def put(self, document: Document) -> None:
        """Add it, or mend it where it stands."""
        raise NotImplementedError

    def take_out(self, document: Document) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Entry(Edit):
    """A table under our own name. Keys that the user or the agent adds to it stay until it is taken out."""

    keys: Keys
    table: Mapping[str, Any]

    def put(self, document: Document) -> None:
        _merge(document, self.keys, self.table)

    def take_out(self, document: Document) -> None:
        if document.get(self.keys) is not None:
            document.remove(self.keys)


@dataclass(frozen=True)
class Default(Edit):
    """A value to set where there is none. The user's later settings may rely on it, so it leaves only when the whole
    file goes back to what it was."""

    keys: Keys
    value: Any

    def put(self, document: Document) -> None:
        if document.get(self.keys) is None:
            document.set(self.keys, self.value)

    def take_out(self, document: Document) -> None:
        pass


@dataclass(frozen=True)
class Hooks(Edit):
    """One handler for each event under `hooks`, known as ours by its `command`."""

    handlers: Mapping[str, Mapping[str, Any]]
    grouped: bool = True  # an event lists groups, `{"hooks": [handler]}`, and not handlers
    matchers: Mapping[str, str] = field(default_factory=dict)  # for a tool's event, the tools that it is wanted for

    def put(self, document: Document) -> None:
        self._keep_only(document, self.handlers)
        for event, handler in self.handlers.items():
            matcher = {"matcher": self.matchers[event]} if event in self.matchers else {}
            ours = next(self._ours(document, event), None)
            if ours and matcher and self._shares_another_matcher(document, ours, matcher["matcher"]):
                document.remove(ours)
                ours = None
            if ours:
                _merge(document, ours, handler)
                _merge(document, ours[:-2] if self.grouped else ours, matcher)
            else:
                # Last, since an agent may tie its trust in the user's hooks to their positions.
                end = len(document.get(("hooks", event), list) or [])
                entry = {**matcher, "hooks": [handler]} if self.grouped else {**handler, **matcher}
                document.set(("hooks", event, end), entry)

    def take_out(self, document: Document) -> None:
        self._keep_only(document, {})

    def _shares_another_matcher(self, document: Document, ours: Keys, matcher: str) -> bool:
        """To change it would change when the user's hooks in that group run."""
        return self.grouped and len(document.get(ours[:-1])) > 1 and document.get((*ours[:-2], "matcher")) != matcher

    def _keep_only(self, document: Document, events: Mapping[str, object]) -> None:
        for event in list(document.get(("hooks",), dict) or {}):
            spare = list(self._ours(document, event))[1 if event in events else 0 :]
            for keys in reversed(spare):
                alone = self.grouped and len(document.get(keys[:-1])) == 1
                document.remove(keys[:-2] if alone else keys)

    def _ours(self, document: Document, event: str) -> Iterator[Keys]:
        found = _tables(("hooks", event), document.get(("hooks", event)))
        if self.grouped:
            found = [each for keys, group in found for each in _tables((*keys, "hooks"), group.get("hooks"))]
        return (keys for keys, handler in found if is_our_hook(str(handler.get("command"))))


Part = File | Edit


def _tables(keys: Keys, items: object) -> list[tuple[Keys, dict[str, Any]]]:
    listed = items if isinstance(items, list) else []
    return [((*keys, index), item) for index, item in enumerate(listed) if isinstance(item, dict)]


def _merge(document: Document, keys: Keys, table: Mapping[str, Any]) -> None:
    if document.get(keys, dict) is None:
        document.set(keys, table)
    for name, value in table.items():
        if isinstance(value, dict):
            _merge(document, (*keys, name), value)
        else:
            document.set((*keys, name), value)
