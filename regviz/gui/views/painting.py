"""Each kind of mark, painted straight in pixels."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
)

from regviz.base.arrays import Floats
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
    Shape,
    Squares,
    Texts,
)
from regviz.figures.core.theme import Theme
from regviz.gui.views.lettering import draw_heading, draw_labels, draw_texts
from regviz.gui.views.strokes import (
    BATCH,
    MARGIN,
    SMOOTH,
    Batch,
    draw_line,
    draw_segments,
    pen,
    polygon,
)
from regviz.gui.views.surface import Surface

_OUT_OF_SIGHT, _FAR = 200.0, 30_000.0
# Up to this many points, a loop is quicker than NumPy.
_FEW = 12
_FRAGMENTS = Batch(QPainter.PixmapFragment, 10)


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
    painter.setRenderHint(SMOOTH)
    match mark:
        case Line():
            draw_line(painter, mark, surface, colour)
        case Squares():
            _squares(painter, mark, surface, colour)
        case Bars():
            _bars(painter, mark, surface, colour)
        case Rule():
            _rule(painter, mark, surface, colour)
        case Facets():
            _facets(painter, mark, surface)
        case Area():
            _area(painter, mark, surface, colour)
        case Image():
            _image(painter, mark, surface)
        case Labels():
            draw_labels(painter, mark, surface, colour)
        case Texts():
            draw_texts(painter, mark, surface, colour)
        case Heading():
            draw_heading(painter, mark, surface, colour)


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
        painter.setRenderHint(SMOOTH)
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
    pixmap.setDevicePixelRatio(ratio)
    return pixmap


def _sprite_of(painter: QPainter, mark: Points, theme: Theme, size: float) -> QPixmap:
    fill = None if mark.ink == "selected" else theme.paper
    stroke = pixels.stroke(mark) * max(size / mark.size, 1)
    ratio = painter.device().devicePixelRatioF()
    return sprite(mark.shape, mark.filled, size, theme.inks[mark.ink], fill, stroke, ratio)


def stamp(
    painter: QPainter,
    mark: Points,
    theme: Theme,
    size: float,
    places: Iterable[tuple[float, float]],
) -> None:
    """Draw the mark's shape at each of a few pixels."""
    image = _sprite_of(painter, mark, theme, size)
    ratio, half = image.devicePixelRatio(), image.width() // 2
    for x, y in places:
        if -_OUT_OF_SIGHT < x < _FAR and -_OUT_OF_SIGHT < y < _FAR:
            corner = QPointF((x * ratio // 1 - half) / ratio, (y * ratio // 1 - half) / ratio)
            painter.drawPixmap(corner, image)


def _stamp_many(painter: QPainter, image: QPixmap, places: Floats) -> None:
    ratio = image.devicePixelRatio()
    centres, side = _centred(places, ratio).T, image.width()
    painter.setRenderHint(SMOOTH, False)
    for start in range(0, len(centres), BATCH):
        some = centres[start : start + BATCH]
        table = _FRAGMENTS.rows[: len(some)]
        table[:, :2], table[:, 2:] = some, (0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1)
        painter.drawPixmapFragments(_FRAGMENTS.first, len(some), image)


def _centred(position: Floats, ratio: float) -> Floats:
    """On the middle of a device pixel, where a sprite is sharp and a stem meets its head."""
    return np.asarray((np.floor(position * ratio) + 0.5) / ratio)


def _points(painter: QPainter, mark: Points, surface: Surface) -> None:
    size = mark.size * surface.scale
    if len(mark.x) > _FEW:
        # Those that are undefined or very far away go out of sight, where Qt clips them.
        places = np.fmin(np.fmax(surface.places(mark.x, mark.y), -_OUT_OF_SIGHT), _FAR)
        _stamp_many(painter, _sprite_of(painter, mark, surface.theme, size), places)
    elif len(mark.x):
        stamp(painter, mark, surface.theme, size, map(surface.pixel_of, mark.x, mark.y))


def _area(painter: QPainter, mark: Area, surface: Surface, colour: QColor) -> None:
    places = surface.places(mark.x, mark.y)
    places[1] = np.minimum(np.maximum(places[1], -1e4), 1e4)
    path = QPainterPath()
    path.addPolygon(polygon(places.T[~np.isnan(places[0] + places[1])]))
    painter.setRenderHint(SMOOTH, False)
    painter.fillPath(path, colour)


def _facets(painter: QPainter, mark: Facets, surface: Surface) -> None:
    xs, ys = surface.x(mark.x).tolist(), surface.y(mark.y).tolist()
    fills, outlines = (part.tolist() for part in mark.colours(surface.theme))
    for x, y, fill, outline in zip(xs, ys, fills, outlines, strict=True):
        corners = QPolygonF(list(map(QPointF, x, y)))
        # A smooth outline hides the rough edge of the fill, which is several times quicker.
        painter.setRenderHint(SMOOTH, False)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor.fromRgbF(*fill))
        painter.drawPolygon(corners)
        painter.setRenderHint(SMOOTH)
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
    painter.setRenderHint(SMOOTH, False)
    for left, top, length in corners[np.isfinite(corners).all(axis=1)].tolist():
        painter.fillRect(QRectF(left, top, length, length), colour)


def _bars(painter: QPainter, mark: Bars, surface: Surface, colour: QColor) -> None:
    ratio = painter.device().devicePixelRatioF()
    x, ends = _centred(surface.x(mark.x), ratio), surface.y(np.array([mark.low, mark.high]))
    low, high = np.minimum(np.maximum(ends, -MARGIN), surface.height + MARGIN)
    seen = np.isfinite(low + high) & (x > -MARGIN) & (x < surface.width + MARGIN)
    segments = np.array([x, low, x, high]).T[seen]
    if len(segments) > 2 * surface.width:
        # Many stems share each column of pixels, and their envelope looks the same.
        starts = np.flatnonzero(np.diff(segments[:, 0], prepend=-np.inf))
        ends = np.sort(segments[:, 1::2], axis=1)
        x = segments[starts, 0]
        top = np.minimum.reduceat(ends[:, 0], starts)
        bottom = np.maximum.reduceat(ends[:, 1], starts)
        segments = np.column_stack([x, top, x, bottom])
    painter.setRenderHint(SMOOTH, len(segments) <= 40)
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
        painter.setRenderHint(SMOOTH, False)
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
