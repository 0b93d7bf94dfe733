import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from regviz.gui.dialogs.predict_dialog import PredictDialog


def test_a_filter_is_checked_and_counted_before_it_is_used(analyst, columns):
    editor, kept = analyst.control("where"), (columns["x"] > 4) & (columns["g"] != "a")
    QTest.keyClicks(editor.field, 'x > 4 and g != "d"')
    analyst.settle()
    assert editor.hint.text().startswith("No row has “d” as its “g”")
    QTest.keyClick(editor.field, Qt.Key.Key_Return)
    analyst.settle()
    assert analyst.fit.sample.train_count == 90
    QTest.keyClicks(editor.field, '\b\ba"')
    analyst.settle()
    assert editor.hint.text().startswith(f"Keeps {kept.sum()} of 90 rows")
    QTest.keyClick(editor.field, Qt.Key.Key_Return)
    analyst.settle()
    line = np.polyfit(columns["x"][kept], columns["y"][kept], 1)
    np.testing.assert_allclose(analyst.fit.original[::-1], line)
    assert f"{(~kept).sum()} filtered out" in analyst.control("rows").text()

    analyst.enter(editor.field, "x > 100")
    assert analyst.fit.sample.train_count == kept.sum() and editor.field.text() == "x > 100"
    editor.field.selectAll()
    QTest.keyClick(editor.field, Qt.Key.Key_Backspace)
    analyst.settle()
    assert analyst.fit.sample.train_count == 90
    analyst.menu("Undo")
    assert editor.field.text() == 'x > 4 and g != "a"'


def test_a_level_can_be_kept_without_typing(user, columns, write):
    columns["g"] = np.where(columns["g"] == "a", '"6"" & up"', "other")
    user.open(write(columns))
    levels, years = user.control("where").levels.menu().findChildren(QMenu)
    levels.actions()[0].trigger()
    user.settle()
    assert (user.settings.data.where, user.fit.sample.train_count) == ('g == "6"" & up"', 30)
    years.actions()[1].trigger()
    user.settle()
    assert (user.settings.data.where, user.fit.sample.train_count) == ("year == 2002", 24)


def test_a_date_input_is_validated_forwards(user, write):
    days = np.datetime64("2001-01-01") + 15 * np.arange(100)
    y = np.arange(100) / 10 + np.sin(np.arange(100) * 15 / 365.25 * 2 * np.pi)
    user.open(write({"day": days[::-1], "y": y[::-1]}))
    assert "folds look forwards" in user.notice("opened").text
    sample = user.fit.sample
    assert sample.looks_forward and sample.train_count == 100
    assert user.section("order").controls["order"].isVisible()
    user.click(user.control("cycle"))
    assert user.settings.features.terms == ("sin(2*pi*day)", "cos(2*pi*day)")
    assert user.fit.train_error < 1e-3
    user.menu("Undo")
    user.tick("inputs", "day")
    assert (user.settings.data.order, user.fit.sample.test_count) == (None, 0)
    user.tick("inputs", "day")
    assert (user.settings.data.order, user.fit.sample.test_count) == ("day", 0)
    user.choose("order", "none")
    user.choose("basis", "B-spline")
    assert (user.settings.data.order, user.fit.sample.test_count) == (None, 0)


def test_an_order_turns_random_rows_and_folds_into_forward_ones(analyst):
    analyst.choose("split", "a random fraction")
    analyst.choose("cv", "leave one out")
    analyst.choose("order", "year")
    data = analyst.fit.settings.data
    assert (data.test_last, data.test_fraction, data.cv) == (0.25, 0, 10)
    assert analyst.control("cv").currentText() == "10 folds, forwards"


def test_robust_errors_are_hc3(analyst, columns):
    analyst.click(analyst.control("robust_errors"))
    X, y = np.column_stack([np.ones(90), columns["x"]]), columns["y"]
    B = np.linalg.pinv(X)
    scaled = (y - X @ B @ y) / (1 - np.diag(X @ B))
    assert analyst.fit.std_errors == pytest.approx(np.sqrt(B**2 @ scaled**2))


def test_a_forecast_says_that_rows_are_held_out_and_that_its_intervals_are_too_narrow(user, write):
    days = np.datetime64("2001-01-01") + 15 * np.arange(200)
    user.open(write({"day": days, "y": np.arange(200) / 10 + np.sin(np.arange(200) / 4)}))
    user.choose("split", "the last rows")
    user.menu("Predict")
    dialog = user.window.findChild(PredictDialog)
    user.enter(dialog.fields["day"], 2030)
    assert "The last rows are held out" in dialog.details.text()
    assert "intervals are too narrow" in dialog.details.text()
