"""Answers that would mislead are put right, or get a warning; sound ones get none."""

import numpy as np
import pytest

import regviz
from regviz.analysis.comparison import every_penalty
from regviz.analysis.workspace import Workspace
from regviz.cli.main import main
from regviz.data.frames import as_table
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.explore.fit_plot import OBSERVED
from regviz.figures.parts.scatter import shown_rows
from regviz.model.settings import Data, Settings

_rng = np.random.default_rng(6)
ROWS = {"x": _rng.random(30), "g": list("abc") * 10, "h": list("uv") * 15}
ROWS["y"] = 5 + 2 * ROWS["x"] + np.tile([0, 1, 3], 10) + 0.1 * _rng.standard_normal(30)


def test_routine_notes_are_no_warnings():
    fit = regviz.fit(ROWS, "y")
    assert (len(fit.notes), fit.warnings) == (2, [])


def test_a_warning_is_among_the_notes():
    fit = regviz.fit(ROWS | {"twice": 2 * ROWS["x"]}, "y")
    assert len(fit.warnings) == 1 and "rank is 4 for 5 terms" in fit.warnings[0]
    assert fit.warnings[0] in fit.notes


def test_warnings_come_before_the_numbers_in_print_and_in_the_report(tmp_path, capsys):
    rows = zip(ROWS["x"], ROWS["g"], ROWS["y"], strict=True)
    path, report = tmp_path / "t.csv", tmp_path / "r.html"
    path.write_text("x,twice,g,y\n" + "".join(f"{x},{2 * x},{g},{y}\n" for x, g, y in rows))
    assert main(["fit", str(path), "--y", "y"]) == 0
    out = capsys.readouterr().out
    assert out.index("Warning: The rank") < out.index("(intercept)") < out.index("Note: “g”")
    assert main(["export", str(path), "--y", "y", "--figure", "table", "--out", str(report)]) == 0
    page = report.read_text("utf-8")
    places = [page.index(s) for s in (">Warnings<", "The rank", ">Result<", ">Notes<", "reference")]
    assert places == sorted(places)


def test_dropping_most_rows_is_a_warning_and_dropping_few_is_not():
    for gaps, warnings in ((3, 0), (20, 1)):
        gappy = np.where(np.arange(30) < gaps, np.nan, ROWS["x"])
        assert len(regviz.fit(ROWS | {"x": gappy}, "y", "x").warnings) == warnings


def test_a_flag_that_does_nothing_is_a_warning():
    assert "Ignored “degree”" in regviz.fit(ROWS, "y", basis="rbf", degree=2).warnings[0]


@pytest.mark.parametrize("basis", ["linear", "poly", "spline"])
def test_without_an_intercept_no_level_is_forced_through_zero(basis):
    size = {"spline": {"count": 1}}.get(basis, {})
    with_one = regviz.fit(ROWS, "y", basis=basis, **size)
    without = regviz.fit(ROWS, "y", basis=basis, intercept=False, **size)
    np.testing.assert_allclose(without.fitted, with_one.fitted, rtol=1e-12)
    assert without.rank == len(without.terms) == len(with_one.terms) + 1
    assert without.warnings == []


def test_only_the_first_category_gets_every_level():
    fit = regviz.fit(ROWS, "y", intercept=False)
    assert fit.terms == ["x", "g=a", "g=b", "g=c", "h=v"]
    assert fit.predict({"x": [0.0], "g": ["a"], "h": ["u"]}) == pytest.approx(fit.coefficients[1])


@pytest.mark.parametrize(
    ("name", "exempt"),
    [("ab", ["ab"]), ("a b", ["a b"]), ("g", ["g=b", "g=c"]), ("x ^ 2", ["x^2"])],
)
def test_only_the_term_that_was_named_is_exempt(name, exempt):
    alike = {key: _rng.random(30) for key in ("ab", "a b", "g=z")} | ROWS
    x = ["ab", "a b", "g=z", "g"]
    fit = regviz.fit(alike, "y", x, terms="x^2", penalty="lasso", lam=1e9, unpenalized=name)
    assert [t for t, b in zip(fit.terms, fit.coefficients, strict=True) if b] == exempt


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("rows", [10_000, 100_000])
def test_the_rows_drawn_are_a_fair_sample_of_training_and_test_rows(seed, rows):
    table = as_table({"x": np.arange(rows), "y": np.arange(rows) % 7})
    data = Data(table, "y", test_fraction=0.25, split_seed=seed)
    fit = Workspace().fit(Settings(data).changed(inputs=("x",)))
    assert fit.sample.training[shown_rows(fit)].mean() == pytest.approx(0.75, abs=0.05)


def drawn(name, columns, inputs, **model):
    workspace = Workspace()
    fit = workspace.fit(Settings(Data(as_table(columns), "y")).changed(inputs=inputs, **model))
    return describe(name, Scene(fit, Look(fit_view=OBSERVED), workspace))


def test_dependent_terms_are_named_and_get_no_spread():
    columns = ROWS | {"a": _rng.random(30), "b": _rng.random(30)}
    columns["total"] = columns["a"] + columns["b"]
    inputs = ("x", "a", "b", "total")
    assert "“a”, “b” and “total” are dependent" in regviz.fit(columns, "y", inputs).warnings[0]
    table = {entries.title: entries.values for entries in drawn("table", columns, inputs).table}
    assert np.isfinite(table["refits 2.5%"][1:]).tolist() == [True, False, False, False]
    assert "selected %" not in table
    bars = next(mark for mark in drawn("spread", columns, inputs).marks if hasattr(mark, "low"))
    assert np.isfinite(bars.low).tolist() == [True, False, False, False]


def test_a_category_of_one_level_is_not_dropped_in_silence():
    fit = regviz.fit(ROWS | {"sex": ["m"] * 30}, "y", ["x", "sex"])
    assert fit.notes == ["“sex” is “m” in every training row, so it has no term."]


def test_predictions_outside_the_range_of_the_target_are_on_the_plot():
    x = np.linspace(0, 1, 30)
    figure = drawn("fit", ROWS | {"x": x, "y": 1.0 * (x > 0.5)}, ("x", "h"))
    points = next(mark for mark in figure.marks if mark.label == "data")
    assert points.y.min() < -0.2
    assert figure.box.contains(points.x, points.y).all()


def test_a_fit_without_folds_is_compared_once():
    pins = every_penalty(Settings(Data(table := as_table(ROWS), "y")).changed(inputs=("x",)))
    figure = drawn("compare-errors", table, ("x",), pins=pins)
    assert len(figure.table[0].values) == len(pins)
