"""A matplotlib figure to draw on. Places are in heights of the type, from the top left corner."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib.figure
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from regviz.base.tasks import checkpoint
from regviz.export.pictures.lettering import LEADING, SetFormula, SetText
from regviz.figures.core.theme import Theme

POINTS_PER_INCH = 72
SWATCH_WIDTH = 1.35
# How far below the top of a line its letters stand.
_BASELINE = 0.95


class Place(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Paper:
    def __init__(self, inches: Sequence[float], dpi: int, font_size: float, theme: Theme) -> None:
        self.font_size, self.theme = font_size, theme
        self.figure = matplotlib.figure.Figure((inches[0], inches[1]), dpi)
        # Called whenever a part of the page changes, which drawing it does all the time.
        self.figure.stale_callback = lambda *_: checkpoint()
        self._width, self._height = (side * POINTS_PER_INCH / font_size for side in inches)

    def axes(self, place: Place) -> Axes:
        corner = self._at(place.left, place.top + place.height)
        return self.figure.add_axes(
            (*corner, place.width / self._width, place.height / self._height)
        )

    def write(self, text: SetText, x: float, top: float, **style: Any) -> None:
        for index, line in enumerate(text.lines):
            self._line(line, text, x, top + (_BASELINE + LEADING * index) * text.scale, **style)

    def write_upwards(self, text: SetText, left: float, middle: float) -> None:
        for index, line in enumerate(text.lines):
            x = left + (_BASELINE + LEADING * index) * text.scale
            self._line(line, text, x, middle, ha="center", rotation=90, rotation_mode="anchor")

    def write_formula(self, formula: SetFormula, left: float, top: float) -> None:
        size, place = formula.scale * self.font_size, self._at(left, top + formula.height / 2)
        self.figure.text(*place, formula.source, size=size, va="center", parse_math=True)

    def rule(self, left: float, right: float, y: float) -> None:
        xs, ys = zip(self._at(left, y), self._at(right, y), strict=True)
        self.figure.add_artist(Line2D(xs, ys, color=self.theme.muted, lw=self.font_size / 16))

    def swatch(self, sample: Artist, left: float, middle: float) -> None:
        self.figure.legend(
            [sample],
            [""],
            loc="center left",
            bbox_to_anchor=self._at(left, middle),
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=SWATCH_WIDTH,
            handletextpad=0,
        )

    def _line(self, line: str, text: SetText, x: float, y: float, **style: Any) -> None:
        size, weight = text.scale * self.font_size, "bold" if text.bold else "normal"
        self.figure.text(*self._at(x, y), line, size=size, weight=weight, **style)

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return x / self._width, 1 - y / self._height
