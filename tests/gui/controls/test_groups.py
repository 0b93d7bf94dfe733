import numpy as np
import pytest
from scipy import stats

from regviz.gui.dialogs.predict_dialog import PredictDialog


def rss(y, *terms):
    return np.linalg.lstsq(np.column_stack(terms), y)[1][0]


def test_generated_data_show_no_new_control(user):
    data = user.window.sidebar.data
    shown = {field for field, control in data.controls.items() if control.isVisible()}
    assert shown == {"n", "noise", "resample"}
    assert not user.control("penalty").buttons["pooling"].isVisible()


def test_the_test_between_the_curves_is_that_of_the_nested_fits(analyst, columns):
    by, x, y = analyst.control("by"), columns["x"], columns["y"]
    assert [by.itemText(i) for i in range(by.count())] == ["none", "g", "year"]
    analyst.tick("inputs", "g")
    analyst.choose("by", "g")
    assert analyst.settings.features.inputs == ("x",)
    G = (columns["g"][:, None] == ["a", "b", "c"]) * 1.0
    same, parallel, separate = rss(y, x, x**0), rss(y, x, G), rss(y, G, G * x[:, None])
    for curves, small, large, df in (
        ("separate", parallel, separate, 84),
        ("parallel", same, parallel, 86),
    ):
        analyst.click(analyst.control("curves").buttons[curves])
        f = (small - large) / 2 / (large / df)
        text = analyst.control("group_test").text().replace("\xa0", " ")
        assert f"F(2, {df}) = {f:.3g}" in text and stats.f.sf(f, 2, df) < 0.05
        assert text.startswith(f"{curves.capitalize()} is clearly better")
    analyst.choose("by", "year")
    assert "not clearly" in analyst.control("group_test").text()
    analyst.penalty("ridge")
    assert "needs a fit with no penalty" in analyst.control("group_test").text()
    analyst.click(analyst.control("curves").buttons["same"])
    assert not analyst.section("by").controls["group_test"].isVisible()


def test_robust_errors_change_the_test_of_groups_with_fitted_parameters(analyst):
    analyst.choose("by", "g")
    analyst.choose("basis", "Power law")
    ordinary = analyst.control("group_test").text()
    analyst.click(analyst.control("robust_errors"))
    robust = analyst.control("group_test").text()
    assert "F(" in ordinary and "F(" in robust and robust != ordinary


def test_pooling_comes_and_goes_with_the_groups(analyst):
    analyst.choose("by", "g")
    analyst.click(analyst.control("curves").buttons["same"])
    analyst.penalty("pooling")
    assert analyst.fit.design.pooled and analyst.settings.features.curves == "separate"
    analyst.enter("df", 3.5)
    assert analyst.fit.df == pytest.approx(3.5) and analyst.control("lam").value == analyst.fit.lam
    analyst.slide("lam", 0.5, 1)
    assert analyst.control("df").value == round(analyst.fit.df, 2) < 1.5
    analyst.choose("by", "none")
    assert analyst.settings.penalization.penalty == "none"
    analyst.menu("Undo")
    assert analyst.fit.design.pooled
    analyst.assert_picture_is_current()


def test_an_input_with_few_values_is_adjusted_until_the_user_says_otherwise(analyst):
    analyst.tick("inputs", "year")
    analyst.choose("basis", "B-spline")
    assert analyst.settings.features.adjust == ("year",) and analyst.fit.is_unique_least_squares
    assert analyst.section("adjust").controls["adjust"].isVisible()
    analyst.tick("adjust", "year")
    analyst.choose("basis", "Polynomial")
    assert analyst.fit.reduced.features.inputs == ("x", "year")
    analyst.tick("adjust", "year")
    analyst.tick("inputs", "x")
    assert analyst.fit.reduced.features.inputs == ("year",)
    analyst.tick("inputs", "x")
    assert analyst.settings.features.adjust == ("year",)
    analyst.tick("inputs", "year")
    assert list(analyst.fit.sample.columns) == ["x"]


def test_predict_takes_a_group_and_answers_in_the_units_of_the_target(analyst, columns):
    analyst.choose("by", "g")
    analyst.document.edit(inputs=("sqrt(x)",), power=0.0)
    analyst.settle()
    analyst.menu("Predict")
    dialog = analyst.window.findChild(PredictDialog)
    analyst.choose(dialog.levels["g"], "b")
    analyst.enter(dialog.fields["x"], 4)
    rows = columns["g"] == "b"
    line = np.polyfit(np.sqrt(columns["x"][rows]), np.log(columns["y"][rows]), 1)
    assert dialog.answer.text() == f"y = {np.exp(np.polyval(line, 2)):.7g}"


def test_a_project_brings_every_control_back(analyst, tmp_path):
    chosen = {"by": "g", "curves": "parallel", "order": "year", "test_last": 0.25, "power": 0.5}
    analyst.document.edit(**chosen, where="x > 2", robust_errors=True)
    analyst.settle()
    analyst.menu("Save Project As")
    analyst.pick_file(tmp_path / "p.regviz")
    analyst.menu("Step")
    analyst.open(tmp_path / "p.regviz")
    controls = analyst.window.sidebar.data.controls
    for field in ("by", "order", "power"):
        assert controls[field].isVisible() and controls[field].value == chosen[field]
    assert controls["curves"].buttons["parallel"].isChecked()
    assert controls["where"].isVisible() and controls["where"].field.text() == "x > 2"
    assert controls["robust_errors"].isChecked()
    assert controls["split"].currentText() == "the last rows"


def test_a_reload_keeps_the_model_when_only_its_groups_are_gone(analyst, columns, write):
    analyst.choose("by", "g")
    analyst.penalty("pooling")
    analyst.document.edit(where='g != "c"', power=0.0)
    write({name: columns[name] for name in ("x", "year", "y")})
    analyst.window.opening.reloading.reload()
    analyst.settle()
    assert "removed the filter and the groups" in analyst.notice("opened").text
    assert (analyst.fit.sample.target.name, analyst.fit.sample.train_count) == ("log(y)", 90)


def test_an_input_that_the_groups_determine_leaves_when_they_are_chosen(user, tmp_path):
    random = np.random.default_rng(0)
    rows = [f"{age},s{k},{'FM'[k % 2]},{random.normal()}" for k in range(6) for age in range(8, 15)]
    (path := tmp_path / "growth.csv").write_text("\n".join(["age,child,sex,y", *rows]))
    user.open(path)
    assert "sex" in user.settings.features.inputs
    user.choose("by", "child")
    assert user.settings.features.inputs == ("age",) and user.fit.is_unique_least_squares


def test_numbered_subjects_can_be_the_groups(user, columns, write):
    chick = np.arange(90) // 6
    user.open(write({"x": columns["x"], "chick": chick, "diet": chick % 2, "y": columns["y"]}))
    user.choose("by", "chick")
    assert user.settings.features.inputs == ("x",)
    user.penalty("pooling")
    assert user.fit.design.pooled and len(user.fit.sample.group_column.levels) == 15


def test_weak_evidence_is_not_called_clear(user, write):
    x, g = np.tile([1, 1, 2, 2, 3, 3], 2), np.repeat([0, 1], 6)
    y = x + 2 * g * x + np.tile([1, -1], 6)
    large = rss(y, x**0, x, g, g * x)
    assert 0.01 < stats.f.sf((rss(y, x**0, x, g) - large) / (large / 8), 1, 8) < 0.05
    user.open(write({"x": x, "g": np.array(["a", "b"])[g], "y": y}))
    user.choose("by", "g")
    assert user.control("group_test").text().startswith("Separate seems better")
