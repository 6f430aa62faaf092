"""`/learn enforce` and `/learn allow`."""

import time
from collections.abc import Callable

from updater.app.chat import answers, shown
from updater.app.chat.intent import Intent, is_whole_rule
from updater.app.chat.matching import Matches, matches
from updater.app.chat.shown import Chat
from updater.app.chat.telling import lines
from updater.app.enforce import compiling, switching
from updater.app.enforce.compiling import NoModelError, Wish
from updater.app.enforce.replay import replay
from updater.app.enforce.rules import cards_in_force, guide_rules, rule_of
from updater.app.enforce.standing import checked_cards
from updater.app.enforce.telling import lines_about
from updater.app.learn.in_session import command_line
from updater.cards import queries
from updater.cards.model import Card
from updater.errors import LearnmdError
from updater.mining.model.backend import LoginWithheld, NoRoute
from updater.mining.model.compiling import Rule
from updater.units import first_few, quoted
from updater.workspace.sessions import SessionState

_ALLOWED_MINUTES, _OFF = 15, "enforce off TEXT"
_FOLLOW_UP = """<learnmd>
Trigger: /learn enforce.
Run `{}` in the project's folder, and follow the instructions that it prints. Give your JSON answer on standard input to
the `apply` command in its last line, through a quoted here-document. Show the user what that prints, and do no more.
</learnmd>"""


def allow(chat: Chat, intent: Intent, save: Callable[[str], str]) -> str:
    """Text such as "Allow trailing commas." is a rule, but just after a denial it may not be."""
    with SessionState(chat.agent, chat.session, is_checksum=True) as state:
        cards = [card for card in checked_cards(chat.ctx) if card.id in state.denied.split()]
        if is_meant := bool(cards) and (not intent.argument or bool(matches(cards, intent.argument).is_whole)):
            state.allowed, state.allowed_until = state.denied, time.time() + 60 * _ALLOWED_MINUTES
    if is_meant:
        rules = first_few([card.text for card in cards])
        return f"One call that breaks {rules} will run, within {_ALLOWED_MINUTES} minutes. Tell the agent to try again."
    if not intent.argument:
        return "Nothing changed: no check has stopped a call in this session."
    return save(intent.text) if not cards and is_whole_rule(intent.text) else answers.offer(chat, intent.text)


def switch_off(chat: Chat, text: str) -> str:
    """With no text, the checks that last stopped this session."""
    on = [card for card in cards_in_force(chat.ctx) if card.is_enforced]
    with SessionState(chat.agent, chat.session, is_checksum=True) as state:
        stopping = {card.text for card in checked_cards(chat.ctx) if card.id in state.denied.split()}
    found = _named(chat, on, text) if text else Matches([card for card in on if card.text in stopping], True)
    if not (found.cards and found.is_clear):
        rules = first_few([card.text for card in found.cards or on], 10)
        return f"Nothing changed. {f'Say which, as in {chat.command(_OFF)}: {rules}' if on else 'No check is on.'}"
    switching.switch(chat.ctx, [card.id for card in found.cards], on=False)
    rules = first_few([card.text for card in found.cards])
    return lines(f"No longer enforced, but still a rule: {rules}", f"{chat.command('undo')} takes this back.")


def enforce(chat: Chat, intent: Intent, save: Callable[[str], str]) -> str:
    """The rule that the text names; or the text itself, which is saved first."""
    ctx, text, saved = chat.ctx, intent.argument, ""
    if not text:
        listing = lines(*lines_about(ctx, examples=False))
        return listing or f"No rule has a check yet; try {chat.command('enforce RULE')}."
    cards = cards_in_force(ctx)
    rules = {card.id: rule_of(card) for card in cards}
    if not (found := _named(chat, cards, text)).is_whole:
        in_guides = {Card(workspace=None, text=rule.text, kind="preference"): rule for rule in guide_rules(ctx)}
        found, rules = matches(list(in_guides), text), {card.id: rule for card, rule in in_guides.items()}
    if found.is_clear:
        rule = rules[found.cards[0].id]
    elif is_whole_rule(text):
        began, saved = time.time(), save(text)
        if not (new := [rule_of(card) for card in cards_in_force(ctx) if card.said_at >= began]):
            return lines(saved, "Until it is in force, it is not enforced.")
        rule = new[0]
    elif found.is_whole:
        return f"Nothing changed. Give more words of the rule: {first_few([card.text for card in found.cards], 5)}"
    else:  # as in "Enforce a limit of 100 columns."
        return lines("No rule in force has those words.", answers.offer(chat, intent.text))
    try:
        if ctx.settings.backend != "agent" or _has_checks(chat, rule):
            return lines(saved, _switch_on(chat, rule))
    except LearnmdError as error:
        if ctx.settings.backend in ("local", "none") or not isinstance(error, LoginWithheld | NoRoute | NoModelError):
            return lines(saved, f"It is not enforced. {error}")
    compiling.leave_to_agent(ctx, Wish(rule.key, switch_on=True))
    return f"{_FOLLOW_UP.format(command_line('prompt'))}learnmd: This session makes the check itself. {saved}".strip()


def _named(chat: Chat, cards: list[Card], text: str) -> Matches:
    if not shown.is_numbers(text):
        return matches(cards, text)
    numbered = {each.card for each in shown.chosen(chat, text)}
    texts = {card.text for card in queries.all_cards(chat.ctx) if card.id in numbered}
    found = [card for card in cards if card.text in texts]
    return Matches(found, len(found) == 1, bool(found))


def _has_checks(chat: Chat, rule: Rule) -> bool:
    return bool(rule.card) and queries.get(chat.ctx.store, rule.card).has_checks


def _switch_on(chat: Chat, rule: Rule) -> str:
    ctx, cards, notes = chat.ctx, [rule.card], list[str]()
    if _has_checks(chat, rule):
        switching.switch(ctx, cards, on=True)
        replay(ctx)
    else:
        done = compiling.on_request(
            ctx, Wish(rule.key, switch_on=True), ctx.settings.backend, chat.agent, lambda _: None
        )
        cards, notes = done.cards, done.notes
    if not cards:
        return lines(f"No check was made for {quoted(rule.text)}, so it stays a rule that agents are told.", *notes)
    off = f"{chat.command('undo')} switches it off again."
    return lines(*lines_about(ctx, cards, examples=chat.may_quote), *notes, off)
