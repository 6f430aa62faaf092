"""What `init` adds to OpenCode. The same files serve 1.x and 2.x."""

import os
from collections.abc import Mapping

from updater.agents.adapters import Install
from updater.agents.opencode import SETTINGS_NAMES, home
from updater.agents.wiring import usual
from updater.agents.wiring.commands import mcp_server
from updater.agents.wiring.parts import Entry, Part

_NEXT_STEP = "Restart OpenCode while you are online: 1.x downloads a package of its own when it first finds a plugin."


def wanted(env: Mapping[str, str]) -> list[Part]:
    server = mcp_server()
    table = {"type": "local", "command": [server["command"], *server["args"]]}
    table |= {"environment": server["env"]} if "env" in server else {}
    paths = [home(name, env=env) for name in SETTINGS_NAMES]
    settings = next(filter(os.path.exists, paths), paths[0])
    plugin = home("plugins", "learnmd.js", env=env)
    return [
        usual.shim(plugin, "the plugin, with /learn and /autolearn", "opencode", "opencode.js"),
        Entry(settings, "the MCP server", ("mcp", "learnmd"), table, comments=True),
    ]


INSTALL = Install(("opencode", "opencode2"), home, wanted, next_step=_NEXT_STEP)
