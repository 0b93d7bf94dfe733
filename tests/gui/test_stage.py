"""A lesson as a stage: its controls, its keys, Show me, its ticks and its questions."""

from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regviz.lessons.reading import read_course, read_lesson
from regviz.lessons.staging import controls_of, values_between
from regviz.project.format import load_project
from regviz.project.lesson import StepQuestion
from tests.gui.driver import LEFT

LESSON = """
format = 2
title = "Mine"
[[step]]
example = "sine"
set = { degree = 1, penalty = "none" }
plots = ["fit"]
text = "Watch the test error."
task = "Raise the power."
result = "It bends."
try = { degree = 9 }
[[step]]
text = "The rank."
task = "Choose the lasso."
try = { penalty = "lasso", lam = 0.5 }
"""
CHOICE = StepQuestion("Up or down?", ("It rises", "It falls"), "2", explanation="More bends.")
NUMBER = StepQuestion("How many terms?", answer="nonzero", tolerance=1, explanation="One each.")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(LESSON)
    return path


@pytest.fixture
def reader(user, path):
    user.open(path)
    return user


def ask(user, path, question):
    lesson = read_lesson(path)
    first = replace(lesson.steps[0], question=question)
    user.window.teaching.begin(replace(lesson, steps=(first, *lesson.steps[1:])))
    user.settle()
    return user.window.lesson_strip


def press(user, key):
    user.window.activateWindow()
    user.until(user.window.isActiveWindow, seconds=10)
    QTest.keyClick(QApplication.focusWidget() or user.window, key)
    user.settle()


def shown(rich_text):
    return rich_text.text if rich_text.isVisible() else ""


def controls(user):
    sections = user.window.sidebar.sections
    return [name for s in sections for name, control in s.controls.items() if control.isVisible()]


def test_a_step_shows_only_its_own_controls_and_numbers(user, path):
    window, usual = user.window, controls(user)
    user.open(path)
    assert controls(user) == ["degree"]
    assert [reading.name for reading in window.strip.readings.shown] == ["test MSE"]
    user.click(window.top_bar.controls)
    assert set(usual) - {"lam"} <= set(controls(user)) and not window.step_desk.isVisible()
    user.click(window.top_bar.controls)
    user.click(window.lesson_strip.next)
    assert controls(user) == ["penalty"] and window.strip.readings.text.startswith("rank")
    user.click(window.lesson_strip.leave)
    assert controls(user) == usual and window.appearance.scale == 1


def test_no_result_message_or_new_control_moves_the_plots(reader):
    board, strip = reader.window.pages.board, reader.window.lesson_strip
    place = board.mapToGlobal(QPoint()), board.size()
    reader.enter("degree", "x")
    assert "whole number" in reader.notice("problem").text
    reader.enter("degree", 9)
    assert shown(strip.card.result) == "It bends."
    reader.click(strip.next)
    reader.click(reader.control("penalty").buttons["lasso"])
    assert controls(reader) == ["penalty", "lam"]
    assert (board.mapToGlobal(QPoint()), board.size()) == place


def test_each_setting_that_a_built_in_task_changes_has_a_control(user):
    in_sidebar = {name for section in user.window.sidebar.sections for name in section.controls}
    on_plots = {
        "overlay",
        "guess",
        "moved",
        "walk",
        "log_x",
        "log_y",
        "iteration",
        "step",
        "method",
    }
    for entry in read_course().entries:
        for step in read_lesson(entry.path).steps:
            names = controls_of(step)
            assert names and set(names) <= in_sidebar | on_plots | {"rule"}, entry.label
            user.window.step_desk.show_controls(names)
            assert set(names) & in_sidebar <= set(user.window.step_desk.rows), entry.label


def test_two_keys_walk_the_lesson_wherever_the_focus_is(user, path):
    strip = ask(user, path, CHOICE)
    press(user, Qt.Key.Key_PageDown)
    assert shown(strip.card.task) and user.settings.features.degree == 1
    user.control("degree").groove.setFocus()
    press(user, Qt.Key.Key_PageDown)
    assert user.settings.features.degree == 9
    assert shown(strip.answer.words) == "It falls\nMore bends."
    user.control("degree").field.setFocus()
    press(user, Qt.Key.Key_PageUp)
    assert user.settings.features.degree == 1 and strip.question.skip.isVisible()
    for _ in range(3):
        press(user, Qt.Key.Key_PageDown)
    assert shown(strip.text) == "The rank." and strip.next.hasFocus()
    user.canvas("fit").setFocus()
    press(user, Qt.Key.Key_PageUp)
    assert shown(strip.text) == "Watch the test error."


@pytest.mark.parametrize("way", ["Stop", "plot"])
def test_show_me_passes_the_values_between_and_can_be_stopped(reader, way):
    window, strip = reader.window, reader.window.lesson_strip
    demonstration = window.teaching.demonstration
    QTest.mouseClick(strip.show_me, LEFT)
    demonstration.pause()
    reader.until(lambda: not reader.scheduler.behind)
    demonstration.setCurrentTime(demonstration.duration() // 2)
    assert (reader.settings.features.degree, strip.show_me.text()) == (5, "Stop")
    QTest.mouseClick(strip.show_me if way == "Stop" else reader.canvas("fit").viewport(), LEFT)
    reader.settle()
    assert (reader.fit.features.degree, reader.document.dragging) == (5, False)
    assert (strip.show_me.text(), strip.dots[0].text()) == ("Show me", "1")


def test_lambda_moves_evenly_along_its_logarithmic_slider(path):
    goal = read_lesson(path).steps[1].goal
    start = type(goal)(goal.settings.changed(lam=50.0))
    assert values_between(start, goal, 0.5) == {"lam": 5}


def test_ticks_are_remembered_until_they_are_cleared(launch):
    first = launch()
    first.menu("Choosing the degree")
    for _ in range(1 + first.window.teaching.progress.is_asking):
        first.menu("Forward in the Lesson")
    first.window.preferences.flush()
    user = launch()
    action, strip = user.window.menus.actions["Choosing the degree"], user.window.lesson_strip
    user.window.top_bar.lessons.menu().aboutToShow.emit()
    assert action.text().endswith("\t1 of 4")
    user.menu("Choosing the degree")
    assert strip.dots[0].text() == "✓" and not strip.card.tick.isVisible()
    user.menu("Clear the Ticks")
    user.window.top_bar.lessons.menu().aboutToShow.emit()
    assert (strip.dots[0].text(), action.text()) == ("1", "2. Choosing the degree")


@pytest.mark.parametrize(("key", "is_right"), [("B", True), ("A", False)])
def test_a_choice_is_checked_only_once_the_plots_show_the_answer(user, path, key, is_right):
    strip = ask(user, path, CHOICE)
    assert not (strip.card.isVisible() or user.control("degree").isEnabled())
    press(user, getattr(Qt.Key, f"Key_{key}"))
    user.until(strip.card.isVisible, seconds=10)
    assert "You said" in shown(strip.question.given) and not shown(strip.answer.words)
    user.enter("degree", 9)
    assert strip.answer.right.isVisible() == is_right and "More bends." in shown(strip.answer.words)


@pytest.mark.parametrize(("number", "is_right"), [(8, True), (7, False)])
def test_a_number_is_typed_and_has_a_tolerance(user, path, number, is_right):
    strip = ask(user, path, NUMBER)
    user.enter(strip.question.number, "many")
    assert strip.question.problem.isVisible() and not strip.card.isVisible()
    user.enter(strip.question.number, number)
    user.click(strip.show_me)
    assert strip.answer.right.isVisible() == is_right and " 9" in shown(strip.answer.words)


def test_the_editor_writes_a_question_a_hint_and_a_live_number(reader, path):
    user, editor = reader, reader.window.lesson_editor
    fields, saved = editor.fields, path.with_suffix(".regviz")
    user.menu("Edit This Lesson")
    user.click(editor.step.tabs.buttons["Task"])
    fields["result"].clear()
    editor.step.insert.menu().actions()[1].trigger()
    QTest.keyClicks(fields["hint"], r"Too far: $\nonsense$")
    user.settle()
    assert "nonsense" in editor.mistake.text()
    fields["hint"].setPlainText("Too far.")
    user.click(editor.step.tabs.buttons["Question"])
    QTest.keyClicks(fields["question"], CHOICE.text)
    for choice in CHOICE.choices:
        QTest.keyClicks(fields["choices"], choice)
        QTest.keyClick(fields["choices"], Qt.Key.Key_Return)
    user.choose(editor.step.right_choice, "It falls")
    QTest.keyClicks(fields["explanation"], CHOICE.explanation)
    user.click(editor.save)
    user.pick_file(saved)
    step = load_project(saved).lesson.steps[0]
    assert (step.question, step.hint, step.result) == (CHOICE, "Too far.", "{{test}}")
    assert not editor.mistake.isVisible()
    user.click(editor.dismiss)
    user.open(saved)
    for _ in range(2):
        user.menu("Forward in the Lesson")
    result = shown(user.window.lesson_strip.card.result)
    assert float(result) == pytest.approx(user.fit.test_error, rel=0.05)
    user.menu("Edit This Lesson")
    assert editor.step.right_choice.currentText() == "It falls"


def test_a_stored_lesson_of_format_1_gains_a_question(user, tmp_path):
    stored = (Path(__file__).parents[1] / "project" / "released").glob("*lesson*.regviz")
    editor, saved = user.window.lesson_editor, tmp_path / "again.regviz"
    before = load_project(old := min(stored)).lesson
    user.open(old)
    user.menu("Edit This Lesson")
    user.click(editor.step.tabs.buttons["Question"])
    QTest.keyClicks(editor.fields["question"], "How many?")
    QTest.keyClicks(editor.step.answer, "12")
    QTest.keyClicks(editor.step.tolerance, "0.5")
    user.menu("Save Project As")
    user.pick_file(saved)
    steps = load_project(saved).lesson.steps
    assert steps[0].question == StepQuestion("How many?", answer="12", tolerance=0.5)
    assert [step.text for step in steps] == [step.text for step in before.steps]
