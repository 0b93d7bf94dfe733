"""The fitted curve over the data; with several inputs, predicted against observed."""

from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.coefficients import weighted_terms
from regviz.base.arrays import Floats, Ints
from regviz.data.generators import BLANK
from regviz.figures.core.axes import padded
from regviz.figures.core.bands import bands
from regviz.figures.core.curve_plot import COARSE, CurvePlot, only_input
from regviz.figures.core.description import Box, Figure, Line, Mark, Points
from regviz.figures.core.lines import bundle
from regviz.figures.core.pins import pinned
from regviz.figures.core.scatter import Scatter, column_axis, shown_rows, terms_of
from regviz.figures.core.scene import Scene
from regviz.model.fit import FittedModel

_MOST_BASIS_FUNCTIONS = 120
# A curve that crosses the plot this often from top to bottom paints most of it.
_MANY_CROSSINGS = 60


def fit_figure(scene: Scene) -> Figure:
    return _against_observed(scene) if only_input(scene.fit) is None else _curve(scene)


def _curve(scene: Scene) -> Figure:
    fit, look, plot = scene.fit, scene.look, CurvePlot(scene)
    sample = fit.sample
    editing = look.editing or (sample.truth is not None and sample.table.name == BLANK)
    under: list[Mark] = []
    awaiting: tuple[str, ...] = ()
    remark = "click adds, right-click deletes" if editing else ""
    over = _pinned_curves(scene, plot)
    if sample.train_count:
        if look.overlay == "terms":
            under, remark = _basis_functions(scene, plot)
        elif look.overlay == "bands":
            under, remark, awaiting = bands(scene, plot.grid[COARSE], plot.terms(fit)[COARSE])
        x, y = plot.curve(fit)
        travel = np.nansum(np.abs(np.diff(np.clip(y, plot.box.bottom, plot.box.top))))
        if travel > _MANY_CROSSINGS * plot.height:
            under = [*under, Line(x, y, 1.0, ink="fit", label="fit", opacity=0.4)]
        else:
            over.append(Line(x, y, 2.4, ink="fit", label="fit"))
    figure = replace(plot.figure("Fit", under, over, remark), awaiting=awaiting)
    return replace(figure, touch="edit" if editing else "move" if sample.truth else None)


def _pinned_curves(scene: Scene, plot: CurvePlot) -> list[Mark]:
    curves: list[Mark] = []
    for pin in pinned(scene):
        column, target = only_input(pin.fit), pin.fit.sample.target.name
        if column and (column.name, target) == (plot.column.name, scene.fit.sample.target.name):
            line = Line(*plot.curve(pin.fit), 1.6, pin.dash, ink=pin.ink, label=pin.name)
            curves.append(line)
    return curves


def _basis_functions(scene: Scene, plot: CurvePlot) -> tuple[list[Mark], str]:
    """Each term times its coefficient, standing on the intercept, so that they sum to the curve."""
    fit, problem = scene.fit, scene.fit.problem
    active = np.flatnonzero(fit.scaled_coefficients)
    shown = active[np.argsort(-np.abs(fit.scaled_coefficients[active]))[:_MOST_BASIS_FUNCTIONS]]
    curves = weighted_terms(fit, plot.terms(fit)[::4], shown)
    x, y, which = bundle(plot.grid[::4], curves, plot.height)
    term, labels = shown[which], fit.design.labels
    marks: list[Mark] = [
        Line(
            x,
            y,
            1.0,
            ink="term",
            label="weighted terms",
            terms=term,
            describe=lambda i: labels[term[i]],
        )
    ]
    if scene.look.term in fit.design.names:
        chosen = term == fit.design.names.index(scene.look.term)
        marks.append(Line(x[chosen], y[chosen], 2.4, ink="selected"))
    remarks = [f"the {len(shown)} largest terms"] if len(shown) < len(active) else []
    if problem.intercept:
        remarks.append("terms stand on the intercept")
    return marks, "; ".join(remarks)


def _against_observed(scene: Scene) -> Figure:
    fit, sample = scene.fit, scene.fit.sample
    observed = column_axis(sample, sample.target, 0.08)

    def place(rows: Ints, model: FittedModel = fit) -> tuple[Floats, Floats]:
        return sample.target.values[rows], model.predict_terms(terms_of(model, rows))

    x = replace(observed, label=f"observed {observed.label}")
    scatter = Scatter(scene, ("predicted", fit.key), place, moves=True)
    # Predictions may leave the target's range, but wild ones must not flatten all the rest.
    extent, length = scatter.extent(), x.high - x.low
    low, high = padded(extent.bottom, extent.top, 0.04)
    low, high = np.clip([low, high], [x.low - length, x.high], [x.low, x.high + length]).tolist()
    y = replace(observed, label=f"predicted {observed.label}", low=low, high=high)
    rows, remark = scatter.marks(Box.of(x, y))
    if not remark and (extent.bottom < low or extent.top > high):
        remark = "some predictions are far off the plot"
    ends = np.array([2 * x.low - x.high, 2 * x.high - x.low])
    marks: list[Mark] = [Line(ends, ends, 1.0, "dashed", ink="muted", label="perfect fit")]
    for pin in pinned(scene):
        if pin.fit.sample.data == sample.data:
            at = place(shown_rows(pin.fit), pin.fit)
            marks.append(Points(*at, 4.0, pin.shape, ink=pin.ink, label=pin.name, opacity=0.8))
    return Figure(
        "Fit", x, y, (*marks, *rows, *scatter.excluded()), remark, rows_in=scatter.rows_in
    )
