"""Each kind of mark, as the simple shapes that a renderer paints."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats
from regviz.figures.core.description import (
    Area,
    Bars,
    Facets,
    Heading,
    Image,
    Labels,
    Line,
    Mark,
    Points,
    Rule,
    Squares,
    Texts,
)
from regviz.figures.core.theme import Theme
from regviz.figures.layout.shapes import (
    Bitmap,
    Medium,
    Paths,
    Polygon,
    Rectangles,
    Shape,
    Strokes,
    Surface,
    Symbols,
    SymbolStyle,
    Words,
)
from regviz.figures.layout.words import heading_shapes, label_shapes, text_shapes

DASHES = {"solid": (), "dashed": (4.5, 2.5), "dotted": (1.0, 2.0)}
# In radii of a circle that looks as large.
_PATHS: dict[str, Paths] = {
    "diamond": (((1.2, 0.0), (0.0, 1.2), (-1.2, 0.0), (0.0, -1.2)),),
    "square": (((0.88, 0.88), (-0.88, 0.88), (-0.88, -0.88), (0.88, -0.88)),),
    "triangle": (((0.0, -1.25), (-1.18, 0.8), (1.18, 0.8)),),
    "wedge": (((0.0, 1.25), (1.18, -0.8), (-1.18, -0.8)),),
    "cross": (((-1.0, -1.0), (1.0, 1.0)), ((-1.0, 1.0), (1.0, -1.0))),
    "dash": (((-1.0, 0.0), (1.0, 0.0)),),
}
_HANDLE = 5.5 * np.array([(-1, 0), (1, 0), (1, 1.05), (0, 2.05), (-1, 1.05)])
_LUMA = np.array([0.299, 0.587, 0.114])
# Strokes are cut this far outside the view. The renderer clips a line that stays near it.
_MARGIN, _NEAR = 12.0, 100.0
# Painters and viewers mishandle corners that are much farther out of view than this.
_FAR = 1e4


def shapes_of(mark: Mark, surface: Surface, medium: Medium) -> Sequence[Shape]:
    """Return a mark's shapes. The renderer clips them to the surface and to `mark.clip`."""
    colour, opacity = surface.theme.inks[mark.ink], mark.opacity
    match mark:
        case Points():
            symbol = symbol_of(mark, surface.theme, mark.size * surface.scale)
            return [Symbols(surface.places(mark.x, mark.y), symbol, opacity)] if len(mark.x) else []
        case Line():
            width, segments = mark.width * surface.scale, _line_segments(mark, surface)
            curve = Strokes(segments, colour, width, DASHES[mark.dash], True, opacity)
            return [curve] if len(segments) else []
        case Squares():
            return [_squares(mark, surface)]
        case Bars():
            segments = _bar_segments(mark, surface, medium)
            return [Strokes(segments, colour, mark.width * surface.scale, opacity=opacity)]
        case Rule():
            return _rule(mark, surface, medium)
        case Facets():
            return _facets(mark, surface)
        case Area():
            places = surface.places(mark.x, mark.y)
            places[1] = np.minimum(np.maximum(places[1], -_FAR), surface.height + _FAR)
            corners = places.T[~np.isnan(places[0] + places[1])]
            return [Polygon(corners, colour, opacity=opacity)] if len(corners) else []
        case Image():
            return _image(mark, surface, medium)
        case Labels():
            return label_shapes(mark, surface, medium)
        case Texts():
            return text_shapes(mark, surface, medium)
    assert isinstance(mark, Heading)
    return heading_shapes(mark, surface, medium)


def symbol_of(mark: Points, theme: Theme, size: float) -> SymbolStyle:
    paths, colour = _PATHS.get(mark.shape, ()), theme.inks[mark.ink]
    if mark.filled:
        return SymbolStyle(paths, size, colour, None, 0.0)
    width = 2.0 if mark.ink == "selected" or mark.shape == "dash" else min(1.4, mark.size / 4)
    fill = None if mark.ink == "selected" else theme.paper
    return SymbolStyle(paths, size, fill, colour, width * max(size / mark.size, 1))


def shade(values: Floats, image: Image, theme: Theme) -> NDArray[np.uint8]:
    """Return the RGBA of values from 0 to 1. One ink varies in opacity; a scale is opaque."""
    scales = {"ramp": theme.ramp, "diverging": theme.diverging, "ink": (theme.inks[image.ink],) * 2}
    stops, shades = _channels(scales[image.colours]), np.linspace(0, 1, 256)
    table = np.zeros((257, 4), np.uint8)
    for channel in range(3):
        table[:-1, channel] = np.interp(shades, np.linspace(0, 1, len(stops)), stops[:, channel])
    table[:-1, 3] = 255 * shades if image.colours == "ink" else 255
    return table[np.nan_to_num(np.clip(values, 0, 1) * 255, nan=256).astype(np.intp)]


def centre_on_pixels(positions: Floats, ratio: float) -> Floats:
    """Return the middles of device pixels, where a symbol is sharp and a stem meets its head."""
    return np.asarray((np.floor(positions * ratio) + 0.5) / ratio)


def _channels(colours: Sequence[str]) -> Floats:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], float)


def _line_segments(mark: Line, surface: Surface) -> Floats:
    """Return the segments of a line, without its gaps and without what is far out of view."""
    if len(mark.x) < 2:
        return np.empty((0, 4))
    places = surface.places(mark.x, mark.y)
    segments = np.concatenate([places[:, :-1], places[:, 1:]])
    right, bottom = places.max(axis=1).tolist()
    if math.isnan(right + bottom):
        segments = segments[:, ~np.isnan(segments.sum(axis=0))]
        right, bottom = np.fmax.reduce(places, axis=1).tolist()
    # Where a renderer clips a dashed line, the dashes depend on the device that it is painted on.
    margin = _NEAR if mark.dash == "solid" else 0.0
    is_near = right <= surface.width + margin and bottom <= surface.height + margin
    if is_near and segments.min(initial=0.0) >= -margin:
        return segments.T
    return _clip(segments.T, surface, min(margin, _MARGIN))


def _clip(segments: Floats, surface: Surface, margin: float) -> Floats:
    """Return the parts of the segments that are in view (Liang and Barsky, 1984)."""
    low, high = -margin, np.array([surface.width, surface.height]) + margin
    start, step = segments[:, :2], segments[:, 2:] - segments[:, :2]
    safe = np.where(step == 0, 1e-12, step)
    a, b = (low - start) / safe, (high - start) / safe
    enter = np.maximum(np.minimum(a, b).max(axis=1, keepdims=True), 0)
    leave = np.minimum(np.maximum(a, b).min(axis=1, keepdims=True), 1)
    cut = np.hstack([start + enter * step, segments[:, 2:] - (1 - leave) * step])
    return np.asarray(cut[(enter < leave)[:, 0]])


def _squares(mark: Squares, surface: Surface) -> Rectangles:
    x = surface.x(mark.x)
    low, high = np.clip(surface.y(np.array([mark.low, mark.high])), -_FAR, surface.height + _FAR)
    side = np.abs(high - low)
    # A square stands to the right of its stroke, or to the left near the plot's right edge.
    left = np.where(x > 0.85 * surface.width, x - side, x)
    squares = np.column_stack([left, np.fmin(low, high), side, side])
    known = squares[np.isfinite(squares).all(axis=1)].tolist()
    return Rectangles(known, surface.theme.inks[mark.ink], mark.opacity)


def _bar_segments(mark: Bars, surface: Surface, medium: Medium) -> Floats:
    x, ends = surface.x(mark.x), surface.y(np.array([mark.low, mark.high]))
    if medium.is_screen:
        x = centre_on_pixels(x, medium.ratio)
    low, high = np.minimum(np.maximum(ends, -_MARGIN), surface.height + _MARGIN)
    seen = np.isfinite(low + high) & (x > -_MARGIN) & (x < surface.width + _MARGIN)
    segments: Floats = np.array([x, low, x, high]).T[seen]
    if not medium.is_screen or len(segments) <= 2 * surface.width:
        return segments
    # Many stems share each column of pixels, and their envelope looks the same.
    starts = np.flatnonzero(np.diff(segments[:, 0], prepend=-np.inf))
    x, (tops, bottoms) = segments[starts, 0], np.sort(segments[:, 1::2], axis=1).T
    top, bottom = np.minimum.reduceat(tops, starts), np.maximum.reduceat(bottoms, starts)
    return np.column_stack([x, top, x, bottom])


def _rule(mark: Rule, surface: Surface, medium: Medium) -> list[Shape]:
    """Return the line, and on a screen the handle by which it is dragged."""
    at = surface.pixel_of(mark.position, mark.position)[0 if mark.upright else 1]
    if not -_NEAR < at < (surface.width if mark.upright else surface.height) + _NEAR:
        return []
    if medium.is_screen:
        at = (at * medium.ratio // 1 + 0.5) / medium.ratio
    ends = (at, 0.0, at, surface.height) if mark.upright else (0.0, at, surface.width, at)
    colour, width = surface.theme.inks[mark.ink], mark.width * surface.scale
    line = Strokes(np.array([ends]), colour, width, DASHES[mark.dash], False, mark.opacity)
    if not (mark.handle and medium.is_screen):
        return [line]
    corners = surface.scale * _HANDLE + (at, 0.0)
    corners = corners if mark.upright else corners[:, ::-1]
    return [line, Polygon(corners, colour, colour, mark.opacity)]


def _facets(mark: Facets, surface: Surface) -> list[Polygon]:
    paper, ink = _channels([surface.theme.paper, surface.theme.inks[mark.ink]])
    fills = paper + np.outer(mark.shades, ink - paper)
    colours = np.hstack([fills, fills + 0.3 * (ink - fills)]).round().astype(np.uint8)
    digits = colours.tobytes().hex(" ", 3).split()
    corners = np.stack([surface.x(mark.x), surface.y(mark.y)], axis=2)
    return [
        Polygon(facet, f"#{fill}", f"#{outline}", mark.opacity)
        for facet, fill, outline in zip(corners, digits[::2], digits[1::2], strict=True)
    ]


def _image(mark: Image, surface: Surface, medium: Medium) -> list[Shape]:
    """Return the bitmap, and the number of each cell if it is wanted and has room."""
    rgba, rectangle = shade(mark.values[::-1], mark, surface.theme), surface.rectangle(mark.box)
    (left, top, width, height), (rows, columns) = rectangle, mark.values.shape
    bitmap = Bitmap(rgba, rectangle, mark.smooth, mark.opacity)
    shapes: list[Shape] = [bitmap] if max(width, height) < 1e6 else []
    line, scale = medium.small * medium.line, medium.small**2
    if not mark.written or width / columns < 2.2 * line or height / rows < 1.1 * line:
        return shapes
    is_light = rgba[..., :3] @ _LUMA > 140
    lines: dict[str, list[tuple[str, float, float]]] = {"#000000": [], "#ffffff": []}
    for (row, column), number in np.ndenumerate(mark.numbers[::-1]):
        x, y = left + (column + 0.5) * width / columns, top + (row + 0.5) * height / rows
        if line < x < surface.width - line and line / 2 < y < surface.height - line / 2:
            colour = "#000000" if is_light[row, column] else "#ffffff"
            lines[colour].append((_cell_text(float(number)), x, y + scale * medium.drop))
    return shapes + [Words(lines[ink], ink, scale, 0.5, opacity=mark.opacity) for ink in lines]


def _cell_text(number: float) -> str:
    """Return two decimals, or three where two would make a near twin look like an exact one."""
    if 0.995 <= abs(number) < 1 - 1e-12:
        return f"{math.trunc(1000 * number) / 1000:.3f}".replace("-", "−")
    return f"{number:z.2f}".replace("-", "−")
