"""A new penalty is one file: everything gets its own numbers, or says that it does not apply."""

import numpy as np
import pytest

import regviz
from regviz.analysis.translation.tools import translations
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.export.equations.equation import equation
from regviz.export.report import save_report
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.scene import Look, Scene
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Data, Settings
from regviz.project.format import Project, load_project, save_project
from tests.extension.toy_penalty import SecondDifferences

_rng = np.random.default_rng(0)
X = _rng.standard_normal((40, 6))
Y = X @ np.sin(np.arange(6) / 2) + 0.5 * _rng.standard_normal(40)
NAMES, LAM = tuple("abcdef"), 300.0
COLUMNS = dict(zip(NAMES, X.T, strict=True)) | {"y": Y}
Z, D = (X - X.mean(0)) / X.std(0), np.diff(np.eye(6), 2, axis=0)


def gain(lam):
    return np.linalg.solve(Z.T @ Z + lam * D.T @ D, Z.T)


HAT, B = Z @ gain(LAM), gain(LAM) @ Y


@pytest.fixture
def scene(monkeypatch):
    monkeypatch.setitem(PENALTIES, "bends", SecondDifferences)
    settings = Settings(Data(as_table(COLUMNS), "y", cv="loo"))
    workspace = Workspace()
    fit = workspace.fit(settings.changed(inputs=NAMES, penalty="bends", lam=LAM))
    return Scene(fit, Look(), workspace)


def test_the_numbers_are_its_own(scene):
    fit = regviz.fit(COLUMNS, "y", penalty="bends", lam=LAM, cv="loo")
    residuals = Y - Y.mean() - HAT @ Y
    assert fit.optimal and fit.warnings == []
    assert fit.scaled_coefficients == pytest.approx(B)
    assert fit.df == pytest.approx(np.trace(HAT))
    assert fit.objective == pytest.approx(residuals @ residuals + LAM * np.square(D @ B).sum())
    assert fit.cv_mse == pytest.approx(np.mean((residuals / (1 - np.diag(HAT) - 1 / 40)) ** 2))


def test_its_lambda_can_be_chosen(scene):
    chosen = regviz.fit(COLUMNS, "y", penalty="bends", cv="loo")
    given = (regviz.fit(COLUMNS, "y", penalty="bends", lam=lam, cv="loo") for lam in (1e-2, 1e5))
    assert all(chosen.cv_mse < other.cv_mse for other in given)


def test_the_plots_draw_its_numbers(scene):
    def mark(plot, label):
        figure = describe(plot, scene)
        return figure, next(mark for mark in figure.marks if mark.label == label)

    figure, stems = mark("coefficients", "fitted")
    assert figure.y.values(stems.y) == pytest.approx(B)
    figure, train = mark("error", "train")
    errors = [np.mean((Y - Y.mean() - Z @ gain(lam) @ Y) ** 2) for lam in figure.x.values(train.x)]
    assert figure.y.values(train.y) == pytest.approx(errors)
    assert mark("leverage", "data")[1].x == pytest.approx(np.diag(HAT) + 1 / 40)
    assert mark("shrinkage", "s² / (s² + λ)")[1].y.sum() == pytest.approx(np.trace(HAT))
    assert describe("path", scene).title == "Second differences path"


def test_what_it_does_not_answer_does_not_apply(scene):
    figures = {name: describe(name, scene) for name in PLOTS}
    for name in (
        "geometry",
        "prior",
        "prior-draws",
        "posterior",
        "evidence",
        "descent",
        "selection",
    ):
        assert figures[name].message, name
    assert figures["eigenvalues"].remark == "as if this λ were ridge’s"
    assert [translation.call for translation in translations(scene.fit)] == [""] * 3
    for script in (python_script, r_script):
        with pytest.raises(regviz.RegvizError, match="Second differences has no"):
            script(scene.fit)


def test_the_equation_the_report_and_a_project_hold_it(scene, tmp_path):
    assert f"{abs(B[1] / X[:, 1].std()):.8f}"[:-1] in equation(scene.fit, "text")
    assert save_report(scene, ["fit", "path", "error"], tmp_path / "r.html") == []
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "RSS + 300·‖Dβ‖²" in page and f"<td>{np.trace(HAT):.3g}</td>" in page
    assert "Ridge" not in page
    save_project(Project(scene.fit.settings), tmp_path / "p.regviz")
    reopened = Workspace().fit(load_project(tmp_path / "p.regviz").settings)
    assert reopened.scaled_coefficients == pytest.approx(B)
