"""Pointing at a term lights it everywhere, and the surface turns, by mouse and by keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regviz.figures.core.description import Labels, Line, Points
from regviz.project.format import Project, load_project, save_project
from regviz.workflow.examples import example

PLOTS = ("fit", "coefficients", "path")


@pytest.fixture
def user(launch):
    return launch(example("sine").changed(degree=5, penalty="ridge", lam=0.01))


def head(user, term):
    marks = user.canvas("coefficients").drawn.marks
    mark = next(
        m for m in marks if isinstance(m, Points) and m.terms is not None and term in m.terms
    )
    at = list(mark.terms).index(term)
    return mark.x[at], mark.y[at]


def point_at(user, x, y):
    canvas = user.canvas("coefficients")
    QTest.mouseMove(canvas.viewport(), canvas.pixel_of(x, y))


def words(canvas):
    return [text.strip() for mark in canvas.lit if isinstance(mark, Labels) for text in mark.texts]


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_pointing_at_a_row_of_the_sorted_table_lights_its_term(user, penalty):
    user.penalty(penalty)
    user.window.pages.arrange(("table", "fit"))
    user.settle()
    grid = user.window.pages.views[0].grid
    grid.horizontalHeader().setSortIndicator(1, Qt.SortOrder.DescendingOrder)
    labels = [grid.cells.fields[0].text(grid.cells.row_at(at)) for at in range(grid.cells.rows)]
    for label, lit in (("x³", ["x³ alone"]), ("(intercept)", []), ("x", ["x alone"])):
        cell = grid.visualRect(grid.cells.index(labels.index(label), 0))
        QTest.mouseMove(grid.viewport(), cell.center())
        assert words(user.canvas("fit")) == lit
    QApplication.sendEvent(grid.viewport(), QEvent(QEvent.Type.Leave))
    assert not user.canvas("fit").lit


def test_pointing_at_a_stem_lights_its_term_at_once_and_changes_nothing(user):
    frame, look = user.scheduler.frame, user.document.look
    before = [user.canvas(name).grab().toImage() for name in PLOTS]
    x, y = head(user, 2)
    point_at(user, x, y / 2)
    assert (words(user.canvas("fit")), words(user.canvas("path"))) == (["x³ alone"], ["x³"])
    path = user.canvas("path")
    own = [
        m.y[m.terms == 2] for m in path.drawn.marks if isinstance(m, Line) and m.terms is not None
    ]
    bold = [mark.y for mark in path.lit if isinstance(mark, Line)]
    np.testing.assert_array_equal(np.concatenate(bold), np.concatenate(own))
    assert all(user.canvas(n).grab().toImage() != old for n, old in zip(PLOTS, before, strict=True))
    user.settle()
    assert user.scheduler.frame is frame and user.document.look is look
    assert not user.document.can_undo
    QApplication.sendEvent(user.canvas("coefficients"), QEvent(QEvent.Type.Leave))
    assert [user.canvas(name).grab().toImage() for name in PLOTS] == before


def test_the_keyboard_points_at_one_term_after_another(user):
    canvas, seen = user.canvas("coefficients"), set()
    canvas.setFocus()
    for _ in range(5):
        QTest.keyClick(canvas, Qt.Key.Key_PageDown)
        seen.update(words(user.canvas("fit")))
    assert seen == {f"x{power} alone" for power in ("", "²", "³", "⁴", "⁵")}
    canvas.clearFocus()
    assert not any(user.canvas(name).lit for name in PLOTS)


def test_the_light_follows_the_fit_and_ends_with_its_terms(user):
    point_at(user, *head(user, 4))
    old = next(mark for mark in user.canvas("fit").lit if isinstance(mark, Line))
    user.enter("lam", 1000)
    new = next(mark for mark in user.canvas("fit").lit if isinstance(mark, Line))
    assert np.ptp(new.y) < np.ptp(old.y) / 2
    user.enter("degree", 2)
    assert not any(user.canvas(name).lit for name in PLOTS)


def test_the_ring_may_rest_on_a_stem_while_terms_are_added(launch):
    user = launch(example("sparse-recovery").changed(inputs=tuple(f"x{j}" for j in range(1, 13))))
    user.window.pages.arrange(("coefficients", "fit"))
    user.settle()
    QTest.keyClick(user.canvas("coefficients"), Qt.Key.Key_PageUp)
    assert user.canvas("fit").lit
    user.document.edit(inputs=("x1", "x2"))
    user.settle()
    user.document.undo()
    user.settle()
    user.assert_picture_is_current()


def test_the_surface_turns_under_the_pointer_and_the_arrow_keys(launch, tmp_path):
    user = launch(example("interaction"))
    user.window.pages.arrange(("surface-3d", "coefficients"))
    user.settle()
    canvas, stems = user.canvas("surface-3d"), user.canvas("coefficients").figure
    start = canvas.plot_area.center()
    user.drag(canvas.viewport(), [start, start + QPoint(20, 0), start + QPoint(40, 30)])
    assert user.document.look.angle == (15.0, 37.0)
    QTest.keyClick(canvas, Qt.Key.Key_Left)
    QTest.keyClick(canvas, Qt.Key.Key_Up)
    user.settle()
    assert user.document.look.angle == (20.0, 32.0) and not user.document.can_undo
    assert user.canvas("coefficients").figure is stems
    user.assert_picture_is_current()
    save_project(Project(user.settings, user.document.look), tmp_path / "turned.regviz")
    assert load_project(tmp_path / "turned.regviz").look.angle == (20.0, 32.0)
