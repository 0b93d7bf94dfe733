"""A constraint with no knob is solved wherever a fit is made, and is never least squares."""

import numpy as np
import pytest
from scipy.optimize import nnls

import regviz
from regviz.analysis.resampling.refits import REPEATS, Ensemble
from regviz.analysis.translation.tools import translations
from regviz.analysis.workspace import Workspace
from regviz.base.studies import last
from regviz.data.frames import as_table
from regviz.export.equations.equation import equation
from regviz.export.report import save_report
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.parts import pins
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Data, Settings
from regviz.project.format import Project, load_project, save_project
from tests.extension.non_negative_penalty import NonNegative, NonNegativeRidge

_rng = np.random.default_rng(0)
X = _rng.standard_normal((40, 4))
Y = X @ [2, -1.5, 1, -0.7] + 0.5 * _rng.standard_normal(40)
NAMES, FOLDS = tuple("abcd"), np.arange(40) % 4
COLUMNS = dict(zip(NAMES, X.T, strict=True)) | {"y": Y, "fold": FOLDS}


def solved(X=X, y=Y):
    beta = nnls(X - X.mean(0), y - y.mean())[0]
    return y.mean() - X.mean(0) @ beta, beta


def held_out_error(folds):
    errors = []
    for tested in folds == np.unique(folds)[:, None]:
        intercept, beta = solved(X[~tested], Y[~tested])
        errors.extend(Y[tested] - intercept - X[tested] @ beta)
    return np.mean(np.square(errors))


@pytest.fixture(autouse=True)
def _listed(monkeypatch):
    monkeypatch.setitem(PENALTIES, "nnls", NonNegative)
    monkeypatch.setitem(PENALTIES, "nn-ridge", NonNegativeRidge)


@pytest.fixture
def scene():
    settings = Settings(Data(as_table(COLUMNS), "y")).changed(inputs=NAMES, penalty="nnls")
    workspace = Workspace()
    return Scene(workspace.fit(settings), Look(), workspace)


@pytest.mark.parametrize("model", [{"penalty": "nnls"}, {"penalty": "nn-ridge", "lam": 0}])
def test_the_fit_and_its_folds_keep_the_constraint(model):
    fit = regviz.fit(COLUMNS, "y", x=NAMES, folds="fold", **model)
    assert np.count_nonzero(solved()[1]) == 2 == fit.df
    assert fit.coefficients == pytest.approx(solved()[1], abs=1e-12)
    assert fit.optimal and fit.std_errors is None and fit.f_test is None
    assert fit.cv_mse == pytest.approx(held_out_error(FOLDS))
    one_each = regviz.fit(COLUMNS, "y", x=NAMES, cv="loo", **model)
    assert one_each.cv_mse == pytest.approx(held_out_error(np.arange(40)))


def test_an_exempt_term_may_be_negative():
    fit = regviz.fit(COLUMNS, "y", x=NAMES, penalty="nnls", unpenalized=["b"])
    _, beta = solved(np.column_stack([X, -X[:, 1]]))
    assert fit.coefficients == pytest.approx(beta[:4] - [0, beta[4], 0, 0], abs=1e-12)


def test_named_parameters_do_not_turn_it_into_least_squares():
    x = np.linspace(0, 5, 30)
    data = {"x": x, "y": 3 - 2 * np.exp(-x) + 0.01 * np.sin(9 * x)}
    fit = regviz.fit(data, "y", x="x", model="decay", penalty="nnls")
    assert list(fit.coefficients) == [0] and fit.optimal
    assert set(fit.parameter_std_errors.values()) == {None}


def test_resamples_keep_the_constraint(scene):
    refits = last(Ensemble.of(scene.fit, fresh=False).study(scene.fit).run())
    assert len(refits.scaled) == REPEATS and refits.scaled.min() == 0


def test_the_plots_draw_its_numbers_or_do_not_apply(scene):
    figures = {name: describe(name, scene) for name in PLOTS}
    stems = figures["coefficients"]
    (heads,) = (mark for mark in stems.marks if mark.label == "fitted")
    assert stems.y.values(heads.y) == pytest.approx((solved()[1] * X.std(0))[list(heads.terms)])
    needing_more = "path error leverage shrinkage geometry prior posterior descent normal-equations"
    assert [name for name in needing_more.split() if not figures[name].message] == []
    assert "has no λ or size" in figures["path"].message


def test_a_pin_keeps_the_constraint(scene):
    pinned = scene.fit.settings
    fit = scene.workspace.fit(pinned.changed(penalty="none", pins=(pinned,)))
    (pin,) = pins.pinned(Scene(fit, Look(), scene.workspace))
    assert pin.fit.original[1:] == pytest.approx(solved()[1], abs=1e-12)


def test_exports_hold_its_numbers_or_are_refused(scene, tmp_path):
    text = equation(scene.fit, "text")
    assert f"{solved()[1][0]:.8f}"[:-1] in text and "1.5" not in text
    assert save_report(scene, ["fit", "coefficients"], tmp_path / "r.html") == []
    assert "RSS (β ≥ 0)" in (tmp_path / "r.html").read_text("utf-8")
    assert [translation.call for translation in translations(scene.fit)] == [""] * 3
    for script in (python_script, r_script):
        with pytest.raises(regviz.RegvizError, match="Non-negative least squares has no"):
            script(scene.fit)
    save_project(Project(scene.fit.settings), tmp_path / "p.regviz")
    reopened = Workspace().fit(load_project(tmp_path / "p.regviz").settings)
    assert reopened.original[1:] == pytest.approx(solved()[1], abs=1e-12)
