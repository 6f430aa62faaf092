"""Evidence that names an imported file. It shows what was imported before, and from how many repositories."""

from updater.recall.scope import IN_VIEW
from updater.workspace.context import Context

# Starts the turn of such evidence, and the session of what came from a file.
PREFIX = "imported:"
EVERYWHERE = "everywhere"


def turn(rule: str, place: str) -> str:
    return f"{PREFIX}{rule}:{place}"


def imported_rules(ctx: Context) -> dict[str, str]:
    """The card that each rule became, however it was edited or judged since."""
    sql = f"""SELECT turn, card FROM evidence JOIN cards ON id = card
              WHERE {IN_VIEW} AND turn GLOB '{PREFIX}*' AND reason != 'undone'"""
    return {name.split(":")[1]: card for name, card in ctx.store.rows(sql, ctx.workspace, ctx.checkout.root)}


def global_offers(ctx: Context) -> dict[str, str]:
    """The workspace's cards that an import gave reason to use everywhere, each with that reason."""
    sql = f"""SELECT card, group_concat(DISTINCT session) FROM evidence JOIN cards ON id = card
              WHERE workspace = ? AND scope = 'workspace' AND origin != 'file' AND session GLOB '{PREFIX}*'
              GROUP BY card"""
    reasons = {card: reason_to_offer(set(places.split(","))) for card, places in ctx.store.rows(sql, ctx.workspace)}
    return {card: reason for card, reason in reasons.items() if reason}


def reason_to_offer(sessions: set[str]) -> str:
    if PREFIX + EVERYWHERE in sessions:
        return "it applied in every repository, so it is offered as global"
    return f"found in {len(sessions)} repositories, so it is offered as global" if len(sessions) > 1 else ""
