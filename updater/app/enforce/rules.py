"""The rules that can have checks: live cards, and the statements of the hand-written guides."""

import os
import time
from collections.abc import Iterator

from updater.agents_md.finding import nested_names
from updater.agents_md.layout import folder_of
from updater.app.curate.lookup import search
from updater.app.enforce.standing import checked_cards
from updater.app.learn.guides import guides_of
from updater.cards import queries
from updater.cards.file_format import MAX_CARD_TEXT
from updater.cards.model import Card
from updater.errors import LearnmdError
from updater.language.words import normal
from updater.mining.model.compiling import Rule
from updater.mining.model.request import LONGEST_ITEM
from updater.safety.redaction import redact
from updater.units import first_few
from updater.workspace.checkout import GUIDE_NAMES
from updater.workspace.context import Context
from updater.workspace.git import git

_LONGEST_SEARCH = 60


def rule_of(card: Card) -> Rule:
    return Rule(card.text, card.paths, card.id, card.guide, outdated="" if card.has_checks else card.checks_wording)


def cards_in_force(ctx: Context) -> list[Card]:
    """One for each wording, and of those that share one, the card with checks."""
    cards = [*queries.known_cards(ctx, "status = 'live' AND NOT draft"), *checked_cards(ctx)]
    ranked = sorted(cards, key=lambda card: (card.is_enforced, card.has_checks))
    return list({(card.text, card.paths, card.branch): card for card in ranked}.values())


def guide_rules(ctx: Context) -> Iterator[Rule]:
    """Those that no card stands for."""
    carried = {card.text for card in cards_in_force(ctx)}
    folders = set(map(folder_of, nested_names(ctx.checkout.root)))
    for name, document in guides_of(ctx).documents(folders, ()).items():
        within = (f"/{folder}/**",) if name.endswith(GUIDE_NAMES) and (folder := folder_of(name)) else ()
        rules, entries, heading = document.rules, [(0, ""), *document.entries, (0, "")], ""
        for (_, before), (line, entry), (_, after) in zip(entries, entries[1:], entries[2:], strict=False):
            heading, text = entry if entry.startswith("##") else heading, rules.get(line, "")
            if 0 < len(text) <= MAX_CARD_TEXT and carried.isdisjoint((entry, text)) and redact(text) == text:
                carried.add(text)
                yield Rule(text, within, "", name, (heading, before[:LONGEST_ITEM]), after[:LONGEST_ITEM])


def find_rule(ctx: Context, name: str) -> Rule:
    """By a card's id, or by some of the words: of a card if any has them, and otherwise of a guide."""
    matching = search(ctx, name)
    named, wanted = {card.id: card.text for card in matching}, normal(name)
    cards = [c for c in cards_in_force(ctx) if c.text in named.values() or (c.guide and wanted in normal(c.text))]
    cards = [card for card in cards if card.id in named and card.id.startswith(name)] or cards
    found = list(map(rule_of, cards)) or [rule for rule in guide_rules(ctx) if wanted and wanted in normal(rule.text)]
    if len(found) == 1 and wanted:
        return found[0]
    if found:
        raise LearnmdError(f"{len(found)} rules match {name!r}: {first_few([r.text for r in found])}; give more words.")
    for card in (card for card in matching if card.status != "live" and not card.guide):
        raise LearnmdError(f"Card {card.id} is {card.status}; put it in force with `learnmd cards approve {card.id}`.")
    raise LearnmdError(f"No rule here matches {name!r}; see `learnmd cards list`, or add it with `learnmd cards add`.")


def carrier(ctx: Context, rule: Rule) -> Card:
    """A new card to hold the checks of a guide's statement. It is dated by the commit that brought those words."""
    words, path = rule.text.rpartition("\n- ")[2][:_LONGEST_SEARCH], os.path.join(ctx.checkout.root, rule.guide)
    times = git(ctx.checkout.root, "log", "--format=%at", f"-S{words}", "--", path) if ctx.checkout.git_dir else ""
    written = min(map(float, times.split()), default=time.time())
    return Card(
        workspace=ctx.workspace,
        text=rule.text,
        kind="preference",
        origin="adopted",
        always=False,
        paths=rule.within,
        guide=rule.guide,
        said_at=written,
    )
