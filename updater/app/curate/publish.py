"""Bringing AGENTS.md up to date with the cards."""

import dataclasses
import difflib
import itertools
import os
from collections.abc import Collection
from dataclasses import dataclass, field

from updater.agents import FALLBACK_FILE, FALLBACK_POINTER
from updater.agents_md import baseline, file, history
from updater.agents_md.baseline import Baseline
from updater.agents_md.document import parse
from updater.agents_md.matching import Deck, match, place
from updater.agents_md.patch import make_patch
from updater.agents_md.plan import Planner, Policy
from updater.agents_md.reconcile import DELETED
from updater.agents_md.splice import splice
from updater.app.curate.runs import writer_lock
from updater.app.curate.sync import NotNowError, Snapshot, load_deck, take_in
from updater.cards import queries
from updater.cards.model import Card
from updater.cards.operations import HAND_EDIT, Actor, Change, apply
from updater.cards.wording import fingerprint
from updater.errors import LearnmdError
from updater.safety.redaction import redact
from updater.store.home import is_within
from updater.workspace.context import Context

# Set once the user has run `learn` in the workspace.
INVITED = "invited"
ATTEMPTS = 5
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
    only: Collection[str] | None = None,
    dry_run: bool = False,
) -> Publication:
    """Write the changes that no checkout has yet; with `fill`, all that this one lacks; or `only` some cards'."""
    if ctx.settings.write == "never":
        return Publication()
    policy = Policy(fill, ctx.settings.write == "review", only)
    with writer_lock(ctx):
        for _ in range(ATTEMPTS):
            try:
                snapshot = take_in(ctx)
            except NotNowError as reason:
                return Publication(notes=[str(reason)], postponed=True)
            if publication := _attempt(ctx, actor, snapshot, policy, automatic, dry_run):
                return publication
    raise LearnmdError("AGENTS.md kept changing while learnmd tried to write it; the cards are kept, so rerun.")


def _attempt(
    ctx: Context, actor: Actor, snapshot: Snapshot, policy: Policy, automatic: bool, dry_run: bool
) -> Publication | None:
    deck = load_deck(ctx)
    matched = match(snapshot.document, deck, snapshot.baseline.placements)
    sessions = queries.session_counts(ctx.store, ctx.workspace)
    changes = Planner(snapshot.document, matched, snapshot.baseline.held, deck, sessions, policy).plan()
    if not changes.edits:
        if not dry_run:
            file.discard_draft(snapshot.path)
        if news := {card: state for card, state in changes.published.items() if deck.published.get(card) != state}:
            baseline.save(ctx, snapshot.baseline, news)
        return Publication()
    if _reject_deleted(ctx, snapshot, [deck.cards[card] for card in changes.published if card not in deck.published]):
        return None
    hides_fallback = snapshot.data is None and os.path.isfile(os.path.join(ctx.checkout.root, FALLBACK_FILE))
    if automatic and (reason := _reason_to_stay_out(ctx, snapshot, hides_fallback)):
        return Publication(notes=_once(ctx, reason))
    after = splice(parse(f"{FALLBACK_POINTER}\n".encode()) if hides_fallback else snapshot.document, changes.edits)
    if not dry_run:
        patch = make_patch(snapshot.data, after, changes, deck.published).dumps()
        written = baseline_after(snapshot, after, deck)
        write = file.Write(snapshot.data, after, written, changes.published, actor.run, patch)
        if not file.replace(ctx, snapshot.path, write):
            return None
    return Publication(diff(snapshot.data, after))


def _reject_deleted(ctx: Context, snapshot: Snapshot, first_timers: list[Card]) -> bool:
    """An old transcript must not bring back a bullet that was deleted before learnmd first looked."""
    cards = {fingerprint(card.text): card for card in first_timers if card.is_ours}
    said = {text: card.said_at for text, card in cards.items()}
    deleted = history.deleted_since(ctx.checkout, str(snapshot.path), snapshot.document, said) if said else {}
    rejected = {"status": "rejected", "reason": DELETED}
    apply(
        ctx.store, [Change(cards[t].id, rejected | {"said_at": at}, "rejected") for t, at in deleted.items()], HAND_EDIT
    )
    return bool(deleted)


def baseline_after(snapshot: Snapshot, data: bytes | None, deck: Deck) -> Baseline:
    document = parse(data or b"")
    matched = match(document, deck, snapshot.baseline.placements)
    placements = place(document, matched, deck.cards.values(), snapshot.baseline.held)
    return dataclasses.replace(snapshot.baseline, stamp="", placements=placements)


def diff(before: bytes | None, after: bytes | None) -> str:
    """Redacted, since it ends up in agents' sessions and its context lines are anybody's text."""
    old, new = ([line.decode("utf-8-sig") for line in (data or b"").splitlines()] for data in (before, after))
    source, target = "/dev/null" if before is None else "a/AGENTS.md", "/dev/null" if after is None else "b/AGENTS.md"
    return "".join(f"{redact(line)}\n" for line in difflib.unified_diff(old, new, source, target, n=2, lineterm=""))


def _reason_to_stay_out(ctx: Context, snapshot: Snapshot, hides_fallback: bool) -> str:
    if snapshot.document.sections or ctx.mark(INVITED) or ctx.settings.is_set("write"):
        return ""
    root = ctx.checkout.root
    if is_within(os.path.realpath(os.path.expanduser("~")), root) or (not ctx.checkout.git_dir and _has_checkout(root)):
        return "agents would load it in every project below this folder"
    if hides_fallback:
        return f"creating it would hide {FALLBACK_FILE} from some agents"
    return "other people commit here" if history.has_other_committers(ctx.checkout) else ""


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


def _once(ctx: Context, reason: str) -> list[str]:
    if ctx.mark("said why AGENTS.md is left alone"):
        return []
    ctx.set_mark("said why AGENTS.md is left alone")
    return [f"AGENTS.md is left alone, as {reason}, and cards are injected instead; run `learnmd learn` to write it."]
