"""A finished figure, moved from linear axes to logarithmic ones or back."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from regviz.base.arrays import Floats
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.description import (
    Area,
    Bars,
    Box,
    Figure,
    Heading,
    Image,
    Labels,
    Line,
    Mark,
    Points,
    Rule,
    Series,
    Texts,
)
from regviz.figures.core.styles import AxisScale

M = TypeVar("M", bound=Mark)
Side: TypeAlias = Literal["x", "y"]
Move: TypeAlias = Callable[[Floats], Floats]

_MOST_DECADES = 12
# A straight segment becomes a curve, so a line is cut into about this many pieces.
_PIECES = 400
_IMAGE_CELLS = 300


def scale_name(axis: Axis) -> AxisScale:
    return "log" if axis.scale in ("log", "asinh") else "linear"


def why_no_range(figure: Figure, side: Side) -> str:
    axis: Axis = getattr(figure, side)
    if figure.table or figure.message:
        return "This figure has no axes."
    if axis.facets or axis.placed is not None or (figure.tiles and not axis.label):
        return f"Each of the small plots has its own {side} axis."
    return ""


def why_no_other_scale(figure: Figure, side: Side) -> str:
    axis: Axis = getattr(figure, side)
    if reason := why_no_range(figure, side):
        return reason
    if axis.names or axis.downward or axis.scale == "date":
        things = "dates" if axis.scale == "date" else "names"
        return f"The {side} axis shows {things}, so it has one scale only."
    return "This figure needs the same scale in both directions." if figure.square else ""


def in_other_scale(figure: Figure, side: Side) -> Axis:
    """Over the same values. Where some are negative, a log axis is logarithmic both ways."""
    axis: Axis = getattr(figure, side)
    low, high = np.clip(axis.values(np.array([axis.low, axis.high])), -1e300, 1e300).tolist()
    if scale_name(axis) == "log":
        high = 1.02 * 10.0 ** axis.reach[1] if axis.reach and axis.scale == "log" else high
        low = -0.02 * high if 0 <= low < high / 5 else low
        step = 10.0 ** math.floor(math.log10((high - low) / 500))
        other = replace(axis, scale="linear", low=low, high=high, zero_at=None, step=step)
    else:
        # The curves of small plots go on beyond their rows.
        rows = _places(figure, side, Points)
        places = rows if figure.tiles and len(rows) else _places(figure, side)
        places = places[(places >= low) & (places <= high)]
        top = max(abs(low), abs(high))
        if places.min(initial=0) < 0 or not places.any():
            knee = 10.0 ** round(math.log10(top / 300))
            ends = math.asinh(low / knee), math.asinh(high / knee)
            other = replace(axis, scale="asinh", knee=knee, low=ends[0], high=ends[1])
        else:
            least = max(places[places > 0].min(), top * 10.0**-_MOST_DECADES)
            bottom, _ = padded(math.log10(least), math.log10(top), 0.04)
            other = replace(axis, scale="log", low=bottom, high=math.log10(top))
    other = replace(other, calm=None)
    if axis.reach is None:
        return other
    first, last = np.clip(mover(axis, other)(np.array(axis.reach)), other.low, other.high).tolist()
    return replace(other, reach=(0.0 if axis.zero_at is not None else first, last))


def mover(old: Axis, new: Axis) -> Move:
    """From the plot coordinates of one axis to those of the other."""
    if (old.scale, old.knee) == (new.scale, new.knee):
        return lambda positions: positions
    return lambda positions: new.place(old.values(positions))


def moved_box(box: Box, across: Move, up: Move) -> Box:
    return Box(*across(np.array(box[:2])).tolist(), *up(np.array(box[2:])).tolist())


def rescaled(figure: Figure, x: Axis, y: Axis) -> Figure:
    """On these axes, which measure the same things as its own."""
    across, up = mover(figure.x, x), mover(figure.y, y)
    back = mover(x, figure.x), mover(y, figure.y)

    def moved(mark: M) -> M:
        changes: dict[str, Any] = {"clip": mark.clip and moved_box(mark.clip, across, up)}
        if isinstance(mark, Line):
            mark = mark if figure.x.scale == "integer" else _subdivided(mark)  # type: ignore[assignment]
            if probe := getattr(mark, "probe", None):
                changes["probe"] = lambda at: probe(_one(back[0], at))
        match mark:
            case Series() | Area() | Labels():
                changes |= {"x": across(mark.x), "y": up(mark.y)}
            case Bars():
                changes |= {"x": across(mark.x), "low": up(mark.low), "high": up(mark.high)}
            case Rule():
                changes["position"] = _one(across if mark.upright else up, mark.position)
            case Texts():
                changes |= {"x": across(mark.x), "y": _one(up, mark.y)}
            case Heading():
                changes |= {"left": _one(across, mark.left), "right": _one(across, mark.right)}
            case Image():
                changes |= _resampled(mark, moved_box(mark.box, across, up), Box.of(x, y), *back)
        return replace(mark, **changes)

    def own(a: float, b: float) -> tuple[float, float]:
        return _one(back[0], a), _one(back[1], b)

    def asked_in_own(rows_in: Callable[[Box], Any] | None) -> Any:
        return rows_in and (lambda box: rows_in(moved_box(box, *back)))

    cells_at, grab = figure.cells_at, figure.grab

    def grabbed(a: float, b: float) -> Any:
        assert grab is not None
        move = grab(*own(a, b))
        return lambda a, b: move(*own(a, b))

    tiles = (
        replace(
            tile,
            x=x if figure.x.label else tile.x,
            marks=tuple(map(moved, tile.marks)),
            rows_in=asked_in_own(tile.rows_in),
        )
        for tile in figure.tiles
    )
    return replace(
        figure,
        x=x,
        y=y,
        marks=tuple(map(moved, figure.marks)),
        tiles=tuple(tiles),
        rows_in=asked_in_own(figure.rows_in),
        cells_at=None if cells_at is None else lambda a, b: cells_at(*own(a, b)),
        grab=None if grab is None else grabbed,
    )


def zeros_lost(figure: Figure, side: Side) -> int:
    """How many points a log axis in place of this linear one would leave out."""
    return int(np.count_nonzero(_places(figure, side, Points) == 0))


def _places(figure: Figure, side: Side, kind: type[Series] = Series) -> Floats:
    marks = (*figure.marks, *(mark for tile in figure.tiles for mark in tile.marks))
    places = [getattr(mark, side) for mark in marks if isinstance(mark, kind)]
    if kind is Series:
        boxes = (mark.box for mark in marks if isinstance(mark, Image))
        places += [box[:2] if side == "x" else box[2:] for box in boxes]
    return np.concatenate([np.empty(0), *places])


def _one(move: Move, position: float) -> float:
    return float(move(np.array([position]))[0])


def _subdivided(line: Line) -> Line:
    count = len(line.x)
    if count < 2:
        return line
    pieces = min(max(_PIECES // count, 4), 64)
    start, part = np.divmod(np.arange((count - 1) * pieces + 1), pieces)
    end, describe = start + (part > 0), line.describe
    x, y = (v[start] + part / pieces * (v[end] - v[start]) for v in (line.x, line.y))
    nearest = np.where(2 * part > pieces, end, start)
    return replace(
        line,
        x=x,
        y=y,
        terms=None if line.terms is None else line.terms[nearest],
        describe=None if describe is None else lambda i: describe(int(nearest[i])),
    )


def _resampled(image: Image, box: Box, within: Box, across: Move, up: Move) -> dict[str, Any]:
    """Cells of equal size in the new coordinates, each with the value of the old one under it."""
    box = Box(*np.clip(box[:2], *within[:2]).tolist(), *np.clip(box[2:], *within[2:]).tolist())

    def cells(new: tuple[float, ...], old: tuple[float, ...], back: Move, count: int) -> Any:
        middles = new[0] + (np.arange(_IMAGE_CELLS) + 0.5) / _IMAGE_CELLS * (new[1] - new[0])
        share = (back(middles) - old[0]) / (old[1] - old[0])
        return np.clip(share * count, 0, count - 1).astype(np.intp)

    height, width = image.values.shape
    under = np.ix_(
        cells(box[2:], image.box[2:], up, height), cells(box[:2], image.box[:2], across, width)
    )
    values, numbers = image.values[under], image.numbers[under]
    return {"box": box, "values": values, "numbers": numbers, "written": False}
