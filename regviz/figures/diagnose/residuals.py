"""What the fit leaves over: residuals, their distribution, and the rows that pull hardest."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from regviz.analysis.assumptions import serial
from regviz.analysis.diagnostics import normality
from regviz.analysis.diagnostics.binning import Bins
from regviz.analysis.diagnostics.quantile_residuals import quantile_residuals
from regviz.analysis.estimates import inference
from regviz.analysis.estimates.inference import LEVEL
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.studies import Study
from regviz.base.words import format_number
from regviz.data.generators import Generator
from regviz.data.row_names import row_name
from regviz.data.table import Column
from regviz.figures.core.axes import Axis, padded, shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Area, Bars, Box, Figure, Labels, Line, Mark, Points
from regviz.figures.core.scene import Scene
from regviz.figures.curves.input_plot import chosen_input
from regviz.figures.curves.scales import scale_of
from regviz.figures.explore.stems import ZERO_LINE, dot_size
from regviz.figures.parts.groups import groups_of
from regviz.figures.parts.scatter import (
    LIVE_ROWS,
    Scatter,
    row_points,
    shown_rows,
    shows_test_rows,
    terms_of,
)
from regviz.figures.remedies import leaving_residuals
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.loss import USE_SQUARED
from regviz.model.penalties.catalog import USE_RIDGE

_COOKS_LEVELS = (0.5, 1.0)
_MOST_NAMED = 3
_FEWEST_FOR_BINS = 60
_RANDOMISED = "randomised; normal if the model is right"


def residuals_figure(scene: Scene) -> Figure:
    return _residuals(scene, "Residuals against fitted", None)


def input_residuals_figure(scene: Scene) -> Figure:
    return _residuals(scene, "Residuals against an input", chosen_input(scene))


def _residuals(scene: Scene, title: str, column: Column | None) -> Figure:
    fit, sample = scene.fit, scene.fit.sample
    with_test, law = shows_test_rows(sample), fit.likelihood.law
    residuals_at = partial(quantile_residuals, fit) if law else fit.likelihood.residuals
    across = scale_of(sample, column, 0.04, False, with_test) if column else None

    def place(rows: Ints) -> tuple[Floats, Floats]:
        fitted = fit.predict_terms(terms_of(fit, rows))
        return across.rows(rows) if across else fitted, residuals_at(rows, fitted)

    key = ("residuals", fit.key, column and column.name)
    groups = groups_of(sample, scene.look.group)
    scatter = Scatter(scene, key, place, True, with_test, groups=groups)
    box, link = scatter.extent(), fit.likelihood.link
    x = Axis(
        f"fitted {link.scale if link else fit.likelihood.label}", *padded(box.left, box.right, 0.05)
    )
    x = across.axis if across else x
    span = cached(sample, "target span", lambda: sample.span(sample.likelihood.name))
    reach = max(-box.bottom, box.top, 1e-9 * span.length)
    # These can change the size of the residuals many times over within one drag.
    moved = (p.value for p in fit.features.parameters if p.role != "fitted")
    scale = fit.likelihood.scale
    title_y = f"residual of {scale.name}" if scale.name else "residual"
    y = Axis(title_y, -1.1 * reach, 1.1 * reach, subject=(scale, *moved))
    if law:
        reach = 1.1 * max(-box.bottom, box.top, 2.5)
        y = Axis(_quantile_label(fit), -reach, reach)
    rows, remark = scatter.marks(Box.of(x, y))
    if law:
        rows += _binned(scatter, column)
        remark = remark or _RANDOMISED
    if not remark and fit.is_exact:
        remark = "the training rows are fitted exactly"
    names = [] if fit.is_exact else _furthest_named(scene, rows)
    marks = (ZERO_LINE, *names, *rows)
    return scatter.keyed(Figure(title, x, y, marks, remark, rows_in=scatter.rows_in))


def _quantile_label(fit: FittedModel) -> str:
    return "quantile residual" + (" ÷ √φ" if fit.noise_variance > 1 else "")


def _binned(scatter: Scatter, column: Column | None) -> list[Mark]:
    """Return the mean residual in each bin, with the interval that holds 0 if the fit is right."""
    fit = scatter.scene.fit
    rows = shown_rows(fit, scatter.with_test)
    (x, y), these = scatter.shown_places, (fit.sample.roles[rows] >= 0) & scatter.shows(rows)
    if np.count_nonzero(these) < _FEWEST_FOR_BINS:
        return []
    is_level = column is not None and column.kind == "category"
    x = x[these].round() if is_level else x[these]
    bins = Bins(fit.sample, rows[these], x, by_size=False, by_value=is_level)
    at, means, margin = bins.mean(x), bins.mean(y[these]), 2 / np.sqrt(bins.sizes)
    label = "mean of a bin ± 2 SE" + (" (a sample)" if len(rows) < scatter.total else "")
    return [
        Bars(at, means - margin, means + margin, 1.6, ink="truth"),
        Points(at, means, 7.0, "square", hollow=True, ink="truth", label=label),
    ]


def _furthest_named(scene: Scene, marks: list[Mark]) -> list[Mark]:
    """Name the points that are furthest from zero, unless the data are generated."""
    sample = scene.fit.sample
    drawn = [(m.rows, m.x, m.y) for m in marks if isinstance(m, Points) and m.rows is not None]
    if not drawn or isinstance(sample.data.source, Generator):
        return []
    rows, x, y = map(np.concatenate, zip(*drawn, strict=True))
    worst = np.argsort(-np.abs(y))[:_MOST_NAMED]
    # A randomised residual can be among the largest by chance alone.
    worst = worst[np.abs(y[worst]) > 3] if sample.likelihood.law else worst
    texts = tuple(shorten(row_name(sample.table, row, scene.look.label)) for row in rows[worst])
    return [Labels(x[worst], y[worst], texts, ink="muted")]


def qq_figure(scene: Scene) -> Figure:
    fit, sample = scene.fit, scene.fit.sample
    _require_residuals(fit)

    shown, quantiles, remark = shown_rows(fit, with_test=False), None, ""
    if len(shown) < sample.train_count:
        quantiles = scene.follow(normality.all_quantiles(fit))
        every = f"quantiles of {sample.train_count:,} rows"
        remark = every if quantiles else f"{len(shown):,} rows for now"
    rows, normal, residuals = quantiles or normality.quantiles(fit, shown, terms_of(fit, shown))
    ends, reach = np.array([-50.0, 50.0]), 1.12 * max(np.abs(residuals).max(), normal[-1], 2.0)
    marks: list[Mark] = [
        Line(ends, ends, 1.0, "dashed", ink="muted", label="normal"),
        row_points(sample, rows, normal, residuals, 6.5 if len(rows) <= 150 else 4.5, 0.8, "data"),
    ]
    marks[:0] = _furthest_named(scene, marks)
    if (chosen := np.isin(rows, scene.look.selection.rows)).any():
        marks.append(Points(normal[chosen], residuals[chosen], 12, "ring", ink="selected"))

    def rows_in(box: Box) -> Ints:
        return np.sort(rows[box.contains(normal, residuals)])

    x = Axis("normal quantile", *padded(normal[0], normal[-1], 0.06))
    label = "residual ÷ noise SD"
    if fit.likelihood.law:
        label, remark = _quantile_label(fit), remark or _RANDOMISED
    elif not fit.likelihood.is_sum_of_squares:
        label = "(residual − median) ÷ robust SD"
        remark = remark or "this loss does not need normal noise"
    y = Axis(label, -reach, reach)
    return Figure("Normal Q-Q", x, y, tuple(marks), remark, rows_in=rows_in)


def leverage_figure(scene: Scene) -> Figure:
    fit = scene.fit
    if reason := fit.likelihood.no_leverage:
        raise NotApplicable(reason, USE_SQUARED)
    if not inference.has_leverage(fit):
        raise NotApplicable(
            "Leverage needs a fit that is linear in the target, as Ridge is.", USE_RIDGE
        )
    _require_residuals(fit)

    def of(rows: Ints) -> inference.Influence:
        return inference.influence(fit, rows, terms_of(fit, rows))

    def place(rows: Ints) -> tuple[Floats, Floats]:
        influence = of(rows)
        return influence.leverage, np.nan_to_num(influence.standardized)

    shown = shown_rows(fit, with_test=False)
    influence = of(shown)

    def detail(row: int) -> str:
        if (i := int(shown.searchsorted(row))) >= len(shown) or shown[i] != row:
            return "(outside the sample that carries figures)"
        text = f"leverage {format_number(influence.leverage[i])}"
        if fit.is_unpenalized:
            text += f"\nCook’s distance {format_number(influence.cooks[i])}"
        return text

    scatter = Scatter(scene, ("leverage", fit.key), place, True, False, detail)
    box = scatter.extent()
    reach = 1.15 * max(-box.bottom, box.top, 2.0)
    x = Axis("leverage", 0, 1.12 * box.right or 1.0)
    y = Axis("standardised residual", -reach, reach)
    rows, remark = scatter.marks(Box.of(x, y))
    marks: list[Mark] = [ZERO_LINE]
    if fit.is_unpenalized:
        worst = np.argsort(-np.nan_to_num(influence.cooks))[:_MOST_NAMED]
        names = (row_name(fit.sample.table, row, scene.look.label) for row in shown[worst])
        texts = tuple(
            f"{shorten(name)}: D = {format_number(cooks, 2)}"
            for name, cooks in zip(names, influence.cooks[worst], strict=True)
        )
        at = influence.leverage[worst], np.nan_to_num(influence.standardized[worst])
        marks += [_cooks_contours(fit, x.high), Labels(*at, texts, ink="muted")]
    else:
        marks += _furthest_named(scene, rows)
        remark = remark or "Cook’s distance is for a fit with no penalty"
    figure = Figure("Leverage and influence", x, y, (*marks, *rows), remark)
    return scatter.keyed(replace(figure, rows_in=scatter.rows_in))


def _cooks_contours(fit: FittedModel, largest: float) -> Line:
    h = np.append(np.geomspace(1e-3, 1, 60) * min(largest, 1 - 1e-9), np.nan)
    arms = [s * inference.residual_at_cooks(fit, D, h) for D in _COOKS_LEVELS for s in (1, -1)]
    x, y = np.tile(h, len(arms)), np.concatenate(arms)
    return Line(x, y, 1.0, "dashed", ink="fit", label="Cook’s D = 0.5, 1")


def _require_residuals(fit: FittedModel) -> None:
    if fit.is_exact:
        raise NotApplicable(
            "The fit is exact, so it leaves no residuals. Add rows or use fewer terms.",
            leaving_residuals(fit),
        )


class Neighbours(NamedTuple):
    correlations: Floats
    """From lag 0."""
    durbin_watson: float | None
    column: str | None


def neighbours(scene: Scene, live_rows: int) -> Neighbours | None:
    """With more than `live_rows` it does not hold up a drag, and is None until it is known."""
    fit = scene.fit

    def measure() -> Neighbours:
        column = serial.series(fit.sample).column
        return Neighbours(serial.autocorrelation(fit), serial.durbin_watson(fit), column)

    if fit.sample.train_count <= live_rows:
        return measure()
    return scene.follow(Study((Neighbours, fit.key), "Comparing rows", lambda: iter([measure()])))


def autocorrelation_figure(scene: Scene) -> Figure:
    fit, y = scene.fit, Axis("correlation", -1.05, 1.05)
    if fit.is_exact or fit.sample.train_count < 3:
        raise NotApplicable(
            "The fit leaves too few residuals. Use fewer terms, or more rows.",
            leaving_residuals(fit),
        )
    title = "Autocorrelation of the residuals"
    lags = np.arange(1.0, serial.usual_lags(fit.sample.train_count) + 1)
    x = Axis("lag, in rows", *padded(0.5, len(lags) + 0.5, 0.01), "integer")
    if (measured := neighbours(scene, 2 * LIVE_ROWS)) is None:
        return Figure(title, x, y, awaiting=("errors",))
    values = measured.correlations[1:]
    edge, size = serial.chance_correlation(fit.sample.train_count), dot_size(len(lags))
    sides, ends = np.repeat([x.low, x.high], 2), edge * np.array([-1, 1, 1, -1])

    def describe(i: int) -> str:
        return f"lag {i + 1}\ncorrelation {format_number(values[i])}"

    marks = (
        Area(sides, ends, ink="term", opacity=0.22, label=f"{LEVEL:.0%} if independent"),
        ZERO_LINE,
        Bars(lags, 0 * values, values, size / 4, ink="train", layer="errors"),
        Points(lags, values, size, ink="train", layer="errors", describe=describe),
    )
    order = "the file" if measured.column is None else "the dates"
    # A column that the model does not use is not named.
    if measured.column in fit.sample.read:
        order = shorten(measured.column)
    remark = f"in the order of {order}"
    if measured.durbin_watson is not None:
        remark += f"; Durbin–Watson {format_number(measured.durbin_watson)}"
    return Figure(title, x, y, marks, remark)
