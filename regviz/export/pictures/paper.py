"""A page as the simple shapes on it, and text that is measured and wrapped in the page's fonts.

Lengths are in heights of the type, and places are from the top left.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from regviz.base.tasks import checkpoint
from regviz.figures.core.theme import Theme
from regviz.figures.layout.shapes import Medium, Place, Rectangle, Shape, Strokes, Words
from regviz.figures.layout.words import wrap

LEADING = 1.25
SMALL = 0.9
PIXELS = 13
"""The height of the type on the screen, beside which the sizes of marks and shapes are chosen."""
_FORMULA_SCALE = 1.1
POINTS_PER_INCH = 72
# How far below the top of a line its letters stand.
_BASELINE = 0.95


class _Page(Medium):
    line, ascent, small = 1.17 * PIXELS, 0.93 * PIXELS, SMALL

    def measure(self, text: str, scale: float = 1.0, bold: bool = False) -> float:
        return PIXELS * width_of(text, scale, bold)


PAGE = _Page()


@dataclass(frozen=True)
class SetText:
    lines: tuple[str, ...]
    scale: float = 1.0
    bold: bool = False

    @property
    def width(self) -> float:
        return max((width_of(line, self.scale, self.bold) for line in self.lines), default=0.0)

    @property
    def height(self) -> float:
        return LEADING * self.scale * len(self.lines)


@dataclass(frozen=True)
class SetFormula:
    """One line of mathematics."""

    source: str
    scale: float
    height: float


def width_of(line: str, scale: float = 1.0, bold: bool = False) -> float:
    return scale * _size(line, bold, False, tuple(mpl.rcParams["font.family"]))[0]


def wrapped(text: str, room: float, scale: float = 1.0, bold: bool = False) -> SetText:
    lines = wrap(text, lambda line: width_of(line, scale, bold) <= room)
    return SetText(tuple(lines), scale, bold)


def formula_lines(source: str, room: float) -> list[SetFormula]:
    """Break it at the wide spaces between its parts, and set it smaller if a part is too long."""

    def size(line: str) -> tuple[float, float]:
        return _size(f"${line}$", False, True, tuple(mpl.rcParams["font.family"]))

    lines: list[str] = []
    for part in filter(None, map(str.strip, source.split(r"\quad"))):
        if lines and size(longer := rf"{lines[-1]} \quad {part}")[0] <= room:
            lines[-1] = longer
        else:
            lines.append(part)
    scale = min([_FORMULA_SCALE, *(room / size(line)[0] for line in lines)])
    return [SetFormula(f"${line}$", scale, scale * size(line)[1] + 0.5) for line in lines]


@lru_cache(maxsize=4096)
def _size(line: str, bold: bool, is_math: bool, families: tuple[str, ...]) -> tuple[float, float]:
    checkpoint()
    font = FontProperties(family=list(families), weight="bold" if bold else "normal", size=1)
    width, height, _ = text_to_path.get_text_width_height_descent(line, font, is_math)
    return float(width), float(height)


class Placed(NamedTuple):
    """The origin is in pixels of the page. The shape and its clip are in pixels from the origin."""

    shape: Shape
    origin: Place
    clip: Rectangle | None


class Paper:
    def __init__(self, inches: Sequence[float], font_size: float, theme: Theme) -> None:
        self.inches, self.font_size, self.theme = inches, font_size, theme
        self.shapes: list[Placed] = []
        self.formulas: list[tuple[SetFormula, float, float]] = []
        """Each has its left and its top."""

    def add(
        self, shapes: Iterable[Shape], left: float, top: float, clip: Rectangle | None = None
    ) -> None:
        origin = (left * PIXELS, top * PIXELS)
        self.shapes += [Placed(s, origin, None if isinstance(s, Words) else clip) for s in shapes]

    def write(
        self,
        text: SetText,
        x: float,
        y: float,
        align: float = 0.0,
        colour: str = "",
        upwards: bool = False,
    ) -> None:
        """Write lines that start below this place, or to the right of it if they run upwards."""
        depths = ((_BASELINE + LEADING * i) * text.scale * PIXELS for i in range(len(text.lines)))
        lines = [
            (line, depth, 0.0) if upwards else (line, 0.0, depth)
            for line, depth in zip(text.lines, depths, strict=True)
        ]
        colour, angle = colour or self.theme.text, 90 if upwards else 0
        self.add([Words(lines, colour, text.scale, align, angle, text.bold)], x, y)

    def rule(self, left: float, right: float, y: float) -> None:
        ends = np.array([(0.0, 0.0, (right - left) * PIXELS, 0.0)])
        self.add([Strokes(ends, self.theme.muted, 0.8)], left, y)
