"""A settings file that can be edited one value at a time, leaving the rest of its text alone."""

from abc import ABC, abstractmethod
from typing import Any

Keys = tuple[str | int, ...]


class Document(ABC):
    """Text that does not parse, or has something else where a table or list belongs, raises ValueError."""

    def __init__(self, text: str) -> None:
        self._load(text)

    def get(self, keys: Keys, kind: type = object) -> Any:
        """The value at `keys`, which must be of this kind; None if there is none."""
        if not keys:
            return self.data
        *above, key = keys
        if isinstance(key, int):
            items = self.get(tuple(above), list) or []
            if key >= len(items):
                return None
            value = items[key]
        elif key in (table := self.get(tuple(above), dict) or {}):
            value = table[key]
        else:
            return None
        if not isinstance(value, kind):
            raise ValueError(f"`{dotted(keys)}` is not a {'list' if kind is list else 'table'}")
        return value

    def set(self, keys: Keys, value: Any) -> None:
        """Replace a value in place, or add it last, with the tables and lists that lead to it."""
        if self.get(keys) == value:
            return
        while self.get(keys[:-1]) is None:
            keys, value = keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value}
        self._load(self._with(keys, value))
        if self.get(keys) != value:
            raise ValueError(f"`{dotted(keys)}` is written in a form that learnmd cannot edit")

    def remove(self, keys: Keys) -> None:
        """Remove a value, with the tables and lists that held nothing else."""
        while len(keys) > 1 and len(self.get(keys[:-1])) == 1:
            keys = keys[:-1]
        self._load(self._without(keys))

    def _load(self, text: str) -> None:
        self.text, self.data = text, self._parse(text)

    @abstractmethod
    def _parse(self, text: str) -> dict[str, Any]: ...

    @abstractmethod
    def _with(self, keys: Keys, value: Any) -> str: ...

    @abstractmethod
    def _without(self, keys: Keys) -> str: ...


def dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))
