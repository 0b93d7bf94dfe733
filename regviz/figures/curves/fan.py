"""The fan of quantiles on a curve plot, drawn as one family."""

from collections.abc import Sequence
from dataclasses import replace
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

_INK: Ink = "fit"
_WIDTHS, _OPACITIES = (1.0, 1.4, 2.4, 1.4, 1.0), (0.6, 0.8, 1.0, 0.8, 0.6)
_MARGIN = 0.03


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
        replace(line, width=width, opacity=opacity, describe=lambda _, q=quantile: f"{q:.0%}")
        for line, quantile, width, opacity in zip(curves, FAN, _WIDTHS, _OPACITIES, strict=False)
    ]
    remark = cached(fits[0], on_crossing, lambda: on_crossing(fits))
    return Fan(lines, _name_ends(plot, lines), remark)


def on_crossing(fits: Sequence[FittedModel]) -> str:
    """Return a remark if the curves of some quantiles are in the wrong order."""
    if not (crossing := find_crossing(fits)):
        return ""
    lower, upper, rows = crossing
    return f"the {100 * lower:.3g}% and {100 * upper:.3g}% curves cross, at {counted(rows, 'row')}"


def _name_ends(plot: CurvePlot, lines: list[Line]) -> list[Labels]:
    """Name each curve at the last place where it is in sight. The median and the outer go first."""
    box, ends = plot.box, []
    room = _MARGIN * plot.height
    right = box.right - 2 * _MARGIN * (box.right - box.left)
    for index in (2, 0, 4, 1, 3)[: len(lines)]:
        x, y = lines[index].x, lines[index].y
        # A straight line keeps only a few vertices, so places between them are tried too.
        x, y = (np.append(np.linspace(v[:-1], v[1:], 20, endpoint=False).T, v[-1]) for v in (x, y))
        inside = np.flatnonzero((x <= right) & (y > box.bottom + room) & (y < box.top - room))
        if inside.size:
            last = inside[x[inside].argmax()]
            ends.append((x[last], y[last], f"{FAN[index]:.0%}"))
    if not ends:
        return []
    across, up, texts = zip(*ends, strict=True)
    return [Labels(np.array(across), np.array(up), texts, "right", backed=True, ink=_INK)]
