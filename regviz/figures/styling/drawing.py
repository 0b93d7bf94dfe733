"""A plot as the user has styled it. The window and every export draw through here."""

from dataclasses import replace
from typing import Any

import numpy as np

from regviz.base.words import format_number
from regviz.data.table import Column
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Box, Figure
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import UNSTYLED, AxisStyle, PlotStyle
from regviz.figures.curves.forecast import read_place
from regviz.figures.curves.scales import not_shown
from regviz.figures.explore.stem_axis import without_scale_remark
from regviz.figures.parts.remarks import joined, value_text
from regviz.figures.styling.rescaling import (
    Side,
    in_other_scale,
    moved_box,
    mover,
    rescaled,
    scale_name,
    why_no_other_scale,
    why_no_range,
    zeros_lost,
)

LOG_BOTH_WAYS = "log scale away from 0"
SIDES: tuple[Side, Side] = ("x", "y")


def drawn(name: str, scene: Scene) -> Figure:
    style, zoom = scene.look.style_of(name), dict(scene.look.zooms).get(name)
    if style is UNSTYLED:
        return describe(name, scene)
    if style.x == style.y == AxisStyle():
        return _worded(describe(name, scene), style)

    def build(box: Box | None) -> Figure:
        zooms = ((name, box),) if box else ()
        return describe(name, replace(scene, look=replace(scene.look, zooms=zooms)))

    plain = build(None)
    (x, y), remarks = zip(*(_axis(plain, side, style) for side in SIDES), strict=True)
    in_view = moved_box(zoom or Box.of(x, y), mover(x, plain.x), mover(y, plain.y))
    is_framed = zoom or style.x.locked or style.y.locked
    if is_framed and not plain.tiles and np.isfinite(in_view).all():
        # Curves are drawn across what is in view, and as finely as that needs.
        plain = replace(build(in_view), x=plain.x, y=plain.y)
    if (x.scale, y.scale) == (plain.x.scale, plain.y.scale):
        tiles = tuple(replace(tile, x=x) for tile in plain.tiles) if x != plain.x else plain.tiles
        figure = replace(plain, x=x, y=y, tiles=tiles)
    else:
        with np.errstate(over="ignore", invalid="ignore"):
            figure = rescaled(plain, x, y)
    said = plain.remark if y.scale == plain.y.scale else without_scale_remark(plain.remark)
    return _worded(replace(figure, remark=joined([said, *dict.fromkeys(remarks)])), style)


def range_problem(axis: Axis, low: float | None, high: float | None) -> str:
    """Why the axis cannot have these ends. One that is None stays where it is."""
    given = [end for end in (low, high) if end is not None]
    if any(not abs(end) < 1e150 for end in given):
        return "The ends of an axis must be numbers from −1e150 to 1e150."
    if axis.scale == "log" and any(end < 0 or (not end and axis.zero_at is None) for end in given):
        return f"A log axis cannot reach {format_number(min(given))}. Give a value above 0."
    first, last = _ends(axis, low, high)
    if not last - first > 1e-11 * max(abs(first), abs(last)):
        return "The low end of an axis must be below its high end."
    return ""


def restyled(look: Look, name: str, style: PlotStyle) -> Look:
    """A curve over the data has log axes of its own, which also space its points evenly."""
    before, changes = look.style_of(name), dict[str, Any]()
    for side in SIDES:
        axis: AxisStyle = getattr(style, side)
        if PLOTS[name].along and axis.scale:
            changes[f"log_{side}"], axis = axis.scale == "log", replace(axis, scale=None)
        if replace(axis, measures=None) == AxisStyle():
            axis = AxisStyle()
        style = replace(style, **{side: axis})  # type: ignore[arg-type]
    old, new = ([(a.low, a.high, a.scale) for a in (s.x, s.y)] for s in (before, style))
    if old != new or any(getattr(look, field) != value for field, value in changes.items()):
        # A zoom would hide the change.
        changes["zooms"] = tuple(zoom for zoom in look.zooms if zoom[0] != name)
    styles = dict(look.styles) | {name: style}
    kept = tuple((plot, chosen) for plot, chosen in styles.items() if chosen != UNSTYLED)
    return replace(look, styles=kept, **changes)


def _axis(figure: Figure, side: Side, whole: PlotStyle) -> tuple[Axis, str]:
    """With a remark on anything that the reader must know."""
    axis: Axis = getattr(figure, side)
    style, remark = getattr(whole, side).on(axis.label), ""
    if style.scale not in (None, scale_name(axis)) and not why_no_other_scale(figure, side):
        axis = in_other_scale(figure, side)
        if axis.scale == "asinh":
            remark = LOG_BOTH_WAYS
        elif axis.scale == "log":
            remark = not_shown(zeros_lost(figure, side), "point")
    if style.locked and not why_no_range(figure, side):
        if range_problem(axis, style.low, style.high):
            return axis, joined([remark, f"the chosen {side} range does not suit this axis"])
        low, high = _ends(axis, style.low, style.high)
        subject = axis.subject, style
        axis = replace(axis, low=low, high=high, subject=subject, covers=None, calm=None)
    return axis, remark


def _ends(axis: Axis, low: float | None, high: float | None) -> tuple[float, float]:
    if axis.downward:
        low, high = high, low
    # The stop for 0 keeps its margin.
    low = None if low == 0 and axis.zero_at is not None else low
    return axis.low if low is None else axis.at(low), axis.high if high is None else axis.at(high)


def _worded(figure: Figure, style: PlotStyle) -> Figure:
    def axis(plain: Axis, chosen: AxisStyle) -> Axis:
        label = chosen.on(plain.label).label
        plain = plain if style.grid else replace(plain, grid=False)
        return (
            replace(plain, label=label, own_label=plain.label) if label and plain.label else plain
        )

    figure = replace(
        figure, x=axis(figure.x, style.x), y=axis(figure.y, style.y), shows_legend=style.legend
    )
    if style.title is not None:
        figure = replace(figure, title=style.title, own_title=figure.title)
    if style.caption is not None:
        formula = figure.formula if style.caption else ""
        figure = replace(figure, explanation=style.caption, formula=formula)
    return figure


def read_end(axis: Axis, text: str) -> float | None:
    """Empty text and “auto” leave the end to the figure."""
    if (text := text.strip()) in ("", "auto"):
        return None
    return read_place(text, _column(axis), "The end of the axis")


def end_text(axis: Axis, value: float) -> str:
    return value_text(_column(axis), value) if axis.scale == "date" else f"{value:.12g}"


def _column(axis: Axis) -> Column:
    return Column(axis.label, "date" if axis.scale == "date" else "number", np.empty(0))
