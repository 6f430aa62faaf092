"""Writes the parts of docs/ that come from the code. With --check, exits 1 if they are out of date."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from updater.cli import main as learnmd
from updater.workspace.settings import SETTINGS

DOCS = Path(__file__).resolve().parent.parent / "docs"
# Whatever follows this line in a page is generated.
MARKER = "<!-- The rest is written by `make docs`. -->\n"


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


def main() -> None:
    root = click.Context(learnmd, info_name="learnmd", terminal_width=100, help_option_names=[])
    for name, generated in ("commands.md", commands(root)), ("configuration.md", settings()):
        page = DOCS / name
        old = page.read_text(encoding="utf-8")
        new = old.partition(MARKER)[0] + MARKER + "".join(generated)
        if new != old and "--check" in sys.argv:
            sys.exit(f"docs/{name} is out of date; run `make docs`.")
        page.write_text(new, encoding="utf-8")


if __name__ == "__main__":
    main()
