"""The solver of the quantile program, against HiGHS and SciPy's SLSQP."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog, minimize

from regviz.solvers.quantile.program import Program
from regviz.solvers.quantile.solve import dual_values, is_unique, solve


def make(rows, terms, tau, l1=0.0, l2=0.0, whole=False, seed=0):
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.ones(rows), rng.normal(size=(rows, terms))])
    y = X[:, 1] + rng.standard_t(3, rows)
    if whole:
        X, y = X.round(), (y / 2).round()
    weights, penalized = rng.integers(1, 4, rows), np.arange(terms + 1) > 0
    return Program(X, y, tau * weights, (1 - tau) * weights, l1 * penalized, l2 * penalized)


def objective(program, beta):
    penalty = program.l1 @ np.abs(beta) + program.l2 @ beta**2 / 2
    return program.losses(program.y - program.X @ beta).sum() + penalty


def by_highs(program):
    X, eye = sparse.csr_array(program.X), sparse.eye_array(len(program.y))
    costs = np.concatenate([program.l1, program.l1, program.up, program.down])
    return linprog(costs, A_eq=sparse.hstack([X, -X, eye, -eye]), b_eq=program.y).fun


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(
    ("rows", "terms", "tau", "l1"),
    [(60, 4, 0.5, 0), (60, 4, 0.01, 0), (200, 12, 0.9, 3), (15, 40, 0.3, 0.5), (3200, 1, 0.8, 0)],
)
def test_a_linear_program_has_the_optimum_of_highs(rows, terms, tau, l1, whole):
    program = make(rows, terms, tau, l1, whole=whole)
    solution = solve(program)
    assert solution.is_optimal
    assert objective(program, solution.beta) == pytest.approx(by_highs(program), rel=1e-10)
    assert np.abs(solution.beta[solution.beta != 0]).min(initial=1) > 1e-6


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("l2", [1e-3, 5.0])
def test_ridge_has_the_optimum_of_its_dual(l2, whole):
    program = make(25, 4, 0.7, l2=l2, whole=whole)
    X, y = program.X[:, 1:], program.y
    dual = minimize(
        lambda d: np.square(d @ X).sum() / (2 * l2) - d @ y,
        np.zeros(25),
        jac=lambda d: X @ (d @ X) / l2 - y,
        bounds=np.column_stack([-program.down, program.up]),
        constraints={"type": "eq", "fun": np.sum, "jac": np.ones_like},
        method="SLSQP",
        options={"ftol": 1e-12, "maxiter": 2000},
    )
    assert objective(program, solve(program).beta) == pytest.approx(-dual.fun, rel=1e-7)


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(("l1", "l2"), [(1.0, 0.0), (0.0, 1.0), (1.0, 1.0)])
def test_the_start_does_not_change_the_answer(l1, l2, whole):
    program = make(80, 6, 0.5, l1, l2, whole)
    for factor in (0.01, 20):
        start = solve(replace(program, l1=factor * program.l1, l2=factor * program.l2)).vertex
        assert np.array_equal(solve(program, start).beta, solve(program).beta)


def test_the_check_refuses_a_fit_that_is_slightly_wrong_even_beside_an_outlier():
    program = make(50, 2, 0.5)
    program.y[0] = 1e12
    solution = solve(program)
    dual = dual_values(program, solution)
    assert program.is_solved_by(solution.beta, dual)
    assert not program.is_solved_by(solution.beta + 1e-5, dual)
    assert not program.is_solved_by(solution.beta, dual + 1e-5)


@pytest.mark.parametrize(
    ("y", "unique"), [([1, 2, 3], True), ([1, 2, 3, 4], False), ([1, 2, 2, 4], True)]
)
def test_a_median_between_two_values_is_not_unique(y, unique):
    ones = np.ones(len(y))
    program = Program(ones[:, None], np.array(y, float), ones, ones, np.zeros(1), np.zeros(1))
    solution = solve(program)
    assert (solution.beta[0], is_unique(program, solution)) == (2, unique)
