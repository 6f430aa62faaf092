"""Scans and guides. Each case takes an empty workspace and a scale, 1 or 10, and returns its size and its row."""

import contextlib
import functools
import itertools
import json
import shutil
import subprocess
import sys

from bench.speed.sessions import Claude, Pi
from bench.speed.table import Row
from bench.speed.workspace import Workspace

_MEGABYTES, _TRANSCRIPTS = 50, 1000
_SESSION_BYTES = 600_000
PARSE = """
import json, sys
for path in sys.argv[1:]:
    for line in open(path, "rb"):
        json.loads(line)
"""


def first_scan(agent, space, scale):
    sessions = agent(space.home, space.root)
    paths = sessions.fill(scale * _MEGABYTES * 10**6, _SESSION_BYTES)

    def work():
        shutil.rmtree(space.home / ".learnmd", ignore_errors=True)
        return _scan(space, sessions.turns)

    def parse():
        return space.run(space.python, "-c", PARSE, *map(str, paths))

    return f"{scale * _MEGABYTES} MB", Row(work, parse, "`json.loads` per line", 0.45 if scale > 1 else 0)


def nothing_new(space, scale):
    sessions = Claude(space.home, space.root)
    sessions.calls_a_turn = 1  # what is not read again may as well be short
    for _ in range(scale * _TRANSCRIPTS):
        sessions.write(2000)
    space.furnish(500)
    work = functools.partial(space.learnmd, "learn", expect="No high-signal memory updates.")
    return f"{scale * _TRANSCRIPTS:,} transcripts", Row(work, space.bare_python, target=40, seconds=3)


def appended_turn(space, scale):
    def grown(space, size):
        sessions = Claude(space.home, space.root)
        path = sessions.write(size)
        _scan(space, sessions.turns)

        def append_and_scan():
            with path.open("ab") as file:
                file.write(sessions.exchange(calls=3))
            return _scan(space, 1)

        return append_and_scan

    small = grown(Workspace(space.venv, space.home / "small"), 100_000)
    row = Row(grown(space, scale * _MEGABYTES * 10**6), small, "the same on 100 KB", 1.2, seconds=3)
    return f"{scale * _MEGABYTES} MB", row


def rewritten_bullets(space, scale):
    def rewriting(space, count):
        facts, endings = [space.prose.fact() for _ in range(count)], itertools.cycle((" Mind that.", " Truly."))

        def save(ending):
            bullets = "".join(f"- {fact}{ending}\n" for fact in facts)
            (space.root / "AGENTS.md").write_text(f"## Learned Workspace Facts\n\n{bullets}")

        def rewrite_and_sync():
            save(next(endings))
            return space.learnmd("sync", expect=f"{count:,} cards reworded")

        save("")
        space.commit()
        space.learnmd("sync", expect="adopted")
        return rewrite_and_sync

    few = rewriting(Workspace(space.venv, space.home / "few"), 24)
    return f"{240 * scale:,} bullets", Row(rewriting(space, 240 * scale), few, "the same on 24", 10 * scale, seconds=3)


def packages(space, scale):
    for number in range(10 * scale):
        (folder := space.root / f"package{number}").mkdir()
        bullets = "".join(f"- {space.prose.fact()}\n" for _ in range(5))
        (folder / "AGENTS.md").write_text(f"## Learned Workspace Facts\n\n{bullets}")
    space.commit()
    space.learnmd("sync", expect="adopted")

    def add():
        rule = space.prose.rule()
        timing = space.learnmd("cards", "add", "--path", "package0/**", rule, expect="b/package0/AGENTS.md")
        space.learnmd("undo")
        return timing

    return f"{10 * scale} packages", Row(add, space.bare_python, seconds=3)


def conflict(space, scale):
    def commit(facts):
        bullets = "".join(f"- {fact}\n" for fact in facts)
        (space.root / "AGENTS.md").write_text(f"## Learned Workspace Facts\n\n{bullets}")
        space.commit()

    def resolve():
        with contextlib.suppress(subprocess.CalledProcessError):
            space.git("merge", "other")
        timing = space.learnmd("resolve", expect="no conflict left")
        space.git("reset", "--hard")
        return timing

    commit(shared := [space.prose.fact() for _ in range(24 * scale)])
    space.git("branch", "other")
    for branch in "other", "main":
        space.git("switch", branch)
        commit([*shared, *(space.prose.fact() for _ in range(3 * scale))])
    return f"{24 * scale} bullets", Row(resolve, space.bare_python, seconds=3)


def _scan(space, turns):
    timing = space.learnmd("learn", "--backend", "none", "--json")
    if (queued := json.loads(timing.output)["queued"]) < turns:
        sys.exit(f"The scan queued {queued} excerpts for {turns} turns.")
    return timing


CASES = {
    "First scan, Claude Code": functools.partial(first_scan, Claude),
    "First scan, pi": functools.partial(first_scan, Pi),
    "`learn`, nothing new": nothing_new,
    "One turn appended": appended_turn,
    "`sync`, every bullet reworded": rewritten_bullets,
    "`cards add` in a monorepo": packages,
    "`resolve`": conflict,
}
