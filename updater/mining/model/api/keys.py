"""API keys."""

import os
from pathlib import Path

from updater.mining.model.backend import NotServed


def api_key(key_file: str, variable: str) -> str:
    """The key in the key file if one is set, else in the variable; empty if there is none."""
    key = os.environ.get(variable, "")
    if key_file:
        try:
            key = Path(key_file).expanduser().read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise NotServed(f"The key file {key_file} cannot be read ({error.strerror}); fix key_file.") from None
    key = key.strip()
    if not all("!" <= character <= "~" for character in key):
        raise NotServed(f"{key_file or variable} holds more than an API key; leave only the key in it.")
    return key


def how_to_log_in(variable: str) -> str:
    return f"put a valid key in {variable} or in the file that key_file names"
