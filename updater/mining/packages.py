"""Telling a package's rule from the repository's, where nobody gave it paths. A package is a folder with a guide."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from updater.agents_md.finding import nested_names, read_guide
from updater.agents_md.layout import folder_of, folders_over, scope_of
from updater.agents_md.matching import Statements
from updater.cards import queries
from updater.cards.comparison import GroundedProposal, KnownCards
from updater.cards.model import Card, Proposal
from updater.cards.wording import names, naming_scope, without_scope
from updater.errors import LearnmdError
from updater.language.similarity import relation
from updater.workspace.checkout import GUIDE_NAMES
from updater.workspace.context import Context


def narrowed(ctx: Context, claim: GroundedProposal, places: Iterable[str], known: KnownCards) -> GroundedProposal:
    """Call it as the claim is merged, since the rule that it would reverse may have come in the same batch."""
    proposal = claim.proposal
    if (paths := paths_of(ctx, proposal, places, known, claim.by_model)) != proposal.paths:
        return replace(claim, proposal=replace(proposal, paths=paths, text=naming_scope(proposal.text, paths)))
    if claim.hold or paths or proposal.action not in ("replace", "retire"):
        return claim
    # A package that is called `api` or `docs` may be named by chance, so a person decides.
    said, old = f"{proposal.text} {proposal.quote}", known.cards[proposal.card].text
    called = {folder_of(name).rpartition("/")[2] for name in nested_names(ctx.checkout.root)}
    return replace(claim, hold="conflict") if any(names(said, n) and not names(old, n) for n in called) else claim


def paths_of(
    ctx: Context, proposal: Proposal, places: Iterable[str], known: KnownCards | None = None, is_judged: bool = False
) -> tuple[str, ...]:
    """Those of the package in which it was said, if it is about that package's rules or would reverse a wider one.

    Agents wander into packages, so where a model saw the `places` and `is_judged` the rule to be wider, it is believed.
    """
    root = ctx.checkout.root
    packages = {next((each for each in folders_over(scope_of(place)) if _guides(root, each)), "") for place in places}
    if proposal.paths or proposal.action == "reinforce" or len(packages) != 1 or not (package := packages.pop()):
        return proposal.paths
    known = known or KnownCards(queries.known_cards(ctx))
    near = (known.cards[key] for key in known.relations(proposal))
    opposed = [card for card in near if card.status == "live" and _opposes(proposal, card)]
    is_named = names(f"{proposal.text} {proposal.quote}", package.rpartition("/")[2])
    is_its_own = (
        Statements(_said_in(root, package)).say(proposal.text or proposal.quote)
        or any(card.paths == scope_of(package) for card in opposed)
        or (any(package not in folders_over(card.paths) for card in opposed) and (is_named or not is_judged))
    )
    return scope_of(package) if is_its_own else ()


def _opposes(proposal: Proposal, card: Card) -> bool:
    if card.id == proposal.card and not card.draft:
        return True
    return relation(without_scope(card.text, card.paths), proposal.text) in ("replaces", "conflict")


def _guides(root: str, folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in GUIDE_NAMES if folder and Path(root, folder, name).is_file()]


def _said_in(root: str, package: str) -> Iterator[str]:
    for name in _guides(root, package):
        with suppress(LearnmdError, OSError):
            document = read_guide(root, name).document
            yield from document.prose
            yield from (without_scope(bullet.text, scope_of(package)) for bullet in document.bullets)
