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
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen, QPixmap, QPolygonF

from regviz.base.arrays import Floats
from regviz.figures.core import pixels
from regviz.figures.core.description import (
    Area,
    Bars,
    Box,
    Dash,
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
# A long line whose segments average this many pixels is a scribble, not worth smoothing.
_SCRIBBLE = 40


@dataclass(frozen=True)
class Surface:
    """A rectangle of pixels showing a box of plot coordinates. `scale` enlarges every mark."""

    box: Box
    width: float
    height: float
    theme: Theme
    scale: float = 1.0

    def x(self, x: Floats) -> Floats:
        return _pixels(x, self.box.left, self.width / (self.box.right - self.box.left))

    def y(self, y: Floats) -> Floats:
        return _pixels(y, self.box.top, self.height / (self.box.bottom - self.box.top))

    def place_of(self, pixel: QPointF) -> tuple[float, float]:
        box = self.box
        return (
            box.left + pixel.x() / self.width * (box.right - box.left),
            box.top - pixel.y() / self.height * (box.top - box.bottom),
        )


def _pixels(values: Floats, origin: float, factor: float) -> Floats:
    reach = _HUGE / abs(factor)
    return np.asarray(
        (np.minimum(np.maximum(values, origin - reach), origin + reach) - origin) * factor
    )


def paint(painter: QPainter, marks: tuple[Mark, ...], surface: Surface) -> None:
    for mark in marks:
        if mark.clip is None:
            _paint(painter, mark, surface)
            continue
        (left, right), (bottom, top) = (
            surface.x(np.array(mark.clip[:2])),
            surface.y(np.array(mark.clip[2:])),
        )
        painter.save()
        painter.setClipRect(
            QRectF(left, top, right - left, bottom - top), Qt.ClipOperation.IntersectClip
        )
        _paint(painter, mark, surface)
        painter.restore()
    painter.setOpacity(1)


def _paint(painter: QPainter, mark: Mark, surface: Surface) -> None:
    colour = QColor(surface.theme.inks[mark.ink])
    painter.setOpacity(mark.opacity)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    match mark:
        case Line():
            _line(painter, mark, surface, colour)
        case Points():
            _points(painter, mark, surface)
        case Squares():
            _squares(painter, mark, surface, colour)
        case Bars():
            _bars(painter, mark, surface, colour)
        case Rule():
            _rule(painter, mark, surface, colour)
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
    result = QPen(colour, width, c=Qt.PenCapStyle.FlatCap)
    if pattern := pixels.DASHES[dash]:
        result.setDashPattern(pattern)
    return result


def draw_segments(painter: QPainter, segments: Floats) -> None:
    """Rows of (x0, y0, x1, y1). Qt strokes these a hundred times faster than one jagged path."""
    if len(segments):
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(len(segments))
        lines.ndarray()[:] = segments
        painter.drawLines(*lines.drawargs())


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


def stamp(painter: QPainter, mark: Points, theme: Theme, size: float, x: Floats, y: Floats) -> None:
    ratio = painter.device().devicePixelRatioF()
    fill = None if mark.ink == "selected" else theme.paper
    stroke = pixels.stroke(mark) * max(size / mark.size, 1)
    image = sprite(mark.shape, mark.filled, size, theme.inks[mark.ink], fill, stroke, ratio)
    fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
    fragments.resize(len(x))
    table, side = fragments.ndarray(), image.width()
    table[:, 0], table[:, 1] = _centred(x, ratio), _centred(y, ratio)
    table[:, 2:] = 0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    first, count = fragments.drawargs()
    painter.drawPixmapFragments(first, count, image)


def _centred(position: Floats, ratio: float) -> Floats:
    """On the middle of a device pixel, where a sprite is sharp and a stem meets its head."""
    return np.asarray((np.floor(position * ratio) + 0.5) / ratio)


def _points(painter: QPainter, mark: Points, surface: Surface) -> None:
    x, y = surface.x(mark.x), surface.y(mark.y)
    # Qt clips the rest; only those that are undefined or very far away are dropped here.
    seen = np.hypot(x, y) < 2 * (surface.width + surface.height)
    if seen.any():
        stamp(painter, mark, surface.theme, mark.size * surface.scale, x[seen], y[seen])


def _line(painter: QPainter, mark: Line, surface: Surface, colour: QColor) -> None:
    segments = _clipped(surface.x(mark.x), surface.y(mark.y), surface)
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
        joined = np.ones((len(segments), 2), np.int32)
        joined[:-1, 1] = (segments[1:, :2] == segments[:-1, 2:]).all(axis=1)
        x, y = segments.reshape(-1, 2).T
        path = pg.arrayToQPath(x, y, connect=joined.ravel())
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


def _clipped(x: Floats, y: Floats, surface: Surface) -> Floats:
    """The parts of a line's segments that are in view (Liang and Barsky, 1984)."""
    segments = np.column_stack([x[:-1], y[:-1], x[1:], y[1:]])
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
    x = _centred(surface.x(mark.x), ratio)
    low, high = (
        np.clip(surface.y(y), -_MARGIN, surface.height + _MARGIN) for y in (mark.low, mark.high)
    )
    seen = np.isfinite(low + high) & (x > -_MARGIN) & (x < surface.width + _MARGIN)
    segments = np.column_stack([x, low, x, high])[seen]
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
    to_pixels = surface.x if mark.upright else surface.y
    at = float(
        _centred(to_pixels(np.array([mark.position])), painter.device().devicePixelRatioF())[0]
    )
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
    left, right = surface.x(np.array(mark.box[:2]))
    bottom, top = surface.y(np.array(mark.box[2:]))
    if right - left < 1e6 > bottom - top:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, mark.smooth)
        painter.drawImage(QRectF(left, top, right - left, bottom - top), image)
    line = painter.fontMetrics().height()
    cell = QRectF(0, 0, (right - left) / width, (bottom - top) / height)
    room = cell.width() / line, cell.height() / line
    for x, y, text, colour in pixels.cell_texts(mark, surface.theme, room):
        cell.moveCenter(QPointF(surface.x(np.array([x]))[0], surface.y(np.array([y]))[0]))
        painter.setPen(QColor(colour))
        painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text)


def _texts(painter: QPainter, mark: Texts, surface: Surface, colour: QColor) -> None:
    font, top = QFont(painter.font()), float(surface.y(np.array([mark.y]))[0])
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
        (text, float(x), float(y))
        for text, x, y in zip(mark.texts, surface.x(mark.x), surface.y(mark.y), strict=True)
        if 0 <= x <= surface.width and 0 <= y <= surface.height
    ]
    boxes: list[tuple[float, float, float, float]] = []
    for text, x, y in spots:
        width = metrics.horizontalAdvance(text) + 4
        boxes.append((min(x, surface.width - width), max(y - height, 0), width, 0.85 * height))
    painter.setPen(colour)
    backing = QColor(surface.theme.paper)
    backing.setAlphaF(0.8)
    for i in pixels.uncrowded(boxes):
        painter.fillRect(QRectF(*boxes[i]).translated(0, 0.1 * height), backing)
        painter.drawText(QPointF(boxes[i][0] + 2, boxes[i][1] + metrics.ascent()), spots[i][0])
