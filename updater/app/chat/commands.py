"""The reply to `/learn` with text after it. Only `enforce` may call a model."""

from collections.abc import Callable

from updater.app.chat import answers, rules
from updater.app.chat.intent import Intent, subject_to_drop
from updater.app.chat.matching import matches
from updater.app.chat.shown import Chat
from updater.app.chat.telling import lines
from updater.app.curate.sync import catch_up
from updater.app.learn.pipeline import require_learning
from updater.cards import queries
from updater.cards.operations import StaleRevisionError
from updater.errors import LearnmdError

_USAGE = {
    "": "learns from recent sessions now",
    "RULE": "saves a rule",
    "list": "shows the rules in force",
    "why TEXT": "says where a rule came from",
    "forget TEXT": "drops a rule",
    "undo": "takes back the last change",
    "review": "shows what waits for your yes or no",
    "enforce TEXT": "has hooks stop what breaks a rule, and `enforce off` ends that",
    "allow": "lets a call that was just stopped through, once",
}


def respond(chat: Chat, intent: Intent, save: Callable[[str], str]) -> str:
    """`save` saves a rule, and says what came of it."""
    if intent.kind == "help":
        usage = (f"{chat.command(words)} {effect}." for words, effect in _USAGE.items())
        switch = chat.command("status", "autolearn")
        return lines("Nothing was saved.", *usage, f"{switch}, `on` or `off` shows or switches automatic learning.")
    require_learning(chat.ctx)
    catch_up(chat.ctx)
    try:
        return _run(chat, intent, save)
    except StaleRevisionError:
        again = f"{chat.command('review')} or {chat.command('list')}"
        raise LearnmdError(f"Nothing changed: a rule has changed since you saw it; look again with {again}.") from None


def _run(chat: Chat, intent: Intent, save: Callable[[str], str]) -> str:
    match intent.kind:
        case "list":
            return rules.list_rules(chat)
        case "why":
            return rules.why(chat, intent)
        case "forget":
            return rules.forget(chat, intent)
        case "undo":
            return rules.take_back(chat)
        case "review":
            return answers.review(chat)
        case "yes" | "no":
            return answers.answer(chat, intent.argument, intent.kind == "yes", save)
        case "enforce" | "enforce off" | "allow":
            return _about_checks(chat, intent, save)
        case "rule" if not _may_drop_a_rule(chat, intent.text):
            return save(intent.text)
    return answers.offer(chat, intent.text)


def _about_checks(chat: Chat, intent: Intent, save: Callable[[str], str]) -> str:
    from updater.app.chat import enforcing

    if intent.kind == "enforce":
        return enforcing.enforce(chat, intent, save)
    return (
        enforcing.allow(chat, intent, save) if intent.kind == "allow" else enforcing.switch_off(chat, intent.argument)
    )


def _may_drop_a_rule(chat: Chat, text: str) -> bool:
    """Only the rules that there are can tell "remove German answers" from "remove unused imports"."""
    if not (subject := subject_to_drop(text)):
        return False
    others = [card for card in queries.known_cards(chat.ctx, "status = 'live'") if not subject_to_drop(card.text)]
    return matches(others, subject).is_whole
