"""The miner that needs no model. It finds statements by their form, and weighs them by topic and setting."""

from updater.cards.model import Proposal
from updater.mining.local.checkout import Checkout
from updater.mining.local.command_fixes import lessons
from updater.mining.local.reading import statements
from updater.mining.local.weighing import weigh
from updater.transcripts.queue import Excerpt


def propose(excerpt: Excerpt, root: str) -> list[Proposal]:
    """What the excerpt teaches. `root` is the top of the checkout, which serves as evidence."""
    if excerpt.kind == "recovery":
        return lessons(excerpt, Checkout(root))
    found = list(statements(excerpt.text))
    return weigh(found, excerpt, Checkout(root)) if found else []
