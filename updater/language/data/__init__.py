"""A TOML file for each human language, and one for code. docs/local-miner.md explains their tables and keys."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

# Where a text could be in either, the earlier wins: English over all, and Japanese over Chinese.
LANGUAGES = ("en", "ja", "ko", "zh", "ru", "es", "pt", "fr", "de", "vi", "id")
FILES = sorted(("code", *LANGUAGES))


@cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
