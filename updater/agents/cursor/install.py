"""What `init` adds to Cursor."""

from updater.agents.adapters import Install
from updater.agents.cursor import home
from updater.agents.cursor.hooks import EVENTS
from updater.agents.wiring import usual
from updater.agents.wiring.parts import Default, Part


def wanted() -> list[Part]:
    return [
        Default(home("hooks.json"), "the version of the format", ("version",), 1),
        *usual.hooks(home("hooks.json"), "cursor", EVENTS, grouped=False),
        usual.mcp(home("mcp.json"), comments=True),
        *usual.skills(home("skills"), usual.COMMAND_SKILLS, home("commands", "NAME.md")),
    ]


INSTALL = Install(("cursor", "cursor-agent"), home, wanted)
