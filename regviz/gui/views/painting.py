"""Each kind of mark, painted straight in pixels.

Mapping and clipping here, in float64, lets a curve that blows up to 1e30 draw truly and quickly.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
)

from regviz.base.arrays import Floats
from regviz.base.memo import lazy
from regviz.figures.core import pixels
from regviz.figures.core.description import (
    Area,
    Bars,
    Box,
    Dash,
    Facets,
    Heading,
    Image,
    Labels,
    Line,
    Mark,
    Points,
    Rule,
    Shape,
    Squares,
    Texts,
)
from regviz.figures.core.theme import Theme

_MARGIN = 12.0
_HUGE = 1e9
_OUT_OF_SIGHT, _FAR = 200.0, 30_000.0
# A long line whose segments average this many pixels is a scribble, not worth smoothing.
_SCRIBBLE = 40


class _Batch:
    """Room for a number of Qt's lines or fragments, used again by every call on the GUI thread."""

    def __init__(self, kind: type, fields: int) -> None:
        self._array = PrimitiveArray(kind, fields)
        self._array.resize(_BATCH)
        self.rows, self.first = self._array.ndarray(), self._array.drawargs()[0]


_BATCH = 4096
_LINES, _FRAGMENTS = _Batch(QLineF, 4), _Batch(QPainter.PixmapFragment, 10)


@dataclass(frozen=True)
class Surface:
    """A rectangle of pixels showing a box of plot coordinates. `scale` enlarges every mark."""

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
        """Both at once, as two rows."""
        return _pixels(np.array([x, y], float), *self._mapping)

    def pixel_of(self, x: float, y: float) -> tuple[float, float]:
        left, right, bottom, top = self.box
        across = (float(x) - left) * (self.width / (right - left))
        down = (float(y) - top) * (self.height / (bottom - top))
        return min(max(across, -_HUGE), _HUGE), min(max(down, -_HUGE), _HUGE)

    def place_of(self, pixel: QPointF) -> tuple[float, float]:
        box = self.box
        return (
            box.left + pixel.x() / self.width * (box.right - box.left),
            box.top - pixel.y() / self.height * (box.top - box.bottom),
        )


def _pixels(values: Floats, origin: Floats, factor: Floats, low: Floats, high: Floats) -> Floats:
    pixels: Floats = (np.minimum(np.maximum(values, low), high) - origin) * factor
    return pixels


def paint(painter: QPainter, marks: tuple[Mark, ...], surface: Surface) -> None:
    for mark in marks:
        if mark.clip is None:
            _paint(painter, mark, surface)
            continue
        painter.save()
        painter.setClipRect(_rect(mark.clip, surface), Qt.ClipOperation.IntersectClip)
        _paint(painter, mark, surface)
        painter.restore()
    painter.setOpacity(1)


def _rect(box: Box, surface: Surface) -> QRectF:
    left, top = surface.pixel_of(box.left, box.top)
    right, bottom = surface.pixel_of(box.right, box.bottom)
    return QRectF(left, top, right - left, bottom - top)


def _paint(painter: QPainter, mark: Mark, surface: Surface) -> None:
    painter.setOpacity(mark.opacity)
    if isinstance(mark, Points):
        _points(painter, mark, surface)
        return
    colour = QColor(surface.theme.inks[mark.ink])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    match mark:
        case Line():
            _line(painter, mark, surface, colour)
        case Squares():
            _squares(painter, mark, surface, colour)
        case Bars():
            _bars(painter, mark, surface, colour)
        case Rule():
            _rule(painter, mark, surface, colour)
        case Facets():
            _facets(painter, mark, surface)
        case Area():
            x, y = surface.x(mark.x), np.clip(surface.y(mark.y), -1e4, 1e4)
            known = np.isfinite(x + y)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.fillPath(pg.arrayToQPath(x[known], y[known]), colour)
        case Image():
            _image(painter, mark, surface)
        case Labels():
            _labels(painter, mark, surface, colour)
        case Texts():
            _texts(painter, mark, surface, colour)
        case Heading():
            _heading(painter, mark, surface, colour)


def pen(colour: QColor, width: float, dash: Dash = "solid") -> QPen:
    result = QPen(colour, width)
    result.setCapStyle(Qt.PenCapStyle.FlatCap)
    if pattern := pixels.DASHES[dash]:
        result.setDashPattern(pattern)
    return result


def draw_segments(painter: QPainter, segments: Floats) -> None:
    """Rows of (x0, y0, x1, y1). Qt strokes these a hundred times faster than one jagged path."""
    for start in range(0, len(segments), _BATCH):
        some = segments[start : start + _BATCH]
        _LINES.rows[: len(some)] = some
        painter.drawLines(_LINES.first, len(some))


@lru_cache(maxsize=256)
def sprite(
    shape: Shape,
    solid: bool,
    size: float,
    colour: str,
    fill: str | None,
    stroke: float,
    ratio: float,
) -> QPixmap:
    side = 2 * int((size * (1.25 if shape in pixels.CORNERS else 1) + stroke) * ratio / 2 + 1) + 1
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        painter.scale(ratio, ratio)
        r = size / 2
        painter.setPen(QPen(Qt.PenStyle.NoPen) if solid else pen(QColor(colour), stroke))
        if solid or fill:
            painter.setBrush(QColor(colour if solid else fill or colour))
        if corners := pixels.CORNERS.get(shape):
            painter.drawPolygon([QPointF(r * x, -r * y) for x, y in corners])
        elif shape == "cross":
            painter.drawLines([QLineF(-r, -r, r, r), QLineF(-r, r, r, -r)])
        elif shape == "dash":
            painter.drawLine(QLineF(-r, 0, r, 0))
        else:
            painter.drawEllipse(QPointF(), r, r)
    return pixmap


def stamp(painter: QPainter, mark: Points, theme: Theme, size: float, places: Floats) -> None:
    """At each column of `places`, which is a pixel."""
    ratio = painter.device().devicePixelRatioF()
    fill = None if mark.ink == "selected" else theme.paper
    stroke = pixels.stroke(mark) * max(size / mark.size, 1)
    image = sprite(mark.shape, mark.filled, size, theme.inks[mark.ink], fill, stroke, ratio)
    centres, side = _centred(places, ratio).T, image.width()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for start in range(0, len(centres), _BATCH):
        some = centres[start : start + _BATCH]
        table = _FRAGMENTS.rows[: len(some)]
        table[:, :2], table[:, 2:] = some, (0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1)
        painter.drawPixmapFragments(_FRAGMENTS.first, len(some), image)


def _centred(position: Floats, ratio: float) -> Floats:
    """On the middle of a device pixel, where a sprite is sharp and a stem meets its head."""
    return np.asarray((np.floor(position * ratio) + 0.5) / ratio)


def _points(painter: QPainter, mark: Points, surface: Surface) -> None:
    if len(mark.x):
        # Those that are undefined or very far away go out of sight, where Qt clips them.
        places = np.fmin(np.fmax(surface.places(mark.x, mark.y), -_OUT_OF_SIGHT), _FAR)
        stamp(painter, mark, surface.theme, mark.size * surface.scale, places)


def _line(painter: QPainter, mark: Line, surface: Surface, colour: QColor) -> None:
    if len(mark.x) < 2:
        return
    places = surface.places(mark.x, mark.y)
    (left, top), (right, bottom) = places.min(axis=1).tolist(), places.max(axis=1).tolist()
    is_whole = left >= -_MARGIN <= top and right <= surface.width + _MARGIN
    is_whole = is_whole and bottom <= surface.height + _MARGIN
    segments = np.concatenate([places[:, :-1], places[:, 1:]]).T
    if not is_whole:
        segments = _clipped(segments, surface)
    stroke = pen(colour, mark.width * surface.scale, mark.dash)
    # One path looks best and carries a dash pattern on, but its cost explodes as it zigzags.
    travel = np.abs(segments[:, 2:] - segments[:, :2]).sum()
    smooth = mark.width > 1 and travel < 2 * (surface.width + surface.height)
    device_width = stroke.widthF() * painter.device().devicePixelRatioF()
    if mark.dash == "solid" and not smooth:
        if stroke.widthF() > 1.5 and mark.opacity == 1:
            stroke.setCapStyle(Qt.PenCapStyle.RoundCap)
        elif mark.width <= 1 and len(segments) > 3000:
            stroke.setWidth(0)
        if travel > max(_SCRIBBLE * len(segments), 12 * (surface.width + surface.height)):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
        painter.setPen(stroke)
        draw_segments(painter, segments)
    elif len(segments):
        path = _path_through(places.T) if is_whole else _path_along(segments)
        if not 1 < device_width <= 2:
            painter.strokePath(path, stroke)
            return
        # Three hairlines side by side look the same, and Qt draws them several times faster.
        if pattern := pixels.DASHES[mark.dash]:
            stroke.setDashPattern([length * device_width for length in pattern])
        stroke.setWidth(1)
        r = (device_width - 1) / 2
        for dx, dy in ((-r, -0.6 * r), (r, -0.6 * r), (0, r)):
            painter.strokePath(path.translated(dx, dy), stroke)


def _path_through(places: Floats) -> QPainterPath:
    path, polygon = QPainterPath(), pg.functions.create_qpolygonf(len(places))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = places
    path.addPolygon(polygon)
    return path


def _path_along(segments: Floats) -> QPainterPath:
    joined = np.ones((len(segments), 2), np.int32)
    joined[:-1, 1] = (segments[1:, :2] == segments[:-1, 2:]).all(axis=1)
    x, y = segments.reshape(-1, 2).T
    path: QPainterPath = pg.arrayToQPath(x, y, connect=joined.ravel())
    return path


def _clipped(segments: Floats, surface: Surface) -> Floats:
    """The parts of a line's segments that are in view (Liang and Barsky, 1984)."""
    segments = segments[np.isfinite(segments).all(axis=1)]
    low, high = -_MARGIN, np.array([surface.width, surface.height]) + _MARGIN
    ends = segments.reshape(-1, 2)
    if ((ends >= low) & (ends <= high)).all():
        return segments
    start, step = segments[:, :2], segments[:, 2:] - segments[:, :2]
    safe = np.where(step == 0, 1e-12, step)
    a, b = (low - start) / safe, (high - start) / safe
    enter = np.maximum(np.minimum(a, b).max(axis=1, keepdims=True), 0)
    leave = np.minimum(np.maximum(a, b).min(axis=1, keepdims=True), 1)
    cut = np.hstack([start + enter * step, segments[:, 2:] - (1 - leave) * step])
    return np.asarray(cut[(enter < leave)[:, 0]])


def _facets(painter: QPainter, mark: Facets, surface: Surface) -> None:
    xs, ys = surface.x(mark.x).tolist(), surface.y(mark.y).tolist()
    fills, outlines = (part.tolist() for part in mark.colours(surface.theme))
    for x, y, fill, outline in zip(xs, ys, fills, outlines, strict=True):
        corners = QPolygonF(list(map(QPointF, x, y)))
        # A smooth outline hides the rough edge of the fill, which is several times quicker.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor.fromRgbF(*fill))
        painter.drawPolygon(corners)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor.fromRgbF(*outline))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPolygon(corners)


def _squares(painter: QPainter, mark: Squares, surface: Surface, colour: QColor) -> None:
    x = surface.x(mark.x)
    low, high = (np.clip(surface.y(y), -1e4, 1e4) for y in (mark.low, mark.high))
    side = np.abs(high - low)
    corners = np.column_stack(
        [pixels.square_left(x, side, surface.width), np.fmin(low, high), side]
    )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for left, top, length in corners[np.isfinite(corners).all(axis=1)].tolist():
        painter.fillRect(QRectF(left, top, length, length), colour)


def _bars(painter: QPainter, mark: Bars, surface: Surface, colour: QColor) -> None:
    ratio = painter.device().devicePixelRatioF()
    x, ends = _centred(surface.x(mark.x), ratio), surface.y(np.array([mark.low, mark.high]))
    low, high = np.minimum(np.maximum(ends, -_MARGIN), surface.height + _MARGIN)
    seen = np.isfinite(low + high) & (x > -_MARGIN) & (x < surface.width + _MARGIN)
    segments = np.array([x, low, x, high]).T[seen]
    if len(segments) > 2 * surface.width:
        # Many stems share each column of pixels, and their envelope looks the same.
        starts = np.flatnonzero(np.diff(segments[:, 0], prepend=-np.inf))
        ends = np.sort(segments[:, 1::2], axis=1)
        x = segments[starts, 0]
        top = np.minimum.reduceat(ends[:, 0], starts)
        bottom = np.maximum.reduceat(ends[:, 1], starts)
        segments = np.column_stack([x, top, x, bottom])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(segments) <= 40)
    painter.setPen(pen(colour, mark.width * surface.scale))
    draw_segments(painter, segments)


def _rule(painter: QPainter, mark: Rule, surface: Surface, colour: QColor) -> None:
    ratio = painter.device().devicePixelRatioF()
    at = (
        surface.pixel_of(mark.position, mark.position)[not mark.upright] * ratio // 1 + 0.5
    ) / ratio
    painter.setPen(pen(colour, mark.width * surface.scale, mark.dash))
    painter.drawLine(
        QLineF(at, 0, at, surface.height) if mark.upright else QLineF(0, at, surface.width, at)
    )
    if mark.handle:
        r = 6 * surface.scale
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        corners = [(-r, 0), (r, 0), (r, r), (0, 2 * r), (-r, r)]
        places = [(at + a, b) if mark.upright else (b, at + a) for a, b in corners]
        painter.drawPolygon(QPolygonF([QPointF(*place) for place in places]))


def _image(painter: QPainter, mark: Image, surface: Surface) -> None:
    data = pixels.rgba(mark, surface.theme)[::-1].tobytes()
    height, width = mark.values.shape
    image = QImage(data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
    rect = _rect(mark.box, surface)
    if rect.width() < 1e6 > rect.height():
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, mark.smooth)
        painter.drawImage(rect, image)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    line = painter.fontMetrics().height()
    cell = QRectF(0, 0, rect.width() / width, rect.height() / height)
    room = cell.width() / line, cell.height() / line
    for x, y, text, colour in pixels.cell_texts(mark, surface.theme, room):
        cell.moveCenter(QPointF(*surface.pixel_of(x, y)))
        painter.setPen(QColor(colour))
        painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text)


def _texts(painter: QPainter, mark: Texts, surface: Surface, colour: QColor) -> None:
    font, top = QFont(painter.font()), surface.pixel_of(0.0, mark.y)[1]
    font.setPointSizeF(mark.scale * font.pointSizeF())
    metrics = QFontMetricsF(font)
    for x, text in zip(surface.x(mark.x).tolist(), mark.texts, strict=True):
        width = metrics.horizontalAdvance(text)
        painter.save()
        painter.setFont(font)
        painter.setPen(colour)
        if mark.slanted:
            painter.translate(x, top + 4)
            painter.rotate(-45)
            painter.drawText(QPointF(-width, metrics.capHeight() / 2), text)
        else:
            left = max(min(x - width / 2, surface.width - width), 0)
            painter.drawText(QPointF(left, top + metrics.ascent()), text)
        painter.restore()


def _heading(painter: QPainter, mark: Heading, surface: Surface, colour: QColor) -> None:
    left, right = np.clip(surface.x(np.array([mark.left, mark.right])), 0, surface.width).tolist()
    painter.save()
    plain, y = painter.font(), 1.0
    for i, line in enumerate(mark.lines):
        font = QFont(plain)
        font.setBold(i == 0)
        metrics = QFontMetricsF(font)
        text = metrics.elidedText(line, Qt.TextElideMode.ElideRight, right - left - 4)
        # Part of a number would read as another number.
        text = re.sub(r"[−\d.,×⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+…$", "…", text)
        painter.setFont(font)
        painter.setPen(QColor(surface.theme.text) if i else colour)
        painter.drawText(
            QRectF(left, y, right - left, metrics.height()), Qt.AlignmentFlag.AlignCenter, text
        )
        y += metrics.height()
    painter.restore()


def _labels(painter: QPainter, mark: Labels, surface: Surface, colour: QColor) -> None:
    metrics = painter.fontMetrics()
    height = metrics.height()
    spots = [
        (text, x, y)
        for text, x, y in zip(mark.texts, *surface.places(mark.x, mark.y).tolist(), strict=True)
        if 0 <= x <= surface.width and 0 <= y <= surface.height
    ]
    boxes: list[tuple[float, float, float, float]] = []
    for text, x, y in spots:
        width = metrics.horizontalAdvance(text) + 4
        right, up = mark.corner(width, height)
        left = max(min(x + right, surface.width - width), 0)
        top = max(min(y - up, surface.height) - height, 0)
        boxes.append((left, top, width, 0.85 * height))
    painter.setPen(colour)
    backing = QColor(surface.theme.paper)
    backing.setAlphaF(0.88)
    for i in pixels.uncrowded(boxes):
        if mark.side is None or mark.backed:
            painter.fillRect(QRectF(*boxes[i]).translated(0, 0.1 * height), backing)
        painter.drawText(QPointF(boxes[i][0] + 2, boxes[i][1] + metrics.ascent()), spots[i][0])
