"""The quicker routes that only large problems take, each against the plain one."""

import numpy as np
import pytest
import statsmodels.api as sm

import regviz
from regviz.solvers import decompositions, reduction
from regviz.solvers.elastic_net.path import ElasticNetSolver
from regviz.solvers.lasso import plain_homotopy, rows_kernel
from regviz.solvers.lasso.path import lasso_path
from regviz.solvers.least_squares import LeastSquares
from regviz.solvers.optimality import check_optimality
from regviz.solvers.reduction import reduce_rows
from regviz.solvers.subset.search import best_subsets


def correlated(n, p, seed=0):
    rng = np.random.default_rng(seed)
    A = rng.standard_normal((n, p)) + rng.standard_normal((n, 1))
    return A, A[:, :10] @ (-1.0) ** np.arange(10) + rng.standard_normal(n)


def columns(A, y):
    return {f"x{j}": column for j, column in enumerate(A.T)} | {"y": y}


@pytest.mark.parametrize("shape", [(2000, 333), (700, 577)])
def test_the_blocked_factor_is_that_of_numpy(shape):
    A = correlated(*shape)[0] * np.logspace(-8, 8, shape[1])
    A[:, 5] = 0
    A[:, 100] = A[:, 99]
    R, norms = decompositions.triangular_factor(A), np.maximum(np.linalg.norm(A, axis=0), 1e-300)
    assert not np.tril(R, -1).any()
    np.testing.assert_allclose((R / norms).T @ (R / norms), (A / norms).T @ (A / norms), atol=1e-13)


@pytest.mark.parametrize(("n", "p", "count"), [(400, 70, 7), (400, 10, 37), (30, 70, 4)])
@pytest.mark.parametrize("trouble", ["none", "outlier", "repeat", "one fold"])
def test_each_fold_is_left_out_of_the_cross_products(n, p, count, trouble):
    (A, y), fold = correlated(n, p), np.arange(n) % count
    if trouble == "outlier":
        A[3] *= 1e9
    elif trouble == "repeat":
        A[:, 1] = A[:, 0]
    elif trouble == "one fold":
        A[:, 2] = fold == 3
    parts = [reduce_rows(A[fold == k], y[fold == k], None) for k in range(count)]
    for k, make in enumerate(reduction.without_each(parts)):
        rows, rest = make(), np.column_stack([A, y])[fold != k]
        centred = rest - rest.mean(axis=0)
        norms = np.maximum(np.linalg.norm(centred, axis=0), 1e-9)
        assert rows.rows == len(rest)
        own, exact = rows.factor / norms, centred / norms
        np.testing.assert_allclose(own.T @ own, exact.T @ exact, atol=1e-12)
    assert k == count - 1


def test_folds_take_part_in_few_joins(monkeypatch):
    A, y = correlated(256, 10)
    parts, joined, join = (
        [reduce_rows(A[[i]], y[[i]], None) for i in range(256)],
        [],
        reduction.join,
    )
    monkeypatch.setattr(reduction, "join", lambda own: joined.append(len(own)) or join(own))
    assert len([make() for make in reduction.without_each(parts)]) == 256
    assert sum(joined) < 256 * 12


@pytest.mark.parametrize("penalty", ["lasso", "elastic-net"])
def test_folds_on_several_threads_give_the_numbers_of_one(penalty, monkeypatch):
    data, fits = columns(*correlated(300, 120)), []
    for cores in (1, 3):
        monkeypatch.setattr("regviz.analysis.selection.validation.usable_cores", lambda c=cores: c)
        fits.append(regviz.fit(data, "y", penalty=penalty))
    assert (fits[0].lam, fits[0].cv_mse) == (fits[1].lam, fits[1].cv_mse)


def test_least_squares_on_many_terms_is_that_of_statsmodels():
    A, y = correlated(9000, 130)
    fit, other = regviz.fit(columns(A, y), "y"), sm.OLS(y, sm.add_constant(A)).fit()
    np.testing.assert_allclose(fit.coefficients, other.params[1:], atol=1e-13)
    np.testing.assert_allclose(fit.std_errors, other.bse[1:], rtol=1e-11)
    assert fit.f_test["f"] == pytest.approx(other.fvalue, rel=1e-10)
    assert fit.input_tests["x77"]["f"] == pytest.approx(other.tvalues[78] ** 2, rel=1e-8)


def test_a_triangle_that_only_looks_of_full_rank_gets_its_svd():
    # Kahan's matrix has no small diagonal entry, and yet is singular to rounding.
    R = (np.eye(150) - 0.3 * np.triu(np.ones((150, 150)), 1)) * 0.954 ** np.arange(150)[:, None]
    assert LeastSquares(R).rank == 149


@pytest.mark.parametrize("weakest", [1.0, 1e-4, 0.0])
def test_wide_least_squares_is_the_shortest_solution(weakest):
    A, y = correlated(60, 400)
    A[1] = A[0] + weakest * A[1]
    Z = (A - A.mean(axis=0)) / A.std(axis=0)
    fit, exact = regviz.fit(columns(A, y), "y"), np.linalg.lstsq(Z, y - y.mean(), rcond=1e-11)[0]
    assert fit.rank == 58 + bool(weakest) and fit.optimal
    np.testing.assert_allclose(fit.scaled_coefficients, exact, atol=1e-9 * np.abs(exact).max())


@pytest.mark.parametrize(("n", "p"), [(600, 260), (80, 900)])
@pytest.mark.parametrize("seed", range(3))
def test_long_lasso_paths_are_optimal_throughout(n, p, seed):
    A, y = correlated(n, p, seed)
    path = lasso_path(A, y)
    lams = np.append(path.knots[::9], 0.5 * path.knots[-1])
    for lam, beta in zip(lams, path.at(lams), strict=True):
        assert check_optimality(A, y, beta, lam, 0).passed


@pytest.mark.parametrize(("n", "p", "mix"), [(400, 150, 0.5), (90, 400, 0.3), (160, 150, 0.02)])
def test_the_elastic_net_goes_on_from_its_factor_in_any_order(n, p, mix, monkeypatch):
    monkeypatch.delattr("regviz.solvers.elastic_net.path._as_a_lasso")
    A, y = correlated(n, p)
    solver, falling = ElasticNetSolver(A, y, mix), np.geomspace(300, 0.01, 40)
    for lam in (*falling, *falling[::-1], *np.random.default_rng(0).permutation(falling)[:10]):
        beta = solver.solve(np.array([lam]))[0]
        assert check_optimality(A, y, beta, mix * lam, (1 - mix) * lam).passed


@pytest.mark.parametrize(("n", "p"), [(300, 100), (70, 300)])
def test_the_degrees_of_freedom_of_a_large_elastic_net(n, p):
    A, y = correlated(n, p)
    fit = regviz.fit(columns(A, y), "y", penalty="elastic-net", mix=0.1, lam=4.0)
    s = np.linalg.svd(((A - A.mean(axis=0)) / A.std(axis=0))[:, fit.coefficients != 0])[1]
    assert fit.nonzero > 64 and fit.df == pytest.approx(np.sum(s**2 / (s**2 + 3.6)), rel=1e-10)


def test_plain_interpolation_is_the_kernels():
    A, y = correlated(20, 12)
    rows = plain_homotopy.homotopy(A.T.copy(), y, np.linalg.norm(A, axis=0), 0.01)
    wanted = np.concatenate([rows[0], np.geomspace(0.01, 1e4, 30), [np.inf]])
    plain, compiled = np.zeros((2, len(wanted), 12))
    assert plain_homotopy.interpolate(*rows, wanted, plain)
    assert rows_kernel.interpolate(*rows, wanted, compiled)
    np.testing.assert_allclose(plain, compiled, rtol=1e-15, atol=1e-16)
    assert not plain_homotopy.interpolate(*rows, np.array([np.nan]), plain)


@pytest.mark.parametrize("size", [1, 4, 9, 13, 14])
def test_one_size_alone_is_the_best_of_that_size(size):
    A, y = correlated(25, 14)
    *_, alone = best_subsets(A, y, size, 10, only_largest=True)
    *_, every = best_subsets(A, y, 14, 10)
    assert alone.proven[size] and alone.supports[size] == every.supports[size]


@pytest.mark.parametrize("alone", [False, True])
def test_nearly_full_subsets_are_proven_on_a_small_budget(alone):
    A, y = correlated(200, 60)
    *_, found = best_subsets(A, y, 58, 0.2, alone)
    pairs = ((i, j) for i in range(60) for j in range(i))
    inverse = np.linalg.inv(A.T @ A)
    beta = inverse @ A.T @ y
    costs = {p: beta[[*p]] @ np.linalg.solve(inverse[np.ix_(p, p)], beta[[*p]]) for p in pairs}
    assert found.proven[58] and set(range(60)) - set(found.supports[58]) == {
        *min(costs, key=costs.get)
    }
