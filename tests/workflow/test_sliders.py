"""The first model, its slider, and the choices that the window makes on the way."""

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.base.studies import Studies
from regviz.data.frames import as_table
from regviz.workflow.column_traits import column_traits
from regviz.workflow.edits import edited
from regviz.workflow.examples import example
from regviz.workflow.opening import opened_table
from regviz.workflow.play import largest_size


def table_of(**columns):
    return as_table(columns)


def top_of(table):
    settings = opened_table(table, {}).settings
    return settings, largest_size(Workspace().fit(settings), column_traits(table))


@pytest.mark.parametrize(("rows", "products", "top"), [(100, True, 4), (20, False, 4)])
def test_several_inputs_open_on_a_degree_whose_terms_the_rows_can_determine(rows, products, top):
    """Four inputs have 69 terms with products at degree 4, and 125 at 5; or 16 and 20 without."""
    a, b, c, d, y = np.random.default_rng(0).normal(size=(5, rows))
    settings, largest = top_of(table_of(a=a, b=b, c=c, d=d, y=y + a))
    features = settings.features
    assert (features.basis, features.degree, features.interactions) == ("poly", 1, products)
    assert largest == top


def test_repeated_doses_limit_the_degree_and_open_on_a_log_axis():
    dose, noise = np.repeat(4.0 ** np.arange(6), 10), np.random.default_rng(0).normal(size=60)
    table = table_of(amount=dose, y=np.log(dose) + noise)
    assert top_of(table)[1] == 5
    assert opened_table(table, {}).look == {"log_x": True}
    assert opened_table(table_of(dose=np.arange(1.0, 301), y=np.tile(noise, 5)), {}).look == {}


def test_the_old_target_does_not_become_an_input():
    before = example("statecrime")
    after = edited(before, {"target": "poverty"})
    assert after.features.inputs == ("hs_grad", "single", "white", "urban")


def test_a_subset_of_many_terms_is_drawn_while_its_size_is_being_chosen():
    class NotYet(Studies):
        def follow(self, study):
            return None

    settings = example("sine").changed(degree=14, penalty="subset")
    early = Workspace(NotYet()).fit(settings).settings
    assert (early.penalization.size, early.rule) == (3, "min")
    assert Workspace().fit(settings).settings.rule is None


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize(("rows", "noise"), [(30, 0.25), (200, 0.25), (2000, 0.01)])
def test_the_decades_that_are_shown_hold_the_best_lambda(penalty, rows, noise):
    settings = example("sine").changed(n=rows, noise=noise, degree=20, penalty=penalty, lam=None)
    fit = Workspace().fit(settings)
    low, high = fit.path.shown_extent(None)
    assert low < np.log10(fit.lam) < fit.path.top_power(0) < high + 0.3
    assert low > fit.path.extent(None)[0]
