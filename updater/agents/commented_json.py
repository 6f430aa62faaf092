"""Reading the settings of agents that allow comments in their JSON."""

from pathlib import Path
from typing import Any

from updater.agents.wiring.json_document import JsonDocument
from updater.mining.model.process import read_settings


def read(path: str | Path) -> dict[str, Any]:
    return read_settings(Path(path), lambda text: JsonDocument(text, comments=True).data)


def value(settings: Any, *keys: str) -> Any:
    """What these keys lead to; None if they lead nowhere."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings
