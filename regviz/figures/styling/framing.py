"""What depends on the part of a figure that is in view, on the screen and in files alike."""

from dataclasses import replace

from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Box, Figure

# A share of the plot's height.
_GROWTH = 0.025
# The knee of an asinh axis follows the data, so it moves a little whenever a point is dragged.
_KNEE_DRIFT = 0.1


def framed(figure: Figure, box: Box | None) -> Figure:
    """The figure with its axes set to what is in view."""
    if box is None or figure.tiles:
        return figure
    x = replace(figure.x, low=box.left, high=box.right)
    return replace(figure, x=x, y=replace(figure.y, low=box.bottom, high=box.top))


def with_range(axis: Axis, low: float, high: float) -> Axis:
    return axis if (low, high) == (axis.low, axis.high) else replace(axis, low=low, high=high)


def is_alike(axis: Axis, shown: Axis) -> bool:
    """Return whether the range that was shown still suits this axis."""
    kinds = [(a.measures, a.scale, a.placed is None, a.subject) for a in (axis, shown)]
    return kinds[0] == kinds[1] and abs(axis.knee - shown.knee) <= _KNEE_DRIFT * shown.knee


def held(axis: Axis, shown: Axis) -> Axis:
    """For a drag or an animation: with the range that was shown, grown if rows would leave it."""
    if axis.calm and shown.calm and axis.measures == shown.measures:
        low, high = max(shown.low, -axis.calm), min(shown.high, axis.calm)
        return with_range(axis, min(axis.low, low), max(axis.high, high))
    if axis == shown or not is_alike(axis, shown):
        return axis
    low, high = shown.low, shown.high
    if axis.covers:
        (least, most), room = axis.covers, _GROWTH * (high - low)
        low, high = least - room if least < low else low, most + room if most > high else high
    return replace(axis, low=low, high=high, reach=shown.reach)
