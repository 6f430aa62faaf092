"""The geometry of a bar plot. Lengths are percentages, so the drawing fits any width while its text keeps its size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate

_BAR_SHARE = 0.64
_LEAST_TOP = 4
_ROUND_STEPS = (1, 2, 3, 4, 6, 8, 10)


@dataclass(frozen=True)
class Column:
    day: date  # its first
    values: tuple[int, ...]  # stacked from the bottom
    in_words: str
    link: str


@dataclass(frozen=True)
class Bar:
    column: Column
    x: float
    width: float
    parts: list[tuple[float, float]]  # the top and the height of each value


@dataclass(frozen=True)
class Plot:
    top: int  # the value at full height: a round number with a whole half
    total: int
    bars: list[Bar]


def plot(columns: Sequence[Column]) -> Plot:
    totals = [sum(column.values) for column in columns]
    highest = max(_LEAST_TOP, *totals)
    unit = 10 ** int(math.log10(highest))
    top = next(step * unit for step in _ROUND_STEPS if step * unit >= highest)
    slot, bars = 100 / len(columns), []
    for index, column in enumerate(columns):
        heights = [100 * value / top for value in column.values]
        parts = [(100 - end, height) for end, height in zip(accumulate(heights), heights, strict=True)]
        bars.append(Bar(column, (index + (1 - _BAR_SHARE) / 2) * slot, slot * _BAR_SHARE, parts))
    return Plot(top, sum(totals), bars)
