"""Directions that are only rounding take no part in any fit, however small λ is."""

import mpmath
import numpy as np
import pytest

import regviz
from regviz.analysis.theory.bayes import RidgePosterior
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.model.problem import Coefficients
from regviz.model.settings import Data, Settings


def repeated_rows(scales=1.0):
    """Six distinct rows of twelve inputs, each seen twice with another target."""
    rng = np.random.default_rng(3)
    A = np.tile(rng.standard_normal((6, 12)) * scales, (2, 1))
    return A, rng.standard_normal(12)


def repeated_column():
    rng = np.random.default_rng(4)
    A = rng.integers(-50, 50, (30, 4)).astype(float)
    return np.column_stack([A, A[:, 0] + 3 * A[:, 1]]), rng.standard_normal(30)


DESIGNS = {
    "repeated rows": repeated_rows(),
    "graded": repeated_rows(np.logspace(-3, 3, 12)),
    "dependent column": repeated_column(),
}


def columns(A, y):
    return {f"x{j}": A[:, j] for j in range(A.shape[1])} | {"y": y}


def fitted(A, y, **model):
    table = as_table(columns(A, y))
    return Workspace().fit(Settings(Data(table, "y")).changed(inputs=table.names[:-1], **model))


def exact_ridge(A, y, lam, standardize, free=()):
    with mpmath.workdps(120):
        X = mpmath.matrix(np.column_stack([np.ones(len(y)), A]).tolist())
        normal = X.T * X
        for j in set(range(A.shape[1])) - set(free):
            normal[j + 1, j + 1] += mpmath.mpf(lam) * (A[:, j].var() if standardize else 1)
        return np.array([*mpmath.lu_solve(normal, X.T * mpmath.matrix(y.tolist()))], float)[1:]


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("free", [(), (2,)])
@pytest.mark.parametrize("lam", [1e-8, 1e-16, 1e-20, 1e-40])
def test_ridge_agrees_with_exact_arithmetic(design, standardize, free, lam):
    A, y = DESIGNS[design]
    exempt = [f"x{j}" for j in free]
    fit = regviz.fit(
        columns(A, y), "y", penalty="ridge", lam=lam, standardize=standardize, unpenalized=exempt
    )
    wanted = exact_ridge(A, y, lam, standardize, free)
    np.testing.assert_allclose(fit.coefficients, wanted, rtol=0, atol=1e-9 * np.abs(wanted).max())
    assert fit.optimal
    assert fit.df <= fit.rank + 1e-9


@pytest.mark.parametrize("design", ["repeated rows", "dependent column"])
@pytest.mark.parametrize("mix", [0.0, 0.01, 0.5, 1.0])
@pytest.mark.parametrize("lam", [1e-12, 1e-16, 1e-20, 1e-40])
def test_the_elastic_net_settles_as_lambda_vanishes(design, mix, lam):
    data = columns(*DESIGNS[design])
    tiny, small = (
        regviz.fit(data, "y", penalty="elastic-net", mix=mix, lam=value) for value in (lam, 1e-6)
    )
    np.testing.assert_allclose(tiny.scaled_coefficients, small.scaled_coefficients, atol=1e-5)
    assert tiny.optimal
    assert tiny.df <= tiny.rank + 1e-9


def test_the_posterior_keeps_its_prior_where_the_data_say_nothing():
    A, y = DESIGNS["repeated rows"]
    lam, new = 1e-40, np.random.default_rng(5).standard_normal((4, 12))
    fit = fitted(A, y, penalty="ridge", lam=lam, standardize=False)
    sd, _ = RidgePosterior(fit, new).spread(1.0, lam)
    unseen = np.linalg.svd(A - A.mean(axis=0))[2][5:]
    wanted = np.linalg.norm((new - A.mean(axis=0)) @ unseen.T, axis=1) / np.sqrt(lam)
    np.testing.assert_allclose(sd, wanted, rtol=1e-9)


def test_a_step_along_the_null_space_fails_the_optimality_check():
    A, y = DESIGNS["repeated rows"]
    fit = fitted(A, y, penalty="ridge", lam=1e-20, standardize=False)
    wrong = fit.solution.scaled + np.linalg.svd(A - A.mean(axis=0))[2][-1]
    fit.solution = Coefficients(wrong, wrong)
    assert not fit.optimal
