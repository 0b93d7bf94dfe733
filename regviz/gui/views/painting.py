"""The simple shapes of `figures.layout`, painted with Qt in the quickest way that looks right."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
)

from regviz.base.arrays import Floats
from regviz.figures.core.description import Mark
from regviz.figures.layout.marks import centre_on_pixels, shapes_of
from regviz.figures.layout.shapes import (
    Bitmap,
    Medium,
    Polygon,
    Rectangles,
    Shape,
    Strokes,
    Surface,
    Symbols,
    SymbolStyle,
    Words,
)
from regviz.gui.widgets.fast_painting import StaticTexts

_OUT_OF_SIGHT, _FAR = 200.0, 30_000.0
# Up to this many points, a loop is quicker than NumPy.
_FEW = 12
_colour = lru_cache(maxsize=256)(QColor)
_SMOOTH = QPainter.RenderHint.Antialiasing
_BATCH = 4096
# More separate strokes than this are not smoothed.
_MOST_SMOOTH = 40
# A long line whose segments average this many pixels is a scribble, not worth smoothing.
_SCRIBBLE = 40
# A thin line with more segments than this is one device pixel wide on every screen.
_CROWD = 3000
# In device pixels, the widest lines that three and four hairlines can stand for.
_WIDEST_OF_THREE, _WIDEST_OF_FOUR = 2.0, 2.5
_Shifts = tuple[tuple[float, float], ...]
_UNSHIFTED: _Shifts = ((0.0, 0.0),)


class _Batch:
    """Room for a number of Qt's lines or fragments, used again by every call on the GUI thread."""

    def __init__(self, kind: type, fields: int) -> None:
        self._array = PrimitiveArray(kind, fields)
        self._array.resize(_BATCH)
        self.rows, self.first = self._array.ndarray(), self._array.drawargs()[0]


_LINES, _FRAGMENTS = _Batch(QLineF, 4), _Batch(QPainter.PixmapFragment, 10)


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
                _draw_strokes(painter, shape, screen.ratio, surface)
            case Words():
                _write(painter, shape, screen)
            case Polygon():
                _fill(painter, shape)
            case Rectangles():
                painter.setRenderHint(_SMOOTH, False)
                colour = _colour(shape.fill)
                for rectangle in shape.rectangles:
                    painter.fillRect(QRectF(*rectangle), colour)
            case Bitmap():
                data, (height, width, _) = shape.rgba.tobytes(), shape.rgba.shape
                image = QImage(data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
                painter.setRenderHint(_SMOOTH, False)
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
        painter.setRenderHint(_SMOOTH)
        painter.translate(side / 2, side / 2)
        painter.scale(ratio, ratio)
        painter.setPen(_pen(outline, outline_width) if outline else QPen(Qt.PenStyle.NoPen))
        if fill:
            painter.setBrush(QColor(fill))
        for path in paths:
            draw = painter.drawPolygon if len(path) > 2 else painter.drawPolyline
            draw(_polygon(r * np.array(path)))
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
    painter.setRenderHint(_SMOOTH, False)
    for start in range(0, len(centres), _BATCH):
        some = centres[start : start + _BATCH]
        table = _FRAGMENTS.rows[: len(some)]
        table[:, :2], table[:, 2:] = some, (0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1)
        painter.drawPixmapFragments(_FRAGMENTS.first, len(some), image)


def _fill(painter: QPainter, shape: Polygon) -> None:
    corners = _polygon(shape.corners)
    # A smooth outline hides the rough edge of the fill, which is several times quicker.
    painter.setRenderHint(_SMOOTH, False)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_colour(shape.fill))
    painter.drawPolygon(corners)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if shape.outline:
        painter.setRenderHint(_SMOOTH)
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


@lru_cache(maxsize=256)
def _pen(colour: str, width: float, dashes: tuple[float, ...] = (), is_round: bool = False) -> QPen:
    """Return a pen that is shared, and so must not be changed. One of width 0 is a hairline."""
    result = QPen(_colour(colour), width)
    result.setCapStyle(Qt.PenCapStyle.RoundCap if is_round else Qt.PenCapStyle.FlatCap)
    if dashes:
        result.setDashPattern(dashes)
    return result


def _draw_segments(painter: QPainter, segments: Floats, shifts: _Shifts = _UNSHIFTED) -> None:
    """Draw rows of (x0, y0, x1, y1), once for each shift.

    Qt strokes these a hundred times faster than one jagged path.
    """
    for start in range(0, len(segments), _BATCH):
        some = segments[start : start + _BATCH]
        _LINES.rows[: len(some)] = some
        if shifts is _UNSHIFTED:
            painter.drawLines(_LINES.first, len(some))
            continue
        origin = painter.transform()
        for shift in shifts:
            painter.translate(*shift)
            painter.drawLines(_LINES.first, len(some))
            painter.setTransform(origin)


def _draw_strokes(
    painter: QPainter, strokes: Strokes, ratio: float, surface: Surface | None
) -> None:
    """Draw separate strokes, or a curve that runs over this surface."""
    segments, colour, width, dashes, is_curve, opacity = strokes
    stroke = _pen(colour, width, dashes)
    painter.setRenderHint(_SMOOTH, is_curve or len(segments) <= _MOST_SMOOTH)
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
        stroke = _pen(colour, 0)
    elif 1 < width * ratio <= widest and not is_scribble:
        shifts = _hairline_shifts(width, ratio)
        stroke = _pen(colour, 0, tuple(length * width * ratio for length in dashes))
        is_smooth = bool(dashes)
    if is_smooth:
        path = _path_along(segments)
        for shift in shifts:
            painter.strokePath(path.translated(*shift), stroke)
        return
    if is_scribble:
        painter.setRenderHint(_SMOOTH, False)
    elif stroke.widthF() > 1.5 and opacity == 1:
        stroke = _pen(colour, width, dashes, is_round=True)
    painter.setPen(stroke)
    _draw_segments(painter, segments, shifts)
    if len(shifts) > 1 and is_opaque and width * ratio >= 2:
        # A core that is not smoothed gives the line its full colour.
        painter.setRenderHint(_SMOOTH, False)
        _draw_segments(painter, segments)


def _hairline_shifts(width: float, ratio: float) -> _Shifts:
    """Return where hairlines look like one line of this width. Qt draws them far more quickly."""
    r = (width - 1 / ratio) / 2
    if width * ratio <= _WIDEST_OF_THREE:
        return (-r, -0.6 * r), (r, -0.6 * r), (0, r)
    r *= 0.8
    return (-r, -r), (r, -r), (-r, r), (r, r)


def _polygon(places: Floats) -> QPolygonF:
    """Return the polygon through these rows of (x, y)."""
    corners: QPolygonF = pg.functions.create_qpolygonf(len(places))
    pg.functions.ndarray_from_qpolygonf(corners)[:] = places
    return corners


def _path_along(segments: Floats) -> QPainterPath:
    is_apart = segments[1:, :2] != segments[:-1, 2:]
    if not is_apart.any():
        path = QPainterPath()
        path.addPolygon(_polygon(np.concatenate([segments[:1, :2], segments[:, 2:]])))
        return path
    joined = np.ones((len(segments), 2), np.int32)
    joined[:-1, 1] = ~is_apart.any(axis=1)
    x, y = segments.reshape(-1, 2).T
    return QPainterPath(pg.arrayToQPath(x, y, connect=joined.ravel()))
