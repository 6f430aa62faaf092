"""What `init` adds to pi."""

from collections.abc import Mapping
from dataclasses import replace

from updater.agents.adapters import Install
from updater.agents.pi import home
from updater.agents.pi.packages import source_of
from updater.agents.wiring import usual
from updater.agents.wiring.parts import Part


def wanted(env: Mapping[str, str]) -> list[Part]:
    extension = home("extensions", "learnmd.ts", env=env)
    files = [
        usual.shim(extension, "the extension, with /learn and /autolearn", "pi", "pi.ts"),
        *usual.skills(home("skills", env=env), usual.SESSION_SKILLS),
    ]
    if source_of("learnmd", home(env=env)):  # `pi install` has brought them already
        files = [replace(file, text=None) for file in files]
    return [*files, usual.mcp(home("mcp.json", env=env), extra={"exposure": "direct"})]


INSTALL = Install(("pi",), home, wanted)
