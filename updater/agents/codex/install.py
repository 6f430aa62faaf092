"""What `init` adds to Codex. Trusting the hooks is left to the user."""

import os
from collections.abc import Mapping

from updater.agents.adapters import Install
from updater.agents.codex import home
from updater.agents.codex.hooks import EVENTS
from updater.agents.codex.tools import TOOLS
from updater.agents.codex.trust import list_hooks
from updater.agents.wiring import usual
from updater.agents.wiring.commands import is_our_hook
from updater.agents.wiring.parts import Part

_NEXT_STEP = "Codex skips new or changed hooks until you trust them: start `codex` and review them when it asks."
_LAST_STEP = "Codex ties trust to a hook's position: if you added hooks after ours, start `codex` and trust them again."


def wanted(env: Mapping[str, str]) -> list[Part]:
    # Skills go in Codex's own folder, since other agents load the shared one too and would have them twice.
    shared = os.path.expanduser("~/.agents/skills/NAME/SKILL.md")
    matchers = dict.fromkeys(("PreToolUse", "PostToolUse"), TOOLS.names())  # a change to them, too, revokes trust
    return [
        *usual.hooks(home("hooks.json", env=env), "codex", EVENTS, matchers=matchers),
        usual.mcp(home("config.toml", env=env), "mcp_servers"),
        *usual.skills(home("skills", env=env), usual.COMMAND_SKILLS + usual.SESSION_SKILLS, shared),
    ]


def why_hooks_idle(root: str, env: Mapping[str, str]) -> tuple[str, str] | None:
    ours = [hook for hook in list_hooks(root, env) if is_our_hook(hook.command or "")]
    if not ours:
        config = home("config.toml", env=env)
        return "Codex does not load them", f"Remove `hooks = false` from the features in {config}."
    if untrusted := [hook.event_name for hook in ours if hook.trust_status not in ("trusted", "managed")]:
        return f"not trusted: {', '.join(untrusted)}", "Start `codex` and trust the hooks when it asks."
    if disabled := [hook.event_name for hook in ours if not hook.enabled]:
        return f"switched off: {', '.join(disabled)}", "Switch them on with /hooks in `codex`."
    return None


INSTALL = Install(("codex",), home, wanted, next_step=_NEXT_STEP, last_step=_LAST_STEP, why_hooks_idle=why_hooks_idle)
