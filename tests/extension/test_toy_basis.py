"""A basis that the package has never seen works everywhere, once it is in the catalogue."""

from html import escape

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.export.equations.equation import equation
from regviz.export.report import save_report
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.export.scripts.steps import AGREES
from regviz.features.bases.catalog import BASES
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.scene import Look, Scene
from tests.export.models import NEW, TARGET, TRAINING, cells, fitted
from tests.export.readers import READERS, run_python, run_r
from tests.extension.toy_basis import HINGES

LAM = 2.0


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(BASES, "hinge", HINGES)


@pytest.fixture
def fit():
    return fitted(inputs=("x",), basis="hinge", count=4, penalty="ridge", lam=LAM)


def standardised(x):
    new, old = (np.maximum(0, v[:, None] - [1, 1.5, 2, 2.5]) for v in (x, TRAINING["x"].values))
    return (new - old.mean(0)) / old.std(0)


def smoother(x):
    """Ridge by its textbook formula: the matrix that takes the centred target to the fit at x."""
    Z = standardised(TRAINING["x"].values)
    return standardised(x) @ np.linalg.solve(Z.T @ Z + LAM * np.eye(4), Z.T)


def curve(x):
    y = TRAINING[TARGET].values
    return pytest.approx(y.mean() + smoother(x) @ (y - y.mean()), rel=1e-11, abs=1e-11)


def scene_of(fit):
    return Scene(fit, Look(), Workspace())


def test_degrees_of_freedom(fit):
    assert fit.df == pytest.approx(np.trace(smoother(TRAINING["x"].values)), rel=1e-12)
    assert fitted(inputs=("x", "year"), basis="hinge", count=3).df == 6


def test_the_plot_draws_the_curve(fit):
    (drawn,) = (mark for mark in describe("fit", scene_of(fit)).marks if mark.label == "fit")
    assert drawn.y == curve(drawn.x)


def test_every_plot_applies_as_it_does_to_a_basis_of_the_package(fit):
    known = fitted(inputs=("x",), basis="rbf", count=4, penalty="ridge", lam=LAM)
    toy, usual = ({n: describe(n, scene_of(f)).message for n in PLOTS} for f in (fit, known))
    assert toy == usual


@pytest.mark.parametrize("form", READERS)
def test_equation(fit, form):
    assert READERS[form](equation(fit, form), fit) == curve(NEW["x"].values)


def test_python_script(fit, tmp_path, capsys):
    assert run_python(python_script(fit), tmp_path)["predict"](cells()) == curve(NEW["x"].values)
    assert AGREES in capsys.readouterr().out


def test_r_script(fit, tmp_path):
    ((printed, found),) = run_r([r_script(fit)], tmp_path)
    assert found == curve(NEW["x"].values)
    assert AGREES in printed


def test_report(fit, tmp_path):
    plots = ("fit", "coefficients", "path", "error")
    assert save_report(scene_of(fit), plots, tmp_path / "a.html") == []
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page.count("<img") == len(plots)
    for words in ("Hinges, 4 hinges", "hinge4(x)", "*([2.5 <= x]*(x - 2.5))"):
        assert escape(words) in page
