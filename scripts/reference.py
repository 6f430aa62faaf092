"""Writes the generated parts of docs/ and of the vocabulary. With --check, exits 1 if they are out of date."""

import json
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

import click

from updater.cli import main as learnmd
from updater.language.data import FILES, load
from updater.workspace.settings import SETTINGS

ROOT = Path(__file__).resolve().parent.parent
# Whatever follows the line that holds this is generated.
MARKER = "The rest is written by `make docs`."


def commands(ctx: click.Context) -> Iterator[str]:
    yield f"\n## {ctx.command_path}\n\n```text\n{ctx.get_help()}\n```\n"
    if isinstance(ctx.command, click.Group):
        for name in ctx.command.list_commands(ctx):
            if command := ctx.command.get_command(ctx, name):
                yield from commands(click.Context(command, ctx, name))


def settings() -> Iterator[str]:
    yield "\n| Setting | Default | Meaning |\n|---|---|---|\n"
    for name, setting in SETTINGS.items():
        choices = f" One of {', '.join(f'`{choice}`' for choice in setting.choices)}." if setting.choices else ""
        yield f"| `{name}` | `{json.dumps(setting.default)}` | {setting.about}{choices} |\n"


def vocabulary() -> Iterator[str]:
    def listed(*keys: str, spaced: bool = True) -> list[str]:
        tables = [file["words"] for file in map(load, FILES) if file.get("spaced", True) == spaced]
        return [word for table in tables for key in keys for word in table.get(key, "").split()]

    for use in ("search", "comparison"):
        for prefix, width in ("", 112), ("UNSPACED_", 56):
            words = " ".join(dict.fromkeys(listed("skipped", f"skipped_in_{use}", spaced=not prefix)))
            yield f'{prefix}{use.upper()}_SKIPS = """\n{textwrap.fill(words, width)}"""\n'
    for key in ("inflections", "derivations", "short_forms"):
        table = json.dumps(dict(pair.split(">") for pair in listed(key)), separators=(", ", ":"))
        yield textwrap.fill(f"{key.upper()} = {table}", 120, subsequent_indent="    ") + "\n"


def main() -> None:
    root = click.Context(learnmd, info_name="learnmd", terminal_width=100, help_option_names=[])
    for name, generated in (
        ("docs/commands.md", commands(root)),
        ("docs/configuration.md", settings()),
        ("updater/language/vocabulary.py", vocabulary()),
    ):
        old = (ROOT / name).read_text(encoding="utf-8")
        new = old[: old.index("\n", old.index(MARKER)) + 1] + "".join(generated)
        if new != old and "--check" in sys.argv:
            sys.exit(f"{name} is out of date; run `make docs`.")
        (ROOT / name).write_text(new, encoding="utf-8")


if __name__ == "__main__":
    main()
