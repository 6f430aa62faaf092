"""What `init` adds to OpenCode. The same files serve 1.x and 2.x."""

import os

from updater.agents.adapters import Install
from updater.agents.opencode import SETTINGS_NAMES, home
from updater.agents.wiring import usual
from updater.agents.wiring.commands import mcp_server
from updater.agents.wiring.parts import Entry, Part

_NEXT_STEP = "Restart OpenCode while you are online: 1.x downloads a package of its own when it first finds a plugin."


def wanted() -> list[Part]:
    server = mcp_server()
    table = {"type": "local", "command": [server["command"], *server["args"]]}
    table |= {"environment": server["env"]} if "env" in server else {}
    paths = [home(name) for name in SETTINGS_NAMES]
    settings = next(filter(os.path.exists, paths), paths[0])
    return [
        usual.shim(home("plugins", "learnmd.js"), "the plugin, with /learn and /autolearn", "opencode", "opencode.js"),
        Entry(settings, "the MCP server", ("mcp", "learnmd"), table, comments=True),
    ]


INSTALL = Install(("opencode", "opencode2"), home, wanted, next_step=_NEXT_STEP)
