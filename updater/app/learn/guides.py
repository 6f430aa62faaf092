"""The guides of a checkout, for every agent that may load one."""

from updater import agents
from updater.agents_md.guides import Guides
from updater.cards import queries
from updater.workspace.context import Context
from updater.workspace.exclusion import Exclusion


def guides_of(ctx: Context) -> Guides:
    return Guides(ctx.checkout.root, agents.guide_globs(), Exclusion.of(ctx).covers, queries.guide_files(ctx))
