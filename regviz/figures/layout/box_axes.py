"""The floor, back walls and labelled axes of a camera's box, laid out for the room there is.

Lengths are in heights of the type.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regviz.base.arrays import Floats
from regviz.figures.core.axes import CHARACTER, Axis, shorten
from regviz.figures.core.camera import HALF_SIDES, Camera
from regviz.figures.core.description import Area, Line, Mark, Series, Texts
from regviz.figures.core.theme import Ink
from regviz.figures.layout.shapes import Rectangle
from regviz.figures.layout.words import overlaps

_SMALL = 0.88
_ABOVE, _BELOW = 0.9, 1.7
# The picture may be this much wider or taller than true, to use its room.
_MOST_STRETCH = 1.45
_SHORTEST_AXIS = 2.5


def into_box(axes: Sequence[Axis], *values: Floats) -> Floats:
    """Return the places of points, given their values along each of the three axes."""
    shares = [(v - axis.low) / (axis.high - axis.low) for axis, v in zip(axes, values, strict=True)]
    return np.asarray((2 * np.stack(shares, axis=-1) - 1) * HALF_SIDES)


def in_room(
    camera: Camera,
    axes: Sequence[Axis],
    marks: Sequence[Series | Area],
    width: float,
    height: float,
) -> list[Mark]:
    """Return the box with its axes, and in it the marks, which the camera has projected."""
    z = axes[2]
    digits = max((len(text) for _, text in z.ticks(z.low, z.high, 12, False).marks), default=1)
    left, right = _SMALL * CHARACTER * digits + 1.0, 1.5
    room = np.maximum([width - left - right, height - _ABOVE - _BELOW], 1.0)
    unit = room / 2 / camera.reach
    unit = np.minimum(unit, _MOST_STRETCH * unit.min())
    centre = np.array([(width + left - right) / 2, (height + _BELOW - _ABOVE) / 2])
    box = _Box(camera, axes, unit, centre)
    moved = (replace(m, x=centre[0] + unit[0] * m.x, y=centre[1] + unit[1] * m.y) for m in marks)
    return [*box.walls(), *moved, *box.words(width, height)]


class _Box:
    def __init__(self, camera: Camera, axes: Sequence[Axis], unit: Floats, centre: Floats) -> None:
        self._axes, self._centre = axes, centre
        self._edges = (camera.frame[:2] * unit[:, None] * HALF_SIDES).T
        """A row for each axis: the picture of half of an edge along it."""
        self._back = np.append(np.where(camera.frame[2, :2] > 0, -1.0, 1.0), -1.0)
        """The side of the box, −1 or 1 along each axis, that has a wall."""
        self._lengths = 2 * np.hypot(*self._edges.T)
        self._ticks = [self._ticks_along(k) for k in range(3)]

    def _ticks_along(self, k: int) -> list[tuple[float, str]]:
        axis, length = self._axes[k], float(self._lengths[k])
        if length < _SHORTEST_AXIS:
            return []
        marks = axis.ticks(axis.low, axis.high, 1.2 * length, across=k < 2).marks
        return [(2 * (at - axis.low) / (axis.high - axis.low) - 1, text) for at, text in marks]

    def _picture(self, corners: Floats) -> Floats:
        """Corners run from −1 to 1 along every axis."""
        return np.asarray(self._centre + corners @ self._edges)

    def walls(self) -> Iterator[Mark]:
        grid, outline = [np.empty((0, 3))], []
        for k in range(3):
            i, j = (other for other in range(3) if other != k)
            wall = np.full((6, 3), self._back[k])
            wall[:, i], wall[:, j] = (-1, 1, 1, -1, -1, np.nan), (-1, -1, 1, 1, -1, np.nan)
            outline.append(wall)
            yield Area(*self._picture(wall[:4]).T, ink="term", opacity=0.1 if k == 2 else 0.05)
            for along, across in ((i, j), (j, i)):
                for at, _ in self._ticks[along]:
                    grid.append(line := np.full((3, 3), self._back[k]))
                    line[:, along], line[:, across] = at, (-1, 1, np.nan)
        for lines, opacity in ((grid, 0.22), (outline, 0.55)):
            x, y = self._picture(np.vstack(lines)).T
            yield Line(x, y, 1.0, ink="term", opacity=opacity)

    def words(self, width: float, height: float) -> list[Mark]:
        """Titles come first, and a number that would cover other words is left out."""
        titles, numbers = [], []
        for k, axis in enumerate(self._axes):
            if not self._ticks[k]:
                continue
            middle, outward = self._labelled_edge(k)
            deepest = 0.0
            for at, text in self._ticks[k]:
                depth = _depth(text, _SMALL, outward)
                deepest = max(deepest, depth)
                numbers.append((middle + at * self._edges[k] + (0.3 + depth) * outward, text))
            name = shorten(axis.label, max(int(0.4 * width / CHARACTER), 4))
            if k == 2:
                titles.append((middle + self._edges[2] + (0.0, 1.0), name))
            else:
                distance = 0.6 + 2 * deepest + _depth(name, 1.0, outward)
                titles.append((middle + distance * outward, name))
        marks, boxes = list[Mark](), list[Rectangle]()
        for index, ((x, y), text) in enumerate([*titles, *numbers]):
            is_title = index < len(titles)
            scale = 1.0 if is_title else _SMALL
            half = scale * CHARACTER * len(text) / 2
            x, top = min(max(x, half), width - half), min(max(y + 0.55 * scale, 1.2), height)
            if overlaps(box := (x - half, top - scale, 2 * half + 0.2, scale), boxes):
                continue
            boxes.append(box)
            ink: Ink = "truth" if is_title else "muted"
            marks.append(Texts(np.array([x]), top, (text,), scale, ink=ink))
        return marks

    def _labelled_edge(self, k: int) -> tuple[Floats, Floats]:
        """Return the middle of the edge that has the numbers of an axis, and the way outward.

        It is a near edge of the floor, or the upright edge that is furthest to the left.
        """
        if k == 2:
            corner = np.append(np.where(self._edges[:2, 0] > 0, -1.0, 1.0), 0.0)
            return self._picture(corner), np.array([-1.0, 0.0])
        corner = np.array([0.0, 0.0, -1.0])
        corner[1 - k] = -self._back[1 - k]
        dx, dy = 2 * self._edges[k] / self._lengths[k]
        outward = np.array([dy, -dx])
        away = outward @ (corner[1 - k] * self._edges[1 - k] - 1e-6 * self._edges[2])
        return self._picture(corner), outward if away > 0 else -outward


def _depth(text: str, scale: float, outward: Floats) -> float:
    """Return how far a text reaches from its centre in a direction."""
    return float(scale * np.abs(outward) @ (CHARACTER * len(text) / 2, 0.5))
