"""The last step of an import: whatever is not an outright duplicate becomes a candidate for review."""

import dataclasses
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args

from updater.app.curate.sync import catch_up
from updater.app.transfer.merge import MERGED
from updater.app.transfer.provenance import EVERYWHERE, PREFIX, imported_rules, reason_to_offer, turn
from updater.app.transfer.rules import Rule, digest
from updater.app.transfer.scan import Scan
from updater.cards import queries, reasons, runs
from updater.cards.model import Card, Evidence
from updater.cards.operations import Add, Operation, Sight, apply
from updater.cards.wording import fingerprint
from updater.language.similarity import Relation, Shortlist, relation, relation_of_passages
from updater.safety.redaction import PLACEHOLDER
from updater.safety.screen import hazard
from updater.store import locks
from updater.workspace.checkout import AGENTS_MD
from updater.workspace.context import Context

_CARD_FIELDS = (
    "text",
    "kind",
    "always",
    "private",
    "branch",
    "language",
    "paths",
    "cues",
    "triggers",
    "key",
    "heading",
)
_COMPARED = 4


@dataclass
class Draft:
    """A rule on its way to being a card."""

    rule: Rule
    source: str
    notes: list[str]
    evidence: list[Evidence] = field(default_factory=list)
    divergence: str = ""  # drafts that share one are shown side by side


@dataclass(frozen=True)
class Staging:
    cards: list[Card]
    duplicates: int
    offered_global: list[str]  # ids among `cards`
    run: int | None = None


def stage(ctx: Context, scan: Scan) -> Staging:
    """Uses the merges that a model has made."""
    drafts = _drafts(ctx, scan)
    own_file = os.path.realpath(os.path.join(ctx.checkout.root, AGENTS_MD))
    # Agents here already read what only this checkout's AGENTS.md says.
    wanted = [each for each in drafts if any(os.path.realpath(seen.transcript) != own_file for seen in each.evidence)]
    staging = stage_drafts(ctx, wanted, "import")
    for each in scan.divergences:
        ctx.clear_state(MERGED + each.id)
    return dataclasses.replace(staging, duplicates=staging.duplicates + len(drafts) - len(wanted))


def stage_drafts(ctx: Context, drafts: Sequence[Draft], command: str) -> Staging:
    """One run, which `undo` takes back. AGENTS.md is not written."""
    with locks.writer_lock(ctx.workspace):
        catch_up(ctx)
        stager = _Stager(ctx)
        for draft in drafts:
            stager.take(draft)
        added, run = stager.additions(), None
        if added or stager.sightings:
            with runs.recorded(ctx, command) as actor:
                apply(ctx.store, [*added, *stager.sightings], actor)
                run = actor.run if added else None
    offered = [each.card.id for each in added if _offer(each.evidence)]
    return Staging([each.card for each in added], len(drafts) - len(added), offered, run)


def _drafts(ctx: Context, scan: Scan) -> list[Draft]:
    standing: dict[str, Draft] = {}
    for each in scan.divergences:
        if text := ctx.state(MERGED + each.id):
            cues = tuple(dict.fromkeys(cue for rule in each.variants for cue in rule.cues))
            merged = dataclasses.replace(each.variants[0], text=text, as_written=text, cues=cues)
            draft = Draft(merged, "", [f"a model merged {len(each.variants)} diverged copies"])
            standing |= dict.fromkeys((rule.id for rule in each.variants), draft)
        else:
            standing |= {rule.id: Draft(rule, "", ["its copies diverged"], [], each.id) for rule in each.variants}
    drafts: dict[int, Draft] = {}
    for source, rules in scan.rules.items():
        at = min(os.path.getmtime(source.path), time.time())
        for rule in rules:
            fullest = scan.covered.get(rule.id, rule)
            draft = standing.setdefault(fullest.id, Draft(fullest, "", []))
            draft.source = draft.source or source.path
            if rule.private:
                draft.rule = dataclasses.replace(draft.rule, private=True)
            if rule.always and rule.id == draft.rule.id:
                draft.rule = dataclasses.replace(draft.rule, always=True)
            place = EVERYWHERE if rule.everywhere else digest(source.repository)
            key, session = turn(rule.id, place), PREFIX + place
            draft.evidence.append(Evidence(turn=key, quote=rule.text, at=at, session=session, transcript=source.path))
            drafts[id(draft)] = draft
    return list(drafts.values())


class _Stager:
    def __init__(self, ctx: Context) -> None:
        self.ctx, self.imported = ctx, imported_rules(ctx)
        self.cards: dict[str, Card] = {}
        self.wordings: dict[str, list[str]] = {}
        self.shortlist = Shortlist()
        self.new: dict[str, Draft] = {}
        self.sightings: list[Operation] = []
        self.variants: dict[str, list[str]] = {}  # the cards of each divergence
        for card in queries.known_cards(ctx):
            if card.reason != "undone":
                self._know(card)

    def take(self, draft: Draft) -> None:
        rule = draft.rule
        card = self.cards.get(self.imported.get(rule.id, ""))
        peers = [] if card else self._peers(rule)
        card = card or next((peer for peer, verdict in peers if verdict == "same" and _stands_for(peer, rule)), None)
        if card is None:
            card = self._add(draft, [(peer, verdict) for peer, verdict in peers if verdict != "distinct"])
        elif card.id in self.new:
            self.new[card.id].evidence += draft.evidence
            self.cards[card.id] = dataclasses.replace(card, private=card.private or rule.private)
        elif card.origin == "imported" or card.status == "live":  # a file must not promote what a miner inferred
            seen = {each.turn for each in queries.evidence_of(self.ctx.store, card.id)}
            self.sightings += [Sight(card.id, each) for each in draft.evidence if each.turn not in seen]
        if draft.divergence:
            self.variants.setdefault(draft.divergence, []).append(card.id)

    def additions(self) -> list[Add]:
        added = []
        for key, draft in self.new.items():
            card = self.cards[key]
            others = (other for other in self.variants.get(draft.divergence, ()) if other != key)
            rival = card.replaces or next(others, "")
            notes = [*draft.notes, draft.rule.note, reasons.sentence(hazard(card.text))]
            notes.append("a secret was taken out" if PLACEHOLDER in card.text else "")
            detail = "; ".join(filter(None, [f"from {os.path.basename(draft.source)}", *notes]))
            added.append(
                Add(
                    dataclasses.replace(card, reason="noted", reason_detail=detail, replaces=rival),
                    tuple(draft.evidence),
                )
            )
        return added

    def _peers(self, rule: Rule) -> list[tuple[Card, Relation]]:
        """The nearest cards. A heading must not hide that one of them repeats or contradicts the rule."""
        texts = list(filter(None, [rule.text, rule.unheaded]))
        keys = [key for text in texts for key in self.wordings.get(fingerprint(text), ())]
        cards = [self.cards[key] for key in dict.fromkeys([*keys, *self.shortlist.near(rule.text, _COMPARED)])]
        return [(card, self._verdict(card, texts)) for card in cards]

    def _verdict(self, card: Card, texts: list[str]) -> Relation:
        verdict = min((relation_of_passages(card.text, text) for text in texts), key=get_args(Relation).index)
        if verdict != "same" and card.id in self.new and (unheaded := self.new[card.id].rule.unheaded):
            # Neighbours share their headings' words, which says nothing of how their rules relate.
            verdict = relation_of_passages(unheaded, texts[-1])
            return "near" if verdict == "same" else verdict
        return verdict

    def _add(self, draft: Draft, related: list[tuple[Card, str]]) -> Card:
        rivals = [peer for peer, verdict in related if verdict in ("replaces", "conflict") and peer.status == "live"]
        card = Card(
            workspace=self.ctx.workspace,
            status="candidate",
            origin="imported",
            source=draft.source,
            replaces=rivals[0].id if rivals else "",
            said_at=max(each.at for each in draft.evidence),
            **{name: getattr(draft.rule, name) for name in _CARD_FIELDS},
        )
        siblings = self.variants.get(draft.divergence, ())
        notes = [_note(peer, verdict) for peer, verdict in related if peer.id not in siblings][:2]
        self.new[card.id] = dataclasses.replace(draft, notes=[*draft.notes, *notes], evidence=[*draft.evidence])
        self._know(card)
        return card

    def _know(self, card: Card) -> None:
        self.cards[card.id] = card
        self.wordings.setdefault(fingerprint(card.text), []).append(card.id)
        self.shortlist.add(card.id, card.text)


def _stands_for(card: Card, rule: Rule) -> bool:
    """Given that the card says all that the rule does. A longer one may be rejected for the rest of its text."""
    narrowing = card.branch, card.language, card.paths
    if card.status == "live" and not any(narrowing):
        return True
    texts = [rule.text, rule.unheaded] if card.status in ("live", "candidate") else [rule.text]
    return narrowing == rule.narrowing and any(relation(text, card.text) == "same" for text in texts)


def _note(peer: Card, verdict: str) -> str:
    """It names the other card and does not quote it, so that forgetting that card leaves nothing behind."""
    link = {"same": "part of", "near": "a near match of"}.get(verdict, "may contradict")
    return f"{link} {peer.status} card {peer.id}"


def _offer(evidence: Sequence[Evidence]) -> str:
    return reason_to_offer({each.session for each in evidence if each.session.startswith(PREFIX)})
