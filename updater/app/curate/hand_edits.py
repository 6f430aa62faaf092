"""Taking in what people and git did to AGENTS.md."""

import contextlib
import dataclasses
import json
import os
from dataclasses import dataclass
from pathlib import Path

from updater import __version__
from updater.agents_md import baseline, file, versions
from updater.agents_md.baseline import Baseline
from updater.agents_md.document import Document, parse
from updater.agents_md.history import Inquiry
from updater.agents_md.matching import Catalog, match, missing
from updater.agents_md.reconcile import Reconciler, Reconciliation
from updater.app.curate.opening import finish_merges
from updater.cards import queries
from updater.cards.operations import HAND_EDIT, apply
from updater.errors import LearnmdError
from updater.store import carryover
from updater.store.home import stamp
from updater.workspace import freshness
from updater.workspace.context import Context

_LOOKS = 5
# A change to some cards writes only their bullets. Besides those, it looks at the cards that are or were in a file, and
# at whichever cards replace, or are replaced by, any of them.
_NEAR = "(SELECT value FROM json_each(?2) UNION SELECT card FROM placements UNION SELECT card FROM published)"
_CONCERNED = f"""(?2 IS NULL OR id IN {_NEAR} OR replaces IN {_NEAR}
                  OR id IN (SELECT replaces FROM cards WHERE id IN {_NEAR}))"""


class NotNowError(LearnmdError):
    """The file is in git's or an editor's hands. It will be ours again without anything being fixed."""


@dataclass(frozen=True)
class Guide:
    """AGENTS.md, with every hand edit in it accounted for."""

    path: Path
    data: bytes | None
    document: Document
    baseline: Baseline
    not_ours: str  # why it must not be written, and why a bullet that it lacks was not taken out


def take_in_siblings(ctx: Context) -> None:
    """A bullet deleted in another checkout must not be delivered in this one. Their problems are reported there."""
    for other in baseline.load_others(ctx):
        if not other.is_gone and (not other.stamp or stamp(os.path.join(other.root, "AGENTS.md")) != other.stamp):
            with contextlib.suppress(LearnmdError, OSError):
                sibling = Context(ctx.store, other.root)
                if sibling.workspace == ctx.workspace:
                    take_in(sibling)


def take_in(ctx: Context) -> Guide:
    """Reconcile the file with its baseline. The caller holds the writer's lock."""
    finish_merges(ctx.store)
    for _ in range(_LOOKS):
        if guide := _look(ctx):
            return guide
    raise NotNowError("AGENTS.md keeps being saved, so it is left alone; run `learnmd learn` afterwards.")


def _look(ctx: Context) -> Guide | None:
    """None if the file was saved meanwhile: what was read may be half of it, which would look like deletions."""
    if operation := versions.underway(ctx.checkout):
        raise NotNowError(f"A {operation} is under way, so AGENTS.md is left alone; run `learnmd learn` after it.")
    path = file.target(ctx.checkout)
    file.recover(ctx, path)
    position = versions.position(ctx.checkout)
    now = dataclasses.replace(position, stamp=stamp(str(path)))
    data = file.read(path)
    document = parse(data or b"")
    if document.conflicted:
        raise NotNowError(
            "AGENTS.md holds conflict markers, so it is left alone; resolve them and run `learnmd learn`."
        )
    guide = Guide(path, data, document, now, _why_not_ours(ctx, path, data, document))
    old = baseline.load(ctx)
    # Once reconciling has found nothing to do in these, it need not look at them again.
    inputs = f"{__version__} {file.digest(data)} {freshness.revision(ctx.store)} {ctx.settings.preferences}"
    inputs += f" {sum(other.is_gone for other in baseline.load_others(ctx))}"
    settled = f"settled: {ctx.checkout.root}"
    if old and dataclasses.replace(old, placements={}) == now and ctx.state(settled) == inputs:
        return dataclasses.replace(guide, baseline=old) if file.is_settled(path, now.stamp) else None
    outcome = _reconcile(ctx, guide, old or Baseline())
    if versions.position(ctx.checkout) != position or versions.underway(ctx.checkout):
        raise NotNowError("git is changing the checkout, so AGENTS.md is left alone; run `learnmd learn` after it.")
    if not file.is_settled(path, now.stamp):
        return None
    now = dataclasses.replace(now, placements=outcome.placements)
    if now != old or outcome.operations:
        with ctx.store.transaction():
            apply(ctx.store, outcome.operations, HAND_EDIT)
            baseline.save(ctx, now, outcome.published)
    else:
        ctx.set_state(settled, inputs)
    if outcome.operations:
        carryover.save(ctx.store)
    return dataclasses.replace(guide, baseline=now)


def _why_not_ours(ctx: Context, path: Path, data: bytes | None, document: Document) -> str:
    tracked = versions.Versions(ctx.checkout, str(path)) if ctx.checkout.git_dir else None
    if data is None:
        return "git has it but this checkout leaves it out" if tracked and tracked.is_left_out() else ""
    if line := document.generated_line:
        return f"line {line} says that it is generated"
    return ".gitattributes says that it is generated" if tracked and tracked.is_marked_generated() else ""


def _reconcile(ctx: Context, guide: Guide, old: Baseline) -> Reconciliation:
    catalog, document, now = load_catalog(ctx), guide.document, guide.baseline
    matched = match(document, catalog, old.placements)
    absent = [] if guide.not_ours else missing(document, matched, catalog, old.placements)
    ids = {card.id for card in absent}
    lost = {text for card in ids for text in catalog.wordings_of(card)}
    ours = [card.id for card in catalog.cards.values() if card.id in catalog.written_at and card.origin != "adopted"]
    written = {
        text: catalog.written_at.get(card, old.at) for card in (*ours, *ids) for text in catalog.wordings_of(card)
    }
    others = [other for other in catalog.others if other.cards & ids]
    dated = len(matched) < len(document.bullets) or not catalog.taken_out.keys().isdisjoint(matched.values())
    history = Inquiry(ctx.checkout, str(guide.path), old, now).history(lost, written, others, dated)
    return Reconciler(old, now, document, history, catalog).run(matched, absent)


def load_catalog(ctx: Context) -> Catalog:
    about = None if ctx.about is None else json.dumps(list(ctx.about))
    cards = queries.select(ctx.store, f"workspace = ?1 AND origin != 'file' AND {_CONCERNED}", ctx.workspace, about)
    overriding = "SELECT replaces FROM cards WHERE replaces != '' AND status = 'live' AND checkout = ?"
    return Catalog(
        workspace=ctx.workspace,
        cards={card.id: card for card in cards},
        published=baseline.load_published(ctx),
        wordings=baseline.load_wordings(ctx),
        written_at=baseline.load_since(ctx, is_out=True),
        taken_out=baseline.load_since(ctx, is_out=False),
        last_removed=baseline.load_last_removed(ctx),
        others=baseline.load_others(ctx),
        missed_elsewhere=baseline.load_missed_elsewhere(ctx),
        hand_worded=baseline.load_hand_worded(ctx),
        share_preferences=ctx.settings.preferences == "shared",
        overridden=frozenset(ctx.store.column(overriding, ctx.checkout.root)),
    )
