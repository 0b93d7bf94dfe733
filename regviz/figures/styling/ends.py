"""The ends of an axis as text."""

import numpy as np

from regviz.data.table import Column
from regviz.figures.core.axes import Axis
from regviz.figures.curves.forecast import read_place
from regviz.figures.parts.remarks import value_text


def read_end(axis: Axis, text: str) -> float | None:
    """Empty text and “auto” leave the end to the figure."""
    if (text := text.strip()) in ("", "auto"):
        return None
    return read_place(text, _column(axis), "The end of the axis")


def end_text(axis: Axis, value: float) -> str:
    return value_text(_column(axis), value) if axis.scale == "date" else f"{value:.12g}"


def _column(axis: Axis) -> Column:
    return Column(axis.label, "date" if axis.scale == "date" else "number", np.empty(0))
