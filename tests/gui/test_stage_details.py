"""What must not run on, be cut off or be given away on the stage of a lesson."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from regviz.gui.panels.trays.theory import DescentBar
from regviz.gui.widgets.rich_text import RichText
from regviz.lessons.reading import read_course
from regviz.model.losses.catalog import LOSSES


def go_to(user, lesson, step):
    user.open(read_course().entries[lesson - 1].path)
    user.click(user.window.lesson_strip.dots[step - 1])
    return user.window.lesson_strip


def test_the_next_step_stops_a_solver_that_is_playing(user):
    strip = go_to(user, 14, 1)
    bar = user.window.findChild(DescentBar)
    QTest.mouseClick(bar.play, Qt.MouseButton.LeftButton)
    assert bar.play.isChecked()
    QTest.mouseClick(strip.next, Qt.MouseButton.LeftButton)
    assert not bar.play.isChecked()


def test_a_prediction_may_have_a_percent_sign(user):
    strip = go_to(user, 11, 4)
    QTest.keyClicks(strip.question.number, "9 %")
    user.click(strip.question.submit)
    assert user.window.teaching.progress.predictions == {3: 9}


def test_the_ends_of_a_slider_do_not_answer_the_question(user):
    strip = go_to(user, 13, 2)
    end = next(w for w in user.window.step_desk.findChildren(QLabel) if "straight" in w.text())

    def colours():
        image = end.grab().toImage()
        return len({image.pixel(x, image.height() // 2) for x in range(image.width())})

    assert colours() == 1
    user.click(strip.question.skip)
    assert colours() > 1


def test_the_list_of_losses_is_as_wide_as_its_larger_type(user):
    go_to(user, 15, 4)
    choice = user.control("loss")
    choice.showPopup()
    width = choice.view().width()
    choice.hidePopup()
    assert width > max(choice.fontMetrics().horizontalAdvance(one.idea) for one in LOSSES.values())


@pytest.mark.parametrize("text", ["$y = x^{10}$", "So $x^{10}$ it is"])
def test_an_exponent_on_the_first_line_is_not_cut_off(qtbot, text):
    qtbot.addWidget(words := RichText())
    words.set_text(text)
    qtbot.waitUntil(lambda: not words.is_typesetting, timeout=60_000)
    words.heightForWidth(300)
    ((_, formula, em),) = words.glossed._fitted()
    line = words.glossed.document.firstBlock().layout().lineAt(0)
    assert line.y() + line.ascent() >= em * formula.ascent - 1
