"""Fits to other samples: how much they vary, what that costs, and the learning curves."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from regviz.analysis.resampling import bias_variance, learning
from regviz.analysis.resampling.bias_variance import Decomposition
from regviz.analysis.resampling.learning import DRAWS, Learning
from regviz.analysis.resampling.refits import Ensemble, generator_of
from regviz.analysis.selection import curves
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.words import format_number, so_far
from regviz.features.bases.catalog import size_of
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Figure, Line, Mark, Rule
from regviz.figures.core.lines import bundle
from regviz.figures.core.scene import Scene
from regviz.figures.curves.curve_plot import COARSE
from regviz.figures.explore.stems import require_terms
from regviz.figures.parts.trace import basis_axis, basis_caveat, error_line, marker_at, trace_of
from regviz.figures.remedies import REVEAL, curve_plot, open_example
from regviz.model.fits.fit import FittedModel
from regviz.workflow import fit_as_truth
from regviz.workflow.examples import DEFAULT

_MORE_ROWS = (
    "The same model is fitted to more and more rows. The gap between the two errors is "
    "overfitting, and it gets smaller as rows are added."
)
_MORE_TERMS = (
    "The error of least squares on new rows rises steeply as the terms approach the number of "
    "rows. With many more terms it can fall again, which is called double descent."
)


def fan_figure(scene: Scene) -> Figure:
    fit, plot = scene.fit, curve_plot(scene)
    # The mean of fits to fresh samples would show where the truth is.
    fresh = scene.look.fresh_samples and not scene.look.hide_truth
    fresh &= generator_of(fit.sample) is not None
    ensemble = Ensemble.of(fit, fresh)
    refits = scene.follow(ensemble.study(fit)) or ensemble.preview(fit)
    title = "Fits to fresh samples" if fresh else "Fits to bootstrap samples"
    story = "Each thin curve is the same model, fitted to another sample. " + (
        "Their spread is the variance. The distance of their mean from the truth is the bias."
        if fresh
        else "Each sample is drawn from the rows with replacement. The spread is the variance."
    )
    curve = Line(*plot.curve(fit), 2.2, ink="fit", label="fit")
    if refits is None:
        return replace(plot.figure(title, [], [curve]), awaiting=("fan",), explanation=story)
    x, fits = plot.grid[COARSE], refits.predict(fit, plot.terms(fit)[COARSE])
    fits = plot.heights(fit, fits)
    xs, ys, _ = bundle(x, fits, 4 * plot.height)
    opacity = min(0.6, 2.4 / math.sqrt(len(refits)))
    fan = Line(xs, ys, 1.0, ink="term", opacity=opacity, label="refits", layer="fan")
    mean = Line(x, fits.mean(axis=0), 2.0, ink="other", label="their mean", layer="fan")
    remark = refits.progress("sample")
    return replace(plot.figure(title, [fan], [mean, curve], remark), explanation=story)


def bias_variance_figure(scene: Scene) -> Figure:
    fit = scene.fit
    if generator_of(fit.sample) is None:
        remedy = Remedy("Make this fit the truth", {"truth_from_fit": True})
        raise NotApplicable(
            "Bias is measured against the truth, which only generated data have.",
            open_example(DEFAULT) if fit_as_truth.obstacle(fit) else remedy,
        )
    if scene.look.hide_truth:
        raise NotApplicable("Bias is measured against the truth, which is hidden.", REVEAL)
    knob = curves.studied_knob(fit.settings)
    if knob in ("degree", "count"):
        x, marker = basis_axis(fit), marker_at(fit.settings.value(knob))
        parts = scene.follow(bias_variance.along_basis(fit))
    else:
        require_terms(fit)
        trace = trace_of(scene)
        x, marker, knob = trace.axis, trace.marker(fit), trace.knob
        parts = scene.follow(
            bias_variance.along_penalty(fit, trace.fits.penalization, trace.fits.grid(trace.extent))
        )
    y = Axis("mean squared error", -3, 1, "log", subject=x.subject)
    marks: list[Mark] = []
    remark = ""
    if parts:
        y, marks = cached(fit.sample, (parts, x), lambda: _parts(parts, x, y))
        remark = f"{parts.repeats} samples"
        if np.isnan(parts.variance).any():
            remark += "; gaps where fits blow up"
        elif np.isnan(parts.measurable_bias).any():
            remark += "; bias² only where measurable"
        if knob in ("degree", "count") and (caveat := basis_caveat(fit)):
            remark += f"; {caveat}"
    return Figure(
        "Bias and variance",
        x,
        y,
        (*marks, marker),
        remark,
        awaiting=() if parts else ("errors",),
        knobs=(knob, None),
        formula=r"\mathrm{MSE} = \mathrm{bias}^{2} + \mathrm{variance} + σ^{2}",
        explanation="A flexible model has low bias and high variance. A simple or strongly "
        "penalised model has the opposite. No model can remove the noise σ².",
    )


def _parts(parts: Decomposition, x: Axis, y: Axis) -> tuple[Axis, list[Mark]]:
    if not (known := parts.total[np.isfinite(parts.total)]).size:
        raise NotApplicable("Some fits blow up too far to measure. Use more rows, or fewer terms.")
    least, simplest = float(known.min()), float(known[0])
    high = math.log10(simplest or 1.0) + 0.8
    y = replace(y, low=min(max(math.log10(least or 1e-300) - 2, high - 9), high - 2), high=high)
    line = partial(error_line, x, y, parts.values)
    return y, [
        line(parts.measurable_bias, "other", "bias²"),
        line(parts.variance, "another", "variance"),
        line(np.full(len(parts.values), parts.noise), "muted", "noise", "dotted"),
        line(parts.total, "test", "sum", "dashed"),
    ]


def learning_figure(scene: Scene) -> Figure:
    fit, title = scene.fit, "Learning curve"
    _require_test_rows_shown(scene)
    if (curve := scene.follow(learning.against_rows(fit))) is None:
        return _waiting(fit, title, Axis("training rows", 0, 3, "log"), _MORE_ROWS)
    x = Axis("training rows", *padded(math.log10(2), math.log10(curve.rows), 0.03), "log")
    y = _error_axis(fit, curve, decades=4)
    marks: list[Mark] = [
        error_line(x, y, curve.values, curve.train, "train", "train"),
        error_line(x, y, curve.values, curve.test, "test", "test", "dashed"),
    ]
    if fit.sample.train_count <= curve.rows:
        marks.append(Rule(x.at(fit.sample.train_count), ink="fit", label="this fit"))
    return Figure(title, x, y, tuple(marks), _median_of(curve, fit), explanation=_MORE_ROWS)


def double_descent_figure(scene: Scene) -> Figure:
    fit, title = scene.fit, "Past n terms"
    _require_test_rows_shown(scene)
    if (curve := scene.follow(learning.against_terms(fit))) is None:
        return _waiting(fit, title, Axis("terms", 0, 40, "integer"), _MORE_TERMS)
    assert curve.ridge is not None
    x = Axis("terms", *padded(0, curve.values[-1], 0.03), "integer")
    y = _error_axis(fit, curve, decades=30)
    is_ridge = learning.own_ridge(fit)
    strength = f"λ = {format_number(fit.lam)}" if is_ridge else "its best λ"
    interpolates, ridge = curve.rows - fit.has_intercept, f"test, ridge at {strength}"
    marks = (
        Rule(interpolates, width=1.6, dash="dotted", ink="muted", label="interpolates"),
        error_line(x, y, curve.values, curve.train, "train", "train"),
        error_line(x, y, curve.values, curve.test, "test", "test, least squares", "dashed"),
        error_line(x, y, curve.values, curve.ridge, "fit" if is_ridge else "other", ridge),
    )
    remark = _median_of(curve, fit)
    if size_of(fit.settings.features) is None:
        remark = f"inputs in random order; {remark}"
    if curve.rows < fit.sample.train_count:
        remark = f"n is lowered so that the terms can pass it; {remark}"
    return Figure(f"{title}, with n = {curve.rows}", x, y, marks, remark, explanation=_MORE_TERMS)


def _require_test_rows_shown(scene: Scene) -> None:
    """With no test rows, some training rows are held out, and those are no secret."""
    if scene.look.hide_truth and scene.fit.sample.test_count:
        raise NotApplicable("This plots the test error, which is hidden.", REVEAL)


def _waiting(fit: FittedModel, title: str, x: Axis, story: str) -> Figure:
    y = Axis(fit.likelihood.error_label, -2, 1, "log")
    return Figure(title, x, y, (Rule(x.low, ink="muted"),), awaiting=("errors",), explanation=story)


def _error_axis(fit: FittedModel, curve: Learning, decades: float) -> Axis:
    """A training error of nothing but rounding runs off the bottom."""
    tests = curve.test if curve.ridge is None else np.append(curve.test, curve.ridge)
    tests = tests[np.isfinite(tests) & (tests > 0)]
    least, most = np.log10([tests.min(), tests.max()]) if tests.size else (0.0, 0.0)
    low, high = padded(least - 0.8, min(most, least + decades), 0.06)
    return Axis(fit.likelihood.error_label, float(low), float(high), "log")


def _median_of(curve: Learning, fit: FittedModel) -> str:
    whole = " of whole rows, with their counts" if fit.sample.deals_copies else ""
    return f"median of {so_far(curve.draws, DRAWS, 'draw')}{whole}"
