"""The user's own ranges, scales and words, on every plot."""

from dataclasses import replace

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import Sheet
from regviz.figures.catalog import PLOTS
from regviz.figures.core.description import Box, Image, Line, Points
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AxisStyle, PlotStyle
from regviz.figures.explore.fit_plot import EACH_GROUP
from regviz.figures.styling.drawing import SIDES, drawn, restyled
from regviz.figures.styling.rescaling import scale_name, why_no_other_scale, why_no_range
from regviz.model.settings import Data, Settings
from regviz.workflow.examples import example
from tests.figures.drawn.plots import values

WORKSPACE = Workspace()
SINE = example("sine").changed(degree=4)


def styled(name, settings=SINE, look=None, **style):
    look = restyled(look or Look(), name, PlotStyle(**style))
    return drawn(name, Scene(WORKSPACE.fit(settings), look, WORKSPACE))


def points(figure, side):
    axis = getattr(figure, side)
    own = [getattr(m, side) for m in figure.marks if isinstance(m, Points)]
    return values(axis, np.concatenate([np.empty(0), *own]))


@pytest.mark.parametrize("name", PLOTS)
def test_every_plot_takes_a_range_and_the_other_scale_or_says_why_not(name):
    own, figures = styled(name), []
    for side in SIDES:
        axis = getattr(own, side)
        if why_no_range(own, side):
            continue
        ends = sorted(values(axis, np.linspace(axis.low, axis.high, 5)[[1, 3]]).tolist())
        locked = getattr(styled(name, **{side: AxisStyle(low=ends[0], high=ends[1])}), side)
        assert sorted(values(locked, [locked.low, locked.high])) == pytest.approx(ends)
        other = "log" if scale_name(axis) == "linear" else "linear"
        figure = styled(name, **{side: AxisStyle(scale=other)})
        assert (scale_name(getattr(figure, side)) == other) != bool(why_no_other_scale(own, side))
        if not PLOTS[name].along:
            before, after = points(own, side), points(figure, side)
            np.testing.assert_allclose(after, before, rtol=1e-9, atol=1e-200)
        figures.append(figure)
    if figures:
        assert render(figures, "png", Sheet(dpi=30))[0]


def test_a_line_is_still_right_between_its_points_on_another_scale():
    settings = example("sparse-recovery").changed(p=5, k=3, inputs=("x1", "x2", "x3", "x4", "x5"))
    figure = styled("path", settings, x=AxisStyle(scale="linear"))
    fit = WORKSPACE.fit(settings)
    for line in (m for m in figure.marks if isinstance(m, Line) and m.terms is not None):
        known = ~np.isnan(line.x + line.y)
        exact = fit.path.at(line.x[known]).scaled[np.arange(known.sum()), line.terms[known]]
        np.testing.assert_allclose(
            line.y[known], figure.y.place(exact), atol=0.005 * (figure.y.high - figure.y.low)
        )
    assert figure.x.setting_at(123.0) == pytest.approx(123, abs=figure.x.step)


def test_an_image_keeps_the_value_under_each_place():
    own, other = styled("map"), styled("map", x=AxisStyle(scale="linear"))

    def under(figure, lam):
        image = next(m for m in figure.marks if isinstance(m, Image))
        share = (figure.x.at(lam) - image.box.left) / (image.box.right - image.box.left)
        return image.numbers[[0, -1], int(share * image.numbers.shape[1])]

    lam = 0.75 * next(m for m in other.marks if isinstance(m, Image)).box.right
    np.testing.assert_array_equal(under(other, lam), under(own, lam))


def test_a_curve_is_drawn_across_a_range_wider_than_the_data():
    figure = styled("fit", x=AxisStyle(low=-1.0, high=3.0))
    line = next(mark for mark in figure.marks if mark.label == "fit")
    assert (line.x[0], line.x[-1]) == (-1, 3)


def test_rows_are_found_on_a_rescaled_plot():
    own, other = (styled("residuals", y=AxisStyle(scale=scale)) for scale in (None, "log"))
    found = other.rows_in(Box(-9, 9, other.y.at(0.1), other.y.high))
    assert len(found) and found.tolist() == own.rows_in(Box(-9, 9, 0.1, own.y.high)).tolist()


def test_a_choice_rests_while_the_axis_shows_something_else():
    x = AxisStyle("penalty", 0.1, 10.0, measures="λ")
    assert styled("error", x=x).x.label == "penalty"
    by_degree = replace(SINE, against="basis")
    assert styled("error", by_degree, x=x).x == styled("error", by_degree).x


def test_a_range_that_does_not_suit_is_said_and_not_used():
    figure = styled("error", y=AxisStyle(low=-1.0))
    assert figure.y == styled("error").y and "does not suit" in figure.remark


@pytest.mark.parametrize("name", PLOTS)
def test_the_x_range_that_a_plot_offers_to_lock_is_that_of_its_small_plots(name):
    figure = styled(name)
    shown = {(tile.x.low, tile.x.high) for tile in figure.tiles}
    assert why_no_range(figure, "x") or shown <= {(figure.x.low, figure.x.high)}


def test_a_locked_x_axis_of_each_group_stays_logarithmic():
    x = np.tile(np.geomspace(1, 1000, 10), 3)
    table = as_table({"x": x, "y": np.log(x), "g": [g for g in "abc" for _ in range(10)]})
    settings = Settings(Data(table, "y", by="g")).changed(inputs=("x",))
    look = Look(fit_view=EACH_GROUP, log_x=True)
    figure = styled("fit", settings, look, x=AxisStyle(low=10.0, high=100.0))
    assert [(tile.x.scale, tile.x.low, tile.x.high) for tile in figure.tiles] == [("log", 1, 2)] * 3


def test_a_locked_y_axis_serves_every_small_plot():
    figure = styled("effects", example("statecrime"), y=AxisStyle(low=-5.0, high=40.0))
    assert figure.tiles and (figure.y.low, figure.y.high) == (-5, 40)
