"""Every plot that draws curves, with each of the features that change what a curve is."""

from dataclasses import replace

import numpy as np
import pytest

from regviz.analysis.resampling import refits
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.export.tables.numbers import figure_rows
from regviz.features.bases.catalog import BASES
from regviz.features.spec import Features
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.explore.fit_plot import views
from regviz.figures.layout.tiling import tiled
from regviz.model.settings import Data, RowSet, Settings

CURVES = (
    *("effects", "profile", "surface", "fan", "bias-variance", "null-curve", "likelihood"),
    *("prior-draws", "posterior", "descent-fit"),
)
MODELS = {
    "groups": {"by": "g", "penalty": "ridge", "lam": 1.0},
    "one curve": {"by": "g", "curves": "same", "power": 0.0},
    "a group with only test rows": {"by": "g", "order": "x", "test_last": 0.2},
    "pooling": {"by": "g", "penalty": "pooling", "lam": 1.0, "adjust": ("z", "c"), "power": 0.5},
    "many groups": {"by": "k", "basis": "poly", "degree": 4},
    "no input but the groups": {"by": "g", "inputs": ()},
    "no intercept": {"by": "g", "intercept": False, "inputs": ("x", "z", "c")},
    "formulas": {
        "target": "log(y)",
        "inputs": ("log(x)",),
        "where": "z > 0",
        "penalty": "lasso",
        "lam": 0.1,
    },
}
LOOKS = (
    Look(overlay="bands", selection=RowSet(np.array([0, 1, 2]))),
    Look(overlay="terms", log_x=True, log_y=True, forecast=("x", 50.0), group="b", editing=True),
)


def settings_with(changes):
    rng, row = np.random.default_rng(0), np.arange(40)
    groups = [None, *("late" if k == 39 else "abc"[k % 3] for k in row[1:])]
    columns = {"x": 1.0 + row, "z": rng.normal(size=40), "k": row % 10, "g": groups}
    columns |= {"c": ["pq"[k % 2] for k in row], "y": rng.uniform(0.5, 9, 40)}
    plain = Settings(
        Data(as_table(columns), "y", excluded=RowSet(np.array([0, 5]))), Features(("x",))
    )
    return plain.changed(**changes, pins=(plain, plain.changed(by="c", power=0.0)))


@pytest.mark.parametrize("model", MODELS)
def test_each_is_drawn_or_says_why_not(model, monkeypatch):
    monkeypatch.setattr(refits, "REPEATS", refits.FEWEST_FOR_INTERVALS)
    workspace = Workspace()
    fit = workspace.fit(settings_with(MODELS[model]))
    for look in LOOKS:
        asked = [("fit", replace(look, fit_view=view)) for view, _ in views(fit)]
        for name, own in (*asked, *((name, look) for name in CURVES)):
            figure = describe(name, Scene(fit, own, workspace))
            assert not (figure.message and name in ("fit", "effects", "profile")), figure.message
            if not figure.message:
                assert np.isfinite(figure.box).all() and len(list(figure_rows(figure))) > 2, name
                assert tiled(figure, 40, 20).marks and tiled(figure, 1, 1).marks, name


@pytest.mark.parametrize("basis", BASES)
def test_an_excluded_row_with_a_missing_input_is_not_drawn_and_breaks_nothing(basis):
    x, z, y = np.random.default_rng(0).random((3, 40))
    x[3] = np.nan
    data = Data(as_table({"x": x, "z": z, "y": y}), "y", excluded=RowSet(np.array([3, 5])))
    workspace, settings = Workspace(), Settings(data).changed(inputs=("x",), adjust=("z",))
    fit = workspace.fit(settings.changed(basis=basis, count=2))
    figure = describe("fit", Scene(fit, Look(), workspace))
    (crosses,) = (mark for mark in figure.marks if mark.label == "excluded")
    assert crosses.x[np.isfinite(crosses.x + crosses.y)].tolist() == [x[5]]
