"""Touching the data, and the Diagnose and Compare pages."""

import numpy as np
import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QContextMenuEvent, QImage
from PySide6.QtWidgets import QApplication

from regviz.figures.core.description import Box, Heading
from regviz.figures.core.theme import DARK, LIGHT
from regviz.figures.topics import TOPICS
from regviz.gui.panels.trays.held_inputs import HeldInputs
from regviz.gui.panels.trays.pins import PinBar
from regviz.workflow.edits import edited
from regviz.workflow.examples import example


def test_the_curve_follows_a_dragged_point_and_one_undo_puts_it_back(user):
    before, canvas, points = user.settings, user.canvas("fit"), user.mark("fit", "data")
    path = [(points.x[0], points.y[0]), (0.4, -0.5), (0.3, -0.8), (0.25, -1)]
    errors = []
    user.drag(
        canvas.viewport(),
        [canvas.pixel_of(*at) for at in path],
        during=lambda: errors.append(user.fit.train_error),
    )
    assert len(set(errors)) == 3
    assert user.mark("fit", "data").y[0] == pytest.approx(-1, abs=0.03)
    assert "moved 1 point" in user.notes
    user.menu("Undo")
    assert user.settings == before


def test_points_are_added_to_a_blank_canvas_and_deleted(user):
    user.menu("Blank canvas")
    user.enter("degree", 1)
    canvas = user.canvas("fit")
    assert "add points" in user.canvas("coefficients").figure.message
    for at in ((0.2, -0.5), (0.8, 0.5), (0.5, 0.9)):
        user.click(canvas.viewport(), canvas.pixel_of(*at))
    assert user.fit.train_error > 0.1
    at = canvas.pixel_of(0.5, 0.9)
    QApplication.sendEvent(
        canvas.parent(), QContextMenuEvent(QContextMenuEvent.Mouse, at, canvas.mapToGlobal(at))
    )
    user.settle()
    assert user.fit.sample.train_count == 2
    assert user.fit.original[1] == pytest.approx(1 / 0.6, rel=0.05)


def test_selecting_a_stem_highlights_its_term_everywhere(user):
    user.document.set_look(overlay="terms", by_size=True)
    user.settle()
    canvas, stems = user.canvas("coefficients"), user.mark("coefficients", "fitted")
    assert (np.diff(np.abs(stems.y)[np.argsort(stems.x)]) <= 0).all()
    user.click(canvas.viewport(), canvas.pixel_of(stems.x[2], stems.y[2]))
    assert user.document.look.term == "x^3"
    for plot in ("fit", "coefficients", "path"):
        assert any(mark.ink == "selected" for mark in user.canvas(plot).figure.marks)


def test_clicking_a_residual_finds_its_row(user):
    user.show("residuals")
    canvas, points = user.canvas("qq"), user.mark("qq", "data")
    user.click(canvas.viewport(), canvas.pixel_of(points.x[-1], points.y[-1]))
    assert user.document.look.selection.rows.tolist() == [points.rows[-1]]
    canvas, ring, data = (
        user.canvas("residuals"),
        user.mark("residuals", "selected"),
        user.mark("residuals", "data"),
    )
    top = data.y.argmax()
    assert data.rows[top] == points.rows[-1]
    assert canvas.pixel_of(ring.x[0], ring.y[0]) == canvas.pixel_of(data.x[top], data.y[top])


def test_holding_another_input_shifts_the_profile(launch):
    user = launch(
        example("sparse-recovery").changed(p=3, k=3, inputs=("x1", "x2", "x3"), penalty="none")
    )
    user.show("inputs")
    slider = user.window.findChild(HeldInputs).controls["x2"]
    before, held = user.mark("profile", "fit").y, slider.value
    user.enter(slider.field, 1.5)
    np.testing.assert_allclose(
        user.mark("profile", "fit").y - before, (1.5 - held) * user.fit.original[2]
    )


def test_lasso_beside_ridge_each_with_its_test_error(launch):
    user = launch(example("sparse-recovery"))
    user.show("pinned")
    lasso, bar = user.fit, user.window.findChild(PinBar)
    user.click(bar.pin)
    user.penalty("ridge")
    titles = [
        mark.lines for mark in user.canvas("compare").figure.marks if isinstance(mark, Heading)
    ]
    assert [(name, error.partition(",")[0]) for name, error, _ in titles] == [
        ("Lasso, λ = 160", f"test MSE {lasso.test_error:.3g}"),
        (f"Ridge, λ = {user.fit.lam:.3g}", f"test MSE {user.fit.test_error:.3g}"),
    ]
    user.click(bar.chips[0])
    assert not user.settings.pins


def test_dragging_on_the_map_moves_both_sliders(user):
    user.show("map")
    canvas = user.canvas("map")
    user.drag(canvas.viewport(), [canvas.pixel_of(0, 20), canvas.pixel_of(-2, 14)])
    assert user.control("degree").value == 14
    assert user.control("lam").value == pytest.approx(0.01, rel=0.1)


@pytest.mark.usefixtures("partial_results", "few_refits")
def test_every_page_shows_the_current_fit(user):
    user.penalty("lasso")
    for topic in TOPICS:
        user.show(topic)
        user.assert_picture_is_current()


def test_a_square_plot_settles_when_its_ticks_and_its_width_depend_on_each_other(user, qtbot):
    user.show("geometry")
    canvas = user.canvas("geometry")
    with qtbot.captureExceptions() as faults:
        for half in np.geomspace(1e-5, 1e-3, 1500).tolist():
            canvas.set_zoom(Box(-half, half, -half / 9, half / 9))
    assert not faults


def test_an_axis_line_is_painted_again_when_only_it_was_covered(user):
    canvas = user.canvas("fit")
    area = canvas.plot_area
    for line in (QRect(area.left() - 1, 40, 1, 9), QRect(140, area.bottom() + 1, 9, 1)):
        assert canvas.viewport().grab(line).toImage().pixelColor(0, 0).name() == LIGHT.muted


@pytest.mark.parametrize("ratio", [1, 1.25, 1.5, 2])
def test_painting_only_the_marks_spares_the_axes_on_a_scaled_screen(user, ratio):
    canvas = user.canvas("error")
    viewport, area = canvas.viewport(), canvas._marks.area
    picture = QImage(viewport.size() * ratio, QImage.Format.Format_RGB32)
    picture.setDevicePixelRatio(ratio)
    for _ in range(2):
        viewport.render(picture)
    whole = picture.copy()
    viewport.render(picture, area.topLeft(), area)
    assert picture == whole


@pytest.mark.parametrize(("ratio", "opaque"), [(2.0, True), (1.25, False)])
def test_the_card_is_painted_behind_a_plot_whose_edges_lie_between_pixels(user, ratio, opaque):
    viewport = user.canvas("fit").viewport()
    viewport.devicePixelRatioF = lambda: ratio
    viewport.grab()
    assert viewport.testAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent) == opaque


def test_a_held_axis_keeps_the_fitted_coefficients_in_view(launch):
    user = launch(edited(example("sparse-recovery"), {"p": 8, "lam": 1e4}))
    user.show("coefficients")
    canvas = user.canvas("spread")
    user.document.set_dragging(True)
    user.document.edit(lam=0.01)
    user.settle()
    heights = user.mark("spread", "fitted").y
    assert heights.any()
    assert canvas.box.bottom < heights.min() < heights.max() < canvas.box.top


def test_a_hidden_page_takes_the_new_theme_when_it_is_shown(user):
    user.show("residuals")
    user.show("explore")
    user.window.appearance.set_scheme("dark")
    for topic in ("explore", "residuals", "rank"):
        user.show(topic)
        for view in user.window.pages.views:
            assert view.canvas.grab().toImage().pixelColor(2, 2).name() == DARK.paper, view.name
