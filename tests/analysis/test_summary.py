"""F tests, robust errors and serial correlation against R, and the warnings on assumptions."""

import numpy as np
import pytest

import regviz
from regviz.analysis.assumptions import serial
from regviz.analysis.estimates import f_tests
from regviz.analysis.notes import fit_notes
from regviz.analysis.predicting.prediction import predict
from regviz.base.notes import warnings_in
from regviz.data.frames import as_table
from tests.model.own_data import CODES, COLUMNS, ROWS, X, Y, Z, fitted, in_r


@pytest.mark.parametrize(
    ("options", "call"),
    [
        ({}, "y ~ x + g, d"),
        ({"intercept": False}, "y ~ 0 + x + g, d"),
        ({"weights": "w"}, "y ~ x + g, d, weights = w"),
        ({"weights": "n", "weights_are": "counts"}, "y ~ x + g, d[rep(seq_len(nrow(d)), d$n), ]"),
    ],
)
def test_the_summary_is_that_of_summary_and_drop1(options, call):
    fit = regviz.fit(COLUMNS, "y", ["x", "g"], **options)
    expected = in_r(
        f"m <- lm({call}); s <- summary(m); t <- drop1(m, test = 'F')[-1, ];"
        "c(s$sigma, s$adj.r.squared, s$fstatistic, t$F, t$Pr)"
    )
    tests, overall = fit.input_tests.values(), fit.f_test
    found = [fit.residual_sd, fit.adjusted_r_squared, overall["f"], *overall["df"]]
    found += [test[key] for key in "fp" for test in tests]
    np.testing.assert_allclose(found, expected, rtol=1e-8)


def test_an_input_is_left_out_of_every_term_that_uses_it():
    fit = regviz.fit(COLUMNS, "y", ["x", "z"], basis="poly", degree=2, by="h", terms="sin(x)")
    full = "lm(y ~ (poly(x, z, degree = 2) + sin(x)) * h, d)"
    smaller = ["poly(z, 2) * h", "(poly(x, 2) + sin(x)) * h", "poly(x, z, degree = 2) + sin(x)"]
    smaller.append(f"{smaller[-1]} + h")
    expected = in_r("c(" + ", ".join(f"anova(lm(y ~ {s}, d), {full})$F[2]" for s in smaller) + ")")
    found = [*(fit.input_tests[name]["f"] for name in "xzh"), fit.group_test["f"]]
    np.testing.assert_allclose(found, expected, rtol=1e-8)


@pytest.mark.parametrize("model", [{"penalty": "ridge", "lam": 1}, {"terms": "2*x"}])
def test_there_are_no_tests_without_full_rank_least_squares(model):
    fit = regviz.fit(COLUMNS, "y", "x", by="g", **model)
    assert (fit.f_test, fit.input_tests, fit.group_test) == (None, None, None)


def hc3(A, y, w):
    A, y = A * np.sqrt(w)[:, None], y * np.sqrt(w)
    inverse = np.linalg.pinv(A)
    scores = inverse * (y - A @ inverse @ y) / (1 - np.diag(A @ inverse))
    return inverse @ y, scores @ scores.T


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("kind", [None, "precisions", "counts"])
def test_robust_errors_tests_and_intervals_are_hc3(kind, intercept):
    model = {"inputs": ("x", "z"), "weights": kind and "n", "weights_are": kind}
    fit, n = fitted(robust_errors=True, intercept=intercept, **model), COLUMNS["n"]
    rows = np.repeat(np.arange(ROWS), n.astype(int) if kind == "counts" else 1)
    A = np.column_stack([np.ones(ROWS), X, Z])[:, 1 - intercept :]
    beta, V = hc3(A[rows], Y[rows], n if kind == "precisions" else np.ones(len(rows)))
    np.testing.assert_allclose(fit.std_errors[1 - intercept :], np.sqrt(np.diag(V)), rtol=1e-9)
    assert f_tests.input_tests(fit)["z"].f == pytest.approx(beta[-1] ** 2 / V[-1, -1], rel=1e-9)
    low, high = predict(fit, as_table(COLUMNS), intervals=True).intervals.confidence
    t = in_r(f"qt(0.975, {len(rows) - len(beta)})")
    np.testing.assert_allclose((high - low) / 2, t * np.sqrt(np.diag(A @ V @ A.T)), rtol=1e-9)


def test_a_coefficient_that_rests_on_one_row_has_no_robust_error():
    alone = np.where(np.arange(ROWS) == 0, "one", "many")
    fit = regviz.fit(COLUMNS | {"k": alone}, "y", ["x", "k"], robust_errors=True)
    _, V = hc3(np.column_stack([np.ones(ROWS), X])[1:], Y[1:], np.ones(ROWS - 1))
    np.testing.assert_allclose(fit.std_errors, [np.sqrt(V[1, 1]), np.nan])
    assert list(fit.input_tests) == ["x"]


def test_serial_correlation_is_that_of_acf_and_of_durbin_and_watson():
    fit, residuals = fitted(order="t"), "e <- resid(lm(y ~ x, d))[order(d$t)]"
    expected = in_r(f"{residuals}; c(sum(diff(e)^2) / sum(e^2), acf(e, 8, plot = FALSE)$acf)")
    found = [serial.durbin_watson(fit), *serial.autocorrelation(fit, 8)]
    np.testing.assert_allclose(found, expected, rtol=1e-9)


def only_warning(columns, **model):
    (warning,) = warnings_in(fit_notes(fitted(columns, **model)))
    return warning


@pytest.mark.parametrize("rows", [200, 20_000])
def test_random_folds_on_a_time_series_are_warned_of(rows):
    random = np.random.default_rng(0)
    shuffled = random.permutation(rows)
    days = np.datetime64("1990-01-01") + np.arange(rows)
    columns = {"x": days[shuffled], "y": np.cumsum(random.standard_normal(rows))[shuffled]}
    warning = next(w for w in warnings_in(fit_notes(fitted(columns, cv=5))) if "Neighb" in w)
    assert "random folds" in warning and warning.remedy.changes == {"order": "x"}
    after = warnings_in(fit_notes(fitted(columns, cv=5, order="x")))
    assert not any("random folds" in w for w in after) and any("too narrow" in w for w in after)


def test_residuals_that_fan_out_are_offered_the_log_or_else_weights():
    random = np.random.default_rng(0)
    x = random.uniform(0, 4, 300)
    y = np.exp(x + 0.3 * random.standard_normal(300))
    model = {"basis": "poly", "degree": 3}
    positive, signed = {"x": x, "y": y}, {"x": x, "y": y - 5}
    assert only_warning(positive, **model).remedy.changes == {"power": 0.0}
    assert not warnings_in(fit_notes(fitted(positive, **model, power=0.0)))
    assert only_warning(signed, **model).remedy.label == "Weight by the noise"
    # Neither robust errors nor a penalty make the noise of a new row even.
    assert "prediction and read-back" in only_warning(signed, **model, robust_errors=True)
    assert "fan out" in only_warning(signed, **model, penalty="ridge", lam=0.01)


@pytest.mark.parametrize(
    "disguise", [np.log, np.sqrt, np.reciprocal, lambda y: np.round(2.2 * y, 2)]
)
def test_the_target_in_disguise_is_warned_of(disguise):
    warning = only_warning(COLUMNS | {"d": disguise(Y)}, inputs=("x", "d"))
    assert "“d”" in warning and warning.remedy.changes["inputs"] == ("x",)


def test_data_that_meet_the_assumptions_get_no_warning():
    days = np.datetime64("2020-01-01") + np.arange(ROWS)
    for seed in range(100):
        y = 20 + X + CODES + np.random.default_rng(seed).standard_normal(ROWS)
        fit = fitted(
            COLUMNS | {"y": y, "day": days},
            inputs=("x", "z", "day"),
            by="g",
            curves="parallel",
            cv=5,
        )
        assert not warnings_in(fit_notes(fit))
