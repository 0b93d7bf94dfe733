"""Least squares as maximum likelihood, and ridge and the lasso as the mode of a posterior."""

import math
from dataclasses import replace
from string import Template

import numpy as np

from regviz.analysis.diagnostics import normality
from regviz.analysis.estimates.coefficients import unpenalized_stable
from regviz.analysis.paths import penalty_has_effect
from regviz.analysis.theory import bayes
from regviz.analysis.theory.geometry import SmallModel, among_penalized
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number, tex_number
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Area, Figure, Line, Mark, Points
from regviz.figures.core.lines import bundle
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.curves.curve_plot import COARSE, CurvePlot, main_input
from regviz.figures.curves.fitted import band
from regviz.figures.explore.stems import UPRIGHT_ZERO_LINE, require_terms
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.scatter import shown_rows, terms_of
from regviz.figures.parts.trace import coefficient_label, trace_of
from regviz.figures.remedies import curve_plot, more_terms, stronger_penalty
from regviz.figures.theory.geometry_plot import MLE, alone_remark, chosen_terms
from regviz.model.fits.fit import FittedModel
from regviz.model.penalties.parts import Prior
from regviz.workflow.examples import DEFAULT

_BELL = np.linspace(-3.2, 3.2, 65)
_FLAT = "With no penalty the prior is flat, so the MAP is the MLE."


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


def prior_figure(scene: Scene) -> Figure:
    fit, sigma, (term,) = scene.fit, sigma_of(scene), chosen_terms(scene, 1)
    formula, prior = ("λ = 0", None) if fit.is_least_squares else _prior(fit, sigma)
    model = SmallModel(fit, (among_penalized(fit, term),))
    if not (length := float(np.linalg.norm(model.columns))):
        raise NotApplicable("The data can say nothing about this term. Choose another.")
    centre, mode, error = float(model.centre[0]), float(model.solution[0]), sigma / length
    low, high = padded(min(centre - 4 * error, 0), max(centre + 4 * error, 0), 0.25)
    close = np.linspace(-1, 1, 49) ** 3
    width = min(prior.width(sigma, fit.lam) if prior else math.inf, high - low)
    b = np.unique(
        [
            *np.linspace(2 * low - high, 2 * high - low, 41),
            *(6 * width * close),
            *(at + 5 * error * c for at in (centre, mode) for c in close),
        ]
    )
    before, likelihood, after = bayes.densities(fit, among_penalized(fit, term), sigma, b)
    marks = (
        UPRIGHT_ZERO_LINE,
        Line(b, before, 1.8, ink="other", label="prior"),
        Line(b, after, 2.0, ink="fit", label="posterior"),
        Line(b, likelihood, 1.8, "dashed", ink="train", label="likelihood"),
        Points(np.array([centre]), np.ones(1), 12, "ring", ink="train", label="MLE"),
        Points(np.array([mode]), np.ones(1), 9, ink="fit", label="MAP"),
    )
    x = Axis(coefficient_label(fit, term), low, high)
    return Figure(
        "Prior, likelihood and posterior",
        x,
        Axis("density, scaled to its peak", 0, 1.08),
        marks,
        alone_remark(fit, [term]),
        remedy=stronger_penalty(fit, term) if abs(mode - centre) < error / 2 else None,
        formula=formula,
        explanation="The maximum likelihood estimate (MLE) is the peak of the likelihood. The fit "
        "is the maximum a posteriori estimate (MAP): the peak of prior × likelihood. "
        + (f"This penalty is a {prior.name} prior. {prior.effect}" if prior else _FLAT),
    )


def prior_draws_figure(scene: Scene) -> Figure:
    fit, sigma = scene.fit, sigma_of(scene)
    formula, prior = _prior(fit, sigma)
    plot = curve_plot(scene)
    curves = fit.predict_terms(plot.terms(fit)[COARSE], bayes.prior_draws(fit, sigma)).T
    return replace(
        plot.figure("Curves from the prior", [], [_draws(plot, curves, "other")]),
        formula=formula,
        explanation=f"Each curve has random coefficients from the {prior.name} prior, and does not "
        f"use the data. A larger λ is a narrower prior, which gives {prior.expects} curves.",
    )


def posterior_figure(scene: Scene) -> Figure:
    fit, sigma = scene.fit, sigma_of(scene)
    _require_ridge(fit)
    _, prior = _prior(fit, sigma)
    plot = curve_plot(scene)
    terms = plot.terms(fit)[COARSE]
    key = posterior_figure, plot.box
    posterior = cached(fit.lifetimes.penalty, key, lambda: bayes.RidgePosterior(fit, terms))
    (sd, departures), mean = posterior.spread(sigma, fit.lam), fit.predict_terms(terms)
    reach = bayes.NINETY_FIVE * sd
    marks = [
        band(plot.grid[COARSE], mean - reach, mean + reach, "fit", 0.2, "95%"),
        _draws(plot, mean + departures[:6], "term"),
        Line(*plot.curve(fit), 2.0, ink="fit", label="MAP"),
    ]
    return replace(
        plot.figure("The posterior", [], marks),
        formula=rf"\mathrm{{cov}} = {tex_number(sigma**2)} "
        rf"(A^{{T}}A + {tex_number(fit.lam)} {prior.matrix})^{{−1}}",
        explanation="With a Gaussian prior the posterior is Gaussian, so the MAP is also its mean. "
        "The band holds 95% of the posterior at each x. It is wide where there are few points.",
    )


def evidence_figure(scene: Scene) -> Figure:
    fit, sigma = scene.fit, sigma_of(scene)
    _require_ridge(fit)
    trace, best = trace_of(scene), bayes.best_evidence(fit, sigma)
    peak = float(bayes.log_evidence(fit, sigma, np.array([best]))[0])

    def draw() -> tuple[Axis, list[Mark]]:
        lams = trace.fits.grid(trace.extent)
        values = bayes.log_evidence(fit, sigma, lams)
        y = Axis("log evidence", *padded(max(min(values.min(), peak - 1), peak - 80), peak, 0.1))
        at = trace.axis.place(np.array([best])), np.array([peak])
        return y, [
            Line(trace.axis.place(lams), values, 1.8, ink="other"),
            Points(*at, 9, ink="other", label=f"greatest at λ = {format_number(best)}"),
        ]

    y, marks = cached(fit.lifetimes.penalty, (evidence_figure, sigma, trace.extent), draw)
    here = (
        tex_number(float(bayes.log_evidence(fit, sigma, fit.position)[0]), 4) if fit.lam else "−∞"
    )
    return Figure(
        "Evidence",
        trace.axis,
        y,
        (*marks, trace.marker(fit)),
        knobs=("lam", None),
        formula=rf"\mathrm{{log}} p(y | λ) = {here}",
        explanation="The evidence (marginal likelihood) is the likelihood averaged over the prior, "
        "at this σ. Its maximum chooses λ without holding out any rows.",
    )


def _prior(fit: FittedModel, sigma: float) -> tuple[str, Prior]:
    """With its formula for λ."""
    require_terms(fit)
    prior = bayes.prior_of(fit)
    numbers = {"sigma": tex_number(sigma), "width": tex_number(prior.width(sigma, fit.lam))}
    return f"λ = {Template(prior.formula).substitute(numbers)} = {tex_number(fit.lam)}", prior


def _require_ridge(fit: FittedModel) -> None:
    require_terms(fit)
    if not penalty_has_effect(fit):
        raise NotApplicable("This needs a term that is penalised.", more_terms(fit, DEFAULT))
    if not bayes.is_conjugate(fit):
        raise NotApplicable(
            "This has a formula only for a Gaussian prior: that of Ridge or Smooth.",
            bayes.with_a_prior(fit, normal=True),
        )


def _draws(plot: CurvePlot, curves: Floats, ink: Ink) -> Line:
    x, y, _ = bundle(plot.grid[COARSE], curves, 2 * plot.height)
    return Line(x, y, 1.0, ink=ink, label="draws", opacity=0.75)
