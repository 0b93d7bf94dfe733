"""An axis: how values become plot coordinates, and where its ticks go.

Both renderers are linear and take their ticks from here, so the screen and the file agree.
"""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from regviz.base.arrays import Floats
from regviz.figures.core import ticks
from regviz.figures.core.ticks import Tick

CHARACTER = 0.62
"""The width of a digit, in heights of the type."""
_LONGEST_NAME = 22
_LONGEST_SLANTED = 17


class Ticks(NamedTuple):
    marks: list[Tick]
    slanted: bool = False


class Numbering(NamedTuple):
    """The numbers in a run of names such as nm900, nm902, …, which starts at position `first`."""

    first: int
    numbers: tuple[float, ...]

    def ticks(self, low: float, high: float, most: int) -> list[Tick]:
        numbers = np.array(self.numbers)
        positions, order = self.first + np.arange(len(numbers)), np.argsort(numbers)
        least, greatest = sorted(np.interp([low, high], positions, numbers))
        if least == greatest:
            return []
        numbered = ticks.linear(least, greatest, most, whole=not (numbers % 1).any())
        places = np.interp([number for number, _ in numbered], numbers[order], positions[order])
        return sorted(Tick(float(at), text) for at, (_, text) in zip(places, numbered, strict=True))


class Sections(NamedTuple):
    """A title at the middle of each run of names."""

    titles: tuple[Tick, ...]

    def ticks(self, low: float, high: float, most: int) -> list[Tick]:
        shown = [title for title in self.titles if low <= title.position <= high]
        return shown[:: max(math.ceil(len(shown) / max(most, 3)), 1)]


@dataclass(frozen=True)
class Axis:
    """`low` and `high` are plot coordinates."""

    label: str
    low: float = 0.0
    high: float = 1.0
    scale: Literal["linear", "integer", "date", "log", "asinh"] = "linear"
    knee: float = 1.0
    """Where an asinh axis turns from linear to logarithmic."""
    zero_at: float | None = None
    """Where a log axis has a stop for 0."""
    reach: tuple[float, float] | None = None
    """The part of the axis that a marker can be dragged over."""
    step: float = 1.0
    """On a linear axis, a marker stops at multiples of this."""
    names: tuple[str, ...] = ()
    """What stands at 1, 2, 3 and so on."""
    numbering: Numbering | Sections | None = None
    """Gives the ticks where there is no room for the names."""
    facets: "tuple[Axis, ...]" = ()
    """Axes set end to end, the k-th between k and k + 1."""
    downward: bool = False
    """Whether it counts from the top, as a matrix's rows do. Its plot coordinates are negative."""
    placed: tuple[Tick, ...] | None = None
    """The ticks of the tiles that stand along it. It then has no line and no grid of its own."""
    subject: Hashable = None
    """While this is unchanged, the axis holds still during a drag."""
    covers: tuple[float, float] | None = field(default=None, compare=False)
    """Where the rows or values lie. Even an axis that holds still grows to keep them in view."""
    calm: float | None = None
    """If given, the axis follows its values during a drag, but does not zoom in past ± this."""
    grid: bool = True
    own_label: str = ""
    """If the user has replaced it."""

    @property
    def measures(self) -> str:
        return self.own_label or self.label

    @property
    def meaning(self) -> object:
        """While it is unchanged, a plot coordinate stands for the same value."""
        return self.measures, self.scale, self.knee, self.placed is None

    def place(self, values: Floats) -> Floats:
        if self.scale == "asinh":
            return np.arcsinh(values / self.knee)
        if self.scale != "log":
            return -values if self.downward else values
        placed = np.log10(np.maximum(values, 1e-300))
        return placed if self.zero_at is None else np.where(values == 0, self.zero_at, placed)

    def at(self, value: float) -> float:
        return float(self.place(np.array([value]))[0])

    def values(self, positions: Floats) -> Floats:
        with np.errstate(over="ignore"):
            if self.scale == "asinh":
                return np.sinh(positions) * self.knee
            if self.scale != "log":
                return -positions if self.downward else positions
            values = np.asarray(10.0**positions)
        return values if self.zero_at is None else np.where(positions <= self.zero_at, 0.0, values)

    @property
    def gridded(self) -> bool:
        return self.grid and not (self.names or self.facets) and self.placed is None

    def setting_at(self, position: float) -> float:
        """The value that dragging to a position asks for: within the range, and round."""
        if self.scale != "log":
            first, last = self.reach or (math.ceil(self.low), math.floor(self.high))
            value = float(f"{round(position / self.step) * self.step:.14g}")
            return float(min(max(value, first), last))
        first, last = self.reach or (self.low, self.high)
        if self.zero_at is not None and position < (self.zero_at + first) / 2:
            return 0.0
        position = min(max(position, first), last)
        return float(f"{10**position:.3g}")

    def ticks(self, low: float, high: float, room: float, across: bool) -> Ticks:
        """For the range in view. `room` is the axis's length in heights of its type."""
        if not (high > low and math.isfinite(high - low)):
            return Ticks([])
        if self.placed is not None:
            return Ticks(list(self.placed))
        if self.downward:
            upward = replace(self, downward=False).ticks(-high, -low, room, across)
            return Ticks([Tick(-at, text) for at, text in reversed(upward.marks)])
        if self.facets:
            return self._faceted(low, high, room, across)
        if self.names and room > 0 and (named := self._named(low, high, room, across)):
            return named
        most = min(max(2, int(room / (4.2 if across else 2.6))), 12 if across else 8)
        if self.scale == "asinh":
            # With too few ticks, it would be taken for a linear axis.
            most = min(max(3, int(room / 2.0)), 7)
        marks = self._marks(low, high, most)
        while across and most > 1 and _crowded(marks, room / (high - low)):
            most -= 1
            marks = self._marks(low, high, most)
        if len(marks) < 2 and (self.calm or self.scale == "asinh"):
            # The tick at 0 alone would give no scale.
            more = (self._marks(low, high, most + k) for k in range(1, 6))
            marks = next((denser for denser in more if len(denser) > 1), marks)
        return Ticks(marks)

    def _marks(self, low: float, high: float, most: int) -> list[Tick]:
        if self.numbering:
            return self.numbering.ticks(low, high, most)
        if self.scale == "date":
            return ticks.dates(low, high, most)
        if self.scale == "asinh":
            return ticks.symmetric(low, high, most, self.knee)
        if self.scale != "log":
            return ticks.linear(low, high, most, whole=self.scale == "integer")
        if self.zero_at is None or self.zero_at < low:
            return ticks.logarithmic(low, high, most)
        clear = self.zero_at + 0.6 * (high - low) / most
        return [Tick(self.zero_at, "0"), *ticks.logarithmic(clear, high, most)]

    def _faceted(self, low: float, high: float, room: float, across: bool) -> Ticks:
        marks, slanted = [], False
        for k, facet in enumerate(self.facets):
            start, end, length = max(low - k, 0), min(high - k, 1), facet.high - facet.low
            ends = facet.low + start * length, facet.low + end * length
            facet_ticks = facet.ticks(*ends, room * (end - start) / (high - low), across)
            inside = (
                t
                for t in facet_ticks.marks
                if facet.low < t.position < facet.high and t.text != "0"
            )
            marks += [Tick(k + (at - facet.low) / length, text) for at, text in inside]
            slanted |= facet_ticks.slanted
        return Ticks(marks, slanted)

    def _named(self, low: float, high: float, room: float, across: bool) -> Ticks | None:
        shown = range(max(1, math.ceil(low)), min(len(self.names), math.floor(high)) + 1)
        gap = room / (high - low)
        stride = math.ceil(1.4 / gap)
        if stride > (1 if self.numbering else 2) or not shown:
            return None
        most = max(_LONGEST_SLANTED, int((gap - 0.5) / CHARACTER)) if across else _LONGEST_NAME
        marks = list(map(Tick, shown, shorten_all([self.names[i - 1] for i in shown], most)))
        if not across:
            return Ticks(marks[::stride])
        if not _crowded(marks, gap):
            return Ticks(marks)
        if max(len(mark.text) for mark in marks) <= 3:
            step = next(k for k in range(2, len(marks) + 1) if not _crowded(marks[::k], gap))
            return Ticks(marks[::step])
        return Ticks(marks[::stride], slanted=True)


def shorten(name: str, most: int = _LONGEST_NAME) -> str:
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most - 1].rstrip()}…"


def shorten_all(names: Sequence[str], most: int = _LONGEST_NAME) -> list[str]:
    """Cut at the end, or at the start where only the ends differ."""
    whole = [" ".join(name.split()) for name in names]
    if max(map(len, whole), default=0) <= most:
        return whole
    short = [_brief(name, most) for name in whole]
    counts = Counter(short)
    return [
        f"…{name[1 - most :].lstrip()}" if counts[cut] > 1 and len(name) > most else cut
        for name, cut in zip(whole, short, strict=True)
    ]


def _brief(name: str, most: int) -> str:
    """Of “species=Chinstrap”, the level says most."""
    if len(name) > most and (category := re.search(r"(?: × |[^*·×=])+=(?=.*[^\W\d])", name)):
        name = name[: category.start()] + name[category.end() :]
    if len(name) > most and len(factors := re.split("([*·×])", name)) == 3:
        # The last factor of a product is often a level, which tells it from its neighbours.
        first, times, last = factors
        last = shorten(last, max(most - 1 - len(first), most // 2 + 1))
        return f"{shorten(first, max(most - 1 - len(last), 2))}{times}{last}"
    return shorten(name, most)


def padded(low: float, high: float, margin: float) -> tuple[float, float]:
    if not math.isfinite(high - low):
        return -1.0, 1.0
    room = (high - low) * margin
    if high - low <= 1e-13 * max(abs(low), abs(high)):
        room = 0.1 * abs(low) or 1.0
    return low - room, high + room


def _crowded(marks: list[Tick], per_unit: float) -> bool:
    return any(
        (b.position - a.position) * per_unit < CHARACTER * (len(a.text) + len(b.text)) / 2 + 0.5
        for a, b in pairwise(marks)
    )
