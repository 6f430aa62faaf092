"""Taking what hooks have written in their journals into the store."""

from updater import agents
from updater.recall import exposures
from updater.store.database import Store
from updater.workspace import autolearn, cadence, journal, sessions
from updater.workspace.context import Context
from updater.workspace.locating import checkout_named


def take_in(store: Store) -> None:
    """Of every workspace."""
    if store.is_scratch or not journal.files():
        return
    with store.transaction():
        for alias, entries in journal.take(store):
            if (checkout := checkout_named(store, alias)) is None:
                continue
            ctx = Context(store, checkout.root, checkout)
            for entry in entries:
                agent, session, at = entry["agent"], entry["session"], entry["at"]
                sessions.note_seen(store, agent, session, at, entry["event"])
                for source in "start", "prompt":
                    exposures.record(store, ctx.workspace, session, agent, source, entry.get(source, ()), at)
                if "broken" in entry:
                    from updater.cards import denials

                    denials.record(store, ctx.workspace, entry)
                if "subagents" in entry:
                    gate = f"{'open' if entry['subagents'] else 'closed'} in {agents.AGENTS[agent]}"
                    ctx.set_state(autolearn.SUBAGENT_GATE, gate)
            if turns := [entry for entry in entries if entry.get("turn")]:
                cadence.count_turns(ctx, len(turns), next((turn["at"] for turn in turns if turn["trial"]), 0))
