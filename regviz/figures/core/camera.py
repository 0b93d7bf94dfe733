"""A box in three dimensions, seen from far away, and what a surface in it hides.

The box runs from −1 to 1 along x and y, and from −HEIGHT to HEIGHT along z. The last axis of an
array of places holds x, y and z. A surface is a square grid of heights, with a row for each y.
"""

import math
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.memo import lazy

HEIGHT = 0.8
HALF_SIDES = np.array([1.0, 1.0, HEIGHT])
_DEGREES_PER_PIXEL = 0.5
_RAY_STEPS = 24
_ON_IT = 1e-7
# To the right, upward and towards the viewer.
_LAMP = np.array([-0.45, 0.75, 0.48])


def turned(angle: tuple[float, float], right: float, down: float) -> tuple[float, float]:
    """Return the angle after a drag of so many pixels. The near side follows the pointer."""
    azimuth, elevation = angle[0] - _DEGREES_PER_PIXEL * right, angle[1] + _DEGREES_PER_PIXEL * down
    return azimuth % 360, min(max(elevation, 0.0), 90.0)


@dataclass(frozen=True)
class Camera:
    """In degrees. At azimuth 0, x runs to the right; at elevation 90, the view is from above."""

    azimuth: float
    elevation: float

    @lazy
    def frame(self) -> Floats:
        """The rows point to the right, upward, and towards the viewer."""
        a, e = math.radians(self.azimuth), math.radians(self.elevation)
        right = np.array([math.cos(a), math.sin(a), 0.0])
        towards = np.array([math.sin(a) * math.cos(e), -math.cos(a) * math.cos(e), math.sin(e)])
        return np.array([right, np.cross(towards, right), towards])

    @property
    def reach(self) -> tuple[float, float]:
        """How far the box's picture extends from its centre, across and up, at any azimuth."""
        return math.sqrt(2), math.sqrt(2) * abs(self.frame[2, 2]) + HEIGHT * abs(self.frame[1, 2])

    def project(self, places: Floats) -> tuple[Floats, Floats]:
        return places @ self.frame[0], places @ self.frame[1]

    def hidden(self, places: Floats, heights: Floats) -> Mask:
        """Return whether the ray from each place to the viewer meets the surface in the box."""
        towards = self.frame[2]
        moves = np.abs(towards) > 1e-9
        exits = (np.sign(towards) * HALF_SIDES - places)[:, moves] / towards[moves]
        steps = np.outer(exits.min(axis=1), np.linspace(0, 1, _RAY_STEPS))
        x, y, z = (places[:, [k]] + steps * towards[k] for k in range(3))
        above = z - _interpolate(heights, x, y)
        # Rounding must not decide whether a place on the surface itself is hidden.
        return np.asarray((above > _ON_IT).any(axis=1) & (above < -_ON_IT).any(axis=1))

    def facets(self, heights: Floats) -> tuple[Floats, Floats]:
        """Return the corners of each cell in the box, the farthest first, and its shade."""
        side = np.linspace(-1, 1, len(heights))
        nodes = np.stack([*np.meshgrid(side, side), heights], axis=2)
        corners = nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]
        cells = np.stack(corners, axis=2).reshape(-1, 4, 3)
        z = cells[..., 2]
        cells = cells[(z.max(axis=1) > -HEIGHT) & (z.min(axis=1) < HEIGHT)]
        # A cell of a height field can hide only cells that are further away along the floor.
        cells = cells[np.argsort(cells[:, 0, :2] @ self.frame[2, :2], kind="stable")]
        normals = np.cross(cells[:, 2] - cells[:, 0], cells[:, 3] - cells[:, 1]) @ self.frame.T
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        shades = 0.2 + 0.4 * (1 - np.abs(normals @ _LAMP)) + 0.15 * (normals[:, 2] < 0)
        return _cut_to_box(cells), shades


def _interpolate(heights: Floats, x: Floats, y: Floats) -> Floats:
    last = len(heights) - 1
    across, up = (np.clip((at + 1) * (last / 2), 0, last - 1e-9) for at in (x, y))
    column, row = across.astype(np.intp), up.astype(np.intp)
    s, t, first = across - column, up - row, row * len(heights) + column
    a, b, c, d = (heights.take(first + offset) for offset in (0, 1, last + 1, last + 2))
    return np.asarray((a + s * (b - a)) * (1 - t) + (c + s * (d - c)) * t)


def _cut_to_box(cells: Floats) -> Floats:
    """Return the part of each polygon that lies between the floor and the top."""
    if (np.abs(cells[..., 2]) <= HEIGHT).all():
        return cells
    step = np.roll(cells, -1, axis=1) - cells
    rise = np.where(step[..., 2] == 0, 1e-12, step[..., 2])
    floor, top = (-HEIGHT - cells[..., 2]) / rise, (HEIGHT - cells[..., 2]) / rise
    enter, leave = np.maximum(np.minimum(floor, top), 0), np.minimum(np.maximum(floor, top), 1)
    ends = cells[:, :, None] + np.stack([enter, leave], axis=2)[..., None] * step[:, :, None]
    # An edge that is wholly outside repeats the point where the edge before it left the box.
    outside = enter > leave
    for edge in (0, 1, 2, 3, 0, 1):
        ends[outside[:, edge], edge] = ends[outside[:, edge], edge - 1, 1:]
    return np.asarray(ends).reshape(-1, 8, 3)
