"""The fit over the data along one input, with all that can be drawn on it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regviz.analysis.estimates.coefficients import term_alone, weighted_terms
from regviz.base.arrays import Floats, Ints, largest_first
from regviz.base.errors import NotApplicable
from regviz.data.table import Column
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Area, Bars, Figure, Labels, Line, Mark, Squares
from regviz.figures.core.lines import bundle, needed
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.theme import Ink
from regviz.figures.curves.by_hand import HAND, hand_curves, hand_fit
from regviz.figures.curves.curve_plot import CurvePlot, only_input
from regviz.figures.curves.fan import draw_fan, on_crossing
from regviz.figures.curves.fitted import Bands, Fitted
from regviz.figures.curves.forecast import Forecast
from regviz.figures.curves.observed import observed_shares
from regviz.figures.curves.read_back import ReadBack, read_back
from regviz.figures.parts.groups import MOST_NAMED
from regviz.figures.parts.pins import Pin
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.scatter import rows_in_use, shown_rows, terms_of
from regviz.figures.parts.trace import term_lines
from regviz.figures.parts.traces import has_only_categories
from regviz.model.fits.fit import FittedModel

_MOST_BASIS_FUNCTIONS = 120
# A curve that crosses the plot this often from top to bottom paints most of it.
_MANY_CROSSINGS = 60
# A thick curve that turns this often would hide the points and the bands.
_MANY_TURNS = 60
# Over more points of its own colour than this, a curve needs a rim to be seen.
_CROWD = 500
# More would hide the points and the curve.
_MOST_BARS = 2000
_MOST_SEGMENTS, _MOST_SQUARES = 1000, 300


def input_figure(
    title: str, plot: CurvePlot, pins: list[Pin], with_terms: bool, reads_back: bool = False
) -> Figure:
    scene, fit = plot.scene, plot.scene.fit
    # The axes are settled first: around the points, and then out to the forecast.
    _ = plot.rows_box
    if not fit.sample.train_count:
        return plot.figure(title, [], [])
    bars, on_bars = _error_bars(plot)
    forecast, why_not = Forecast.of(plot)
    fitted = Fitted(plot, whole=forecast is not None, probed=True)
    lines, bands = fitted.lines(), Bands([])
    remarks = [fit.likelihood.scale.curves, on_bars, why_not]
    if plot.traces and not fit.features.interact:
        remarks.append("fitted with no interaction: add one in the list of inputs")
    if plot.y.takes_logs and len(lines) == 1 and np.isnan(plot.along(fit)).any():
        remarks.append("the curve has gaps where it is 0 or less")
    if scene.look.shows_bands or (has_only_categories(fit.sample) and fit.covariance):
        bands = fitted.bands()
    elif forecast:
        bands = fitted.bands(forecast.is_beyond)
    under: list[Mark] = [*bands.marks]
    fan = draw_fan(plot, fitted)
    over: list[Mark] = [*fitted.pinned(pins), *fan.lines]
    remarks[:0] = fan.remark, on_crossing([fit, *(pin.fit for pin in pins)]) if pins else ""
    if forecast:
        remarks.append(forecast.make_room([*lines, *bands.marks]))
        under = [*forecast.region(), *under]
    with_terms = with_terms and only_input(fit) is not None
    if with_terms:
        terms, remark = _basis_functions(plot)
        under, remarks = [*under, *terms], [*remarks, remark]
    hand = hand_fit(scene) if reads_back and only_input(fit) else None
    if scene.look.overlay in ("residuals", "squares"):
        predict = (lambda rows: hand.predict_terms(terms_of(fit, rows))) if hand else plot.profile
        misses, remark = _residual_marks(plot, predict, HAND if hand else "fit")
        under, remarks = [*under, *misses], [*remarks, remark]
    grab, may_zigzag = None, len(lines) == 1 and len(lines[0].y) > min(_MANY_CROSSINGS, _MANY_TURNS)
    if hand:
        lines, grab = hand_curves(plot, hand, lines[0])
        over += lines
    elif may_zigzag and _travel(lines[0], plot) > _MANY_CROSSINGS * plot.height:
        under.append(replace(lines[0], width=1.0, opacity=0.4))
    elif may_zigzag and _turns(lines[0]) > _MANY_TURNS:
        over.append(replace(lines[0], width=1.0))
    elif plot.groups and len(lines) <= MOST_NAMED and plot.scatter.total > _CROWD:
        rims = [Line(m.x, m.y, m.width + 2, ink="paper", opacity=0.8) for m in lines if m.width > 2]
        over += [*rims, *lines]
    else:
        over += lines
    if forecast:
        over += forecast.end()
    if scene.look.term in fit.design.names and not with_terms:
        under += _term_part(plot, fitted, fit.design.names.index(scene.look.term))

    def light(term: int) -> Figure:
        return Figure(title, marks=tuple(_term_part(plot, fitted, term)))

    read = read_back(plot) if reads_back else ReadBack([])
    figure = plot.figure(
        title,
        [*under, *bars],
        [*observed_shares(plot), *over, *fan.names, *read.marks],
        bands.remark,
    )
    return replace(
        figure,
        remark=joined([read.remark, *remarks, figure.remark]),
        target_at=plot.y.values if reads_back else None,
        answer=read.answer,
        grab=grab,
        light=None if with_terms else light,
        hint="drag to pull the curve" if grab else "",
    )


def _turns(line: Line) -> int:
    steps = line.y[1:] - line.y[:-1]
    return int(np.count_nonzero(steps[1:] * steps[:-1] < 0))


def _travel(line: Line, plot: CurvePlot) -> float:
    y = np.minimum(np.maximum(line.y, plot.box.bottom), plot.box.top)
    return float(np.fmax(np.abs(y[1:] - y[:-1]), 0.0).sum())


def _basis_functions(plot: CurvePlot) -> tuple[list[Mark], str]:
    """Each term times its coefficient, standing on the intercept, so that they sum to the curve."""
    scene, fit = plot.scene, plot.scene.fit
    likelihood = fit.likelihood
    if plot.y.takes_logs or likelihood.law or not likelihood.is_additive_on(takes_logs=False):
        return [], "no terms: they do not add up to the curve on this y axis"
    active = np.flatnonzero(fit.scaled_coefficients)
    shown = active[largest_first(fit.scaled_coefficients[active])[:_MOST_BASIS_FUNCTIONS]]
    curves = plot.y.place(weighted_terms(fit, plot.terms(fit)[::4], shown))
    x, y, which = bundle(plot.grid[::4], curves, plot.height)
    term = shown[which]
    marks: list[Mark] = [term_lines(x, y, term, fit.design.labels, "term", 1.0, "weighted terms")]
    if scene.look.term in fit.design.names:
        chosen = term == fit.design.names.index(scene.look.term)
        marks.append(Line(x[chosen], y[chosen], 2.4, ink="selected"))
    remarks = [f"the {len(shown)} largest terms"] if len(shown) < len(active) else []
    if fit.has_intercept:
        remarks.append("terms stand on the intercept")
    return marks, "; ".join(remarks)


def _error_bars(plot: CurvePlot) -> tuple[list[Mark], str]:
    """The marks and a remark. The y axis grows to hold them."""
    fit, sample, groups = plot.scene.fit, plot.scene.fit.sample, plot.groups
    if (sigma := sample.weights.sds) is None:
        return [], ""
    if sample.train_count + plot.with_test * sample.test_count > _MOST_BARS:
        return [], f"error bars are drawn for up to {_MOST_BARS:,} rows"

    def draw() -> list[Bars]:
        rows = rows_in_use(sample, plot.with_test)
        if groups and groups.chosen is not None:
            rows = rows[groups.column.values[rows] == groups.chosen]
        x, y = plot.place(rows)
        shown = np.isfinite(x) & np.isfinite(y)
        x, y, drawn = x[shown], plot.y.values(y[shown]), rows[shown]
        low, high = plot.y.edge(y - sigma[drawn]), plot.y.edge(y + sigma[drawn])
        if not groups:
            return [Bars(x, low, high, 1.2, ink="train", opacity=0.8)]
        codes = groups.of(drawn)
        return [
            Bars(x[p], low[p], high[p], 1.2, ink=groups.ink(codes[p[0]]), opacity=0.7)
            for p in groups.alike(codes, by_shape=False)
        ]

    key = (_error_bars, plot.key(fit), plot.y.stretch, groups and groups.chosen)
    bars = draw() if plot.others else cached(sample, key, draw)
    ends = np.concatenate([[], *(end for bar in bars for end in (bar.low, bar.high))])
    # A bar that passes zero has no lower end on a log axis.
    ends = ends[ends > -300] if plot.y.takes_logs else ends
    if len(ends):
        plot.y = plot.y.covering(float(ends.min()), float(ends.max()), 0.03)
    return [*bars], "bars are ±1 SD"


def _residual_marks(
    plot: CurvePlot, predict: Callable[[Ints], Floats], ink: Ink
) -> tuple[list[Mark], str]:
    """From each training row to the curve, which `predict` gives in the units of the fit."""
    fit, squares = plot.scene.fit, plot.scene.look.overlay == "squares"
    sample, is_squared = fit.sample, fit.likelihood.is_sum_of_squares
    why_not = ["no squares: the loss is not their sum"] if squares and not is_squared else []
    squares &= is_squared
    rows = shown_rows(fit, plot.with_test)
    (x, y), curve = plot.place(rows), plot.heights(fit, predict(rows))
    wanted = sample.roles[rows] >= 0
    keep = np.flatnonzero(wanted & plot.groups.shows(rows) if plot.groups else wanted)
    every = len(keep) if len(rows) == plot.scatter.total else sample.train_count
    keep = keep[:: (len(keep) - 1) // (_MOST_SQUARES if squares else _MOST_SEGMENTS) + 1 or 1]
    ends = x[keep], curve[keep], y[keep]
    label = "" if squares else "residuals"
    marks: list[Mark] = [Bars(*ends, 1.2, ink=ink, opacity=0.7, label=label)]
    remarks = [f"the residuals of {len(keep):,} rows"] if len(keep) < every else []
    if squares:
        opacity = 0.2 if len(keep) <= 60 else 0.07
        marks.insert(0, Squares(*ends, ink=ink, opacity=opacity, label="squared residuals"))
        if not fit.likelihood.is_additive_on(plot.y.takes_logs):
            remarks.append("on this y axis the areas do not add up to the RSS")
        if sample.weights.column is not None:
            remarks.append("each area counts by its row’s weight")
    return marks, "; ".join([*why_not, *remarks])


def _term_part(plot: CurvePlot, fitted: Fitted, term: int) -> list[Mark]:
    """Return the curve of the term alone, shaded down to the level of no term at all.

    A term that belongs to one group lights that group's curve.
    """
    fit = plot.scene.fit
    if (code := fit.design.group_of(term)) is not None:
        x, y, codes = fitted.group_curves
        return [Line(x[codes == code], y[codes == code], 4.0, ink="selected")]
    if term not in fit.design.terms_using(plot.column.name) or plot.x.codes is not None:
        return []
    stable = term_alone(fit, term)
    with np.errstate(over="ignore", invalid="ignore"):
        heights, level = plot.along(fit, stable), plot.along(fit, np.zeros(len(stable)))[0]
    keep = needed(heights, plot.height)
    x, y, box = plot.grid[keep], heights[keep], plot.box
    name = fit.design.labels[term]
    words = f"{name} alone" if stable.any() else f"{name} adds nothing"
    # The name stands where the curve is furthest from the level, and still well inside the plot.
    inside = np.abs(heights - (box.bottom + box.top) / 2) < 0.4 * plot.height
    at = [int(np.where(inside, np.abs(heights - level), -1).argmax())]
    shade = np.append(x, x[[-1, 0]]), np.append(y, [level, level])
    return [
        Area(*shade, ink="selected", opacity=0.16),
        Line(x, y, 3.0, ink="selected"),
        Labels(plot.grid[at], heights[at], (words,), ink="truth"),
    ]


def profile_input(fit: FittedModel, look: Look) -> Column | None:
    columns = fit.sample.columns
    return columns.get(look.input or "") or next(iter(columns.values()), None)


def chosen_input(scene: Scene) -> Column:
    if (column := profile_input(scene.fit, scene.look)) is None:
        raise NotApplicable("The model has no input. Choose one.")
    return column


def profile_figure(scene: Scene) -> Figure:
    plot = CurvePlot(scene, chosen_input(scene), as_data=True, held=True)
    return input_figure("Profile", plot, [], with_terms=False)
