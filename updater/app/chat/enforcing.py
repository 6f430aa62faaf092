"""`/learn enforce` and `/learn allow`."""

from collections.abc import Callable

from updater.app.chat.matching import matches
from updater.app.chat.shown import Chat
from updater.app.chat.telling import lines
from updater.app.enforce import compiling, switching
from updater.app.enforce.compiling import NoModelError, Wish
from updater.app.enforce.replay import replay
from updater.app.enforce.rules import find_rules, rule_of
from updater.app.enforce.standing import checked_cards
from updater.app.enforce.telling import lines_about
from updater.app.learn.in_session import command_line
from updater.cards import queries
from updater.errors import LearnmdError
from updater.mining.model.backend import LoginWithheld, NoRoute
from updater.mining.model.compiling import Rule
from updater.units import first_few, quoted
from updater.workspace.sessions import SessionState

_FOLLOW_UP = """<learnmd>
Trigger: /learn enforce.
Run `{}` in the project's folder, and follow the instructions that it prints. Give your JSON answer on standard input to
the `apply` command in its last line, through a quoted here-document. Show the user what that prints, and do no more.
</learnmd>"""


def allow(chat: Chat) -> str:
    with SessionState(chat.agent, chat.session, is_checksum=True) as state:
        state.allowed = state.denied
    if not (rules := [card.text for card in checked_cards(chat.ctx) if card.id in state.denied.split()]):
        return "Nothing changed: no check has stopped a call in this session."
    return f"The next call that breaks {first_few(rules)} will run, once. Tell the agent to try again."


def switch_off(chat: Chat, text: str) -> str:
    """With no text, the checks that last stopped this session."""
    on = [card for card in checked_cards(chat.ctx) if card.is_enforced]
    if text:
        named = {rule.card for rule in find_rules(chat.ctx, text)}
        cards = [card for card in on if card.id in named] or list(matches(on, text).cards)
    else:
        with SessionState(chat.agent, chat.session, is_checksum=True) as state:
            cards = [card for card in on if card.id in state.denied.split()]
    if not cards or (text and cards[1:]):
        which = f"Say which, as in {chat.command('enforce off TEXT')}: {first_few([c.text for c in cards or on], 10)}"
        return f"Nothing changed. {which if on else 'No check is on.'}"
    switching.switch(chat.ctx, [card.id for card in cards], on=False)
    rules = first_few([card.text for card in cards])
    return lines(f"No longer enforced, but still a rule: {rules}", f"{chat.command('undo')} takes this back.")


def enforce(chat: Chat, text: str, is_rule: bool, save: Callable[[str], str]) -> str:
    """The rule that the text names; or the text itself, which is saved first."""
    ctx, saved = chat.ctx, ""
    if not text:
        return (
            lines(*lines_about(ctx, examples=False)) or f"No rule has a check yet; try {chat.command('enforce RULE')}."
        )
    if not (rules := find_rules(ctx, text) or _described(chat, text, is_rule)) and is_rule:
        saved = save(text)
        last = "status = 'live' AND id = (SELECT card FROM events WHERE actor = 'user' ORDER BY id DESC LIMIT 1)"
        if not (rules := list(map(rule_of, queries.select(ctx.store, last)))):
            return lines(saved, "Until it is in force, it is not enforced.")
    if len(rules) != 1:
        found = f"several rules fit: {first_few([r.text for r in rules], 5)}" if rules else "no rule fits those words."
        return f"Nothing changed: {found} Give the whole rule, or see {chat.command('list')}."
    try:
        return (
            lines(saved, _switch_on(chat, rules[0]))
            if not _is_for_session(chat, rules[0])
            else _hand_over(chat, rules[0], saved)
        )
    except (LoginWithheld, NoRoute, NoModelError) as error:
        return (
            lines(saved, str(error)) if ctx.settings.backend in ("local", "none") else _hand_over(chat, rules[0], saved)
        )
    except LearnmdError as error:
        return lines(saved, f"It is not enforced. {error}")


def _described(chat: Chat, text: str, is_rule: bool) -> list[Rule]:
    """A whole rule may share its words with its opposite, so only a description is matched loosely."""
    found = matches(queries.known_cards(chat.ctx, "status = 'live'"), text)
    return list(map(rule_of, found.cards)) if found.is_whole and not is_rule else []


def _has_checks(chat: Chat, rule: Rule) -> bool:
    return bool(rule.card) and queries.get(chat.ctx.store, rule.card).has_checks


def _is_for_session(chat: Chat, rule: Rule) -> bool:
    return chat.ctx.settings.backend == "agent" and not _has_checks(chat, rule)


def _hand_over(chat: Chat, rule: Rule, saved: str) -> str:
    compiling.leave_to_agent(chat.ctx, Wish(rule.key, switch_on=True))
    return f"{_FOLLOW_UP.format(command_line('prompt'))}learnmd: This session makes the check itself. {saved}".strip()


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
