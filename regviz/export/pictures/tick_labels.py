"""The ticks of an exported axis, and the room that their labels take.

A page has no hover text, so names are written in full wherever there is room for them.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from regviz.export.pictures.lettering import LEADING, SMALL, width_of, wrapped
from regviz.figures.core.axes import Axis, shorten_all
from regviz.figures.core.ticks import Tick

# An axis that has ticks of its own for many names uses them for more than this.
_MOST_BESIDE_NUMBERING = 20
# Names that stand closer than this cannot be read, and give way to numbers.
_LEAST_GAP = 0.7
_SLANT = math.sqrt(0.5)
_MOST_LINES = 4


@dataclass(frozen=True)
class TickLabels:
    ticks: list[Tick]
    depth: float
    """How far they reach from the axis."""
    scale: float = SMALL
    rotation: int = 0
    cut: bool = False
    """Whether names had to be shortened or replaced by numbers, for want of depth."""

    def overhang(self, axis: Axis, length: float) -> tuple[float, float]:
        """How far they pass the left and the right end of a horizontal axis."""
        left = right = 0.0
        for at, text in self.ticks:
            x = (at - axis.low) / (axis.high - axis.low) * length
            width = max(width_of(line, self.scale) for line in text.split("\n"))
            before, after = {0: (width / 2,) * 2, 45: (width * _SLANT + 0.3, 0.4), 90: (0.6, 0.6)}[
                self.rotation
            ]
            left, right = max(left, before - x), max(right, x + after - length)
        return left, right


def tick_labels(axis: Axis, length: float, across: bool, most_depth: float) -> TickLabels:
    names = [tick for tick in _names(axis) if axis.low <= tick.position <= axis.high]
    if not names or (axis.numbering and len(names) > _MOST_BESIDE_NUMBERING):
        return _numbers(axis, length, across)
    span = axis.high - axis.low
    gap = length / span * float(np.abs(np.diff([at for at, _ in names])).min(initial=span))
    if gap < _LEAST_GAP:
        return _numbers(axis, length, across)
    room = gap - 0.5 if across else most_depth
    texts = [wrapped(name, room, SMALL) for _, name in names]
    height = max(text.height for text in texts)
    whole_words = all(
        " ".join(text.lines).split() == name.split()
        for text, (_, name) in zip(texts, names, strict=True)
    )
    if whole_words and height <= min(most_depth if across else gap, _MOST_LINES * LEADING):
        ticks = [Tick(at, "\n".join(t.lines)) for (at, _), t in zip(names, texts, strict=True)]
        return TickLabels(ticks, height if across else max(text.width for text in texts))
    scale = min(SMALL, gap / 1.05)
    short = [name for _, name in names]
    letters = max(map(len, short))
    while letters > 5 and max(width_of(text, scale) for text in short) > most_depth:
        letters -= 1 + letters // 16
        short = shorten_all([name for _, name in names], letters)
    ticks = [Tick(at, text) for (at, _), text in zip(names, short, strict=True)]
    if len({text for _, text in ticks}) < len({text for _, text in names}):
        return replace(_numbers(axis, length, across), cut=True)
    depth = max(width_of(text, scale) for _, text in ticks)
    straight = TickLabels(ticks, depth, scale, 90 if across else 0, ticks != names)
    slanted = replace(straight, depth=(depth + scale) * _SLANT, rotation=45)
    slants = across and gap >= 1.4 and slanted.overhang(axis, length)[0] < 5
    return slanted if slants else straight


def _names(axis: Axis) -> list[Tick]:
    names = [Tick(axis.at(index), name) for index, name in enumerate(axis.names, 1)]
    return names + [
        Tick(k + (at - facet.low) / (facet.high - facet.low), name)
        for k, facet in enumerate(axis.facets)
        for at, name in _names(facet)
        if facet.low < at < facet.high
    ]


def _numbers(axis: Axis, length: float, across: bool) -> TickLabels:
    plain = replace(axis, names=(), facets=tuple(replace(f, names=()) for f in axis.facets))
    ticks = plain.ticks(axis.low, axis.high, length, across).marks
    widest = max((width_of(text, SMALL) for _, text in ticks), default=0.0)
    if axis.calm:
        # Its ticks change through an animation, and must not move the plot.
        widest = max(widest, width_of("−0.005", SMALL))
    return TickLabels(ticks, LEADING * SMALL if across else widest)
