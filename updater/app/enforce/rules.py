"""The rules that can have checks: live cards, and the statements of the hand-written guides."""

import os
import time
from collections.abc import Iterator

from updater.agents_md.finding import nested_names
from updater.agents_md.layout import folder_of
from updater.app.curate.lookup import search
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
    return Rule(card.text, card.paths, card.id, card.guide)


def guide_rules(ctx: Context) -> Iterator[Rule]:
    """Those that no live card stands for."""
    carried = {card.text for card in queries.all_cards(ctx) if card.guide and card.status != "retired"}
    carried |= {card.text for card in queries.known_cards(ctx, "status = 'live'")}
    folders = set(map(folder_of, nested_names(ctx.checkout.root)))
    for name, document in guides_of(ctx).documents(folders, ()).items():
        within = (f"/{folder}/**",) if name.endswith(GUIDE_NAMES) and (folder := folder_of(name)) else ()
        rules, entries, heading = document.rules, [(0, ""), *document.entries, (0, "")], ""
        for (_, before), (line, entry), (_, after) in zip(entries, entries[1:], entries[2:], strict=False):
            heading, text = entry if entry.startswith("##") else heading, rules.get(line, "")
            if 0 < len(text) <= MAX_CARD_TEXT and carried.isdisjoint((entry, text)) and redact(text) == text:
                carried.add(text)
                yield Rule(text, within, "", name, (heading, before[:LONGEST_ITEM]), after[:LONGEST_ITEM])


def find_rules(ctx: Context, name: str) -> list[Rule]:
    """By a card's id, or by some of the words. Of cards that say the same, the one with checks is meant."""
    cards = sorted((card for card in search(ctx, name) if card.status == "live"), key=lambda card: bool(card.checks))
    if cards:
        return list({card.text: rule_of(card) for card in cards}.values())
    return [rule for rule in guide_rules(ctx) if (wanted := normal(name)) and wanted in normal(rule.text)]


def find_rule(ctx: Context, name: str) -> Rule:
    if len(found := find_rules(ctx, name)) == 1:
        return found[0]
    if found:
        raise LearnmdError(f"{len(found)} rules match {name!r}: {first_few([r.text for r in found])}; give more words.")
    if others := search(ctx, name):
        card = others[0]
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
