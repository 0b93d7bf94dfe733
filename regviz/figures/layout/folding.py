"""Stems that lie on their side, fitted to the room that a renderer has for their rows.

Lengths are in heights of the type. A row takes one line, or two if its name is too long to stand
beside the zero line and goes above its stem.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Area, Figure, Labels, Line, Mark, Points

M = TypeVar("M", Labels, Line, Points)

ROW_MARGIN = 0.6
"""The space before the first row and after the last, in lines."""
_LINE, _LETTER = 1.25, 0.53
_FEWEST_LINES, _THIN_STEMS_PER_LINE = 5, 15


def height_for_rows(names: tuple[str, ...], width: float) -> float:
    """Return the height at which every one of these names is shown."""
    return _LINE * float(_lines_of(names, width).sum() + 1)


def folded(figure: Figure, width: float, height: float, zoomed: bool = False) -> Figure:
    """Return the figure with as many named rows as fit, and the other stems thin below those.

    A figure that does not lie on its side is returned as it is.
    """
    if (stems := figure.sideways) is None:
        return figure
    y, count = figure.y, len(figure.y.names)
    bare = Axis(y.label if y.own_label else "", y.low, y.high, placed=())
    if zoomed or y.high != ROW_MARGIN - 1 or y.low > -count - ROW_MARGIN:
        return replace(figure, y=bare)
    room = max(int(height / _LINE), _FEWEST_LINES)
    lines = _lines_of(y.names[: min(stems, room)], width)
    # The count of the zeros keeps the last line.
    ends, last = np.cumsum(lines), room - (count - stems)
    if len(lines) == stems and lines.sum() <= last:
        named, last = stems, int(lines.sum())
    else:
        thin = max(2, min((stems - last) // _THIN_STEMS_PER_LINE, room // 2))
        named = min(int(ends.searchsorted(last - thin, "right")), stems - 1)
    # From rows to lines: at each named stem and the edge below it, and past the last stem.
    old = np.append(0.5, np.add.outer(np.arange(1, named + 1), [0, 0.5]))
    new = np.append(0.5, np.add.outer(ends[:named], [0, 0.5]))
    old = np.concatenate([[0], old, [stems + 0.501, stems + 100.501]])
    new = np.concatenate([[0], new, [last + 0.501, last + 100.501]])

    def move(heights: Floats) -> Floats:
        return np.asarray(-np.interp(-heights, old, new))

    marks: list[Mark] = []
    for mark in figure.marks:
        if isinstance(mark, Area) or (isinstance(mark, Points) and mark.ink == "selected"):
            marks.append(replace(mark, y=move(mark.y)))
        elif isinstance(mark, Labels | Line | Points):
            is_thin = (-mark.y > named + 0.5) & (-mark.y < stems + 0.5)
            is_long = np.isin(-mark.y, 1 + np.flatnonzero(lines > 1))
            marks += _split(replace(mark, y=move(mark.y)), is_thin, is_long)
        else:
            marks.append(mark)
    if named < stems:
        left = figure.x.low + 0.04 * (figure.x.high - figure.x.low)
        at = np.array([left]), move(np.array([-(named + stems + 1) / 2]))
        marks.append(Labels(*at, (f"{stems - named:,} more",), "right", ink="muted"))
    low = min(-(last + count - stems) - ROW_MARGIN, max(y.low, -room - ROW_MARGIN))
    return replace(figure, y=replace(bare, low=low, subject=low), marks=tuple(marks))


def _lines_of(names: tuple[str, ...], width: float) -> Ints:
    return np.array([2 if _LETTER * len(name) + 0.8 > width / 2 else 1 for name in names], np.intp)


def _split(mark: Labels | Line | Points, is_thin: Mask, is_long: Mask) -> list[Mark]:
    """Return the parts of a mark that are drawn in different ways. NaN hides the other points."""

    def only(part: M, shown: Mask) -> M:
        return replace(part, x=np.where(shown, part.x, np.nan))

    if isinstance(mark, Labels):
        above = only(replace(mark, side="above"), is_long & ~is_thin)
        return [only(mark, ~is_long & ~is_thin), above]
    if not is_thin.any():
        return [mark]
    if isinstance(mark, Line):
        return [only(mark, ~is_thin), only(replace(mark, width=1.0), is_thin)]
    return [only(mark, ~is_thin), only(replace(mark, size=3.5, label=""), is_thin)]
