"""Every coefficient that is shown says which form it is in."""

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.parts.summary import summarize
from regviz.workflow.examples import example


def scene(original=False, **model):
    workspace = Workspace()
    settings = example("engel").changed(**{"degree": 6, "penalty": "lasso", "lam": 1e2} | model)
    return Scene(workspace.fit(settings), Look(original_units=original), workspace)


@pytest.mark.parametrize("original", [False, True])
def test_every_axis_of_coefficients_names_their_form(original):
    shown = scene(original)
    figures = [describe(name, shown) for name in PLOTS if name not in ("map", "learning")]
    labels = [a.label for figure in figures for a in (figure.x, figure.y) if "β" in a.label[:1]]
    assert len(labels) >= 9
    assert all(label.endswith(("(standardised)", "(original units)")) for label in labels)


@pytest.mark.parametrize("penalty", ["none", "lasso"])
def test_the_table_holds_the_numbers_that_are_plotted_beside_it(penalty):
    shown = scene(penalty=penalty)
    plot, table = describe("spread", shown), describe("table", shown)
    points = next(mark for mark in plot.marks if mark.label == "fitted")
    assert table.table[-1].title in plot.y.label
    assert ("original units" if penalty == "none" else "mapped") in table.remark
    row_of = list(table.table[0].values).index
    rows = [row_of(name) for name in shown.fit.design.names]
    np.testing.assert_allclose(table.table[-1].values[rows], plot.y.values(points.y))


def test_stems_in_original_units_explain_why_they_outnumber_the_selected_terms():
    shown = scene(original=True)
    filled = next(m for m in describe("coefficients", shown).marks if m.label == "fitted")
    kept = shown.fit.nonzero
    assert kept < len(filled.x)
    assert (
        f"{kept} selected terms expand to {len(filled.x)}" in describe("coefficients", shown).remark
    )
    assert ("selected", f"{kept} of 6", "fit") in summarize(shown.fit).readings


def test_each_condition_number_names_its_matrix():
    shown = scene(penalty="ridge", lam=1.0)
    assert "κ(A) =" in describe("spectrum", shown).formula
    formula = describe("eigenvalues", shown).formula
    assert "κ(A^{T}A) =" in formula and "κ(A^{T}A + λI) =" in formula
