"""The conventions of a fit, against peers and against their definitions."""

import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import example as also_at
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import ElasticNet, Ridge

import regviz
from regviz import RegvizError
from regviz.analysis.workspace import Workspace
from regviz.workflow.examples import example

PENALTIES = [
    {},
    {"penalty": "ridge", "lam": 3.0},
    {"penalty": "lasso", "lam": 9.0},
    {"penalty": "elastic-net", "lam": 9.0, "mix": 0.7},
    {"penalty": "subset", "size": 2},
]


def problem(seed=0, n=40, p=5):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) * rng.uniform(0.1, 10, p) + rng.normal(0, 5, p)
    y = (X / X.std(axis=0))[:, :3].sum(axis=1) + rng.normal(size=n)
    return X, y, {f"x{j}": X[:, j] for j in range(p)} | {"y": y}


@settings(max_examples=150)
@also_at(seed=1239, n=22, p=27, penalty="ridge", power=-4, flags=(False, False, True, False))
@given(
    seed=st.integers(0, 10**6),
    n=st.integers(1, 25),
    p=st.integers(1, 30),
    penalty=st.sampled_from(["none", "ridge", "lasso", "elastic-net"]),
    power=st.floats(-5, 2),
    flags=st.tuples(st.booleans(), st.booleans(), st.booleans(), st.booleans()),
)
def test_optimality_conditions_hold_on_the_rows_themselves(seed, n, p, penalty, power, flags):
    standardize, intercept, ties, exempt = flags
    rng = np.random.default_rng(seed)
    X = rng.integers(-1, 2, (n, p)).astype(float) if ties else rng.normal(size=(n, p))
    X[:, -1] = X[:, 0] if ties else X[:, -1]
    X *= 2.0 ** rng.integers(-8, 9, p)
    y, w, lam = rng.integers(-3, 4, n).astype(float), rng.uniform(0.2, 3, n), 10**power
    data = {f"x{j}": X[:, j] for j in range(p)} | {"y": y, "w": w}
    fit = regviz.fit(
        data,
        "y",
        [f"x{j}" for j in range(p)],
        loss="squared",
        penalty=penalty,
        lam=lam,
        standardize=standardize,
        intercept=intercept,
        weights="w",
        unpenalized=["x0"] * exempt,
    )
    centred = X - intercept * np.average(X, axis=0, weights=w)
    spread = np.sqrt(np.average(centred**2, axis=0, weights=w))
    live = np.ptp(X, axis=0) > 0 if intercept else X.any(axis=0)
    scale = np.where(live & standardize, spread, 1.0)
    b, residuals = fit.coefficients * scale, y - fit.intercept - X @ fit.coefficients
    share = {"none": 0, "ridge": 0, "lasso": 1, "elastic-net": 0.5}[penalty]
    weight = lam * (penalty != "none") * (np.arange(p) >= exempt)
    pull = 2 * (w * residuals) @ centred / scale - 2 * weight * (1 - share) * b
    excess = np.where(
        b == 0, np.abs(pull) - weight * share, np.abs(pull - weight * share * np.sign(b))
    )
    assert (
        excess[live] <= 1e-8 * (spread / scale)[live] * (1 + np.abs(fit.coefficients) @ spread)
    ).all()
    assert not b[~live].any()
    assert not intercept or abs(w @ residuals) < 1e-7
    assert fit.deviance == pytest.approx(w @ residuals**2, abs=1e-8)
    assert fit.optimal


def test_least_squares_agrees_with_statsmodels():
    X, y, data = problem()
    fit, peer = regviz.fit(data, "y"), sm.OLS(y, sm.add_constant(X)).fit()
    np.testing.assert_allclose(fit.std_errors, peer.bse[1:], rtol=1e-10)
    np.testing.assert_allclose(
        [fit.r_squared, fit.aic, fit.bic], [peer.rsquared, peer.aic, peer.bic]
    )
    assert (fit.df, fit.rank) == (5, 5)


def test_elastic_net_agrees_with_scikit_learn():
    X, y, data = problem(1)
    lam, mix = 12.0, 0.6
    l1, l2 = lam * mix / (2 * len(y)), lam * (1 - mix) / len(y)
    peer = ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), tol=1e-14).fit(X / X.std(axis=0), y)
    fit = regviz.fit(data, "y", penalty="elastic-net", lam=lam, mix=mix)
    np.testing.assert_allclose(fit.scaled_coefficients, peer.coef_, atol=1e-10)


@pytest.mark.parametrize("model", PENALTIES[1:4])
def test_degrees_of_freedom_are_the_divergence_of_the_fit(model):
    _, y, data = problem(2, n=20)
    fit = regviz.fit(data, "y", **model)
    nudged = (regviz.fit(data | {"y": y + 1e-6 * unit}, "y", **model) for unit in np.eye(20))
    divergence = sum((other.fitted[i] - fit.fitted[i]) / 1e-6 for i, other in enumerate(nudged))
    assert fit.df + 1 == pytest.approx(divergence, abs=1e-5)


@pytest.mark.parametrize("model", PENALTIES)
def test_a_whole_weight_repeats_the_row(model):
    _, _, data = problem(3)
    counts = np.random.default_rng(0).integers(0, 4, 40)
    weighted = regviz.fit(data | {"w": counts}, "y", weights="w", weights_are="counts", **model)
    repeated = regviz.fit({name: np.repeat(v, counts) for name, v in data.items()}, "y", **model)
    np.testing.assert_allclose(weighted.coefficients, repeated.coefficients, rtol=1e-10)
    assert (weighted.objective, weighted.bic) == pytest.approx((repeated.objective, repeated.bic))
    if not model:
        np.testing.assert_allclose(weighted.std_errors, repeated.std_errors, rtol=1e-10)


def test_best_subset_with_an_exempt_term_matches_brute_force():
    X, y, data = problem(4, p=7)
    fit = regviz.fit(data, "y", penalty="subset", size=2, unpenalized="x6")
    best = min(
        sm.OLS(y, sm.add_constant(X[:, [*s, 6]])).fit().ssr
        for s in itertools.combinations(range(6), 2)
    )
    assert (fit.deviance, fit.nonzero, fit.optimal) == (pytest.approx(best), 3, True)


def test_refit_is_least_squares_on_the_selected_terms():
    X, y, data = problem(5)
    kept = regviz.fit(data, "y", penalty="lasso", lam=25).coefficients != 0
    fit = regviz.fit(data, "y", penalty="lasso", lam=25, refit=True)
    assert 0 < kept.sum() < 5
    np.testing.assert_allclose(
        fit.coefficients[kept], sm.OLS(y, sm.add_constant(X[:, kept])).fit().params[1:]
    )
    assert not fit.coefficients[~kept].any()


def test_raw_inputs_penalise_raw_powers():
    rng = np.random.default_rng(6)
    x, y = rng.uniform(1, 5, 30), rng.normal(size=30)
    fit = regviz.fit(
        {"x": x, "y": y},
        "y",
        basis="poly",
        degree=4,
        raw_inputs=True,
        standardize=False,
        penalty="ridge",
        lam=2,
    )
    peer = Ridge(2, solver="svd").fit(x[:, None] ** np.arange(1, 5), y)
    np.testing.assert_allclose(
        [fit.intercept, *fit.coefficients], [peer.intercept_, *peer.coef_], rtol=1e-9
    )


def test_tall_data_in_blocks_gives_the_fit_of_the_whole():
    X, y, data = problem(7, n=300_000, p=3)
    data["x0"] = np.where(np.arange(len(y)) % 1000 == 0, np.nan, X[:, 0])
    kept = ~np.isnan(data["x0"])
    fit = regviz.fit(data, "y", cv=5)
    peer = sm.OLS(y[kept], sm.add_constant(X[kept])).fit()
    np.testing.assert_allclose(fit.coefficients, peer.params[1:], rtol=1e-11)
    assert (fit.rows_dropped, fit.cv_mse) == (300, pytest.approx(peer.mse_resid, rel=1e-3))


def test_the_square_of_a_two_valued_input_is_constant():
    x = np.tile([2007.1, 2007.3], 10)
    fit = regviz.fit({"x": x, "y": x + np.arange(20) / 9}, "y", basis="poly", degree=2)
    assert (fit.scaled_coefficients[1], fit.rank) == (0, 1)
    assert any("Constant" in note and "x^2" in note for note in fit.notes)


def test_a_level_seen_only_in_test_rows_is_reported():
    data = {"g": list("aabbabc") * 2, "y": np.arange(14.0), "s": [1, 1, 1, 1, 1, 0, 0] * 2}
    fit = regviz.fit(data, "y", "g", split="s")
    assert fit.terms == ["g=b"]
    assert any("2 test rows" in note for note in fit.notes)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"x": "y"}, "is the target"),
        ({"weights": "x0"}, "negative"),
        ({"test_fraction": 1.0}, "test fraction"),
        ({"cv": 41}, "41 folds"),
        ({"cv": 1}, "folds"),
        ({"split": "x1"}, "marked for training"),
        ({"penalty": "lasso", "lam": float("nan")}, "lambda"),
        ({"penalty": "lasso", "lam": "best"}, "1se"),
        ({"penalty": "elastic-net", "mix": 2}, "mix"),
        ({"penalty": "ridge", "unpenalized": "x9"}, "no term “x9”"),
        ({"basis": "poly", "degree": 41}, "40"),
        ({"basis": "poly", "degree": 2.5}, "whole number"),
        ({"basis": "poly", "degree": 20}, "53,129 terms"),
        ({"basis": "rbf", "width": 0}, "width"),
        ({"terms": "sqrt(x0 - 100)"}, "first in row 1"),
    ],
)
def test_impossible_settings_are_refused_by_name(options, words):
    with pytest.raises(RegvizError, match=words):
        regviz.fit(problem()[2], "y", **options)


def test_an_option_that_is_not_used_is_mentioned():
    assert "Ignored “degree”" in " ".join(
        regviz.fit(problem()[2], "y", basis="linear", degree=4).notes
    )


def test_lasso_recovers_sparse_signals_where_ridge_cannot():
    lasso_norms, ridge_norms, workspace = [], [], Workspace()
    for seed in range(200):
        settings = example("sparse-recovery").changed(seed=seed, cv=None)
        lasso = workspace.fit(settings.changed(penalty="lasso", lam=160.0))
        ridge = workspace.fit(settings.changed(penalty="ridge", lam=80.0))
        assert lasso.scaled_coefficients[:10].all()
        assert ridge.nonzero == 100
        lasso_norms.append(np.sqrt(80 * lasso.test_error))
        ridge_norms.append(np.sqrt(80 * ridge.test_error))
    assert np.median(lasso_norms) == pytest.approx(35, rel=0.06)
    assert np.median(ridge_norms) == pytest.approx(197, rel=0.03)


def test_a_column_too_small_to_invert_counts_as_constant():
    fit = regviz.fit({"a": [1e-310, 0, 0, 0], "b": [1.0, 2, 3, 5], "y": [2.0, 4, 6, 10]}, "y")
    assert fit.coefficients == pytest.approx([0, 2])


@pytest.mark.parametrize(("each_year", "most"), [(4, 1), (7, 3), (12, 5)])
def test_harmonics_too_fine_for_the_spacing_of_the_rows_are_pointed_out(each_year, most):
    t = 2000 + (np.arange(20 * each_year) + 0.5) / each_year
    data = {"t": t, "y": t + np.sin(2 * np.pi * t)}

    def notes(count, **more):
        return " ".join(regviz.fit(data, "y", basis="fourier", period=1, count=count, **more).notes)

    assert f"only {most} harmonic" in notes(most + 1)
    assert "spacing" not in notes(most) and "trend" in notes(most)
    assert "trend" not in notes(most, x="t", terms="t")
