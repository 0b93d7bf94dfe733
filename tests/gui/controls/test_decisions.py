import numpy as np
import pytest


def test_whole_weights_are_a_question_with_two_buttons(user, columns, write):
    user.open(write(columns | {"n": np.arange(90) % 3 + 1}))
    user.choose("weights", "n")
    problem = user.section("weights").problem
    assert user.fit.sample.weights.values is None and "--" not in problem.text()
    labels = [button.text() for button in problem.buttons]
    assert labels == ["Counts: 180 observations", "Precisions: 90 observations"]
    user.click(problem.buttons[0])
    assert user.fit.sample.weights.observations == 180
    assert user.control("weights_are").currentText() == "counts of repeats"


def test_a_code_is_left_out_in_sight_and_one_click_keeps_it(user, columns, write):
    x, y = columns["x"], np.append(-999, columns["y"][1:])
    user.open(write({"x": x, "y": y}))
    user.choose("basis", "Linear")
    assert user.fit.original[::-1] == pytest.approx(np.polyfit(x[1:], y[1:], 1))
    assert "1 left out" in user.control("rows").text()
    assert "left out" in user.canvas("fit").figure.remark
    user.click(user.section("keep_all").controls["keep_all"])
    assert user.fit.original[::-1] == pytest.approx(np.polyfit(x, y, 1))


def test_the_summary_of_the_columns_leaves_out_totals_and_codes(user, write):
    x, y = np.append(np.arange(1, 10.0), 45), np.array([-999, 3, 5, 4, 8, 7, 9, 12, 11, 59.0])
    user.open(write({"shop": [*"abcdefghi", "Total"], "x": x, "y": y}))
    user.show("table")
    cells = user.window.table.page.columns.cells
    assert [cells.index(2, column).data() for column in (2, 3, 4, 5)] == ["8", "1", "3", "12"]
