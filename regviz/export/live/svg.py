"""The simple shapes of a plot, as SVG. Lengths are written as whole tenths of a pixel."""

import base64
import io
from collections.abc import Iterator

import numpy as np
from PIL import Image

from regviz.base.arrays import Floats, Ints
from regviz.export.markup import html_text
from regviz.export.pictures.paper import PIXELS
from regviz.figures.layout.shapes import (
    Bitmap,
    Place,
    Polygon,
    Rectangle,
    Rectangles,
    Shape,
    Strokes,
    Symbols,
    Words,
)

_ANCHORS = {0.0: "", 0.5: ' text-anchor="middle"', 1.0: ' text-anchor="end"'}
# The parts of one path do not darken each other, so a cloud is shared among several paths.
_LAYERS = 12
# In pixels: how far a curve may stray from its true course where corners are left out.
_TOLERANCE = 0.05
_STRIDES = (2, 4, 8, 16)


def tenths(*lengths: float) -> str:
    return " ".join([str(round(10 * length)) for length in lengths])


def open_group(origin: Place) -> str:
    return f'<g transform="translate({tenths(*origin)})">'


def open_clip(clip: Rectangle) -> str:
    left, top, width, height = (box := tenths(*clip)).split()
    return f'<svg x="{left}" y="{top}" width="{width}" height="{height}" viewBox="{box}">'


def write_shape(shape: Shape, clip: Rectangle | None = None) -> str:
    """Return the elements of a shape. Symbols outside the `clip` are not written."""
    opacity = "" if shape.opacity == 1 else f' opacity="{shape.opacity:.2g}"'
    match shape:
        case Strokes(segments, colour, width, dashes, is_curve):
            style = f'stroke="{colour}" stroke-width="{tenths(width)}"{opacity}'
            if dashes:
                style += f' stroke-dasharray="{tenths(*(width * dash for dash in dashes))}"'
            if not is_curve:
                starts = _whole(segments[:, :2])
                ends = np.hstack([starts, _whole(segments[:, 2:]) - starts])
                return _path(style, _fill_in("M%d %dl%d %d", ends))
            gaps = 1 + np.flatnonzero((segments[1:, :2] != segments[:-1, 2:]).any(axis=1))
            runs = (np.vstack([run[:1, :2], run[:, 2:]]) for run in np.split(segments, gaps))
            return "".join(_layers(style, list(map(_polyline, runs)), shape.opacity))
        case Symbols():
            return "".join(_write_symbols(shape, clip, opacity))
        case Polygon(corners, fill, outline):
            edge = f' stroke="{outline}" stroke-width="8"' if outline else ""
            return _path(f'fill="{fill}"{edge}{opacity}', _polyline(corners) + "z")
        case Rectangles(rectangles, fill):
            boxes = _whole(np.array(rectangles, float).reshape(-1, 4)).tolist()
            outlines = [f"M{x} {y}h{w}v{h}h{-w}z" for x, y, w, h in boxes]
            return "".join(_layers(f'fill="{fill}"{opacity}', outlines, shape.opacity))
        case Bitmap(rgba, rectangle, smooth):
            Image.fromarray(rgba).save(png := io.BytesIO(), "PNG")
            x, y, across, down = tenths(*rectangle).split()
            sharp = "" if smooth else ' class="cells"'
            return (
                f'<image x="{x}" y="{y}" width="{across}" height="{down}"{sharp}{opacity} '
                'preserveAspectRatio="none" '
                f'href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
            )
    assert isinstance(shape, Words)
    return _write_words(shape, opacity)


def _write_words(words: Words, opacity: str) -> str:
    style = f'fill="{words.colour}" font-size="{tenths(words.scale * PIXELS)}"{opacity}'
    style += _ANCHORS[words.align] + (' font-weight="600"' if words.bold else "")
    lines = []
    for text, x, y in words.lines:
        turn = f' transform="rotate({-words.angle} {tenths(x, y)})"' if words.angle else ""
        lines.append(f'<text x="{tenths(x)}" y="{tenths(y)}"{turn}>{html_text(text)}</text>')
    return f"<g {style}>{''.join(lines)}</g>" if lines else ""


def _write_symbols(symbols: Symbols, clip: Rectangle | None, opacity: str) -> Iterator[str]:
    places, (paths, size, fill, outline, outline_width), _ = symbols
    if clip:
        corner, sides = np.reshape(clip, (2, 2, 1))
        places = places[:, (np.abs(places - corner - sides / 2) < (sides + size) / 2).all(axis=0)]
    style = f'fill="{fill or "none"}"'
    if outline:
        style += f' stroke="{outline}" stroke-width="{tenths(outline_width)}"'
    radius = round(5 * size)
    if paths:
        outlines = [np.rint(radius * np.array(path)).astype(int) for path in paths]
        glyph = "".join(
            f"M{{0}}m{x} {y}l{_fill_in('%d %d ', np.diff(path, axis=0))}{'z' * (len(path) > 2)}"
            for path, (x, y) in ((path, path[0]) for path in outlines)
        )
    elif outline:
        arc = f"a{radius} {radius} 0 1 0"
        glyph = f"M{{0}}m{-radius} 0{arc} {2 * radius} 0{arc} {-2 * radius} 0"
    else:
        # A line of no length with round ends is the shortest way to write a dot.
        style, glyph = f'stroke="{fill}" stroke-width="{2 * radius}" class="dots"', "M{0}h0"
    glyphs = [glyph.format(f"{x} {y}") for x, y in _whole(places.T).tolist()]
    return _layers(style + opacity, glyphs, symbols.opacity)


def _layers(style: str, glyphs: list[str], opacity: float) -> Iterator[str]:
    count = 1 if opacity == 1 else _LAYERS
    return (_path(style, "".join(glyphs[layer::count])) for layer in range(count))


def _polyline(corners: Floats) -> str:
    places = _whole(_simplified(corners))
    steps = _fill_in("%d %d ", places[1:] - places[:-1])
    return f"M{places[0, 0]} {places[0, 1]}{'l' if steps else ''}{steps.rstrip()}"


def _simplified(corners: Floats) -> Floats:
    """Leave out the corners within each stretch that is straight to within the tolerance."""
    if len(corners) < 2 * _STRIDES[-1]:
        return corners
    places, kept = corners[:, 0] + 1j * corners[:, 1], np.ones(len(corners), bool)
    for stride in _STRIDES:
        end = (len(places) - 1) // stride * stride
        stretches = places[:end].reshape(-1, stride)
        chords = places[stride : end + 1 : stride, None] - stretches[:, :1]
        # The real part is along the chord and the other across it, both times its length.
        offsets, lengths = (stretches - stretches[:, :1]) * chords.conj(), np.abs(chords)
        is_near = (np.abs(offsets.imag) < _TOLERANCE * lengths) & (offsets.real >= 0)
        is_straight = (is_near & (offsets.real <= lengths**2)).all(axis=1)
        kept[:end].reshape(-1, stride)[is_straight, 1:] = False
    return corners[kept]


def _whole(pixels: Floats) -> Ints:
    return np.rint(10 * pixels).astype(np.int64)


def _fill_in(pattern: str, rows: Ints) -> str:
    return (pattern * len(rows) % tuple(rows.ravel().tolist())).replace(" -", "-")


def _path(style: str, course: str) -> str:
    return f'<path {style} d="{course}"/>' if course else ""
