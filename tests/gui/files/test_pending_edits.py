"""What is saved, kept and exported is what the controls say, even before its fit has ended."""

import threading
from contextlib import contextmanager

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regviz.gui.dialogs.export_dialog import AnimationDialog
from regviz.gui.engine import engine
from regviz.project.format import load_project
from regviz.project.lesson import Lesson, Step, StepView

FILTER = "time < 30"
# Only the fit checks λ.
REFUSED = {"penalty": "ridge", "lam": -1.0}


@contextmanager
def slow_fit():
    """No frame is computed until the block ends. Jobs go on."""
    gate, compute = threading.Event(), engine.compute
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "compute", lambda *given: gate.wait() and compute(*given))
        try:
            yield
        finally:
            gate.set()


@pytest.fixture
def path(user, csv):
    """A project that is open and saved."""
    user.open(csv)
    user.menu("Save Project As")
    user.pick_file(csv.with_suffix(".regviz"))
    return csv.with_suffix(".regviz")


def type_in(line, text, enter=True):
    line.setFocus()
    line.selectAll()
    QTest.keyClicks(line, text)
    if enter:
        QTest.keyClick(line, Qt.Key.Key_Return)


def act(user, name):
    """Wait for the jobs, but not for the fit."""
    user.window.menus.actions[name].trigger()
    user.until(lambda: not user.window.engine.jobs)


def filter_in(path):
    return load_project(path).settings.value("where")


@pytest.mark.parametrize("enter", [True, False])
def test_saving_writes_the_filter_that_is_typed(user, path, enter):
    line = user.control("where").field
    with slow_fit():
        type_in(line, FILTER, enter)
        act(user, "Save Project")
        assert user.scheduler.behind and filter_in(path) == FILTER
    user.settle()
    assert user.fit.sample.train_count < 30 and user.window.close()


@pytest.mark.parametrize(
    ("field", "text", "value"),
    [("degree", "4", 4), ("seed", "77", 77), ("terms", "x^30", ("x^30",))],
)
def test_every_kind_of_field_is_confirmed_by_saving(user, tmp_path, field, text, value):
    control = user.control(field)
    user.menu("Save Project")
    user.pick_file(tmp_path / "sine.regviz")
    type_in(control.box.lineEdit() if field == "seed" else control.field, text, enter=False)
    user.menu("Save Project")
    assert load_project(tmp_path / "sine.regviz").settings.value(field) == value


@pytest.mark.parametrize("text", ["time <", "time > 99"])
def test_saving_names_a_field_whose_text_cannot_be_used(user, path, text):
    line = user.control("where").field
    type_in(line, text, enter=False)
    user.settle()
    user.menu("Save Project")
    assert filter_in(path) is None and "without the text in “filter”" in user.notice("done").text
    assert line.text() == text


def test_a_lambda_that_is_still_being_chosen_is_saved_as_its_number(user, path):
    with slow_fit():
        user.document.edit(penalty="lasso", lam=None)
        act(user, "Save Project")
        assert not user.window.isWindowModified()
    user.settle()
    assert load_project(path).settings.value("lam") == user.fit.lam
    assert not user.window.isWindowModified()


@pytest.mark.parametrize("enter", [True, False])
def test_closing_asks_and_saves_the_pending_edit(user, path, enter):
    line = user.control("where").field
    with slow_fit():
        type_in(line, FILTER, enter)
        assert not user.window.close()
        user.answer("Save")
        user.until(lambda: not user.window.isVisible())
    assert filter_in(path) == FILTER


def test_a_refused_edit_is_left_out_aloud_and_the_window_stays(user, path):
    user.enter("where", FILTER)
    fitted = user.settings
    with slow_fit():
        user.document.edit(**REFUSED)
        user.window.menus.actions["Save Project"].trigger()
        assert not user.window.close()
        user.until(lambda: not user.window.engine.jobs)
    user.settle()
    assert user.settings == fitted and filter_in(path) == FILTER
    assert load_project(path).settings.penalization == fitted.penalization
    assert any("without the last change" in n.text for n in user.window.notices.shown.values())
    assert user.window.isVisible() and not user.window.isWindowModified()


@pytest.mark.parametrize("is_refused", [False, True])
def test_an_autosave_has_the_pending_edit_and_survives_its_refusal(launch, user, path, is_refused):
    user.document.edit(basis="poly", degree=5)
    user.settle()
    with slow_fit():
        user.document.edit(**REFUSED if is_refused else {"where": FILTER})
        user.window.projects.close_keeping_work()
    second = launch()
    second.click(second.notice("recovery").buttons["Restore"])
    restored = second.fit.settings
    assert (restored.value("degree"), restored.value("where") is None) == (5, is_refused)
    assert second.window.isWindowModified()


def test_an_edit_that_other_data_overtake_is_kept(user, path):
    line = user.control("where").field
    with slow_fit():
        type_in(line, FILTER)
        act(user, "Step")
        assert user.window.projects.to_save.home is None
    user.settle()
    user.submenu("Unsaved Work")[path.name].trigger()
    user.settle()
    assert user.fit.settings.value("where") == FILTER


@pytest.mark.parametrize("is_refused", [False, True])
def test_a_lesson_step_has_the_pending_edit_unless_it_is_refused(user, tmp_path, is_refused):
    with slow_fit():
        if is_refused:
            user.document.edit(**REFUSED)
        else:
            type_in(user.control("degree").field, "4", enter=False)
        act(user, "Add This View as a Step")
    user.settle()
    (step,) = user.window.projects.to_save.project.lesson.steps
    assert step.start.settings == user.fit.settings
    assert (step.start.settings.value("degree") == 4) != is_refused


def test_a_first_step_that_gives_no_fit_leaves_the_controls_and_the_plots_in_step(user):
    before = user.fit.settings
    user.window.teaching.begin(Lesson("Broken", (Step(StepView(before.changed(**REFUSED))),)))
    user.settle()
    assert not user.scheduler.behind and user.document.settings == user.fit.settings == before
    user.click(user.window.lesson_strip.leave)
    assert user.fit.settings == before


def test_a_copy_is_of_what_is_typed(user):
    with slow_fit():
        type_in(user.control("degree").field, "2", enter=False)
        act(user, "Copy as CSV")
    terms = [line.partition(",")[0] for line in QApplication.clipboard().text().splitlines()]
    assert terms == ["term", "(intercept)", "x", "x^2"]


def test_a_sweep_is_of_the_pending_penalty(user):
    user.penalty("none")
    with slow_fit():
        user.document.edit(penalty="ridge")
        act(user, "Export a Penalty Sweep")
    user.settle()
    assert user.window.findChild(AnimationDialog).isVisible()


def test_closing_waits_for_an_export(user, tmp_path):
    user.menu("Save as CSV")
    user.pick_file(tmp_path / "table.csv", wait=False)
    assert not user.window.close()
    user.until(lambda: not user.window.isVisible())
    assert (tmp_path / "table.csv").exists()
