"""How much the fit changes from sample to sample, and what that costs."""

import math
from dataclasses import replace

import numpy as np

from regviz.analysis.resampling import bias_variance
from regviz.analysis.resampling.bias_variance import Decomposition
from regviz.analysis.resampling.refits import REPEATS, Ensemble, generator_of
from regviz.analysis.selection import curves
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.words import so_far
from regviz.figures.core.axes import Axis
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Dash, Figure, Line, Mark
from regviz.figures.core.lines import bundle
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.curves.curve_plot import COARSE
from regviz.figures.explore.stems import require_terms
from regviz.figures.parts.trace import basis_axis, basis_caveat, marker_at, trace_of
from regviz.figures.remedies import REVEAL, curve_plot, open_example
from regviz.workflow import fit_as_truth
from regviz.workflow.examples import DEFAULT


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
    xs, ys, _ = bundle(x, fits, 4 * plot.height)
    opacity = min(0.6, 2.4 / math.sqrt(len(refits)))
    fan = Line(xs, ys, 1.0, ink="term", opacity=opacity, label="refits", layer="fan")
    mean = Line(x, fits.mean(axis=0), 2.0, ink="other", label="their mean", layer="fan")
    remark = so_far(len(refits), REPEATS, "sample")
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

    def line(values: Floats, ink: Ink, label: str, dash: Dash = "solid") -> Line:
        return Line(
            x.place(parts.values), y.place(values), 1.8, dash, ink=ink, label=label, layer="errors"
        )

    return y, [
        line(parts.measurable_bias, "other", "bias²"),
        line(parts.variance, "another", "variance"),
        line(np.full(len(parts.values), parts.noise), "muted", "noise", "dotted"),
        line(parts.total, "test", "sum", "dashed"),
    ]
