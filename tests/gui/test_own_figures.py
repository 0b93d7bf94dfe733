"""A lecturer's own data, fits by hand, and figures styled on the plot."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import Sheet
from regviz.figures.core.styles import PageSetup
from regviz.gui.dialogs.export_dialog import AnimationDialog, ExportDialog
from regviz.workflow.examples import example


def view_of(user, plot):
    return user.window.pages.board.views[plot]


def tool(user, plot, text):
    view_of(user, plot).title.setFocus()
    buttons = view_of(user, plot).findChildren(QToolButton)
    return next(button for button in buttons if button.text() == text and button.isVisible())


def editor_at_axis(user, plot):
    canvas = user.canvas(plot)
    user.click(canvas.viewport(), QPoint(canvas.plot_area.left() - 12, canvas.height() // 2))
    return user.window.plots.styling.dialog.editor


def test_a_typed_truth_with_its_range_noise_and_outliers(user):
    user.menu("Your own function")
    user.enter("truth", "100*exp(-x")
    assert "never closed" in user.control("truth").hint.text()
    user.enter("truth", "100*exp(-x)")
    user.enter(user.control("low").high, 3)
    user.choose("noise_kind", "Laplace")
    user.enter("outliers", 0.1)
    truth, source = user.mark("fit", "truth"), user.settings.data.source
    np.testing.assert_allclose(truth.y, 100 * np.exp(-truth.x))
    assert (source.high, source.noise_kind, source.outliers) == (3, "laplace", 0.1)
    assert 40 < user.control("noise").scale.high < 55
    user.enter(user.control("low").high, -1)
    assert "below the high end" in user.section("low").problem.text()
    assert user.control("low").high.text() == "3"


def test_a_fit_becomes_the_truth_and_undo_returns_to_the_file(user, csv):
    user.open(csv)
    user.document.edit(by=None, inputs=("time",))
    user.settle()
    before, curve = user.settings, user.mark("fit", "fit")
    user.click(user.control("make_truth"))
    truth = user.mark("fit", "truth")
    inside = np.isfinite(truth.y)
    np.testing.assert_allclose(
        truth.y[inside], np.interp(truth.x, curve.x, curve.y)[inside], atol=1
    )
    assert user.canvas("fit").figure.y.label == before.data.target
    user.show("variance")
    assert not user.canvas("bias-variance").figure.message
    user.menu("Undo")
    assert user.settings == before


def test_the_truth_is_hidden_and_revealed(user):
    for hidden in (True, False):
        user.click(user.control("hide_truth"))
        inks = {m.ink for name in ("fit", "error") for m in user.canvas(name).figure.marks}
        assert bool(inks & {"truth", "test"}) != hidden
        readings = {r.name: r.value for r in user.scheduler.frame.summary.readings}
        assert (readings["test MSE"] == "hidden") == hidden


def test_raising_the_noise_keeps_every_point_in_view(user):
    canvas, heights = user.canvas("fit"), []

    def check():
        points = user.mark("fit", "data")
        assert canvas.box.contains(points.x, points.y).all()
        heights.append(canvas.box.top - canvas.box.bottom)

    user.slide("noise", 0.25, 0.99, during=check)
    assert heights == sorted(heights) and heights[-1] > heights[0]


def test_a_line_and_a_stem_are_dragged_by_hand(launch):
    user = launch(example("sine").changed(penalty="none", degree=1))
    settings = user.settings
    user.click(tool(user, "fit", "By hand"))
    canvas = user.canvas("fit")

    def hand(plot):
        return next(m for m in user.canvas(plot).figure.marks if m.label.startswith("by hand"))

    user.drag(canvas.viewport(), [canvas.pixel_of(0.75, y) for y in (0.1, -0.2, -0.5)])
    assert np.interp(0.75, hand("fit").x, hand("fit").y) == pytest.approx(-0.5, abs=0.03)
    stems = user.canvas("coefficients")
    user.drag(stems.viewport(), [stems.pixel_of(1.1, y) for y in (0.0, 0.4, 0.8)])
    assert hand("coefficients").y[0] == pytest.approx(0.8, abs=0.03)
    assert hand("fit").y[-1] > hand("fit").y[0] and user.settings == settings
    user.click(tool(user, "fit", "By hand"))
    assert user.document.look.guess is None


def test_an_axis_is_typed_locked_and_rescaled_on_the_plot(user):
    canvas, fields = user.canvas("error"), editor_at_axis(user, "error").axes["y"]
    user.enter(fields.low, 0.01)
    assert canvas.box.bottom == -2 and fields.lock.isChecked()
    user.enter(fields.high, 0.001)
    assert "below its high end" in fields.parent().problem.text()
    user.enter(fields.high, 2)
    user.click(fields.log)
    assert canvas.axes[1].scale == "linear" and canvas.box[2:] == (0.01, 2)
    user.slide("n", 0.3, 0.5)
    assert canvas.box[2:] == (0.01, 2)
    user.click(fields.lock)
    assert canvas.box.top < 1.9
    user.assert_picture_is_current()


def test_the_log_boxes_of_the_fit_plot_agree(launch):
    user = launch(example("engel"))
    user.click(editor_at_axis(user, "fit").axes["y"].log)
    assert user.window.plots.axes_bars[view_of(user, "fit")].checks["log_y"].isChecked()
    assert user.canvas("fit").axes[1].scale == "log"


def test_styles_and_the_page_are_saved_in_the_project(user, launch, tmp_path):
    view = view_of(user, "fit")
    view.chosen.emit()
    next(one for one in view.menu.actions() if one.text() == "Title and Axes…").trigger()
    editor = user.window.plots.styling.dialog.editor
    QTest.keyClicks(editor.texts["title"], "<b>Mine")
    QTest.keyClicks(editor.axes["x"].label, "time (s)")
    QTest.keyClicks(editor.texts["caption"], "A <i>caption")
    user.click(editor.checks["legend"])
    user.click(editor.checks["grid"])
    QTest.keyClick(editor.window(), Qt.Key.Key_Escape)
    user.menu("Export Figures")
    dialog = user.window.findChild(ExportDialog)
    user.choose(dialog.preset, "Journal column")
    dialog.reject()
    assert user.window.isWindowModified()
    user.menu("Save Project")
    user.pick_file(tmp_path / "mine.regviz")
    assert not user.window.isWindowModified()
    other = launch()
    other.open(tmp_path / "mine.regviz")
    figure = other.canvas("fit").figure
    assert (view_of(other, "fit").title.text(), figure.x.label) == ("<b>Mine", "time (s)")
    assert figure.explanation == "A <i>caption" and not (figure.legend or figure.y.gridded)
    assert other.document.look.page.width_mm == 85 and not other.window.isWindowModified()


def test_the_animation_dialog_checks_its_range(user):
    user.menu("Export a Degree Sweep")
    dialog = user.window.findChild(AnimationDialog)
    QTest.keyClicks(dialog.first, "2.5")
    user.settle()
    assert "whole number" in dialog.problem.text() and not dialog.save.isEnabled()
    dialog.first.clear()
    QTest.keyClicks(dialog.last, "4")
    user.settle()
    assert dialog.summary.text().startswith("5 frames") and dialog.save.isEnabled()


def test_raising_the_noise_keeps_the_errors_in_view(user):
    user.menu("Your own function")
    canvas = user.canvas("error")

    def check():
        assert user.mark("error", "train").y.min() < canvas.box.top

    user.slide("noise", 0.1, 0.95, during=check)


@pytest.mark.parametrize(
    ("button", "plot", "hint"),
    [
        ("By hand", "fit", "drag to pull"),
        ("By hand", "coefficients", "drag a stem"),
        ("Edit points", "fit", "click adds"),
    ],
)
def test_hints_for_the_mouse_are_on_the_screen_and_not_in_exports(launch, button, plot, hint):
    user = launch(example("sine").changed(penalty="none", degree=1))
    user.click(tool(user, "fit", button))
    assert hint in view_of(user, plot).legend.accessibleDescription()
    drawing, _ = render([user.canvas(plot).figure], "svg", Sheet.of(PageSetup()))
    assert user.canvas(plot).figure.title.encode() in drawing and hint.encode() not in drawing
