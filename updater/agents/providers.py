"""What the backends share whose agents can talk to many vendors. Their readers record `provider/model`."""

import os
from collections.abc import Collection

from updater.mining.model.backend import Choice

# Any other provider is asked for the model that the session used.
CHEAP_MODELS = {
    "anthropic": "claude-haiku-5-5",
    "openai": "gpt-6-luna",
    "openai-codex": "gpt-6-luna",
    "github-copilot": "gpt-6-luna",
    "google": "gemini-3.5-flash-lite",
}
HOSTED = (*CHEAP_MODELS, "amazon-bedrock", "azure", "google-vertex", "openrouter")
SUBSCRIPTIONS = ("openai-codex", "github-copilot", "google-ai-ultra")


def place(provider: str) -> str:
    return provider.partition("/")[0]


def environment(choice: Choice, configured: Collection[str]) -> dict[str, str]:
    """Ours, without the keys that neither the session nor the agent's settings chose."""
    return {
        name: value
        for name, value in os.environ.items()
        if choice.in_session or name in configured or not name.endswith(("_API_KEY", "_AUTH_TOKEN"))
    }
