"""The geometry of a bar plot. Lengths are percentages, so the drawing fits any width while its text keeps its size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

_BAR_SHARE = 0.64
_ROUND_STEPS = (1, 2, 3, 4, 6, 8, 10)


@dataclass(frozen=True)
class Bar:
    label: str
    value: int
    x: float
    width: float
    height: float


@dataclass(frozen=True)
class Plot:
    top: int  # the value at full height: a round number with a whole half
    total: int
    bars: list[Bar]


def by_day(values: Mapping[str, int]) -> Plot:
    highest = max(10, *values.values())
    unit = 10 ** int(math.log10(highest))
    top = next(step * unit for step in _ROUND_STEPS if step * unit >= highest)
    slot, bars = 100 / len(values), []
    for index, (text, value) in enumerate(values.items()):
        day, x = date.fromisoformat(text), (index + (1 - _BAR_SHARE) / 2) * slot
        bars.append(Bar(f"{day.day} {day:%b}", value, x, slot * _BAR_SHARE, 100 * value / top))
    return Plot(top, sum(values.values()), bars)
