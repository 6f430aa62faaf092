"""Check that the patterns which read users' text take time in proportion to its length.

    .ci/isolate python -m bench.hostile_text

Each text repeats a piece that starts a pattern and never finishes it.
"""

import sys
import time
from collections.abc import Callable

from updater.mining.local.reading import statements
from updater.safety.redaction import redact
from updater.safety.screen import hazard
from updater.transcripts.human_text import human_words

PIECES = [
    *"a1 \n`'\"(=\\",
    *("a ", "a/", "a.", "a-", "a@", "A1", "- ", "<a ", "<private>", "/home/", "://a:", "eyJa.", "curl -u "),
    *("<a>", "<a-b>\n", "</a>", "<a>x</a>", "<a-b></a-b>\n", "<query>\n", "a.c:1: error: x\n", "a: b\n", "1:\n"),
    *(
        "password ",
        "password=",
        "token: ",
        "-----BEGIN PRIVATE KEY-----\n",
        "always ",
        "never use x, ",
        " and ",
        "不要",
    ),
]
READERS = {
    "redaction": redact,
    "who spoke": human_words,
    "safeguard screen": hazard,
    "local miner": lambda text: list(statements(text)),
}
SHORT, LONG = 16_000, 128_000
# Eight times the text takes 8 times as long if the work is linear, and 64 times if it is quadratic.
MOST_GROWTH = 20
# Below this many seconds a timing is mostly noise.
FLOOR = 0.002


def seconds(read: Callable[[str], object], piece: str, length: int) -> float:
    text, began = piece * (length // len(piece)), time.process_time()
    read(text)
    return max(FLOOR, time.process_time() - began)


def main() -> None:
    linear = True
    for name, read in READERS.items():
        timings = [[seconds(read, piece, length) for length in (100, SHORT, LONG)] for piece in PIECES]
        growth, slowest = max(long / short for _, short, long in timings), max(long for *_, long in timings)
        print(f"{name:<17} slowest {slowest:.2f} s, steepest growth {growth:.1f}x, over {len(PIECES)} texts")
        linear &= growth <= MOST_GROWTH
    sys.exit(0 if linear else "Something grows faster than its text.")


if __name__ == "__main__":
    main()
