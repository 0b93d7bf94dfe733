"""A page as the simple shapes on it. Places are in heights of the type, from the top left."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from regviz.export.pictures.lettering import LEADING, PIXELS, SetFormula, SetText
from regviz.figures.core.theme import Theme
from regviz.figures.layout.shapes import Place, Rectangle, Shape, Strokes, Words

POINTS_PER_INCH = 72
# How far below the top of a line its letters stand.
_BASELINE = 0.95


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
