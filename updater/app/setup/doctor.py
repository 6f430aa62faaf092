"""Checking that learnmd works here. Each finding carries its fix."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache

from updater import agents
from updater.agents_md.finding import guide_names, read_layout
from updater.agents_md.layout import Layout
from updater.app.learn import hook_journal, mine, moving_over
from updater.app.report.status import status
from updater.app.setup import backups, guide_loading, install, profiles, repair
from updater.app.setup.disks import network_share
from updater.errors import LearnmdError, in_words
from updater.mining.model.api.keys import api_key, how_to_log_in
from updater.store import log
from updater.store.database import SCHEMA_VERSION, Store, is_damage
from updater.store.home import FILE_NAME, home_path
from updater.units import DAY
from updater.workspace import autolearn, sessions
from updater.workspace.checkout import root_of
from updater.workspace.context import Context
from updater.workspace.git_version import require_git
from updater.workspace.programs import find_program

_LOCK_PATIENCE = 5.0
_KEY_VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    fix: str = ""  # on a check that is ok, advice that the user may leave


def checks(ctx: Context) -> list[Check]:
    store = _store(ctx.store)
    if not store.ok:
        return [store, *_machine(), *_agents(ctx.cwd, None)]
    hook_journal.take_in(ctx.store)
    hooks = sessions.last_hooks(ctx.store)
    latest = max((at for at, _ in hooks.values()), default=0)
    settings = [_failed("Settings", ctx.settings.problem)] if ctx.settings.problem else []
    return [
        store,
        *_machine(),
        *settings,
        *_agents(ctx.cwd, hooks, ctx.settings.file),
        _errors(latest),
        _backend(ctx),
        *_learning(ctx),
        *_other_tools(ctx),
    ]


def checks_here() -> list[Check]:
    """As many checks as can be made, even if there is no context to be had."""
    cwd, stage = os.getcwd(), "Store"
    try:
        with closing(Store.open(_LOCK_PATIENCE)) as store:
            stage = "Workspace"
            return checks(Context(store, cwd))
    except LearnmdError as error:
        failed = _failed(stage, str(error))
    except (sqlite3.Error, OSError) as error:
        failed = _unusable_store(error)
    return [failed, *_machine(), *_agents(cwd, None)]


def _machine() -> list[Check]:
    """An old SQLite is reported by the store, which refuses to open with it."""
    try:
        found = [Check("git", True, require_git())]
    except LearnmdError as error:
        found = [_failed("git", str(error))]
    if share := network_share(os.path.realpath(home_path())):
        detail = (
            f"{home_path()} is on a network file system ({share}), where SQLite's locks can fail and damage the store"
        )
        found.append(
            Check("Home", False, detail, "Move it to a local disk, set LEARNMD_HOME, and run `learnmd init` again.")
        )
    return found


def _failed(name: str, sentence: str) -> Check:
    """From one of our errors, which end in their fix."""
    cause, _, fix = sentence.rpartition("; ")
    if not cause:
        return Check(name, False, sentence, "Fix that and run `learnmd doctor` again.")
    return Check(name, False, cause, fix[:1].upper() + fix[1:])


def _store(store: Store) -> Check:
    try:
        backups.check(store.db)
        with store.transaction():
            store.run(f"PRAGMA user_version = {SCHEMA_VERSION}")  # fails on a store that is read-only
    except sqlite3.Error as error:
        return _unusable_store(error)
    return Check("Store", True, store.path)


def _unusable_store(error: Exception) -> Check:
    if isinstance(error, sqlite3.Error) and is_damage(error):
        return Check("Store", False, repair.explain(error), "If this happens again, check the disk.")
    if isinstance(error, sqlite3.OperationalError) and error.sqlite_errorname.startswith("SQLITE_BUSY"):
        fix = "Wait for the learnmd process that holds it, or end that process."
    else:
        fix = f"Make {home_path()} and its files writable, and check the disk's free space."
    return Check("Store", False, f"{home_path(FILE_NAME)} cannot be used ({in_words(error)})", fix)


def _agents(cwd: str, last_hooks: dict[str, tuple[float, str]] | None, guide: str = "") -> Iterator[Check]:
    cwd = os.path.realpath(cwd)
    root, detected = root_of(cwd), install.detected()
    layout = cache(lambda: read_layout(root, guide_names(root, guide)))  # git has to walk the checkout for it
    known = [profile for agent in install.supported() for profile in profiles.of(agent)]
    plans = [install.plan(profile) for profile in known if not profile.is_gone]
    any_wired = any(plan.wired for plan in plans)
    if not detected and not any_wired:
        yield Check("Agents", False, "none was found", "Install a coding agent, then run `learnmd init`.")
    for plan in plans:
        if plan.wired or plan.agent in detected or not plan.profile.is_current:
            yield _wiring(plan, optional=any_wired)
        if plan.wired:
            hooks = _hooks(plan, root, last_hooks)
            yield hooks
            if plan.profile.is_current:
                yield from _loading(plan, cwd, root, layout, hooks.ok)
    for gone in (install.Plan(profile) for profile in known if profile.is_gone):
        fix = f"Run `learnmd init --agent {gone.agent}` to forget it, under its new name if it has moved."
        yield Check(f"{gone.title} set-up", True, "its folder is gone", fix)


def _wiring(plan: install.Plan, optional: bool) -> Check:
    name, init = f"{plan.title} set-up", f"Run {plan.init_command()}."
    if plan.read_only:
        paths = ", ".join(each.path for each in plan.read_only)
        init = f"Run {plan.init_command('--print')}, and make the changes by hand in what is read-only: {paths}."
    if plan.faults:
        return _failed(name, plan.faults[0])
    if not plan.wired:
        return Check(name, optional, "not set up", init)
    if stale := plan.changes + plan.read_only:
        return Check(name, False, f"missing or out of date in {', '.join(each.path for each in stale)}", init)
    if plan.declined:
        yours = ", ".join(each.path for each in plan.declined)
        return Check(name, True, f"your own {yours} stands in for ours", f"To use ours, move yours away. {init}")
    return Check(name, True, "complete")


def _hooks(plan: install.Plan, root: str, last_hooks: dict[str, tuple[float, str]] | None) -> Check:
    name = f"{plan.title} hooks"
    try:
        if idle := agents.installs()[plan.agent].why_hooks_idle(root, plan.profile.env):
            return Check(name, False, *idle)
    except LearnmdError as error:
        return Check(name, True, f"not checked: {error}", plan.next_step)
    if last_hooks is None:
        return Check(name, False, "they cannot work until the problem above is fixed", "Fix that first.")
    if not plan.profile.is_current:  # the record of hooks does not tell profiles apart
        return Check(name, True, "switched on")
    if plan.agent not in last_hooks:
        return Check(name, True, "none has run yet", f"Start a new session of {plan.title}.")
    at, event = last_hooks[plan.agent]
    return Check(name, True, f"last ran {_ago(at)} ({event})")


def _loading(plan: install.Plan, cwd: str, root: str, layout: Callable[[], Layout], injecting: bool) -> Iterator[Check]:
    try:
        reasons = list(guide_loading.reasons_not_loaded(plan.agent, cwd, root, layout()))
    except LearnmdError as error:
        yield _failed(f"{plan.title} and the guide", str(error))
        return
    # A monorepo has many, and their faults are usually one.
    for guide, reason in [*reasons[:1], *[each for each in reasons[1:] if each[1]][:1]]:
        name, remedy = f"{plan.title} and {guide}", agents.instructions(plan.agent).remedy
        result = "the hooks inject the bullets instead" if injecting else "the bullets do not reach it"
        yield Check(name, injecting, f"{reason}, so {result}", remedy) if reason else Check(name, True, "loaded")


def _errors(last_hook: float) -> Check:
    at, source, message = log.last_error() or (0, "", "")
    if time.time() - at > DAY:
        return Check("Hook errors", True, "none in the last day")
    recovered = last_hook > at + 1  # the log keeps whole seconds
    fix = f"Fix that and send the agent a prompt. Earlier errors are in {log.log_path()}."
    return Check("Hook errors", recovered, f"{source}, {_ago(at)}: {message}", fix)


def _backend(ctx: Context) -> Check:
    try:
        name = ctx.settings.backend
        programs = {backend.name: backend.program for backend in agents.backends().values()}
        if name in programs and not find_program(programs[name]):
            raise LearnmdError(f"`{programs[name]}` is not on PATH; install it or choose another backend.")
        variable = _KEY_VARIABLES.get(name)
        keyless = name == "openai" and ctx.settings.base_url  # a compatible server may need none
        if variable and not api_key(ctx.settings.key_file, variable) and not keyless:
            raise LearnmdError(f"{name} has no API key; {how_to_log_in(variable)}.")
    except LearnmdError as error:
        return _failed("Backend", str(error))
    for backend, reason in mine.spend(ctx)["backoffs"].items():
        return Check("Backend", False, f"{backend} is paused: {reason}", "Fix that, then run `learnmd learn`.")
    if name != "auto":
        return Check("Backend", True, name)
    if found := [backend for backend, program in programs.items() if find_program(program)]:
        return Check("Backend", True, f"auto ({', '.join(found)})")
    return Check("Backend", True, "auto, with no agent on PATH, so no model is used", "Put your agent on PATH.")


def _learning(ctx: Context) -> Iterator[Check]:
    switch, report = autolearn.read(ctx), status(ctx)
    if switch.warning:
        yield _failed("Automatic learning", switch.warning)
    elif autolearn.is_excluded(ctx):
        yield Check("Automatic learning", True, "off, since the `exclude` setting covers this folder")
    else:
        yield Check(
            "Automatic learning",
            True,
            "off" if not report["autolearn"]["enabled"] else "paused" if ctx.settings.problem else "on",
        )

    if not (run := report["last_run"]):
        yield Check("Last run", True, "none yet")
    elif run["error"]:
        yield Check("Last run", False, f"failed at {run['at']}: {run['error']}", "Fix that, then run `learnmd learn`.")
    elif run["finished"]:
        yield Check("Last run", True, f"succeeded at {run['at']}")
    else:
        yield Check("Last run", True, f"began at {run['at']} and has not finished", "Run `learnmd learn` if it died.")

    failed = report["backlog"]["failed"]
    fix = "See them with `learnmd learn --failed`." if failed else ""
    yield Check("Failed work", not failed, f"excerpts that could not be mined: {failed}" if failed else "none", fix)
    if unread := report["index"]["unrecognised"]:
        detail = f"no turns were recognised in {len(unread)}, such as {unread[0]}"
        yield Check("Transcripts", False, detail, "Upgrade learnmd, which will then read them again.")


def _other_tools(ctx: Context) -> Iterator[Check]:
    for tool in moving_over.active_tools(ctx):
        yield Check("Other tools", not tool.installed, moving_over.conflict(tool), f"To stop it, {tool.removal}.")


def _ago(moment: float) -> str:
    minutes = max(0, int(time.time() - moment) // 60)
    return f"{minutes} min ago" if minutes < 120 else f"{minutes // 60} h ago"
