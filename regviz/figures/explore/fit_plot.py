"""The Fit plot: the curve over the data, a small curve for each input, or predicted values."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.held_out import (
    has_held_out_predictions,
    held_out_predictions,
    interpolated_predictions,
)
from regviz.analysis.estimates.coefficients import term_alone
from regviz.base.arrays import Floats, Ints
from regviz.data.generators import BLANK
from regviz.data.table import Column
from regviz.figures.core.axes import Axis, padded, shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Bars, Box, Figure, Labels, Line, Mark, Points
from regviz.figures.core.scene import Look, Scene
from regviz.figures.curves.by_hand import hand_fit
from regviz.figures.curves.curve_plot import CurvePlot, main_input, only_input
from regviz.figures.curves.input_plot import input_figure
from regviz.figures.curves.scales import ColumnScale, not_shown, scale_of
from regviz.figures.explore.effects import (
    MOST_GROUPS,
    MOST_INPUTS,
    each_group_figure,
    effects_figure,
)
from regviz.figures.parts.groups import groups_of
from regviz.figures.parts.outcomes import outcome_name
from regviz.figures.parts.pins import pinned
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.scatter import Scatter, row_points, shown_rows, shows_test_rows, terms_of
from regviz.figures.parts.traces import has_only_categories
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import Sample
from regviz.model.settings import Cells

EFFECTS, OBSERVED, EACH_GROUP, ALONG = "effects", "observed", "groups", "along "
"""The values of `Look.fit_view`. The name of an input follows the last."""
HELD_OUT = "held out in CV"


def views(fit: FittedModel) -> list[tuple[str, str]]:
    """Each with its title, the usual one first."""
    sample, main = fit.sample, main_input(fit)
    if not sample.columns:
        return [(OBSERVED, "predicted")]
    along = [(ALONG + name, f"along {name}") for name in sample.columns if name != sample.data.by]
    if has_only_categories(sample) and len({*sample.columns, sample.data.by} - {None}) <= 2:
        inputs = [c for c in sample.columns.values() if c is not sample.group_column]
        # Fewer levels are easier to tell apart by colour.
        main = max(inputs or sample.columns.values(), key=lambda column: len(column.levels))
        others = [view for view in along if view[0] != ALONG + main.name]
        return [
            (ALONG + main.name, "means"),
            *others,
            (EFFECTS, "each input"),
            (OBSERVED, "predicted"),
        ]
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
    if scene.look.guess is not None and scene.fit.is_reweighted:
        remarks.append("this loss cannot be fitted by hand")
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
    touch = figure.touch
    if editing or (truth and not figure.grab):
        touch = "edit" if editing and not why_not else "move"
    return replace(figure, hint=hint, touch=touch, cells_at=_cells_at(plot))


def _why_not_moved(plot: CurvePlot) -> str:
    if plot.others or plot.x.codes is not None:
        return "adjusted points cannot be edited"
    if {plot.column.name, plot.y.column.name} & plot.scene.fit.sample.derived.keys():
        return "points that a formula makes cannot be edited, only excluded"
    if column := plot.scene.fit.sample.data.sized_by:
        return f"points that are divided by {shorten(column)} cannot be edited, only excluded"
    return ""


def _why_not_added(plot: CurvePlot) -> str:
    sample, data = plot.scene.fit.sample, plot.scene.fit.sample.data
    filled = {plot.column.name, data.target, data.by, data.weights, data.split, data.folds}
    if lacking := [name for name in sample.read if name not in {*filled, data.subject}]:
        return f"points can be moved, but a new one would have no {shorten(lacking[0])}"
    if plot.groups and plot.groups.chosen is None:
        return "drag a point; to add one, first choose its group"
    return ""


def _cells_at(plot: CurvePlot) -> Callable[[float, float], Cells]:
    across, up, groups, sample = plot.x, plot.y, plot.groups, plot.scene.fit.sample
    group: Cells = ()
    if plot.scene.look.editing and groups and groups.chosen is not None:
        # The table's own value, which for a column of numbers is not the group's code.
        name, row = groups.column.name, (groups.column.values == groups.chosen).argmax()
        group = ((name, float(plot.scene.fit.sample.table[name].values[row])),)

    def cells(x: float, y: float) -> Cells:
        at, height = (float(s.values(np.array([v]))[0]) for s, v in ((across, x), (up, y)))
        return (across.column.name, at), (up.column.name, _nearest_target(sample, height)), *group

    return cells


def _nearest_target(sample: Sample, height: float) -> float:
    """Return the nearest value that the target can have, as the table holds it."""
    if sample.likelihood.outcomes:
        row = (sample.response.values == (height > 0.5)).argmax()
        return float(sample.table[sample.data.target].values[row])
    return float(max(round(height), 0)) if sample.likelihood.law else height


def predicted_figure(scene: Scene, with_held_out: bool = False) -> Figure:
    """Where no test rows are drawn, `with_held_out` adds the predictions of cross-validation."""
    fit, sample, look = scene.fit, scene.fit.sample, scene.look
    with_test = shows_test_rows(sample)
    across, up = (
        scale_of(sample, sample.response, 0.08, log, with_test) for log in (look.log_x, look.log_y)
    )
    if is_outcome := across.spread == "outcomes":
        names = tuple(outcome_name(sample, value) or "" for value in (0, 1))
        axis = Axis(sample.response.name, 0.4, 2.6, "integer", names=names)
        across = ColumnScale(sample.response, axis, codes=np.arange(2.0))
    elif (law := sample.likelihood.law) and law.is_share:
        across = replace(across, axis=replace(across.axis, label="share"))

    def place(rows: Ints, model: FittedModel = fit) -> tuple[Floats, Floats]:
        predicted = model.likelihood.to_response(model.predict_terms(terms_of(model, rows)))
        return across.rows(rows), up.place(predicted)

    x, y = replace(across.axis, label=f"observed {across.axis.label}"), up.axis
    key = ("predicted", fit.key, across.stretch, up.stretch)
    groups, jittered = groups_of(sample, look.group), (bool(across.spread), False)
    scatter = Scatter(scene, key, place, True, with_test, groups=groups, jittered=jittered)
    # Predictions may leave the target's range, but wild ones must not flatten all the rest.
    extent, length = scatter.extent(), y.high - y.low
    has_others = scatter.groups or (with_test and sample.test_count and not look.hide_truth)
    with_held_out = with_held_out and not has_others and has_held_out_predictions(fit)
    held_out = _held_out_points(scene, across, up) if with_held_out else None
    if held_out:
        known = np.append(held_out.y[np.isfinite(held_out.y)], extent[2:])
        extent = extent._replace(bottom=float(known.min()), top=float(known.max()))
    low, high = padded(extent.bottom, extent.top, 0.04)
    low, high = np.clip([low, high], [y.low - length, y.high], [y.low, y.high + length]).tolist()
    y = replace(y, label=f"predicted {y.label}", low=low, high=high)
    rows, remark = scatter.marks(Box.of(x, y))
    if with_held_out:
        rows = [replace(mark, label="train") if mark.label == "data" else mark for mark in rows]
    if not remark and (extent.bottom < low or extent.top > high):
        remark = "some predictions are far off the plot"
    ends = np.linspace(2 * x.low - x.high, 2 * x.high - x.low, 2 if x.scale == y.scale else 601)
    perfect = up.place(across.values(ends))
    marks: list[Mark] = [Line(ends, perfect, 1.0, "dashed", ink="muted", label="perfect fit")]
    marks = [] if is_outcome else marks
    for pin in pinned(scene):
        if pin.fit.sample.untransformed.data == sample.untransformed.data:
            at = place(shown_rows(pin.fit, with_test), pin.fit)
            marks.append(Points(*at, 4.0, pin.shape, ink=pin.ink, label=pin.name, opacity=0.8))
    remarks = [
        fit.likelihood.scale.predictions,
        not_shown(scatter.unplaced()) if across.takes_logs or up.takes_logs else "",
        remark,
    ]
    if held_out:
        misses = held_out.x, up.place(across.values(held_out.x)), held_out.y
        marks += [] if is_outcome else [Bars(*misses, ink="cv", opacity=0.45, layer=HELD_OUT)]
        marks.append(held_out)
    marks += [*rows, *scatter.excluded()]

    def light(term: int) -> Figure:
        return Figure("", marks=_term_part(scene, scatter, across, up, term))

    figure = Figure(
        "Predicted against observed",
        x,
        y,
        tuple(marks),
        joined(remarks),
        awaiting=(HELD_OUT,) if with_held_out and not held_out else (),
        rows_in=scatter.rows_in,
        light=light,
    )
    return scatter.keyed(figure)


def _held_out_points(scene: Scene, across: ColumnScale, up: ColumnScale) -> Points | None:
    fit, sample, studies = scene.fit, scene.fit.sample, scene.workspace.studies
    exact = None if scene.dragging else held_out_predictions(fit, studies)
    near = interpolated_predictions(fit, studies) if scene.on_screen else None
    if (predictions := near if exact is None else exact) is None:
        return None
    rows, size = np.flatnonzero(sample.training), 7.0 if len(predictions) <= 150 else 5.0
    places = across.rows(rows), up.place(sample.likelihood.to_response(predictions))
    points = row_points(sample, rows, *places, size, 0.9, HELD_OUT)
    return replace(
        points, ink="cv", shape="ring", layer=HELD_OUT, jittered=(bool(across.spread), False)
    )


def _term_part(
    scene: Scene, scatter: Scatter, across: ColumnScale, up: ColumnScale, term: int
) -> tuple[Mark, ...]:
    """Return a stroke for each row, from its prediction without the term to its prediction."""
    fit, shown = scene.fit, shown_rows(scene.fit, scatter.with_test)
    terms, whole, alone = terms_of(fit, shown), fit.stable_coefficients, term_alone(fit, term)
    drawn = scatter.shows(shown)
    low, high = (
        up.place(fit.likelihood.to_response(fit.predict_terms(terms, stable)[drawn]))
        for stable in (whole - alone, whole)
    )
    name = fit.design.labels[term]
    words = f"what {name} adds" if alone.any() else f"{name} adds nothing"
    corner = np.array([[across.axis.low], [0.1 * up.axis.low + 0.9 * up.axis.high]])
    return (
        Bars(across.rows(shown[drawn]), low, high, 2.0, ink="selected"),
        Labels(corner[0], corner[1], (f"  {words}",), ink="truth"),
    )
