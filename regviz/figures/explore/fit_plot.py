"""The Fit plot: the curve over the data, a small curve for each input, or predicted values."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regviz.data.generators import BLANK
from regviz.data.table import Column
from regviz.figures.core.axes import shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Figure
from regviz.figures.core.scene import Look, Scene
from regviz.figures.curves.by_hand import hand_fit
from regviz.figures.curves.curve_plot import CurvePlot, main_input, only_input
from regviz.figures.curves.input_plot import input_figure
from regviz.figures.explore.effects import (
    MOST_GROUPS,
    MOST_INPUTS,
    each_group_figure,
    effects_figure,
)
from regviz.figures.explore.predicted_plot import predicted_figure
from regviz.figures.parts.pins import pinned
from regviz.figures.parts.remarks import joined
from regviz.model.fit import FittedModel
from regviz.model.settings import Cells

EFFECTS, OBSERVED, EACH_GROUP, ALONG = "effects", "observed", "groups", "along "
"""The values of `Look.fit_view`. The name of an input follows the last."""


def views(fit: FittedModel) -> list[tuple[str, str]]:
    """Each with its title, the usual one first."""
    sample, main = fit.sample, main_input(fit)
    if not sample.columns:
        return [(OBSERVED, "predicted")]
    along = [(ALONG + name, f"along {name}") for name in sample.columns if name != sample.data.by]
    if main is None:
        both = [(EFFECTS, "each input"), (OBSERVED, "predicted")]
        # A few small plots say little about a model of many more inputs.
        return [*(both[::-1] if len(along) > MOST_INPUTS else both), *along]
    first = [(ALONG + main.name, "curves" if sample.group_column else "curve")]
    if sample.group_levels and 1 < len(sample.group_levels.codes) <= MOST_GROUPS:
        first.append((EACH_GROUP, "each group"))
    if only_input(fit):
        return first
    others = [view for view in along if view[0] != first[0][0]]
    each = [(EFFECTS, "each input")] if others else []
    return [*first, *each, (OBSERVED, "predicted"), *others]


def view_of(fit: FittedModel, look: Look) -> str:
    offered = cached(fit.lifetimes.terms, view_of, lambda: [view for view, _ in views(fit)])
    return look.fit_view if look.fit_view in offered else offered[0]


def input_in_view(fit: FittedModel, look: Look) -> Column | None:
    """If the Fit plot is one plot along an input."""
    view = view_of(fit, look)
    return fit.sample.columns[view.removeprefix(ALONG)] if view.startswith(ALONG) else None


def fit_figure(scene: Scene) -> Figure:
    if column := input_in_view(scene.fit, scene.look):
        figure, remarks = _curve(scene, column), list[str]()
    else:
        figure, remarks = _other_view(scene), []
        if scene.fit.sample.weights.sds is not None:
            remarks.append("error bars are drawn along one input")
        if scene.look.overlay in ("residuals", "squares"):
            remarks.append("residuals are drawn along one input")
    if hand_fit(scene) and figure.grab is None:
        remarks.append(
            "a curve by hand needs one input and no groups, but the stems can be dragged"
        )
    return replace(figure, remark=joined([figure.remark, *remarks])) if any(remarks) else figure


def _other_view(scene: Scene) -> Figure:
    view, look = view_of(scene.fit, scene.look), scene.look
    if view == OBSERVED:
        return replace(predicted_figure(scene, with_held_out=True), title="Fit")
    if view == EFFECTS:
        return replace(effects_figure(scene), title="Fit")
    whole = replace(scene, zoom=None, look=replace(look, group=None))
    figure = each_group_figure(CurvePlot(whole, as_data=True, small=True))
    no_pins = "pins are drawn on the other views" if scene.fit.settings.pins else ""
    return replace(figure, remark=joined([figure.remark, no_pins]))


def _curve(scene: Scene, column: Column) -> Figure:
    look, sample, plot = scene.look, scene.fit.sample, CurvePlot(scene, column, as_data=True)
    figure = input_figure("Fit", plot, pinned(scene), look.overlay == "terms", reads_back=True)
    truth = sample.untransformed.truth
    editing = look.editing or (truth is not None and sample.table.name == BLANK)
    if why_not := _why_not_moved(plot):
        return replace(figure, hint=joined([figure.hint, why_not if editing else ""]))
    why_not = _why_not_added(plot)
    advice = why_not or ("click adds, right-click deletes" if look.overlay == "none" else "")
    hint = joined([figure.hint, advice if editing else ""])
    if editing or (truth and not figure.grab):
        figure = replace(figure, touch="edit" if editing and not why_not else "move")
    return replace(figure, hint=hint, cells_at=_cells_at(plot))


def _why_not_moved(plot: CurvePlot) -> str:
    if plot.others or plot.x.codes is not None:
        return "adjusted points cannot be edited"
    if {plot.column.name, plot.y.column.name} & plot.scene.fit.sample.derived.keys():
        return "points that a formula makes cannot be edited, only excluded"
    return ""


def _why_not_added(plot: CurvePlot) -> str:
    sample, data = plot.scene.fit.sample, plot.scene.fit.sample.data
    filled = {plot.column.name, data.target, data.by, data.weights, data.split, data.folds}
    if lacking := [name for name in sample.read if name not in filled]:
        return f"points can be moved, but a new one would have no {shorten(lacking[0])}"
    if plot.groups and plot.groups.chosen is None:
        return "drag a point; to add one, first choose its group"
    return ""


def _cells_at(plot: CurvePlot) -> Callable[[float, float], Cells]:
    across, up, groups = plot.x, plot.y, plot.groups
    group: Cells = ()
    if plot.scene.look.editing and groups and groups.chosen is not None:
        # The table's own value, which for a column of numbers is not the group's code.
        name, row = groups.column.name, (groups.column.values == groups.chosen).argmax()
        group = ((name, float(plot.scene.fit.sample.table[name].values[row])),)

    def cells(x: float, y: float) -> Cells:
        position = (
            (s.column.name, float(s.values(np.array([at]))[0])) for s, at in ((across, x), (up, y))
        )
        return *position, *group

    return cells
