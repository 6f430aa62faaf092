"""Taking in what people and git did to the guides."""

import contextlib
import dataclasses
import json
import os
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path

from updater import __version__
from updater.agents_md import baseline, file, versions
from updater.agents_md.baseline import Baseline
from updater.agents_md.document import Bullet
from updater.agents_md.finding import guide_names, read_layout
from updater.agents_md.history import History, Inquiry
from updater.agents_md.layout import Guide, Layout, folders_over
from updater.agents_md.matching import Catalog, match, missing
from updater.agents_md.reconcile import Reconciler, Reconciliation
from updater.app.curate.opening import finish_merges
from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import HAND_EDIT, apply
from updater.errors import LearnmdError
from updater.store import carryover
from updater.workspace import freshness
from updater.workspace.context import Context
from updater.workspace.exclusion import Exclusion

_LOOKS = 5
# A change to some cards writes only their bullets. Besides those, it looks at the cards that are or were in a file, and
# at whichever cards replace, or are replaced by, any of them.
_NEAR = "(SELECT value FROM json_each(?2) UNION SELECT card FROM placements UNION SELECT card FROM published)"
_CONCERNED = f"""(?2 IS NULL OR id IN {_NEAR} OR replaces IN {_NEAR}
                  OR id IN (SELECT replaces FROM cards WHERE id IN {_NEAR}))"""


class NotNowError(LearnmdError):
    """A guide is in git's or an editor's hands. It will be ours again without anything being fixed."""


def take_in_siblings(ctx: Context) -> None:
    """A bullet deleted in another checkout must not be delivered in this one. Their problems are reported there."""
    for other in baseline.load_others(ctx):
        if not other.is_gone and other.has_changed:
            with contextlib.suppress(LearnmdError, OSError):
                sibling = Context(ctx.store, other.root)
                if sibling.workspace == ctx.workspace:
                    take_in(sibling)


def take_in(ctx: Context) -> tuple[Layout, Baseline]:
    """The guides, with every hand edit in them accounted for. The caller holds the writer's lock."""
    finish_merges(ctx.store)
    for _ in range(_LOOKS):
        if seen := _look(ctx):
            return seen
    raise NotNowError(f"{_top(ctx)} keeps being saved, so it is left alone; run `learnmd learn` afterwards.")


def _read_guides(ctx: Context, holding: Collection[str]) -> Layout:
    scopes = """SELECT DISTINCT paths FROM cards
                WHERE workspace = ? AND status = 'live' AND origin != 'adopted' AND paths != ''"""
    wanted = {folder for paths in ctx.store.column(scopes, ctx.workspace) for folder in folders_over(paths.split("\n"))}
    root, exclusion, guides = ctx.checkout.root, cache(lambda: Exclusion.of(ctx)), []
    names = guide_names(root, ctx.settings.file, wanted, lambda path: exclusion().covers(path))
    for guide in read_layout(root, names, holding).guides.values():
        if not guide.document.conflicted:
            is_excluded = guide.folder and guide.name not in names and exclusion().covers(str(guide.path))
            not_ours = "it is excluded" if is_excluded else _why_not_ours(ctx, guide)
            guides.append(dataclasses.replace(guide, not_ours=not_ours))
        # Markers that were committed to a guide which we have never used, such as a test's, stop nothing.
        elif not guide.folder or guide.name in holding or versions.Versions(ctx.checkout, [guide.name]).is_modified():
            fix = "run `learnmd resolve`, or edit it"
            raise NotNowError(f"{guide.name} holds conflict markers, so it is left alone; {fix}.")
    return Layout(guides)


def _top(ctx: Context) -> str:
    return queries.guide_files(ctx)[0]


def _look(ctx: Context) -> tuple[Layout, Baseline] | None:
    """None if a file was saved meanwhile: what was read may be half of it, which would look like deletions."""
    if operation := versions.underway(ctx.checkout):
        raise NotNowError(f"A {operation} is under way, so {_top(ctx)} is left alone; run `learnmd learn` after it.")
    file.recover(ctx)
    position, old = versions.position(ctx.checkout), baseline.load(ctx)
    layout = _read_guides(ctx, old.holding if old else ())
    guides = layout.guides.values()
    now = dataclasses.replace(position, files=list(layout.guides), stamp=" ".join(guide.stamp for guide in guides))
    # Once reconciling has found nothing to do in these, it need not look at them again.
    inputs = f"{__version__} {file.digest(b''.join(guide.document.data for guide in guides))}"
    inputs += f" {freshness.revision(ctx.store)} {ctx.settings.preferences}"
    inputs += f" {sum(other.is_gone for other in baseline.load_others(ctx))}"
    settled = f"settled: {ctx.checkout.root}"
    if old and dataclasses.replace(old, placements={}) == now and ctx.state(settled) == inputs:
        return (layout, old) if _is_settled(layout) else None
    outcome = _reconcile(ctx, layout, old or Baseline(), now)
    if versions.position(ctx.checkout) != position or versions.underway(ctx.checkout):
        raise NotNowError(f"git is changing the checkout, so {_top(ctx)} is left alone; run `learnmd learn` after it.")
    if not _is_settled(layout):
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
    return layout, now


def _is_settled(layout: Layout) -> bool:
    return all(file.is_settled(guide.path, guide.stamp) for guide in layout.guides.values())


def _why_not_ours(ctx: Context, guide: Guide) -> str:
    tracked = versions.Versions(ctx.checkout, [guide.name]) if ctx.checkout.git_dir else None
    if guide.data is None:
        return "git has it but this checkout leaves it out" if tracked and tracked.is_left_out() else ""
    if file.is_link_as_text(guide.path):
        return "it is a link that git has checked out as text"
    if line := guide.document.generated_line:
        return f"line {line} says that it is generated"
    return ".gitattributes says that it is generated" if tracked and tracked.is_marked_generated() else ""


def _reconcile(ctx: Context, layout: Layout, old: Baseline, now: Baseline) -> Reconciliation:
    catalog = load_catalog(ctx)
    matched = match(layout, catalog, old.placements)
    absent: dict[str, list[Card]] = {}
    for card in missing(layout, matched, catalog, old.placements):
        name = was.file if (was := old.placements.get(card.id)) else layout.home_of(card).name
        if not (name in layout.guides and layout.guides[name].not_ours):
            absent.setdefault(layout.folder_of(name), []).append(card)

    @cache
    def history_of(folder: str) -> History:
        names = [name for name in (*now.files, *old.files) if layout.folder_of(name) == folder]
        inquiry = Inquiry(ctx.checkout, names, old, now)
        return _history(inquiry, catalog, absent.get(folder, []), layout.bullets_in(folder), matched)

    return Reconciler(old, now, layout, history_of, catalog).run(matched, absent)


def _history(
    inquiry: Inquiry, catalog: Catalog, absent: Sequence[Card], bullets: Sequence[Bullet], matched: Mapping[Bullet, str]
) -> History:
    ids = {card.id for card in absent}
    lost = {text for card in ids for text in catalog.wordings_of(card)}
    ours = [card.id for card in catalog.cards.values() if card.id in catalog.written_at and card.origin != "adopted"]
    at = inquiry.old.at
    written = {text: catalog.written_at.get(card, at) for card in (*ours, *ids) for text in catalog.wordings_of(card)}
    others = [other for other in catalog.others if other.cards & ids]
    dated = any(bullet not in matched or matched[bullet] in catalog.taken_out for bullet in bullets)
    return inquiry.history(lost, written, others, dated)


def load_catalog(ctx: Context) -> Catalog:
    root = ctx.checkout.root
    about = None if ctx.about is None else json.dumps(list(ctx.about))
    bullets = f"workspace = ?1 AND origin != 'file' AND guide = '' AND {_CONCERNED}"
    cards = queries.select(ctx.store, bullets, ctx.workspace, about)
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
        placeless=frozenset(
            card.id for card in cards if card.paths and not os.path.exists(Path(root, folders_over(card.paths)[0]))
        ),
        is_jujutsu=ctx.checkout.is_jujutsu,
        overridden=frozenset(ctx.store.column(overriding, root)),
    )
