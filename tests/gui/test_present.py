"""Present, and hiding the sidebar."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regviz.figures.topics import TOPICS
from regviz.gui.widgets.keyboard import tab_stops
from regviz.workflow.examples import first_look


@pytest.fixture
def lecturer(launch):
    return launch(first_look("sine"))


def drag(user, field, start, end):
    groove = user.window.desk.sliders[field].groove
    user.drag(groove, [QPoint(round(s * groove.width()), 10) for s in (start, end)])


def escape(user):
    user.window.activateWindow()
    user.until(user.window.isActiveWindow, seconds=10)
    QTest.keyClick(QApplication.focusWidget() or user.window, Qt.Key.Key_Escape)
    user.settle()


def test_one_drag_overfits_and_one_click_makes_it_sparse(lecturer):
    user, desk = lecturer, lecturer.window.desk
    user.present()
    assert list(desk.sliders) == ["degree"] and not user.window.sidebar.isVisible()
    before = user.fit.test_error
    drag(user, "degree", 0.3, 0.8)
    degree = user.settings.features.degree
    assert degree > 12 and user.fit.test_error > 5 * before
    user.click(desk.penalty.buttons["lasso"])
    assert list(desk.sliders) == ["degree", "lam"] and user.fit.nonzero < degree / 2
    drag(user, "lam", 0.5, 0.8)
    assert desk.sliders["lam"].value == user.fit.lam
    assert f"{user.fit.nonzero} of {degree} terms" in user.window.strip.readings.text
    assert {"fit", "coefficients"} <= set(user.window.pages.board.shown)
    user.assert_picture_is_current()
    for _ in range(3):
        user.menu("Undo")
    assert desk.sliders["degree"].value == 3 and desk.penalty.buttons["none"].isChecked()


@pytest.mark.parametrize(("size", "growth"), [((1280, 720), 1.4), ((1920, 1080), 2.1)])
def test_the_type_grows_with_the_screen(user, size, growth):
    window, usual = user.window, user.control("degree").field.font().pointSizeF()
    user.present(*size)
    assert window.desk.sliders["degree"].field.font().pointSizeF() > growth * usual
    assert window.strip.readings.font().pointSizeF() > 1.2 * growth * usual
    assert window.pages.views[0].title.font().pointSizeF() > growth * usual
    assert window.pages.board.height() > 0.75 * size[1]
    assert min(slider.groove.width() for slider in window.desk.sliders.values()) > size[0] / 6


def test_it_shows_the_fit_and_the_stems_and_escape_puts_everything_back(user):
    window, pages = user.window, user.window.pages
    user.show("residuals")
    pages.arrange(("residuals", "qq", "leverage"))
    user.show("explore")
    pages.arrange(("path", "table"))
    window.splitter.moveSplitter(window.splitter.sizes()[0] + 20, 1)
    user.settle()

    def layout():
        shown = {key: board.shown for key, board in pages.boards.items()}
        room = window.size(), window.windowState(), window.splitter.sizes()
        return shown, room, window.sidebar.isVisible(), window.desk.isVisible(), user.settings

    before = layout()
    window.top_bar.present.click()
    # At once: the offscreen platform's screen is too narrow for the window to stay full screen.
    assert window.isFullScreen()
    user.settle()
    assert {"fit", "coefficients"} <= set(pages.board.shown)
    pages.arrange(("error",))
    escape(user)
    assert layout() == before


def test_no_plot_is_too_low_to_read_and_the_path_is_one_choice_away(lecturer):
    user, pages = lecturer, lecturer.window.pages

    def lowest():
        return min(view.canvas.plot_area.height() for view in pages.views)

    user.enter("degree", 26)
    user.penalty("lasso")
    usual = pages.board.shown
    user.present()
    assert pages.board.shown == ("fit", "coefficients", "error") and lowest() > 140
    for plots in (("fit", "coefficients", "path"), usual):
        pages.arrange(plots)
        user.settle()
        assert lowest() > 140
    escape(user)
    assert pages.board.shown == usual and "path" in usual


def test_routine_messages_wait_behind_their_button_but_a_warning_is_shown(user):
    notices = user.window.notices
    notices.tell("routine", "Something happened.")
    user.present()
    assert (notices.line.text, notices.more.text()) == ("", "1 note")
    notices.tell("other", "", warnings=["Take care."])
    assert notices.line.text == "Take care."


def test_all_the_controls_are_one_click_away(user):
    user.present()
    user.click(user.window.top_bar.controls)
    assert user.window.sidebar.isVisible() and not user.window.desk.isVisible()
    user.click(user.window.top_bar.controls)
    assert user.window.desk.isVisible()


def test_the_keyboard_works_the_sliders_and_each_has_a_name(lecturer):
    user, desk = lecturer, lecturer.window.desk
    user.present()
    user.until(QApplication.focusWidget, seconds=10)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Right)
    user.settle()
    assert user.settings.features.degree == 4
    stops = list(tab_stops(desk))
    assert desk.penalty.buttons["none"] in stops and all(s.accessibleName() for s in stops)
    user.enter(desk.sliders["degree"].field, "x")
    assert "whole number" in user.notice("problem").text


def test_the_task_of_a_lesson_brings_its_slider(user, tmp_path):
    path = tmp_path / "noise.toml"
    path.write_text(
        'format = 2\ntitle = "Noise"\n[[step]]\ntext = "Look."\nexample = "sine"\n'
        'task = "Add noise."\ntry = { noise = 0.9 }\n'
    )
    user.present()
    user.open(path)
    user.enter("noise", 0.9)
    assert user.window.lesson_strip.card.tick.isVisible()
    escape(user)
    assert user.window.lesson_strip.isVisible() and user.window.step_desk.isVisible()


def test_a_problem_is_seen_while_the_sidebar_is_hidden(user):
    user.menu("Sidebar")
    user.document.edit(degree=99)
    user.settle()
    assert "degree" in user.notice("problem").text


@pytest.mark.usefixtures("few_refits")
def test_every_page_fits_a_small_screen_beside_a_lesson_with_its_topics_whole(user):
    user.present()
    user.menu("Ridge")
    for key, topic in TOPICS.items():
        user.show(key)
        assert (user.window.width(), user.window.height()) == (1280, 720), key
        if switch := user.window.pages.head.switches.get(topic.page):
            button = switch.buttons[key]
            assert button.width() > button.fontMetrics().horizontalAdvance(topic.title), key
