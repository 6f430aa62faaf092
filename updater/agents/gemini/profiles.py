"""Each of Gemini CLI's homes has a login of its own."""

from updater.agents.adapters import Profiles

PROFILES = Profiles("GEMINI_CLI_HOME", "~/", [".gemini/tmp"])
