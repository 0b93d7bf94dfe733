import itertools
import subprocess
import sys

import mpmath
import numpy as np
import pytest

from regviz.base.errors import RegvizError
from regviz.solvers.jit.kernel_input import prepare
from regviz.solvers.lasso import plain_homotopy
from regviz.solvers.lasso.path import LassoPath, lasso_path
from regviz.solvers.optimality import check_optimality
from tests.solvers.awkward_problems import DESIGNS, problem


def plain_path(A, y, lam_min=0.0):
    return LassoPath(A.shape[1], *plain_homotopy.homotopy(*prepare(A, y), lam_min))


both_versions = pytest.mark.parametrize("solve", [lasso_path, plain_path])


def knots_and_midpoints(path):
    ends = np.append(path.knots, path.lam_min)
    return np.concatenate([ends, (ends[1:] + ends[:-1]) / 2])


def worst_violation(A, y, path, lams):
    pairs = zip(path.at(lams), lams, strict=True)
    return max(check_optimality(A, y, beta, lam, 0.0).violation for beta, lam in pairs)


def exact_on_signs(A, y, signs, lam):
    """In 120 digits: the solution if it has these signs, and None if it does not."""
    with mpmath.workdps(120):
        active = np.flatnonzero(signs)
        columns, target = mpmath.matrix(A[:, active].tolist()), mpmath.matrix(y.tolist())
        t = mpmath.mpf(lam) / 2
        right = columns.T * target - t * mpmath.matrix(signs[active].tolist())
        solved = mpmath.lu_solve(columns.T * columns, right)
        pull = mpmath.matrix(A.T.tolist()) * (target - columns * solved)
        beta = np.zeros(len(signs))
        beta[active] = [float(value) for value in solved]
        bounded = all(abs(pull[int(j)]) <= t for j in np.flatnonzero(signs == 0))
    return beta if bounded and np.array_equal(np.sign(beta), signs) else None


@pytest.mark.parametrize("design", DESIGNS)
@both_versions
def test_the_whole_path_is_optimal(design, solve):
    for seed in range(48):
        A, y = problem(design, seed)
        path = solve(A, y)
        lams = np.append(np.random.default_rng(seed).permutation(knots_and_midpoints(path))[:40], 0)
        assert worst_violation(A, y, path, lams) <= 1, seed
        assert (np.diff(path.knots) < 0).all(), seed


@pytest.mark.parametrize("design", DESIGNS)
def test_the_compiled_path_has_the_fitted_values_of_the_plain_one(design):
    # The fitted values are unique even where β is not. At smaller λ, rounding decides them on the
    # singular designs.
    for seed in range(48):
        A, y = problem(design, seed)
        compiled, plain = lasso_path(A, y), plain_path(A, y)
        size = np.linalg.norm(y)
        lowest = 1e-6 * size * np.linalg.norm(A, axis=0).max()
        lams = np.append(knots_and_midpoints(compiled), knots_and_midpoints(plain)).clip(lowest)
        assert np.abs((compiled.at(lams) - plain.at(lams)) @ A.T).max() <= 1e-8 * size, seed


@pytest.mark.parametrize("shape", [(60, 20), (25, 25), (15, 400)])
def test_a_unique_path_has_the_same_knots_and_coefficients_in_both_versions(shape):
    rng = np.random.default_rng(6)
    A, y = rng.standard_normal(shape), rng.standard_normal(shape[0])
    compiled, plain = lasso_path(A, y), plain_path(A, y)
    np.testing.assert_allclose(compiled.knots, plain.knots, rtol=1e-9)
    lams = knots_and_midpoints(plain)
    np.testing.assert_allclose(compiled.at(lams), plain.at(lams), rtol=0, atol=1e-10)


def test_the_plain_version_runs_without_numba():
    code = """
import sys
import numpy as np
from regviz.solvers.lasso.plain_homotopy import homotopy
homotopy(np.eye(2), np.ones(2), np.ones(2), 0.0)
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_raw_powers_to_degree_40_end_and_are_optimal_above_rounding():
    # Columns 60 orders of magnitude apart and parallel to 13 digits. Far below ε·λmax the path can
    # pass through coefficients that floats cannot hold, and then the check may fail.
    for seed in range(60):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(3, 60))
        A, y = rng.uniform(1, 50, (n, 1)) ** np.arange(41), rng.standard_normal(n)
        path = lasso_path(A, y)
        assert np.isfinite(path.at(knots_and_midpoints(path))).all()
        assert worst_violation(A, y, path, path.knots[0] * np.geomspace(1, 1e-16, 20)) <= 1, seed


@pytest.mark.parametrize(("degree", "low"), [(15, 0.0), (30, 0.0), (40, -1.0)])
def test_monomials_have_the_support_that_exact_arithmetic_gives(degree, low):
    rng = np.random.default_rng(degree)
    x = rng.uniform(low, 1, 60)
    A, y = x[:, None] ** np.arange(1, degree + 1), np.sin(6 * x) + 0.3 * rng.standard_normal(60)
    path = lasso_path(A, y)
    lams = path.knots[0] * np.geomspace(0.5, 1e-9, 6)
    for beta, lam in zip(path.at(lams), lams, strict=True):
        exact = exact_on_signs(A, y, np.sign(beta), lam)
        assert exact is not None
        np.testing.assert_allclose(A @ beta, A @ exact, atol=1e-7)


@both_versions
def test_columns_of_wildly_different_scale_each_get_their_digits(solve):
    rng = np.random.default_rng(0)
    unit = rng.standard_normal((30, 3))
    A, y = unit * [1e14, 1.0, 1e-9], unit @ [1.0, -2.0, 3.0] + rng.standard_normal(30)
    lams = [1e14, 1.0, 1e-9, 0.0]
    for beta, lam, terms in zip(solve(A, y).at(lams), lams, [1, 2, 3, 3], strict=True):
        assert np.count_nonzero(beta) == terms
        np.testing.assert_allclose(beta, exact_on_signs(A, y, np.sign(beta), lam), rtol=1e-12)


@both_versions
def test_tied_orthogonal_columns_enter_at_one_knot(solve):
    y = np.array([3.0, -3.0, 3.0, 1.0, 0.0])
    path = solve(np.eye(5), y)
    np.testing.assert_array_equal(path.knots, [6, 2])
    lams = np.array([np.inf, 7, 6, 4, 2, 1, 0])
    shrunk = np.sign(y) * np.maximum(np.abs(y) - lams[:, None] / 2, 0)
    np.testing.assert_allclose(path.at(lams), shrunk, rtol=1e-15)


@both_versions
def test_every_small_problem_of_signs_and_zeros(solve):
    for cells in itertools.combinations(itertools.product([-1.0, 0.0, 1.0], repeat=2), 4):
        A = np.vstack([np.transpose(cells), np.ones(4)])
        for y in np.array([[1.0, 1, 1], [1, 0, 2], [0, 0, 1], [2, -1, 0]]):
            path = solve(A, y)
            assert worst_violation(A, y, path, knots_and_midpoints(path)) <= 1


def test_a_term_can_leave_and_return():
    A, y = problem(DESIGNS[0], 0)
    A = A[:, :1] ** np.arange(1, 8)
    path = lasso_path(A, y)
    lams = np.sort(knots_and_midpoints(path))
    changes = np.diff(path.at(lams) != 0, axis=0).sum(axis=0)
    assert changes.max() >= 3
    assert worst_violation(A, y, path, lams) <= 1


def test_a_target_without_noise_ends_on_exactly_its_own_terms():
    A = np.random.default_rng(1).standard_normal((40, 100))
    truth = np.zeros(100)
    truth[[3, 30, 60]] = [2, -1, 1.5]
    np.testing.assert_allclose(lasso_path(A, A @ truth).at([0])[0], truth, rtol=1e-12)


@both_versions
def test_only_one_of_two_equal_columns_is_used(solve):
    rng = np.random.default_rng(2)
    A, y = rng.standard_normal((500, 4)), rng.standard_normal(500)
    single, double = solve(A, y), solve(np.hstack([A, A]), y)
    lams = (knots_and_midpoints(single) * 0.99)[::-1]
    first, second = np.hsplit(double.at(lams), 2)
    assert not (first * second).any()
    np.testing.assert_allclose(first + second, single.at(lams), rtol=1e-9)


@pytest.mark.parametrize("spread", [1.0, 1e-6])
def test_tall_data_keeps_its_digits_however_it_is_conditioned(spread):
    rng = np.random.default_rng(3)
    A = rng.standard_normal((60_000, 1)) + spread * rng.standard_normal((60_000, 10))
    y = A @ rng.standard_normal(10) + spread * rng.standard_normal(60_000)
    path = lasso_path(A, y)
    np.testing.assert_allclose(path.at([0])[0], np.linalg.lstsq(A, y)[0], atol=1e-13 / spread)
    assert worst_violation(A, y, path, knots_and_midpoints(path)) <= 1


def test_screening_misses_nothing_among_20000_columns():
    rng = np.random.default_rng(4)
    A, y = rng.standard_normal((30, 20_000)), rng.standard_normal(30)
    path = lasso_path(A, y)
    assert worst_violation(A, y, path, np.append(path.knots, 0)) <= 1
    assert np.count_nonzero(path.at([0])) == 30


@pytest.mark.parametrize(
    ("A", "y"),
    [
        (np.zeros((0, 3)), np.zeros(0)),
        (np.zeros((3, 0)), np.ones(3)),
        (np.zeros((3, 2)), np.ones(3)),
        (np.eye(3), np.zeros(3)),
        (np.array([[1.0], [-1.0]]), np.ones(2)),
    ],
)
@both_versions
def test_nothing_to_fit_gives_zeros_and_no_knots(A, y, solve):
    path = solve(A, y)
    assert len(path.knots) == 0
    np.testing.assert_array_equal(path.at([1, 0]), np.zeros((2, A.shape[1])), strict=True)


@both_versions
def test_a_shorter_path_is_the_top_of_the_whole_one(solve):
    A, y = problem(DESIGNS[0], 0)
    whole = solve(A, y)
    assert whole.knots[0] == pytest.approx(2 * np.abs(y @ A).max(), rel=1e-14)
    end = (whole.knots[5] + whole.knots[6]) / 2
    short = solve(A, y, end)
    np.testing.assert_array_equal(short.knots, whole.knots[:6])
    np.testing.assert_allclose(short.at([end]), whole.at([end]), rtol=1e-12)
    assert not solve(A, y, 2 * whole.knots[0]).at([3 * whole.knots[0]]).any()


def test_any_array_layout_gives_the_same_path():
    A = np.random.default_rng(5).integers(-9, 9, (8, 5))
    y = np.arange(8)
    expected = lasso_path(A.astype(float), y.astype(float)).knots
    frozen = np.asfortranarray(A, float)
    frozen.flags.writeable = False
    strided = np.repeat(A, 2, axis=1).astype(float)[:, ::2]
    for design in (A, A.tolist(), A.astype(np.float32), A.astype(">f8"), frozen, strided):
        np.testing.assert_array_equal(lasso_path(design, y.tolist()).knots, expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [1, 2]), "must be a matrix"),
        (([[1], [2]], [1, 2, 3]), "each of the 2 rows"),
        (([[1], [2]], [[1], [2]]), "must be a vector"),
        (([[1], [2, 3]], [1, 2]), "real numbers"),
        (([["a"]], [1]), "real numbers"),
        (([[1j]], [1]), "real numbers"),
        (([[1], [np.nan]], [1, 2]), "A has a missing or infinite value in row 1"),
        (([[1], [2]], [np.inf, 2]), "y has a missing or infinite value in row 0"),
        (([[1e200]], [1]), "too large"),
        (([[1]], [1], -1), "lam_min"),
        (([[1]], [1], np.nan), "lam_min"),
        (([[1]], [1], [1, 2]), "lam_min"),
    ],
)
def test_bad_problems_are_refused(arguments, message):
    with pytest.raises(RegvizError, match=message):
        lasso_path(*arguments)


@pytest.mark.parametrize("rows", [1000, 100_000])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_one_bad_cell_in_tall_data_is_found(rows, value):
    A = np.ones((rows, 10))
    A[777, 3] = value
    with pytest.raises(RegvizError, match="row 777"):
        lasso_path(A, np.ones(rows))


@pytest.mark.parametrize(
    ("lams", "message"),
    [([2, 0.5], "below the end"), ([-1], "zero or more"), ([np.nan], "nan"), ([[2]], "shape")],
)
def test_values_off_the_path_are_refused(lams, message):
    with pytest.raises(RegvizError, match=message):
        lasso_path([[1.0]], [1.0], lam_min=1).at(lams)
