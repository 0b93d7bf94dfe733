"""The Theory page: geometry, rank, matrices, the null space, priors and solvers."""

import numpy as np
import pytest
from scipy import optimize, stats

from tests.figures.drawn.plots import (
    Area,
    Image,
    Line,
    Points,
    Rule,
    band,
    cell_centres,
    checks,
    each,
    follows,
    mark,
    marker,
    marks,
    numbers_in,
    per_term,
    pieces,
    prior_noise,
    same,
    says,
    shows_rows,
    shows_stems,
    shows_the_data,
    values,
    xy,
)
from tests.figures.drawn.reference import (
    CURVE,
    CURVES,
    GROUPED,
    INTERPOLANT,
    TABLE,
    TABLES,
    WIDE,
    hat,
    penalized,
)

SIGMA = 0.8
PAIR = {"term": "b", "second_term": "a"}
PAIRED = [1, 0]


def two_terms(model):
    """The pair's columns, and what is left for them to fit with the other terms held."""
    fit = model.fit
    return fit.Z[:, PAIRED], fit.y - fit.Z[:, 2:] @ fit.beta[2:]


def cost(model, beta):
    share = model.l1_share
    return model.lam * (share * np.abs(beta) + (1 - share) * beta**2).sum(axis=-1)


def points_of(figure, kind, ink=None, label=""):
    return np.column_stack(xy(figure, kind, ink, label))


def surrounds(points, centre):
    angles = np.unwrap(np.arctan2(*(points - centre).T))
    same(abs(angles[-1] - angles[0]), 2 * np.pi)


def shows_the_plane(figure, model):
    (A, y), solution = two_terms(model), model.fit.beta[PAIRED]
    centre = np.linalg.lstsq(A, y)[0]

    def rss(points):
        return np.sum((y - points @ A.T) ** 2, axis=-1)

    same(points_of(figure, Points, "fit"), [solution])
    same(points_of(figure, Points, "truth"), [centre])
    rings, touching = marks(figure, Line, "train")
    same(rss(np.column_stack([touching.x, touching.y])), rss(solution))
    for ring in map(np.column_stack, pieces(rings.x, rings.y)):
        same(rss(ring), rss(ring[0]))
        surrounds(ring, centre)
    if model.lam:
        region = points_of(figure, Area)
        same(cost(model, region), cost(model, solution))
        surrounds(region, 0)


@checks("geometry")
@each(TABLES)
def test_the_contours_touch_at_the_solution(draw, model):
    figure, solution = draw(model, **PAIR), model.fit.beta[PAIRED]
    shows_the_plane(figure, model)
    says(figure.formula, len(model.train) * model.fit.mse(model.train), 4)
    if model.lam:
        same(points_of(figure, Line, "other"), points_of(figure, Area))
        whole = model.penalty == "elastic-net"
        says(figure.formula, cost(model, solution) / (1 if whole else model.lam))


@checks("geometry")
@each(TABLES, "ridge", "lasso", "elastic-net")
def test_each_point_of_the_pairs_path_is_best_at_some_lambda(draw, model):
    path = points_of(draw(model, **PAIR), Line, "term")
    (A, y), share = two_terms(model), model.l1_share
    same(path[[0, -1]], [[0, 0], np.linalg.lstsq(A, y)[0]])
    moving = path[1:-1][path[1:-1].any(axis=1)]
    # At the optimum, the fall in RSS along β balances the rise in the penalty.
    fall = 2 * np.sum((y - moving @ A.T) @ A * moving, axis=1)
    lams = fall / np.sum(share * np.abs(moving) + 2 * (1 - share) * moving**2, axis=1)
    same(moving, penalized(A, y, lams * share, lams * (1 - share)))
    assert (np.diff(lams) < 0).all()


SPECTRA = {
    "tall": TABLES["ridge"],
    "powers": CURVES["ridge"],
    "wide": WIDE.but(penalty="ridge", lam=1.7),
}


def singular_values(model):
    Z = model.fit.Z
    s = np.linalg.svd(Z, compute_uv=False)[: np.linalg.matrix_rank(Z)]
    return np.pad(s, (0, Z.shape[1] - len(s)))


@checks("spectrum")
@each(SPECTRA)
def test_the_singular_values(draw, model):
    figure, s = draw(model), singular_values(model)
    same(xy(figure, Points), per_term(s))
    says(figure.formula, np.count_nonzero(s))
    if s.all():
        says(figure.formula, np.linalg.cond(model.fit.Z))
    else:
        assert "∞" in figure.formula


@checks("eigenvalues")
@each(SPECTRA)
def test_ridge_lifts_the_eigenvalues(draw, model):
    figure, Z = draw(model), model.fit.Z
    lifted = Z.T @ Z + model.lam * np.eye(Z.shape[1])
    same(xy(figure, Points, "train"), per_term(np.linalg.eigvalsh(Z.T @ Z)[::-1]))
    same(xy(figure, Points, "fit"), per_term(np.linalg.eigvalsh(lifted)[::-1]))
    same(values(figure.y, mark(figure, Rule, "fit").position), model.lam)
    says(figure.formula, np.linalg.cond(lifted))


@checks("shrinkage")
@each(SPECTRA)
def test_the_shares_kept_are_the_eigenvalues_of_the_hat_matrix(draw, model):
    figure, Z = draw(model), model.fit.Z
    H, p = hat(Z, model.lam), Z.shape[1]
    kept = np.pad(np.linalg.eigvalsh(H)[::-1], (0, p))[:p]
    same(xy(figure, Points, "fit"), per_term(kept))
    shows_stems(figure, "fit", kept)
    says(figure.formula, np.trace(H))


def shows_matrix(figure, expected):
    """Rows count from the top, and the colours run from −1 to 1."""
    image = mark(figure, Image)
    across, down = cell_centres(figure, image)
    same(across, np.arange(expected.shape[1]) + 1)
    same(down[::-1], np.arange(len(expected)) + 1)
    same(image.numbers[::-1], expected)
    same(image.values[::-1], (expected + 1) / 2)
    assert [numbers_in(end) for end in image.key] == [[-1], [1]]


@checks("design")
@each({"inputs": TABLE, "powers": CURVE})
def test_the_design_matrix(draw, model):
    figure = draw(model)
    Z = model.fit.scaled(model.train if model is TABLE else np.sort(model.train, order="x"))
    shows_matrix(figure, Z / np.abs(Z).max(axis=0))
    assert numbers_in(figure.formula)[-2:] == list(Z.shape)


@checks("correlation")
@each({"inputs": TABLE, "powers": CURVE, "unscaled": GROUPED.but(standardize=False)})
def test_the_correlations(draw, model):
    figure, r = draw(model), np.corrcoef(model.terms(model.train).T)
    shows_matrix(figure, r)
    says(figure.formula, np.abs(r - np.eye(len(r))).max(), 5)


def walked_curve(figure, model):
    """The coefficients of the drawn curve, which must be one that the model can make."""
    x, y = xy(figure, Line, "fit")
    beta = np.linalg.lstsq(model.fit.scaled({"x": x}), y - model.fit.mean)[0]
    same(y, model.fit.with_beta(beta).curve(x))
    return beta


# Its first input comes again with another target, so that no curve fits every row.
REPEATED = INTERPOLANT.but(rows=INTERPOLANT.rows[[0, *range(7)]])
REPEATED.rows["y"][0] += 2


@checks("null-curve")
@each({"exact": INTERPOLANT, "repeated": REPEATED})
def test_a_walk_moves_the_curve_and_no_fitted_value(draw, model):
    figure, fit = draw(model, walk=0.5), model.fit
    follows(figure, xy(figure, Line, "other"), fit.curve)
    shows_rows(figure, model, lambda rows: (rows["x"], rows["y"]), with_test=False)
    assert not marks(figure, Points, "test")
    step = walked_curve(figure, model) - fit.beta
    assert np.linalg.norm(step) > 0.01
    same(fit.Z @ step, 0)
    same(walked_curve(draw(model, walk=-1.0), model), fit.beta - 2 * step)
    says(figure.formula, round(len(model.train) * fit.mse(model.train), 12), 4)


@checks("null-coefficients")
@each({"powers": INTERPOLANT, "wide": WIDE})
def test_a_walk_lengthens_the_coefficients_and_moves_no_fitted_value(draw, model):
    figure, fit = draw(model, walk=0.5), model.fit
    shortest = np.linalg.pinv(fit.Z, rcond=1e-12) @ fit.y
    same(xy(figure, Points, "other"), per_term(shortest))
    _, walked = xy(figure, Points, "fit")
    assert np.linalg.norm(walked - shortest) > 0.01
    same(fit.Z @ walked, fit.y)
    same(xy(draw(model, walk=-1.0), Points, "fit"), per_term(shortest - 2 * (walked - shortest)))
    shows_stems(figure, "fit", walked)
    says(figure.formula, np.linalg.norm(walked), 4)
    says(figure.formula, np.linalg.norm(shortest), 4)


@checks("likelihood")
def test_bells_of_noise_on_the_curve(draw):
    model = CURVES["ridge"]
    figure, fit = draw(model, sigma=SIGMA), model.fit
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
    figure, fit = draw(model, sigma=SIGMA, term=model.inputs[j]), model.fit
    b, _ = xy(figure, Line, label="prior")
    betas = np.where(np.arange(4) == j, b[:, None], fit.beta)
    prior = prior_of(model).logpdf(b)
    likelihood = stats.norm.logpdf(fit.with_beta(betas).residuals(model.train), 0, SIGMA).sum(1)
    logs = {"prior": prior, "likelihood": likelihood, "posterior": prior + likelihood}
    for label, log in logs.items():
        same(xy(figure, Line, label=label), (b, np.exp(log - log.max())))
    same(xy(figure, Points, label="MAP"), ([fit.beta[j]], [1]))
    rest = fit.y - fit.Z @ np.where(np.arange(4) == j, 0, fit.beta)
    same(xy(figure, Points, label="MLE"), (np.linalg.lstsq(fit.Z[:, [j]], rest)[0], [1]))
    same(b[logs["posterior"].argmax()], fit.beta[j])
    for number in (SIGMA, prior_of(model).kwds["scale"], model.lam):
        says(figure.formula, number)


@checks("prior-draws")
@each(CURVES, "ridge", "lasso")
def test_curves_from_the_prior(draw, model):
    figure, width = draw(model, sigma=SIGMA), prior_of(model).kwds["scale"]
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
    figure, fit = draw(model, sigma=SIGMA), model.fit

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
        for x, y in pieces(*xy(draw(model, sigma=SIGMA), Line, "term")):
            units.append(np.linalg.lstsq(root(x), y - fit.curve(x))[0])
            same(y, fit.curve(x) + root(x) @ units[-1])
    # Whitened, the draws are standard normal, so their sum of squares is chi-squared.
    assert 0.01 < stats.chi2.cdf(np.sum(np.square(units)), np.size(units)) < 0.99
    says(figure.formula, SIGMA**2)
    says(figure.formula, model.lam)


@checks("evidence")
@each(SPECTRA)
def test_the_evidence(draw, model):
    figure, fit = draw(model, sigma=SIGMA), model.fit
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


STEP, ITERATION = 0.7, 6
each_method = pytest.mark.parametrize(
    ("penalty", "method"),
    [
        ("ridge", "gradient"),
        ("lasso", "proximal"),
        ("lasso", "subgradient"),
        ("lasso", "coordinate"),
    ],
)


def iterating(draw, model, method, **look):
    return draw(model, method=method, step=STEP, iteration=ITERATION, **look)


def iterates(model, method, steps=ITERATION):
    """The textbook steps from zero, and the step size."""
    Z, y = model.fit.Z, model.fit.y
    l1, l2 = model.lam * model.l1_share, model.lam * (1 - model.l1_share)
    rate, found = STEP / (2 * (np.linalg.norm(Z, 2) ** 2 + l2)), [np.zeros(Z.shape[1])]

    def soft(value, by):
        return value - np.clip(value, -by, by)

    for k in range(steps):
        beta, j = found[-1].copy(), k % Z.shape[1]
        gradient = -2 * Z.T @ (y - Z @ beta) + 2 * l2 * beta
        if method == "coordinate":
            beta[j] = 0
            beta[j] = soft(Z[:, j] @ (y - Z @ beta), l1 / 2) / (Z[:, j] @ Z[:, j] + l2)
        elif method == "proximal":
            beta = soft(beta - rate * gradient, rate * l1)
        elif method == "gradient":
            beta -= rate * gradient
        else:
            beta -= rate / np.sqrt(k + 1) * (gradient + l1 * np.sign(beta))
        found.append(beta)
    return np.array(found), rate


@checks("descent")
@each_method
def test_the_distance_to_the_optimum(draw, penalty, method):
    model = TABLES[penalty]
    figure = iterating(draw, model, method)
    steps, drawn = xy(figure, Line, "other")
    found, rate = iterates(model, method, round(steps[-1]))
    distances = np.linalg.norm(found - model.fit.beta, axis=1)
    same(drawn, distances[np.round(steps).astype(int)])
    same(xy(figure, Points, "other"), ([ITERATION], [distances[ITERATION]]))
    same(marker(figure), ITERATION)
    says(figure.formula, distances[ITERATION])
    if method != "coordinate":
        says(figure.formula, rate)


@checks("descent-fit")
@each_method
def test_the_curve_of_an_iterate(draw, penalty, method):
    model = CURVES[penalty]
    figure, iterate = iterating(draw, model, method), iterates(model, method)[0][-1]
    follows(figure, xy(figure, Line, "other"), model.fit.with_beta(iterate).curve)
    follows(figure, xy(figure, Line, "fit"), model.fit.curve)
    shows_the_data(figure, model)


@checks("descent-stems")
@each_method
def test_the_stems_of_an_iterate(draw, penalty, method):
    model = TABLES[penalty]
    figure, iterate = iterating(draw, model, method), iterates(model, method)[0][-1]
    shows_stems(figure, "other", iterate)
    heads = np.flatnonzero(iterate) + 1, iterate[iterate != 0]
    same(xy(figure, Points, "other", shape="circle"), heads)
    zeros = mark(figure, Points, "other", shape="ring")
    assert zeros.x.tolist() == (np.flatnonzero(iterate == 0) + 1).tolist()
    same(xy(figure, Points, "fit"), per_term(model.fit.beta))


@checks("descent-geometry")
@each_method
def test_the_route_of_the_iterates(draw, penalty, method):
    model = TABLES[penalty]
    figure, route = iterating(draw, model, method, **PAIR), iterates(model, method)[0][:, PAIRED]
    same(points_of(figure, Line, label="iterates"), route)
    same(points_of(figure, Points, "other"), route[-1:])
    shows_the_plane(figure, model)
