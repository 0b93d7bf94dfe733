import numpy as np
import pytest
from PySide6.QtCore import QPoint
from scipy import optimize, stats


def power_controls(user):
    power = user.window.sidebar.data.columns.power
    user.click(power.opener)
    return power


def test_the_stops_the_field_and_best_set_the_power(analyst, columns):
    x, y = columns["x"], columns["y"]
    power = power_controls(analyst)
    analyst.click(power.stops[0.0])
    np.testing.assert_allclose(analyst.fit.original[::-1], np.polyfit(x, np.log(y), 1))
    assert power.opener.text() == "log" and analyst.control("power").value == 0
    analyst.enter("power", -0.3)
    assert analyst.fit.likelihood.transform.power == -0.3
    assert not any(stop.isChecked() for stop in power.stops.values())

    def deviance(p):
        rss = np.polyfit(x, stats.boxcox(y / stats.gmean(y), p), 1, full=True)[1][0]
        return np.log(rss)

    analyst.click(power.stops["best"])
    best = optimize.minimize_scalar(deviance, bounds=(-2, 2)).x
    assert analyst.control("power").value == pytest.approx(best, abs=1e-4)
    analyst.slide("power", 0.2, 0.9, during=analyst.assert_picture_is_current)
    analyst.menu("Undo")
    assert analyst.settings.data.power == pytest.approx(best, abs=1e-4)
    analyst.choose("target", "x")
    assert (analyst.settings.data.power, analyst.settings.features.inputs) == (1, ())


def test_one_click_leaves_out_the_rows_that_the_log_cannot_take(user, columns, write):
    columns["y"][[4, 7]] = 0, -1
    user.open(write(columns))
    user.click(power_controls(user).stops[0.0])
    problem = user.section("power").problem
    assert "in row 5" in problem.text() and not user.fit.likelihood.is_transformed
    user.click(problem.buttons[0])
    assert (user.fit.likelihood.transform.power, user.fit.sample.train_count) == (0, 88)
    assert user.section("where").controls["where"].isVisible() and not problem.isVisible()
    user.menu("Undo")
    assert (user.fit.likelihood.transform.power, user.fit.sample.train_count) == (1, 90)


def test_the_lambda_of_the_lasso_follows_the_units_of_the_target(analyst, columns):
    analyst.penalty("lasso")
    analyst.enter("lam", 300)
    analyst.click(power_controls(analyst).stops[0.0])
    assert analyst.fit.lam == pytest.approx(300 / stats.gmean(columns["y"]))


def test_formulas_as_target_and_input(analyst, columns):
    x, y = columns["x"], columns["y"]
    analyst.choose("target", "A formula…")
    entry = analyst.control("target_formula")
    analyst.enter(entry.field, "y / yaer")
    assert "“year”" in entry.hint.text() and analyst.settings.data.target == "y"
    analyst.enter(entry.field, "log(y - 3)")
    assert "undefined" in analyst.section("target").problem.text() and entry.isVisible()
    analyst.enter(entry.field, "y / year")
    assert analyst.control("target").currentText() == "y / year" and not entry.isVisible()
    analyst.control("inputs").menu().popup(QPoint())
    analyst.enter(analyst.window.sidebar.data.columns.new_input.field, "1/x")
    analyst.tick("inputs", "x")
    expected = np.polyfit(1 / x, y / columns["year"], 1)
    np.testing.assert_allclose(analyst.fit.original[::-1], expected)
    analyst.tick("inputs", "1/x")
    analyst.tick("inputs", "1/x")
    assert analyst.settings.features.inputs == ("1/x",)


def test_the_log_of_a_skewed_column_is_offered(user, columns, write):
    user.open(write({"mass": np.exp(columns["x"]), "x": columns["x"], "y": columns["y"]}))
    assert user.control("inputs").names == ["mass", "log(mass)", "x"]


def test_a_column_that_becomes_the_target_takes_its_formulas_out_of_the_inputs(analyst):
    analyst.document.edit(inputs=("log(x)", "year"), terms=("x^2", "year^2"))
    analyst.settle()
    analyst.choose("target", "x")
    assert analyst.fit.design.names == ("year", "year^2")
