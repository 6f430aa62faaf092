"""Cursor."""

import os


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), ".cursor", *parts)
