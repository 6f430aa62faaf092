"""Each of pi's agent folders has logins of its own."""

from updater.agents.adapters import Profiles

PROFILES = Profiles("PI_CODING_AGENT_DIR", "~/.pi/agent", ["sessions"])
