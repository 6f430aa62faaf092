"""Bringing AGENTS.md up to date with the cards."""

import dataclasses
import difflib
import itertools
import os
from collections.abc import Collection
from dataclasses import dataclass, field

from updater.agents import FALLBACK_FILE, FALLBACK_POINTER
from updater.agents_md import baseline, file, removals, versions
from updater.agents_md.baseline import Baseline
from updater.agents_md.document import parse
from updater.agents_md.matching import Catalog, match, place
from updater.agents_md.patch import make_patch
from updater.agents_md.plan import Planner, Policy
from updater.agents_md.splice import splice
from updater.app.curate.hand_edits import Guide, NotNowError, load_catalog, take_in
from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import HAND_EDIT, Actor, Change, apply
from updater.cards.wording import fingerprint
from updater.errors import LearnmdError
from updater.safety.redaction import redact
from updater.store.home import is_within
from updater.store.locks import writer_lock
from updater.workspace.context import Context

# Set once the user has run `learn` in the workspace.
INVITED = "invited"
ATTEMPTS = 5
_SAID_WHY = "said why AGENTS.md is left alone"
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
        return Publication(notes=[f"AGENTS.md is left alone until the settings are mended. {problem}"], postponed=True)
    policy = Policy(fill, ctx.settings.write == "review", drafts, only)
    with writer_lock(ctx.workspace):
        for _ in range(ATTEMPTS):
            try:
                guide = take_in(ctx)
            except NotNowError as reason:
                return Publication(notes=[str(reason)], postponed=True)
            if publication := _attempt(ctx, actor, guide, policy, automatic):
                return publication
    raise LearnmdError("AGENTS.md kept changing while learnmd tried to write it; the cards are kept, so rerun.")


def _attempt(ctx: Context, actor: Actor, guide: Guide, policy: Policy, automatic: bool) -> Publication | None:
    catalog = load_catalog(ctx)
    matched = match(guide.document, catalog, guide.baseline.placements)
    sessions = queries.session_counts(ctx.store, ctx.workspace)
    changes = Planner(guide.document, matched, guide.baseline.held, catalog, sessions, policy).plan()
    if not changes.edits:
        if not ctx.is_dry_run:
            file.discard_draft(guide.path)
        if news := {card: state for card, state in changes.published.items() if catalog.published.get(card) != state}:
            baseline.save(ctx, guide.baseline, news)
        return Publication()
    if guide.not_ours:
        return Publication(notes=_once(ctx, guide.not_ours))
    if _reject_deleted(
        ctx, guide, [catalog.cards[card] for card in changes.published if card not in catalog.published]
    ):
        return None
    hides_fallback = guide.data is None and os.path.isfile(os.path.join(ctx.checkout.root, FALLBACK_FILE))
    if automatic and (reason := _reason_to_stay_out(ctx, guide, hides_fallback)):
        return Publication(notes=_once(ctx, reason, "; run `learnmd learn` to write it"))
    after = splice(parse(f"{FALLBACK_POINTER}\n".encode()) if hides_fallback else guide.document, changes.edits)
    if not ctx.is_dry_run:
        patch = make_patch(guide.data, after, changes, catalog.published).dumps()
        written = baseline_after(guide, after, catalog)
        write = file.Write(guide.data, after, written, changes.published, actor.run, patch)
        if not file.replace(ctx, guide.path, write):
            return None
    return Publication(diff(guide.data, after))


def _reject_deleted(ctx: Context, guide: Guide, first_timers: list[Card]) -> bool:
    """An old transcript must not bring back a bullet that was deleted before learnmd first looked."""
    cards = {fingerprint(card.text): card for card in first_timers if card.is_ours}
    said = {text: card.said_at for text, card in cards.items()}
    deleted = removals.deleted_since(ctx.checkout, str(guide.path), guide.document, said)
    rejected = {"status": "rejected", "reason": "deleted"}
    apply(
        ctx.store, [Change(cards[t].id, rejected | {"said_at": at}, "rejected") for t, at in deleted.items()], HAND_EDIT
    )
    return bool(deleted)


def baseline_after(guide: Guide, data: bytes | None, catalog: Catalog) -> Baseline:
    document = parse(data or b"")
    matched = match(document, catalog, guide.baseline.placements)
    placements = place(document, matched, catalog.cards.values(), guide.baseline.held)
    return dataclasses.replace(guide.baseline, stamp="", placements=placements)


def diff(before: bytes | None, after: bytes | None) -> str:
    """Redacted, since it ends up in agents' sessions and its context lines are anybody's text."""
    old, new = ([line.decode("utf-8-sig") for line in (data or b"").splitlines()] for data in (before, after))
    source, target = "/dev/null" if before is None else "a/AGENTS.md", "/dev/null" if after is None else "b/AGENTS.md"
    return "".join(f"{redact(line)}\n" for line in difflib.unified_diff(old, new, source, target, n=2, lineterm=""))


def _reason_to_stay_out(ctx: Context, guide: Guide, hides_fallback: bool) -> str:
    if guide.document.sections or ctx.state(INVITED) or ctx.settings.is_set("write"):
        return ""
    root = ctx.checkout.root
    if is_within(os.path.realpath(os.path.expanduser("~")), root) or (not ctx.checkout.git_dir and _has_checkout(root)):
        return "agents would load it in every project below this folder"
    if hides_fallback:
        return f"creating it would hide {FALLBACK_FILE} from some agents"
    return "other people commit here" if versions.has_other_committers(ctx.checkout) else ""


def _has_checkout(root: str) -> bool:
    """Nearest folders first. A tree too large to search is taken to hold one."""
    folders = [root]
    for folder in itertools.islice(folders, _FOLDERS_SEARCHED):
        if os.path.exists(os.path.join(folder, ".git")):
            return True
        _, names, _ = next(os.walk(folder), ("", [], []))
        below = (os.path.join(folder, name) for name in names if not name.startswith(".") and name not in _LIBRARIES)
        folders += itertools.filterfalse(os.path.islink, below)
    return len(folders) > _FOLDERS_SEARCHED


def _once(ctx: Context, reason: str, remedy: str = "") -> list[str]:
    if ctx.state(_SAID_WHY) == reason:
        return []
    ctx.set_state(_SAID_WHY, reason)
    return [f"AGENTS.md is left alone, as {reason}, and cards are injected instead{remedy}."]
