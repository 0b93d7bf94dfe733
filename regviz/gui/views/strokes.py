"""Lines, stroked in the quickest way that looks right."""

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from regviz.base.arrays import Floats
from regviz.figures.layout.shapes import Strokes
from regviz.figures.layout.surface import Surface

SMOOTH = QPainter.RenderHint.Antialiasing
BATCH = 4096
# More separate strokes than this are not smoothed.
_MOST_SMOOTH = 40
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


def pen(colour: QColor, width: float, dashes: tuple[float, ...] = ()) -> QPen:
    result = QPen(colour, width)
    result.setCapStyle(_FLAT_CAP)
    if dashes:
        result.setDashPattern(dashes)
    return result


def _draw_segments(painter: QPainter, segments: Floats, shifts: _Shifts = _UNSHIFTED) -> None:
    """Draw rows of (x0, y0, x1, y1), once for each shift.

    Qt strokes these a hundred times faster than one jagged path.
    """
    for start in range(0, len(segments), BATCH):
        some = segments[start : start + BATCH]
        _LINES.rows[: len(some)] = some
        if shifts is _UNSHIFTED:
            painter.drawLines(_LINES.first, len(some))
            continue
        origin = painter.transform()
        for shift in shifts:
            painter.translate(*shift)
            painter.drawLines(_LINES.first, len(some))
            painter.setTransform(origin)


def draw_strokes(
    painter: QPainter, strokes: Strokes, colour: QColor, ratio: float, surface: Surface | None
) -> None:
    """Draw separate strokes, or a curve that runs over this surface."""
    segments, _, width, dashes, is_curve, opacity = strokes
    stroke = pen(colour, width, dashes)
    painter.setRenderHint(SMOOTH, is_curve or len(segments) <= _MOST_SMOOTH)
    if not is_curve or surface is None:
        painter.setPen(stroke)
        _draw_segments(painter, segments)
        return
    travel = np.abs(segments[:, 2:] - segments[:, :2]).sum()
    across, nominal = surface.width + surface.height, width / surface.scale
    # One path looks best and carries a dash pattern on, but its cost explodes as it zigzags.
    is_smooth = bool(dashes) or (nominal > 1 and travel < 2 * across)
    is_scribble = not is_smooth and travel > max(_SCRIBBLE * len(segments), 12 * across)
    shifts = _UNSHIFTED
    # Where hairlines overlap, a faint line would be too strong.
    is_opaque = opacity == 1 and not dashes
    widest = _WIDEST_OF_FOUR if is_opaque else _WIDEST_OF_THREE if is_smooth else 0
    if nominal <= 1 and len(segments) > _CROWD and not is_smooth:
        stroke.setWidth(0)
    elif 1 < width * ratio <= widest and not is_scribble:
        shifts = _hairline_shifts(width, ratio)
        stroke.setWidth(0)
        if dashes:
            stroke.setDashPattern([length * width * ratio for length in dashes])
        is_smooth = bool(dashes)
    if is_smooth:
        path = _path_along(segments)
        for shift in shifts:
            painter.strokePath(path.translated(*shift), stroke)
        return
    if is_scribble:
        painter.setRenderHint(SMOOTH, False)
    elif stroke.widthF() > 1.5 and opacity == 1:
        stroke.setCapStyle(Qt.PenCapStyle.RoundCap)
    painter.setPen(stroke)
    _draw_segments(painter, segments, shifts)
    if len(shifts) > 1 and is_opaque and width * ratio >= 2:
        # A core that is not smoothed gives the line its full colour.
        painter.setRenderHint(SMOOTH, False)
        _draw_segments(painter, segments)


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
