"""`/learn list`, `why`, `forget` and `undo`."""

import time
from collections.abc import Sequence
from datetime import datetime

from updater import agents
from updater.agents_md.diffs import changed_bullets
from updater.app.chat import shown
from updater.app.chat.intent import Intent
from updater.app.chat.matching import Matches, matches, named_by
from updater.app.chat.shown import Chat, Choice
from updater.app.chat.telling import lines, numbered, place_of, standing
from updater.app.curate import decisions, questions
from updater.app.curate.outcome import Outcome
from updater.app.curate.undo import last_run, undo
from updater.cards import queries
from updater.cards.model import Card, Evidence
from updater.errors import LearnmdError
from updater.language.words import terms
from updater.units import counted, first_few, quoted

MOST_LISTED = 30
_MOST_QUOTES = 3
_OPEN = ("live", "candidate")
_UNASKED = ("auto", "quick")
_RECENT_SECONDS = 900
_SOURCES = {
    "adopted": "Someone wrote it into the file by hand.",
    "file": "Someone wrote it as a file.",
    "imported": "It was imported from another file of instructions.",
}


def list_rules(chat: Chat) -> str:
    ctx = chat.ctx
    live = _latest_first(queries.known_cards(ctx, "status = 'live'"))
    more, waiting = len(live) - MOST_LISTED, questions.count(ctx)
    return lines(
        f"{counted(len(live), 'rule')} in force, the latest first:" if live else "No rule is in force here yet.",
        *_show(chat, live[:MOST_LISTED], "look"),
        f"`learnmd cards list` in a terminal has {more:,} more." if more > 0 else "",
        f"{chat.command('why 1')} explains one, and {chat.command('forget 1')} drops it." if live else "",
        f"Some wait for your answer: {chat.command('review')}." if waiting else "",
    )


def why(chat: Chat, intent: Intent) -> str:
    if shown.is_numbers(intent.argument):
        cards = [queries.get(chat.ctx.store, each.card) for each in _chosen_cards(chat, intent.argument)]
        return "\n\n".join(_story(chat, card) for card in cards)
    found = _find(chat, intent)
    if not found.cards:
        found = matches([card for card in queries.known_cards(chat.ctx) if card.status not in _OPEN], intent.argument)
    if len(found.cards) == 1:
        return _story(chat, found.cards[0])
    if not found.cards:
        return f"No rule matches that. {chat.command('list')} shows them."
    return lines(*_which(chat, found.cards, "look"), f"Ask with its number: {chat.command('why 1')}.")


def forget(chat: Chat, intent: Intent) -> str:
    if shown.is_numbers(intent.argument):
        return forget_chosen(chat, _chosen_cards(chat, intent.argument))
    found = _find(chat, intent)
    if not found.cards:
        return f"Nothing changed: no rule matches that. {chat.command('list')} shows them."
    if not found.is_clear:
        asking = _which(chat, found.cards, "forget")
        return lines("Nothing changed.", *asking, f"Forget one by its number: {chat.command('forget 1')}.")
    if (card := found.cards[0]).status not in _OPEN:
        return f"Nothing changed: {quoted(card.text)} is already out of force."
    return forget_chosen(chat, [Choice("forget", card.id, decisions.version_of(chat.ctx, card))])


def forget_chosen(chat: Chat, choices: Sequence[Choice]) -> str:
    """It rejects them, which can be undone; `learnmd forget` erases."""
    ctx, before = chat.ctx, queries.in_guides(chat.ctx)
    outcome = decisions.answer_all(ctx, {each.card: each.version for each in choices}, approve=False)
    cards = [queries.get(ctx.store, each.card) for each in choices]
    restore = f"`learnmd cards restore {' '.join(card.id for card in cards)}`"
    return lines(
        *(_forgotten(card, before.get(card.id, ""), outcome) for card in cards),
        *(standing(card, outcome.written) for card in outcome.cards if card.status == "live"),
        *outcome.notes,
        f"To bring {'it' if len(cards) == 1 else 'them'} back: {chat.command('undo')} now, or {restore} later.",
    )


def take_back(chat: Chat) -> str:
    """Asks first if learnmd has slipped in a run of its own since the change that the user probably means."""
    ctx = chat.ctx
    if (run := last_run(ctx)) is None:
        return "There is nothing to undo in this project."
    earlier = last_run(ctx, before=run["id"])
    is_recent = earlier and earlier["trigger"] not in _UNASKED and time.time() - earlier["started_at"] < _RECENT_SECONDS
    if not (run["trigger"] in _UNASKED and is_recent):
        return take_back_run(chat, run["id"])
    shown.remember(chat, [Choice("undo", version=str(run["id"]))])
    learned = first_few([card.text for card in _touched(chat, run["id"])]) or "the guide"
    return lines(
        f"Nothing changed yet. Since your last change, learnmd has made one by itself, to {learned}",
        f"That has to go first: {chat.command('yes')} takes it back, and {chat.command('undo')} then reaches yours.",
    )


def take_back_run(chat: Chat, number: int) -> str:
    outcome = undo(chat.ctx, number)
    run, touched = chat.ctx.store.rows("SELECT * FROM runs WHERE id = ?", number)[0], _touched(chat, number)
    cards = list({card.id: card for card in (*outcome.cards, *touched)}.values())
    bullets = [(guide, sign, text) for (guide, sign), texts in changed_bullets(outcome.diff).items() for text in texts]
    what = "what learnmd learned by itself on" if run["trigger"] in _UNASKED else "the change made on"
    return lines(
        f"Took back {what} {_when(run['started_at'])}.",
        *(standing(card, outcome.written) for card in cards[:MOST_LISTED]),
        f"`learnmd log` in a terminal has {len(cards) - MOST_LISTED:,} more." if len(cards) > MOST_LISTED else "",
        *(
            f"{quoted(text)} is {'back in' if sign == '+' else 'out of'} {guide}."
            for guide, sign, text in bullets
            if all(card.text != text for card in cards)
        ),
        *outcome.notes,
    )


def _touched(chat: Chat, run: int) -> list[Card]:
    return queries.select(chat.ctx.store, "id IN (SELECT card FROM events WHERE run = ? AND after != '{}')", run)


def _find(chat: Chat, intent: Intent) -> Matches:
    """Among the rules that are in force or waiting. One that has ended counts if it is named outright."""
    cards = _latest_first(queries.known_cards(chat.ctx))
    current = [card for card in cards if card.status in _OPEN]
    # The wording of a rule may itself begin with "remove", or end in "rule".
    for name in intent.text.partition(" ")[2], intent.argument:
        if named := named_by(current, name) or named_by(cards, name)[:1]:
            return Matches(named, len(named) == 1)
    # "Forget that" says only that the rule is recent.
    return matches(current, intent.argument) if terms(intent.argument) else Matches(current)


def _latest_first(cards: list[Card]) -> list[Card]:
    return sorted(cards, key=lambda card: -card.said_at)


def _show(chat: Chat, cards: Sequence[Card], purpose: shown.Purpose) -> list[str]:
    shown.remember(chat, [Choice(purpose, card.id, decisions.version_of(chat.ctx, card)) for card in cards])
    return numbered(cards, queries.in_guides(chat.ctx))


def _which(chat: Chat, cards: Sequence[Card], purpose: shown.Purpose) -> list[str]:
    most = questions.SHORT_LIST
    more = [f"…and {len(cards) - most:,} more; add a word to narrow it down."] if len(cards) > most else []
    asking = "Do you mean this rule?" if len(cards) == 1 else "Which rule do you mean?"
    return [asking, *_show(chat, cards[:most], purpose), *more]


def _chosen_cards(chat: Chat, numbers: str) -> list[Choice]:
    choices = shown.chosen(chat, numbers)
    if not choices[0].card:
        raise LearnmdError(f"Nothing changed: that list had no rules. {chat.command('list')} shows the rules.")
    return choices


def _forgotten(card: Card, was_in: str, outcome: Outcome) -> str:
    said = f"Forgot {quoted(card.text)}{' in all your projects' if card.scope == 'global' else ''}."
    if card.origin == "file":
        return f"{said} Its file stays, for anyone else who has it: {card.source}"
    removed = changed_bullets(outcome.diff).get((was_in, "-"), [])
    if was_in and (card.id in outcome.written or not any(card.text.startswith(line) for line in removed)):
        return f"{said} Agents still read it in {was_in}, where learnmd could not take it out; delete it there."
    whose = "hand-written " if card.origin == "adopted" else ""
    return f"{said} Its {whose}line is gone from {was_in}." if was_in else said


def _story(chat: Chat, card: Card) -> str:
    place = place_of(card, queries.in_guides(chat.ctx))
    # An import records its source as evidence, though nobody said it.
    said = [each for each in queries.evidence_of(chat.ctx.store, card.id) if each.agent or not each.transcript]
    return lines(
        f"The rule {quoted(card.text)} ({place}; id {card.id})",
        f"Why it is not in force: {card.why}." if card.why else "",
        _SOURCES.get(card.origin, ""),
        f"Said in {counted(len({each.session for each in said}), 'session')}:"
        if said
        else f"learnmd has had it since {_when(card.created_at)}.",
        *(f"- {_occasion(each)}{f': {quoted(each.quote)}' if chat.may_quote else ''}" for each in said[-_MOST_QUOTES:]),
        f"For your words, run `learnmd why {card.id}` in a terminal; here the model would read them."
        if said and not chat.may_quote
        else "",
    )


def _occasion(evidence: Evidence) -> str:
    where = f"in {agents.AGENTS.get(evidence.agent, evidence.agent)}" if evidence.agent else "saved by you"
    return f"{_when(evidence.at)}, {where}"


def _when(at: float) -> str:
    return f"{datetime.fromtimestamp(at).astimezone():%Y-%m-%d %H:%M}"
