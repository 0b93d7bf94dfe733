"""What depends on the part of a figure that is in view, on the screen and in files alike."""

from dataclasses import replace

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.words import format_number
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Box, Figure, Labels, Mark, Points, Shape

# Shares of the plot's height.
_ARROW_INSET, _LABEL_INSET, _GROWTH = 0.025, 0.14, 0.025
_MOST_LABELS = 12


def framed(figure: Figure, box: Box | None) -> Figure:
    """The figure with its axes set to what is in view."""
    if box is None or figure.tiles:
        return figure
    x = replace(figure.x, low=box.left, high=box.right)
    return replace(figure, x=x, y=replace(figure.y, low=box.bottom, high=box.top))


def held(axis: Axis, shown: Axis) -> Axis:
    """For a drag or an animation: with the range that was shown, grown if rows would leave it."""
    if axis.calm and shown.calm and axis.measures == shown.measures:
        low, high = max(shown.low, -axis.calm), min(shown.high, axis.calm)
        return replace(axis, low=min(axis.low, low), high=max(axis.high, high))
    if axis == shown or (axis.meaning, axis.subject) != (shown.meaning, shown.subject):
        return axis
    low, high = shown.low, shown.high
    if axis.covers:
        (least, most), room = axis.covers, _GROWTH * (high - low)
        low, high = least - room if least < low else low, most + room if most > high else high
    return replace(axis, low=low, high=high, reach=shown.reach)


def arrows(figure: Figure, box: Box) -> list[Mark]:
    """An arrowhead and the value for each stem that runs off the plot."""
    if not figure.has_stems:
        return []
    if figure.whole and figure.grab is None and figure.y.scale == "linear":
        low, high = figure.whole
        if box.bottom <= low and high <= box.top:
            return []
    height, marks = box.top - box.bottom, list[Mark]()
    edges: tuple[tuple[float, int, Shape], ...] = (
        (box.top, 1, "triangle"),
        (box.bottom, -1, "wedge"),
    )
    for mark in figure.marks:
        if (
            not isinstance(mark, Points)
            or mark.terms is None
            or (describe := mark.describe) is None
        ):
            continue
        for edge, sign, shape in edges:
            off = np.flatnonzero((sign * (mark.y - edge) > 0) & (sign * edge > 0))
            if not off.size:
                continue
            at = np.full(len(off), edge - sign * _ARROW_INSET * height)
            marks.append(
                replace(
                    mark,
                    x=mark.x[off],
                    y=at,
                    size=mark.size + 3,
                    shape=shape,
                    label="",
                    terms=mark.terms[off],
                    describe=lambda i, off=off, text=describe: text(off[i]),  # type: ignore[misc]
                )
            )
            below = edge - (_LABEL_INSET if sign > 0 else -2 * _ARROW_INSET) * height
            marks.append(_values(mark.x[off], below, figure.y.values(mark.y[off]), box))
    return marks


def _values(x: Floats, y: float, values: Floats, box: Box) -> Labels:
    order = np.argsort(-np.abs(values), kind="stable")[:_MOST_LABELS]
    texts = tuple(format_number(float(f"{value:.2g}")) for value in values[order])
    beside = x[order] + 0.004 * (box.right - box.left)
    return Labels(beside, np.full(len(order), y), texts, ink="muted")
