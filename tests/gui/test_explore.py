from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from regviz.figures.core.description import Rule
from regviz.figures.core.theme import LIGHT
from regviz.workflow.examples import example


def marker(user, plot):
    return next(m for m in user.canvas(plot).figure.marks if isinstance(m, Rule) and m.handle)


def test_it_opens_on_a_painted_curve(user):
    canvas, curve = user.canvas("fit"), user.mark("fit", "fit")
    middle = len(curve.x) // 2
    at = canvas.pixel_of(curve.x[middle], curve.y[middle])
    image = canvas.grab().toImage()
    nearby = {image.pixelColor(at + QPoint(0, dy)).name() for dy in (-1, 0, 1)}
    assert QColor(LIGHT.inks["fit"]).name() in nearby
    assert "optimal" in user.window.strip.details.text


def test_overfit_then_watch_the_lasso_zero_the_stems(user):
    before = user.fit
    user.penalty("none")
    user.slide("degree", 0.3, 0.8)
    assert user.fit.train_error < before.train_error < before.test_error < user.fit.test_error
    user.penalty("lasso")
    counts = []
    user.slide(
        "lam", 0.3, 1.0, during=lambda: counts.append(len(user.mark("coefficients", "zero").x))
    )
    assert counts[0] < counts[-1] == user.settings.features.degree
    user.assert_picture_is_current()


def test_markers_and_slider_move_together(user):
    canvas = user.canvas("path")
    user.drag(canvas.viewport(), [canvas.pixel_of(x, canvas.box.top * 0.95) for x in (2.5, 2, 1)])
    assert user.control("lam").value == user.fit.lam == pytest.approx(10, rel=0.1)
    assert marker(user, "error").position == marker(user, "path").position == np.log10(user.fit.lam)
    user.slide("lam", 0.5, 0.0)
    assert (user.fit.lam, user.control("lam").field.text()) == (0, "0")
    assert marker(user, "path").position == canvas.figure.x.zero_at


def test_lambda_holds_when_the_degree_changes_and_keys_work(user):
    user.enter("lam", "0,25")
    QTest.keyClick(user.control("degree").groove, Qt.Key.Key_Right)
    QTest.keyClick(user.control("degree").field, Qt.Key.Key_Up)
    user.settle()
    assert (user.fit.lam, len(user.fit.design.names)) == (0.25, 11)


def test_axes_hold_still_in_a_drag_and_catch_up_after(user):
    before, seen = user.canvas("fit").box, []
    user.slide("noise", 0.25, 0.03, during=lambda: seen.append(user.canvas("fit").box))
    assert set(seen) == {before}
    assert user.canvas("fit").box.top < before.top


def test_a_zoom_is_kept_until_reset(user):
    canvas = user.canvas("fit")
    whole, at = canvas.box, QPointF(canvas.pixel_of(0.5, 0))
    wheel = QWheelEvent(
        at,
        canvas.mapToGlobal(at),
        QPoint(),
        QPoint(0, 240),
        Qt.NoButton,
        Qt.NoModifier,
        Qt.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(canvas.viewport(), wheel)
    zoomed = canvas.box
    user.enter("degree", 4)
    user.show("table")
    assert user.canvas("fit").box == canvas.box == zoomed != whole
    user.show("explore")
    user.menu("Reset Zoom")
    assert canvas.box == whole


def test_hovering_names_a_row_and_a_term(user):
    for plot, label, words in (("fit", "data", "Row 3\nx: "), ("coefficients", "fitted", "x³\n")):
        canvas, points = user.canvas(plot), user.mark(plot, label)
        QTest.mouseMove(canvas.viewport(), canvas.pixel_of(points.x[2], points.y[2]))
        tip = canvas.findChild(QLabel, "tip")
        assert tip.isVisible()
        assert tip.text().startswith(words)


@pytest.mark.parametrize(
    ("field", "text", "words"),
    [
        ("degree", "99", "0 to 40"),
        ("degree", "-2", "0 to 40"),
        ("lam", "-1", "0 or more"),
        ("lam", "abc", "a number"),
        ("n", "0", "at least 1"),
    ],
)
def test_an_impossible_setting_is_explained_beside_it_and_the_fit_stays(user, field, text, words):
    before = user.settings
    user.enter(field, text)
    assert words in user.section(field).problem.text()
    assert user.settings == user.fit.settings == before
    user.assert_picture_is_current()
    user.enter("noise", 0.1)
    assert not user.section(field).problem.isVisible()


def test_only_the_controls_that_apply_are_shown(user):
    user.choose("basis", "Gaussian RBF")
    user.penalty("elastic-net")
    shown = {
        f for s in user.window.sidebar.sections[1:4] for f, c in s.controls.items() if c.isVisible()
    }
    assert shown == {"basis", "count", "width", "loss", "penalty", "lam", "mix"}
    assert user.window.sidebar.features.aside.text() == "8 terms"
    user.assert_picture_is_current()


def test_buttons_jump_to_the_points_marked_on_the_error_plot(user):
    buttons = user.window.sidebar.choosing.buttons
    cv = user.mark("error", "10-fold CV ± SE")
    user.click(buttons["min"])
    assert marker(user, "error").position == pytest.approx(cv.x[cv.y.argmin()])
    least = user.fit.lam
    user.click(buttons["1se"])
    assert user.control("lam").value == user.fit.lam > least
    user.penalty("none")
    user.click(buttons["min"])
    assert user.settings.features.degree == user.mark("error", "10-fold CV ± SE").y.argmin()


def test_typed_terms_are_checked_as_typed_and_refused_by_name(user):
    editor = user.control("terms")
    QTest.keyClicks(editor.field, "sinn(x)")
    assert "not a function" in editor.hint.text()
    user.enter(editor.field, "log(x - 0.5)")
    assert "log(x - 0.5)” is undefined" in user.section("terms").problem.text()
    assert editor.field.text() == "log(x - 0.5)"
    user.enter(editor.field, "sin(2*pi*x)")
    user.click(editor.ticks["eˣ"])
    assert user.fit.design.names[-2:] == ("sin(2*pi*x)", "exp(x)")
    assert editor.field.text() == ""


def test_best_subset_says_when_it_is_proven(launch):
    user = launch(example("sparse-polynomial"))
    user.penalty("subset")
    user.enter("size", 3)
    assert np.flatnonzero(user.fit.scaled_coefficients).tolist() == [0, 1, 4]
    assert user.window.strip.readings.summary.verdict == "optimal"


def test_a_drag_is_one_step_to_undo(user):
    start = user.settings
    user.slide("lam", 0.2, 0.9)
    dragged = user.settings
    user.click(user.control("seed").another)
    user.menu("Undo")
    assert user.settings == dragged
    user.menu("Undo")
    assert user.settings == start
    user.menu("Redo")
    assert user.fit.settings == dragged
    user.assert_picture_is_current()


def test_stand_ins_for_a_late_layer_do_not_pile_up(user):
    canvas = user.canvas("error")
    waiting = replace(canvas.figure, awaiting=("cv",))
    counts = set()
    for _ in range(3):
        canvas.show_figure(replace(waiting), hold=True)
        counts.add(len(canvas._marks.marks))
    assert len(counts) == 1 and min(counts) > len(waiting.marks)


def test_a_curve_leaves_no_pixel_behind_at_the_edge(launch):
    user = launch(example("sine").changed(penalty="none", degree=1))
    canvas = user.canvas("fit")
    for degree in (2, 1):
        user.enter("degree", degree)
        canvas.viewport().repaint()
    image, area = canvas.grab().toImage(), canvas.plot_area
    beyond = {
        image.pixelColor(area.right() + 1, y).name() for y in range(area.top(), area.bottom())
    }
    assert len(beyond) == 1


def test_moving_a_point_does_not_move_the_controls(user):
    degree, canvas, points = user.control("degree"), user.canvas("fit"), user.mark("fit", "data")
    before, start = degree.mapTo(user.window, QPoint()), canvas.pixel_of(points.x[0], points.y[0])
    user.drag(canvas.viewport(), [start, start + QPoint(0, -20)])
    assert user.settings.data.moved and degree.mapTo(user.window, QPoint()) == before
    user.click(user.window.sidebar.data.untouch)
    assert not user.settings.data.moved


def test_a_point_of_an_old_picture_cannot_be_moved_into_new_data(user):
    blank = example("blank")
    user.document.open(blank)
    user.window.selection.move_point(7, 0.5, 0.5)
    user.settle()
    user.window.selection.move_point(7, 0.5, 0.5)
    assert (user.settings.data.moved, user.settings.data.added) == ((), ())
