"""Stems that lie on their side, fitted to the height that a renderer has for their rows."""

from dataclasses import replace

import numpy as np

from regviz.base.arrays import Floats
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Area, Figure, Labels, Line, Mark, Points

ROW_MARGIN = 0.6
"""The space before the first row and after the last, in rows."""
ROW_HEIGHT = 1.25
"""The least height of a named row, in heights of the type."""
_FEWEST_ROWS = 5


def folded(figure: Figure, height: float, zoomed: bool = False) -> Figure:
    """Return the figure with as many named rows as fit in `height`, in heights of the type.

    The other stems are drawn thin and close together below those. A figure that does not lie on
    its side is returned as it is.
    """
    if (stems := figure.sideways) is None:
        return figure
    y, count = figure.y, len(figure.y.names)
    bare = Axis("", y.low, y.high, placed=(), subject=(count, height))
    rows = max(int(height / ROW_HEIGHT), _FEWEST_ROWS)
    if count <= rows or zoomed or (y.low, y.high) != (-count - ROW_MARGIN, ROW_MARGIN - 1):
        return replace(figure, y=bare)
    # The rest get two rows or more, and the row for the zeros stays below them.
    last = rows - (count - stems)
    named = max(last - max(2, min((stems - last) // 15, rows // 2)), 2)
    old = -np.array([count + 1, stems + 1, stems + 0.5, named + 0.5, 0])
    new = -np.array([rows + 1, last + 1, last + 0.5, named + 0.5, 0])
    start = 0 if count > stems else 1

    def move(heights: Floats) -> Floats:
        return np.asarray(np.interp(heights, old[start:], new[start:]))

    def is_named(heights: Floats) -> Floats:
        return np.where((heights > -named - 0.5) | (heights < -stems - 0.5), 1.0, np.nan)

    marks: list[Mark] = []
    for mark in figure.marks:
        if not isinstance(mark, Area | Labels | Line | Points):
            marks.append(mark)
            continue
        moved = replace(mark, y=move(mark.y))
        if isinstance(mark, Area) or mark.ink == "selected":
            marks.append(moved)
            continue
        shown = is_named(mark.y)
        marks.append(replace(moved, x=mark.x * shown))
        rest = np.where(np.isnan(shown), mark.x, np.nan)
        if isinstance(moved, Line):
            marks.append(replace(moved, x=rest, width=1.0))
        elif isinstance(moved, Points):
            marks.append(replace(moved, x=rest, size=min(moved.size, 3.5), label=""))
    middle = np.array([-(named + last + 1) / 2])
    text = f"{stems - named:,} more"
    marks.append(Labels(np.array([figure.x.low]), middle, (text,), side="right", ink="muted"))
    return replace(figure, y=replace(bare, low=-rows - ROW_MARGIN), marks=tuple(marks))
