"""Screens for rules that must wait for review, stay private or not be kept at all."""

import re


def hazard(text: str) -> str:
    """Why a person should approve this rule before agents follow it; empty if there is no reason."""
    for clause in re.split(r"[,;.] ", text.lower()):
        risky = re.search(
            r"--no-verify|force.push|skip (?:the )?tests|without asking|always (?:commit and )?push", clause
        )
        if risky and not re.search(r"never|n't|\bnot\b", clause[: risky.start()]):
            return "weakens a safeguard"
    return ""


def installs(command: str) -> bool:
    """Whether a shell command downloads or installs something."""
    return bool(re.search(r"\b(?:install|curl|wget|npx|uvx|clone)\b", command))


def is_personal(text: str) -> bool:
    """Whether the text is about the person or their machine rather than the project."""
    return bool(re.search(r"(?i)~/|\bmy (?:name|machine|laptop)\b|\b(?:reply|replies|respond|answer)\b.* in \w+", text))


def is_transient(quote: str) -> bool:
    """Whether the words are plainly about the task at hand."""
    return bool(re.search(r"(?i)\b(?:for now|yet|this time|today|in this (?:pr|session))\b", quote))
