"""The simple shapes of a page, painted with matplotlib."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox

from regviz.base.tasks import checkpoint
from regviz.export.pictures.paper import PIXELS, POINTS_PER_INCH, Paper
from regviz.figures.layout.shapes import (
    Bitmap,
    Polygon,
    Rectangle,
    Rectangles,
    Shape,
    Strokes,
    Symbols,
    Words,
)

# More points than this are rasterised inside a vector file, to keep it small and quick to open.
_MOST_VECTOR_POINTS = 3000
_ALIGNMENTS = {0.0: "left", 0.5: "center", 1.0: "right"}


def paint(paper: Paper, dpi: int) -> Figure:
    (width, height), unit = paper.inches, paper.font_size / PIXELS
    figure = Figure((width, height), dpi)
    # Called whenever a part of the page changes, which drawing it does all the time.
    figure.stale_callback = lambda *_: checkpoint()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.set(xlim=(0, width * POINTS_PER_INCH / unit), ylim=(height * POINTS_PER_INCH / unit, 0))
    for shape, origin, clip in paper.shapes:
        transform = Affine2D().translate(*origin) + axes.transData
        box = TransformedBbox(Bbox.from_bounds(*clip), transform) if clip else None
        for artist in _make_artists(shape, clip, axes, unit):
            artist.set_transform(transform)
            artist.set_alpha(shape.opacity)
            # With one z-order for all, they are painted in the order in which they are added.
            artist.set_zorder(1)
            axes.add_artist(artist).set_clip_box(box)
    for formula, left, top in paper.formulas:
        x, y = left * PIXELS, (top + formula.height / 2) * PIXELS
        size = formula.scale * paper.font_size
        axes.text(x, y, formula.source, size=size, va="center", parse_math=True)
    return figure


def _make_artists(
    shape: Shape, clip: Rectangle | None, axes: Axes, unit: float
) -> Iterator[Artist]:
    """Yield the artists of a shape. `unit` is the points that stand for a pixel."""
    match shape:
        case Strokes(segments, colour, width, dashes, is_curve):
            style: dict[str, Any] = {"color": colour, "linewidth": width * unit}
            style["linestyle"] = (0, dashes) if dashes else "-"
            if is_curve:
                gaps = 1 + np.flatnonzero((segments[1:, :2] != segments[:-1, 2:]).any(axis=1))
                ends = np.vstack([segments[:1, :2], segments[:, 2:]])
                starts = np.insert(segments[gaps, :2], range(len(gaps)), np.nan, axis=0)
                x, y = np.insert(ends, gaps.repeat(2) + 1, starts, axis=0).T
                yield Line2D(x, y, solid_capstyle="round", **style)
            else:
                yield LineCollection(list(segments.reshape(-1, 2, 2)), **style)
        case Symbols():
            yield _make_markers(shape, clip, unit)
        case Polygon(corners, fill, outline):
            style = {"edgecolors": outline or "none", "linewidths": 0.8 * unit}
            yield PolyCollection([corners], facecolors=fill, **style)
        case Rectangles(rectangles, fill):
            boxes = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h in rectangles]
            yield PolyCollection(boxes, facecolors=fill, linewidths=0)
        case Bitmap(rgba, (left, top, width, height), smooth):
            extent = left, left + width, top + height, top
            blend = "bilinear" if smooth else "none"
            image = AxesImage(axes, interpolation=blend, origin="upper", extent=extent)
            image.set_data(rgba)
            yield image
        case Words(lines, colour, scale, align, angle, bold):
            style = {"size": scale * PIXELS * unit, "weight": "bold" if bold else "normal"}
            style |= {"ha": _ALIGNMENTS[align], "rotation": angle, "rotation_mode": "anchor"}
            for text, x, y in lines:
                yield Text(x, y, text, color=colour, clip_on=False, **style)


def _make_markers(symbols: Symbols, clip: Rectangle | None, unit: float) -> Line2D:
    (x, y), (paths, size, fill, outline, outline_width), _ = symbols
    if clip:
        left, top, width, height = clip
        is_in_columns = np.abs(x - left - width / 2) < width / 2 + size
        seen = is_in_columns & (np.abs(y - top - height / 2) < height / 2 + size)
        x, y = x[seen], y[seen]
    parts = [Path([*p, p[0]], closed=True) if len(p) > 2 else Path(p) for p in paths]
    marker = Path.make_compound_path(*parts).transformed(Affine2D().scale(1, -1)) if parts else "o"
    # Matplotlib scales a marker so that its farthest corner is at its radius.
    reach = max((np.abs(path).max() for path in paths), default=1.0)
    return Line2D(
        x,
        y,
        linestyle="none",
        marker=marker,
        markersize=size * reach * unit,
        markerfacecolor=fill or "none",
        markeredgecolor=outline or "none",
        markeredgewidth=outline_width * unit,
        rasterized=len(x) > _MOST_VECTOR_POINTS,
    )
