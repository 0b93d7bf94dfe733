"""The fit over the data along one input, with all that can be drawn on it."""

from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.coefficients import weighted_terms
from regviz.figures.core.description import Figure, Line, Mark
from regviz.figures.core.lines import bundle
from regviz.figures.core.scene import Scene
from regviz.figures.curves.by_hand import HAND, hand_curves, hand_fit
from regviz.figures.curves.curve_plot import CurvePlot, only_input
from regviz.figures.curves.fitted import Bands, Fitted
from regviz.figures.curves.forecast import Forecast
from regviz.figures.curves.read_back import ReadBack, read_back
from regviz.figures.curves.row_marks import error_bars, residual_marks
from regviz.figures.curves.term_part import term_part
from regviz.figures.parts.groups import MOST_NAMED
from regviz.figures.parts.pins import Pin
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.scatter import terms_of

_MOST_BASIS_FUNCTIONS = 120
# A curve that crosses the plot this often from top to bottom paints most of it.
_MANY_CROSSINGS = 60
# A thick curve that turns this often would hide the points and the bands.
_MANY_TURNS = 60
# Over more points of its own colour than this, a curve needs a rim to be seen.
_CROWD = 500


def input_figure(
    title: str, plot: CurvePlot, pins: list[Pin], with_terms: bool, reads_back: bool = False
) -> Figure:
    scene, fit = plot.scene, plot.scene.fit
    # The axes are settled first: around the points, and then out to the forecast.
    _ = plot.rows_box
    if not fit.sample.train_count:
        return plot.figure(title, [], [])
    bars, on_bars = error_bars(plot)
    forecast, why_not = Forecast.of(plot)
    fitted = Fitted(plot, whole=forecast is not None, probed=True)
    lines, bands, remarks = (
        fitted.lines(),
        Bands([]),
        [fit.likelihood.scale.curves, on_bars, why_not],
    )
    if plot.y.takes_logs and len(lines) == 1 and np.isnan(plot.along(fit)).any():
        remarks.append("the curve has gaps where it is 0 or less")
    if scene.look.shows_bands or forecast:
        bands = fitted.bands(
            forecast.is_beyond if forecast and not scene.look.shows_bands else None
        )
    under: list[Mark] = [*bands.marks]
    over: list[Mark] = [*fitted.pinned(pins)]
    if forecast:
        remarks.append(forecast.make_room([*lines, *bands.marks]))
        under = [*forecast.region(), *under]
    with_terms = with_terms and only_input(fit) is not None
    if with_terms:
        terms, remark = _basis_functions(scene, plot)
        under, remarks = [*under, *terms], [*remarks, remark]
    hand = hand_fit(scene) if reads_back and only_input(fit) else None
    if scene.look.overlay in ("residuals", "squares"):
        predict = (lambda rows: hand.predict_terms(terms_of(fit, rows))) if hand else plot.profile
        misses, remark = residual_marks(plot, predict, HAND if hand else "fit")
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
        under += term_part(plot, fitted, fit.design.names.index(scene.look.term))

    def light(term: int) -> Figure:
        return Figure(title, marks=tuple(term_part(plot, fitted, term)))

    read = read_back(plot) if reads_back else ReadBack([])
    figure = plot.figure(title, [*under, *bars], [*over, *read.marks], bands.remark)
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


def _basis_functions(scene: Scene, plot: CurvePlot) -> tuple[list[Mark], str]:
    """Each term times its coefficient, standing on the intercept, so that they sum to the curve."""
    fit = scene.fit
    if plot.y.takes_logs or not fit.likelihood.is_additive_on(takes_logs=False):
        return [], "no terms: they do not add up to the curve on this y axis"
    active = np.flatnonzero(fit.scaled_coefficients)
    shown = active[np.argsort(-np.abs(fit.scaled_coefficients[active]))[:_MOST_BASIS_FUNCTIONS]]
    curves = plot.y.place(weighted_terms(fit, plot.terms(fit)[::4], shown))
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
    if fit.has_intercept:
        remarks.append("terms stand on the intercept")
    return marks, "; ".join(remarks)
