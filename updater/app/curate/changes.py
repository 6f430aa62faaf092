"""The changes that a person makes to cards. Each is one run, reaches AGENTS.md at once, and can be undone."""

import dataclasses
import os
import time
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, Literal

from updater.agents_md import baseline
from updater.app.curate.lookup import find_card
from updater.app.curate.opposites import admitting, as_conflict, asking_first
from updater.app.curate.outcome import Advice, Outcome, UnwrittenError, outcome_of
from updater.app.curate.publish import Publication, publish
from updater.app.curate.sync import catch_up
from updater.app.enforce.standing import lapse_line
from updater.app.learn import embeddings
from updater.cards import files, queries, runs
from updater.cards.merge import replacement
from updater.cards.model import DECLINED, Card, Evidence, Kind, Proposal, Status
from updater.cards.operations import Add, Change, Operation, Sight, apply, taken_over
from updater.cards.reasons import Reason, sentence
from updater.cards.wording import fingerprint, naming_scope, without_scope
from updater.errors import LearnmdError
from updater.language.similarity import relation
from updater.safety.hygiene import as_bullet
from updater.safety.personal import is_personal
from updater.safety.redaction import holds_secret, redact
from updater.safety.screen import hazard
from updater.store import locks
from updater.units import quoted
from updater.workspace.context import Context

Reach = Literal["share", "private", "global"]
Step = Operation | str  # a string is a note for the user
_UNFLAGGED = {"flag": "", "flag_note": ""}


def add(
    ctx: Context,
    text: str,
    *,
    kind: Kind = "preference",
    reach: Reach | None = None,
    always: bool = True,
    branch: str = "",
    language: str = "",
    paths: Sequence[str] = (),
) -> Outcome:
    """Save a rule that the user typed. It is private if it is about them, unless they say, and waits if it is risky."""
    bullet = _typed_bullet(text)
    paths = paths or (() if reach == "global" else _package_paths(ctx, bullet))
    wording = naming_scope(bullet, paths, language)
    risk = hazard(wording)
    new = Card(
        workspace=ctx.workspace,
        text=wording,
        kind=kind,
        origin="user",
        status="candidate" if risk else "live",
        reason=risk,
        confirmed=True,
        always=always,
        private=reach == "private" or (reach != "share" and is_personal(wording)),
        scope="global" if reach == "global" else "workspace",
        branch=branch,
        language=language.lower(),
        paths=tuple(paths),
    )
    turn = uuid.uuid4().hex
    evidence = Evidence(turn=turn, session=turn, quote=text.strip(), at=new.said_at)

    def operations() -> Iterable[Step]:
        def narrowing(card: Card) -> tuple[object, ...]:
            return card.branch, card.language, card.paths

        def is_peer(card: Card) -> bool:
            return card.origin != "file" and card.scope == new.scope

        alike = [card for card in queries.known_cards(ctx) if narrowing(card) == narrowing(new)]
        verdicts = [(card, relation(without_scope(card.text, paths), without_scope(wording, paths))) for card in alike]
        twins = [card for card, verdict in verdicts if verdict == "same" and is_peer(card)]
        card = min(twins, key=lambda twin: twin.status != "live", default=new)
        yield Sight(card.id, evidence) if twins else Add(new, (evidence,))
        fields = reach_fields(card, reach) if reach else {}
        if new.private and not (reach or card.confirmed):
            fields["private"] = True
        if always and card.origin == "imported":
            fields["always"] = True
        if risk and card.status != "live":  # it replaces nothing until it is approved
            rivals = (c.id for c, verdict in verdicts if verdict == "replaces" and c.status == "live" and is_peer(c))
            yield Change(card.id, fields | held(risk) | {"replaces": next(rivals, "")}, "held")
            yield _how_to_approve(card, risk)
            return
        if twins:
            yield made_live(card, "stated", **fields)
        for rival, verdict in verdicts:
            if rival.status != "live" and not rival.is_proposed:
                continue
            if is_peer(rival) and (verdict == "replaces" or rival.replaces == card.id):
                yield from replacement(card, rival, new.said_at)
            elif verdict in ("replaces", "conflict"):
                yield Advice(f'This may contradict "{rival.text}"', "drop that rule", f"cards retire {rival.id}")

    return change(ctx, "add", operations)


def edit(ctx: Context, name: str, text: str, revision: int | None = None) -> Outcome:
    def operations() -> Iterable[Step]:
        card = find_card(ctx, name)
        yield admitting(reworded := rewording(ctx, card, text, revision))
        yield from side_effects(card, reworded)

    return change(ctx, "edit", operations)


def rewording(ctx: Context, card: Card, text: str, revision: int | None = None) -> Change:
    wording = _typed_bullet(text)
    for other in queries.known_cards(ctx):
        if other.id != card.id and other.status == "live" and fingerprint(other.text) == fingerprint(wording):
            raise LearnmdError(f"Card {other.id} already says that; retire {card.id} instead.")
    fields = {"text": wording, "private": card.private or is_personal(wording), "confirmed": True}
    fields |= {"said_at": time.time(), **taken_over(card), **_UNFLAGGED}
    risk = hazard(wording)
    if risk and risk != hazard(card.text) and card.status in ("live", "candidate"):
        fields |= held(risk)
    return Change(card.id, fields, "edited", revision)


def side_effects(card: Card, reworded: Change) -> Iterator[str]:
    """What a new wording brings about besides, in words."""
    new = dataclasses.replace(card, **reworded.fields)
    if new.private and not card.private and card.scope != "global":
        why = "is about you or your machine" if is_personal(new.text) else "was never shared"
        fact = f"{quoted(new.text)} {why}, so it is now private and stays out of the team's file"
        yield Advice(fact, "share it anyway", f"cards share {card.id}")
    if new.status == "candidate" and new.reason and card.reason != new.reason == hazard(new.text):
        yield _how_to_approve(card, new.reason)


def approve(ctx: Context, names: Sequence[str], keep_both: bool = False, revision: int | None = None) -> Outcome:
    def operations() -> Iterable[Operation]:
        for name in names:
            yield from approval(ctx, find_card(ctx, name), keep_both, revision)

    return change(ctx, "approve", operations)


def approval(ctx: Context, card: Card, keep_both: bool = False, revision: int | None = None) -> Iterable[Operation]:
    """Say that it is right. One that was waiting on a conflict replaces its rival, unless `keep_both`."""
    # A card file goes on overriding its rival, which is needed again wherever the file is not.
    waited_on_rival = card.status == "candidate" and card.replaces and (keep_both or card.origin != "file")
    step = made_live(card, "approved", revision, **({"replaces": ""} if waited_on_rival else {}))
    rival = queries.get(ctx.store, card.replaces) if card.status == "candidate" and card.replaces else None
    if keep_both:
        yield step
    elif rival and rival.status == "live":
        yield step
        yield from replacement(card, rival, time.time()) if waited_on_rival else ()
    else:
        yield admitting(step)
        yield from successors_retired(ctx, card) if card.status == "retired" else ()


def reject(ctx: Context, names: Sequence[str], revision: int | None = None) -> Outcome:
    def operations() -> Iterable[Operation]:
        for name in names:
            yield from rejection(ctx, find_card(ctx, name), revision)

    return change(ctx, "reject", operations)


def rejection(ctx: Context, card: Card, revision: int | None = None) -> Iterable[Operation]:
    """For good: only the user stating it again brings it back."""
    yield ended(card, "rejected", "rejected", revision)
    if card.replaces in baseline.held_cards(ctx):  # git has already put its predecessor back
        yield Change(card.replaces, {"status": "live", "reason": ""}, "restored")


def retire(ctx: Context, names: Sequence[str], reason: Reason = "retired", revision: int | None = None) -> Outcome:
    return change(ctx, "retire", lambda: [ended(find_card(ctx, name), "retired", reason, revision) for name in names])


def restore(ctx: Context, names: Sequence[str], revision: int | None = None, swap: bool = True) -> Outcome:
    """With `swap`, each takes the place of the card that replaced it. Any other opposite is a question for review."""

    def operations() -> Iterable[Step]:
        for card in (find_card(ctx, name) for name in names):
            step = made_live(card, "restored", revision, replaces="", **taken_over(card))
            successors = list(successors_retired(ctx, card))
            if successors and not swap:
                yield from as_conflict(step, card, queries.get(ctx.store, successors[0].card))
            else:
                yield from (admitting(step), *successors)

    return change(ctx, "restore", operations)


def enforcing(ctx: Context, card: Card, on: bool, revision: int | None = None) -> list[Operation]:
    """Also for the other cards of that wording, as a card file's in each worktree. Confirming keeps miners from
    rewording it, which would switch its checks off."""
    twins = "workspace = ? AND text = ? AND id != ? AND checks != '' AND (checks = ? OR NOT ?)"
    others = queries.select(ctx.store, twins, ctx.workspace, card.text, card.id, card.checks, on)
    fields = {"accepted": card.checks, "confirmed": True} if on else {"accepted": DECLINED}
    action = "enforced" if on else "not enforced"
    return [Change(card.id, fields, action, revision), *(Change(each.id, fields, action) for each in others)]


def change(ctx: Context, command: str, steps: Callable[[], Iterable[Step]]) -> Outcome:
    """Take in hand edits, ask for the operations, apply them, and write those cards' bullets."""
    with locks.writer_lock(ctx.workspace):
        catch_up(ctx)
        taken = list(asking_first(ctx, list(steps())))
        chosen, notes = [each for each in taken if not isinstance(each, str)], [n for n in taken if isinstance(n, str)]
        touched = {each.card.id if isinstance(each, Add) else each.card for each in chosen}
        with runs.recorded(ctx, command) as actor:
            with ctx.store.transaction():
                apply(ctx.store, chosen, actor)
                # A replacement and the bullet that it replaced are held, and released, together.
                touched |= {queries.get(ctx.store, card).replaces for card in touched} & baseline.held_cards(ctx)
                for card in touched:
                    baseline.release(ctx, card)
            embeddings.refresh_later(ctx)
            try:
                written = publish(ctx, actor, only=touched)
            except LearnmdError as error:
                raise UnwrittenError(str(error), outcome_of(ctx, actor, Publication(), notes)) from None
            notes += filter(None, [*withdraw_exports(ctx, touched), lapse_line(ctx)])
            return outcome_of(ctx, actor, written, notes)


def withdraw_exports(ctx: Context, cards: Collection[str]) -> list[str]:
    if not (paths := files.exports_of(ctx, cards)):
        return []
    from updater.app.transfer.export import withdraw  # it loads YAML, which few changes need

    return withdraw(ctx, paths)


def _package_paths(ctx: Context, bullet: str) -> tuple[str, ...]:
    """A rule that is typed inside a package does not reverse the repository's."""
    folder = os.path.relpath(os.path.realpath(ctx.cwd), ctx.checkout.root)
    if folder == os.curdir:
        return ()
    from updater.mining import packages

    typed = Proposal(excerpt="", quote=bullet, text=bullet, kind="preference")
    return packages.paths_of(ctx, typed, [folder.replace(os.sep, "/")])


def _typed_bullet(text: str) -> str:
    if holds_secret(text):
        raise LearnmdError("That text cannot be a card, as it holds a secret; say where the secret is kept instead.")
    return as_bullet(redact(text))


def held(risk: Reason) -> dict[str, Any]:
    return {"status": "candidate", "reason": risk}


def _how_to_approve(card: Card, risk: Reason) -> str:
    return Advice(f"This rule {sentence(risk)}, so it waits", "put it in force", f"cards approve {card.id}")


def successors_retired(ctx: Context, card: Card) -> Iterable[Change]:
    """A card cannot stand beside the one that replaced it."""
    for successor in queries.select(ctx.store, "replaces = ? AND workspace = ?", card.id, ctx.workspace):
        if successor.status == "live":
            yield ended(successor, "retired", "replaced", None, card.id)
            yield Change(card.id, {"replaces": successor.id}, "took over")


def ended(card: Card, status: Status, reason: Reason, revision: int | None, detail: str = "") -> Change:
    fields = {"status": status, "reason": reason, "reason_detail": detail, "said_at": time.time(), **_UNFLAGGED}
    return Change(card.id, fields, status, revision)


def made_live(card: Card, action: str, revision: int | None = None, **more: Any) -> Change:
    fields = {"status": "live", "reason": "", "flag": "", "confirmed": True, "said_at": time.time()}
    return Change(card.id, fields | (taken_over(card) if card.status != "live" else {}) | more, action, revision)


def reach_fields(card: Card, reach: Reach) -> dict[str, Any]:
    if reach == "global":
        return {"scope": "global", "confirmed": True, **taken_over(card)}
    fields = {"scope": "workspace", "private": reach == "private", "confirmed": True}
    return fields | (taken_over(card) if reach == "private" else {})
