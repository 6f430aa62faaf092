"""The forms that a teaching sentence takes, and how much else each needs before it is believed."""

from dataclasses import dataclass
from enum import IntEnum

from updater.cards.model import Kind


class Topic(IntEnum):
    """How surely a sentence is about the way of working, and not about the thing being built."""

    ANY = 0
    CRAFT = 1  # programming, or how the agent works
    TOOL = 2  # a named tool or command, or something that the checkout holds
    PRACTICE = 3  # a matter on which teams keep conventions
    NEVER = 4  # more than any sentence reaches


@dataclass(frozen=True, slots=True)
class Form:
    """The least topic at which a sentence of this form..."""

    name: str  # its key in a language's `miner` table
    candidate: Topic  # ...is proposed at all
    alone: Topic  # ...goes live, when the message does nothing but teach
    live: Topic  # ...goes live in the middle of other talk
    kind: Kind = "preference"
    recurs: bool = False  # hearing it in another session is reason enough; an order for the task at hand recurs too


ANY, CRAFT, TOOL, PRACTICE, NEVER = Topic

# Given by a sentence's frame: "Remember this:", a heading, "from now on", "by the way".
REMEMBER = Form("remember", ANY, ANY, ANY)
LISTED = Form("heading", ANY, ANY, TOOL)
STANDING = Form("standing", ANY, ANY, ANY)
ASIDE = Form("aside", ANY, NEVER, NEVER)
REMINDER = Form("reminder", ANY, TOOL, TOOL, recurs=True)  # an aside that has the form of a rule

PERSONAL = Form("personal", ANY, ANY, ANY)  # Reply in Spanish.
ALWAYS = Form("always", ANY, ANY, CRAFT)  # Never push to main.
CHOICE = Form("choice", CRAFT, TOOL, TOOL, recurs=True)  # Use bun, not node.
STACK = Form("stack", ANY, ANY, ANY, "fact", recurs=True)  # The API is deployed on Fly.io.
USE = Form("use", TOOL, TOOL, NEVER, recurs=True)  # Use tabs.
ORDER = Form("order", PRACTICE, NEVER, NEVER)  # Squash the commits.

# The first that fits a clause is its form.
FORMS = (
    PERSONAL,
    Form("standard", ANY, ANY, ANY, recurs=True),  # Every new endpoint needs a test.
    Form("routine", CRAFT, CRAFT, TOOL),  # When you add a dependency, pin it.
    ALWAYS,
    Form("absolute", ANY, ANY, TOOL),  # Never return null.
    Form("insistence", ANY, CRAFT, TOOL),  # 必ず, 一定要: "without fail", which may be said of one task
    CHOICE,
    Form("liking", CRAFT, CRAFT, TOOL, recurs=True),  # I prefer small commits.
    STACK,
    Form("house", ANY, ANY, CRAFT, "fact", recurs=True),  # This repo uses Django.
    Form("definition", ANY, ANY, PRACTICE, "fact", recurs=True),  # Money is int64 cents.
    Form("convention", ANY, TOOL, TOOL, "fact", recurs=True),  # We use pnpm.
    Form("ban", CRAFT, TOOL, PRACTICE, recurs=True),  # Don't use lodash.
    USE,
    Form("law", ANY, TOOL, PRACTICE, recurs=True),  # Every request must be signed.
    Form("habit", CRAFT, PRACTICE, NEVER),  # Run the linter before committing.
    Form("prohibition", CRAFT, PRACTICE, NEVER),  # Don't add comments.
    Form("wish", CRAFT, PRACTICE, NEVER),  # I don't want emojis.
    Form("setup", CRAFT, NEVER, NEVER, "fact", recurs=True),  # I have a small server.
    Form("duty", CRAFT, NEVER, NEVER),  # Make sure the types are exported.
    Form("fact", TOOL, NEVER, NEVER, "fact", recurs=True),  # The worker needs Redis.
    ORDER,
)
