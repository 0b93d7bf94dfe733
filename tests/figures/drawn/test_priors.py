"""The Theory page: likelihood, priors, posteriors and evidence."""

import numpy as np
import pytest
from scipy import optimize, stats

from tests.figures.drawn.plane import solved
from tests.figures.drawn.plots import (
    Area,
    Line,
    Points,
    band,
    checks,
    each,
    follows,
    marker,
    marks,
    pieces,
    prior_noise,
    same,
    says,
    shows_the_data,
    xy,
)
from tests.figures.drawn.reference import (
    CURVES,
    INTERPOLANT,
    SPECTRA,
    TABLE,
    TABLES,
)

SIGMA = 0.8


@checks("likelihood")
def test_bells_of_noise_on_the_curve(draw):
    model = CURVES["ridge"]
    figure, fit = draw(model, assumed_sigma=SIGMA), model.fit
    follows(figure, xy(figure, Line, label="MAP"), fit.curve)
    follows(figure, xy(figure, Line, label="MLE"), model.but(penalty="none", lam=0.0).fit.curve)
    shows_the_data(figure, model)
    bells = marks(figure, Area)
    assert len(bells) > 2
    for bell in bells:
        # A bell lies on its side: x is its foot plus a multiple of the density at y.
        density = stats.norm.pdf(bell.y, bell.y[bell.x.argmax()], SIGMA)
        width, foot = np.polyfit(density, bell.x, 1)
        same(bell.x, foot + width * density)
        same(bell.y[[bell.x.argmax()]], fit.curve([foot]))
    says(figure.formula, stats.norm.logpdf(fit.residuals(model.train), 0, SIGMA).sum(), 4)
    says(figure.formula, SIGMA)


@checks("likelihood")
def test_the_residuals_beside_the_density_of_the_estimated_noise(draw):
    figure, sigma, residuals = draw(TABLE), np.sqrt(TABLE.ols.scale), TABLE.ols.resid
    x, y = xy(figure, Line, "other")
    same(y, stats.norm.pdf(x, 0, sigma))
    x, y = xy(figure, Area)
    heights = np.histogram(residuals, x[::2])[0] / len(residuals) / np.diff(x[::2])
    same((y[1:-1:2], y[2:-1:2]), (heights, heights))
    same(heights @ np.diff(x[::2]), 1)
    says(figure.formula, stats.norm.logpdf(residuals, 0, sigma).sum(), 4)
    says(figure.formula, sigma)


def prior_of(model):
    if model.penalty == "ridge":
        return stats.norm(scale=SIGMA / np.sqrt(model.lam))
    return stats.laplace(scale=2 * SIGMA**2 / model.lam)


@checks("prior")
@pytest.mark.parametrize("j", [1, 2])
@each(TABLES, "ridge", "lasso")
def test_the_posterior_is_the_prior_times_the_likelihood(draw, model, j):
    figure, fit = draw(model, assumed_sigma=SIGMA, term=model.inputs[j]), model.fit
    b, _ = xy(figure, Line, label="prior")
    betas = np.where(np.arange(4) == j, b[:, None], 0)
    prior = prior_of(model).logpdf(b)
    likelihood = stats.norm.logpdf(fit.with_beta(betas).residuals(model.train), 0, SIGMA).sum(1)
    logs = {"prior": prior, "likelihood": likelihood, "posterior": prior + likelihood}
    for label, log in logs.items():
        same(xy(figure, Line, label=label), (b, np.exp(log - log.max())))
    mode = solved(model, fit.Z[:, [j]], fit.y)
    same(xy(figure, Points, label="MAP"), (mode, [1]))
    same(xy(figure, Points, label="MLE"), (np.linalg.lstsq(fit.Z[:, [j]], fit.y)[0], [1]))
    same(b[logs["posterior"].argmax()], mode[0])
    for number in (SIGMA, prior_of(model).kwds["scale"], model.lam):
        says(figure.formula, number)


@checks("prior-draws")
@each(CURVES, "ridge", "lasso")
def test_curves_from_the_prior(draw, model):
    figure, width = draw(model, assumed_sigma=SIGMA), prior_of(model).kwds["scale"]
    noise = prior_noise("normal" if model.penalty == "ridge" else "laplace", model.degree)
    for (x, y), unit in zip(pieces(*xy(figure, Line, "other")), noise, strict=True):
        same(y, model.fit.with_beta(width * unit).curve(x))
    shows_the_data(figure, model)
    says(figure.formula, width)


def posterior_root(model):
    """R such that R·Rᵀ is the covariance of the intercept, whose prior is flat, and of β."""
    A = np.column_stack([np.ones(len(model.train)), model.fit.Z])
    precision = (A.T @ A + model.lam * np.diag([0] + [1] * model.degree)) / SIGMA**2
    return np.linalg.cholesky(np.linalg.inv(precision))


@checks("posterior")
@each({"tall": CURVES["ridge"], "wide": INTERPOLANT.but(penalty="ridge", lam=0.3)})
def test_the_posterior_band_and_draws(draw, model, monkeypatch):
    figure, fit = draw(model, assumed_sigma=SIGMA), model.fit

    def root(x):
        return np.column_stack([np.ones(len(x)), fit.scaled({"x": x})]) @ posterior_root(model)

    follows(figure, xy(figure, Line, "fit"), fit.curve)
    x, low, high = band(figure, "95")
    sd = np.linalg.norm(root(x), axis=1)
    # The plot uses the normal quantile to seven digits.
    same(((high + low) / 2, (high - low) / 2), (fit.curve(x), stats.norm.ppf(0.975) * sd), 1e-7)
    units = []
    # The few curves of one plot would show only a gross error in their spread.
    for key in range(20):
        monkeypatch.setattr("regviz.model.streams.PRIORS", key)
        for x, y in pieces(*xy(draw(model, assumed_sigma=SIGMA), Line, "term")):
            units.append(np.linalg.lstsq(root(x), y - fit.curve(x))[0])
            same(y, fit.curve(x) + root(x) @ units[-1])
    # Whitened, the draws are standard normal, so their sum of squares is chi-squared.
    assert 0.01 < stats.chi2.cdf(np.sum(np.square(units)), np.size(units)) < 0.99
    says(figure.formula, SIGMA**2)
    says(figure.formula, model.lam)


@checks("evidence")
@each(SPECTRA)
def test_the_evidence(draw, model):
    figure, fit = draw(model, assumed_sigma=SIGMA), model.fit
    # The flat prior of the intercept leaves the directions that are at right angles to a constant.
    Q = np.linalg.svd(np.ones((1, len(fit.y))))[2][1:]
    axes, s, _ = np.linalg.svd(Q @ fit.Z)
    variances = np.pad(s**2, (0, len(Q) - len(s)))

    def evidence(lam):
        return stats.norm.logpdf(Q @ fit.y @ axes, 0, SIGMA * np.sqrt(1 + variances / lam)).sum()

    lams, drawn = xy(figure, Line, "other")
    same(drawn, [evidence(lam) for lam in lams])
    near = np.log(lams[drawn.argmax()])
    best = optimize.minimize_scalar(lambda t: -evidence(np.exp(t)), (near - 1, near, near + 1))
    (lam,), (peak,) = xy(figure, Points, "other")
    same(lam, np.exp(best.x), 1e-5)
    same(peak, -best.fun)
    same(marker(figure), model.lam)
    says(figure.formula, evidence(model.lam), 4)
