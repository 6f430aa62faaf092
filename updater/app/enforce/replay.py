"""Running checks over the workspace's past tool calls, with the matcher that the hook uses."""

import os
import re
from collections.abc import Iterable, Sequence

from updater import __version__, agents
from updater.app.enforce.standing import checked_cards, prepared
from updater.app.learn.scan import discover
from updater.cards import occasions
from updater.cards.model import Card
from updater.cards.occasions import Occasion
from updater.checks.calls import UNKNOWN
from updater.checks.conditions import UNSURE, Finding, step_key
from updater.checks.matcher import Matcher
from updater.checks.places import Place
from updater.safety.hygiene import visible
from updater.safety.redaction import redact
from updater.store.home import checksum
from updater.transcripts.index import Entry
from updater.transcripts.membership import Membership
from updater.transcripts.own_reasons import without_reasons
from updater.transcripts.protocol import Reply, Scene, Turn, Use, UseResult
from updater.transcripts.walk import Walk
from updater.workspace.context import Context
from updater.workspace.exclusion import Exclusion

# The newest transcripts. Older ones say little of how agents behave now.
MOST_TRANSCRIPTS = 1000
_OPEN_CALLS = 64
_LONGEST_EXAMPLE = 200
_VALUE = re.compile(r"""(?<!\w)(["'`]).*?\1|[^\s"'`]*\d[^\s"'`]*""")
_UNITS = {"commit": "commit", "push": "push", "pr": "pull request", "stop": "turn"}


def replay(ctx: Context) -> None:
    """Of the transcripts that have changed, or of all if the checks have."""
    cards = [card for card in checked_cards(ctx) if card.has_checks]
    known = occasions.replayed(ctx.store, ctx.workspace)
    if not (cards or known):
        return
    members = Membership(ctx)
    entries = _newest(ctx, members) if cards else []
    with ctx.store.transaction():
        occasions.drop(ctx.store, ctx.workspace, known.keys() - {entry.transcript.name for entry in entries})
    version = checksum(repr([__version__, ctx.settings.exclude, *((c.id, c.checks, c.paths) for c in cards)]))
    due = [entry for entry in entries if known.get(entry.transcript.name) != f"{entry.transcript.stamp} {version}"]
    rules = _Rules(ctx, cards if due else ())
    for entry in due:
        found = _Session(rules, members, entry).occasions()
        occasions.save(ctx.store, ctx.workspace, entry.transcript.name, f"{entry.transcript.stamp} {version}", found)


def has_tool_calls(ctx: Context, at_least: int) -> bool:
    for entry in _newest(ctx, Membership(ctx)):
        for _, event in Walk(agents.readers()[entry.agent], entry.transcript, uses=True).events():
            if type(event) is Use and (at_least := at_least - 1) <= 0:
                return True
    return False


def _newest(ctx: Context, members: Membership) -> list[Entry]:
    return sorted(discover(ctx, members, []), key=lambda entry: -entry.transcript.mtime)[:MOST_TRANSCRIPTS]


class _Rules:
    def __init__(self, ctx: Context, cards: Sequence[Card]) -> None:
        self.checks = prepared(cards)
        self.versions = {card.id: checksum(card.checks) for card in cards}
        self.exclusion = Exclusion.of(ctx)


class _Past(Place):
    counts_kept = True

    def __init__(self, exclusion: Exclusion) -> None:
        super().__init__(UNKNOWN)
        self._exclusion = exclusion

    def top(self, path: str) -> str:
        top = super().top(path)
        return UNKNOWN if top != UNKNOWN and self._exclusion.entries and self._exclusion.covers(path) else top


class _Session:
    """One transcript. It holds the calls that await their results, and a row for each occasion."""

    def __init__(self, rules: _Rules, members: Membership, entry: Entry) -> None:
        self.rules, self.members, self.entry = rules, members, entry
        self.place = _Past(rules.exclusion)
        self.matcher = Matcher(rules.checks, self.place)
        self.found: dict[tuple[str, str], Occasion] = {}
        self.last = Use("", None, 0)
        self.home = self.edited = ""  # the folder in which it began, and the file that it last edited

    def occasions(self) -> list[Occasion]:
        pending: dict[str, tuple[Scene, Use]] = {}
        walk = Walk(agents.readers()[self.entry.agent], self.entry.transcript, uses=True)
        has_ended = False
        for scene, event in walk.events():
            if type(event) is Turn and event.text:
                if has_ended:  # otherwise the turn was broken off, or the user has spoken during it
                    self._note(self.matcher.at_stop())
                asked = [] if has_ended else self.matcher.asked
                self.matcher.hear(without_reasons(event.text))
                self.matcher.asked += asked
                pending.clear()
            elif type(event) is Use and event.call is None:
                # A subagent may have done any step, unseen.
                self._enter(scene)
                moments = (step_key(check, self.place.root) for check in self.rules.checks if check.get("moment"))
                self.matcher.steps = dict.fromkeys([*self.matcher.steps, *moments], UNSURE)
            elif type(event) is Use:
                pending = dict(list(pending.items())[-_OPEN_CALLS:]) | {event.id: (scene, event)}
            elif type(event) is UseResult and event.id in pending:
                self._call(*pending.pop(event.id), event)
            if type(event) in (Turn, Use, Reply):
                has_ended = type(event) is Reply
        if has_ended:
            self._note(self.matcher.at_stop())
        return list(self.found.values())

    def _enter(self, scene: Scene) -> bool:
        """False if its folder is none of the workspace's."""
        name, cwd = self.entry.transcript.name, scene.cwd or self.entry.transcript.cwd
        self.home = self.home or cwd
        if is_held := self.members.holds(name, cwd, scene.origin, self.home):
            self.place.root = self.members.place(name, cwd, self.home).root
        return is_held

    def _call(self, scene: Scene, use: Use, result: UseResult) -> None:
        if (call := use.call) is None or (call.edits and not result.ok) or not self._enter(scene):
            return
        self.last = use
        self.edited = (
            next((self.place.relative(os.path.join(call.cwd, each.path)) for each in call.edits), "") or self.edited
        )
        self.place.current_branch, self.place.creates = use.branch, result.created
        self._note(self.matcher.before(call))
        self.matcher.after(call, "", result.ok)

    def _note(self, findings: Iterable[Finding]) -> None:
        use = self.last
        for finding in (each for each in findings if not each.is_unsure):
            card, unit = finding.check["card"], _UNITS.get(finding.check.get("before", ""), "session")
            key = card, "" if unit == "session" else f"{unit} {use.id}"
            if key not in self.found or finding.is_broken > self.found[key].broken:
                example = _example(finding) if finding.is_broken else ""
                if example and unit == "turn" and self.edited:
                    example += f", with {visible(redact(self.edited))} edited last"
                call, at = checksum(f"{unit} {use.id}"), use.at or self.entry.transcript.mtime
                self.found[key] = Occasion(card, call, self.rules.versions[card], at, unit, finding.is_broken, example)


def _example(finding: Finding) -> str:
    """A rule against secrets is broken by just the lines that hold them, so whatever could be a value goes."""
    lead, rest = finding.what, finding.shown.removeprefix(finding.what)
    lead = lead if rest != finding.shown else ""
    line = redact(lead + _VALUE.sub("…", redact(rest[: 10 * _LONGEST_EXAMPLE])))
    return visible(" ".join(line.split()))[:_LONGEST_EXAMPLE]
