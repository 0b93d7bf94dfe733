"""The shortcuts that many rows or many terms take give the answers of plain Newton steps."""

import tracemalloc
import warnings

import numpy as np
import pytest

import regviz
from regviz.analysis.workspace import Workspace
from regviz.base.tasks import Cancelled, Task
from regviz.data.frames import as_table
from regviz.model.losses.fitting import observations
from regviz.model.settings import Data, Settings


def yes_or_no(n, p):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, p)) + rng.standard_normal((n, 1))
    y = 1.0 * (X[:, 0] - X[:, 1] + 0.5 > rng.logistic(size=n))
    return X, y, {f"x{j}": X[:, j] for j in range(p)} | {"y": y}


def path_of(data):
    settings = Settings(Data(as_table(data), "y", loss="logistic"))
    inputs = tuple(name for name in data if name != "y")
    return Workspace().fit(settings.changed(inputs=inputs, penalty="lasso", lam=1.0)).path


@pytest.mark.parametrize("is_kept", [True, False])
def test_many_rows_have_the_coefficients_and_errors_of_newtons_method(is_kept, monkeypatch):
    monkeypatch.setattr(observations, "_BLOCK_ROWS", 256)
    monkeypatch.setattr(observations, "_MOST_KEPT_CELLS", 2**24 if is_kept else 2**10)
    X, y, data = yes_or_no(8_000, 3)
    A, beta = np.column_stack([np.ones(len(y)), X]), np.zeros(4)
    for _ in range(10):
        p = 1 / (1 + np.exp(-A @ beta))
        covariance = np.linalg.inv((A.T * p * (1 - p)) @ A)
        beta += covariance @ ((y - p) @ A)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", regviz.RegvizWarning)
        fit = regviz.fit(data, "y", loss="logistic")
    assert fit.optimal
    np.testing.assert_allclose(fit.coefficients, beta[1:], atol=1e-12)
    np.testing.assert_allclose(fit.std_errors, np.sqrt(covariance.diagonal()[1:]), rtol=1e-10)


@pytest.mark.parametrize(("n", "p"), [(40, 150), (400, 80)])
def test_a_lasso_path_of_many_terms_meets_its_conditions_at_every_lambda(n, p):
    X, y, data = yes_or_no(n, p)
    Z, path = (X - X.mean(axis=0)) / X.std(axis=0), path_of(data)
    lams = np.geomspace(n, 0.05, 30)
    fits = path.at(lams)
    pulls = 2 * (y - 1 / (1 + np.exp(-path.problem.predict(X, fits).T))) @ Z / lams[:, None]
    assert np.abs(pulls).max() < 1 + 1e-4 and np.count_nonzero(fits.scaled[-1]) > 15
    np.testing.assert_allclose(
        pulls[fits.scaled != 0], np.sign(fits.scaled[fits.scaled != 0]), 1e-4
    )


def test_memory_does_not_grow_with_the_steps_and_a_path_can_be_cancelled():
    path, task = path_of(yes_or_no(20_000, 3)[2]), Task()
    path.at(np.array([900.0, 800.0]))
    tracemalloc.start()
    path.at(np.geomspace(700, 1, 30))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 8 * 20_000
    task.cancel()
    with task.running(), pytest.raises(Cancelled):
        path.at(np.array([0.5]))
