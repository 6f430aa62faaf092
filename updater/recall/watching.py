"""What a checkout's tool hooks look out for: the checks that are on, and the paths and commands that bring a card."""

import json
import sqlite3
from collections.abc import Collection
from typing import Any

from updater.checks.consent import is_on
from updater.checks.gate import needed_words
from updater.errors import LearnmdError
from updater.recall.precedence import unbeaten
from updater.recall.scope import WITH_CARRIERS, Scope
from updater.recall.snapshot import Snapshot
from updater.store.home import checksum
from updater.workspace import freshness, globs

# A rule that a guide gives counts only in a checkout whose guide does.
_WITH_CHECKS = f"""
    SELECT id, cards.text, checks, checks_wording, accepted, scope, cards.checkout, branch, language, paths, key, guide,
        source, placements.text AS placed, 1 AS contested
    FROM cards INDEXED BY cards_with_checks
    LEFT JOIN placements ON placements.checkout = ?2 AND card = id AND place != 'absent'
    WHERE checks != '' AND {WITH_CARRIERS} AND status = 'live'
        AND (origin != 'adopted' OR placed IS NOT NULL OR guide != '')
        AND (branch = '' OR ?3 GLOB replace(branch, '[!', '[^')) ORDER BY cards.rowid"""


def with_checks(scope: Scope) -> list[dict[str, Any]]:
    """The rules in force here that have checks, whether on or off."""
    cards = list(map(dict, scope.store.rows(_WITH_CHECKS, *scope.view)))
    said = freshness.last_look(scope.ctx).said if any(card["guide"] for card in cards) else []
    cards = [card for card in cards if not card["guide"] or card["id"] in said]
    return unbeaten(cards, scope.rivals(cards)) if cards else []


def watched(scope: Scope, narrowed: Collection[sqlite3.Row]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """For the snapshot: what every tool call is screened with, and the checks themselves."""
    on = [c for c in with_checks(scope) if is_on(c["checks"], c["accepted"], c["checks_wording"], c["text"])]
    gate, checks = _prepared(scope.ctx.checkout.root, on) if on else ({}, [])
    triggers = {each for card in narrowed for each in card["triggers"].split("\n") if each}
    places = {each for card in narrowed for each in card["paths"].split("\n") if each} | set(filter(_is_path, triggers))
    moments = {
        "root": scope.ctx.checkout.root,
        "places": {glob: globs.hints(glob) for glob in sorted(places)},
        "commands": {each: needed_words(each.split()) for each in sorted(triggers) if not globs.has_wildcard(each)},
    }
    return {"gate": gate} | moments if gate or places or triggers else {}, checks


def _is_path(trigger: str) -> bool:
    """A lone word may be a file's name, as `Dockerfile` is."""
    return globs.is_glob(trigger) or " " not in trigger


def _prepared(root: str, cards: list[dict[str, Any]]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Compiling is slow, and most changes to cards leave the checks as they are."""
    signature = checksum(json.dumps(cards))
    if (old := Snapshot.read(root)) and (gate := old.watch().get("gate", {})).get("of") == signature:
        return gate, old.checks()
    from updater.checks import format, preparing

    checks: list[dict[str, Any]] = []
    for card in cards:
        try:
            sound = format.from_data(json.loads(card["checks"]))
        except (LearnmdError, ValueError):  # from a dump, or a version with other limits
            continue
        in_files = {"in_files": True} if card["placed"] or card["guide"] or card["branch"] or card["source"] else {}
        within = list(filter(None, card["paths"].split("\n")))
        checks += (each | in_files for each in preparing.prepare(card["id"], card["text"], within, sound))
    return preparing.gate_of(checks) | {"of": signature}, checks
