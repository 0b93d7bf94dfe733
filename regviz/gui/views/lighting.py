"""The marks that are drawn over a plot while a term is pointed at, there or in another plot."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regviz.figures.core.description import Bars, Figure, Labels, Line, Mark, Points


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
