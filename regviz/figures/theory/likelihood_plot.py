"""Least squares as maximum likelihood under Gaussian noise."""

import math
from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics import normality
from regviz.analysis.diagnostics.coefficients import unpenalized_stable
from regviz.analysis.theory import bayes
from regviz.base.words import tex_number
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Area, Figure, Line, Mark
from regviz.figures.core.scene import Scene
from regviz.figures.curves.curve_plot import CurvePlot, main_input
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.scatter import shown_rows, terms_of
from regviz.figures.theory.geometry_plot import MLE
from regviz.model.fit import FittedModel

_BELL = np.linspace(-3.2, 3.2, 65)


def sigma_of(scene: Scene) -> float:
    return scene.look.assumed_sigma or bayes.default_sigma(scene.fit, scene.look.hide_truth)


def likelihood_figure(scene: Scene) -> Figure:
    fit, sigma = scene.fit, sigma_of(scene)
    # σ is the noise of a row of weight 1, which no real row need be near.
    typical = sigma / math.sqrt(fit.sample.weights.typical_precision)
    drawn = _bells(scene, typical) if main_input(fit) else _residual_histogram(fit, typical)
    if fit.sample.weights.precisions is not None:
        remarks = drawn.remark, "noise of a row of median weight; σ is for weight 1"
        drawn = replace(drawn, remark=joined(remarks))
    value = tex_number(bayes.log_likelihood(fit, sigma), 4)
    return replace(
        drawn,
        formula=rf"\mathrm{{log}} L = −\frac{{n}}{{2}} \mathrm{{log}} 2πσ^{{2}} − "
        rf"\frac{{\mathrm{{RSS}}}}{{2σ^{{2}}}} = {value} \quad σ = {tex_number(sigma)}",
        explanation="Suppose that each point is the curve plus Gaussian noise with SD σ. The "
        "likelihood L is then largest where the RSS is smallest. So least squares is the maximum "
        "likelihood estimate (MLE).",
    )


def _bells(scene: Scene, sigma: float) -> Figure:
    fit, plot = scene.fit, CurvePlot(scene)
    spots = np.linspace(0.08, 0.86, 6) * len(plot.grid)
    centres = fit.predict_terms(plot.terms(fit)[spots.astype(int)])
    bulge = 0.09 * (plot.box.right - plot.box.left) * np.exp(-(_BELL**2) / 2)
    marks: list[Mark] = [
        Area(x + bulge, y + sigma * _BELL, ink="other", opacity=0.3, label="noise density")
        for x, y in zip(plot.grid[spots.astype(int)], centres, strict=True)
    ]
    name = MLE
    if not fit.is_least_squares:
        name = "MAP (this fit)" if fit.penalty.prior and not fit.refits else "fit"
        marks.append(Line(*plot.curve(fit, unpenalized_stable(fit)), 1.2, ink="train", label=MLE))
    marks.append(Line(*plot.curve(fit), 2.4, ink="fit", label=name))
    return plot.figure("Likelihood", [], marks)


def _residual_histogram(fit: FittedModel, sigma: float) -> Figure:
    rows = shown_rows(fit, with_test=False)
    heights, edges = normality.histogram(fit, rows, terms_of(fit, rows), sigma)
    bell = normality.normal_density(sigma * _BELL, sigma)
    steps = np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1)
    marks = (
        Area(*steps, ink="train", opacity=0.45, label="residuals"),
        Line(sigma * _BELL, bell, ink="other", label="noise density"),
    )
    y = Axis("density", 0, 1.1 * max(heights.max(), bell.max()))
    remark = f"{len(rows):,} of the rows" if len(rows) < fit.sample.train_count else ""
    return Figure("Likelihood", Axis("residual", edges[0], edges[-1]), y, marks, remark)
