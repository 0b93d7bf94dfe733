"""The simple shapes of `figures.layout`, painted with Qt."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPen, QPixmap

from regviz.figures.core.description import Mark
from regviz.figures.layout.marks import centre_on_pixels, shapes_of
from regviz.figures.layout.shapes import (
    Bitmap,
    Medium,
    Polygon,
    Rectangles,
    Shape,
    Strokes,
    Symbols,
    SymbolStyle,
    Words,
)
from regviz.figures.layout.surface import Surface
from regviz.gui.views.strokes import BATCH, SMOOTH, Batch, draw_strokes, pen, polygon
from regviz.gui.widgets.fast_painting import StaticTexts

_OUT_OF_SIGHT, _FAR = 200.0, 30_000.0
# Up to this many points, a loop is quicker than NumPy.
_FEW = 12
_FRAGMENTS = Batch(QPainter.PixmapFragment, 10)
_colour = lru_cache(maxsize=256)(QColor)


class Screen(Medium):
    """One font on one screen. `screen_of` keeps them, with the words that they have set."""

    def __init__(self, font: QFont, ratio: float) -> None:
        metrics = QFontMetrics(font)
        self._font, self.ratio = QFont(font), ratio
        self.line, self.ascent = metrics.height(), metrics.ascent()
        self.face = lru_cache(maxsize=32)(self._make_face)

    def measure(self, text: str, scale: float = 1.0, bold: bool = False) -> float:
        return self.face(scale, bold)(text)[1]

    def _make_face(self, scale: float, bold: bool) -> StaticTexts:
        font = QFont(self._font)
        font.setPointSizeF(scale * font.pointSizeF())
        font.setBold(bold)
        return StaticTexts(font)


screen_of = lru_cache(maxsize=16)(Screen)


def paint_marks(painter: QPainter, marks: Iterable[Mark], surface: Surface, screen: Screen) -> None:
    for mark in marks:
        if mark.clip is not None:
            painter.save()
            clip = QRectF(*surface.rectangle(mark.clip))
            painter.setClipRect(clip, Qt.ClipOperation.IntersectClip)
        paint_shapes(painter, shapes_of(mark, surface, screen), screen, surface)
        if mark.clip is not None:
            painter.restore()
    painter.setOpacity(1)


def paint_shapes(
    painter: QPainter, shapes: Iterable[Shape], screen: Screen, surface: Surface | None = None
) -> None:
    for shape in shapes:
        painter.setOpacity(shape.opacity)
        match shape:
            case Symbols():
                _stamp(painter, shape, screen.ratio)
            case Strokes():
                draw_strokes(painter, shape, _colour(shape.colour), screen.ratio, surface)
            case Words():
                _write(painter, shape, screen)
            case Polygon():
                _fill(painter, shape)
            case Rectangles():
                painter.setRenderHint(SMOOTH, False)
                colour = _colour(shape.fill)
                for rectangle in shape.rectangles:
                    painter.fillRect(QRectF(*rectangle), colour)
            case Bitmap():
                data, (height, width, _) = shape.rgba.tobytes(), shape.rgba.shape
                image = QImage(data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
                painter.setRenderHint(SMOOTH, False)
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shape.smooth)
                painter.drawImage(QRectF(*shape.rectangle), image)
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)


@lru_cache(maxsize=256)
def _sprite(symbol: SymbolStyle, ratio: float) -> QPixmap:
    paths, size, fill, outline, outline_width = symbol
    side = 2 * int((size * (1.25 if paths else 1) + outline_width) * ratio / 2 + 1) + 1
    pixmap, r = QPixmap(side, side), size / 2
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(SMOOTH)
        painter.translate(side / 2, side / 2)
        painter.scale(ratio, ratio)
        painter.setPen(pen(QColor(outline), outline_width) if outline else QPen(Qt.PenStyle.NoPen))
        if fill:
            painter.setBrush(QColor(fill))
        for path in paths:
            draw = painter.drawPolygon if len(path) > 2 else painter.drawPolyline
            draw(polygon(r * np.array(path)))
        if not paths:
            painter.drawEllipse(QPointF(), r, r)
    pixmap.setDevicePixelRatio(ratio)
    return pixmap


def _stamp(painter: QPainter, symbols: Symbols, ratio: float) -> None:
    image = _sprite(symbols.symbol, ratio)
    side = image.width()
    if symbols.places.shape[1] <= _FEW:
        half = side // 2
        for x, y in symbols.places.T.tolist():
            if -_OUT_OF_SIGHT < x < _FAR and -_OUT_OF_SIGHT < y < _FAR:
                corner = QPointF((x * ratio // 1 - half) / ratio, (y * ratio // 1 - half) / ratio)
                painter.drawPixmap(corner, image)
        return
    # Those that are undefined or very far away go out of sight, where Qt clips them.
    centres = centre_on_pixels(np.fmin(np.fmax(symbols.places, -_OUT_OF_SIGHT), _FAR), ratio).T
    painter.setRenderHint(SMOOTH, False)
    for start in range(0, len(centres), BATCH):
        some = centres[start : start + BATCH]
        table = _FRAGMENTS.rows[: len(some)]
        table[:, :2], table[:, 2:] = some, (0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1)
        painter.drawPixmapFragments(_FRAGMENTS.first, len(some), image)


def _fill(painter: QPainter, shape: Polygon) -> None:
    corners = polygon(shape.corners)
    # A smooth outline hides the rough edge of the fill, which is several times quicker.
    painter.setRenderHint(SMOOTH, False)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_colour(shape.fill))
    painter.drawPolygon(corners)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if shape.outline:
        painter.setRenderHint(SMOOTH)
        painter.setPen(_colour(shape.outline))
        painter.drawPolygon(corners)


def _write(painter: QPainter, words: Words, screen: Screen) -> None:
    face = screen.face(words.scale, words.bold)
    ascent = face.metrics.ascent()
    painter.setFont(face.font)
    painter.setPen(_colour(words.colour))
    for line, x, y in words.lines:
        text, width = face(line)
        if words.angle:
            painter.save()
            painter.translate(round(x), round(y))
            painter.rotate(-words.angle)
            painter.drawStaticText(QPointF(-round(words.align * width), -ascent), text)
            painter.restore()
        else:
            painter.drawStaticText(QPointF(x - words.align * width, y - ascent), text)
