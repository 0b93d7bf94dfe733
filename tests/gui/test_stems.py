"""The stems' axis in drags, and stems on their side under the pointer."""

import numpy as np

from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings
from regviz.workflow.examples import example
from tests.figures.drawn.outputs import open_canvas
from tests.figures.drawn.test_stems import CARS, CURVE, SPARSE, draw


def fill(user):
    heads = user.mark("coefficients", "fitted")
    return np.abs(heads.y).max() / user.canvas("coefficients").axes[1].high


def test_the_axis_follows_a_drag_of_the_degree(launch):
    user = launch(example("sine").changed(penalty="none", degree=3))
    fills = [fill(user)]
    user.slide("degree", 0.13, 0.8, during=lambda: fills.append(fill(user)))
    assert fills[0] + 0.1 < fills[-1] and max(fills) < 1
    assert user.canvas("coefficients").axes[1].high > 5
    user.assert_picture_is_current()


def test_stems_shrink_through_a_drag_and_fill_the_plot_again_at_rest(launch):
    user, fills = launch(example("sine").changed(penalty="ridge", degree=9, lam=0.01)), []
    user.slide("lam", 0.5, 1.0, during=lambda: fills.append(fill(user)))
    assert fills[-1] < 0.2 and fill(user) > 1 / 3


def test_a_new_range_is_reached_in_steps(qtbot):
    canvas = open_canvas()
    qtbot.addWidget(canvas)
    calm, wild = (draw(CARS, CURVE | {"degree": degree})[0] for degree in (3, 20))
    canvas.show_figure(calm, hold=False)
    assert canvas.box.top == calm.y.high
    canvas.show_figure(wild, hold=False)
    assert calm.y.high < canvas.box.top < (calm.y.high + wild.y.high) / 2
    qtbot.waitUntil(lambda: canvas.box.top == wild.y.high)


def test_a_click_on_a_stem_on_its_side_selects_its_term(launch):
    user = launch(Settings(Data(as_table(CARS), "y")).changed(**SPARSE))
    user.show("basis")
    canvas = user.canvas("coefficients")
    heads = next(mark for mark in canvas.drawn.marks if mark.label == "fitted")
    user.click(canvas.viewport(), canvas.pixel_of(heads.x[1] / 2, heads.y[1]))
    assert user.document.look.term == user.fit.design.names[heads.terms[1]]
    ring = next(mark for mark in canvas.drawn.marks if mark.ink == "selected")
    assert canvas.pixel_of(ring.x[0], ring.y[0]) == canvas.pixel_of(heads.x[1], heads.y[1])
