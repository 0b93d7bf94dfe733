import mpmath
import numpy as np
import pytest
from sklearn.linear_model import lasso_path as coordinate_descent

from regviz.solvers.elastic_net.path import elastic_net_path
from regviz.solvers.lasso.path import lasso_path
from regviz.solvers.optimality import check_optimality


def powers(degree):
    rng = np.random.default_rng(0)
    x = rng.random(40)
    return x[:, None] ** np.arange(degree + 1), np.sin(6 * x) + 0.3 * rng.standard_normal(40)


def scaled(scales):
    rng = np.random.default_rng(1)
    unit = rng.standard_normal((30, len(scales)))
    return unit * scales, unit.sum(axis=1) + rng.standard_normal(30)


def exact_ridge(A, y, l2):
    with mpmath.workdps(100):
        design = mpmath.matrix(A.tolist())
        normal = design.T * design + l2 * mpmath.eye(A.shape[1])
        beta = mpmath.inverse(normal) * (design.T * mpmath.matrix(y.tolist()))
        return np.array([float(value) for value in beta])


@pytest.mark.parametrize("l2", [0.0, 1e-12, 1.0, 1e20])
@pytest.mark.parametrize("case", [powers(3), powers(15), scaled([1e14, 1, 1e-9])])
def test_exact_answers_rounded_to_floats_pass(case, l2):
    assert check_optimality(*case, exact_ridge(*case, l2), 0.0, l2).passed


@pytest.mark.parametrize("term", range(3))
def test_an_error_in_the_tenth_digit_fails_at_every_scale(term):
    A, y = scaled([1e14, 1, 1e-9])
    beta = exact_ridge(A, y, 0)
    beta[term] *= 1 + 1e-10
    assert not check_optimality(A, y, beta, 0.0, 0.0).passed


@pytest.mark.parametrize("mix", [0.0, 0.5, 1.0])
def test_the_answer_for_a_nearby_penalty_fails(mix):
    A, y = powers(9)
    right, near = elastic_net_path(A, y, mix, [0.01, 0.01 * (1 + 1e-5)])
    assert check_optimality(A, y, right, 0.01 * mix, 0.01 * (1 - mix)).passed
    assert not check_optimality(A, y, near, 0.01 * mix, 0.01 * (1 - mix)).passed


def test_a_zero_that_is_not_exact_fails():
    A, y = powers(9)
    beta = lasso_path(A, y).at([1.0])[0]
    beta[np.flatnonzero(beta == 0)[0]] = 1e-300
    assert not check_optimality(A, y, beta, 1.0, 0.0).passed


@pytest.mark.parametrize("depth", [1e-2, 1e-5, 1e-8])
def test_the_best_answer_without_one_needed_term_fails(depth):
    A, y = powers(15)
    lam = depth * 2 * np.abs(y @ A).max()
    for term in np.flatnonzero(lasso_path(A, y).at([lam])[0]):
        without = lasso_path(A * (np.arange(16) != term), y).at([lam])[0]
        assert not check_optimality(A, y, without, lam, 0.0).passed


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_coordinate_descent_on_powers_fails():
    A, y = powers(15)
    beta = coordinate_descent(A, y, alphas=[1e-4 / 80])[1][:, 0]
    assert not check_optimality(A, y, beta, 1e-4, 0.0).passed


@pytest.mark.parametrize(("l1", "size"), [(1.0, 1e15), (0.0, 1e20)])
def test_huge_coefficients_cannot_buy_themselves_an_allowance(l1, size):
    A, y = scaled([1.0, 1.0])
    A[:, 1] = 3 * A[:, 0]
    assert not check_optimality(A, y, np.array([3 * size, -size]), l1, 0.0).passed


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e308])
def test_coefficients_that_are_not_numbers_fail(value):
    assert not check_optimality(*powers(1), np.array([value, 0.0]), 1.0, 1.0).passed


@pytest.mark.parametrize("shape", [(0, 2), (2, 0), (2, 2)])
def test_zeros_pass_when_there_is_nothing_to_fit(shape):
    A, beta = np.zeros(shape), np.zeros(shape[1])
    assert check_optimality(A, np.zeros(shape[0]), beta, 0.0, 0.0).violation == 0
    assert check_optimality(A, np.ones(shape[0]), beta, 1.0, 1.0).passed
