"""The mapping from plot coordinates to pixels.

Mapping and clipping in float64 lets a curve that blows up to 1e30 draw truly and quickly.
"""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.memo import lazy
from regviz.figures.core.description import Box
from regviz.figures.core.theme import Theme
from regviz.figures.layout.shapes import Rectangle

_HUGE = 1e9


@dataclass(frozen=True)
class Surface:
    """A rectangle of pixels showing a box of plot coordinates. `scale` enlarges every mark."""

    box: Box
    width: float
    height: float
    theme: Theme
    scale: float = 1.0

    @lazy
    def _mapping(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The origin, the factor, and the limits that keep pixels finite: a row for each axis."""
        left, right, bottom, top = self.box
        origin = np.array([[left], [top]], float)
        factor = np.array([[self.width / (right - left)], [self.height / (bottom - top)]])
        reach = _HUGE / np.abs(factor)
        return origin, factor, origin - reach, origin + reach

    def x(self, x: Floats) -> Floats:
        return _pixels(x, *(part[0, 0] for part in self._mapping))

    def y(self, y: Floats) -> Floats:
        return _pixels(y, *(part[1, 0] for part in self._mapping))

    def places(self, x: Floats, y: Floats) -> Floats:
        """Return the pixels of many places, as a row of x and a row of y."""
        return _pixels(np.array([x, y], float), *self._mapping)

    def pixel_of(self, x: float, y: float) -> tuple[float, float]:
        left, right, bottom, top = self.box
        across = (float(x) - left) * (self.width / (right - left))
        down = (float(y) - top) * (self.height / (bottom - top))
        return min(max(across, -_HUGE), _HUGE), min(max(down, -_HUGE), _HUGE)

    def rectangle(self, box: Box) -> Rectangle:
        left, top = self.pixel_of(box.left, box.top)
        right, bottom = self.pixel_of(box.right, box.bottom)
        return left, top, right - left, bottom - top

    def place_of(self, across: float, down: float) -> tuple[float, float]:
        box = self.box
        return (
            box.left + across / self.width * (box.right - box.left),
            box.top - down / self.height * (box.top - box.bottom),
        )


def _pixels(values: Floats, origin: Floats, factor: Floats, low: Floats, high: Floats) -> Floats:
    pixels: Floats = (np.minimum(np.maximum(values, low), high) - origin) * factor
    return pixels
