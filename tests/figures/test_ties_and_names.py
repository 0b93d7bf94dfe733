"""Rows with equal inputs, and the names of curves that lie close together."""

import numpy as np
from scipy.special import expit

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.catalog import describe
from regviz.figures.core.description import Labels
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Settings
from tests.figures.drawn.plots import Points, mark


def draw(name, columns, **changes):
    workspace = Workspace()
    settings = Settings(Data(as_table(columns), "y")).changed(inputs=("x",), **changes)
    return describe(name, Scene(workspace.fit(settings), Look(), workspace))


def doses(repeats, trials):
    x = np.repeat([1.0, 2.0, 3.0, 4.0], repeats)
    y = np.random.default_rng(0).binomial(trials, expit(x - 3))
    return {"x": x, "y": y, "n": np.full(len(x), trials)}


def test_folds_do_not_split_equal_inputs_into_bins():
    columns = doses([40, 520, 120, 120], 1)
    points = mark(draw("calibration", columns, loss="logistic"), Points)
    assert len(points.x) <= 4 and np.diff(points.x).min() > 0.05


def test_shares_are_spread_only_where_many_rows_have_one_dose():
    for repeats, places in ((24, 96), (2, 4)):
        points = mark(draw("fit", doses(repeats, 20), loss="logistic", trials="n"), Points)
        assert len(np.unique(points.x)) == places


def test_the_table_names_ratios_as_well_as_log_odds():
    figure = draw("table", doses(2, 20), loss="logistic", trials="n")
    assert figure.remark.startswith("odds ratios and log odds of")


def test_a_narrow_fan_is_named_from_outside():
    x = np.linspace(0, 1, 200)
    noise = np.random.default_rng(0).standard_normal(200)

    def sides(y):
        figure = draw("fit", {"x": x, "y": y}, loss="quantile", fan=True)
        return {m.texts[0]: m.side for m in figure.marks if isinstance(m, Labels)}

    assert sides(100 * x + noise) == {"10%": "below", "90%": "above"}
    assert len(sides(x + noise)) == 5
