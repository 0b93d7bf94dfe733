"""A search goes on past its edge or warns, and AIC and BIC keep away from interpolation."""

import numpy as np
import pytest

import regviz
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Settings

NOISE = 0.1


def linear(n, coefficients, noise=NOISE, seed=0):
    rng = np.random.default_rng(seed)
    A = rng.standard_normal((n, len(coefficients)))
    y = A @ coefficients + noise * rng.standard_normal(n)
    return {f"x{j}": column for j, column in enumerate(A.T)} | {"y": y}


def chosen(columns, **model):
    table, workspace = as_table(columns), Workspace()
    settings = Settings(Data(table, "y", cv=5)).changed(inputs=table.names[:-1], **model)
    return Scene(workspace.fit(settings), Look(), workspace)


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "elastic-net"])
@pytest.mark.parametrize("effect", [1e4, 1e8])
@pytest.mark.parametrize("rule", ["min", "1se", "bic"])
def test_one_huge_effect_does_not_hide_the_best_lambda(penalty, effect, rule):
    fit = regviz.fit(linear(120, [effect, 1, -1, 0.5]), "y", penalty=penalty, lam=rule, cv=10)
    assert fit.cv_mse < 2 * NOISE**2
    assert fit.warnings == []


def test_with_more_terms_than_rows_the_search_itself_goes_on():
    fit = regviz.fit(linear(60, [1e8, 1, *[0] * 78]), "y", penalty="lasso")
    assert fit.cv_mse < 3 * NOISE**2


def test_the_slider_and_the_error_plot_reach_the_best_lambda_from_anywhere():
    scene = chosen(linear(120, [1e6, 1, -1, 0.5]), penalty="ridge", lam=100.0)
    figure = describe("error", scene)
    least = next(mark for mark in figure.marks if mark.label == "least")
    assert 10 ** least.y[0] < 2 * NOISE**2
    assert figure.remark == ""


def test_an_error_plot_that_ends_too_soon_says_so():
    scene = chosen(linear(60, [1e8, 1, *[0] * 78]), penalty="lasso", lam=1e9)
    assert "edge" in describe("error", scene).remark


def test_choosing_again_gives_the_same_lambda():
    first = chosen(linear(60, [1e8, 1, *[0] * 78]), penalty="lasso", rule="min")
    again = first.workspace.fit(first.fit.settings.changed(rule="min"))
    assert again.lam == pytest.approx(first.fit.lam, rel=1e-12)


def test_a_subset_may_be_larger_than_thirty(monkeypatch):
    monkeypatch.setattr("regviz.model.penalties.best_subset._SEARCH_SECONDS", 0.1)
    fit = regviz.fit(linear(90, np.ones(32)), "y", penalty="subset", size="bic")
    assert fit.size == 32


def wave(cycles, n=400):
    x = np.linspace(0, 1, n)
    noise = NOISE * np.random.default_rng(1).standard_normal(n)
    return {"x": x, "y": np.sin(2 * np.pi * cycles * x) + noise}


def test_the_count_goes_past_the_end_of_its_slider():
    fit = chosen(wave(18), basis="spline", rule="bic").fit
    assert fit.settings.features.count > 40
    assert fit.train_error < 2 * NOISE**2
    assert fit.settings.remarks is None


def test_the_degree_goes_past_thirty_and_warns_at_its_limit():
    within = chosen(wave(9.5), basis="poly", rule="bic").fit
    assert 30 < within.settings.features.degree < 40
    assert within.settings.remarks is None
    beyond = chosen(wave(12.25), basis="poly", rule="bic").fit
    assert beyond.settings.features.degree == 40
    assert "cannot go past degree 40" in beyond.settings.remarks.warnings[0]


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "elastic-net"])
@pytest.mark.parametrize("rule", ["aic", "bic"])
@pytest.mark.parametrize("terms", [38, 100])
def test_the_criteria_do_not_interpolate_noise(penalty, rule, terms):
    fit = regviz.fit(linear(40, np.zeros(terms), noise=1), "y", penalty=penalty, lam=rule)
    assert fit.df + 1 <= 20
    assert fit.warnings


def test_the_criteria_say_where_they_stopped():
    columns = linear(40, np.zeros(100), noise=1)
    fit = regviz.fit(columns, "y", penalty="lasso", lam="aic")
    assert any("AIC" in warning and "20 parameters" in warning for warning in fit.warnings)
    scene = chosen(columns, penalty="lasso", lam=1.0)
    figure = describe("error", Scene(scene.fit, Look(criteria=True), scene.workspace))
    line = next(mark for mark in figure.marks if mark.label == "AIC")
    nonzero = (scene.fit.path.at(10**line.x).scaled != 0).sum(axis=1)
    np.testing.assert_array_equal(np.isnan(line.y), nonzero + 1 > 20)
    assert "20 parameters" in figure.remark


def test_the_criteria_may_keep_most_terms_when_rows_are_to_spare():
    fit = regviz.fit(linear(40, np.ones(25)), "y", penalty="lasso", lam="bic")
    assert (fit.nonzero, fit.warnings) == (25, [])


def test_without_noise_bic_takes_the_smallest_exact_subset():
    fit = regviz.fit(linear(40, [1, 2, 0, 0, 0, 0], noise=0), "y", penalty="subset", size="bic")
    assert (fit.size, fit.bic) == (2, None)


@pytest.mark.parametrize("weights", [None, "w"])
def test_leave_one_out_refits_a_row_that_is_alone_in_its_level(weights):
    columns = linear(12, [1.0]) | {"g": list("aaaaabbbbbcd"), "w": np.linspace(0.5, 2, 12)}
    model = {"x": ["x0", "g"], "weights": weights}
    by_formula, by_folds = (regviz.fit(columns, "y", cv=cv, **model) for cv in ("loo", 12))
    assert by_formula.cv_mse == pytest.approx(by_folds.cv_mse, rel=1e-10)
