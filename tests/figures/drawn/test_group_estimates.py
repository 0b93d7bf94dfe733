"""Each group's estimate, and the differences between groups."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests

from regviz.analysis.group_estimates import comparable
from regviz.export.tables.groups import group_sections
from regviz.export.tables.numbers import figure_rows
from regviz.figures.core.description import Texts
from regviz.figures.layout.tiling import tiled
from regviz.figures.topics import Circumstances, offer_plots
from tests.figures.drawn.plots import Labels, Line, Points, checks, marks, numbers_in, same
from tests.figures.drawn.reference import Model
from tests.figures.drawn.test_curves import LINE, NAMES, grouped_rows
from tests.model.own_data import COLUMNS, ROWS, X, Y, fitted, settings_of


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
        ({"by": "g", "curves": "parallel", "model": "michaelis-menten"}, True),
        ({"by": "g", "curves": "parallel", "model": "broken-line"}, False),
        ({"inputs": ("x", "g")}, False),
        ({"by": "g", "curves": "same"}, False),
        ({"by": "g", "penalty": "ridge"}, False),
    ],
)
def test_it_is_shown_where_the_model_is_about_groups(model, is_shown):
    assert ("group-estimates" in offer_plots(settings_of(**model)).usual["explore"]) == is_shown


def test_it_stays_while_the_power_changes():
    offer = offer_plots(settings_of(by="g", power=0.0), Circumstances(on_power=True))
    assert offer.usual["explore"] == ("fit", "group-estimates", "power")


@checks("group-estimates")
def test_every_axis_has_two_ticks(draw):
    for width in range(14, 40, 2):
        ticks = marks(tiled(draw(LINE, by="g"), width, 20), Texts, "muted")
        assert min(len(axis.texts) for axis in ticks) > 1


def test_filled_gaps_leave_the_slope():
    gaps = COLUMNS | {"x": np.where(np.arange(ROWS) % 11 == 5, np.nan, X)}
    assert next(iter(comparable(fitted(gaps, by="h", fill=True)))) == "slope on x"


def test_interacting_categories_are_compared_within_each_level():
    k = np.array(list("pqr"))[np.arange(ROWS) % 3]
    fit = fitted(COLUMNS | {"k": k}, inputs=("h", "k", "x"), basis="linear", interact=("h:k",))
    within, averaged, *_ = (estimate() for estimate in comparable(fit).values())
    cells = [(k == a) & (COLUMNS["h"] == b) for a in "pqr" for b in ("no", "yes")]
    peer = sm.OLS(Y, np.column_stack([*cells, X - X.mean()])).fit()
    test = peer.t_test(np.eye(7)[1:6:2] - np.eye(7)[:6:2])
    same([e.value for e in within.estimates], peer.params[:6])
    assert within.comparisons[1].pair == "q: yes − no"
    same(
        [(c.value, c.low, c.high, c.p) for c in within.comparisons],
        np.c_[test.effect, test.conf_int(), multipletests(test.pvalue, method="holm")[1]],
    )
    assert "“k”, on which the differences depend" in averaged.remark


def test_tables_name_what_differs_and_give_the_slopes():
    _, slopes, means = group_sections(fitted(by="h"))
    assert "slope on x" in slopes.heading and "mean y" in means.heading
    no, yes = (np.polyfit(X[k::2], Y[k::2], 1)[0] for k in (0, 1))
    same(slopes.rows[1][1], yes - no)
