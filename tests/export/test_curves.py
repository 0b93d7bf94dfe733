"""Scripts and spreadsheet formulas of curves that overflow, saturate or divide by 0."""

import shutil
import subprocess

import numpy as np
import pytest
from scipy.optimize import curve_fit

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.export.scripts.steps import AGREES
from regviz.model.settings import Data, Settings
from tests.export.readers import run_python
from tests.export.test_spreadsheet import evaluated

U = np.linspace(0, 1, 25)
NOISE = 0.01 * np.random.default_rng(0).standard_normal(len(U))
DOSES = np.append(0, np.geomspace(1e-3, 100, len(U) - 1))
CASES = {
    "slow decay in years": (1990 + 30 * U, np.exp(-0.8 * U), {"model": "decay"}),
    "fast growth in years": (1990 + 30 * U, np.exp(12 * (U - 1)), {"model": "decay"}),
    "saturated logistic": (U, 1.0 * (U > 0.51), {"model": "logistic"}),
    "dose of 0": (DOSES, DOSES / (DOSES + 0.3), {"model": "dose-response"}),
    "power of millions": (U, 1e7 * (2 + U), {"power": -2.0}),
}
needs_gnumeric = pytest.mark.skipif(not shutil.which("ssconvert"), reason="Gnumeric is absent")


def fitted(case, **more):
    x, y, model = CASES[case]
    table = as_table({"x": x, "y": y + NOISE * np.ptp(y), "sd": 0.01 + 0.01 * U})
    return Workspace().fit(Settings(Data(table, "y")).changed(inputs=("x",), **model, **more))


def predictions(fit):
    return fit.likelihood.to_response(fit.fitted)


@pytest.mark.parametrize("case", CASES)
def test_the_python_script_agrees(case, tmp_path):
    fit = fitted(case)
    found = run_python(python_script(fit), tmp_path)["predict"]({"x": CASES[case][0]})
    assert found == pytest.approx(predictions(fit), rel=1e-7, abs=1e-7)


def test_the_python_script_searches_and_gives_the_errors_of_curve_fit(tmp_path, capsys):
    fit = fitted("dose of 0", sigma="sd")
    run_python(python_script(fit).replace(repr(fit.parameters["hill"]), "1.3"), tmp_path)
    printed = capsys.readouterr().out

    def curve(x, ec50, hill, a, b):
        return a + b * x**hill / (x**hill + ec50**hill)

    y = fit.sample.target.values
    covariance = curve_fit(curve, DOSES, y, (0.3, 1, 0, 1), fit.sample.weights.sds, True)[1]
    errors = printed.partition("Standard errors: [")[2].partition("]")[0].split(",")
    assert list(map(float, errors)) == pytest.approx(np.sqrt(np.diag(covariance))[:2], rel=1e-4)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_scripts_agree(tmp_path):
    (tmp_path / "all.R").write_text("\n".join(r_script(fitted(case)) for case in CASES))
    run = subprocess.run(["Rscript", "all.R"], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout.count(AGREES) == len(CASES), run.stdout + run.stderr


@needs_gnumeric
def test_the_spreadsheet_agrees_at_both_ends(tmp_path):
    fits = {case: fitted(case) for case in CASES}
    pairs = [(fit, CASES[case][0][row]) for case, fit in fits.items() for row in (0, -1)]
    wanted = [predictions(fit)[row] for fit in fits.values() for row in (0, -1)]
    assert list(map(float, evaluated(tmp_path, pairs))) == pytest.approx(wanted, rel=1e-8)


@needs_gnumeric
def test_the_spreadsheet_reaches_a_plateau_and_refuses_an_empty_cell(tmp_path):
    fit = fitted("saturated logistic")
    plateau, empty = evaluated(tmp_path, [(fit, -1e6), (fit, None)])
    assert (float(plateau), empty) == (pytest.approx(fit.original[0]), "#N/A")
