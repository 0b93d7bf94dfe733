"""Lines, stroked in the quickest way that looks right."""

import math

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
)

from regviz.base.arrays import Floats
from regviz.figures.core import pixels
from regviz.figures.core.description import (
    Dash,
    Line,
)
from regviz.gui.views.surface import Surface

SMOOTH = QPainter.RenderHint.Antialiasing
MARGIN = 12.0
BATCH = 4096
# A line that leaves the view by less than this many pixels is left for Qt to clip.
_NEAR = 100.0
# A long line whose segments average this many pixels is a scribble, not worth smoothing.
_SCRIBBLE = 40
# A thin line with more segments than this is one device pixel wide on every screen.
_CROWD = 3000
_FLAT_CAP = Qt.PenCapStyle.FlatCap
# In device pixels, the widest lines that three and four hairlines can stand for.
_WIDEST_OF_THREE, _WIDEST_OF_FOUR = 2.0, 2.5
_Shifts = tuple[tuple[float, float], ...]
_UNSHIFTED: _Shifts = ((0.0, 0.0),)


class Batch:
    """Room for a number of Qt's lines or fragments, used again by every call on the GUI thread."""

    def __init__(self, kind: type, fields: int) -> None:
        self._array = PrimitiveArray(kind, fields)
        self._array.resize(BATCH)
        self.rows, self.first = self._array.ndarray(), self._array.drawargs()[0]


_LINES = Batch(QLineF, 4)


def pen(colour: QColor, width: float, dash: Dash = "solid") -> QPen:
    result = QPen(colour, width)
    result.setCapStyle(_FLAT_CAP)
    if pattern := pixels.DASHES[dash]:
        result.setDashPattern(pattern)
    return result


def draw_segments(painter: QPainter, segments: Floats, shifts: _Shifts = _UNSHIFTED) -> None:
    """Draw rows of (x0, y0, x1, y1), once for each shift.

    Qt strokes these a hundred times faster than one jagged path.
    """
    origin = painter.transform()
    for start in range(0, len(segments), BATCH):
        some = segments[start : start + BATCH]
        _LINES.rows[: len(some)] = some
        for shift in shifts:
            painter.translate(*shift)
            painter.drawLines(_LINES.first, len(some))
            painter.setTransform(origin)


def draw_line(painter: QPainter, mark: Line, surface: Surface, colour: QColor) -> None:
    if len(mark.x) < 2:
        return
    places = surface.places(mark.x, mark.y)
    # Where Qt clips a dashed line, the dashes depend on the device that it is painted on.
    segments = _in_view(places, surface, _NEAR if mark.dash == "solid" else 0.0)
    if not len(segments):
        return
    width, ratio = mark.width * surface.scale, painter.device().devicePixelRatioF()
    stroke = pen(colour, width, mark.dash)
    travel, across = np.abs(segments[:, 2:] - segments[:, :2]).sum(), surface.width + surface.height
    # One path looks best and carries a dash pattern on, but its cost explodes as it zigzags.
    is_smooth = mark.dash != "solid" or (mark.width > 1 and travel < 2 * across)
    is_scribble = not is_smooth and travel > max(_SCRIBBLE * len(segments), 12 * across)
    shifts = _UNSHIFTED
    # Where hairlines overlap, a faint line would be too strong.
    is_opaque = mark.opacity == 1 and mark.dash == "solid"
    widest = _WIDEST_OF_FOUR if is_opaque else _WIDEST_OF_THREE if is_smooth else 0
    if mark.width <= 1 and len(segments) > _CROWD and not is_smooth:
        stroke.setWidth(0)
    elif 1 < width * ratio <= widest and not is_scribble:
        shifts = _hairline_shifts(width, ratio)
        stroke.setWidth(0)
        if pattern := pixels.DASHES[mark.dash]:
            stroke.setDashPattern([length * width * ratio for length in pattern])
        is_smooth = bool(pattern)
    if is_smooth:
        path = _path_along(segments)
        for shift in shifts:
            painter.strokePath(path.translated(*shift), stroke)
        return
    if is_scribble:
        painter.setRenderHint(SMOOTH, False)
    elif stroke.widthF() > 1.5 and mark.opacity == 1:
        stroke.setCapStyle(Qt.PenCapStyle.RoundCap)
    painter.setPen(stroke)
    draw_segments(painter, segments, shifts)
    if len(shifts) > 1 and is_opaque and width * ratio >= 2:
        # A core that is not smoothed gives the line its full colour.
        painter.setRenderHint(SMOOTH, False)
        draw_segments(painter, segments)


def _hairline_shifts(width: float, ratio: float) -> _Shifts:
    """Return where hairlines look like one line of this width. Qt draws them far more quickly."""
    r = (width - 1 / ratio) / 2
    if width * ratio <= _WIDEST_OF_THREE:
        return (-r, -0.6 * r), (r, -0.6 * r), (0, r)
    r *= 0.8
    return (-r, -r), (r, -r), (-r, r), (r, r)


def polygon(places: Floats) -> QPolygonF:
    """Return the polygon through these rows of (x, y)."""
    corners: QPolygonF = pg.functions.create_qpolygonf(len(places))
    pg.functions.ndarray_from_qpolygonf(corners)[:] = places
    return corners


def _path_along(segments: Floats) -> QPainterPath:
    is_apart = segments[1:, :2] != segments[:-1, 2:]
    if not is_apart.any():
        path = QPainterPath()
        path.addPolygon(polygon(np.concatenate([segments[:1, :2], segments[:, 2:]])))
        return path
    joined = np.ones((len(segments), 2), np.int32)
    joined[:-1, 1] = ~is_apart.any(axis=1)
    x, y = segments.reshape(-1, 2).T
    return QPainterPath(pg.arrayToQPath(x, y, connect=joined.ravel()))


def _in_view(places: Floats, surface: Surface, margin: float) -> Floats:
    """Return the segments of a line, without its gaps and without what is past the margin."""
    segments = np.concatenate([places[:, :-1], places[:, 1:]])
    right, bottom = places.max(axis=1).tolist()
    if math.isnan(right + bottom):
        segments = segments[:, ~np.isnan(segments.sum(axis=0))]
        right, bottom = np.fmax.reduce(places, axis=1).tolist()
    is_near = right <= surface.width + margin and bottom <= surface.height + margin
    if is_near and segments.min(initial=0.0) >= -margin:
        return segments.T
    return _clipped(segments.T, surface, min(margin, MARGIN))


def _clipped(segments: Floats, surface: Surface, margin: float) -> Floats:
    """Return the parts of the segments that are in view (Liang and Barsky, 1984)."""
    low, high = -margin, np.array([surface.width, surface.height]) + margin
    start, step = segments[:, :2], segments[:, 2:] - segments[:, :2]
    safe = np.where(step == 0, 1e-12, step)
    a, b = (low - start) / safe, (high - start) / safe
    enter = np.maximum(np.minimum(a, b).max(axis=1, keepdims=True), 0)
    leave = np.minimum(np.maximum(a, b).min(axis=1, keepdims=True), 1)
    cut = np.hstack([start + enter * step, segments[:, 2:] - (1 - leave) * step])
    return np.asarray(cut[(enter < leave)[:, 0]])
