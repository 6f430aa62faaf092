"""Keeping up to date which sessions in folders that are gone are this workspace's."""

import os
from collections.abc import Iterator, Sequence

from updater import agents
from updater.errors import LearnmdError
from updater.store.home import is_within
from updater.transcripts import claims, inventory, traces
from updater.transcripts.claims import Claim, Strength
from updater.transcripts.index import Entry
from updater.transcripts.inventory import digest
from updater.transcripts.membership import Membership, split_line
from updater.transcripts.verdicts import Project, judge
from updater.workspace.checkout import Checkout
from updater.workspace.context import Context
from updater.workspace.presence import existing_checkouts

_BASIS = "what the claims were judged on"

Lost = list[tuple[Entry, list[str]]]  # each transcript with its lost folders


def settle(ctx: Context, members: Membership, entries: Sequence[Entry], warnings: list[str]) -> set[str]:
    """Judge again if a transcript or a repository has changed. Returns the transcripts whose claim has lapsed."""
    # Asking about every folder also enrols each repository that a transcript points to, so that it can be a rival.
    cwds = {each: _open_folders(members, each) for each in {entry.folders for entry in entries}}
    lost = [(entry, cwds[entry.folders]) for entry in entries if cwds[entry.folders]]
    checkouts = existing_checkouts(ctx.store) if lost else {}
    facts = [f"{entry.transcript.name} {entry.transcript.stamp} {folders}" for entry, folders in lost]
    facts += [f"{workspace} {inventory.stamp_of(each)}" for workspace, each in checkouts.items()]
    basis = str(digest("\n".join(sorted(facts + ctx.aliases())))) if lost else ""
    if basis == (ctx.state(_BASIS) or ""):
        return set()

    problems: list[str] = []
    try:
        judged = set(_judge(ctx, members, lost, checkouts, problems)) if lost else set()
    except LearnmdError as error:  # the repository that git cannot list may be the one that they belong to
        warnings.append(f"Sessions in folders that are gone could not be placed: {error}")
        return set()
    warnings += problems
    with ctx.store.transaction():
        lapsed = _proven(claims.of(ctx.store, ctx.workspace)) - _proven(judged)
        claims.replace(ctx.store, ctx.workspace, judged)
        ctx.set_state(_BASIS, "unfinished" if problems else basis)
    members.load_verdicts()
    return {name for name, _ in lapsed}


def _open_folders(members: Membership, folders: str) -> list[str]:
    """A deleted subfolder of a plain workspace is not among them, since it goes with the session that entered it."""
    cwds = {line: split_line(line)[0] for line in folders.split("\n")}
    placed = [cwd for line, cwd in cwds.items() if members.is_placed(line) and not members.is_lost(cwd)]
    return [cwd for cwd in cwds.values() if members.is_open(cwd) and not any(is_within(cwd, top) for top in placed)]


def _proven(judged: set[Claim]) -> set[tuple[str, str]]:
    return {(claim.name, claim.folder) for claim in judged if claim.strength == Strength.PROVEN}


def _judge(
    ctx: Context, members: Membership, lost: Lost, checkouts: dict[int, list[Checkout]], warnings: list[str]
) -> Iterator[Claim]:
    found = traces.of(ctx.store, agents.readers(), lost, members.is_lost, warnings)
    sessions = [(name, trace) for name, trace in found if members.is_open(trace.folder)]
    files = {file for _, trace in sessions for top in trace.files for file in trace.touched(top)}
    commits = {commit for _, trace in sessions for commit in trace.commits}
    moves = {move for _, trace in sessions for move in trace.moves.items()}

    def project(own: list[Checkout]) -> Project:
        holds = inventory.of(ctx.store, own)
        holds.files &= files  # so that memory does not grow with the repositories
        holds.telling &= files
        holds.commits &= commits
        aliases = ctx.store.column("SELECT alias FROM aliases WHERE workspace = ?", own[0].workspace)
        names = [alias.partition("_")[2] for alias in aliases] + [os.path.basename(each.root) for each in own]
        origins = set(map(digest, aliases))
        return Project(holds, origins | {old for old, new in moves if new in origins}, set(map(str.lower, names)))

    rivals = [project(own) for workspace, own in checkouts.items() if workspace != ctx.workspace]
    placed = {entry.transcript.name: list(map(members.is_placed, entry.folders.split("\n"))) for entry, _ in lost}
    for claim in judge(sessions, project(checkouts.get(ctx.workspace, [ctx.checkout])), rivals):
        # Neither a session that recorded a known origin is in doubt, nor one that only strayed into a scratch folder.
        settled = (any if claim.strength == Strength.UNKNOWN else all)(placed[claim.name])
        if claim.strength == Strength.PROVEN or not settled:
            yield claim
