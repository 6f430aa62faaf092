"""Settings: `LEARNMD_<NAME>`, else the workspace's table in config.toml, else its top level, else the default."""

from __future__ import annotations

import os

from updater.errors import LearnmdError
from updater.store.home import home_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    T = TypeVar("T")

BACKENDS = (
    *("auto", "local", "anthropic", "openai", "ollama"),
    *("claude-cli", "codex-cli", "pi-cli", "gemini-cli", "opencode-cli", "agent", "none"),
)
_SWITCH = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


class Setting:
    def __init__(self, default: Any, about: str, choices: tuple[str, ...], least: float) -> None:
        self.default, self.about, self.choices, self.least = default, about, choices, least

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.variable = f"LEARNMD_{name.upper()}"
        SETTINGS[name] = self

    def __get__(self, settings: Settings, owner: type) -> Any:
        if isinstance(self.default, tuple):  # a list adds up, or a narrower setting would lift an exclusion
            saved = self.parse(settings.saved.get(self.name, ""), self.name)
            return tuple(dict.fromkeys(saved + self.parse(os.environ.get(self.variable, ""), self.variable)))
        if (text := os.environ.get(self.variable)) and not self.problem():
            return self.parse(text, self.variable)
        text = settings.saved.get(self.name)
        return self.default if text is None else self.parse(text, self.name)

    def problem(self) -> str:
        """What is wrong with its variable."""
        try:
            if text := os.environ.get(self.variable):
                self.parse(text, self.variable)
        except LearnmdError as error:
            return str(error)
        return ""

    def parse(self, text: str, label: str) -> Any:
        """The value that `text` spells, in the type of the default. `label` says where it was found."""
        word = text.strip().lower()
        if isinstance(self.default, bool):
            if word in _SWITCH:
                return _SWITCH[word]
            wanted = "true or false"
        elif isinstance(self.default, int | float):
            try:
                if self.least <= (number := type(self.default)(word)) < float("inf"):
                    return number
            except ValueError:
                pass
            wanted = f"a {'whole ' if isinstance(self.default, int) else ''}number, {self.least:g} or more"
        elif isinstance(self.default, tuple):
            items = text.split(os.pathsep if label == self.variable else "\n")
            return tuple(item.strip() for item in items if item.strip())
        elif self.name == "file":
            steps = [step for step in text.strip().replace("\\", "/").split("/") if step != "."]
            if not word or (
                word.endswith((".md", ".mdc")) and not {"", "..", "~"}.intersection(steps) and ":" not in word
            ):
                return "/".join(steps)
            wanted = "a Markdown file inside the checkout, such as CLAUDE.md"
        elif not self.choices:
            return text.strip()
        elif word in self.choices:
            return word
        else:
            wanted = f"one of {', '.join(self.choices)}"
        raise LearnmdError(f"{label} is {text!r}; set it to {wanted}.")


SETTINGS: dict[str, Setting] = {}


def _setting(default: T, about: str, choices: tuple[str, ...] = (), least: float = 0) -> T:
    return Setting(default, about, choices, least)  # type: ignore[return-value]


class Settings:
    backend = _setting("auto", "What mines the transcripts.", BACKENDS)
    model = _setting("", "The model that mines; empty for a cheap one.")
    base_url = _setting("", "The server of the anthropic, openai or ollama backend; empty for its default.")
    key_file = _setting("", "A file that holds the API key of the anthropic or openai backend.")
    calls_per_run = _setting(10, "The most model calls in one run.")
    calls_per_day = _setting(40, "The most model calls in 24 hours, over all workspaces.")
    dollars_per_run = _setting(0.5, "The most that one run may cost, where calls are metered.")
    dollars_per_day = _setting(0.5, "The most that 24 hours may cost, over all workspaces.")
    input_price = _setting(0.0, "Dollars per million tokens sent; 0 for a built-in estimate.")
    output_price = _setting(0.0, "Dollars per million tokens received; 0 for a built-in estimate.")
    model_timeout = _setting(300, "Seconds to wait for one model call.", least=1)
    confirm_at = _setting(2, "Sessions that must show an inferred rule before it goes live.", least=1)
    write = _setting("auto", "How changes reach AGENTS.md.", ("auto", "review", "never"))
    file = _setting("", "The top guide, from the checkout's top; empty for AGENTS.md, or CLAUDE.md in its place.")
    preferences = _setting("shared", "Whether preferences may be written to AGENTS.md.", ("shared", "private"))
    semantic = _setting("off", "Where embeddings join keyword search.", ("off", "tools", "hook"))
    embed_api = _setting("ollama", "The kind of embedding server.", ("ollama", "openai"))
    embed_url = _setting("", "The embedding server; empty for Ollama on this machine.")
    embed_model = _setting("all-minilm", "The embedding model.")
    embed_key_file = _setting("", "A file that holds the embedding server's API key, if it needs one.")
    ratings = _setting(False, "Ask the agent, in one extra turn, to rate the cards that it was given.")
    unattended = _setting(False, "Learn also from sessions that a script or a schedule drives.")
    exclude: tuple[str, ...] = _setting((), "Folders and repositories whose sessions are never read.")

    def __init__(self, saved: dict[str, str], file_problem: str = "", own: frozenset[str] = frozenset()) -> None:
        """`saved` has the values in config.toml, as text, and `own` names those in the workspace's table."""
        self.saved, self.file_problem, self.own = saved, file_problem, own

    @property
    def problem(self) -> str:
        """A setting that was not understood. It may have been meant to forbid something, so learning waits."""
        used = [SETTINGS.get(name[8:].lower()) for name in os.environ if name.startswith("LEARNMD_")]
        return self.file_problem or next(filter(None, [setting.problem() for setting in used if setting]), "")

    def require_valid(self) -> None:
        if problem := self.problem:
            raise LearnmdError(problem)

    def is_set(self, name: str) -> bool:
        return name in self.saved or bool(os.environ.get(SETTINGS[name].variable))


def config_path() -> str:
    return home_path("config.toml")


def comparable(path: str) -> str:
    """A path or a remote as `exclude` is matched with it."""
    return path.replace(os.sep, "/").casefold().rstrip("/") + "/"
