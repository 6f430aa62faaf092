"""What `init` adds to pi."""

from dataclasses import replace

from updater.agents.adapters import Install
from updater.agents.pi import home
from updater.agents.pi.packages import source_of
from updater.agents.wiring import usual
from updater.agents.wiring.parts import Part


def wanted() -> list[Part]:
    files = [
        usual.shim(home("extensions", "learnmd.ts"), "the extension, with /learn and /autolearn", "pi", "pi.ts"),
        *usual.skills(home("skills"), usual.SESSION_SKILLS),
    ]
    if source_of("learnmd", home()):  # `pi install` has brought them already
        files = [replace(file, text=None) for file in files]
    return [*files, usual.mcp(home("mcp.json"), extra={"exposure": "direct"})]


INSTALL = Install(("pi",), home, wanted)
