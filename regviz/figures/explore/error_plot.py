"""Training, cross-validated and test error (or AIC and BIC) along one knob."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from regviz.analysis.paths import FitPath
from regviz.analysis.selection import choosing, curves
from regviz.analysis.selection.curves import ErrorCurve
from regviz.base.arrays import Floats
from regviz.base.words import counted, format_number, not_converged
from regviz.features.bases.catalog import size_of
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Bars, Dash, Figure, Mark, Points, Shape
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.explore.departures import with_ends
from regviz.figures.explore.stems import require_terms
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.trace import basis_axis, basis_caveat, error_line, marker_at, trace_of
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import Knob, Rule

_MOST_ERROR_BARS = 32
# Multiples of the least CV error: a curve that stays below the first is shown whole, and any other
# at least up to the second.
_WHOLE_CV, _CUT_CV = 30, 10
_CRITERION = "information criterion"


def error_figure(scene: Scene) -> Figure:
    if scene.look.criteria and (reason := scene.fit.no_criteria):
        raise reason
    by_basis = curves.studied_knob(scene.fit.settings) in ("degree", "count")
    figure = _against_basis(scene) if by_basis else _against_penalty(scene)
    if not scene.look.hide_truth:
        return figure
    return replace(figure, marks=tuple(mark for mark in figure.marks if mark.ink != "test"))


def error_axis(
    fit: FittedModel, lowest: float, subject: object = None, simplest: float = 0.0
) -> Axis:
    """From the least error of interest to somewhat above that of the simplest fit."""
    constant = fit.null_error or 1.0
    top = math.log10(simplest if simplest > 1e-20 * constant else constant)
    low = min(max(math.log10(lowest) if lowest > 0 else -math.inf, top - 7), top - 0.05)
    high = top + min(max(0.3 * (top - low), 0.12), 1.0)
    label = fit.likelihood.error_label
    return Axis(label, low - 0.06 * (high - low), high, "log", subject=subject, covers=(low, top))


def _against_penalty(scene: Scene) -> Figure:
    fit, criteria = scene.fit, scene.look.criteria
    require_terms(fit)
    trace = trace_of(scene)
    fits, x = trace.fits, trace.axis
    # The whole path is studied, as it is when λ is chosen, and its first part is drawn.
    extent = fits.extent(float(fit.position[0]))
    values, shown = fits.grid(extent), len(fits.grid(trace.extent))
    key = (error_figure, extent, shown, criteria)
    curve = cached(fits.lifetime, key, lambda: trace.errors(values, criteria))
    obstacle, result = fits.cv_obstacle, None
    if not (criteria or obstacle):
        result = scene.follow(fits.cv_study(values))

    def draw() -> tuple[Axis, list[Mark], str]:
        whole = curve if result is None else curve.validated(result)
        y = _y_axis(fit, whole.first(shown), criteria, x.subject)
        open_ended = trace.knob == "lam" or trace.extent[1] < fits.penalized_count
        caveat = _caveat(whole, trace.knob, criteria, open_ended)
        rule: Rule = "aic" if criteria else "min"
        if not caveat and whole.complete and (whole.least(rule) or 0) >= shown:
            caveat = "least at a smaller λ than these"
        return y, _marks(whole, x, y, fits.cv_method, criteria, shown), caveat

    y, lines, caveat = cached(fits.lifetime, (*key, result), draw)
    marks = [*lines, trace.marker(fit)]
    if fits.holds_fit or not criteria:
        marks += _current(fit, trace.marker(fit).position, y, curve, criteria)
    remark = ""
    if result is not None and result.done < result.total:
        remark = f"{result.done} of {result.total} folds so far"
    elif obstacle and not criteria and fit.settings.data.cv is not None:
        remark = obstacle
    elif not fits.holds_fit:
        remark = "along the ridge path"
    remark = joined([remark, caveat])
    awaiting = ("cv",) if result is None and not (criteria or obstacle) else ()
    x, knobs = with_ends(fit, x), (trace.knob, None)
    return Figure(_title(criteria), x, y, tuple(marks), remark, awaiting=awaiting, knobs=knobs)


def _against_basis(scene: Scene) -> Figure:
    fit, criteria, settings = scene.fit, scene.look.criteria, scene.fit.settings
    knob = curves.studied_knob(settings)
    assert knob is not None
    study = curves.basis_sweep(fit.sample, fit.features, settings.penalization)
    curve = scene.follow(study)
    x, position = basis_axis(fit), float(settings.value(knob))
    marker = marker_at(position)
    held = f"at λ = {format_number(fit.lam)}" if fit.penalty.knob == "lam" else basis_caveat(fit)
    if curve is None:
        y = error_axis(fit, fit.train_error / 2)
        y = replace(y, label=_CRITERION) if criteria else y
        return Figure(
            _title(criteria), x, y, (marker,), held, awaiting=("errors", "cv"), knobs=(knob, None)
        )
    y = _y_axis(fit, curve, criteria, None)
    draw = partial(_marks, curve, x, y, FitPath(fit).cv_method, criteria, len(curve.values))
    lines = cached(fit.sample, (curve, criteria), draw)
    marks = (*lines, marker, *_current(fit, position, y, curve, criteria))
    # Where the rows end the sweep, no larger basis can fit them better.
    size, is_large = size_of(settings.features), curve.parameters[-1] > curves.MOST_SWEPT_TERMS / 2
    open_ended = bool(is_large or (size and curve.values[-1] >= size.top))
    far = 0 if criteria else curves.untested_in_sweep(fit)
    untested = f"CV tests all but {counted(far, 'far row')}" if far else ""
    remark = joined([held, untested, _caveat(curve, knob, criteria, open_ended)])
    return Figure(_title(criteria), x, y, marks, remark, knobs=(knob, None))


def _caveat(curve: ErrorCurve, knob: Knob, criteria: bool, open_ended: bool) -> str:
    if remark := not_converged(int(np.count_nonzero(curve.unconverged))):
        return remark
    if curve.separated_from:
        return f"from {curve.separated_from} on, the terms separate the rows"
    if criteria and (curve.parameters > curve.most_parameters).any():
        return f"they hold up to {curve.most_parameters:,.0f} parameters"
    rule: Rule = "aic" if criteria else "min"
    at_edge = curve.least(rule) in (0, len(curve.values) - 1)
    if open_ended and curve.complete and at_edge and choosing.open_side(curve, knob, rule):
        return "still falling at the edge"
    return ""


def _title(criteria: bool) -> str:
    return "AIC and BIC" if criteria else "Error"


def _y_axis(fit: FittedModel, curve: ErrorCurve, criteria: bool, subject: object) -> Axis:
    if criteria:
        known = np.concatenate([curve.scores("aic"), curve.scores("bic")])
        known = known[np.isfinite(known)]
        ends = padded(known.min(), known.max(), 0.08) if known.size else (0.0, 1.0)
        return Axis(_CRITERION, *ends, subject=subject)
    # A training error that falls to nothing must not flatten the curves that matter.
    floor = np.fmin.reduce(curve.test) / 30
    if not np.isfinite(floor):
        interpolates = fit.sample.train_count <= len(fit.design.names) + 1 or curve.train[-1] == 0
        floor = np.nan_to_num(np.fmin.reduce(curve.cv)) / 1000
        floor = curve.train[0] / 1000 if interpolates or fit.sample.train_count <= 40 else floor
    lowest = max(float(np.fmin.reduce(curve.train)), float(floor))
    lowest = min(lowest, float(np.fmin.reduce(curve.test, initial=np.inf)))
    # The test error of the simplest fit counts, unless it is so large as to flatten the rest.
    simplest = np.fmax(curve.train[0], np.minimum(curve.test[0], 3 * curve.train[0]))
    cv = curve.cv[np.isfinite(curve.cv) & (curve.cv > 0)].tolist()
    # The simplest spline may fit so well that every cross-validated error is far above it.
    y = error_axis(fit, lowest, subject, float(np.fmax(simplest, min(cv, default=math.nan))))
    if not cv:
        return y
    highest = max(cv) if max(cv) < _WHOLE_CV * min(cv) else _CUT_CV * min(cv)
    return replace(y, high=max(y.high, math.log10(highest) + 0.04 * (y.high - y.low)))


def _marks(
    whole: ErrorCurve, x: Axis, y: Axis, method: str, criteria: bool, shown: int
) -> list[Mark]:
    """Draw the first `shown` fits. A choice is made among them all."""
    curve = whole.first(shown)
    positions = x.place(curve.values)

    def line(errors: Floats, ink: Ink, label: str, dash: Dash = "solid") -> list[Mark]:
        is_known = not np.isnan(errors).all()
        return [error_line(x, y, curve.values, errors, ink, label, dash)] if is_known else []

    def chosen(rule: Rule, errors: Floats, ink: Ink, name: str) -> list[Mark]:
        if (index := whole.choose(rule)) is None or index >= shown or not curve.complete:
            return []
        text = f"{name}\n{x.label} = {format_number(curve.values[index])}"
        at = positions[[index]], y.place(errors[[index]])
        shape: Shape = "ring" if rule == "1se" else "circle"
        label, layer = ("", "errors") if criteria else (name, "cv")
        return [Points(*at, 9.0, shape, ink=ink, label=label, layer=layer, describe=lambda i: text)]

    if criteria:
        return [
            *line(curve.scores("aic"), "other", "AIC"),
            *line(curve.scores("bic"), "another", "BIC", "dashed"),
            *chosen("aic", curve.aic, "other", "least AIC"),
            *chosen("bic", curve.bic, "another", "least BIC"),
        ]
    some = slice(None, None, math.ceil(len(positions) / _MOST_ERROR_BARS))
    with np.errstate(invalid="ignore"):
        low, high = y.place(curve.cv - curve.cv_se)[some], y.place(curve.cv + curve.cv_se)[some]
    # The bar of a point that is off the top would only be a stripe across the plot.
    low[y.place(curve.cv)[some] > y.high] = np.nan
    return [
        Bars(positions[some], low, high, ink="cv", opacity=0.45, layer="cv"),
        *line(curve.train, "train", "train"),
        *line(curve.test, "test", "test", "dashed"),
        *line(curve.cv, "cv", f"{method} ± SE"),
        *chosen("1se", curve.cv, "cv", "1 SE"),
        *chosen("min", curve.cv, "cv", "least"),
    ]


def _current(
    fit: FittedModel, position: float, y: Axis, curve: ErrorCurve, criteria: bool
) -> list[Mark]:
    if criteria and fit.df + fit.has_intercept > curve.most_parameters:
        return []
    inks: tuple[Ink, Ink] = ("other", "another") if criteria else ("train", "test")
    values = fit.criteria if criteria else (fit.train_error, fit.test_error)
    return [
        Points(np.array([position]), y.place(np.array([value])), 7.0, ink=ink)
        for ink, value in zip(inks, values, strict=True)
        if value is not None
    ]
