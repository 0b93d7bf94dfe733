"""Reading a lesson in the window, and writing one."""

import re

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QTextBrowser, QToolTip

from regviz.data.reading.options import ReadOptions
from regviz.model.settings import Provenance
from regviz.project.format import load_project
from tests.gui.driver import LEFT, PLAIN

LESSON = """
title = "Mine"
summary = "- That was all."
[[step]]
example = "sine"
set = { degree = 1, penalty = "none" }
text = "A residual is <b>not</b> bold."
task = "Raise the degree."
result = "It bends."
try = { degree = 3 }
[[step]]
text = "No task, and another residual."
"""


@pytest.fixture
def toml(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(LESSON)
    return path


def shown(rich_text):
    return rich_text.accessibleName() if rich_text.isVisible() else ""


def tip_over(user, widget, word, corner=None):
    cursor = QTextCursor(widget.glossed.document.find(word))
    block = cursor.block()
    at = cursor.selectionStart() - block.position() + 2
    line = block.layout().lineForTextPosition(at)
    point = block.layout().position() + QPointF(line.cursorToX(at)[0], line.y() + line.height() / 2)
    QTest.mouseMove(widget, point.toPoint() + (corner or QPoint()))
    user.settle()
    return QToolTip.text()


def test_a_step_is_ticked_when_its_task_is_done(user, toml):
    user.open(toml)
    strip = user.window.lesson_strip
    assert shown(strip.text) == "A residual is <b>not</b> bold."
    user.enter("degree", 2)
    assert (strip.dots[0].text(), shown(strip.card.result)) == ("1", "")
    user.enter("degree", 3)
    assert (strip.dots[0].text(), shown(strip.card.result)) == ("✓", "It bends.")
    user.click(strip.next)
    assert not strip.show_me.isVisible()
    user.click(strip.next)
    assert "That was all." in shown(strip.text) and "1 of 1 task" in shown(strip.text)
    user.click(strip.dots[0])
    assert (strip.dots[0].text(), user.settings.features.degree) == ("✓", 1)


def test_a_term_is_defined_at_its_first_use_and_under_the_pointer(user, toml):
    user.open(toml)
    strip, meaning = user.window.lesson_strip, "observed target minus the fitted value"
    assert meaning in shown(strip.terms)
    user.click(strip.next)
    assert not shown(strip.terms)
    assert meaning in tip_over(user, strip.text, "residual")
    user.menu("Glossary")
    assert meaning in user.window.findChild(QTextBrowser).toPlainText()


def test_a_caption_explains_its_terms_under_the_pointer(user):
    user.show("prior")
    caption = user.window.pages.board.views["prior"].caption
    assert "before seeing the data" in tip_over(user, caption, "prior", caption.corner)


def test_each_lesson_is_numbered_and_leads_to_the_next(user):
    own, strip = user.settings, user.window.lesson_strip
    *_, before_last, last = user.window.teaching.course.entries
    assert user.window.menus.actions[last.title].text() == f"{last.number}. {last.title}"
    user.menu(before_last.title)
    while strip.next.text() == "Next":
        user.click(strip.next)
    assert last.label in shown(strip.text)
    user.click(strip.next)
    assert strip.title.text() == last.label
    while strip.next.text() == "Next":
        user.click(strip.next)
    assert strip.next.text() == "Finish"
    user.click(strip.next)
    assert user.settings == own and not strip.isVisible()


def test_every_control_that_a_task_quotes_is_in_the_window(user):
    window, missing = user.window, []
    for entry in window.teaching.course.entries:
        user.menu(entry.title)
        for index, step in enumerate(window.teaching.lesson.steps):
            if quoted := re.findall("“(.*?)”", step.task):
                user.click(window.lesson_strip.dots[index])
                names = {button.text() for button in window.findChildren(QAbstractButton)}
                for box in window.findChildren(QComboBox):
                    names.update(map(box.itemText, range(box.count())))
                missing += [(entry.number, name) for name in quoted if name not in names]
    assert missing == []


def test_the_line_that_is_dragged_by_hand_ticks_its_step_only_when_it_is_close(user):
    user.menu("Least squares")
    strip, canvas = user.window.lesson_strip, user.canvas("fit")
    user.click(strip.next)
    mean = user.fit.sample.table["y"].values[:8].mean()
    best = user.fit.original @ [1, 7.0]
    halfway = canvas.pixel_of(7, (mean + best) / 2)
    user.drag(canvas.viewport(), [canvas.pixel_of(7, mean), halfway])
    assert user.document.look.guess and not strip.card.tick.isVisible()
    for x in (1, 7, 1, 7):
        line = next(m for m in canvas.figure.marks if m.label.startswith("by hand"))
        own = line.y[abs(line.x - x).argmin()]
        user.drag(
            canvas.viewport(), [canvas.pixel_of(x, y) for y in (own, user.fit.original @ [1, x])]
        )
    assert strip.card.tick.isVisible()


def test_a_bad_lesson_is_refused_and_the_work_stays(user, toml):
    toml.write_text(LESSON.replace("degree = 3", "degre = 3"))
    own = user.settings
    user.open(toml)
    assert "line 10" in user.notice("problem").text and user.settings == own


def add_step(user, text):
    user.menu("Add This View as a Step")
    QTest.keyClicks(user.window.focusWidget(), text)
    return user.window.lesson_editor


def listed(editor):
    return [editor.steps.item(row).text() for row in range(editor.steps.count())]


def choose_row(user, row):
    steps = user.window.lesson_editor.steps
    user.click(steps.viewport(), steps.visualItemRect(steps.item(row)).center())


@pytest.mark.parametrize("route", ["menu", "drop", "command line"])
def test_a_lesson_is_written_in_the_window_and_carries_its_data(launch, csv, route):
    author, path = launch(), csv.with_name("taught.regviz")
    author.open(csv)
    author.penalty("ridge")
    author.menu("Pin This Fit")
    author.document.set_look(by_size=True)
    author.show("rank")
    author.window.pages.arrange(("shrinkage",))
    first = author.settings
    editor = add_step(author, "Own data, $x^2$")
    author.enter("lam", 5000)
    author.click(editor.set_goal)
    author.menu("Step")
    add_step(author, "Generated data")
    choose_row(author, 2)
    QTest.keyClicks(editor.fields["summary"], "The end")
    author.click(editor.save)
    author.pick_file(path)
    assert editor.heading.text() == "Your lesson"
    csv.unlink()

    reader = launch()
    if route == "menu":
        reader.open(path)
    elif route == "drop":
        dropped = QMimeData()
        dropped.setUrls([QUrl.fromLocalFile(str(path))])
        reader.window.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, dropped, LEFT, PLAIN))
    else:
        reader.window.opening.open(Provenance(path, ReadOptions()), {})
    reader.settle()
    strip, settings = reader.window.lesson_strip, reader.settings
    assert shown(strip.text) == "Own data, x squared"
    assert (settings.features, settings.penalization) == (first.features, first.penalization)
    assert (settings.data.source.rows, len(settings.pins)) == (40, 1)
    assert reader.document.look.by_size and reader.window.pages.board.shown == ("shrinkage",)
    reader.click(strip.show_me)
    assert reader.fit.lam == 5000 and strip.card.tick.isVisible()
    reader.click(strip.next)
    assert reader.settings.data.source.name == "step"
    reader.click(strip.next)
    assert shown(strip.text).startswith("The end")


def test_steps_are_moved_deleted_and_changed(user):
    for degree in (1, 2, 3):
        user.enter("degree", degree)
        editor = add_step(user, f"degree {degree}")
    user.click(editor.up)
    assert listed(editor) == ["1. degree 1", "2. degree 3", "3. degree 2", "Summary"]
    user.click(editor.delete)
    assert listed(editor) == ["1. degree 1", "2. degree 2", "Summary"]
    user.click(user.notice("deleted").buttons["Undo"])
    assert listed(editor)[1] == "2. degree 3"
    choose_row(user, 0)
    assert user.settings.features.degree == 1
    user.click(editor.set_goal)
    assert "First do the task" in user.notice("done").text and not editor.set_goal.isChecked()
    user.enter("degree", 7)
    user.click(editor.set_start)
    user.enter("degree", 4)
    user.click(editor.preview)
    assert user.settings.features.degree == 7 and not editor.isVisible()
    user.click(user.window.lesson_strip.leave)
    assert user.settings.features.degree == 4 and editor.isVisible()


def test_a_saved_lesson_is_edited_again_and_saved_to_its_file(user, toml):
    path, editor = toml.with_suffix(".regviz"), user.window.lesson_editor
    user.open(toml)
    user.menu("Edit This Lesson")
    assert user.window.menus.actions["Save Project"].text() == "&Save Lesson"
    user.menu("Save Project")
    user.pick_file(path)
    user.click(editor.dismiss)
    user.open(path)
    user.menu("Edit This Lesson")
    QTest.keyClicks(editor.title, " too")
    user.menu("Save Project")
    assert load_project(path).lesson.title == "Mine too"


def test_an_unsaved_lesson_is_never_lost_unasked(launch):
    user = launch()
    editor = add_step(user, "Precious")
    user.click(editor.dismiss)
    assert not editor.isVisible()
    user.submenu("Unsaved Work")["My lesson"].trigger()
    user.settle()
    assert editor.isVisible() and editor.fields["text"].toPlainText() == "Precious"
    assert not user.window.close() and "My lesson" in user.question().text()
    user.answer("Cancel")
    user.autosave()
    user.window.projects.close_keeping_work()

    again = launch()
    again.click(again.notice("recovery").buttons["Restore"])
    editor = again.window.lesson_editor
    assert (
        editor.fields["text"].toPlainText() == "Precious" and "not saved" in editor.heading.text()
    )
