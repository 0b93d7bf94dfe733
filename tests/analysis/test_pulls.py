"""Pulling a curve by hand works for terms of any size."""

import numpy as np
import pytest

from regviz.analysis.hand_fit import HandFit, pulls
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings


@pytest.mark.parametrize("size", [1e-200, 1.0])
def test_a_pull_raises_the_curve_by_one(size):
    x = np.linspace(1, 2, 20)
    table = as_table({"tiny": size * x**2, "x": x, "y": np.sin(3 * x)})
    settings = Settings(Data(table, "y")).changed(inputs=("tiny", "x"), standardize=False)
    fit = Workspace().fit(settings)
    terms, flat = fit.terms(np.arange(20)), HandFit.of(fit, ())
    pulled = HandFit.of(fit, flat.guess(pulls(fit, terms)[3]))
    assert (pulled.predict_terms(terms) - flat.predict_terms(terms))[3] == pytest.approx(1)
