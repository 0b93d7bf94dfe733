"""All that a renderer must be able to paint, and all that layout asks of a renderer.

Lengths are in pixels of an ordinary screen, and y points down. Colours are written as #rrggbb.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats
from regviz.base.memo import lazy
from regviz.figures.core.description import Box
from regviz.figures.core.theme import Theme

Place: TypeAlias = tuple[float, float]
Rectangle: TypeAlias = tuple[float, float, float, float]
"""Its left, top, width and height."""
Paths: TypeAlias = tuple[tuple[Place, ...], ...]
_HUGE = 1e9


class Strokes(NamedTuple):
    segments: Floats
    """Each row is x0, y0, x1, y1."""
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    """The lengths of a dash and of a gap, in widths of the line."""
    is_curve: bool = False
    """Whether a segment is joined to the next one, if that starts where it ends."""
    opacity: float = 1.0


class SymbolStyle(NamedTuple):
    paths: Paths
    """In radii. A path with more than two places is closed. With no path, it is a circle."""
    size: float
    fill: str | None
    outline: str | None
    outline_width: float


class Symbols(NamedTuple):
    places: Floats
    """A row of x and a row of y. Some places may be NaN, or far out of view."""
    symbol: SymbolStyle
    opacity: float = 1.0


class Polygon(NamedTuple):
    corners: Floats
    """Each row is x, y."""
    fill: str
    outline: str | None = None
    opacity: float = 1.0


class Rectangles(NamedTuple):
    rectangles: Sequence[Rectangle]
    fill: str
    opacity: float = 1.0


class Bitmap(NamedTuple):
    rgba: NDArray[np.uint8]
    """The top row comes first."""
    rectangle: Rectangle
    smooth: bool
    opacity: float = 1.0


class Words(NamedTuple):
    lines: Sequence[tuple[str, float, float]]
    """Each is a line of plain text, and a place on its baseline."""
    colour: str
    scale: float = 1.0
    align: float = 0.0
    """The share of each line that comes before its place: 0, 0.5 or 1."""
    angle: int = 0
    """In degrees, anticlockwise about the place."""
    bold: bool = False
    opacity: float = 1.0


Shape: TypeAlias = Strokes | Symbols | Polygon | Rectangles | Bitmap | Words


class Medium(ABC):
    """A screen or a page: its type, and its pixels if it has any."""

    line: float
    """The height of a line of type."""
    ascent: float
    """How far the baseline is below the top of a line."""
    small: float = 1.0
    """The scale of the type of ticks, legends and labels."""
    ratio: float = 0.0
    """The device pixels in a pixel of a screen. A page has 0."""

    @abstractmethod
    def measure(self, text: str, scale: float = 1.0, bold: bool = False) -> float:
        """Return the width of one line of text."""

    @property
    def is_screen(self) -> bool:
        return self.ratio > 0

    @property
    def drop(self) -> float:
        """How far the baseline is below the middle of a line."""
        return self.ascent - self.line / 2


@dataclass(frozen=True)
class Surface:
    """A rectangle of pixels showing a box of plot coordinates. `scale` enlarges every mark.

    Mapping and clipping in float64 lets a curve that blows up to 1e30 draw truly and quickly.
    """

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
