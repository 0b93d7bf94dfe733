"""Straight lines written as polynomials, and numbers that are codes."""

import numpy as np
import pytest

from regviz.analysis.selection import curves
from regviz.analysis.selection.current_error import cross_validated
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings
from regviz.workflow.opening import opened_table
from regviz.workflow.request import request

NOISE = np.random.default_rng(0).normal(size=48)


def asked(table, **options):
    return request(Settings(Data(table, "")), {"y": "y"} | options, Workspace())


def test_a_polynomial_of_degree_one_holds_out_the_rows_that_a_line_does():
    x, workspace = np.append(np.linspace(0, 1, 47), 3), Workspace()
    settings = asked(as_table({"x": x, "y": NOISE}), basis="poly", degree=1, cv="loo").settings
    fit, others = workspace.fit(settings), ~np.eye(48, dtype=bool)
    misses = [np.polyval(np.polyfit(x[o], NOISE[o], 1), x[~o]) - NOISE[~o] for o in others]
    sweep = curves.basis_sweep(fit.sample, fit.features, settings.penalization)
    assert workspace.studies.finish(sweep).cv[1] == pytest.approx(np.mean(np.square(misses[:-1])))
    workspace.studies.finish(curves.path_validation(fit.reduced, fit.path, fit.position))
    assert cross_validated(fit, workspace.studies).error == pytest.approx(
        np.mean(np.square(misses))
    )


@pytest.mark.parametrize(
    ("name", "step", "is_category"),
    [("Diet", 1, True), ("site_code", 1, True), ("group size", 1, False), ("Diet", 5, False)],
)
def test_codes_are_a_category_among_chosen_inputs(name, step, is_category):
    table = as_table({"x": NOISE[::-1] ** 2, name: step * (1.0 + np.arange(48) % 4), "y": NOISE})
    expected = (name,) if is_category else ()
    assert opened_table(table, {}).settings.data.categories == expected
    assert asked(table).settings.data.categories == expected
    assert asked(table, x=["x", name]).settings.data.categories == ()


def test_categories_alone_have_no_degree_to_study():
    table = as_table({"dose": np.arange(48.0) % 4, "kind": ["a", "b", "c"] * 16, "y": NOISE})
    settings = asked(table, x=["dose", "kind"], basis="poly", degree=2).settings
    assert curves.studied_knob(settings) == "degree"
    assert curves.studied_knob(settings.changed(categories=("dose",))) is None
