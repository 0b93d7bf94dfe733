"""Error bars, reading back and the slope under the pointer, by mouse."""

import csv

import numpy as np
import pytest
from PySide6.QtTest import QTest

from regviz.figures.core.description import Bars, Labels, Points
from regviz.gui.dialogs.predict_dialog import PredictDialog


def reading_bar(user):
    bar = user.window.plots.read_back_bars[user.window.pages.board.views["fit"]]
    user.click(bar.button)
    return bar


def read(user):
    marks = user.canvas("fit").figure.marks
    return [
        m.x[0] for m in marks if isinstance(m, Points) and m.shape == "diamond" and m.rows is None
    ]


@pytest.fixture
def line(analyst, columns):
    analyst.choose("basis", "Linear")
    return np.polyfit(columns["x"], columns["y"], 1)


def test_error_bars_are_offered_and_take_the_place_of_weights(user, columns, write):
    x, y, sd = columns["x"], columns["y"], columns["x"] / 4
    user.open(write({"x": x, "y": y, "sd": sd}))
    assert user.section("sigma").controls["sigma"].isVisible()
    user.choose("basis", "Linear")
    user.choose("weights", "sd")
    user.choose("sigma", "sd")
    assert user.fit.original[::-1] == pytest.approx(np.polyfit(x, y, 1, w=1 / sd))
    (bars,) = (m for m in user.canvas("fit").figure.marks if isinstance(m, Bars))
    assert bars.high == pytest.approx(y + sd)


def test_a_target_is_typed_or_dragged(analyst, line):
    bar, canvas = reading_bar(analyst), analyst.canvas("fit")
    analyst.enter(bar.field, 8)
    assert read(analyst) == pytest.approx([(8 - line[1]) / line[0]])
    assert f"x = {read(analyst)[0]:.4g} (" in bar.answer.text
    analyst.drag(canvas.viewport(), [canvas.pixel_of(1.5, y) for y in (20, 15, 12)])
    target = float(bar.field.text())
    assert target == pytest.approx(12, abs=0.5)
    assert read(analyst) == pytest.approx([(target - line[1]) / line[0]])
    analyst.enter(bar.field, 500)
    (label,) = (mark for mark in canvas.figure.marks if isinstance(mark, Labels))
    assert "extrapolated" in label.texts[0] and not read(analyst)
    analyst.enter(bar.field, "high")
    assert "must be a number" in bar.answer.text
    analyst.click(bar.button)
    assert not read(analyst) and not bar.isVisible()


def test_each_group_is_read_back(analyst, line, columns):
    analyst.choose("by", "g")
    analyst.enter(reading_bar(analyst).field, 6)
    lines = (np.polyfit(*(columns[n][columns["g"] == g] for n in "xy"), 1) for g in "abc")
    assert read(analyst) == pytest.approx([(6 - b) / a for a, b in lines])


def test_predict_gives_a_penalised_fit_the_intervals_of_its_bands(analyst):
    analyst.penalty("lasso")
    analyst.menu("Predict")
    dialog = analyst.window.findChild(PredictDialog)
    analyst.enter(dialog.fields["x"], 4)
    assert all(line.endswith("(posterior)") for line in dialog.details.text().splitlines()[:2])


def test_a_file_of_unknowns(analyst, line, tmp_path):
    (tmp_path / "new.csv").write_text("y\n7\n")
    analyst.click(reading_bar(analyst).from_file)
    analyst.pick_file(tmp_path / "new.csv")
    analyst.pick_file(tmp_path / "out.csv")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert float(row["solution"]) == pytest.approx((7 - line[1]) / line[0])


@pytest.mark.parametrize("log", [False, True])
def test_the_pointer_gives_the_value_and_the_slope(user, write, log):
    x = np.array([1.0, 1.5, 2, 8, 9, 10])
    user.open(write({"x": x, "y": x**2}))
    user.window.document.edit(basis="poly", degree=2)
    user.window.document.set_look(log_x=log, log_y=log)
    user.settle()
    canvas = user.canvas("fit")
    QTest.mouseMove(canvas.viewport(), canvas.pixel_of(*(np.log10([5, 25]) if log else (5, 25))))
    at, value, slope = (line.split() for line in canvas.pointer.tip.text().splitlines())
    assert float(at[2]) == pytest.approx(5, abs=0.1)
    assert float(value[2]) == pytest.approx(float(at[2]) ** 2, rel=1e-3)
    assert float(slope[1]) == pytest.approx(2 * float(at[2]), abs=0.06)


def test_a_long_name_gives_its_room_to_the_interval(user, write):
    x = np.arange(12.0)
    user.open(write({"Concentration (uM)": x, "y": 2 * x + 0.1 * (-1) ** x}))
    bar = reading_bar(user)
    user.enter(bar.field, 9)
    assert bar.answer.text.startswith(f"at {read(user)[0]:.4g} (")
    assert "Concentration" in bar.answer.toolTip()
