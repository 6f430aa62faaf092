"""Why a card is not live. The code is stored and compared; the sentence is only ever shown."""

from typing import Literal

Reason = Literal[
    "",
    # A candidate waits
    "inferred",
    "unsure",
    "old",
    "unquoted",
    "restored",
    "conflict",
    "review_all",
    "proposed",
    "like_rejected",
    "transient",
    "question",
    "weakens",
    "destroys",
    "sends",
    "permits",
    "risky",
    "odd_word",
    "installs",
    "untyped_url",
    "untyped_name",
    "untyped_words",
    "clash",
    "disputed",
    "taken_out",
    "noted",
    "draft",  # only ever a doubt about a quote
    # A card has ended
    "replaced",
    "duplicate",
    "withdrawn",
    "stale",
    "expired",
    "passed_over",
    "dropped",
    "credential",
    "undone",
    "file_gone",
    "deleted",
    "rejected",
    "retired",
]

# These belong to the evidence so far, and more of it can lift them.
DOUBTS: tuple[Reason, ...] = ("", "inferred", "unsure", "old", "transient", "question", "untyped_words")

# `{}` stands for the card's `reason_detail`.
_SENTENCES: dict[Reason, str] = {
    "": "",
    "inferred": "inferred, and not yet seen in enough sessions",
    "unsure": "may be about one task only",
    "old": "said over 90 days ago and not since",
    "unquoted": "saved by an agent, and not found in the user's words",
    "restored": "said before the store was restored, and may have been taken back since",
    "conflict": "may contradict another card",
    "review_all": "write is set to review",
    "proposed": "not yet accepted",
    "like_rejected": "resembles a card that was rejected",
    "transient": "said about the task at hand",
    "question": "put as a question",
    "weakens": "weakens a safeguard",
    "destroys": "destroys data",
    "sends": "sends data out",
    "permits": "grants a permission",
    "risky": "the model thinks that following it could do harm",
    "odd_word": "holds a word that may be a password",
    "installs": "downloads or installs",
    "untyped_url": "holds a URL that the user did not type",
    "untyped_name": "names a command or path that the user did not type",
    "untyped_words": "rests on words that the user did not type",
    "clash": "contradicts the hand-written “{}”",
    "disputed": "you asked to have it remembered, but the model doubts that it should be",
    "taken_out": "its bullet left {guide}, perhaps by accident",
    "draft": "found by a pattern, and not confirmed by a model",
    "noted": "{}",  # such as where an import found it
    "replaced": "replaced by {}",
    "duplicate": "duplicate of {}",
    "withdrawn": "withdrawn",
    "stale": "stale",
    "expired": "expired",
    "passed_over": "a draft that the model passed over",
    "dropped": "judged by the model to be no lasting rule",
    "credential": "gave a credential",
    "undone": "undone",
    "file_gone": "its file is gone or broken",
    "deleted": "deleted from {guide}",
    "rejected": "rejected by the user",
    "retired": "retired by the user",
}


def sentence(reason: Reason, detail: str = "") -> str:
    return _SENTENCES[reason].format(detail, guide=detail or "AGENTS.md")


def in_favour_of(card: str, reason: Literal["replaced", "duplicate"]) -> dict[str, object]:
    """The fields that retire a card for another."""
    return {"status": "retired", "reason": reason, "reason_detail": card}
