"""A page offers only plots that can be drawn."""

import pytest

from regviz.analysis.workspace import Workspace
from regviz.features.spec import Parameter
from regviz.figures.core.scene import Look, Scene
from regviz.figures.styling.drawing import drawn
from regviz.figures.topics import TOPICS, offer_plots
from regviz.workflow.edits import edited
from regviz.workflow.examples import example, first_look


@pytest.mark.parametrize("penalty", ["none", "ridge", "lasso", "elastic-net", "smooth", "subset"])
def test_each_page_of_theory_is_full_or_hidden(penalty):
    basis = "spline" if penalty == "smooth" else "poly"
    settings = edited(first_look("sine"), {"penalty": penalty, "basis": basis})
    workspace = Workspace()
    scene = Scene(workspace.fit(settings), Look(), workspace)
    for key, plots in offer_plots(settings).usual.items():
        if plots and TOPICS[key].page == "Theory":
            assert len(plots) > 1 and not any(drawn(name, scene).message for name in plots), key


def test_a_typed_curve_shows_its_residuals_and_no_error_by_degree():
    curve = {"basis": "poly", "degree": 0, "terms": ("exp(-k*x)",), "parameters": (Parameter("k"),)}
    plots = offer_plots(example("sine").changed(penalty="none", **curve)).usual["explore"]
    assert "residuals" in plots and "error" not in plots
