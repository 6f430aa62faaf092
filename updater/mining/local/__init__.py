"""The miner that needs no model."""

import re

from updater.cards.model import Proposal
from updater.mining.queue import Excerpt


def propose(excerpt: Excerpt, root: str) -> list[Proposal]:
    """What the excerpt teaches. `root` is the top of the checkout."""
    stated = re.finditer(r"(?im)^(?:remember this: (.+)|((?:always|never) .+))", excerpt.text)
    return [Proposal(excerpt=excerpt.id, quote=m[0], text=m[1] or m[2], kind="preference") for m in stated]
