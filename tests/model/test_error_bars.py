"""Known SDs, against weighted least squares by hand and SciPy's `curve_fit`."""

import numpy as np
import pytest
from scipy import optimize, stats

import regviz
from regviz.analysis.assumptions.error_bars import is_named_like_sd
from regviz.analysis.estimates.inference import coefficient_tests
from regviz.analysis.notes import all_notes
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.workspace import Workspace
from regviz.base.notes import warnings_in
from regviz.data.frames import as_table
from regviz.export.scripts.python_script import python_script
from regviz.export.tables.coefficients import coefficient_rows
from regviz.features.spec import Parameter
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.description import Bars
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Settings
from regviz.project.format import Project, load_project, save_project

RNG, N, Z = np.random.default_rng(4), 30, stats.norm.ppf(0.975)
X, SD = np.linspace(1, 9, N), RNG.choice([0.1, 0.25, 0.5, 1.0], N)
Y = 3 + 0.1 * X + SD * RNG.normal(size=N)
COLUMNS = {"x": X, "sd": SD, "g": np.array(["a", "b"])[np.arange(N) % 2], "y": Y}
A = np.column_stack([np.ones(N), X])
COVARIANCE = np.linalg.inv(A.T @ (A / SD[:, None] ** 2))
BETA = COVARIANCE @ A.T @ (Y / SD**2)


def fitted(columns=COLUMNS, **changes):
    data = Data(as_table(columns), "y", sigma="sd")
    return Workspace().fit(Settings(data).changed(**{"inputs": ("x",)} | changes))


def test_errors_tests_and_criteria_use_the_stated_variance():
    fit, errors = regviz.fit(COLUMNS, "y", "x", sigma="sd"), np.sqrt(np.diag(COVARIANCE))
    chi = np.sum(((Y - A @ BETA) / SD) ** 2)
    assert [fit.intercept_std_error, *fit.std_errors] == pytest.approx(errors)
    assert (fit.chi_squared, fit.chi_squared_df) == (pytest.approx(chi), N - 2)
    assert fit.chi_squared_p == pytest.approx(stats.chi2.sf(chi, N - 2))
    deviance = -2 * stats.norm.logpdf(Y, A @ BETA, SD).sum()
    assert (fit.aic, fit.bic) == pytest.approx((deviance + 4, deviance + 2 * np.log(N)))
    rise = np.sum(((Y - np.average(Y, weights=SD**-2)) / SD) ** 2) - chi
    assert fit.f_test["df"] == [1, None]
    assert fit.f_test["p"] == pytest.approx(stats.chi2.sf(rise, 1))
    tests = coefficient_tests(fitted())
    assert tests.high == pytest.approx(BETA + Z * errors)
    assert tests.p[1] == pytest.approx(fit.f_test["p"])
    assert not fit.warnings


def test_two_points_with_whole_weights_have_errors():
    fit = regviz.fit({"x": [0, 1], "y": [1, 3], "sd": [0.5, 1]}, "y", sigma="sd")
    assert fit.std_errors == pytest.approx([np.hypot(0.5, 1)])
    assert (fit.chi_squared_df, fit.chi_squared_p) == (0, None)


@pytest.mark.parametrize("given", [{"sd": [2.0]}, {}])
def test_a_new_row_has_its_own_sd_or_a_typical_one(given):
    found, row = predict(fitted(), as_table({"x": [4.0]} | given), True), np.array([1, 4.0])
    variance = row @ COVARIANCE @ row + (4.0 if given else np.mean(SD**2))
    assert found.intervals.prediction[1] == pytest.approx(row @ BETA + Z * np.sqrt(variance))
    assert any("typical SD" in note for note in found.notes) == (not given)


def test_parameters_agree_with_curve_fit_and_so_does_the_script(capsys):
    columns = COLUMNS | {"y": 1 + 20 * np.exp(-0.5 * X) + Y - A @ BETA}
    found, covariance = optimize.curve_fit(
        lambda x, c, a, k: c + a * np.exp(-k * x), X, columns["y"], [1, 20, 0.5], SD, True
    )
    fit = regviz.fit(columns, "y", "x", model="decay", sigma="sd")
    assert fit.parameters["k"] == pytest.approx(found[2], rel=1e-5)
    assert fit.parameter_std_errors["k"] == pytest.approx(covariance[2, 2] ** 0.5, rel=1e-4)
    exec(python_script(fit._fit), {})
    (line,) = (t for t in capsys.readouterr().out.splitlines() if t.startswith("Standard errors"))
    assert float(line.split("[")[1][:-1]) == pytest.approx(covariance[2, 2] ** 0.5, rel=1e-4)


@pytest.mark.parametrize(("formula", "word"), [("sd/3", "too large"), ("sd*3", "too small")])
def test_an_implausible_chi_squared_offers_the_scatter(formula, word):
    fit = fitted(sigma=formula)
    (warning,) = warnings_in(all_notes(fit))
    assert word in warning
    mended = Workspace().fit(fit.settings.changed(**warning.remedy.changes))
    variance = np.sum(((Y - A @ BETA) / SD) ** 2) / (N - 2)
    assert mended.std_errors == pytest.approx(np.sqrt(variance * np.diag(COVARIANCE)))


def test_sds_as_weights_get_a_warning_with_a_remedy():
    fit = fitted(sigma=None, weights="sd")
    (warning,) = (note for note in warnings_in(all_notes(fit)) if "noisiest" in note)
    mended = Workspace().fit(fit.settings.changed(**warning.remedy.changes))
    assert mended.original == pytest.approx(BETA)
    assert all(map(is_named_like_sd, ["SD", "y_err", "flux error (Jy)", "massSE", "Std. Dev."]))
    assert not any(map(is_named_like_sd, ["w", "dose", "sector", "inv_sd", "error weight"]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sigma": "x-1"}, "above 0, but “x-1” is 0.* in row 1\\."),
        ({"sigma": "g"}, "holds words"),
        ({"weights": "x"}, "not both"),
        ({"power": 0}, "power"),
        ({"power": "best"}, "power"),
        ({"robust_errors": True}, "one or the other"),
    ],
)
def test_what_cannot_be_is_refused(options, message):
    with pytest.raises(regviz.RegvizError, match=message):
        regviz.fit(COLUMNS, "y", "x", **{"sigma": "sd"} | options)


def test_a_bad_sd_in_a_row_that_is_filtered_out_does_no_harm():
    assert regviz.fit(COLUMNS, "y", "x", sigma="x-1", where="x > 1").rows_used == N - 1


def test_a_project_keeps_the_bars_and_the_plot_draws_them(tmp_path):
    save_project(Project(fitted().settings), tmp_path / "a.regviz")
    workspace = Workspace()
    fit = workspace.fit(load_project(tmp_path / "a.regviz").settings)
    figure = describe("fit", Scene(fit, Look(log_y=True), workspace))
    (bars,) = (mark for mark in figure.marks if isinstance(mark, Bars))
    np.testing.assert_allclose([bars.x, 10**bars.low, 10**bars.high], [X, Y - SD, Y + SD])
    assert figure.y.low < bars.low.min() and bars.high.max() < figure.y.high


@pytest.mark.parametrize("name", PLOTS)
def test_every_plot_draws_or_says_why_not(name):
    fit = fitted(by="g", cv=5)
    figure = describe(name, Scene(fit, Look(overlay="bands", read_back=3.5), Workspace()))
    assert figure.marks or figure.table or figure.tiles or figure.message


def test_the_first_guess_leaves_out_a_column_of_weights():
    assert regviz.suggested({"x": X, "y": Y, "sd": SD, "w": SD**-2}) == {"y": "y", "x": ["x"]}


@pytest.mark.parametrize(("role", "warns"), [("set", False), ("held", True)])
def test_a_parameter_moved_by_hand_does_not_blame_the_bars(role, warns):
    columns = COLUMNS | {"y": Y + 20 * np.exp(-0.5 * X)}
    fit = fitted(columns, model="decay", parameters=(Parameter("k", 3.0, role),))
    assert any("too large" in note for note in warnings_in(all_notes(fit))) == warns


def test_an_exported_table_calls_the_statistic_z():
    assert coefficient_rows(fitted())[0][3] == "z"
