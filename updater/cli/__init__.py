"""The command line. A command's module is imported only when it runs."""

import atexit
import gc
import importlib
import io
import os
import sqlite3
import sys
from typing import Any

import click

from updater import __version__
from updater.errors import LearnmdError, in_words
from updater.store.home import is_utf8
from updater.workspace.programs import skip_current_folder

_OBJECTS_A_COLLECTION = 50_000

# Each command, and the module that defines it under the same name.
_SECTIONS = {
    "Start here": {"init": "setup", "learn": "learn", "review": "review", "stats": "stats", "status": "status"},
    "See and change rules": {
        "cards": "cards",
        "why": "history",
        "log": "history",
        "undo": "history",
        "forget": "forget",
        "query": "query",
        "serve": "serve",
    },
    "Choose what is learned from": {
        "autolearn": "autolearn",
        "excerpts": "learn",
        "link": "links",
        "unlink": "links",
        "import": "transfer",
        "suggest": "transfer",
        "watch": "watch",
    },
    "Make rules hold": {"enforce": "enforce"},
    "Work in a team": {"check": "check", "resolve": "resolve", "export": "transfer"},
    "Set up": {"config": "config", "doctor": "setup", "completion": "completion", "uninstall": "setup"},
}
# Programs run these, so the help leaves them out.
_PLUMBING = {
    "sync": "learn",
    "index": "watch",
    "mcp": "mcp",
    "statusline": "stats",
    "eval": "query",
    "prompt": "in_session",
    "apply": "in_session",
    "hook": "autolearn",
}
COMMANDS = {name: module for section in (*_SECTIONS.values(), _PLUMBING) for name, module in section.items()}


class Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows, click would expand globs and variables in every argument, a rule's text included.
        return super().main(*args, **options, windows_expand_args=False)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, names in _SECTIONS.items():
            found = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), each.get_short_help_str(80)) for name, each in found.items()])

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{COMMANDS[name]}")
        return next(each for each in vars(module).values() if isinstance(each, click.Command) and each.name == name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if garbled := [argument for argument in args if not is_utf8(argument)]:
            raise LearnmdError(f"The argument {garbled[0]!a} is not UTF-8; retype or rename it, in a UTF-8 locale.")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """The one place where a failure becomes a sentence."""
        try:
            return super().invoke(ctx)
        except LearnmdError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:  # click ends quietly
            raise
        except sqlite3.DatabaseError as error:
            from updater.app.setup.repair import explain

            raise click.ClickException(explain(error)) from None
        except OSError as error:
            raise click.ClickException(_explain_system(error)) from None
        except (click.ClickException, click.Abort, click.exceptions.Exit, EOFError):
            raise
        except Exception as error:
            from updater.cli.crash import report

            raise report(error, ctx.invoked_subcommand or "") from None


def _explain_system(error: OSError) -> str:
    try:
        os.getcwd()
    except FileNotFoundError:
        return "The current folder no longer exists; change to one that does."
    return f"{in_words(error)}; fix that and try again."


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="learnmd", message="%(prog)s %(version)s")
def main() -> None:
    """Tell any coding agent something once, and every agent knows it from then on.

    Commands act on the repository, or workspace, of the current folder. A card is one learned rule or fact.
    """
    skip_current_folder()
    # Commands make few cycles. Looking for those, in the run and at exit, can take a tenth of the time.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)
    # Cards are in any language, whatever the locale or code page.
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
