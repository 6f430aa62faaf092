"""Reading the JSON and TOML files that agents keep. `wiring/` edits them."""

import json
from pathlib import Path
from typing import Any


def read(path: str | Path, comments: bool = False) -> dict[str, Any]:
    """Empty if there is no such file. `comments` is for an agent that allows them in its JSON."""
    # Imported on use, since `status` needs only `field`.
    import tomllib

    from updater.agents.wiring.json_document import JsonDocument
    from updater.errors import in_words
    from updater.mining.model.backend import NotServed

    path = Path(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text) if path.suffix == ".toml" else JsonDocument(text, comments).data
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise NotServed(
            f"{path} cannot be read ({in_words(error)}), so its provider is unknown; fix that file."
        ) from None


def field(path: str | Path, name: str) -> Any:
    """One field of a JSON file that we can do without; None if it is missing or the file is broken."""
    try:
        return value(json.loads(Path(path).read_bytes()), name)
    except (OSError, ValueError, RecursionError):
        return None


def value(settings: Any, *keys: str) -> Any:
    """What these keys lead to; None if they lead nowhere."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings
