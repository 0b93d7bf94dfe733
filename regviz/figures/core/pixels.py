"""Small pieces of drawing that both renderers must do alike."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats
from regviz.figures.core.description import Image, Mark, Points
from regviz.figures.core.theme import Theme

DASHES = {"solid": (), "dashed": (4.5, 2.5), "dotted": (1.0, 2.0)}
"""In widths of the line."""
CORNERS = {
    "diamond": ((1.2, 0.0), (0.0, 1.2), (-1.2, 0.0), (0.0, -1.2)),
    "square": ((0.88, 0.88), (-0.88, 0.88), (-0.88, -0.88), (0.88, -0.88)),
    "triangle": ((0.0, 1.25), (-1.18, -0.8), (1.18, -0.8)),
    "wedge": ((0.0, -1.25), (1.18, 0.8), (-1.18, 0.8)),
}
"""In radii of a circle that looks as large, with y upward."""
_LUMA = np.array([0.299, 0.587, 0.114])


class CellText(NamedTuple):
    x: float
    y: float
    text: str
    colour: str


def stops(image: Image, theme: Theme) -> tuple[str, ...]:
    own = (theme.inks[image.ink],) * 2
    return {"ramp": theme.ramp, "diverging": theme.diverging}.get(image.colours, own)


def rgba(image: Image, theme: Theme) -> NDArray[np.uint8]:
    """One ink varies in opacity; a colour scale is opaque."""
    colours = np.array([list(bytes.fromhex(colour[1:])) for colour in stops(image, theme)])
    shades = np.linspace(0, 1, 256)
    table = np.zeros((257, 4), np.uint8)
    for channel in range(3):
        table[:-1, channel] = np.interp(
            shades, np.linspace(0, 1, len(colours)), colours[:, channel]
        )
    table[:-1, 3] = 255 * shades if image.colours == "ink" else 255
    index = np.nan_to_num(np.clip(image.values, 0, 1) * 255, nan=256)
    return np.ascontiguousarray(table[index.astype(np.intp)])


def cell_texts(image: Image, theme: Theme, room: tuple[float, float]) -> list[CellText]:
    """The numbers to write on an image, given the size of one cell in heights of the type."""
    if not image.written or room[0] < 2.2 or room[1] < 1.1:
        return []
    (height, width), box = image.values.shape, image.box
    light = rgba(image, theme)[..., :3] @ _LUMA > 140
    return [
        CellText(
            box.left + (column + 0.5) * (box.right - box.left) / width,
            box.bottom + (row + 0.5) * (box.top - box.bottom) / height,
            _two_places(float(number)),
            "#000000" if light[row, column] else "#ffffff",
        )
        for (row, column), number in np.ndenumerate(image.numbers)
    ]


def _two_places(number: float) -> str:
    """And a third where two would make a near twin look like an exact one."""
    if 0.995 <= abs(number) < 1 - 1e-12:
        return f"{math.trunc(1000 * number) / 1000:.3f}".replace("-", "−")
    return f"{number:z.2f}".replace("-", "−")


def uncrowded(boxes: list[tuple[float, float, float, float]]) -> list[int]:
    """Which labels, each (x, y, width, height), overlap none that came before."""
    kept: list[int] = []
    for i, (x, y, w, h) in enumerate(boxes):
        others = (boxes[k] for k in kept)
        if not any(x < a + c and a < x + w and y < b + d and b < y + h for a, b, c, d in others):
            kept.append(i)
    return kept


def stroke(points: Points) -> float:
    """The width of the outline of a shape that is not filled."""
    return 2.0 if points.ink == "selected" or points.shape == "dash" else min(1.4, points.size / 4)


def square_left(x: Floats, side: Floats, width: float) -> Floats:
    """A square stands to the right of its stroke, or to the left near the plot's right edge."""
    return np.where(x > 0.85 * width, x - side, x)


def swatch_opacity(mark: Mark) -> float:
    """Stronger than a large area needs to be, and in the same order."""
    return 0.6 if isinstance(mark, Image) else min(1.7 * mark.opacity, 1.0)
