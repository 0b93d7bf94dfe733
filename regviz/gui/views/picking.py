"""What is under the pointer, and the marks that light up a term while it is pointed at."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF

from regviz.figures.core.description import Bars, Figure, Labels, Line, Mark, Points, Series
from regviz.figures.layout.shapes import Surface

_REACH = 9.0


class Pick(NamedTuple):
    mark: Series
    point: int
    x: float | None = None
    """Where along a line, which may be between its points."""

    @property
    def text(self) -> str:
        mark = self.mark
        lines = [mark.describe(self.point)] if mark.describe else []
        if isinstance(mark, Line) and mark.probe and self.x is not None:
            lines.append(mark.probe(self.x))
        return "\n".join(lines)

    @property
    def row(self) -> int | None:
        rows = self.mark.rows if isinstance(self.mark, Points) else None
        return None if rows is None else int(rows[self.point])

    @property
    def term(self) -> int | None:
        return None if self.mark.terms is None else int(self.mark.terms[self.point])

    @property
    def group(self) -> str | None:
        describe = self.mark.describe
        return describe(self.point) if describe and self.mark.picks_group else None


def pick(marks: tuple[Mark, ...], surface: Surface, pixel: QPointF) -> Pick | None:
    """Return the nearest thing that can describe itself. A point wins over a line."""
    best, nearest = None, _REACH * surface.scale
    for mark in map(_as_line, marks):
        if not isinstance(mark, Series) or not len(mark.x):
            continue
        if not (mark.describe or mark.terms is not None or (isinstance(mark, Line) and mark.probe)):
            continue
        spots = (surface.x(mark.x) - pixel.x()) + 1j * (surface.y(mark.y) - pixel.y())
        along = np.zeros(len(spots))
        if isinstance(mark, Line):
            step = np.nan_to_num(np.diff(spots, append=spots[-1]))
            along = np.clip(-(spots * step.conj()).real / (np.abs(step) ** 2 + 1e-12), 0, 1)
            spots = spots + along * step
        distances = np.nan_to_num(np.abs(spots), nan=np.inf) + (4 if isinstance(mark, Line) else 0)
        if distances[i := int(distances.argmin())] < nearest:
            x = mark.x[i] + along[i] * (mark.x[i + 1] - mark.x[i]) if along[i] else mark.x[i]
            best, nearest = Pick(mark, i + int(along[i] > 0.5), float(x)), distances[i]
    return best if best is None or best.term is None or best.text else _head_of(best.term, marks)


def _as_line(mark: Mark) -> Mark:
    """Turn the stems of terms into one line with gaps."""
    if not isinstance(mark, Bars) or mark.terms is None:
        return mark
    y = np.column_stack([mark.low, mark.high, np.full(len(mark.x), np.nan)]).ravel()
    return Line(mark.x.repeat(3), y, ink=mark.ink, terms=mark.terms.repeat(3))


def _head_of(term: int | None, marks: tuple[Mark, ...]) -> Pick | None:
    """A stem has no words of its own, and stands for the point at its end."""
    for mark in marks:
        if isinstance(mark, Points) and mark.terms is not None and term in mark.terms:
            return Pick(mark, mark.terms.tolist().index(term))
    return None


class Term(NamedTuple):
    position: int
    label: str


def light_marks(figure: Figure, term: Term, named: bool) -> tuple[Mark, ...]:
    """Return the figure's own picture of the term, or else its marks of the term made bold."""
    if figure.light:
        return figure.light(term.position).marks
    marks = list(_bold_marks(figure, term.position))
    strokes = [mark for mark in marks if not isinstance(mark, Points)]
    rings = [mark for mark in marks if isinstance(mark, Points)]
    names = [_name(figure, term.label, rings[0])] if named and rings else []
    return *strokes, *names, *rings


def _name(figure: Figure, label: str, ring: Points) -> Labels:
    """Write it over the figure's own name for the term, or else beside its point."""
    for mark in figure.marks:
        if isinstance(mark, Labels) and label in mark.texts:
            at = [mark.texts.index(label)]
            return replace(mark, x=mark.x[at], y=mark.y[at], texts=(label,), ink="truth")
    return Labels(ring.x[:1], ring.y[:1], (f"  {label}",), ink="truth")


def _bold_marks(figure: Figure, term: int) -> Iterator[Mark]:
    for mark in figure.marks:
        if not isinstance(mark, Bars | Line | Points) or mark.terms is None:
            continue
        if not (of_term := np.equal(mark.terms, term)).any():
            continue
        x = mark.x[of_term]
        if isinstance(mark, Bars):
            yield Bars(x, mark.low[of_term], mark.high[of_term], mark.width + 2, ink="selected")
        elif isinstance(mark, Line):
            yield Line(x, mark.y[of_term], 3.6, ink="selected", clip=mark.clip)
        else:
            yield Points(x, mark.y[of_term], 15, "ring", ink="selected")
