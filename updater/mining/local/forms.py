"""The forms that a teaching sentence takes, and how much else each needs before it is believed."""

from dataclasses import dataclass
from enum import IntEnum

from updater.cards.model import Kind


class Topic(IntEnum):
    """How surely a sentence is about the way of working, and not about the thing being built."""

    ANY = 0
    CRAFT = 1  # programming, or how the agent works
    TOOL = 2  # a named tool or command, or a dependency of the checkout
    PRACTICE = 3  # a matter on which teams keep conventions
    NEVER = 4  # more than any sentence reaches


@dataclass(frozen=True, slots=True)
class Form:
    """The least topic at which a sentence of this form..."""

    name: str  # its key in a language's `miner` table
    candidate: Topic  # ...is proposed at all
    alone: Topic  # ...goes live, when the message does nothing but teach
    live: Topic  # ...goes live, when the message is also about the work in hand
    kind: Kind = "preference"


ANY, CRAFT, TOOL, PRACTICE, NEVER = Topic

# Given by a sentence's frame: "Remember this:", a heading, "from now on", "by the way".
REMEMBER = Form("remember", ANY, ANY, ANY)
LISTED = Form("heading", ANY, ANY, TOOL)
STANDING = Form("standing", ANY, ANY, ANY)
ASIDE = Form("aside", ANY, NEVER, NEVER)

PERSONAL = Form("personal", ANY, ANY, ANY)  # Reply in Spanish.
ALWAYS = Form("always", ANY, ANY, CRAFT)  # Never push to main.
USE = Form("use", TOOL, TOOL, NEVER)  # Use tabs.
BAN = Form("ban", CRAFT, TOOL, PRACTICE)  # Don't use lodash.
ORDER = Form("order", NEVER, NEVER, NEVER)  # Squash the commits. It teaches only in a frame.

# The first that fits a clause is its form.
FORMS = (
    PERSONAL,
    ALWAYS,
    Form("standard", CRAFT, CRAFT, TOOL),  # Every new endpoint needs a test.
    Form("absolute", ANY, ANY, TOOL),  # Never return null.
    Form("insistence", ANY, CRAFT, TOOL),  # 必ず, 一定要: "without fail", which may be said of one task
    Form("choice", CRAFT, TOOL, TOOL),  # Use bun, not node.
    Form("liking", CRAFT, CRAFT, TOOL),  # I prefer small commits.
    Form("stack", ANY, ANY, ANY, "fact"),  # The API is deployed on Fly.io.
    Form("definition", ANY, ANY, PRACTICE, "fact"),  # Money is int64 cents.
    Form("convention", CRAFT, TOOL, TOOL, "fact"),  # We use pnpm.
    BAN,
    USE,
    Form("law", CRAFT, TOOL, PRACTICE),  # All handlers must validate with zod.
    Form("habit", CRAFT, TOOL, NEVER),  # Run the linter before committing.
    Form("prohibition", CRAFT, PRACTICE, NEVER),  # Don't add comments.
    Form("wish", CRAFT, PRACTICE, NEVER),  # I don't want emojis.
    Form("duty", CRAFT, NEVER, NEVER),  # Make sure the types are exported.
    ORDER,
)
