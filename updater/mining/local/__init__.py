"""The miner that needs no model. It finds statements by their form, and weighs them by topic and setting."""

from updater.cards.model import Proposal
from updater.mining.local.checkout import Checkout
from updater.mining.local.command_fixes import lessons
from updater.mining.local.reading import parts
from updater.mining.local.weighing import weigh
from updater.transcripts.queue import Excerpt


def propose(excerpt: Excerpt, root: str) -> list[Proposal]:
    """What the excerpt teaches. `root` is the top of the checkout, which serves as evidence."""
    if excerpt.kind == "recovery":
        return lessons(excerpt, Checkout(root))
    return weigh(list(parts(excerpt.text)), excerpt, Checkout(root))
