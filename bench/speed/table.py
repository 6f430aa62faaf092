"""What a row of the table is, and how it is measured."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

from bench.speed.workspace import Timing

HEADER = "| Work | Size | Time | CPU | Peak memory | Ratio | Baseline | Target |\n|---|---|--:|--:|--:|--:|---|--:|"
_FEWEST_ROUNDS = 3


class Row(NamedTuple):
    work: Callable[[], Timing]
    baseline: Callable[[], Timing]
    against: str = "`python -c pass`"
    target: float = 0
    seconds: float = 0  # rounds go on for this long
    most_rounds: int = 41


def measure(name, size, row):
    """Work and baseline take turns, so that whatever else the machine does falls on both."""
    pairs, deadline = [], time.monotonic() + row.seconds
    while len(pairs) < _FEWEST_ROUNDS or (len(pairs) < row.most_rounds and time.monotonic() < deadline):
        pairs.append((row.work(), row.baseline()))
    ratio = statistics.median(work.seconds / baseline.seconds for work, baseline in pairs)
    seconds, cpu, peaks, _ = zip(*(work for work, _ in pairs), strict=True)
    cells = (
        *(name, size, _milliseconds(seconds), _milliseconds(cpu)),
        f"{max(peaks) / 1e6:.0f} MB" if any(peaks) else "",
        f"{ratio:.{2 if ratio < 3 else 1}f}x",
        row.against,
        f"{row.target:g}x{' (missed)' if ratio > row.target else ''}" if row.target else "",
    )
    return f"| {' | '.join(cells)} |"


def _milliseconds(seconds):
    return f"{statistics.median(seconds) * 1000:,.0f} ms" if any(seconds) else ""
