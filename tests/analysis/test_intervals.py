"""Intervals of penalised fits, the noise of new rows, and the warning on uneven noise."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import brentq

from regviz.analysis.notes import fit_notes
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.predicting.solving import solve
from regviz.analysis.workspace import Workspace
from regviz.base.notes import warnings_in
from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings
from tests.benchmarks.interval_coverage import coverage
from tests.reference.posterior import integrated


def fitted(columns, **model):
    inputs = tuple(name for name in columns if name.startswith("x"))
    settings = Settings(Data(as_table(columns), "y")).changed(inputs=inputs, **model)
    return Workspace().fit(settings)


def named(X):
    return {f"x{j}": column for j, column in enumerate(X.T)}


def assert_agree(found, mean, margins):
    """A few values of λ stand for all of them, which is good to 3% of the margin."""
    intervals = found.intervals.confidence, found.intervals.prediction
    for ends, margin in zip(intervals, margins, strict=True):
        wanted = np.minimum(mean - margin, found.values), np.maximum(mean + margin, found.values)
        assert (np.abs(np.subtract(ends, wanted)) < 0.03 * margin).all()


@pytest.mark.parametrize(("n", "p"), [(50, 8), (20, 30)])
@pytest.mark.parametrize("lam", [0.5, 1e4])
def test_ridge_has_the_posterior_of_the_mixed_model_at_any_lambda(n, p, lam):
    rng = np.random.default_rng(0)
    X = 3 + 2 * rng.standard_normal((n + 9, p))
    y = X[:n] @ rng.normal(0, 0.3, p) + rng.standard_normal(n)
    fit = fitted(named(X[:n]) | {"y": y}, penalty="ridge", lam=lam, unpenalized=("x0",))
    Z = ((X - X[:n].mean(axis=0)) / X[:n].std(axis=0))[:, 1:]
    reference = integrated(Z[:n], y, Z[n:], X[:n, 0], X[n:, 0])
    assert_agree(predict(fit, as_table(named(X[n:])), True), *reference)


def test_clear_terms_of_a_wide_lasso_are_fixed_effects():
    rng = np.random.default_rng(1)
    X = rng.standard_normal((49, 70))
    y = X[:40, :2] @ [6, -5] + rng.standard_normal(40)
    found = predict(
        fitted(named(X[:40]) | {"y": y}, penalty="lasso", lam=30.0), as_table(named(X[40:])), True
    )
    Z = (X - X[:40].mean(axis=0)) / X[:40].std(axis=0)
    _, margins = integrated(Z[:40], y, Z[40:], X[:40, :2], X[40:, :2])
    assert np.ptp(found.intervals.prediction, axis=0) == pytest.approx(2 * margins[1], rel=0.1)


def test_a_new_group_adds_the_variance_between_groups():
    rng = np.random.default_rng(2)
    g, x = np.arange(75) % 15, rng.uniform(size=75)
    y = x + 2 * rng.standard_normal(15)[g] + rng.standard_normal(75)
    columns = {"x": x, "g": [f"g{i}" for i in g], "y": y}
    fit = fitted(columns, by="g", curves="parallel", penalty="pooling", lam=0.3)
    found = predict(fit, as_table({"x": [0.2, 0.2], "g": ["g0", "new"]}), True)
    new, at = np.eye(15)[:2] * [[1], [0]], np.full(2, 0.2)
    assert_agree(found, *integrated(np.eye(15)[g], y, new, x, at, np.array([0, 1])))


@pytest.mark.parametrize(
    "name",
    [
        "ridge, 60 terms on 40 rows",
        "lasso at 1se",
        "lasso, 5 of 60 terms on 40 rows",
        "smooth at 1se",
        "pooling, lines",
        "pooling, new groups",
        "error bars, ridge",
    ],
)
def test_intervals_cover_and_are_not_far_too_wide(name):
    confidence, prediction, width = coverage(name, 20)
    assert min(confidence, prediction) >= 0.9
    assert width < 1.3


def test_a_penalty_keeps_the_uncertainty_of_named_parameters():
    x = np.linspace(0, 1, 20)
    columns = {"x": x, "y": 1 + 4 * np.exp(-4 * x) + np.random.default_rng(0).normal(0, 0.2, 20)}
    plain, ridge = (
        predict(fitted(columns, model="decay", **model), as_table({"x": x}), True).intervals
        for model in ({}, {"penalty": "ridge", "lam": 1e-3})
    )
    np.testing.assert_allclose(ridge.confidence, plain.confidence, rtol=1e-6)


CONC = np.array([1.0, 2, 5, 10, 15, 20, 30, 40])
BARS = 0.002 + 0.0004 * CONC
SIGNAL = 0.02 * CONC + BARS * np.random.default_rng(3).standard_normal(8)


@pytest.mark.parametrize("reading", [0.06, 0.7])
@pytest.mark.parametrize("model", [{"sigma": "sd"}, {"weights": "w"}])
def test_reading_back_uses_the_noise_beside_the_solution(reading, model):
    A = np.vander(CONC, 2) / BARS[:, None]
    beta, (rss,), *_ = np.linalg.lstsq(A, SIGNAL / BARS)
    factor = (
        stats.t.ppf(0.975, 6) * np.sqrt(rss / 6) if "weights" in model else stats.norm.isf(0.025)
    )

    def edge(x, side):
        variance = [x, 1] @ np.linalg.inv(A.T @ A) @ [x, 1] + np.interp(x, CONC, BARS) ** 2
        return beta @ [x, 1] + side * factor * np.sqrt(variance) - reading

    fit = fitted({"x": CONC, "y": SIGNAL, "sd": BARS, "w": 3.3 / BARS**2}, **model)
    found = solve(fit, as_table({"y": [reading]}), "x")
    wanted = [brentq(edge, 0, 60, (side,)) for side in (1, -1)]
    assert [found.low[0], found.high[0]] == pytest.approx(wanted, rel=1e-8)


@pytest.mark.parametrize("follows", ["input", "target", "category"])
def test_a_new_row_gets_the_sd_of_whatever_the_bars_follow(follows):
    rng = np.random.default_rng(4)
    a, b = rng.uniform(1, 5, (2, 220))
    kind = rng.choice(["p", "q"], 220)
    sd = {"input": 0.1 * b, "target": 0.02 * (a + b), "category": np.where(kind == "p", 0.1, 1)}
    columns = {"x1": a, "x2": b, "x3": kind.tolist(), "sd": sd[follows]}
    y = a + b + sd[follows] * rng.standard_normal(220)
    fit = fitted({n: v[:200] for n, v in (columns | {"y": y}).items()}, sigma="sd")
    stated, inferred = (
        np.ptp(predict(fit, as_table(rows), True).intervals.prediction, axis=0)[200:]
        for rows in (columns, {n: v for n, v in columns.items() if n != "sd"})
    )
    assert inferred == pytest.approx(stated, rel=0.03)


def fanning(fit):
    return [warning for warning in warnings_in(fit_notes(fit)) if "fan out" in warning]


@pytest.mark.parametrize(
    ("mean", "sd", "words"),
    [
        (lambda x: 20 + 5 * x, lambda x: 3 / x, "for low fitted values"),
        (lambda x: 60 - 5 * x, lambda x: 0.1 * np.exp(x / 3), "for low fitted values"),
        (lambda x: (x - 5.5) ** 2, lambda x: np.exp(-x / 3), "for low values of “x”"),
    ],
)
def test_noise_that_grows_towards_low_values_is_offered_weights_that_even_it(mean, sd, words):
    rng = np.random.default_rng(5)
    x = rng.uniform(1, 10, 300)
    columns = {"x": x, "y": mean(x) + sd(x) * rng.standard_normal(300)}
    (warning,) = fanning(fitted(columns, basis="poly", degree=2))
    assert words in warning
    after = fitted(columns, basis="poly", degree=2, **warning.remedy.changes)
    assert not fanning(after)
    assert np.std(np.log(after.sample.weights.values * sd(x) ** 2)) < 0.4


def test_even_noise_gets_no_warning_among_many_inputs():
    for seed in range(60):
        X = np.random.default_rng(seed).standard_normal((80, 11))
        assert not fanning(fitted(named(X[:, 1:]) | {"y": X.sum(axis=1)}))
