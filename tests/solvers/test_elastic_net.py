import itertools

import mpmath
import numpy as np
import pytest

from regviz.base.errors import RegvizError
from regviz.solvers.elastic_net import path
from regviz.solvers.elastic_net.path import elastic_net_path
from regviz.solvers.lasso.path import lasso_path
from regviz.solvers.optimality import check_optimality
from tests.solvers.awkward_problems import DESIGNS, gaussian, problem


def worst_violation(A, y, mix, lams, solutions):
    return max(
        check_optimality(A, y, beta, lam * mix, lam * (1 - mix)).violation
        for beta, lam in zip(solutions, lams, strict=True)
    )


@pytest.mark.parametrize("design", DESIGNS)
def test_every_answer_is_optimal_from_any_start(design):
    for seed in range(60):
        A, y = problem(design, seed)
        rng = np.random.default_rng(seed)
        mix = rng.choice([0, 0.01, 0.5, 0.9, 1 - 1e-9, 1])
        lams = (2 * np.abs(y @ A).max() or 1) * 10 ** rng.uniform(-12, 0.5, 6)
        start = rng.standard_normal(A.shape[1]) if seed % 5 == 0 else None
        assert worst_violation(A, y, mix, lams, elastic_net_path(A, y, mix, lams, start)) <= 1, seed


def test_it_matches_trying_every_pattern_of_signs():
    rng = np.random.default_rng(0)
    A, y = rng.standard_normal((4, 5)), rng.standard_normal(4)
    for lam in (2.0, 0.5, 0.01):
        candidates = []
        for signs in map(np.array, itertools.product([-1, 0, 1], repeat=5)):
            on, beta = signs != 0, np.zeros(5)
            matrix = A[:, on].T @ A[:, on] + 0.3 * lam * np.eye(on.sum())
            beta[on] = np.linalg.solve(matrix, y @ A[:, on] - 0.35 * lam * signs[on])
            penalty = lam * (0.7 * np.abs(beta).sum() + 0.3 * beta @ beta)
            candidates.append((((y - A @ beta) ** 2).sum() + penalty, beta.tolist()))
        found = elastic_net_path(A, y, 0.7, [lam])[0]
        np.testing.assert_allclose(found, min(candidates)[1], rtol=1e-11)


@pytest.mark.parametrize("lam", [1e-4, 1e-9, 1e-15])
def test_monomials_lose_no_digits_to_the_normal_equations(lam):
    rng = np.random.default_rng(1)
    x = rng.random(50)
    A, y = x[:, None] ** np.arange(10), np.sin(6 * x)
    beta = elastic_net_path(A, y, 0.5, [lam])[0]
    on = beta != 0
    with mpmath.workdps(60):
        columns = mpmath.matrix(A[:, on].tolist())
        right = columns.T * mpmath.matrix(y.tolist()) - lam / 4 * mpmath.matrix(np.sign(beta[on]))
        exact = mpmath.lu_solve(columns.T * columns + lam / 2 * mpmath.eye(int(on.sum())), right)
    # The condition number is 4e6, so the normal equations alone would keep three digits.
    np.testing.assert_allclose(beta[on], [float(v) for v in exact], atol=1e-8 * np.abs(beta).max())


def test_far_more_terms_than_rows_can_be_active_without_the_slow_way(monkeypatch):
    monkeypatch.delattr(path, "_as_a_lasso")
    rng = np.random.default_rng(2)
    A, y = rng.standard_normal((20, 3000)), rng.standard_normal(20)
    lams = np.geomspace(1e3, 1e-3, 7)
    solutions = elastic_net_path(A, y, 0.001, lams)
    assert np.count_nonzero(solutions, axis=1).max() > 500
    assert worst_violation(A, y, 0.001, lams, solutions) <= 1


def test_wide_data_of_wild_scales_is_solved_the_slow_way():
    rng = np.random.default_rng(3)
    A, y = rng.standard_normal((10, 400)), rng.standard_normal(10)
    A[:, :2] = 1e14 * A[:, :1]
    solutions = elastic_net_path(A, y, 0.1, [1.0], start=np.arange(400) < 2)
    assert np.count_nonzero(solutions) > 10
    assert worst_violation(A, y, 0.1, [1.0], solutions) <= 1


def test_equal_columns_share_their_coefficient():
    A, y = problem(gaussian, 0)
    first, second = np.hsplit(elastic_net_path(np.hstack([A, A]), y, 0.5, [10, 1, 0.1]), 2)
    assert first.any()
    np.testing.assert_allclose(first, second, rtol=1e-9)


def test_the_ends_of_the_mix_are_ridge_and_lasso():
    A, y = problem(gaussian, 0)
    ridge = np.linalg.solve(A.T @ A + 3 * np.eye(A.shape[1]), y @ A)
    np.testing.assert_allclose(elastic_net_path(A, y, 0, [3])[0], ridge, rtol=1e-11)
    np.testing.assert_allclose(elastic_net_path(A, y, 1, [3]), lasso_path(A, y).at([3]), rtol=1e-11)


def test_order_and_start_do_not_change_the_answer():
    A, y = problem(gaussian, 0)
    lams, start = [1.0, 30.0, 1.0, 5.0], np.ones(A.shape[1])
    alone = [elastic_net_path(A, y, 0.5, [lam])[0] for lam in lams]
    np.testing.assert_allclose(elastic_net_path(A, y, 0.5, lams, start), alone, rtol=1e-10)
    assert (start == 1).all()


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (3, 2), (0, 40)])
@pytest.mark.parametrize("mix", [0, 0.5, 1])
def test_nothing_to_fit_gives_zeros(shape, mix):
    A, y, p = np.zeros(shape), np.ones(shape[0]), shape[1]
    found = elastic_net_path(A, y, mix, [1, 2], np.ones(p))
    np.testing.assert_array_equal(found, np.zeros((2, p)), strict=True)
    assert elastic_net_path(A, y, mix, []).shape == (0, p)


@pytest.mark.parametrize(
    ("mix", "lams", "start"),
    [
        (1.5, [1], None),
        (np.nan, [1], None),
        (0.5, [0], None),
        (0.5, [np.nan], None),
        (0.5, [1], [1]),
    ],
)
def test_bad_settings_are_refused(mix, lams, start):
    with pytest.raises(RegvizError):
        elastic_net_path(np.eye(2), [1, 1], mix, lams, start)
