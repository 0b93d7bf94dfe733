"""Inference against statsmodels, and resampling against simulation."""

import numpy as np
import pytest
import statsmodels.api as sm

from regviz.analysis.comparison import every_penalty, scoring
from regviz.analysis.estimates import inference
from regviz.analysis.predicting.intervals import interval_method
from regviz.analysis.resampling import bias_variance, learning
from regviz.analysis.resampling.refits import REPEATS, Ensemble, fresh_rows
from regviz.analysis.selection.curves import error_map
from regviz.analysis.workspace import Workspace
from regviz.base.studies import last
from regviz.data.frames import as_table
from regviz.project.migration import format_1_start
from regviz.workflow.examples import example


@pytest.mark.parametrize("weighted", [False, True])
def test_tests_bands_and_influence_agree_with_statsmodels(weighted):
    rng = np.random.default_rng(0)
    x, w = rng.uniform(1, 4, 25), rng.uniform(0.5, 2, 25) if weighted else np.ones(25)
    y, X = np.sin(x) + rng.normal(0, 0.2, 25), np.vander(x, 4, increasing=True)
    settings = format_1_start(as_table({"x": x, "w": w, "y": y}))
    fit = Workspace().fit(settings.changed(inputs=("x",), basis="poly", weights="w"))
    peer, rows = sm.WLS(y, X, w).fit(), np.arange(25)
    tests = inference.coefficient_tests(fit)
    np.testing.assert_allclose([tests.t, tests.p], [peer.tvalues, peer.pvalues], rtol=1e-8)
    np.testing.assert_allclose([tests.low, tests.high], peer.conf_int().T, rtol=1e-8)
    bands, predicted = (
        inference.classical_intervals(fit, fit.reduced.terms(rows)),
        peer.get_prediction(X, weights=np.ones(25)),
    )
    np.testing.assert_allclose(bands.confidence, predicted.conf_int().T, rtol=1e-8)
    np.testing.assert_allclose(bands.prediction, predicted.conf_int(obs=True).T, rtol=1e-8)
    ours = inference.influence(fit, rows, fit.reduced.terms(rows))
    theirs = sm.OLS(y * w**0.5, X * w[:, None] ** 0.5).fit().get_influence()
    np.testing.assert_allclose(ours.leverage, theirs.hat_matrix_diag, rtol=1e-8)
    np.testing.assert_allclose(ours.standardized, theirs.resid_studentized_internal, rtol=1e-8)
    np.testing.assert_allclose(ours.cooks, theirs.cooks_distance[0], rtol=1e-8)


@pytest.mark.parametrize(
    ("penalty", "n", "seeds", "slack"), [("none", 20, 300, 0.015), ("ridge", 150, 60, 0.04)]
)
def test_bands_cover_as_often_as_they_claim(penalty, n, seeds, slack):
    truths, observations = [], []
    for seed in range(seeds):
        settings = example("sparse-polynomial").changed(n=n, seed=seed, degree=5, cv=None)
        fit = Workspace().fit(settings.changed(penalty=penalty, lam=1e-3))
        rows = np.arange(n, n + 200)
        terms, truth = fit.reduced.terms(rows), fit.sample.truth.signal(fit.sample.values(rows))
        found = interval_method(fit).at(terms, fit.sample.values(rows))
        y = fit.sample.target.values[rows]
        truths.append((found.confidence[0] < truth) & (truth < found.confidence[1]))
        observations.append((found.prediction[0] < y) & (y < found.prediction[1]))
    assert np.mean(truths) == pytest.approx(0.95, abs=slack)
    assert np.mean(observations) == pytest.approx(0.95, abs=slack)


@pytest.mark.parametrize("n", [30, 700, 8000])
def test_each_fit_of_the_fan_is_that_of_its_own_sample(n):
    fit = Workspace().fit(example("sine").changed(n=n, degree=3, penalty="none", cv=None))
    ensemble, rows = Ensemble.of(fit, fresh=True), np.arange(10)
    samples = (fresh_rows(fit.sample, n, index) for index in range(REPEATS))
    x = fit.sample.values(rows)["x"]
    expected = [np.polyval(np.polyfit(own["x"], own["y"], 3), x) for own in samples]
    # The second time, from the paths that were kept.
    for _ in range(2):
        found = last(ensemble.study(fit).run()).predict(fit, fit.reduced.terms(rows))
        np.testing.assert_allclose(found, expected, atol=1e-10)


def test_bias_variance_and_noise_sum_to_the_expected_test_error():
    settings, lams = (
        example("sine").changed(n=60, degree=5, cv=None),
        np.array([0.1, 3.0, 100.0]),
    )
    fit = Workspace().fit(settings)
    parts = last(bias_variance.along_penalty(fit, fit.path.penalization, lams).run())
    errors = np.zeros(3)
    for seed in range(100, 400):
        workspace = Workspace()
        errors += [
            workspace.fit(settings.changed(seed=seed, lam=lam)).test_error / 300 for lam in lams
        ]
    np.testing.assert_allclose(parts.total, errors, rtol=0.04)
    assert (np.diff(parts.bias) > 0).all()
    by_degree = last(bias_variance.along_basis(Workspace().fit(settings.changed(lam=3.0))).run())
    assert by_degree.total[5] == pytest.approx(errors[1], rel=0.05)


def test_double_descent_peaks_at_interpolation_and_ridge_removes_the_peak():
    found = last(learning.against_terms(Workspace().fit(example("sparse-recovery"))).run())
    assert abs(found.values[found.test.argmax()] - 79) <= 2
    assert found.test[-1] < found.test.max() / 10
    assert found.ridge.max() < found.test.max() / 5


def test_the_learning_curve_closes_in_on_the_noise():
    found = last(learning.against_rows(Workspace().fit(example("sine"))).run())
    assert found.train[-1] < found.test[-1] == pytest.approx(0.25**2, rel=0.2)
    assert found.test[0] > 5 * found.test[-1]


@pytest.mark.parametrize("loss", ["huber", "bisquare"])
def test_a_row_with_no_precision_leaves_a_robust_learning_curve_as_it_is(loss, monkeypatch):
    monkeypatch.setattr(learning, "DRAWS", 2)
    rng = np.random.default_rng(0)
    x, w = rng.uniform(0, 4, 31), np.append(np.nan, rng.uniform(0.1, 9, 30))
    columns = {"x": x, "w": w, "y": x + rng.standard_t(3, 31)}
    options = {"loss": loss, "weights": "w", "weights_are": "precisions", "inputs": ("x",)}
    starts = (format_1_start(as_table({n: v[i:] for n, v in columns.items()})) for i in (0, 1))
    fits = (Workspace().fit(start.changed(**options)) for start in starts)
    with_gap, without = (last(learning.against_rows(fit).run()) for fit in fits)
    assert with_gap.test == pytest.approx(without.test)


def test_the_map_and_the_comparison_use_the_ordinary_cross_validation():
    workspace, settings = Workspace(), example("sine").changed(penalty="lasso", degree=6)
    fit = workspace.fit(settings)
    size, lam, error = last(
        error_map(fit.sample, settings.features, fit.path.penalization).run()
    ).best
    assert last(scoring(settings.changed(degree=size, lam=lam), workspace).run()).cv[
        0
    ] == pytest.approx(error)
    plain, *tuned = (last(scoring(pin, workspace).run()) for pin in every_penalty(settings))
    assert all(other.cv[0] <= plain.cv[0] * 1.001 for other in tuned)
    assert all((other.fit.sample.roles == plain.fit.sample.roles).all() for other in tuned)
