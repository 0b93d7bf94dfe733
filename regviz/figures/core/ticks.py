"""Round positions and their labels, for each kind of scale. At most about `most` of them."""

import math
from datetime import datetime, timedelta
from typing import NamedTuple

from regviz.base.words import format_number, superscript
from regviz.data.dates import SECONDS_PER_YEAR, from_years, to_years

# Up to this position, an asinh axis has evenly spaced values as its ticks.
_NEARLY_LINEAR = 1.5
_DAY = 86_400
_SECONDS = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200)
_STEPS = (*_SECONDS, _DAY, 2 * _DAY, 4 * _DAY, 7 * _DAY, 14 * _DAY)
_MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Tick(NamedTuple):
    position: float
    text: str


def linear(low: float, high: float, most: int, whole: bool = False) -> list[Tick]:
    rough = max((high - low) / (most + 0.5), 1.0 if whole else 1e-300)
    power = math.floor(math.log10(rough))
    step = next(m * 10.0**power for m in (1, 2, 5, 10) if m * 10.0**power >= rough)
    largest = max(abs(low), abs(high))
    if step < 1e-14 * largest:
        return []
    decimals = -math.floor(math.log10(step) + 1e-9)
    digits = math.floor(math.log10(largest)) + decimals + 1

    def text(value: float) -> str:
        if not 1e-4 <= largest < 1e7:
            return format_number(value, max(digits, 1), plain_below=1e4)
        # Calendar years take no separator.
        return f"{value:{',' if largest >= 1e4 else ''}.{max(decimals, 0)}f}".replace("-", "−")

    indices = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [Tick(i * step, text(i * step) if i else "0") for i in indices]


def logarithmic(low: float, high: float, most: int) -> list[Tick]:
    """Positions are powers of ten."""
    low, high = max(low, -300), min(high, 300)
    if high <= low:
        return []
    if high - low < 0.9:
        ticks = linear(10**low, 10**high, most)
        return [Tick(math.log10(value), text) for value, text in ticks]
    if 3 * (high - low) <= most + 1 or high - low < 1.8:
        multiples = (1, 2, 5) if 3 * (high - low) <= most + 1 else (1, 3)
        powers = range(math.floor(low), math.ceil(high) + 1)
        ticks = [
            Tick(k + math.log10(m), format_number(m * 10.0**k)) for k in powers for m in multiples
        ]
        return [tick for tick in ticks if low <= tick.position <= high]
    stride = math.ceil((high - low) / (most + 1))
    shown = [k for k in range(math.ceil(low), math.floor(high) + 1) if k % stride == 0]
    plain = all(-3 <= k <= 3 for k in shown)
    return [Tick(k, _power(k, plain)) for k in shown]


def symmetric(low: float, high: float, most: int, knee: float) -> list[Tick]:
    """Positions are asinh(value / knee)."""
    farthest = min(700, 700 - math.log(knee))
    low, high = max(low, -farthest), min(high, farthest)
    if high <= low:
        return []
    reach = max(-low, high)
    if reach < _NEARLY_LINEAR or (high - low < 2 and low * high > 0):
        ticks = linear(math.sinh(low) * knee, math.sinh(high) * knee, most)
        return [Tick(math.asinh(value / knee), text) for value, text in ticks]
    # Ticks are chosen from 0 outwards, so they stay the same while the range grows.
    gap = (high - low) / (1.3 * most)
    stride = next(s for s in (1, 2, 3, 5, 10, 20, 50, 100, 1000) if s * math.log(10) >= gap)
    first = math.ceil((math.log10(knee) + math.log10(math.sinh(min(gap, 700))) - 0.5) / stride)
    last = math.floor(math.log10(math.sinh(reach)) + math.log10(knee))
    powers = range(first * stride, min(last, 300) + 1, stride)
    plain = all(-3 <= k <= 3 for k in powers)
    multiples = (1, 3) if gap < 1.0 and reach < 4.5 else (1,)
    above = [
        Tick(at, _power(k, plain) if len(multiples) == 1 else format_number(m * 10.0**k))
        for k in powers
        for m in multiples
        if (at := math.asinh(m * 10.0**k / knee)) >= 0.8 * gap
    ]
    below = [Tick(-position, f"−{text}") for position, text in reversed(above)]
    return [tick for tick in (*below, Tick(0, "0"), *above) if low <= tick.position <= high]


def dates(low: float, high: float, most: int) -> list[Tick]:
    """Positions are years; ticks fall on the calendar's own boundaries."""
    if not 2 <= low < high <= 9998:
        return linear(low, high, most)
    gap, start = (high - low) / most, from_years(low)
    if gap > 0.5:
        years = [round(year) for year, _ in linear(low, high, most, whole=True)]
        moments, pattern = [datetime(year, 1, 1) for year in years], "%Y"
    elif gap * SECONDS_PER_YEAR > _STEPS[-1]:
        stride = next(months for months in (1, 2, 3, 6) if months >= 12 * gap)
        months = range(12 * start.year, 12 * math.ceil(high + 0.01), stride)
        moments, pattern = [datetime(m // 12, m % 12 + 1, 1) for m in months], "{} %Y"
    else:
        step = next(s for s in _STEPS if s >= gap * SECONDS_PER_YEAR)
        midnight = datetime(start.year, start.month, start.day)
        first = int((start - midnight).total_seconds() // step)
        moments = [midnight + timedelta(seconds=step * (first + i)) for i in range(most + 3)]
        pattern = "%d {} %Y" if step >= _DAY else "%d {} %H:%M" if step >= 60 else "%H:%M:%S"
    ticks = [
        Tick(to_years(m), m.strftime(pattern).format(_MONTH_NAMES[m.month - 1])) for m in moments
    ]
    return [tick for tick in ticks if low <= tick.position <= high]


def _power(k: int, plain: bool) -> str:
    return f"{10.0**k:g}" if plain or k in (0, 1) else f"10{superscript(k)}"
