"""Named parameters: against R's nls, and on data drawn from known curves."""

import mpmath
import numpy as np
import pytest
from scipy.optimize import curve_fit

import regviz
from regviz.analysis.estimates import inference
from regviz.analysis.parameters.estimates import parameter_estimates, quantities
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.workspace import Workspace
from regviz.data.formula_parser import FUNCTIONS
from regviz.data.frames import as_table
from regviz.features.formulas import parse
from regviz.features.parameters.parametric import derivatives
from regviz.features.parameters.ready_made import MODELS
from regviz.features.spec import Parameter
from regviz.project.format import Project, load_project, save_project
from tests.model.own_data import COLUMNS, ROWS, X, Y, fitted, in_r, settings_of

TIGHT = "control = list(tol = 1e-8, nDcentral = TRUE)"
GROWTH = {"inputs": (), "terms": ("exp(k*x)",), "parameters": (Parameter("k"),), "intercept": False}
NLS = f"nls(y ~ b * exp(k * x), d, list(b = 5, k = 0.2), {TIGHT}"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_derivatives_are_those_of_mpmath(name):
    formula = parse(f"{name}(-a/x + b^a*x - 0.9)", ["x"], parameters={"a": 0.7, "b": 1.3})
    own = {"ln": mpmath.log, "log2": lambda u: mpmath.log(u, 2), "abs": abs}
    function = own.get(name) or getattr(mpmath, name)
    found = derivatives(formula, {"x": np.array([1.4])}, {"a": 0.7, "b": 1.3})
    for key, order in (("a", (1, 0)), ("b", (0, 1))):
        exact = mpmath.diff(lambda a, b: function(-a / 1.4 + b**a * 1.4 - 0.9), (0.7, 1.3), order)
        assert found[key] == pytest.approx([float(exact)], rel=1e-12)


@pytest.mark.parametrize("weights", [None, "w"])
def test_estimates_errors_and_aic_are_those_of_nls(weights):
    fit = fitted(**GROWTH, weights=weights, weights_are=weights and "precisions")
    model = f"m <- {NLS}{', weights = w' * bool(weights)})"
    expected = in_r(f"{model}; c(coef(summary(m))[, 1:2], deviance(m), AIC(m) - 2)")
    found = [fit.original[1], fit.parameters["k"], fit.std_errors[1], fit.parameter_errors["k"]]
    np.testing.assert_allclose([*found, fit.deviance, fit.criteria[0]], expected, rtol=1e-6)
    assert fit.optimal and fit.df == 2


def test_intervals_and_leverages_use_the_whole_jacobian():
    fit = fitted(**GROWTH)
    b, k = fit.original[1], fit.parameters["k"]
    J = np.column_stack([np.exp(k * X), b * X * np.exp(k * X)])
    leverage, rows = np.diag(J @ np.linalg.pinv(J)), np.arange(ROWS)
    found = inference.influence(fit, rows, fit.reduced.terms(rows)).leverage
    np.testing.assert_allclose(found, leverage, rtol=1e-9)
    _, high = predict(fit, as_table(COLUMNS), intervals=True).intervals.prediction
    margin = in_r(f"qt(0.975, {ROWS - 2})") * np.sqrt(fit.deviance / (ROWS - 2) * (1 + leverage))
    np.testing.assert_allclose(high - fit.fitted, margin, rtol=1e-9)


def test_groups_share_the_parameters_and_are_tested_as_anova_does():
    fit = regviz.fit(COLUMNS, "y", "x", model="power-law", by="g", share="p")
    each = f"nls(y ~ b[factor(g)] * x^p, d, list(b = rep(3, 4), p = 1), {TIGHT})"
    one = f"nls(y ~ b * x^p, d, list(b = 3, p = 1), {TIGHT})"
    f, *table = in_r(f"m <- {each}; c(anova({one}, m)$F[2], coef(summary(m))[c(5, 1:4), 1:2])")
    assert [q["group"] for q in fit.quantities] == [None, *"abcd"]
    found = [q[key] for key in ("value", "std_error") for q in fit.quantities]
    np.testing.assert_allclose([fit.group_test["f"], *found], [f, *table], rtol=1e-6)
    assert fit.f_test is None


@pytest.mark.parametrize("options", [{"folds": "g"}, {"cv": "loo"}])
def test_folds_fit_the_parameters_again(options):
    def curve(x, b, p):
        return b * x**p

    labels, errors = COLUMNS["g"] if "folds" in options else np.arange(ROWS), []
    for held in (labels == label for label in np.unique(labels)):
        values = curve_fit(curve, X[~held], Y[~held], (3, 1), ftol=1e-15, xtol=1e-15)[0]
        errors += list((Y[held] - curve(X[held], *values)) ** 2)
    fit = regviz.fit(COLUMNS, "y", "x", model="power-law", **options)
    assert fit.cv_mse == pytest.approx(np.mean(errors), rel=1e-6)


def test_a_held_parameter_is_a_number_in_the_term():
    held = regviz.fit(COLUMNS, "y", terms="exp(k*x)", parameters={"k": 0.3})
    plain = regviz.fit(COLUMNS, "y", terms="exp(0.3*x)")
    assert (held.df, held.parameter_std_errors) == (1, {"k": None})
    np.testing.assert_allclose(held.std_errors, plain.std_errors, rtol=1e-12)


def test_a_penalty_leaves_the_parameters_where_least_squares_has_them():
    options = {"terms": "exp(k*x)", "parameters": "k"}
    ridge = regviz.fit(COLUMNS, "y", penalty="ridge", lam=5, **options)
    assert ridge.parameters == regviz.fit(COLUMNS, "y", **options).parameters
    assert ridge.df < 1 and any("not fitted" in note for note in ridge.notes)


def drawn(name, random, rows=40, noise=0.01, rescaled=True):
    """Columns from a ready-made curve in random units, and its parameters in those units."""
    size, height = 10 ** random.uniform(-6, 6, 2) if rescaled else (1.0, 1.0)
    moves = name in ("logistic", "peak", "sinusoid") and rescaled
    offset = size * random.choice([0, -0.5, 3, 2000]) * moves
    offset += size * random.choice([0, -2, 20]) * (name == "decay" and rescaled)
    model, u = MODELS[name], np.linspace(0, 1, rows)
    units = {"k": 1 / size, "p": 1, "hill": 1}
    truth = {
        key: value * random.uniform(0.7, 1.3) * units.get(key, size)
        + offset * (key in ("x0", "centre"))
        for key, value in zip(model.parameters, model.example, strict=True)
    }
    x = offset + size * u
    y = sum(parse(term, ["x"], parameters=truth).evaluate({"x": x})[0] for term in model.terms)
    y = random.choice([-1, 1]) * y / np.ptp(y) + noise * random.standard_normal(rows)
    return {"x": x, "y": height * (y + model.intercept * random.choice([0, 5, -1e4]))}, truth


@pytest.mark.parametrize("name", MODELS)
def test_ready_made_curves_are_recovered_at_any_scale_and_offset(name):
    for seed in range(12):
        columns, truth = drawn(name, np.random.default_rng(seed), noise=1e-4)
        fit = regviz.fit(columns, "y", "x", model=name)
        for key, value in truth.items():
            error = fit.parameter_std_errors[key]
            assert abs(fit.parameters[key] - value) < 5 * error < 0.02 * abs(value), (seed, key)
        assert fit.optimal and not fit.warnings, seed


@pytest.mark.parametrize("name", MODELS)
def test_the_intervals_cover_the_truth_19_times_in_20(name):
    exact, truth = drawn(name, np.random.default_rng(0), noise=0, rescaled=False)
    starts = tuple(Parameter(key, value) for key, value in truth.items())

    def estimates(columns):
        fit = fitted(columns, model=name, parameters=starts)
        return [*parameter_estimates(fit), *quantities(fit)]

    true, random, covered = [e.value for e in estimates(exact)], np.random.default_rng(1), []
    for _ in range(200):
        found = estimates(exact | {"y": exact["y"] + 0.04 * random.standard_normal(40)})
        covered.append([e.low < value < e.high for e, value in zip(found, true, strict=True)])
    # Three standard errors of a share of 200.
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.046)


def test_quantities_mean_what_they_say():
    x = np.linspace(0, 30, 301)
    shapes = {"decay": 2 + 8 * 0.5 ** (x / 3), "peak": 1 + 4 * 0.5 ** ((2 * (x - 14) / 5) ** 2)}
    decay, peak = (
        {q["name"]: q["value"] for q in regviz.fit({"x": x, "y": y}, "y", model=name).quantities}
        for name, y in shapes.items()
    )
    assert decay == pytest.approx({"half-life": 3, "plateau": 2, "value at 0": 10})
    assert peak["full width at half height"] == pytest.approx(5)
    assert peak["area"] == pytest.approx(np.trapezoid(shapes["peak"] - 1, x))


def test_two_overlapping_peaks_are_told_apart():
    x, random = np.arange(200.0), np.random.default_rng(0)
    y = (
        9 * np.exp(-0.015 * x)
        + 8 * np.exp(-(((x - 90) / 18) ** 2))
        + 6 * np.exp(-(((x - 125) / 15) ** 2))
    )
    terms = ["exp(-k*x)", "exp(-((x-m)/s)^2)", "exp(-((x-n)/t)^2)"]
    columns = {"x": x, "y": y + 0.2 * random.standard_normal(200)}
    found = regviz.fit(columns, "y", terms=terms, parameters=list("kmsnt"), intercept=False)
    assert sorted(found.parameters[key] for key in "mn") == pytest.approx([90, 125], abs=1)


def test_a_start_decides_between_optima_that_fit_alike():
    x = np.linspace(0, 5, 40)
    columns = {"x": x, "y": np.exp(-x) + np.exp(-6 * x) + 1e-4 * np.cos(40 * x)}
    for fast, slow in ("ab", "ba"):
        options = {"parameters": ["a", "b"], "start": [f"{fast}=5", f"{slow}=0.8"]}
        fit = regviz.fit(columns, "y", terms=["exp(-a*x)", "exp(-b*x)"], **options)
        assert fit.parameters == pytest.approx({fast: 6, slow: 1}, rel=0.01)


def test_tall_data_is_polished_on_every_row():
    random = np.random.default_rng(0)
    x = np.arange(20_000.0)
    y = np.sin(2 * np.pi * x / 333) + random.standard_normal(len(x))
    fit = regviz.fit({"x": x, "y": y}, "y", model="sinusoid")
    assert fit.optimal and fit.parameters["period"] == pytest.approx(333, abs=0.2)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (X**1.2, {"terms": "x/(abs(K)+x)", "parameters": "K", "intercept": False}, "infinity"),
        (Y, {"terms": "exp(k*x+c)", "parameters": ["k", "c"]}, "do not determine “c”"),
        (1 / (X - 4.5), {"model": "michaelis-menten"}, "divides by 0"),
        (Y, {"terms": "abs(a*x)", "parameters": "a"}, "do not determine “a”"),
    ],
)
def test_a_parameter_that_means_nothing_is_warned_of(y, options, message):
    fit = regviz.fit({"x": X, "y": y}, "y", **options)
    assert any(message in warning for warning in fit.warnings)


@pytest.mark.parametrize("seed", range(3))
def test_a_parameter_that_changes_nothing_does_not_stop_the_search_for_the_others(seed):
    order = np.random.default_rng(seed).permutation(len(X))
    columns = {"x": X[order], "y": Y[order]}
    fit = regviz.fit(columns, "y", terms="exp(k*x+c)", parameters=["k", "c"])
    (*_, k), _ = curve_fit(lambda x, a, b, k: a + b * np.exp(k * x), X, Y, [1, 4, 0.2], ftol=1e-14)
    assert fit.parameters["k"] == pytest.approx(k, rel=1e-6)
    assert "do not determine “c”" in fit.warnings[0]


def test_a_column_may_have_the_name_of_a_ready_made_parameter():
    columns, _ = drawn("peak", np.random.default_rng(0))
    renamed = regviz.fit({"width": columns["x"], "y": columns["y"]}, "y", model="peak")
    assert renamed.parameters == regviz.fit(columns, "y", model="peak").parameters


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"terms": "x", "parameters": "k"}, "No term uses"),
        ({"terms": "x*z", "parameters": "z"}, "is a column"),
        ({"terms": "x", "parameters": "exp"}, "cannot be a parameter"),
        ({"terms": "x^k", "parameters": "k=abc"}, "must be a number"),
        ({"terms": "x^k", "parameters": "k=nan"}, "finite"),
        ({"terms": "x^k", "parameters": "k", "start": "j=1"}, "no parameter “j”"),
        ({"terms": "x^k", "parameters": [f"k{j}" for j in range(13)]}, "limit is 12"),
        ({"terms": "log(-x*k^2)", "parameters": "k"}, "No values"),
        ({"terms": ["x^k", "log(z)"], "parameters": "k"}, "“log.z.” is undefined"),
        ({"model": "decay"}, "one input"),
        ({"model": "decays", "x": "x"}, "Did you mean"),
        ({"model": "decay", "x": "g"}, "holds words"),
        ({"model": "decay", "x": "x", "basis": "poly"}, "not both"),
        ({"terms": "exp(-k*x)", "parameters": "k", "power": "best"}, "Hold the"),
    ],
)
def test_what_cannot_be_is_refused(options, message):
    with pytest.raises(regviz.RegvizError, match=message):
        regviz.fit(COLUMNS, "y", **options)


def test_a_saved_optimum_reopens_as_it_was(tmp_path):
    fit = Workspace().fit(settings_of(model="decay", by="h"))
    save_project(Project(fit.settings), tmp_path / "a.regviz")
    again = Workspace().fit(load_project(tmp_path / "a.regviz").settings)
    assert (again.parameters, again.parameter_errors) == (fit.parameters, fit.parameter_errors)
