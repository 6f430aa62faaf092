"""What `init` adds to Cursor."""

from collections.abc import Mapping

from updater.agents.adapters import Install
from updater.agents.cursor import home
from updater.agents.cursor.hooks import EVENTS
from updater.agents.cursor.tools import TOOLS
from updater.agents.wiring import usual
from updater.agents.wiring.commands import mcp_server
from updater.agents.wiring.parts import Default, Part


def wanted(env: Mapping[str, str]) -> list[Part]:
    after = f"^({TOOLS.names(but='read')})$"
    matchers = {"preToolUse": f"^({TOOLS.names()})$", "postToolUse": after, "postToolUseFailure": after}
    return [
        Default(home("hooks.json"), "the version of the format", ("version",), 1),
        *usual.hooks(home("hooks.json"), "cursor", EVENTS, gets_event_as_text=True, grouped=False, matchers=matchers),
        # Cursor may start the server in the home folder.
        usual.mcp(home("mcp.json"), extra=mcp_server("--workspace", "${workspaceFolder}"), comments=True),
        *usual.skills(home("skills"), usual.COMMAND_SKILLS, home("commands", "NAME.md")),
    ]


INSTALL = Install(("cursor", "cursor-agent"), home, wanted)
