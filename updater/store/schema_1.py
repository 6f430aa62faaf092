"""Reading the reasons of schema 1, which stored them as sentences. Its stores, dumps and carryover all need this."""

_CODES = {
    "": "",
    "inferred, and not yet seen in enough sessions": "inferred",
    "may be about one task only": "unsure",
    "said over 90 days ago and not since": "old",
    "saved by an agent, and not found in the user's words": "unquoted",
    "said before the store was restored, and may have been taken back since": "restored",
    "may contradict another card": "conflict",
    "write is set to review": "review_all",
    "resembles a card that was rejected": "like_rejected",
    "said about the task at hand": "transient",
    "put as a question": "question",
    "weakens a safeguard": "weakens",
    "sends data out": "sends",
    "grants a permission": "permits",
    "downloads or installs": "installs",
    "holds a URL that the user did not type": "untyped_url",
    "names a command or path that the user did not type": "untyped_name",
    "rests on words that the user did not type": "untyped_words",
    "its file is gone or broken": "file_gone",
    "deleted from AGENTS.md": "deleted",
    "rejected by the user": "rejected",
    "retired by the user": "retired",
    **{word: word for word in ("withdrawn", "stale", "expired", "undone")},
}


def reason(sentence: str) -> tuple[str, str]:
    """Its code and its detail."""
    if sentence.startswith(("replaced by ", "duplicate of ")):
        code, _, card = sentence.split(" ", 2)
        return code, card
    return (_CODES[sentence], "") if sentence in _CODES else ("noted", sentence)
