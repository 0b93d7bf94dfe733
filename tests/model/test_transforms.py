"""Powers of the target, and formulas in place of columns."""

import mpmath
import numpy as np
import pytest
from scipy.stats import norm

import regviz
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.selection.power_profile import power_profile
from regviz.analysis.selection.validation import validate
from regviz.analysis.workspace import Workspace
from regviz.base.studies import last
from regviz.data.frames import as_table
from regviz.model.likelihood.box_cox import BoxCox
from regviz.model.rows.sample import Sample
from tests.model.own_data import COLUMNS, ROWS, X, Y, fitted, in_r, settings_of


@pytest.mark.parametrize("power", [-2, -1, -1e-12, 1e-300, 0.5, 2])
def test_a_power_keeps_its_digits_and_can_be_undone(power):
    with mpmath.workdps(400):
        exact = [float((mpmath.mpf(y) ** power - 1) / power) for y in Y]
    np.testing.assert_allclose(BoxCox(power).transform(Y), exact, rtol=1e-14)
    np.testing.assert_allclose(BoxCox(power).restore(BoxCox(power).transform(Y)), Y, rtol=1e-11)


def test_a_fit_is_in_transformed_units_and_its_predictions_in_the_original_ones():
    fit, model = fitted(power=0.5), "m <- lm((sqrt(y) - 1) / 0.5 ~ x, d)"
    np.testing.assert_allclose(fit.fitted, in_r(f"{model}; fitted(m)"), rtol=1e-10)
    found = predict(fit, as_table(COLUMNS), intervals=True)
    expected = in_r(f"{model}; (1 + predict(m, d, interval = 'prediction') / 2)^2")
    np.testing.assert_allclose(np.ravel([found.values, *found.intervals.prediction]), expected)


def log_likelihood(y, power, A, weights):
    """Of y itself, from the density of each row."""
    z, root = (y**power - 1) / power, np.sqrt(weights)
    residuals = z - A @ np.linalg.lstsq(A * root[:, None], z * root)[0]
    sd = np.sqrt(np.mean(weights * residuals**2) / weights)
    return norm.logpdf(residuals, scale=sd).sum() + (power - 1) * np.log(y).sum()


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("decades", [1, 12])
def test_the_profile_and_the_aic_are_the_likelihood_of_the_target_itself(decades, intercept):
    y = (Y / np.exp(np.log(Y).mean())) ** decades * 1.5
    model = {"weights": "w", "weights_are": "precisions", "intercept": intercept}
    A = np.column_stack([np.ones(ROWS), X])[:, 1 - intercept :]
    profile = last(power_profile(fitted(COLUMNS | {"y": y}, **model).reduced).run())
    for power in (-1.93, -0.4, 0.013, 0.7, 2.0):
        expected = log_likelihood(y, power, A, COLUMNS["w"])
        assert profile.at(power) == pytest.approx(expected, rel=1e-9)
        aic = fitted(COLUMNS | {"y": y}, power=power, **model).criteria[0]
        assert aic == pytest.approx(2 * A.shape[1] - 2 * expected, rel=1e-9)


def test_the_best_power_and_its_interval_are_where_the_likelihood_says():
    fit, A = fitted(power="best"), np.column_stack([np.ones(ROWS), X])
    profile, best = last(power_profile(fit.reduced).run()), fit.settings.data.power
    top = log_likelihood(Y, best, A, np.ones(ROWS))
    assert all(log_likelihood(Y, best + h, A, np.ones(ROWS)) < top for h in (-1e-4, 1e-4))
    for end in profile.interval:
        assert 2 * (top - log_likelihood(Y, end, A, np.ones(ROWS))) == pytest.approx(3.841459)


def test_a_best_power_at_the_end_of_the_range_is_warned_of():
    fit = regviz.fit({"x": X, "y": (1 + X) ** 0.2 + 1e-3 * COLUMNS["z"]}, "y", power="best")
    assert fit.power == 2 and any("end of the range" in note for note in fit.warnings)


@pytest.mark.parametrize(
    ("model", "left"),
    [({"power": 0.0}, 2), ({"power": 0.5}, 1), ({"power": "best"}, 2), ({"target": "log(y)"}, 2)],
)
def test_a_value_that_cannot_be_transformed_is_refused_by_row_with_a_remedy(model, left):
    y = Y.copy()
    y[[6, 9]] = -1, 0
    with pytest.raises(regviz.RegvizError, match="row 7") as refusal:
        fitted(COLUMNS | {"y": y}, **model)
    mended = fitted(COLUMNS | {"y": y}, **model, **refusal.value.remedy.changes)
    assert mended.sample.train_count == ROWS - left


def test_formulas_give_what_their_columns_would():
    by_hand = {"y": Y / X, "x": np.log(X), "w": 1 / COLUMNS["w"] ** 2, "z": COLUMNS["z"] ** 2}
    common = {"basis": "spline", "count": 2, "penalty": "ridge", "cv": 5}
    plain = regviz.fit(by_hand, "y", "x", weights="w", adjust="z", **common)
    fit = regviz.fit(COLUMNS, "y/x", "log(x)", weights="1/w^2", adjust="z^2", **common)
    np.testing.assert_allclose(fit.fitted, plain.fitted, rtol=1e-12)
    np.testing.assert_allclose(fit.predict({"x": X, "z": COLUMNS["z"]}), plain.fitted, rtol=1e-10)


def test_a_column_with_the_name_of_a_formula_is_that_column():
    assert regviz.fit(
        {"y": 2 * Y, "x": X, "log(x)": Y}, "y", "log(x)"
    ).coefficients == pytest.approx([2])


def test_a_gap_in_a_formulas_column_drops_the_row():
    x = np.where(np.arange(ROWS) == 4, np.nan, X)
    assert regviz.fit({"y": Y, "x": x}, "y", "log(x)").rows_dropped == 1


def test_the_columns_of_the_targets_formula_are_not_inputs_by_default():
    assert regviz.fit({"y": Y, "x": X, "z": COLUMNS["z"]}, "log(y/x)").terms == ["z"]


@pytest.mark.parametrize("intercept", [True, False])
def test_further_powers_of_tall_data_are_exact_without_reading_the_rows(intercept, monkeypatch):
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, 70_000)
    columns = {"x": x, "y": 10 ** (5 * x + 0.3 * random.standard_normal(len(x)))}
    settings = settings_of(columns, cv=3, test_fraction=0.2, intercept=intercept)

    def numbers(workspace, power):
        fit = workspace.fit(settings.changed(power=power))
        cv = last(validate(fit.reduced, fit.path, fit.position)).mean[0]
        return [*fit.original_unrefined, fit.train_error, fit.test_error, cv]

    direct = {power: numbers(Workspace(), power) for power in (-2.0, -0.35, 0.0, 0.5, 2.0)}
    numbers(dragged := Workspace(), 0.95), numbers(dragged, 0.9)
    monkeypatch.delattr(Sample, "blocks")
    for power, expected in direct.items():
        np.testing.assert_allclose(numbers(dragged, power), expected, rtol=1e-10)


def test_a_step_of_the_power_keeps_the_rows_and_their_folds():
    workspace, settings = Workspace(), settings_of(cv=5)
    first, second = (workspace.fit(settings.changed(power=p)).sample for p in (0.0, 0.5))
    assert first.roles is second.roles and first.untransformed is second.untransformed


@pytest.mark.parametrize(("unit", "power"), [(1e7, -2), (1e-9, 2), (1e12, -1)])
def test_a_power_gives_the_same_curve_in_any_unit(unit, power):
    x = np.arange(20.0)
    y = 2 + 0.05 * x + 0.1 * np.cos(x * x)
    line = np.polyval(np.polyfit(x, y**power, 1), x)
    fit = regviz.fit({"x": x, "y": unit * y}, "y", "x", power=power)
    assert fit.r_squared == pytest.approx(np.corrcoef(x, y**power)[0, 1] ** 2, rel=1e-12)
    np.testing.assert_allclose(fit.predict({"x": x}), unit * line ** (1 / power), rtol=1e-12)
