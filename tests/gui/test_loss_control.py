"""The Loss control, through real widgets."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel

from regviz.analysis.selection.curves import basis_sweep
from regviz.analysis.workspace import Workspace
from regviz.base.package import RESOURCES
from regviz.base.studies import Studies
from regviz.figures.core.scene import Look
from regviz.gui.engine.frames import FrameRequest, compute
from regviz.workflow.examples import example

pytestmark = pytest.mark.usefixtures("short_sweeps")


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
    desk = user.window.desk
    user.enter(desk.sliders["threshold"].field, 0.05)
    assert user.fit.likelihood.setting == 0.05
    user.choose(desk.loss, "Quantile loss")
    assert "quantile" in desk.sliders and "threshold" not in desk.sliders


def test_each_target_is_offered_the_losses_that_it_allows(trial):
    user, of_numbers = trial, ["Squared", "Huber", "Bisquare", "Quantile"]
    assert offered(user) == of_numbers
    user.choose("target", "better")
    assert user.control("loss").value == "logistic" and "Poisson" not in offered(user)
    assert not user.section("trials").applies("trials")
    assert not user.window.sidebar.data.columns.power.opener.isVisible()
    user.choose("target", "cured")
    assert offered(user) == [*of_numbers, "Logistic", "Poisson"]
    user.choose("loss", "Poisson")
    user.choose("exposure", "total")
    assert user.settings.data.exposure == "total" and "x" not in offered(user, "exposure")
    user.choose("loss", "Logistic")
    assert (user.settings.data.trials, user.settings.data.exposure) == ("total", None)
    assert offered(user, "trials") == ["total"]
    names = [reading.name for reading in user.scheduler.frame.summary.readings]
    assert "train deviance" in names and "R²" not in names


def test_the_fan_follows_the_model_and_is_undone_and_saved(trial, tmp_path):
    user = trial
    user.choose("loss", "Quantile")
    user.enter("quantile", 0.8)
    assert user.section("loss").below.text().endswith(("77% below", "78% below", "80% below"))
    user.click(user.section("loss").fan)
    user.enter("degree", 2)
    marks = user.canvas("fit").figure.marks
    lines = [mark for mark in marks if mark.label.startswith("quantiles")]
    x, y = (user.fit.sample.table[name].values for name in "xy")
    for line, share in zip(lines, (0.1, 0.25, 0.5, 0.75, 0.9), strict=True):
        assert np.mean(y < np.interp(x, line.x, line.y)) == pytest.approx(share, abs=3.1 / 60)
        assert np.polyfit(line.x, line.y, 1, full=True)[1] > 1e-6
    assert {text for mark in marks for text in getattr(mark, "texts", ())} >= {"10%", "50%", "90%"}
    user.menu("Save Project")
    user.pick_file(tmp_path / "fan.regviz")
    user.menu("Undo")
    user.menu("Undo")
    assert not user.section("loss").fan.isChecked()
    user.menu("Redo")
    user.menu("Redo")
    user.open(tmp_path / "fan.regviz")
    assert user.section("loss").fan.isChecked() and user.control("quantile").value == 0.8


def test_the_sidebar_has_room_for_delta_and_lambda_at_720_pixels(user):
    user.window.resize(1280, 720)
    user.open(RESOURCES / "examples" / "penguins.csv")
    user.choose("loss", "Huber")
    user.document.edit(penalty="ridge", lam=1.0)
    user.settle()
    assert not user.window.sidebar.verticalScrollBar().maximum()


def test_playing_tau_is_one_step_to_undo(trial):
    user = trial
    user.choose("loss", "Quantile")
    user.enter("quantile", 0.96)
    user.click(user.control("quantile").play)
    user.until(lambda: not user.document.dragging)
    user.settle()
    assert user.fit.likelihood.setting == 0.99
    user.menu("Undo")
    assert user.control("quantile").value == 0.96


def test_one_bad_count_is_named_and_does_not_hide_the_loss(user, tmp_path):
    rows = (f"{k / 7},{20 + k % 3},{-3 if k == 4 else k % 9}" for k in range(40))
    (path := tmp_path / "counts.csv").write_text("\n".join(["x,total,y", *rows]))
    user.open(path)
    user.document.edit(target="y", inputs=("x",), by=None)
    user.settle()
    user.choose("loss", "Poisson")
    problem = user.section("loss").problem
    assert any("is -3 in row 5" in label.text() for label in problem.findChildren(QLabel))
    user.click(next(b for b in problem.findChildren(QAbstractButton) if "Leave out" in b.text()))
    assert user.settings.data.loss == "poisson"
    assert user.fit.sample.train_count == 39 and "total" in offered(user, "exposure")


def test_a_probability_is_read_back_under_that_name(trial):
    trial.choose("target", "better")
    labels = trial.window.findChildren(QLabel)
    assert "probability =" in [label.text() for label in labels]


def test_the_cross_validated_loss_does_not_wait_for_the_sweep_of_degrees():
    class WithoutSweeps(Studies):
        def follow(self, study):
            if study.key[0] is not basis_sweep:
                return super().follow(study)
            self.unfinished += 1
            return None

    request = FrameRequest(example("yes-no").changed(cv=5, split=None), Look(), ("error",))
    frame = compute(request, Workspace(WithoutSweeps()))
    assert "error" not in frame.final
    assert all(reading.value != "…" for reading in frame.summary.readings)
