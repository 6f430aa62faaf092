"""`review`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from updater.cli.output import (
    field,
    has_terminal,
    here,
    json_option,
    note,
    outcome_json,
    print_json,
    print_outcome,
    say,
    when,
)
from updater.units import counted
from updater.workspace.context import Context

if TYPE_CHECKING:
    from updater.app.curate.questions import Answer, Question


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="Review every workspace.")
@click.option("--everything", is_flag=True, help="Ask about all that is waiting, and not only the best ten.")
@click.option("--approve", multiple=True, metavar="CARD", help="Answer yes about this card, without asking.")
@click.option("--reject", multiple=True, metavar="CARD", help="Answer no about this card, without asking.")
@click.option("--global", "spread", multiple=True, metavar="CARD", help="Accept the offer to use this card everywhere.")
@json_option
def review(
    everywhere: bool,
    everything: bool,
    approve: tuple[str, ...],
    reject: tuple[str, ...],
    spread: tuple[str, ...],
    as_json: bool,
) -> None:
    """Decide on the rules that wait for you.

    Shows a checklist of the ten most worthwhile candidates, conflicts and stale cards, and of all that an interactive
    run left to accept. Nothing changes until you accept its diff. Off a terminal, it lists them instead.
    """
    from updater.app.curate.questions import questions, short_list
    from updater.app.curate.sync import sync
    from updater.app.report.workspaces import used_workspaces

    contexts = used_workspaces(here()) if everywhere else [here()]
    for ctx in contexts:
        synced = sync(ctx)
        for line in filter(None, [synced.error, *synced.removals]):
            note(line)
    if approve or reject or spread:
        _answer_by_name(contexts, {"approve": approve, "reject": reject, "global": spread}, as_json)
        return
    if has_terminal() and not as_json:
        from updater.cli.checklist import go_over

        again = f"`learnmd review{' --everything' * everything}{' --all' * everywhere}`"
        go_over(contexts, lambda card: everything, "Nothing is waiting for review.", again)
        return
    waiting = [(ctx, questions(ctx)) for ctx in contexts]
    asked = [(ctx, question) for ctx, found in waiting for question in (found if everything else short_list(found))]
    if as_json:
        print_json([_describe(ctx, question) for ctx, question in asked])
        return
    for number, (ctx, question) in enumerate(asked, 1):
        _show(_describe(ctx, question), f"{number}/{len(asked)}", everywhere)
        say()
    if not asked:
        say("Nothing is waiting for review.")
    else:
        note(f"Answer about {counted(len(asked), 'card')} with `learnmd review --approve ID --reject ID`.")
    if more := sum(len(found) for _, found in waiting) - len(asked):
        note(f"`learnmd review --everything` has {more:,} more.")


def _answer_by_name(contexts: list[Context], names: dict[Answer, tuple[str, ...]], as_json: bool) -> None:
    from updater.app.curate.lookup import search
    from updater.app.curate.review import answer, question_about

    chosen = []
    for choice in names:
        for name in names[choice]:
            ctx = next((ctx for ctx in contexts if search(ctx, name)), contexts[0])
            chosen.append((ctx, [question_about(ctx, name)], choice))
    outcomes = [answer(*each) for each in chosen]
    if as_json:
        print_json([outcome_json(outcome) for outcome in outcomes])
        return
    for outcome in outcomes:
        print_outcome(outcome, as_json=False)


def _describe(ctx: Context, question: Question) -> dict[str, Any]:
    from updater.app.curate.lookup import describe
    from updater.app.curate.questions import ANSWERS
    from updater.cards.queries import evidence_of

    card, rival = question.card, question.rival
    return describe(card, evidence_of(ctx.store, card.id), {}) | {
        "workspace": ctx.checkout.alias,
        "topic": question.topic,
        "why": question.why,
        "sessions": question.sessions,
        "rival": rival and {"id": rival.id, "text": rival.text},
        "stops": question.stops,
        "breaches": question.breaches,
        "answers": ANSWERS[question.topic],
    }


def _show(item: dict[str, Any], place: str, everywhere: bool) -> None:
    say(f"{place}  {item['id']}  {item['text']}", bold=True)
    if everywhere:
        field("Workspace", item["workspace"])
    field(item["topic"].capitalize(), item["why"])
    for label, name in ("Stops", "stops"), ("Broken", "breaches"):
        for line in item[name]:
            field(label, line)
    if item["rival"]:
        field("Against" if item["topic"] == "conflict" else "Variant", item["rival"]["text"])
    for each in item["evidence"][-2:]:
        if item["origin"] == "imported" and not each["agent"]:
            field("From", each["transcript"])
        if item["origin"] != "imported" or each["quote"] != item["text"]:
            field("Said", f"{when(each['at'])}: “{each['quote']}”")
