"""Each group's estimate, and the differences between groups."""

import numpy as np
import pytest
import statsmodels.api as sm

from regviz.export.tables.numbers import figure_rows
from regviz.figures.core.description import Texts
from regviz.figures.layout.tiling import tiled
from regviz.figures.topics import offer_plots
from tests.figures.drawn.plots import Labels, Line, Points, checks, marks, numbers_in, same
from tests.figures.drawn.reference import Model
from tests.figures.drawn.test_curves import LINE, NAMES, grouped_rows
from tests.model.own_data import settings_of


@checks("group-estimates")
def test_slopes_and_their_differences_stand_where_the_ticks_say(draw):
    train = LINE.train
    D = np.equal.outer(train["g"], NAMES)
    peer = sm.OLS(train["y"], np.c_[D * train["x"][:, None], D]).fit()
    a, b, c = np.eye(6)[:3]
    test = peer.t_test(np.array([a, b, c, b - a, c - a, c - b]))
    expected, figure = np.c_[test.effect, test.conf_int()], draw(LINE, by="g")
    _, *rows = figure_rows(figure)
    assert [row[1] for row in rows[2:4]] == ["g002", "g001 − g000"]
    same([row[2:5] for row in rows], expected)
    picture = tiled(figure, 40, 20)
    heads = np.concatenate([mark.x for mark in marks(picture, Points)])
    bars = np.concatenate([mark.x for mark in marks(picture, Line, width=2.0)]).reshape(-1, 3)
    assert marks(picture, Points)[-1].describe(2).startswith("g002 − g001\n")
    ticks = marks(picture, Texts, "muted")
    for part, axis in zip((slice(3), slice(3, 6)), ticks, strict=True):
        scale = np.polyfit(axis.x, numbers_in(" ".join(axis.texts)), 1)
        same(np.polyval(scale, np.c_[heads, bars[:, :2]][part]), expected[part])


@checks("group-estimates")
def test_many_groups_are_sorted_and_named_where_there_is_room(draw):
    figure = draw(Model(grouped_rows(400, 60), ("x",)), by="g")
    slopes = [row[2] for row in figure_rows(figure)][1:]
    assert len(slopes) == 60 and slopes == sorted(slopes, reverse=True)
    names = marks(tiled(figure, 30, 15), Labels)[0]
    assert len(names.texts) > 5 and 15 * -np.diff(names.y).max() > 1


@pytest.mark.parametrize(
    ("model", "is_shown"),
    [
        ({"by": "g"}, True),
        ({"inputs": ("g", "h")}, True),
        ({"inputs": ("x", "g")}, False),
        ({"by": "g", "curves": "same"}, False),
        ({"by": "g", "penalty": "ridge"}, False),
    ],
)
def test_it_is_shown_where_the_model_is_about_groups(model, is_shown):
    assert ("group-estimates" in offer_plots(settings_of(**model)).usual["explore"]) == is_shown
