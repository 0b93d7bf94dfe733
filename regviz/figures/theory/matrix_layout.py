"""Matrices written out as numbers in brackets. Lengths are in heights of the type."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regviz.figures.core.axes import CHARACTER
from regviz.figures.core.description import Area, Line, Mark, Texts
from regviz.figures.core.theme import Ink

LINE = 1.4
HEAD = 2.3 * LINE
"""Above the numbers: the name of a matrix, and the headings of its columns."""
_COLUMN_GAP, _MATRIX_GAP, _SERIF = 1.0, 0.7, 0.35


class WrittenMatrix(NamedTuple):
    """A matrix as text. One with no name is a sign or a list of labels, and has no brackets."""

    name: str
    headings: Sequence[str]
    cells: Sequence[Sequence[str]]
    ink: Ink = "truth"
    shaded: Sequence[tuple[int, int]] = ()
    """Cells by row and column."""

    @property
    def widths(self) -> list[float]:
        columns = zip(self.headings, *self.cells, strict=True)
        return [0.95 * CHARACTER * max(map(len, texts)) + _COLUMN_GAP for texts in columns]

    @property
    def width(self) -> float:
        return max(sum(self.widths), CHARACTER * len(self.name))


def width_of(matrices: Sequence[WrittenMatrix]) -> float:
    return sum(matrix.width for matrix in matrices) + _MATRIX_GAP * (len(matrices) - 1)


def height_of(matrices: Sequence[WrittenMatrix]) -> float:
    return HEAD + LINE * max(len(matrix.cells) for matrix in matrices)


def side_by_side(
    matrices: Sequence[WrittenMatrix], left: float, top: float, scale: float
) -> list[Mark]:
    """From this corner, with the type and every length multiplied by `scale`."""
    marks: list[Mark] = []
    rows = max(len(matrix.cells) for matrix in matrices)
    for matrix in matrices:
        lower = LINE * (rows - len(matrix.cells)) / 2
        marks += _marks(matrix, left, top - scale * (HEAD + lower), scale)
        left += scale * (matrix.width + _MATRIX_GAP)
    return marks


def _marks(matrix: WrittenMatrix, left: float, top: float, scale: float) -> Iterator[Mark]:
    """`top` is that of its first row of numbers."""
    widths, line = np.array(matrix.widths), scale * LINE
    edges = left + scale * matrix.width * np.append(0, np.cumsum(widths)) / widths.sum()
    centres = (edges[1:] + edges[:-1]) / 2
    for row, column in matrix.shaded:
        ys = top - line * (row + np.array([0, 1, 1, 0]))
        yield Area(np.repeat(edges[column : column + 2], 2), ys, ink="selected", opacity=0.2)
    for row, texts in enumerate(matrix.cells):
        yield Texts(centres, top - line * (row + 0.03), tuple(texts), scale, ink=matrix.ink)
    if not matrix.name:
        return
    middle = edges[[0, -1]].mean(keepdims=True)
    yield Texts(middle, top + scale * HEAD, (matrix.name,), 1.15 * scale, ink=matrix.ink)
    yield Texts(centres, top + line, tuple(matrix.headings), 0.9 * scale, ink="muted")
    serif, bottom = scale * _SERIF * np.array([1, 0, 0, 1]), top - line * len(matrix.cells)
    xs = np.concatenate([edges[0] + serif, [np.nan], edges[-1] - serif])
    ends = [top, top, bottom, bottom]
    yield Line(xs, np.array([*ends, np.nan, *ends]), 1.0, ink=matrix.ink)
