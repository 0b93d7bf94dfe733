"""Each kind of mark, drawn with matplotlib."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from regviz.base.arrays import Floats
from regviz.export.pictures.lettering import width_of
from regviz.figures.core import pixels
from regviz.figures.core.description import (
    Area,
    Bars,
    Box,
    Facets,
    Heading,
    Image,
    Labels,
    Line,
    Mark,
    Points,
    Rule,
    Squares,
    Texts,
)
from regviz.figures.core.theme import Theme

_MARKERS = {
    "circle": "o",
    "ring": "o",
    "diamond": "D",
    "cross": "x",
    "dash": "_",
    "square": "s",
    "triangle": "^",
    "wedge": "v",
}
_SIZES = {"diamond": 0.85, "square": 0.88, "triangle": 1.12, "wedge": 1.12}
# More points than this are rasterised inside a vector file, to keep it small and quick to open.
_MOST_VECTOR_POINTS = 3000
# Viewers mishandle paths that run very far off the page.
_FAR = 1000.0
# The height of the type on the screen, beside which a mark's sizes are chosen.
_SCREEN_FONT_PIXELS = 13


@dataclass(frozen=True)
class Pen:
    """Draws on one set of axes. `unit` is the points that stand for a pixel of the screen."""

    axes: Axes
    box: Box
    theme: Theme
    font_size: float
    room: tuple[float, float]
    """The plot's width and height in heights of its type."""

    @property
    def unit(self) -> float:
        return self.font_size / _SCREEN_FONT_PIXELS

    def draw(self, mark: Mark, order: int) -> None:
        drawn = self._draw(mark, order)
        if drawn and (box := mark.clip):
            size = box.right - box.left, box.top - box.bottom
            drawn.set_clip_path(
                Rectangle((box.left, box.bottom), *size, transform=self.axes.transData)
            )

    def _draw(self, mark: Mark, order: int) -> Artist | None:
        """Returns what was drawn, if it is a line or an area."""
        axes, colour = self.axes, self.theme.inks[mark.ink]
        # Marks keep their order, above the grid and below the axes and labels.
        common: dict[str, Any] = {"zorder": 2 + order / 1000, "alpha": mark.opacity}
        match mark:
            case Line() | Points():
                many = isinstance(mark, Points) and len(mark.x) > _MOST_VECTOR_POINTS
                style = _style(mark, self.theme, self.unit) | common
                return axes.add_line(Line2D(mark.x, self._near(mark.y), rasterized=many, **style))
            case Squares():
                self._squares(mark, colour, common)
            case Bars():
                low, high = self._near(mark.low), self._near(mark.high)
                width = mark.width * self.unit
                axes.vlines(mark.x, low, high, colors=colour, linewidth=width, **common)
            case Facets():
                fills, outlines = mark.colours(self.theme)
                style = {"facecolors": fills, "edgecolors": outlines, "linewidths": 0.8 * self.unit}
                corners = list(np.stack([mark.x, mark.y], axis=2))
                axes.add_collection(PolyCollection(corners, **style, **common))
            case Area():
                return axes.fill(mark.x, self._near(mark.y), color=colour, linewidth=0, **common)[0]
            case Image():
                image = pixels.rgba(mark, self.theme)
                axes.imshow(
                    image,
                    extent=mark.box,
                    origin="lower",
                    aspect="auto",
                    interpolation="bilinear" if mark.smooth else "none",
                    **common,
                )
                self._write_cells(mark)
            case Rule():
                across = axes.axvline if mark.upright else axes.axhline
                across(mark.position, **_style(mark, self.theme, self.unit) | common)
            case Labels():
                self._write(mark, common["zorder"])
            case Heading():
                self._head(mark)
            case Texts():
                self._hang(mark)
        return None

    def _squares(self, mark: Squares, colour: str, style: dict[str, Any]) -> None:
        box, low, high = self.box, self._near(mark.low), self._near(mark.high)
        width, height = box.right - box.left, box.top - box.bottom
        side = np.abs(high - low) * (self.room[1] / height) * (width / self.room[0])
        left = box.left + pixels.square_left(mark.x - box.left, side, width)
        corners = np.stack([[left, left + side, left + side, left], [low, low, high, high]]).T
        squares = PolyCollection(list(corners), facecolors=colour, linewidths=0, **style)
        self.axes.add_collection(squares)

    def _hang(self, mark: Texts) -> None:
        style: dict[str, Any] = {"ha": "center", "va": "top"}
        if mark.slanted:
            style = {"ha": "right", "va": "center", "rotation": 45, "rotation_mode": "anchor"}
        for x, text in zip(mark.x.tolist(), mark.texts, strict=True):
            self.axes.annotate(
                text,
                (x, mark.y),
                (0, -self.font_size * (0.4 if mark.slanted else 0.2)),
                textcoords="offset points",
                size=mark.scale * self.font_size,
                color=self.theme.inks[mark.ink],
                annotation_clip=False,
                **style,
            )

    def _near(self, y: Floats) -> Floats:
        reach = _FAR * (self.box.top - self.box.bottom)
        return np.clip(y, self.box.bottom - reach, self.box.top + reach)

    def _head(self, heading: Heading) -> None:
        box = self.box
        left, right = max(heading.left, box.left), min(heading.right, box.right)
        if (share := (right - left) / (box.right - box.left)) <= 0:
            return
        longest = max(width_of(line, bold=not i) for i, line in enumerate(heading.lines))
        size = self.font_size * min(1.0, share * self.room[0] / (longest + 1))
        for i, line in enumerate(heading.lines):
            self.axes.annotate(
                line,
                ((left + right) / 2, box.top),
                (0, -size * (0.2 + 1.25 * i)),
                textcoords="offset points",
                ha="center",
                va="top",
                size=size,
                weight="normal" if i else "bold",
                color=self.theme.text if i else self.theme.inks[heading.ink],
                annotation_clip=False,
            )

    def _write_cells(self, image: Image) -> None:
        box, own, (rows, columns) = self.box, image.box, image.values.shape
        width = self.room[0] * (own.right - own.left) / (box.right - box.left) / columns
        height = self.room[1] * (own.top - own.bottom) / (box.top - box.bottom) / rows
        style: dict[str, Any] = {
            "ha": "center",
            "va": "center",
            "clip_on": True,
        }
        for x, y, text, colour in pixels.cell_texts(image, self.theme, (width, height)):
            self.axes.text(x, y, text, color=colour, size=0.8 * self.font_size, zorder=4, **style)

    def _write(self, labels: Labels, zorder: float) -> None:
        box, (width, height) = self.box, self.room
        x = (labels.x - box.left) / (box.right - box.left) * width
        y = (labels.y - box.bottom) / (box.top - box.bottom) * height
        seen = np.flatnonzero((x >= 0) & (x <= width) & (y >= 0) & (y <= height)).tolist()
        boxes = []
        for i in seen:
            length = width_of(labels.texts[i], 0.88) + 0.3
            right, up = labels.corner(length, 1.1)
            left = max(min(x[i] + right, width - length), 0)
            boxes.append((left, max(min(y[i] + up, height - 1.1), 0), length, 1.1))
        backing = {"color": self.theme.paper, "alpha": 0.88, "pad": 0.4, "linewidth": 0}
        for k in pixels.uncrowded(boxes):
            left, bottom, length, _ = boxes[k]
            self.axes.text(
                (left + length / 2) / width,
                (bottom + 0.3) / height,
                labels.texts[seen[k]],
                transform=self.axes.transAxes,
                ha="center",
                size=0.88 * self.font_size,
                color=self.theme.inks[labels.ink],
                zorder=zorder,
                bbox=backing if labels.side is None or labels.backed else None,
            )


def swatch(mark: Mark, theme: Theme, font_size: float) -> Artist:
    """What stands for the mark in a legend."""
    unit = font_size / _SCREEN_FONT_PIXELS
    if isinstance(mark, Line | Points | Rule):
        style = _style(mark, theme, unit)
        if isinstance(mark, Points):
            style["markersize"] = (10 if mark.shape == "dash" else 6) * unit
        return Line2D([], [], **style)
    return Patch(facecolor=theme.inks[mark.ink], alpha=pixels.swatch_opacity(mark), linewidth=0)


def _style(mark: Line | Points | Rule, theme: Theme, unit: float) -> dict[str, Any]:
    colour = theme.inks[mark.ink]
    if not isinstance(mark, Points):
        dashes = pixels.DASHES[mark.dash]
        style = (0, dashes) if dashes else "-"
        return {"color": colour, "linewidth": mark.width * unit, "linestyle": style}
    solid = mark.filled
    hollow = "none" if mark.ink == "selected" else theme.paper
    return {
        "linestyle": "none",
        "marker": _MARKERS[mark.shape],
        "markersize": mark.size * unit * _SIZES.get(mark.shape, 1),
        "markerfacecolor": colour if solid else hollow,
        "markeredgecolor": colour,
        "markeredgewidth": 0 if solid else pixels.stroke(mark) * unit,
    }
