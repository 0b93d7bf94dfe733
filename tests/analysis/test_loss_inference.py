"""Tests, ratios, intervals and records under losses other than squared error.

The figures are R's on `ROWS`: glm, drop1, anova, predict, cooks.distance and sandwich::vcovHC.
"""

import csv
import io
import warnings

import numpy as np
import pytest
from scipy import optimize, special, stats

import regviz
from regviz.analysis.diagnostics.listing import fit_columns
from regviz.analysis.estimates import inference
from regviz.analysis.group_estimates import comparable
from regviz.analysis.predicting.prediction import predict
from regviz.data.frames import as_table
from regviz.export.tables.coefficients import coefficient_text
from regviz.model.fits import linearization
from regviz.model.losses.quantile import Quantile
from tests.benchmarks.loss_coverage import coverage


def _rows():
    r, n = np.random.RandomState(3), 90
    x, z, g = r.normal(size=n), r.normal(size=n), r.randint(3, size=n)
    t, eta = r.randint(1, 6, n) * 1.0, 0.2 + 0.7 * x + 0.5 * (g == 2)
    yes = 1.0 * (r.rand(n) < special.expit(eta))
    count = 1.0 * r.poisson(t * np.exp(eta + 0.4 * r.normal(size=n)))
    inputs = {"x": x, "z": z + 0.5 * x, "g": np.array(list("abc"))[g]}
    return inputs | {"t": t, "clinic": np.arange(n) // 6, "yes": yes, "count": count}


ROWS = _rows()
FIRST = {name: values[:1] for name, values in ROWS.items()}


def fit(rows=ROWS, y="yes", x=("x", "z", "g"), **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", regviz.RegvizWarning)
        return regviz.fit(rows, y, list(x), **options)


def rates(**options):
    return fit(y="count", loss="poisson", exposure="t", **options)


def close(values):
    return pytest.approx(values, rel=1e-6)


def test_joint_tests_compare_deviances():
    result = fit()
    tests = [*result.input_tests.values(), result.f_test]
    assert [t["f"] * t["df"][0] for t in tests] == close([1.622817, 2.4143527, 1.852975, 9.994568])
    assert tests[2]["df"] == [2, None]
    assert tests[2]["p"] == close(stats.chi2.sf(1.852975, 2))


def test_overdispersion_gives_t_and_f():
    result = rates()
    assert result.dispersion == close(1.50225553)
    assert result.input_tests["g"]["f"] == close(16.69484)
    assert result.input_tests["g"]["df"] == [2, 85]
    assert inference.coefficient_tests(result._fit).p[2] == close(0.388018695)
    assert sum("overdispersion" in note for note in result.notes) == 1


def test_a_separated_fit_has_walds_tests():
    result = fit(ROWS | {"yes": np.where(ROWS["g"] == "c", 1.0, ROWS["yes"])})
    assert result.input_tests["x"]["f"] == close((result.coefficients / result.std_errors)[0] ** 2)


def test_robust_errors_are_hc3():
    expected = [0.272759337, 0.3567611, 0.647639253, 0.556819191]
    assert fit(robust_errors=True).std_errors == close(expected)
    expected = [0.0668625164, 0.0694357198, 0.1493396983, 0.1488740598]
    assert rates(robust_errors=True).std_errors == close(expected)


def test_subjects_are_left_out_by_refits_or_by_one_step(monkeypatch):
    expected, huber = (
        [0.266147425, 0.425930005, 0.503978799, 0.476322219],
        {"y": "count", "loss": "huber", "subject": "clinic"},
    )
    assert fit(subject="clinic").std_errors == close(expected)
    refitted = fit(**huber).std_errors
    monkeypatch.setattr(linearization, "_MOST_REFITS", 0)
    assert fit(subject="clinic").std_errors == pytest.approx(expected, rel=0.06)
    assert fit(**huber).std_errors == pytest.approx(refitted, rel=0.15)


def test_few_subjects_give_no_joint_test_of_many_terms():
    rows = ROWS | {"clinic": np.arange(90) // 18, "g": np.array(list("abcdef"))[np.arange(90) % 6]}
    tests = fit(rows, "z", ("x", "g"), loss="quantile", subject="clinic").input_tests
    assert list(tests) == ["x"]


def test_influence_and_inflation():
    result, rows = fit(), np.arange(3)
    influence = inference.influence(result._fit, rows, result._fit.terms(rows))
    assert influence.leverage == close([0.0533261859, 0.0421921751, 0.0519866168])
    assert influence.cooks == close([0.00270157635, 0.01174596311, 0.01750777604])
    assert influence.standardized == close([0.65742748, -1.3107985, -1.39438454])
    assert list(result.vif.values()) == close([1.29569766, 1.32412666, 1.2711102, 1.240311])
    model = rates()._fit
    cooks = inference.influence(model, rows, model.terms(rows)).cooks
    assert cooks == close([0.062761206482, 0.00281378002, 0.000387347612])


def test_tables_give_ratios_and_name_the_event():
    model = fit(ROWS | {"yes": np.where(ROWS["yes"], "sick", "healthy")})._fit
    intercept, x, *_ = csv.DictReader(io.StringIO(coefficient_text(model, "csv")))
    titles = ("odds ratio of yes = sick", "ratio 2.5%", "ratio 97.5%")
    assert [float(x[title]) for title in titles] == close([1.37338277, 0.837320389, 2.25263862])
    assert intercept[titles[0]] == ""
    pair = comparable(model)["probability of yes = sick"]().comparisons[0]
    assert (pair.value, pair.low, pair.high) == close((2.09156742, 0.653772184, 6.69140474))


def test_the_terms_of_a_curve_have_no_ratio():
    assert "ratio" not in coefficient_text(fit(x="x", degree=2)._fit, "csv")


def test_the_record_has_no_squared_error():
    result = rates(cv=3, test_fraction=0.2)
    assert {result.rss, result.cv_mse, result.test_mse, result.residual_sd} == {None}
    assert min(result.cv_loss, result.test_loss) > 0
    assert {"deviance", "std_errors"} <= set(dir(result))


def test_a_fit_makes_no_bootstrap_until_an_error_is_read(monkeypatch):
    calls, estimate = [], Quantile.estimate_spread
    monkeypatch.setattr(Quantile, "estimate_spread", lambda *a: calls.append(1) or estimate(*a))
    result = fit(y="z", x=("x", "g"), loss="quantile")
    assert (result.quantile, calls) == (0.5, [])
    assert result.input_tests["x"]["f"] == close((result.coefficients / result.std_errors)[0] ** 2)
    assert calls == [1]


def test_probabilities_have_only_a_confidence_interval():
    result = predict(fit()._fit, as_table(FIRST), intervals=True)
    numbers = np.ravel([result.values, *result.intervals.confidence])
    assert numbers == close([0.814988426, 0.578635046, 0.933908506])
    assert np.isnan(result.intervals.prediction).all()
    assert "no prediction interval" in result.notes[-1]


def test_counts_are_predicted_for_the_exposure():
    model = rates()
    result = predict(model._fit, as_table(FIRST), intervals=True)
    numbers = np.ravel([result.values, *result.intervals.confidence])
    assert numbers == close([19.8486031, 16.1093179, 24.4558489])
    assert [model.fitted[0], fit_columns(model._fit)[1].values[0]] == close([19.8486031] * 2)
    without = predict(model._fit, as_table({name: FIRST[name] for name in "xzg"}))
    assert without.values * FIRST["t"] == close(result.values)
    assert "an exposure of 1" in " ".join(without.notes)


def test_reading_back_is_fiellers_interval():
    result = fit(ROWS | {"yes": np.where(ROWS["yes"], "sick", "healthy")}, x="x")
    solved, X = result.solve_for("x", {"yes": [0.6]}), np.column_stack([np.ones(90), ROWS["x"]])
    V = np.linalg.inv((X.T * result.fitted * (1 - result.fitted)) @ X)

    def z(x):
        gap = result.intercept + result.coefficients[0] * x - special.logit(0.6)
        return gap / np.sqrt(np.array([1, x]) @ V @ [1, x])

    expected = [
        optimize.brentq(lambda x, q=q: z(x) - stats.norm.ppf(q), -9, 2) for q in (0.5, 0.025, 0.975)
    ]
    assert [solved[key][0] for key in ("solution", "solution_low", "solution_high")] == close(
        expected
    )
    with pytest.raises(regviz.RegvizError, match=r"row 2 .* above 0 and below 1"):
        result.solve_for("x", {"yes": [0.5, 50]})


@pytest.mark.parametrize("loss", ["logistic", "squared"])
def test_the_measure_that_a_target_was_cut_from_is_no_subject(loss):
    r = np.random.RandomState(0)
    grams = np.sort(r.normal(100, 25, 190).round()) * 28
    rows = {"grams": grams, "low": 1.0 * (grams < 2500), "x": r.normal(size=190)}
    assert fit(rows, "low", "x", loss=loss).warnings == []


def test_a_missed_subject_is_found_and_clean_rows_get_no_warning():
    r, site = np.random.RandomState(1), np.arange(600) // 20
    x = r.normal(size=600) * 0.3 + r.normal(size=30)[site]
    for spread, count in ((0, 0), (1.5, 1)):
        eta = 1.5 * x - 2 + spread * r.normal(size=30)[site]
        rows = {"site": site, "x": x, "yes": 1.0 * (r.rand(600) < special.expit(eta))}
        rows["count"] = 1.0 * r.poisson(np.exp(np.minimum(eta, 3) if spread else eta))
        assert sum("“site”" in warning for warning in fit(rows, x="x").warnings) == count
        if not spread:
            assert fit(rows, "count", "x", loss="poisson").warnings == []


@pytest.mark.parametrize("case", ["poisson, overdispersed", "logistic, lasso", "huber, ridge"])
def test_intervals_cover(case):
    curve, new = coverage(case, 25)
    assert 0.88 < curve <= 1
    assert np.isnan(new) or 0.94 < new < 0.995
