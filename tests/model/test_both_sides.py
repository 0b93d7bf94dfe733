"""A ready-made curve under a power, against SciPy's least squares on both transformed sides."""

import shutil
import subprocess
import sys
import warnings

import numpy as np
import pytest
from scipy import optimize, special, stats

import regviz
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.export.scripts.steps import AGREES
from regviz.project.migration import migrate_settings

# Each has the curve, with the parameters and then the coefficients, and their true values.
CURVES = {
    "decay": (lambda x, k, a, b: a + b * np.exp(-k * x), [0.6, 0.5, 100]),
    "power-law": (lambda x, p, b: b * x**p, [1.7, 3]),
    "michaelis-menten": (lambda x, K, b: b * x / (K + x), [2, 50]),
    "dose-response": (lambda x, e, h, a, b: a + b / (1 + (e / x) ** h), [4, 3, 1, 90]),
    "logistic": (lambda x, k, x0, a, b: a + b / (1 + np.exp(-k * (x - x0))), [1.5, 5, 1, 40]),
    "peak": (lambda x, c, w, a, b: a + b * np.exp(-(((x - c) / w) ** 2) / 2), [5, 1, 0.3, 30]),
    "sinusoid": (
        lambda x, T, a, b, c: a + b * np.sin(2 * np.pi * x / T) + c * np.cos(2 * np.pi * x / T),
        [3, 10, 6, 5],
    ),
    "broken-line": (lambda x, x0, a, b, c: a + b * x + c * np.maximum(x - x0, 0), [4, 2, 1, 9]),
}
DECAY, TRUE = CURVES["decay"]


def rows_of(name="decay", n=48, seed=1, noise=0.12):
    rng, (curve, true) = np.random.default_rng(seed), CURVES[name]
    x = np.linspace(0.2, 12, n)
    return {"x": x, "y": curve(x, *true) * np.exp(noise * rng.standard_normal(n))}


def fit(rows, model="decay", power=0, **options):
    with warnings.catch_warnings(action="ignore", category=regviz.RegvizWarning):
        return regviz.fit(rows, "y", "x", model=model, power=power, **options)


def solved(curve, start, y, power=0.0, weights=1.0):
    """Return the estimates, their covariance and the RSS. `curve` takes the estimates alone."""

    def residuals(p):
        return np.sqrt(weights) * (
            special.boxcox(y, power) - special.boxcox(np.maximum(curve(*p), 1e-30), power)
        )

    best = optimize.least_squares(residuals, start, "3-point", xtol=1e-14, ftol=1e-14, gtol=1e-14)
    rss = 2 * best.cost
    return best.x, np.linalg.inv(best.jac.T @ best.jac) * rss / (len(y) - len(start)), rss


def of_decay(rows, power=0.0, weights=1.0):
    return solved(lambda *p: DECAY(rows["x"], *p), TRUE, rows["y"], power, weights)


@pytest.mark.parametrize(
    ("name", "power"),
    [*((name, 0) for name in CURVES), ("decay", -1), ("logistic", 0.5), ("broken-line", 1.5)],
)
def test_every_curve_has_the_estimates_and_errors_of_both_sides(name, power):
    rows, (curve, true) = rows_of(name), CURVES[name]
    estimates, covariance, rss = solved(lambda *p: curve(rows["x"], *p), true, rows["y"], power)
    result = fit(rows, name, power)
    count, errors = len(result.parameters), np.sqrt(np.diag(covariance))
    assert (result.optimal, result.power) == (True, power)
    assert result.rss == pytest.approx(rss, rel=1e-8)
    assert np.abs([*result.parameters.values()]) == pytest.approx(estimates[:count], rel=1e-4)
    assert [*result.parameter_std_errors.values()] == pytest.approx(errors[:count], rel=1e-3)
    assert result.std_errors[-1] == pytest.approx(errors[-1], rel=1e-3)
    assert result.r_squared == pytest.approx(
        1 - rss / (48 * special.boxcox(rows["y"], power).var())
    )


def test_the_half_life_does_not_depend_on_the_units_of_the_target():
    rows = rows_of()
    (k, *_), covariance, _ = of_decay(rows)
    for unit in (1e-12, 1e15):
        half_life = fit(rows | {"y": unit * rows["y"]}).quantities[0]
        assert half_life["value"] == pytest.approx(np.log(2) / k, rel=1e-5)
        error = np.log(2) / k**2 * covariance[0, 0] ** 0.5
        assert half_life["std_error"] == pytest.approx(error, rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_a_plateau_of_0_leaves_the_curve_positive(seed):
    x = np.linspace(0, 20, 40)
    y = 100 * np.exp(-0.8 * x + 0.3 * np.random.default_rng(seed).standard_normal(40))
    result = fit({"x": x, "y": y})
    rss = solved(lambda k, a, b: 1e-6 * a + b * np.exp(-k * x), [0.8, 0, 100], y)[2]
    assert result.optimal and result.rss == pytest.approx(rss, rel=1e-7)


def test_groups_share_adjust_and_weights_are_inside_the_power():
    rng, x = np.random.default_rng(2), np.tile(np.linspace(0, 10, 20), 2)
    g, z, w = np.repeat([0, 1], 20), rng.random(40), rng.uniform(0.5, 2, 40)

    def curve(k0, k1, a, b0, b1, c):
        return a + c * z + np.where(g, b1, b0) * np.exp(-np.where(g, k1, k0) * x)

    true = [0.5, 0.9, 2, 80, 50, 1]
    y = curve(*true) * np.exp(0.1 * rng.standard_normal(40))
    rows = {"x": x, "y": y, "g": np.array(["A", "B"])[g], "z": z, "w": w}
    result = fit(rows, by="g", share="a", adjust="z", weights="w")
    estimates, covariance, rss = solved(curve, true, y, 0, w)
    assert result.rss == pytest.approx(rss, rel=1e-8)
    assert [*result.parameters.values()] == pytest.approx(estimates[:2], rel=1e-5)
    errors = np.sqrt(np.diag(covariance))
    assert [*result.parameter_std_errors.values()] == pytest.approx(errors[:2], rel=1e-4)


def test_robust_errors_and_leaving_one_out_are_on_the_scale_of_the_power():
    rows, w = rows_of(n=16), np.linspace(0.5, 2, 16)
    x, y = rows["x"], rows["y"]
    k, a, b = of_decay(rows, weights=w)[0]
    curve, fall = DECAY(x, k, a, b), np.exp(-k * x)
    J = (np.sqrt(w) / curve * [-b * x * fall, np.ones(16), fall]).T
    inverse = np.linalg.pinv(J)
    held_out = np.sqrt(w) * np.log(y / curve) / (1 - np.diag(J @ inverse))
    result = fit(rows | {"w": w}, weights="w", robust_errors=True, cv="loo")
    errors = [*result.parameter_std_errors.values(), result.intercept_std_error, *result.std_errors]
    assert errors == pytest.approx(np.linalg.norm(inverse * held_out, axis=1), rel=1e-5)
    alone = [DECAY(x[i], *of_decay(rows, weights=w * (x != x[i]))[0]) for i in range(16)]
    assert result.cv_mse == pytest.approx(np.average(np.log(y / alone) ** 2, weights=w), rel=1e-5)


def test_the_best_power_is_that_of_both_sides():
    rows = rows_of()

    def deviance(power):
        return 24 * np.log(of_decay(rows, power)[2]) - (power - 1) * np.log(rows["y"]).sum()

    best = optimize.minimize_scalar(deviance, bounds=(-1, 1), options={"xatol": 1e-7}).x
    assert fit(rows, power="best").power == pytest.approx(best, abs=1e-4)


def test_the_best_power_goes_with_a_rate_for_each_group():
    parts = rows_of(), rows_of(seed=2)
    rows = {name: np.append(parts[0][name], parts[1][name]) for name in "xy"}

    def deviance(power):
        rss = sum(of_decay(part, power)[2] for part in parts)
        return 48 * np.log(rss) - (power - 1) * np.log(rows["y"]).sum()

    best = optimize.minimize_scalar(deviance, bounds=(-1, 1), options={"xatol": 1e-7}).x
    result = fit(rows | {"g": np.repeat(["A", "B"], 48)}, power="best", by="g")
    assert deviance(result.power) == pytest.approx(deviance(best), abs=1e-5)


def test_folds_fit_the_curve_again_and_measure_on_the_scale_of_the_power():
    rows, folds, squares = rows_of(), np.arange(48) % 3, 0.0
    for k in range(3):
        p = of_decay({name: values[folds != k] for name, values in rows.items()})[0]
        squares += np.square(np.log(rows["y"] / DECAY(rows["x"], *p)))[folds == k].sum()
    assert fit(rows | {"f": folds}, folds="f").cv_mse == pytest.approx(squares / 48, rel=1e-5)


def test_predictions_and_reading_back_have_intervals_on_the_scale_of_the_power():
    rows = rows_of()
    result, (p, covariance, rss) = fit(rows), of_decay(rows)

    def ends(x):
        slopes = optimize.approx_fprime(p, lambda q: np.log(DECAY(x, *q)))
        margin = stats.t.ppf(0.975, 45) * np.sqrt(slopes @ covariance @ slopes + rss / 45)
        return DECAY(x, *p) * np.exp([-margin, margin])

    assert result.predict({"x": [3.0]}) == pytest.approx(DECAY(3, *p), rel=1e-6)
    back = result.solve_for("x", {"y": [10.0]})
    assert DECAY(back["solution"][0], *p) == pytest.approx(10, rel=1e-5)
    assert ends(back["solution_low"][0])[0] == pytest.approx(10, rel=1e-4)
    assert ends(back["solution_high"][0])[1] == pytest.approx(10, rel=1e-4)


def test_what_cannot_be_fitted_is_refused_in_words():
    with pytest.raises(regviz.RegvizError, match="takes no penalty"):
        fit(rows_of(), penalty="ridge", lam=1)
    rows = rows_of("michaelis-menten")
    rows["x"][0] = 0
    with pytest.raises(regviz.RegvizError, match="0 or less in 1 row, first in row 1,"):
        fit(rows, "michaelis-menten")


@pytest.mark.parametrize("language", ["python", "r"])
def test_a_script_refits_both_sides(language, tmp_path):
    if language == "r" and not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    rows = rows_of() | {"g": ["A", "B"] * 24, "z": np.cos(np.arange(48)) + 5}
    write, program = (r_script, "Rscript") if language == "r" else (python_script, sys.executable)
    (script := tmp_path / "script").write_text(write(fit(rows, by="g", adjust="z")._fit), "utf-8")
    assert AGREES in subprocess.run([program, script], capture_output=True, text=True).stdout


def test_format_1_keeps_the_power_of_the_target_alone():
    rows = rows_of()
    saved = fit(rows, power=1)._fit.settings.changed(power=0.0, parameters=())
    opened = migrate_settings(saved)
    assert (opened.features.model, opened.features.terms) == (None, ("exp(-k*x)",))
    assert "same numbers" in opened.remarks.warnings[0]


def test_a_power_that_is_almost_the_log_refuses_only_a_target_with_zeros():
    x = np.arange(12.0)
    y = (50 * np.exp(-0.5 * x)).round()
    with pytest.raises(regviz.RegvizError, match="almost the log, and “y” has zeros"):
        regviz.fit({"x": x, "y": y}, "y", model="decay", power=1e-9)
    near, at = (regviz.fit({"x": x, "y": y + 1}, "y", model="decay", power=p) for p in (1e-9, 0))
    assert near.parameters == pytest.approx(at.parameters, rel=1e-5)
