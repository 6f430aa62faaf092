"""A rule that an agent withdraws in mid-session. As with a lesson, only the user's own words can do it."""

import dataclasses
from dataclasses import dataclass

from updater.app.chat.intent import intent_of
from updater.app.chat.matching import matches
from updater.app.curate.publish import Publication
from updater.app.learn.lessons import ACTOR, as_typed, publish_unasked
from updater.app.learn.scan import find_turn
from updater.cards import queries, runs
from updater.cards.model import Card
from updater.cards.operations import Change, apply
from updater.errors import LearnmdError
from updater.language.sentences import STOPS, sentences
from updater.language.similarity import relation
from updater.language.words import is_everyday, terms
from updater.mining.local.clauses import is_question
from updater.mining.local.languages import languages
from updater.mining.local.ownership import stands_behind
from updater.mining.local.reading import parts
from updater.mining.local.statement import Statement
from updater.mining.quotes import MAX_QUOTE, find_quote
from updater.safety.screen import is_transient
from updater.store import locks
from updater.transcripts.queue import Excerpt
from updater.units import quoted
from updater.workspace import notices
from updater.workspace.context import Context


@dataclass(frozen=True)
class Withdrawal:
    done: bool  # else the rule stays in force, and review asks about it
    guide: str  # that still holds it, if any


def withdraw_lesson(ctx: Context, card: Card, quote: str) -> Withdrawal:
    ctx.settings.require_valid()
    turn, said = _grounds(ctx, card, as_typed(quote))
    # The team's hand-written rules, and those of every project, are not an agent's to end.
    is_own = card.scope == "workspace" and card.origin not in ("adopted", "file") and ctx.settings.write != "review"
    done = is_own and _ends(ctx, card, said, turn) and not _was_overtaken(ctx, card, turn)
    ending = {"status": "retired", "reason": "withdrawn", "said_at": turn.at, "flag": "", "flag_note": ""}
    fields = ending if done else {"flag": "retire", "flag_note": said[:MAX_QUOTE]}
    with locks.writer_lock(ctx.workspace), runs.recorded(ctx, "withdraw_lesson") as user:
        actor = dataclasses.replace(user, name=ACTOR)
        with ctx.store.transaction():
            apply(ctx.store, [Change(card.id, fields, "retired" if done else "flagged", card.revision)], actor)
        written = publish_unasked(ctx, actor) if done else Publication()
    guide = queries.in_guides(ctx).get(card.id, "")
    notices.post(ctx.checkout, " ".join([_notice(card, done, guide), *written.notes]))
    return Withdrawal(done, guide)


def _grounds(ctx: Context, card: Card, quote: str) -> tuple[Excerpt, str]:
    """The turn that holds the quote, and its whole sentence, since a quote may have left out a "don't"."""
    if all(map(is_everyday, terms(quote) & terms(card.text))) and relation(card.text, quote) != "replaces":
        raise LearnmdError("That quote does not name what the rule is about; ask the user to type /learn forget.")
    taught = {each.turn for each in queries.evidence_of(ctx.store, card.id)}

    def is_it(turn: Excerpt) -> bool:
        return turn.at > card.said_at and turn.id not in taught and bool(find_quote(turn.text, quote))

    if not (turn := find_turn(ctx, is_it)):
        raise LearnmdError("The user has not typed that since the rule was last stated; copy their words exactly.")
    pieces = (piece.strip() for line in turn.text.split("\n") for piece in sentences(line, STOPS))
    said = next((piece for piece in pieces if find_quote(piece, quote)), turn.text)
    if relation(card.text, said) == "same":
        raise LearnmdError("That quote states the rule, so the rule stays; go on following it.")
    return turn, said


def _ends(ctx: Context, card: Card, said: str, turn: Excerpt) -> bool:
    """Whether it asks to forget this very rule, or says the opposite as a rule. A mention of its subject does not."""
    if is_transient(turn.text) or is_question(said) or not stands_behind(turn.text, said):
        return False
    intent = intent_of(said)
    if intent.kind == "forget":
        found = matches(queries.known_cards(ctx, "status = 'live'"), intent.argument)
        # "Forget the tests" may be about one task.
        names_a_rule = any(each.has("a_rule", said.lower()) for each in languages().values())
        return names_a_rule and found.is_clear and found.cards[0].id == card.id
    # Only a "No," may lead up to it within its sentence.
    first = next((each for each in parts(said) if isinstance(each, Statement) or not each.objects), None)
    return isinstance(first, Statement) and not first.doubted and relation(card.text, first.words.typed) == "replaces"


def _was_overtaken(ctx: Context, card: Card, turn: Excerpt) -> bool:
    """The latest statement wins, so the user may have said nothing since in that session, or on that subject."""

    def bears_on_it(later: Excerpt) -> bool:
        is_related = later.session == turn.session or not all(map(is_everyday, terms(later.text) & terms(card.text)))
        return later.at > turn.at and is_related

    return find_turn(ctx, bears_on_it) is not None


def _notice(card: Card, done: bool, guide: str) -> str:
    rule = quoted(card.text)
    if not done:
        return f"Your agent thinks that you took back the rule {rule}. It stays until you answer `learnmd review`."
    stays = f" It is still written in {guide}." if guide else ""
    return f"Your agent withdrew the rule {rule}, as you said.{stays} `learnmd cards restore {card.id}` brings it back."
