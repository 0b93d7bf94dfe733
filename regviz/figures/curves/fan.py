"""The fan of quantiles on a curve plot, drawn as one family."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from regviz.analysis.fan import FAN, find_crossing, fit_fan
from regviz.base.words import counted
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Beside, Labels, Line
from regviz.figures.core.theme import Ink
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.curves.fitted import Fitted
from regviz.figures.parts.pins import Pin
from regviz.model.fits.fit import FittedModel

_INK: Ink = "fifth"
_WIDTHS, _OPACITIES = (1.2, 1.6, 2.4, 1.6, 1.2), (0.7, 0.85, 1.0, 0.85, 0.7)
# The room for a name, as shares of the plot's height and width.
_MARGIN, _NAME = 0.035, 0.06
# A name on a curve needs this share of that height between the curve and each neighbour.
_CLEAR = 0.5
_SIDES: tuple[Beside, ...] = ("below", "right", "right", "right", "above")


class Fan(NamedTuple):
    lines: list[Line]
    names: list[Labels]
    remark: str = ""


def draw_fan(plot: CurvePlot, fitted: Fitted) -> Fan:
    fits = fit_fan(plot.scene.fit, plot.scene.workspace)
    if not fits:
        return Fan([], [], "the fan is being fitted" if fits is None else "")
    label = f"quantiles, {100 * FAN[0]:.0f} to {FAN[-1]:.0%}"
    curves = fitted.pinned([Pin(fit, None, label, _INK) for fit in fits])
    lines = [
        replace(line, width=width, opacity=opacity, describe=partial(_name, quantile))
        for line, quantile, width, opacity in zip(curves, FAN, _WIDTHS, _OPACITIES, strict=False)
    ]
    has_many = plot.separates and plot.groups is not None and plot.groups.chosen is None
    remark = cached(fits[0], on_crossing, lambda: on_crossing(fits))
    return Fan(lines, [] if has_many else _name_ends(plot, fits), remark)


def _name(quantile: float, _: int) -> str:
    return f"{quantile:.0%} quantile"


def on_crossing(fits: Sequence[FittedModel]) -> str:
    """Return a remark if the curves of some quantiles are in the wrong order."""
    if not (crossing := find_crossing(fits)):
        return ""
    lower, upper, rows = crossing
    return f"the {100 * lower:.3g}% and {100 * upper:.3g}% curves cross, at {counted(rows, 'row')}"


def _name_ends(plot: CurvePlot, fits: Sequence[FittedModel]) -> list[Labels]:
    """Name the outer curves from outside, and an inner one only where no other crosses its name."""
    box, x, room = plot.box, plot.grid, _MARGIN * plot.height
    length = _NAME * (box.right - box.left)
    heights = np.array([plot.along(fit) for fit in fits])
    # The name that is centred at each x reaches from the first of these to the last.
    spans = np.array([[np.interp(x + k * length / 2, x, y) for k in (-1, 0, 1)] for y in heights])
    lows, highs = spans.min(axis=1), spans.max(axis=1)
    is_inside = (heights > box.bottom + 2 * room) & (heights < box.top - 2 * room)
    is_inside &= (x >= box.left + length) & (x <= box.right - length)
    names, last = [], len(fits) - 1
    for index in (last, 0, 2, 1, 3):
        y = heights[index]
        under = np.delete(highs, index, axis=0)[:index].max(axis=0, initial=-np.inf)
        over = np.delete(lows, index, axis=0)[index:].min(axis=0, initial=np.inf)
        if index in (0, last):
            gap, at = np.minimum(y - under, over - y) + room, x
        else:
            gap, at = np.minimum(y - under, over - y), x - length / 2
        # The last of the clearest places is taken. A steep curve would leave its name behind.
        scores = np.minimum(gap, 1.5 * room) - np.maximum(highs[index] - lows[index] - room, 0)
        scores = np.where(is_inside[index], np.nan_to_num(scores, nan=-np.inf), -np.inf)
        k = len(x) - 1 - int(scores[::-1].argmax())
        if scores[k] > (-np.inf if index in (0, last) else _CLEAR * room):
            side, text = _SIDES[index], f"{FAN[index]:.0%}"
            names.append(Labels(at[[k]], y[[k]], (text,), side, True, ink=_INK))
    return names
