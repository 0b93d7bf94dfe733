import runpy
import warnings

import numpy as np
import pytest

from regviz.analysis.predicting.prediction import predict
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.data.frames import as_table
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.export.scripts.saving import save_script
from regviz.export.scripts.steps import AGREES, DIFFERS, needs_data_file
from regviz.model.settings import Data, Settings
from regviz.workflow.examples import example
from tests.export.models import CASES, LINEAR, NEW, cells, expected, fitted, table
from tests.export.readers import run_python, run_r

CLOSE = {"rel": 1e-7, "abs": 1e-7}
HARD = example("sine").changed(degree=15, penalty="lasso", lam=1e-7)


@pytest.fixture(scope="module")
def in_r(tmp_path_factory):
    scripts = [r_script(fitted(**model)) for model in CASES.values()]
    return dict(zip(CASES, run_r(scripts, tmp_path_factory.mktemp("r")), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_python_predicts_the_same(case, tmp_path, capsys):
    fit = fitted(**CASES[case])
    names = run_python(python_script(fit), tmp_path)
    assert names["predict"](cells()) == pytest.approx(expected(fit), **CLOSE)
    assert AGREES in capsys.readouterr().out
    if not fit.is_least_squares:
        assert names["coefficients"] == pytest.approx(fit.scaled_coefficients, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("case", CASES)
def test_r_predicts_the_same(case, in_r):
    printed, predictions = in_r[case]
    assert predictions == pytest.approx(expected(fitted(**CASES[case])), **CLOSE)
    assert AGREES in printed


@pytest.mark.parametrize("name", ["sine", "sparse-polynomial", "runge", "step", "sparse-recovery"])
def test_generated_data_is_held_in_the_script(name, tmp_path, capsys):
    script = python_script(Workspace().fit(example(name)))
    run_python(script, tmp_path)
    assert AGREES in capsys.readouterr().out
    assert "import regviz" not in script


def test_where_coordinate_descent_falls_short_the_script_says_so(tmp_path, capsys):
    fit = Workspace().fit(HARD)
    for script in (python_script(fit), r_script(fit)):
        assert "may stop short" in " ".join(script.replace("#", "").split())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        run_python(python_script(fit), tmp_path)
    assert DIFFERS in capsys.readouterr().out


def test_a_subset_says_that_it_was_not_searched_for():
    assert "does not search" in r_script(fitted(**CASES["poly, subset"]))


@pytest.fixture
def large():
    fit = fitted(table(3000), **LINEAR, weights="w", penalty="ridge", lam=3.0)
    assert needs_data_file(fit)
    return fit


def test_many_rows_go_in_a_file_beside_the_python(large, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fit-data.csv").write_text("mine")
    (note,) = save_script(large, tmp_path / "fit.py")
    assert "fit-data-2.csv" in note
    assert (tmp_path / "fit-data.csv").read_text() == "mine"
    assert (tmp_path / "fit.py").stat().st_size < 4000
    found = runpy.run_path("fit.py")["predict"](cells())
    assert found == pytest.approx(predict(large, NEW).values, **CLOSE)


def test_many_rows_go_in_a_file_beside_the_r(large, tmp_path):
    save_script(large, tmp_path / "fit.R")
    ((printed, found),) = run_r([(tmp_path / "fit.R").read_text()], tmp_path)
    assert AGREES in printed
    assert found == pytest.approx(expected(large), **CLOSE)


def test_refusals(large, tmp_path):
    with pytest.raises(RegvizError, match="at least one term"):
        python_script(fitted())
    with pytest.raises(RegvizError, match="Could not write"):
        save_script(large, tmp_path / "absent" / "fit.py")
    assert list(tmp_path.iterdir()) == []


def test_a_script_predicts_nothing_for_a_level_that_the_model_lacks(tmp_path):
    data = as_table({"g": ["a", "b"] * 4, "y": [1, 5, 2, 6, 1, 7, 3, 5]})
    fit = Workspace().fit(Settings(Data(data, "y")).changed(inputs=("g",)))
    predict = run_python(python_script(fit), tmp_path)["predict"]
    with pytest.warns(UserWarning, match="levels that the model lacks: {'c'}"):
        assert predict({"g": ["a", "c"]}) == pytest.approx([1.75, np.nan], nan_ok=True)
