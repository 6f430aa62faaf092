"""pi as a model: one `pi -p` with no tools, extensions, project files or transcript."""

import re
from functools import partial
from pathlib import Path

from updater.agents import providers, settings_files
from updater.agents.adapters import ProgramBackend
from updater.agents.pi import home
from updater.mining.model import process
from updater.mining.model.backend import CUT_OFF, REFUSED, Backend, Choice, NoRoute, Prompt, Reply, paid_for

NAME = "pi-cli"
PROGRAM = "pi"
HOSTED, place = providers.HOSTED, providers.place
_ISOLATION = (
    *("--no-tools", "--no-extensions", "--no-skills", "--no-prompt-templates", "--no-context-files", "--no-session"),
    *("--append-system-prompt", ""),  # or APPEND_SYSTEM.md is sent
)


def connect(choice: Choice) -> Backend | None:
    settings = settings_files.read(home("settings.json"))
    if choice.provider is None:
        provider, usual = settings.get("defaultProvider", ""), settings.get("defaultModel", "")
    else:
        provider, _, usual = choice.provider.partition("/")
        if not usual:
            return None
    models = Path(home("models.json"))
    # pi allows comments in this file, and only the names in it matter here.
    custom = set(re.findall(r"[\w.-]+", models.read_text("utf-8", "replace"))) if models.is_file() else set()
    cheap = usual if "models" in custom and provider in custom else providers.CHEAP_MODELS.get(provider, usual)
    model = choice.model or cheap
    environment = providers.environment(choice, custom)
    selection = [*(("--provider", provider) if provider else ()), "--model", model] if model else []
    complete = partial(_complete, selection, environment, choice.timeout)
    label = f"{provider}/{model}".strip("/") or "its default model"
    return Backend(name=NAME, model=label, metered=provider not in providers.SUBSCRIPTIONS, complete=complete)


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
    cost = sum(reply["usage"]["cost"]["total"] for reply in replies)
    if last.get("rawStopReason") in ("refusal", "content_filter", "SAFETY"):
        return Reply("", cost=cost, problem=REFUSED)
    if last.get("stopReason") in ("error", "aborted"):  # pi exits with 0 even so
        error = process.program_failure(PROGRAM, last.get("errorMessage", ""))
        raise paid_for(error) if cost else error
    text = "".join(block["text"] for block in last["content"] if block["type"] == "text")
    return Reply(text, cost=cost, problem=CUT_OFF if last.get("stopReason") == "length" else "")


BACKEND = ProgramBackend(NAME, PROGRAM, connect, place, HOSTED)
