"""The numbers behind a figure, in the units of the data."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.data.dates import date_text
from regviz.export.tables.cells import Cell
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import (
    Area,
    Bars,
    Figure,
    Heading,
    Image,
    Line,
    Mark,
    Points,
    Rule,
    Series,
)
from regviz.figures.layout.tiling import Diagram


def figure_rows(figure: Figure) -> Iterator[Sequence[Cell]]:
    """The titles, then a row for each point, bar, corner of an area or cell of an image."""
    diagram = figure.tiles[0] if figure.tiles else None
    tabulate = diagram.tabulate if isinstance(diagram, Diagram) else None
    if table := tabulate() if tabulate else figure.table:
        yield [column.title for column in table]
        yield from zip(*(list(column.values) for column in table), strict=True)
        return
    parts = [part for mark in figure.marks if (part := _columns(figure, mark))]
    for tile in figure.tiles:
        for mark in tile.marks:
            if part := _columns(replace(figure, x=tile.x, y=tile.y or figure.y), mark):
                parts.append(part | {"panel": [tile.title] * len(part["series"])})
    if not parts:
        raise RegvizError(f"“{figure.title}” has no numbers to export. {figure.message}".strip())
    across, up = figure.x.label or "x", figure.y.label or "y"
    order = ("series", "mark", "panel", "point", "piece", "x", "y", "top", "value")
    titles = {"x": across, "y": up, "top": f"{up} (upper end)"}
    used = [key for key in order if any(key in part for part in parts)]
    yield [titles.get(key, key) for key in used]
    for part in parts:
        blank = [None] * len(part["series"])
        yield from zip(*(part.get(key, blank) for key in used), strict=True)


def _columns(figure: Figure, mark: Mark) -> dict[str, Sequence[Cell]]:
    if mark.ink == "paper" or (isinstance(mark, Line) and mark.is_leader):
        return {}
    if isinstance(mark, Points):
        # Adding 0 turns −0 into 0.
        x, y = (
            v.round() + 0.0 if j else v
            for v, j in zip((mark.x, mark.y), mark.jittered, strict=True)
        )
        mark = replace(mark, x=x, y=y)
    name, cells = mark.label or mark.ink, dict[str, Sequence[Cell]]()
    if isinstance(mark, Series | Area | Bars):
        heights = mark.low if isinstance(mark, Bars) else mark.y
        # NaN only breaks a line.
        drawn = np.flatnonzero(~(np.isnan(mark.x) | np.isnan(heights)))
        cells = _places(figure, mark.x[drawn], heights[drawn])
        if isinstance(mark, Bars):
            cells["top"] = _cells(figure.y, mark.high[drawn])
        if isinstance(mark, Series) and mark.describe:
            cells["point"] = [mark.describe(i).partition("\n")[0] for i in drawn.tolist()]
        elif isinstance(mark, Line) and (np.diff(drawn) > 1).any():
            cells["piece"] = np.cumsum(np.diff(drawn, prepend=-2) > 1).tolist()
    elif isinstance(mark, Image):
        rows, columns = np.nonzero(~np.isnan(mark.values))
        (height, width), box = mark.values.shape, mark.box
        x = box.left + (columns + 0.5) * (box.right - box.left) / width
        cells = _places(figure, x, box.bottom + (rows + 0.5) * (box.top - box.bottom) / height)
        cells["value"] = mark.numbers[rows, columns].tolist()
    elif isinstance(mark, Rule) and (mark.label or mark.handle):
        key, axis = ("x", figure.x) if mark.upright else ("y", figure.y)
        cells = {key: _cells(axis, np.array([mark.position]))}
    if not (count := max(map(len, cells.values()), default=0)):
        return {}
    return {"series": [name] * count, "mark": [type(mark).__name__.lower()] * count, **cells}


def _places(figure: Figure, x: Floats, y: Floats) -> dict[str, Sequence[Cell]]:
    if not (facets := figure.x.facets):
        return {"x": _cells(figure.x, x), "y": _cells(figure.y, y)}
    headings = {int(m.left): m.lines[0] for m in figure.marks if isinstance(m, Heading)}
    panels = np.clip(np.floor(x), 0, len(facets) - 1).astype(int).tolist()
    facet_cells = [
        _cells(facets[k], np.array([facets[k].low + (at - k) * (facets[k].high - facets[k].low)]))
        for k, at in zip(panels, x.tolist(), strict=True)
    ]
    return {
        "panel": [headings.get(k, k + 1) for k in panels],
        "x": [cell for (cell,) in facet_cells],
        "y": _cells(figure.y, y),
    }


def _cells(axis: Axis, positions: Floats) -> list[Cell]:
    values: list[float] = axis.values(np.asarray(positions, float)).tolist()
    if axis.names:
        return [axis.names[round(v) - 1] if 0.5 < v < len(axis.names) + 0.5 else v for v in values]
    if axis.scale == "date":
        return [date_text(value) if 2 <= value <= 9999 else value for value in values]
    if axis.scale in ("log", "asinh"):
        # Through the scale and back, the last digits are rounding; and 0 comes back as 1e-300.
        return [float(f"{v:.13g}") if not math.isclose(v, 1e-300) else 0.0 for v in values]
    return list(values)
