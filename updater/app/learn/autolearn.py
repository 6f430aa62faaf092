"""Switching automatic learning, and saying where it stands."""

import math
from typing import Any

from updater.app.learn.moving_over import will_opt_out
from updater.errors import LearnmdError
from updater.recall import snapshots
from updater.units import counted
from updater.workspace import autolearn, cadence
from updater.workspace.context import Context

_ACTIONS = {"": None, "status": None, "show": None, "on": True, "enable": True, "off": False, "disable": False}


def command(ctx: Context, action: str) -> str:
    act(ctx, action)
    return describe(state(ctx))


def act(ctx: Context, action: str) -> None:
    word = action.strip().lower()
    if word not in _ACTIONS:
        raise LearnmdError(f"autolearn does not know {action[:40]!r}; use status, on or off.")
    if (enabled := _ACTIONS[word]) is not None:
        autolearn.set_enabled(ctx, enabled)
        snapshots.refresh(ctx.store, ctx.workspace)


def state(ctx: Context) -> dict[str, Any]:
    switch, counters = autolearn.read(ctx), cadence.of(ctx)
    return {
        "enabled": switch.enabled and not will_opt_out(ctx),
        "excluded": autolearn.is_excluded(ctx),
        "warning": switch.warning,
        "paused": ctx.settings.problem,
        "in_session": ctx.settings.backend == "agent",
        "subagent_gate": ctx.state(autolearn.SUBAGENT_GATE) or "not checked yet",
        "trial": counters.trial,
        "turns": counters.turns,
        "turns_left": counters.turns_left,
        "minutes_left": math.ceil(counters.seconds_left / 60),
        "attempts": counters.attempts,
    }


def describe(state: dict[str, Any]) -> str:
    lines = [f"Automatic learning is {headline(state)}.", state["warning"], state["paused"]]
    gate, _, agent = state["subagent_gate"].partition(" in ")
    if state["in_session"] and gate == "closed":
        lines.append(f"The `agent` backend needs a subagent tool. {agent} had none last time, so there, use /learn.")
    return "\n".join(filter(None, lines))


def headline(state: dict[str, Any]) -> str:
    if state["excluded"]:
        return "off, because the `exclude` setting covers this folder"
    if not state["enabled"]:
        return f"off; turns counted since the last run: {state['turns']}"
    if state["paused"]:
        return "paused until the settings are mended"
    left = (state["turns_left"], "more turn"), (state["minutes_left"], "minute")
    wait = " and ".join(counted(number, unit) for number, unit in left if number) or "the next turn"
    unfinished = " (the last is under way, or failed)" if state["attempts"] else ""
    return f"on{' in trial mode' * state['trial']}; the next run comes after {wait}{unfinished}"
