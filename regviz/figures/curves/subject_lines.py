"""A faint line through the rows of each subject."""

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.figures.core.axes import shorten
from regviz.figures.core.description import Line
from regviz.model.rows.subjects import Subjects


def subject_lines(subjects: Subjects, rows: Ints, x: Floats, y: Floats) -> list[Line]:
    """Join the points of the `rows` from left to right, with a break between subjects."""
    order = np.lexsort((x, subjects.codes[rows]))
    order = order[~np.isnan(x + y)[order]]
    breaks = 1 + np.flatnonzero(np.diff(subjects.codes[rows[order]]))
    if len(breaks) + 1 >= len(order):
        return []
    x, y = (np.insert(values[order], breaks, np.nan) for values in (x, y))
    opacity = 0.35 if len(breaks) < 50 else 0.15
    return [Line(x, y, 1.0, ink="muted", opacity=opacity, label=f"each {shorten(subjects.name)}")]
