"""Print a Markdown table of how fast an installed learnmd is. `make bench` installs one and runs this."""

import argparse
import functools
import itertools
import re
import tempfile
from pathlib import Path

from bench.speed import checks, commands, hooks, scans, servers
from bench.speed.table import HEADER, measure
from bench.speed.workspace import Workspace

_CARDS = (500, 10_000)
_SCALES = (1, 10)


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    parser.add_argument("venv", type=Path, help="a virtual environment that has learnmd's wheel")
    parser.add_argument("rows", nargs="?", default="", help="a regular expression for the rows' names")
    arguments = parser.parse_args()
    venv, wanted = arguments.venv.absolute(), re.compile(arguments.rows, re.I).search
    print(HEADER, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()

        @functools.cache
        def furnished(cards):
            space = Workspace(venv, folder / str(cards))
            space.furnish(cards)
            return space

        def with_cards(cases, sizes=_CARDS):
            for name, cards in itertools.product(filter(wanted, cases), sizes):
                space = furnished(cards)
                with space.cleanup:
                    print(measure(name, f"{cards:,} cards", cases[name](space)), flush=True)

        with_cards(hooks.WITH_FEW_CARDS, [hooks.FEW_CARDS])
        with_cards(hooks.WITH_MANY_CARDS)
        if names := list(filter(wanted, checks.HOOKS)):
            checks.guard(space := Workspace(venv, folder / "checks"))
            for name in names:
                print(measure(name, f"{checks.COUNT} checks", checks.HOOKS[name](space)), flush=True)
        scaled = scans.CASES | checks.SCALED
        for name, scale in itertools.product(filter(wanted, scaled), _SCALES):
            with tempfile.TemporaryDirectory(dir=folder) as home:
                print(measure(name, *scaled[name](Workspace(venv, Path(home)), scale)), flush=True)
        with_cards(commands.TARGETS | commands.OTHERS | servers.CASES)


main()
