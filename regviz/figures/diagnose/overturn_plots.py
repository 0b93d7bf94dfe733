"""A coefficient as its most influential rows are left out, and the curve without those rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.overturning import (
    Overturning,
    Refit,
    coefficient_names,
    measure,
    overturning,
    refit_without,
)
from regviz.analysis.estimates.inference import LEVEL
from regviz.base.arrays import Ints
from regviz.base.errors import NotApplicable
from regviz.base.studies import Study
from regviz.base.words import counted, format_number
from regviz.data.row_names import row_name
from regviz.figures.core.axes import Axis, padded, shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Area, Figure, Labels, Line, Mark, Points, Shape
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.curves.curve_plot import CurvePlot, main_input
from regviz.figures.curves.fitted import Fitted
from regviz.figures.explore.stems import ZERO_LINE
from regviz.figures.options import Choices, PlotOption
from regviz.figures.parts.pins import Pin
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.scatter import row_points
from regviz.figures.parts.trace import marker_at
from regviz.model.fits.fit import FittedModel
from regviz.model.refusals import excluding

_TITLE, _FIT_TITLE = "Which rows carry this result?", "Fit without those rows"
_LIVE_CELLS = 20_000
_MOST_DOTS, _MOST_RINGED, _MOST_NAMED = 60, 2000, 8


def _coefficients(fit: FittedModel) -> Choices:
    labels = (*fit.design.original_labels, *fit.fitted_parameters)
    return list(zip(coefficient_names(fit), labels, strict=True))


COEFFICIENT = PlotOption("overturn", "The coefficient to overturn", _coefficients)


def overturn_figure(scene: Scene) -> Figure:
    fit, term = scene.fit, _chosen_term(scene.fit)
    x, y = Axis("rows left out", scale="integer"), Axis(f"coefficient of {shorten(term)}")
    if (search := scene.follow(overturning(fit, term))) is None:
        return Figure(_TITLE, x, y, awaiting=("errors",))
    rows, last = _rows_left_out(scene, search), len(search.rows)
    _, values, margins = np.array(search.steps).T
    low, high = np.nanmin([*values - margins, 0.0]), np.nanmax([*values + margins, 0.0])
    x = Axis(x.label, *padded(0, max(last, 1), 0.06), "integer", reach=(0, last))
    y = Axis(y.label, *padded(low, high, 0.1))
    return Figure(
        _TITLE,
        x,
        y,
        (*cached(search, _marks, lambda: _marks(scene.fit, search)), marker_at(len(rows))),
        joined([*search.findings, "" if search.is_done else "still searching"]),
        remedy=excluding(rows, fit.sample.data) if len(rows) else None,
        knobs=("left_out", None),
        explanation="Each step leaves out the row that moves the coefficient furthest towards the "
        "other sign, and fits again. Another set of fewer rows may be enough. A row that carries a "
        "result need not be wrong.",
    )


def _chosen_term(fit: FittedModel) -> str:
    if not (names := coefficient_names(fit)):
        raise NotApplicable("The model has no terms.")
    return fit.settings.overturn or names[0]


def _rows_left_out(scene: Scene, search: Overturning) -> Ints:
    """Until the slider is moved, these are the rows that make the first change, if any do."""
    count = scene.look.left_out
    return search.rows[: (search.significance or search.sign or 0) if count is None else count]


def _marks(fit: FittedModel, search: Overturning) -> list[Mark]:
    counts, values, margins = np.array(search.steps).T

    def describe(i: int) -> str:
        count = search.steps[i].left_out
        last = f", the last being row {search.rows[count - 1] + 1:,}" if count else ""
        return f"without {counted(count, 'row')}{last}\n{_estimate(search.steps[i])}"

    known = np.isfinite(margins)
    sides = np.append(counts[known], counts[known][::-1])
    ends = np.append((values - margins)[known], (values + margins)[known][::-1])
    interval = f"{LEVEL:.0%} interval" + (f" ({fit.errors_label})" if fit.errors_label else "")
    marks: list[Mark] = [
        Area(sides, ends, ink="band", opacity=0.2, label=interval),
        ZERO_LINE,
        Line(counts, values, ink="fit", label="coefficient", describe=describe),
    ]
    if len(counts) <= _MOST_DOTS:
        marks.append(Points(counts, values, ink="fit", describe=describe))
    changes: tuple[tuple[int | None, str, Shape, Ink], ...] = (
        (search.sign, "changes sign", "square", "fourth"),
        (search.significance, "loses significance", "diamond", "other"),
    )
    for count, label, shape, ink in changes:
        if count:
            at = counts == count
            marks.append(Points(counts[at], values[at], 13.0, shape, ink=ink, label=label))
    return marks


def _estimate(step: Refit) -> str:
    return f"{format_number(step.value)} ± {format_number(step.margin, 2)}"


def overturn_fit_figure(scene: Scene) -> Figure:
    fit, term = scene.fit, _chosen_term(scene.fit)
    search, design = scene.follow(overturning(fit, term)), fit.design
    index = coefficient_names(fit).index(term)
    inputs = design.joined.inputs_of(index) if index < len(design.names) else ()
    columns = [fit.sample.columns[name] for name in inputs if name != fit.sample.data.by]
    column = next(iter(columns), main_input(fit) or next(iter(fit.sample.columns.values())))
    plot = CurvePlot(scene, column, as_data=True, held=True)
    _ = plot.rows_box
    fitted = Fitted(plot)
    marks: list[Mark] = [*fitted.lines()]
    if search is None or not len(rows := _rows_left_out(scene, search)):
        return plot.figure(_FIT_TITLE, [], marks, "no rows are left out")

    def run() -> Iterator[tuple[FittedModel, Refit]]:
        refit = refit_without(fit, rows)
        yield refit, measure(refit, term)

    is_quick = fit.sample.table.rows * (len(design.names) + 1) <= _LIVE_CELLS
    follow = scene.workspace.studies.finish if is_quick else scene.follow
    remark = ""
    if result := follow(Study((refit_without, fit.key, term, len(rows)), "Fitting again", run)):
        marks += fitted.pinned([Pin(result[0], None, "without them", "other", "dashed")])
        remark = f"{shorten(term)}: {_estimate(result[1])}, from {_estimate(search.steps[0])}"
    figure = plot.figure(_FIT_TITLE, [], [*marks, *_ringed(plot, rows)])
    return replace(figure, remark=joined([remark, figure.remark]))


def _ringed(plot: CurvePlot, rows: Ints) -> list[Mark]:
    sample, shown = plot.scene.fit.sample, rows[:: (len(rows) - 1) // _MOST_RINGED + 1]
    x, y = plot.place(shown)
    points = row_points(sample, shown, x, y, 12.0, 1.0, f"{counted(len(rows), 'row')} left out")
    label, first = plot.scene.look.label, slice(_MOST_NAMED)
    names = tuple(shorten(row_name(sample.table, row, label)) for row in shown[first])
    return [
        Labels(x[first], y[first], names, "left", ink="muted"),
        replace(points, shape="ring", ink="other"),
    ]
