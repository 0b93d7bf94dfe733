"""The Theory page: geometry, rank, matrices and the null space."""

import numpy as np

from tests.figures.drawn.plane import (
    PAIR,
    cost,
    points_of,
    shows_the_plane,
    solved,
    two_terms,
)
from tests.figures.drawn.plots import (
    Area,
    Image,
    Line,
    Points,
    Rule,
    cell_centres,
    checks,
    each,
    follows,
    mark,
    marks,
    numbers_in,
    per_term,
    same,
    says,
    shows_rows,
    shows_stems,
    values,
    xy,
)
from tests.figures.drawn.reference import (
    CURVE,
    GROUPED,
    INTERPOLANT,
    SPECTRA,
    TABLE,
    TABLES,
    WIDE,
)
from tests.reference.solvers import hat, penalized


@checks("geometry")
@each(TABLES)
def test_the_contours_touch_at_the_solution(draw, model):
    figure, (A, y) = draw(model, **PAIR), two_terms(model)
    solution = solved(model, A, y)
    shows_the_plane(figure, model)
    says(figure.formula, np.sum((y - A @ solution) ** 2), 4)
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
    assert numbers_in(figure.formula)[-3:] == [*Z.shape, np.linalg.matrix_rank(Z)]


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
    says(figure.formula, round(len(model.train) * fit.error(model.train), 12), 4)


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
