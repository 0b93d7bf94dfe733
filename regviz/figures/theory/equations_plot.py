"""The normal equations in numbers. What there is no room for is replaced by dots.

Lengths are in heights of the type.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regviz.analysis.theory.matrices import NormalEquations, normal_equations
from regviz.base.arrays import Floats
from regviz.base.words import format_number
from regviz.figures.core.axes import CHARACTER, Axis, shorten_all
from regviz.figures.core.description import Area, Figure, Line, Mark, Points, Texts
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.explore.stems import require_terms
from regviz.figures.layout.tiling import Diagram
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.trace import shown_labels, term_caveat, units_of
from regviz.figures.theory.matrix_plots import CENTRED, shape_of
from regviz.model.fits.fit import FittedModel

_MOST_ROWS, _MOST_COLUMNS = 12, 12
_FEWEST_ROWS, _ENOUGH_ROWS = 3, 8
_LONGEST_NAME = 9
_SCALES = (1.25, 1.1, 1.0, 0.88, 0.8, 0.7, 0.6, 0.5)
_SMALLEST_EASY, _SMALLEST_FAIR = 0.88, 0.6
_ENOUGH_COLUMNS = 4
_APART = 1.2
_LINE = 1.4
_HEAD = 2.3 * _LINE
"""Above the numbers: the name of a matrix, and the headings of its columns."""
_COLUMN_GAP, _MATRIX_GAP, _SERIF = 1.0, 0.7, 0.35


class _WrittenMatrix(NamedTuple):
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


class _Choice(NamedTuple):
    """The better of two is the greater."""

    some_columns: int
    readable: bool
    easy_columns: int
    some_rows: int
    scale: float
    rows: int
    stacked: bool
    columns: int


def equations_figure(scene: Scene) -> Figure:
    fit = scene.fit
    require_terms(fit)
    plain = fit.is_least_squares
    original = plain and scene.look.original_units
    system = normal_equations(fit, _MOST_ROWS, _MOST_COLUMNS, original)
    sheet, W = _Sheet(fit, system, original), "" if system.weights is None else "W"
    gram = rf"A^{{T}}{W}A"
    units = "original units" if original else f"terms {units_of(fit, original)}"
    remarks = [shape_of(fit), units, "" if original else term_caveat(fit, original)]
    return Figure(
        "Normal equations",
        remark=joined(remarks),
        formula=rf"{gram if plain else f'({gram} + λI)'} β = A^{{T}}{W}y",
        explanation=" ".join(_sentences(fit)),
        tiles=(Diagram("Normal equations", Axis(""), (sheet.numbers(),), draw=sheet.draw),),
    )


def _sentences(fit: FittedModel) -> Iterator[str]:
    if fit.is_least_squares:
        yield "The gradient of the RSS is 0 where these equations hold."
    else:
        yield f"The penalty adds λ = {format_number(fit.lam)} to the shaded diagonal entries."
    if fit.sample.weights.column is not None:
        yield "W is the diagonal matrix of the weights."
    if fit.has_intercept:
        yield CENTRED
    if fit.is_least_squares and not fit.is_unique_least_squares:
        yield "The columns are dependent, so this β is one of many solutions."


class _Sheet:
    """The numbers are formatted once. `draw` chooses among them, and may run on any thread."""

    def __init__(self, fit: FittedModel, system: NormalEquations, original: bool) -> None:
        self._equations = system
        self.n, self.p = fit.sample.train_count, len(fit.design.names)
        labels = shown_labels(fit, original)
        self._labels = [labels[j] for j in system.columns]
        self._names = shorten_all(self._labels, _LONGEST_NAME)
        self._rows = [f"{row + 1:,}" for row in system.rows]
        self._A = list(zip(*map(_alike, system.A.T), strict=True))
        self._y = _alike(system.y)
        self._weights = None if system.weights is None else _alike(system.weights)
        self._left = [_each(row, 4) for row in system.left]
        self._beta, self._right = _each(system.beta, 4), _each(system.right, 4)
        self._raised = system.raised.tolist()
        W = "" if system.weights is None else "W"
        self._left_name = f"Aᵀ{W}A" if fit.is_least_squares else f"Aᵀ{W}A + λI"
        self._right_name = f"Aᵀ{W}y"
        self.draw = lru_cache(maxsize=1)(self._draw)

    def numbers(self) -> Points:
        """Each entry against the number of its column, for a table of the figure's numbers."""
        system, labels = self._equations, self._labels
        rows = [f"row {row}" for row in self._rows]
        parts: list[tuple[str, Sequence[str], Sequence[str], Floats]] = [
            ("A", rows, labels, system.A),
            ("y", rows, [""], system.y),
            (self._left_name, labels, labels, system.left),
            ("β", labels, [""], system.beta),
            (self._right_name, labels, [""], system.right),
        ]
        cells = [
            (f"{name}[{', '.join(filter(None, [row, column]))}]", j + 1.0)
            for name, down, across, _ in parts
            for row in down
            for j, column in enumerate(across)
        ]
        values = np.concatenate([part[3].ravel() for part in parts])
        places = np.array([j for _, j in cells])
        return Points(places, values, ink="term", describe=lambda i: cells[i][0])

    def _draw(self, width: float, height: float) -> list[Mark]:
        least = _Choice(
            0, False, 0, 0, _SCALES[-1], _FEWEST_ROWS, width < 2 * height, min(2, self.p)
        )
        best = max(self._choices(width, height), default=least)
        data, system = self._data(best.columns, best.rows), self._system(best.columns)
        scale, parts = best.scale, (data, system)
        widths, heights = (
            [scale * size(part) for part in parts] for size in (_width_of, _height_of)
        )
        if best.stacked:
            gap = min((height - sum(heights)) / 2, 2 * _APART)
            top = (height + sum(heights) + gap) / 2
            lefts, tops = [(width - w) / 2 for w in widths], [top, top - heights[0] - gap]
        else:
            gap = max((width - sum(widths)) / 2, 0)
            lefts, tops = [gap / 2, 1.5 * gap + widths[0]], [(height + max(heights)) / 2] * 2
        placed = zip(parts, lefts, tops, strict=True)
        return [
            mark for part, left, top in placed for mark in _side_by_side(part, left, top, scale)
        ]

    def _choices(self, width: float, height: float) -> Iterator[_Choice]:
        for columns in range(min(2, self.p), len(self._names) + 1):
            system = self._system(columns)
            upper = _width_of(self._data(columns, len(self._rows)))
            lower, depth = _width_of(system), _height_of(system)
            for scale in _SCALES:
                across, down = width / scale, height / scale
                for stacked, wide, room in (
                    (True, max(upper, lower), down - depth - _APART),
                    (False, upper + lower + 2 * _APART, down * (down >= depth)),
                ):
                    lines = math.floor((room - _HEAD) / _LINE)
                    rows = min(lines - (lines < self.n or self.n > _MOST_ROWS), len(self._rows))
                    if wide <= across and rows >= min(_FEWEST_ROWS, self.n):
                        easy = scale >= _SMALLEST_EASY
                        yield _Choice(
                            min(columns, _ENOUGH_COLUMNS) if scale >= _SMALLEST_FAIR else 0,
                            easy,
                            columns * easy,
                            min(rows, _ENOUGH_ROWS) * easy,
                            scale,
                            rows,
                            stacked,
                            columns,
                        )

    def _data(self, columns: int, rows: int) -> list[_WrittenMatrix]:
        def down(texts: Sequence[str]) -> list[list[str]]:
            return [[text] for text in _cut(texts, rows, self.n, "⋮")]

        cells = self._grid(self._A, rows, self.n, columns)
        names = _cut(self._names, columns, self.p, "⋯")
        written = [
            _WrittenMatrix("", [""], down(self._rows), "muted"),
            _WrittenMatrix("A", names, cells),
            _WrittenMatrix("y", [""], down(self._y), "train"),
        ]
        if self._weights:
            written.append(_WrittenMatrix("weight", [""], down(self._weights)))
        return written

    def _system(self, columns: int) -> list[_WrittenMatrix]:
        def down(texts: Sequence[str]) -> list[list[str]]:
            return [[text] for text in _cut(texts, columns, self.p, "⋮")]

        raised = _cut(["λ" if is_raised else "" for is_raised in self._raised], columns, self.p, "")
        return [
            _WrittenMatrix(
                self._left_name,
                _cut(self._names, columns, self.p, "⋯"),
                self._grid(self._left, columns, self.p, columns),
                shaded=[(j, j) for j, mark in enumerate(raised) if mark],
            ),
            _WrittenMatrix("β", [""], down(self._beta), "fit"),
            _WrittenMatrix("", [""], [["="]]),
            _WrittenMatrix(self._right_name, [""], down(self._right), "train"),
        ]

    def _grid(
        self, cells: Sequence[Sequence[str]], rows: int, of_rows: int, columns: int
    ) -> list[list[str]]:
        across = [_cut(row, columns, self.p, "⋯") for row in cells]
        down = [
            _cut(column, rows, of_rows, "⋱" if column[0] == "⋯" else "⋮")
            for column in zip(*across, strict=True)
        ]
        return [list(row) for row in zip(*down, strict=True)]


def _cut(texts: Sequence[str], shown: int, total: int, dots: str) -> list[str]:
    """The first few and the last."""
    return list(texts) if shown >= total else [*texts[: max(shown - 1, 1)], dots, texts[-1]]


def _each(values: Iterable[float], digits: int) -> list[str]:
    return [format_number(float(value), digits, plain_below=1e6) for value in values]


def _alike(column: Floats) -> list[str]:
    """All to the same decimal place, which shows three digits of the largest or its variation."""
    largest = float(np.abs(column).max())
    if not 0.01 <= largest < 1e6:
        return _each(np.where(np.abs(column) < 1e-12 * largest, 0.0, column), 3)
    size = min(largest, max(10 * float(np.ptp(column)), largest / 1000))
    whole = np.abs(column - np.round(column)).max() < 1e-9 * largest
    places = 0 if whole else max(2 - math.floor(math.log10(max(size, 0.1) * 1.1)), 0)
    return [f"{value:z.{places}f}".replace("-", "−") for value in column]


def _width_of(matrices: Sequence[_WrittenMatrix]) -> float:
    return sum(matrix.width for matrix in matrices) + _MATRIX_GAP * (len(matrices) - 1)


def _height_of(matrices: Sequence[_WrittenMatrix]) -> float:
    return _HEAD + _LINE * max(len(matrix.cells) for matrix in matrices)


def _side_by_side(
    matrices: Sequence[_WrittenMatrix], left: float, top: float, scale: float
) -> list[Mark]:
    """From this corner, with the type and every length multiplied by `scale`."""
    marks: list[Mark] = []
    rows = max(len(matrix.cells) for matrix in matrices)
    for matrix in matrices:
        lower = _LINE * (rows - len(matrix.cells)) / 2
        marks += _marks(matrix, left, top - scale * (_HEAD + lower), scale)
        left += scale * (matrix.width + _MATRIX_GAP)
    return marks


def _marks(matrix: _WrittenMatrix, left: float, top: float, scale: float) -> Iterator[Mark]:
    """`top` is that of its first row of numbers."""
    widths, line = np.array(matrix.widths), scale * _LINE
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
    yield Texts(middle, top + scale * _HEAD, (matrix.name,), 1.15 * scale, ink=matrix.ink)
    yield Texts(centres, top + line, tuple(matrix.headings), 0.9 * scale, ink="muted")
    serif, bottom = scale * _SERIF * np.array([1, 0, 0, 1]), top - line * len(matrix.cells)
    xs = np.concatenate([edges[0] + serif, [np.nan], edges[-1] - serif])
    ends = [top, top, bottom, bottom]
    yield Line(xs, np.array([*ends, np.nan, *ends]), 1.0, ink=matrix.ink)
