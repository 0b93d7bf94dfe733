import inspect
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import regviz
from regviz.analysis.workspace import Workspace
from regviz.workflow.examples import DEFAULT, first_look

DATA = {"x": [1.0, 2.5, 3, 4.5, 6, 7], "y": [2.0, 4, 7, 8, 13, 13.5]}


@pytest.fixture
def opened(monkeypatch):
    """The settings that a window would have been opened with."""
    settings = []
    monkeypatch.setattr("regviz.base.display.require_display", lambda: None)
    app = SimpleNamespace(explore=lambda opened, guess: settings.append(opened))
    monkeypatch.setitem(sys.modules, "regviz.gui.app", app)
    return settings


def test_predict_warns_of_rows_that_it_could_not_predict():
    with pytest.warns(UserWarning, match="1 row.*index 1") as caught:
        values = regviz.fit(DATA, "y").predict({"x": [2, None]})
    assert np.isnan(values).tolist() == [False, True]
    assert caught[0].filename == __file__


def test_explore_takes_the_options_of_fit_with_the_same_meaning(opened):
    assert set(inspect.signature(regviz.explore).parameters) == set(
        inspect.signature(regviz.fit).parameters
    )
    regviz.explore(DATA, y="y", penalty="ridge", lam=2)
    wanted = regviz.fit(DATA, "y", penalty="ridge", lam=2)
    assert Workspace().fit(opened[0]).original[1:].tolist() == wanted.coefficients.tolist()


def test_explore_chooses_when_it_is_not_told(opened):
    regviz.explore()
    regviz.explore(DATA)
    assert opened[0] == first_look(DEFAULT)
    assert (opened[1].data.target, opened[1].features.basis) == ("y", "poly")


def test_explore_refuses_mistakes_before_any_window(opened):
    with pytest.raises(TypeError, match="Did you mean “degree”"):
        regviz.explore(DATA, degre=2)
    with pytest.raises(regviz.RegvizError, match="no column “z”"):
        regviz.explore(DATA, x="z")
    assert opened == []
    with pytest.warns(UserWarning, match="Ignored “degree”"):
        regviz.explore(DATA, basis="rbf", degree=2)


def test_importing_loads_no_qt():
    script = "import sys, regviz; regviz.explore; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    "wrong",
    [
        {"weights": np.ones(3)},
        {"lam": [1, 2]},
        {"lam": np.ones(2)},
        {"x": 3},
        {"x": [["x"]]},
        {"terms": [1]},
        {"mix": "half"},
        {"degree": [2]},
        {"basis": 3},
        {"penalty": ["ridge"]},
        {"intercept": "no"},
        {"folds": 5},
        {"test_fraction": "0.2"},
        {"cv": [5]},
        {"y": np.ones(3)},
        {"y": None},
    ],
    ids=str,
)
def test_a_wrongly_typed_argument_is_named(wrong):
    with pytest.raises(regviz.RegvizError, match=f"“{next(iter(wrong))}” must be"):
        regviz.fit(DATA, **{"y": "y"} | wrong)


@pytest.mark.parametrize(
    "wrong", [{"path": 3}, {"header_row": "2"}, {"missing": [-9]}, {"kinds": ["date"]}], ids=str
)
def test_a_wrongly_typed_reading_argument_is_named(wrong):
    with pytest.raises(regviz.RegvizError, match=f"“{next(iter(wrong))}” must be"):
        regviz.read_table(**{"path": "absent.csv"} | wrong)
