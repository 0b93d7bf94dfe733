"""The Loss control, through real widgets."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest


def offered(user, field="loss"):
    choice = user.control(field)
    return [choice.itemText(index) for index in range(choice.count())]


@pytest.fixture
def trial(user, tmp_path):
    rng = np.random.default_rng(1)
    x, total = rng.uniform(-2, 2, 60), rng.integers(20, 30, 60)
    cured, y = rng.binomial(total, 1 / (1 + np.exp(-x))), x + rng.standard_t(2, 60)
    words = np.where(x + rng.logistic(size=60) > 0, "yes", "no")
    rows = (",".join(map(str, row)) for row in zip(x, total, cured, words, y, strict=True))
    (path := tmp_path / "trial.csv").write_text("\n".join(["x,total,cured,better,y", *rows]))
    user.open(path)
    user.document.edit(target="y", inputs=("x",), by=None)
    user.settle()
    return user


def test_delta_stays_through_a_drag_of_the_degree_and_returns_with_new_data(user):
    user.choose("loss", "Huber")
    usual = user.control("threshold").value
    user.slide("degree", 0.1, 0.3)
    assert user.fit.likelihood.setting == usual
    user.slide("threshold", 0.5, 1)
    rows = np.flatnonzero(user.fit.sample.training)
    residuals = user.fit.likelihood.residuals(rows, user.fit.fitted[rows])
    assert user.fit.deviance == pytest.approx(residuals @ residuals)
    top = user.settings.data.threshold
    QTest.keyClick(user.control("threshold").groove, Qt.Key.Key_Left)
    user.settle()
    assert usual < user.settings.data.threshold < top
    user.click(user.section("loss").usual)
    again = user.control("threshold").value
    assert again == user.fit.likelihood.setting < top / 3
    user.enter("threshold", 7)
    user.document.edit(noise=0.01)
    user.settle()
    assert user.control("threshold").value < again
    user.menu("Undo")
    assert user.control("threshold").value == 7
    user.assert_picture_is_current()


def test_controls_that_a_loss_rules_out_are_hidden(user):
    user.choose("loss", "Huber")
    buttons = user.control("penalty").buttons
    assert buttons["lasso"].isVisible()
    assert not (buttons["subset"].isVisible() or buttons["pcr"].isVisible())
    user.present()
    assert "threshold" in user.window.desk.sliders
