"""Inputs read back from targets, against Fieller's interval and curves that invert by hand."""

import csv

import numpy as np
import pytest
from scipy import stats

import regviz
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.predicting.solving import solve
from regviz.cli.main import main
from regviz.data.frames import as_table

N = 40
X, NOISE = np.linspace(0.25, 10, N), np.random.default_rng(2).normal(0, 0.1, N)
G = np.array(["a", "b"])[np.arange(N) % 2]


def solved(y, targets, given=None, target="y", inputs="x", **options):
    fit = regviz.fit({"x": X, "g": G, "z": np.sin(7 * X), "y": y}, target, inputs, **options)
    table = as_table({"y": targets} | (given or {}))
    return fit, solve(fit._fit, table, "x")


def fieller(x, y, target):
    slope, intercept = np.polyfit(x, y, 1)
    k = stats.t.ppf(0.975, N - 2) ** 2 * np.sum((y - intercept - slope * x) ** 2) / (N - 2)
    d = target - y.mean()
    ends = np.roots([slope**2 - k / (N * x.var()), -2 * slope * d, d**2 - k * (1 + 1 / N)])
    return x.mean() + np.array([d / slope, *np.sort(ends)])


@pytest.mark.parametrize("slope", [2.0, -0.3])
def test_a_line_gives_fiellers_interval_within_and_beyond_the_data(slope):
    y, targets = 1 + slope * X + NOISE, 1 + slope * np.array([5.0, 0.3, -40])
    _, found = solved(y, targets)
    wanted = [fieller(X, y, target) for target in targets]
    np.testing.assert_allclose(np.c_[found.values, found.low, found.high], wanted, rtol=1e-9)
    assert found.extrapolated[[0, 2]].tolist() == [False, True]


@pytest.mark.parametrize("logs", [{"power": 0}, {"target": "log(y)"}])
def test_formulas_and_powers_answer_in_the_columns_own_units(logs):
    y = 3 * X**1.5 * np.exp(NOISE)
    _, found = solved(y, [20.0, 1e-3, -1.0], inputs="log(x)", **logs)
    wanted = np.exp([fieller(np.log(X), np.log(y), np.log(t)) for t in (20, 1e-3)])
    np.testing.assert_allclose(np.c_[found.values, found.low, found.high][:2], wanted, rtol=1e-9)
    assert np.isnan(found.values[2])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"penalty": "lasso", "lam": 0.5},
        {"sigma": "0.1 + z^2"},
        {"basis": "spline", "count": 2},
        {"basis": "spline", "penalty": "smooth", "lam": 0.1, "sigma": "0.1 + z^2"},
    ],
)
def test_the_band_of_predict_meets_the_target_at_each_end(options):
    y = (1 + (G == "b")) * X + np.sin(7 * X) + NOISE
    given = {"g": ["a", "b", "a"], "z": [0.0, 0.5, -1.0]}
    fit, found = solved(y, [5.0] * 3, given, by="g", adjust="z", **options)

    def at(x):
        return predict(fit._fit, as_table(given | {"x": x}), intervals=True)

    assert at(found.values).values == pytest.approx(5)
    assert at(found.low).intervals.prediction[1] == pytest.approx(5)
    assert at(found.high).intervals.prediction[0] == pytest.approx(5)


def test_a_saturating_curve_has_open_intervals_and_no_crossing_past_its_pole():
    y = 4 * X / (2 + X) + NOISE
    fit, found = solved(y, [2.0, 3.95, 5.0, None], model="michaelis-menten")
    top, half = fit.coefficients[0], fit.parameters["K"]
    assert found.values[:2] == pytest.approx([half * t / (top - t) for t in (2, 3.95)])
    assert found.remarks == ["", "open above", "no crossing", "missing value"]
    assert found.high[1] == np.inf and np.isnan(found.values[2:]).all()


def test_a_curve_that_turns_back_says_so():
    fit, found = solved((X - 4) ** 2 + NOISE, [4.0, 25.0, 14.15, -3.0], basis="poly", degree=2)
    c = np.r_[fit.coefficients[::-1], fit.intercept]
    first, second = np.sort(np.roots(c - [0, 0, 4]))
    assert found.remarks[0] == f"several crossings: {first:.6g}; {second:.6g}"
    assert found.values[1] == pytest.approx(np.roots(c - [0, 0, 25]).max())
    assert found.remarks[1:] == ["", "other inputs fit too", "no crossing"]
    assert np.isnan(found.values[0])


def test_a_flat_line_sets_no_limits():
    with pytest.warns(UserWarning, match="open interval|extrapolation"):
        found = regviz.fit({"x": X, "y": NOISE}, "y").solve_for("x", {"y": [NOISE.mean()]})
    assert (found["solution_low"][0], found["solution_high"][0]) == (-np.inf, np.inf)


@pytest.mark.parametrize(
    ("name", "columns", "message"),
    [
        ("z", {"y": [1], "g": ["a"]}, "no input “z”"),
        ("g", {"y": [1], "x": [1]}, "is a category"),
        ("log(x)", {"y": [1], "g": ["a"]}, "Solve for a column in it"),
        ("x", {"g": ["a"]}, "values of the target"),
        ("x", {"y": [1]}, "needs “g”"),
    ],
)
def test_what_cannot_be_solved_is_refused(name, columns, message):
    fit = regviz.fit({"x": X, "g": G, "y": X + NOISE}, "y", ["log(x)", "g"])
    with pytest.raises(regviz.RegvizError, match=message):
        fit.solve_for(name, columns)


def test_the_command_line_solves_for_a_date_and_marks_it_on_a_figure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("d,y\n2020-01-01,0.1\n2020-01-11,9.8\n2020-01-21,20.1\n")
    (tmp_path / "new.csv").write_text("id,y\n007,5\n")
    assert not main(["fit", "a.csv", "--y", "y", "--save", "a.regviz"])
    assert not main(["predict", "a.regviz", "new.csv", "--solve-for", "d", "--out", "out.csv"])
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (row["id"], row["solution"][:10], row["solution_note"]) == ("007", "2020-01-06", "")
    assert not main(["predict", "a.regviz", "a.csv", "--no-intervals", "--out", "out.csv"])
    assert (tmp_path / "out.csv").read_text().startswith("d,y,prediction,extrapolated\n")
    assert not main(["export", "a.regviz", "--read-back", "5", "--out", "a.svg"])
    assert "d = 2020-01-06" in (tmp_path / "a.svg").read_text("utf-8")
