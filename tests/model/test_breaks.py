"""The check that the break of a broken line is at an optimum."""

import numpy as np
import pytest

import regviz
from regviz.model.fits.fit import FittedModel
from regviz.model.nonlinear.parameters import values_of, with_values
from regviz.model.path import Path
from regviz.model.reduced_design import ReducedDesign

pytestmark = pytest.mark.filterwarnings("ignore::regviz.RegvizWarning")

X = np.tile(np.arange(11.0), 2)
# The dip at 5 puts the break on a row, where the RSS has a kink.
Y = 2 * np.maximum(X - 5, 0) - (X == 5) + np.random.default_rng(0).normal(0, 0.05, 22)
ROWS = {"x": X, "y": Y, "g": ["a"] * 11 + ["b"] * 11}


@pytest.mark.parametrize("options", [{}, {"by": "g"}, {"by": "g", "share": "x0"}])
def test_a_break_is_optimal_on_its_kink_and_not_beside_it(options):
    best = regviz.fit(ROWS, "y", "x", model="broken-line", **options)._fit
    names, choice = best.fitted_parameters, best.settings.penalization
    point = values_of(best.features, names)
    assert point == pytest.approx(5) and best.optimal
    point[-1] += 0.4
    moved = ReducedDesign(best.sample, with_values(best.features, names, point))
    assert not FittedModel(best.settings, moved, Path(moved.problem(choice), choice)).optimal
