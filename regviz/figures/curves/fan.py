"""The fan of quantiles on a curve plot, drawn as one family."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from regviz.analysis.fan import FAN, find_crossing, fit_fan
from regviz.base.words import counted
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Labels, Line
from regviz.figures.core.theme import Ink
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.curves.fitted import Fitted
from regviz.figures.parts.pins import Pin
from regviz.model.fit import FittedModel

_INK: Ink = "fifth"
_WIDTHS, _OPACITIES = (1.2, 1.6, 2.4, 1.6, 1.2), (0.7, 0.85, 1.0, 0.85, 0.7)
# The room for a name, as shares of the plot's height and width.
_MARGIN, _NAME = 0.035, 0.08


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
    """Name each curve at the last place where it is in sight, and clear of the others."""
    box, x, room = plot.box, plot.grid, _MARGIN * plot.height
    heights = np.array([plot.along(fit) for fit in fits])
    gaps = np.sort(np.abs(heights[:, None] - heights), axis=1)[:, 1]
    is_inside = (heights > box.bottom + room) & (heights < box.top - room)
    length = _NAME * (box.right - box.left)
    is_inside &= x <= box.right - length
    # A curve that is nowhere clear is named where it is furthest from the others.
    scores = np.where(is_inside, np.minimum(np.nan_to_num(gaps), room), -1.0)
    at, named = np.zeros(len(fits), int), []
    for index in (2, 0, 4, 1, 3):
        if scores[index].max() >= 0:
            named.append(index)
            k = at[index] = len(x) - 1 - scores[index, ::-1].argmax()
            scores[(abs(x - x[k]) < length) & (abs(heights - heights[index, k]) < 1.5 * room)] = -1
    texts = tuple(f"{FAN[index]:.0%}" for index in named)
    return [Labels(x[at[named]], heights[named, at[named]], texts, "right", True, ink=_INK)]
