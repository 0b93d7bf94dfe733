"""The short cuts of painting give the picture that the plain way gives."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEasingCurve, QObject, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Box, Line, Points
from regviz.figures.core.theme import LIGHT
from regviz.figures.layout.shapes import Surface
from regviz.figures.styling.framing import held
from regviz.gui.views.figure_view import Glide
from regviz.gui.views.painting import paint_marks, screen_of
from regviz.workflow.examples import example

SURFACE = Surface(Box(0, 200, 100, 0), 200, 100, LIGHT)
LASSO = example("sine").changed(n=100, degree=9, penalty="lasso", lam=0.03)


def pixels_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4).astype(int)


def paint(painter, mark):
    screen = screen_of(painter.font(), painter.device().devicePixelRatioF())
    paint_marks(painter, [mark], SURFACE, screen)


def ink_of(draw, ratio):
    image = QImage(int(200 * ratio), int(100 * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        draw(painter)
    return pixels_of(image)[..., 3] / 255


@pytest.mark.parametrize(
    "width, ratio", [(1.8, 1), (2.0, 1), (2.4, 1), (1.0, 1.5), (1.8, 1.25), (1.0, 2), (2.4, 2)]
)
def test_a_line_has_the_weight_and_place_of_a_plain_stroke(qapp, width, ratio):
    x = np.linspace(10, 190, 40)
    y = 50 + 35 * np.sin(x / 25)

    def stroke(painter):
        path = QPainterPath()
        path.addPolygon(list(map(QPointF, x, y)))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.strokePath(path, QPen(QColor("black"), width, c=Qt.PenCapStyle.FlatCap))

    plain = ink_of(stroke, ratio)
    quick = ink_of(lambda painter: paint(painter, Line(x, y, width, ink="fit")), ratio)
    assert quick.sum() == pytest.approx(plain.sum(), rel=0.15)
    assert np.abs(quick - plain).sum() < 0.25 * plain.sum()


@pytest.mark.parametrize("ratio", [1, 1.25, 2])
def test_a_few_points_are_drawn_as_many_are(qapp, ratio):
    x, y = np.array([20.3, 77.9, 1e30, 150.5]), np.array([30.7, 50.0, 5, np.nan])
    few, many = (
        Points(*(np.append(v, [np.nan] * n) for v in (x, y)), 7.0, ink="fit") for n in (0, 50)
    )
    one = ink_of(lambda painter: paint(painter, few), ratio)
    other = ink_of(lambda painter: paint(painter, many), ratio)
    assert one.any() and np.array_equal(one, other)


def assert_screen_is_whole(user):
    """Compare what the partial paints have left on the screen with a paint of everything."""
    window = user.window
    for name in ("fit", "path", "coefficients", "error"):
        canvas = user.canvas(name)
        user.qtbot.waitUntil(lambda c=canvas: c.up_to_date and not c.glide.is_moving)
        user.qtbot.wait(30)
        corner = canvas.mapTo(window, canvas.rect().topLeft()).toTuple()
        shown = window.screen().grabWindow(window.winId(), *corner, *canvas.size().toTuple())
        difference = pixels_of(shown.toImage()) - pixels_of(canvas.grab().toImage())
        # Qt rounds the edge of a line a little differently in a cached picture.
        off = np.abs(difference).max(axis=2)
        assert off.max() < 40 and np.count_nonzero(off > 2) < 30, name


@pytest.mark.parametrize("penalty", ["lasso", "ridge"])
def test_a_drag_of_lambda_leaves_nothing_behind(launch, penalty):
    user = launch(LASSO.changed(penalty=penalty))
    user.slide("lam", 0.15, 0.8, during=lambda: assert_screen_is_whole(user))


def test_a_drag_of_the_noise_leaves_no_old_ticks(launch):
    user = launch(LASSO)
    user.slide("noise", 0.27, 0.4, during=lambda: assert_screen_is_whole(user))


def test_a_glide_to_a_tiny_range_never_passes_an_empty_one(qapp):
    glide, tiny = Glide(owner := QObject()), Box(0, 1, -1e-22, 1e-22)
    glide.leave(Box(0, 1, -1, 1), tiny, across=False)
    glide.setEasingCurve(QEasingCurve(QEasingCurve.Type.OutQuint))
    glide.setDuration(10**6)
    glide.setCurrentTime(10**6 - 1)
    assert glide.is_moving and glide.currentValue() == 1
    assert glide.towards(tiny) == tiny
    glide.stop()
    owner.deleteLater()


def test_an_axis_holds_its_range_while_its_knee_only_drifts():
    shown = Axis("β", -2, 2, "asinh", knee=1.5)
    near, far = (replace(shown, low=-3, high=3, knee=knee) for knee in (1.52, 15))
    assert held(near, shown) == replace(shown, knee=1.52)
    assert held(far, shown) == far
