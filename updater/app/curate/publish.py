"""Bringing the guides up to date with the cards."""

import contextlib
import dataclasses
import itertools
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from updater.agents_md import baseline, file, removals, versions
from updater.agents_md.baseline import Baseline
from updater.agents_md.diffs import diff
from updater.agents_md.document import CAP
from updater.agents_md.layout import Guide, Layout
from updater.agents_md.matching import Catalog, match, place
from updater.agents_md.patch import Patch, dump_patches, make_patch
from updater.agents_md.plan import Plan, Planner, Policy
from updater.agents_md.splice import splice
from updater.app.curate.hand_edits import NotNowError, load_catalog, take_in
from updater.cards import queries
from updater.cards.model import Card, Kind
from updater.cards.operations import HAND_EDIT, Actor, Change, apply
from updater.cards.wording import fingerprint
from updater.errors import LearnmdError
from updater.store.home import is_within
from updater.store.locks import writer_lock
from updater.units import first_few, with_full_stop
from updater.workspace.checkout import Checkout, is_top
from updater.workspace.context import Context

# Set once the user has run `learn` in the workspace.
INVITED = "invited"
ATTEMPTS = 5
_SAID_WHY = "said why {} is left alone"
_FOLDERS_SEARCHED = 5000
_LIBRARIES = ("node_modules", "site-packages")


@dataclass(frozen=True)
class Publication:
    diff: str = ""
    notes: list[str] = field(default_factory=list)
    postponed: bool = False  # the file could not be looked at, so there may be changes still to write


def publish(
    ctx: Context,
    actor: Actor,
    *,
    automatic: bool = False,
    fill: bool = False,
    drafts: bool = False,
    only: Collection[str] | None = None,
) -> Publication:
    """Write the changes that no checkout has yet; with `fill`, all that this one lacks; or `only` some cards'."""
    if ctx.settings.write == "never":
        return Publication()
    if problem := ctx.settings.problem:
        note = f"{queries.guide_files(ctx)[0]} is left alone until the settings are mended. {problem}"
        return Publication(notes=[note], postponed=True)
    writer = _Writer(ctx, actor, Policy(fill, ctx.settings.write == "review", drafts, only), automatic)
    with writer_lock(ctx.workspace):
        for _ in range(ATTEMPTS):
            try:
                layout, seen = take_in(ctx)
            except NotNowError as reason:
                return Publication(writer.diff, [*writer.notes, str(reason)], postponed=True)
            if not (changed := writer.attempt(layout, seen)):
                return writer.result()
    raise LearnmdError(f"{changed} kept changing while learnmd tried to write it; the cards are kept, so rerun.")


class _Writer:
    """Writes one guide after another. One that cannot be written does not hold up the rest."""

    def __init__(self, ctx: Context, actor: Actor, policy: Policy, automatic: bool) -> None:
        self.ctx, self.actor, self.policy, self.automatic = ctx, actor, policy, automatic
        self.diff, self.notes, self.patches = "", list[str](), list[Patch]()
        self.failures: dict[str, str] = {}

    def result(self) -> Publication:
        if self.failures and not self.diff:
            raise LearnmdError(" ".join(self.failures.values()))
        return Publication(self.diff, [*self.notes, *self.failures.values()])

    def attempt(self, layout: Layout, seen: Baseline) -> str:
        """Returns the name of a guide that must be looked at again first, if any."""
        ctx, catalog = self.ctx, load_catalog(self.ctx)
        sessions = queries.session_counts(ctx.store, ctx.workspace)
        matched = match(layout, catalog, seen.placements)
        plans = {
            name: Planner(layout, guide, matched, seen.held, catalog, sessions, self.policy).plan()
            for name, guide in layout.guides.items()
        }
        self._note_unedited(layout, seen, catalog, plans)
        is_in_use = any(guide.document.outline for guide in layout.folders[""])
        for name, plan in plans.items():
            guide = layout.guides[name]
            if not plan.edits or name in self.failures:
                continue
            if guide.not_ours:
                self.notes += _once(ctx, name, guide.not_ours)
            elif _reject_deleted(ctx, guide, [catalog.cards[c] for c in plan.published if c not in catalog.published]):
                return name
            elif self.automatic and not (is_in_use or guide.document.outline) and (reason := _reason_to_stay_out(ctx)):
                self.notes += _once(ctx, name, reason, "; run `learnmd learn` to write it")
            else:
                try:
                    if not (written := self._write(layout, seen, guide, plan, catalog)):
                        return name
                    layout, seen = written
                except LearnmdError as failure:
                    self.failures[name] = str(failure)
        return ""

    def _note_unedited(self, layout: Layout, seen: Baseline, catalog: Catalog, plans: Mapping[str, Plan]) -> None:
        """Their bullets are as they should be, which may be news."""
        news: dict[str, tuple[Kind, str]] = {}
        for name, plan in plans.items():
            if not plan.edits:
                news |= {card: state for card, state in plan.published.items() if catalog.published.get(card) != state}
                if not self.ctx.is_dry_run:
                    file.discard_draft(layout.guides[name].path)
        if news:
            baseline.save(self.ctx, seen, news)

    def _write(
        self, layout: Layout, seen: Baseline, guide: Guide, plan: Plan, catalog: Catalog
    ) -> tuple[Layout, Baseline] | None:
        after = splice(guide.document, plan.edits)
        if not self.ctx.is_dry_run:
            layout = layout.with_data(guide.name, after)
            seen = baseline_after(layout, seen, catalog)
            patches = [*self.patches, make_patch(guide.name, guide.data, after, plan, catalog.published)]
            write = file.Write(
                guide.name, guide.data, after, seen, plan.published, self.actor.run, dump_patches(patches)
            )
            if not file.replace(self.ctx, write):
                return None
            self.patches = patches
        self.diff += diff(guide.name, guide.data, after)
        if plan.displaced:
            self.notes.append(
                with_full_stop(
                    f"A section holds {CAP} bullets, so this left {guide.name} to make room, and is injected instead: "
                    f"{first_few(plan.displaced)}"
                )
            )
        return layout, seen


def reject_deleted_proposals(ctx: Context) -> None:
    """Before they are offered: what a person has accepted is written whatever the guide's past."""
    if proposed := [card for card in queries.known_cards(ctx, "reason = 'proposed'") if card.is_proposed]:
        with writer_lock(ctx.workspace), contextlib.suppress(NotNowError):
            layout, _ = take_in(ctx)
            for guide in layout.guides.values():
                _reject_deleted(ctx, guide, [card for card in proposed if layout.home_of(card) is guide])


def _reject_deleted(ctx: Context, guide: Guide, first_timers: list[Card]) -> bool:
    """An old transcript must not bring back a bullet that was deleted before learnmd first looked."""
    cards = {fingerprint(card.text): card for card in first_timers if card.is_ours}
    said = {text: card.said_at for text, card in cards.items()}
    deleted = removals.deleted_since(ctx.checkout, guide, said)
    rejected = {"status": "rejected", "reason": "deleted", "reason_detail": guide.name}
    apply(
        ctx.store, [Change(cards[t].id, rejected | {"said_at": at}, "rejected") for t, at in deleted.items()], HAND_EDIT
    )
    return bool(deleted)


def baseline_after(layout: Layout, before: Baseline, catalog: Catalog) -> Baseline:
    """Of guides that we are about to write."""
    placements = place(layout, match(layout, catalog, before.placements), catalog.cards, before.held)
    return dataclasses.replace(before, stamp="", placements=placements)


def _reason_to_stay_out(ctx: Context) -> str:
    if ctx.state(INVITED) or ctx.settings.is_set("write"):
        return ""
    if holds_other_projects(ctx.checkout):
        return "agents would load it in every project below this folder"
    return "other people commit here" if versions.has_other_committers(ctx.checkout) else ""


def holds_other_projects(checkout: Checkout) -> bool:
    home = os.path.realpath(os.path.expanduser("~"))
    return is_within(home, checkout.root) or (not checkout.common_dir and _has_checkout(checkout.root))


def _has_checkout(root: str) -> bool:
    """Nearest folders first. A tree too large to search is taken to hold one."""
    folders = [root]
    for folder in itertools.islice(folders, _FOLDERS_SEARCHED):
        if is_top(folder):
            return True
        _, names, _ = next(os.walk(folder), ("", [], []))
        below = (os.path.join(folder, name) for name in names if not name.startswith(".") and name not in _LIBRARIES)
        folders += itertools.filterfalse(os.path.islink, below)
    return len(folders) > _FOLDERS_SEARCHED


def _once(ctx: Context, name: str, reason: str, remedy: str = "") -> list[str]:
    if ctx.state(_SAID_WHY.format(name)) == reason:
        return []
    ctx.set_state(_SAID_WHY.format(name), reason)
    return [f"{name} is left alone, as {reason}, and cards are injected instead{remedy}."]
