"""The numbers in the strip, and which plots the Explore page shows."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings

_rng = np.random.default_rng(5)
X, FOLD = _rng.standard_normal((40, 3)), np.arange(40) % 4
Y = X @ [1.0, -2.0, 0.3] + _rng.standard_normal(40)
ROWS = {"a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "fold": FOLD, "y": Y}


def settings(**model):
    data = Data(as_table(ROWS), "y", fold_column="fold")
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
    strip = user.window.strip
    user.click(user.window.sidebar.choosing.buttons["min"])
    assert "optimistic" in strip.note.text and not strip.warnings.isVisible()
    user.enter("lam", 50)
    assert "optimistic" not in strip.note.text


def test_with_no_penalty_the_table_and_residuals_replace_the_path(launch):
    user = launch(settings())
    board = user.window.pages.board
    assert board.shown[2:] == ("table", "residuals")
    user.penalty("lasso")
    assert board.shown[2:] == ("path", "error")
    user.assert_picture_is_current()


def test_a_heading_sorts_the_coefficient_table(launch):
    user = launch(settings())
    grid = user.window.pages.board.views["table"].grid
    header = grid.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 30, 8))
    terms = [grid.cells.data(grid.cells.index(row, 0)) for row in range(4)]
    beta = np.linalg.lstsq(np.c_[np.ones(40), X], Y)[0]
    assert terms == [["(intercept)", "a", "b", "c"][j] for j in np.argsort(beta)]
