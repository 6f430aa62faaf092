"""What the chat asks, and `/learn yes` and `/learn no`."""

from collections.abc import Callable, Sequence

from updater.app.chat import rules, shown
from updater.app.chat.shown import Chat, Choice
from updater.app.chat.telling import lines, standing
from updater.app.curate import decisions
from updater.app.curate.questions import Question, Topic, questions, short_list
from updater.cards import queries
from updater.errors import LearnmdError
from updater.safety.hygiene import defect, tidy
from updater.safety.redaction import holds_secret, redact
from updater.units import quoted

_MEANINGS: dict[Topic, str] = {
    "conflict": "Yes puts it in place of that rule; no drops it and keeps that rule.",
    "rolled back": "Yes brings it back; no drops it.",
    "withdrawn": "Yes keeps the rule; no drops it.",
    "stale": "Yes keeps the rule; no drops it.",
    "enforce": "Yes has hooks stop that; no leaves the rule as advice.",
    "widespread": "Yes puts it in force in this project; no drops it.",
    "candidate": "Yes puts it in force; no drops it.",
    "unwritten": "Yes writes it into the team's file; no drops it.",
    "global": "Yes uses it in all your projects; no keeps it to this one.",
}


def review(chat: Chat) -> str:
    ctx, waiting = chat.ctx, questions(chat.ctx)
    asked = short_list(waiting)
    shown.remember(chat, [Choice("review", q.card.id, decisions.version_of(ctx, q.card), q.topic) for q in asked])
    if not asked:
        return "Nothing is waiting for review."
    more, several = len(waiting) - len(asked), "; several numbers work too" if len(asked) > 1 else ""
    return lines(
        "Waiting for your answer:",
        *(f"{n}. {quoted(q.card.text)}\n   {_reason(chat, q)} {_MEANINGS[q.topic]}" for n, q in enumerate(asked, 1)),
        f"Answer with {chat.command('yes 1')} or {chat.command('no 1')}{several}.",
        "To keep both of two rules that conflict, run `learnmd review` in a terminal."
        if any(each.topic == "conflict" for each in asked)
        else "",
        f"`learnmd review --everything` in a terminal has {more:,} more." if more else "",
    )


def offer(chat: Chat, text: str) -> str:
    """For text that may or may not be a rule."""
    if holds_secret(text) or redact(text) != text:
        shown.remember(chat, [])
        raise LearnmdError("That text was not saved, as it holds a secret or something private.")
    problem = defect(tidy(text))
    shown.remember(chat, [] if problem else [Choice("save", text=text)])
    asking = f"It {problem}." if problem else f"1. {quoted(text)}\nIf it is one, {chat.command('yes 1')} saves it."
    return lines(
        "Nothing was saved, as that may not be a rule.",
        asking,
        f"{chat.command()} alone learns from recent sessions, and {chat.command('help')} shows the other commands.",
    )


def answer(chat: Chat, numbers: str, is_yes: bool, save: Callable[[str], str]) -> str:
    choices = shown.chosen(chat, numbers)
    purpose = choices[0].purpose
    if purpose == "review":
        return _decide(chat, choices, is_yes)
    if purpose == "look":
        return f"Nothing changed: that list asked nothing. Try {chat.command('forget 1')} or {chat.command('review')}."
    if purpose == "forget":
        return rules.forget_chosen(chat, choices) if is_yes else "Nothing was forgotten."
    if purpose == "undo":
        said = rules.take_back_run(chat, int(choices[0].version)) if is_yes else "Nothing was undone."
    else:
        said = save(choices[0].text) if is_yes else "Nothing was saved."
    shown.remember(chat, [])
    return said


def _reason(chat: Chat, question: Question) -> str:
    if question.topic == "conflict" and question.rival:
        return f"It conflicts with {quoted(question.rival.text)}"
    if question.topic == "enforce":
        latest = f" Last time, {question.breaches[0]}" if question.breaches and chat.may_quote else ""
        return f"{question.why[0].upper()}{question.why[1:]} It would stop {'; '.join(question.stops)}.{latest}\n  "
    if question.topic == "withdrawn":  # its reason is a quote
        return "You may have taken it back" + (f": {quoted(question.card.flag_note)}." if chat.may_quote else ".")
    return f"{'It may be out of date' if question.topic == 'stale' else 'Why it waits'}: {question.why.rstrip('.')}."


def _decide(chat: Chat, choices: Sequence[Choice], is_yes: bool) -> str:
    ctx, seen = chat.ctx, {each.card: (each.version, each.topic) for each in choices}
    outcome = decisions.answer_several(ctx, seen, "approve" if is_yes else "reject")
    cards = {card: queries.get(ctx.store, card) for card in seen} | {card.id: card for card in outcome.cards}
    return lines(
        "Your answer is saved.",
        *(standing(card, queries.in_guides(ctx)) for card in cards.values()),
        *outcome.notes,
        f"{chat.command('undo')} takes this back." if outcome.run else "",
    )
