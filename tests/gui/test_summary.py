"""The numbers in the strip, and which plots the Explore page shows."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QPushButton

from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings

_rng = np.random.default_rng(5)
X, FOLD = _rng.standard_normal((40, 3)), np.arange(40) % 4
Y = X @ [1.0, -2.0, 0.3] + _rng.standard_normal(40)
ROWS = {"a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "fold": FOLD, "y": Y}


def settings(**model):
    data = Data(as_table(ROWS), "y", folds="fold")
    return Settings(data).changed(inputs=("a", "b", "c"), standardize=False, **model)


def ridge_cv(lam):
    errors = []
    for k in range(4):
        A, y = X[k != FOLD], Y[k != FOLD]
        Z = A - A.mean(0)
        beta = np.linalg.solve(Z.T @ Z + lam * np.eye(3), Z.T @ y)
        errors += list(Y[k == FOLD] - y.mean() - (X[k == FOLD] - A.mean(0)) @ beta)
    return np.mean(np.square(errors))


def first_reading(user):
    name, value, _ = user.window.strip.readings.summary.readings[0]
    assert name == "CV MSE"
    return value


@pytest.mark.parametrize("topic", ["explore", "residuals"])
def test_the_strip_leads_with_the_error_of_this_fit_and_never_of_another(launch, topic):
    user, seen = launch(settings(penalty="ridge", lam=3.0)), []
    user.show(topic)
    assert float(first_reading(user)) == pytest.approx(ridge_cv(3.0), 5e-3)
    user.scheduler.arrived.connect(lambda: seen.append((user.fit.lam, first_reading(user))))
    user.slide("lam", 0.3, 0.8)
    assert len({lam for lam, _ in seen}) > 3
    for lam, value in seen:
        assert value == "…" or float(value.lstrip("≈")) == pytest.approx(ridge_cv(lam), 1e-2)
    assert float(first_reading(user)) == pytest.approx(ridge_cv(user.fit.lam), 5e-3)


def test_an_error_that_chose_the_fit_is_called_optimistic(launch):
    user = launch(settings(penalty="ridge", lam=3.0))
    user.click(user.window.sidebar.choosing.buttons["min"])
    assert "optimistic" in user.notes and not user.warnings
    user.enter("lam", 50)
    assert "optimistic" not in user.notes


def test_with_no_penalty_there_is_no_path(launch):
    user = launch(settings())
    board = user.window.pages.board
    assert "path" not in board.shown
    user.penalty("lasso")
    assert board.shown[2:] == ("path", "error")
    user.assert_picture_is_current()


def test_a_heading_sorts_the_coefficient_table(launch):
    user = launch(settings())
    user.window.pages.arrange(("fit", "table"))
    user.settle()
    grid = user.window.pages.board.views["table"].grid
    header = grid.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 30, 8))
    terms = [grid.cells.data(grid.cells.index(row, 0)) for row in range(4)]
    beta = np.linalg.lstsq(np.c_[np.ones(40), X], Y)[0]
    assert terms == [["(intercept)", "a", "b", "c"][j] for j in np.argsort(beta)]


_x = _rng.uniform(0, 4, 200)
FANNING = {"x": _x, "y": np.exp(_x + 0.4 * _rng.standard_normal(200))}


def fanning(**columns):
    return Settings(Data(as_table(FANNING | columns), "y")).changed(inputs=("x",))


def remedy(user):
    (button,) = user.notice("warning 1").buttons.values()
    return button


def test_one_click_takes_the_log_and_one_undo_takes_it_back(launch):
    user = launch(fanning())
    assert remedy(user).text() == "Use the log"
    user.click(remedy(user))
    assert user.fit.original[1] == pytest.approx(np.polyfit(_x, np.log(FANNING["y"]), 1)[0])
    assert not user.warnings
    assert user.window.pages.board.shown[-1] == "power"
    assert "log(y)" in user.window.strip.readings.text
    user.menu("Undo")
    assert user.settings.data.power == 1 and remedy(user).text() == "Use the log"


def test_one_click_leaves_out_the_rows_that_the_log_cannot_take(launch):
    user = launch(fanning(y=np.append([0, -1], FANNING["y"][2:])))
    before = user.settings
    user.document.edit(power=0.0)
    user.settle()
    assert user.settings == before
    buttons = user.window.findChildren(QPushButton)
    (button,) = (b for b in buttons if b.isVisible() and b.text() == "Leave out 2 rows")
    user.click(button)
    assert (user.fit.likelihood.transform.power, user.fit.sample.train_count) == (0, 198)
    assert not user.warnings
    user.menu("Undo")
    assert user.settings == before


def test_a_target_with_zeros_has_no_empty_plot_of_the_likelihood(launch):
    user = launch(fanning(y=np.append(0, FANNING["y"][1:])).changed(power=0.5))
    assert "power" not in user.window.pages.board.shown
    user.assert_picture_is_current()


def test_dragging_the_power_moves_the_residuals_and_keeps_both_in_sight(launch):
    user = launch(fanning().changed(penalty="ridge", lam=1.0))
    user.click(remedy(user))
    assert user.window.pages.board.shown[-1] == "power"
    user.show("power")
    canvas, powers = user.canvas("power"), []

    def look():
        powers.append(user.fit.likelihood.transform.power)
        residuals = user.canvas("residuals")
        drawn = user.mark("residuals", "data").y
        assert 0.5 < np.abs(drawn).max() / residuals.box.top < 1

    area, x = canvas.plot_area, canvas.figure.x
    places = [
        QPoint(
            round(area.left() + area.width() * (p - x.low) / (x.high - x.low)), area.center().y()
        )
        for p in (0, 0.5, 1, -0.5)
    ]
    user.drag(canvas.viewport(), places, during=look)
    assert powers == [0.5, 1, -0.5]
    user.assert_picture_is_current()
    user.show("explore")
    user.enter("lam", 2)
    assert user.window.pages.board.shown[2:] == ("path", "error")


def test_the_table_on_the_screen_does_not_read_the_rows_to_refine_hidden_digits(launch):
    user = launch(settings())
    user.window.pages.arrange(("fit", "table"))
    user.settle()
    assert user.canvas("table").figure.table and "original" not in vars(user.fit)


@pytest.mark.parametrize("live_cells", [0, 10**6])
def test_the_likelihood_is_in_view_during_the_first_drag(launch, monkeypatch, live_cells):
    monkeypatch.setattr("regviz.figures.diagnose.power_plot._LIVE_CELLS", live_cells)
    user, in_view = launch(fanning()), []

    def look():
        best = user.mark("power", "best")
        in_view.append(user.canvas("power").box.contains(best.x, best.y).all())

    user.click(user.window.sidebar.data.columns.power.opener)
    user.slide("power", 0.7, 0.3, during=look)
    assert in_view == [True] * 5
