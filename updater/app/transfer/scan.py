"""The first step of an import: reading the sources, and comparing the copies that several repositories hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from updater.app.transfer.rules import Rule, definition_name, digest, read_rules
from updater.app.transfer.sources import Source, find_sources
from updater.cards.wording import fingerprint
from updater.errors import LearnmdError
from updater.language.similarity import Shortlist, likeness, relation
from updater.workspace.settings import Settings

Verdict = Literal["identical", "superset", "diverged", "unique"]

MAX_RULES = 20_000
_MOST_REASONS = 10
# Two rules in copies of one file are variants of each other if they share this much of their words.
_VARIANT = 0.6
# Every repository has a CLAUDE.md. Two are copies if this much of the shorter one is in the other.
_COPIED = 1 / 3


@dataclass(frozen=True)
class Copies:
    verdict: Verdict
    paths: list[str]


@dataclass(frozen=True)
class Divergence:
    """One rule, as the copies of a file word it."""

    variants: list[Rule]

    @property
    def id(self) -> str:
        return digest(*sorted(rule.id for rule in self.variants))


@dataclass(frozen=True)
class Scan:
    rules: dict[Source, list[Rule]]
    copies: list[Copies]
    divergences: list[Divergence]
    covered: dict[str, Rule]  # by a rule's id, another copy of it that says all the same and more
    notes: list[str]


def scan(paths: Sequence[str], settings: Settings) -> Scan:
    """Stores and sends nothing. A file that was named must be readable; one that was found may be skipped."""
    sources, notes = find_sources(paths, settings)
    result = Scan({}, [], [], {}, notes)
    by_name: dict[str, list[Source]] = defaultdict(list)
    total = 0
    for source in sources:
        try:
            rules, left_out = read_rules(source)
        except LearnmdError as error:
            if source.named:
                raise LearnmdError(f"{source.path} cannot be imported, as {error}") from None
            rules, left_out = [], str(error)
        if left_out:
            notes.append(f"Skipped {'part of ' if rules else ''}{source.path}: {left_out}")
        if (total := total + len(rules)) > MAX_RULES:
            raise LearnmdError(f"Those files hold more than {MAX_RULES:,} rules; import fewer at a time.")
        if rules:
            result.rules[source] = rules
            has_name = source.form not in ("instructions", "loose")
            by_name[f"{source.form} {definition_name(source.path).lower()}" if has_name else ""].append(source)
    for name, namesakes in by_name.items():
        _compare(result, namesakes, 0 if name else _COPIED)
    _cover_headed(result)
    return result


def require_rules(found: Scan, paths: Sequence[str]) -> None:
    if not found.rules:
        said = found.notes[:_MOST_REASONS] or [f"No guidance was found in {', '.join(paths)}."]
        raise LearnmdError(f"{' '.join(said)} Name a repository, or a file such as CLAUDE.md.")


def _cover_headed(result: Scan) -> None:
    """A rule under a heading adds nothing to the same rule stated with none."""
    rules = [rule for found in result.rules.values() for rule in found]
    plain = {(fingerprint(rule.text), rule.narrowing): rule for rule in rules if rule.always and not rule.unheaded}
    for rule in rules:
        if rule.unheaded and (wider := plain.get((fingerprint(rule.unheaded), rule.narrowing))):
            result.covered[rule.id] = result.covered.get(wider.id, wider)


def _compare(result: Scan, sources: list[Source], least_shared: float) -> None:
    families = _families({source: result.rules[source] for source in sources})
    for group in _groups(families, least_shared):
        parts = [frozenset().union(*(rule.parts or {rule.id} for rule in result.rules[source])) for source in group]
        verdict = _verdict(parts)
        result.copies.append(Copies(verdict, [source.path for source in group]))
        variants: dict[str, dict[str, Rule]] = defaultdict(dict)
        for source in group:
            for family, rule in families[source].items():
                variants[family].setdefault(rule.id, rule)
        for wordings in variants.values():
            fullest = max(wordings.values(), key=lambda rule: len(rule.parts))
            covered = {key: fullest for key, rule in wordings.items() if rule.parts and rule.parts < fullest.parts}
            result.covered.update(covered)
            if verdict == "diverged" and len(wordings) - len(covered) > 1:
                result.divergences.append(Divergence([rule for key, rule in wordings.items() if key not in covered]))


def _verdict(parts: list[frozenset[str]]) -> Verdict:
    if len(parts) == 1:
        return "unique"
    if len(set(parts)) == 1:
        return "identical"
    return "superset" if frozenset().union(*parts) in parts else "diverged"


def _families(files: dict[Source, list[Rule]]) -> dict[Source, dict[str, Rule]]:
    """Each file's rules, under an id that their variants in other repositories share."""
    heads: dict[str, tuple[Rule, str]] = {}
    family_of: dict[str, str] = {}
    shortlist, found = Shortlist(), {}
    several = len({source.repository for source in files}) > 1
    for source, rules in files.items():
        own = {family_of[rule.id]: rule for rule in rules if rule.id in family_of}
        for rule in (rule for rule in rules if rule.id not in family_of):
            near = shortlist.near(rule.text, 4) if heads else []
            others = (key for key in near if key not in own and heads[key][1] != source.repository)
            family = next((key for key in others if _are_variants(heads[key][0], rule)), rule.id)
            family_of[rule.id], own[family] = family, rule
            if family == rule.id and several:
                heads[family] = rule, source.repository
                shortlist.add(family, rule.text)
        found[source] = own
    return found


def _are_variants(one: Rule, other: Rule) -> bool:
    if one.narrowing != other.narrowing:
        return False
    verdict = relation(one.text, other.text)
    if verdict == "same" == relation(other.text, one.text):
        return False  # staging drops it as a duplicate, with no need of a model
    alike = verdict in ("same", "replaces", "near") or likeness(one.text, other.text) >= _VARIANT
    return alike or bool(one.parts & other.parts)


def _groups(families: dict[Source, dict[str, Rule]], least_shared: float) -> list[list[Source]]:
    groups: list[list[Source]] = []
    for source, own in families.items():
        for group in groups:
            theirs = families[group[0]]
            apart = all(member.repository != source.repository for member in group)
            if apart and len(own.keys() & theirs.keys()) >= least_shared * min(len(own), len(theirs)):
                group.append(source)
                break
        else:
            groups.append([source])
    return groups
