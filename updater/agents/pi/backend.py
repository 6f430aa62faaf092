"""pi as a model: one `pi -p` with no tools, extensions, project files or transcript."""

import os
import re
from functools import partial
from pathlib import Path

from updater.agents.pi import home
from updater.mining.model import process
from updater.mining.model.backend import CUT_OFF, Backend, Choice, NoRoute, Prompt, Reply

NAME = "pi-cli"
PROGRAM = "pi"
# Any other provider is asked for the model that the session used.
CHEAP_MODELS = {
    "anthropic": "claude-haiku-5-5",
    "openai": "gpt-6-luna",
    "openai-codex": "gpt-6-luna",
    "github-copilot": "gpt-6-luna",
    "google": "gemini-3.5-flash-lite",
}
HOSTED = (*CHEAP_MODELS, "amazon-bedrock", "azure", "google-vertex", "openrouter")
_SUBSCRIPTIONS = ("openai-codex", "github-copilot", "google-ai-ultra")
_ISOLATION = (
    *("--no-tools", "--no-extensions", "--no-skills", "--no-prompt-templates", "--no-context-files", "--no-session"),
    *("--append-system-prompt", ""),  # or APPEND_SYSTEM.md is sent
)


def place(provider: str) -> str:
    """The reader records `provider/model`."""
    return provider.partition("/")[0]


def connect(choice: Choice) -> Backend | None:
    settings = process.read_settings(Path(home("settings.json")))
    if choice.provider is None:
        provider, usual = settings.get("defaultProvider", ""), settings.get("defaultModel", "")
    else:
        provider, _, usual = choice.provider.partition("/")
        if not usual:
            return None
    models = Path(home("models.json"))
    # pi allows comments in this file, and only the names in it matter here.
    custom = set(re.findall(r"[\w.-]+", models.read_text("utf-8", "replace"))) if models.is_file() else set()
    cheap = usual if "models" in custom and provider in custom else CHEAP_MODELS.get(provider, usual)
    model = choice.model or cheap
    environment = {
        name: value
        for name, value in os.environ.items()
        if choice.in_session or name in custom or not name.endswith(("_API_KEY", "_AUTH_TOKEN"))
    }
    selection = [*(("--provider", provider) if provider else ()), "--model", model] if model else []
    complete = partial(_complete, selection, environment, choice.timeout)
    label = f"{provider}/{model}".strip("/") or "its default model"
    return Backend(name=NAME, model=label, metered=provider not in _SUBSCRIPTIONS, complete=complete)


def _complete(selection: list[str], environment: dict[str, str], timeout: float, prompt: Prompt) -> Reply:
    with process.scratch({"system.md": prompt.instructions_with_schema()}) as folder:
        command = [PROGRAM, "-p", "--mode", "json", *_ISOLATION, *selection, "--thinking", "low"]
        done = process.run([*command, "--system-prompt", str(folder / "system.md")], prompt.data, environment, timeout)
    ended = (event["message"] for event in process.events(done.stdout) if event.get("type") == "message_end")
    replies = [message for message in ended if message.get("role") == "assistant"]
    if not replies:
        if "Unknown provider" in done.stderr:
            raise NoRoute(f"{NAME} runs without extensions, and so without that provider; choose another backend.")
        raise process.program_failure(PROGRAM, done.stderr)
    last = replies[-1]
    if last.get("stopReason") in ("error", "aborted"):  # pi exits with 0 even so
        raise process.program_failure(PROGRAM, last.get("errorMessage", ""))
    text = "".join(block["text"] for block in last["content"] if block["type"] == "text")
    cost = sum(reply["usage"]["cost"]["total"] for reply in replies)
    return Reply(text, cost=cost, problem=CUT_OFF if last.get("stopReason") == "length" else "")
