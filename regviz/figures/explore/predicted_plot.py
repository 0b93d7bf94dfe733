"""Each row's prediction against its observed target."""

from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.coefficients import term_alone
from regviz.analysis.diagnostics.held_out import (
    has_held_out_predictions,
    held_out_predictions,
    interpolated_predictions,
)
from regviz.base.arrays import Floats, Ints
from regviz.figures.core.axes import padded
from regviz.figures.core.description import Bars, Box, Figure, Labels, Line, Mark, Points
from regviz.figures.core.scene import Scene
from regviz.figures.curves.scales import ColumnScale, not_shown, scale_of
from regviz.figures.parts.groups import groups_of
from regviz.figures.parts.pins import pinned
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.scatter import Scatter, row_points, shown_rows, shows_test_rows, terms_of
from regviz.model.fit import FittedModel

HELD_OUT = "held out in CV"


def predicted_figure(scene: Scene, with_held_out: bool = False) -> Figure:
    """Where no test rows are drawn, `with_held_out` adds the predictions of cross-validation."""
    fit, sample, look = scene.fit, scene.fit.sample, scene.look
    with_test = shows_test_rows(sample)
    across, up = (
        scale_of(sample, sample.response, 0.08, log, with_test) for log in (look.log_x, look.log_y)
    )

    def place(rows: Ints, model: FittedModel = fit) -> tuple[Floats, Floats]:
        predicted = model.likelihood.to_response(model.predict_terms(terms_of(model, rows)))
        return across.rows(rows), up.place(predicted)

    x, y = replace(across.axis, label=f"observed {across.axis.label}"), up.axis
    key = ("predicted", fit.key, across.stretch, up.stretch)
    scatter = Scatter(scene, key, place, True, with_test, groups=groups_of(sample, look.group))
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
        marks += [Bars(*misses, ink="cv", opacity=0.45, layer=HELD_OUT), held_out]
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
    return replace(points, ink="cv", shape="ring", layer=HELD_OUT)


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
