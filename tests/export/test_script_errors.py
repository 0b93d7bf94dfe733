"""The standard errors that a script prints follow the likelihood."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from regviz.export.scripts.python_script import python_script
from regviz.features.spec import Parameter
from tests.export.models import TARGET, TRAINING, fitted
from tests.export.readers import run_python

WAVE = {"terms": ("sin(k*(x-2))",), "parameters": (Parameter("k", 4.0),)}
W = TRAINING["w"].values


@pytest.mark.parametrize(
    ("choice", "sds", "are_known"),
    [({}, None, False), ({"weights": "w"}, W**-0.5, False), ({"sigma": "w"}, W, True)],
)
def test_the_errors_are_those_of_curve_fit(choice, sds, are_known, tmp_path, capsys):
    run_python(python_script(fitted(**WAVE, **choice)), tmp_path)
    printed = capsys.readouterr().out.partition("Standard errors: [")[2].partition("]")[0]

    def curve(x, k, a, b):
        return a + b * np.sin(k * (x - 2))

    x, y = TRAINING["x"].values, TRAINING[TARGET].values
    covariance = curve_fit(curve, x, y, (4, 0, 1), sds, are_known, ftol=1e-14)[1]
    assert float(printed) == pytest.approx(np.sqrt(covariance[0, 0]), rel=1e-4)


def test_classical_errors_are_not_printed_for_a_fit_with_robust_ones():
    assert "Standard errors" not in python_script(fitted(**WAVE, robust_errors=True))
