"""Every penalty in the catalogue, and one from outside it, must agree with these definitions."""

import itertools
import runpy
import shutil
import subprocess

import numpy as np
import pytest
from scipy.interpolate import BSpline
from scipy.optimize import minimize_scalar

from regviz.analysis.selection.validation import validate
from regviz.analysis.workspace import Workspace
from regviz.base.studies import last
from regviz.data.frames import as_table
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Data, Settings
from tests.extension.toy_penalty import SecondDifferences
from tests.reference.solvers import principal_components

ROWS, TERMS = 24, 5
_rng = np.random.default_rng(1)
X = _rng.standard_normal((ROWS, TERMS)) + 0.5 * _rng.standard_normal((ROWS, 1))
Y = X @ [2, -1, 0.5, 0, 0] + _rng.standard_normal(ROWS)
GROUPS = np.arange(ROWS) % 3
# Each value comes twice, so leaving a row out does not change the range.
TIMES = np.arange(ROWS) // 2 * 1.0
MIXES = {"elastic-net": (0.0, 0.5, 1.0)}
CASES = [(name, mix) for name in [*PENALTIES, "toy"] for mix in MIXES.get(name, [0.5])]


@pytest.fixture(params=CASES, ids=lambda case: f"{case[0]}-{case[1]}")
def fitted(request, monkeypatch):
    monkeypatch.setitem(PENALTIES, "toy", SecondDifferences)
    name, mix = request.param

    def fit(X=X, y=Y, groups=GROUPS, times=TIMES, **model):
        table = as_table(
            {f"x{j}": X[:, j] for j in range(TERMS)} | {"y": y, "g": groups, "t": times}
        )
        settings = Settings(Data(table, "y", cv="loo")).changed(inputs=table.names[:-3])
        if name == "pooling":
            settings = settings.changed(by="g", curves="parallel")
        if name == "smooth":
            spline = {"basis": "spline", "count": 2, "inputs": ("t",), "adjust": ("x0",)}
            settings, model = settings.changed(**spline), {"lam": 0.01} | model
        own = {"penalty": name, "mix": mix, "lam": 12.0, "size": 2, "standardize": False}
        return Workspace().fit(settings.changed(**own | model))

    return fit


def terms_of(fit):
    if fit.settings.features.basis == "spline":
        knots = np.pad(np.linspace(0, TIMES[-1], 4), 3, mode="edge")
        return np.hstack([BSpline.design_matrix(TIMES, knots, 3).toarray()[:, 1:], X[:, :1]])
    return np.hstack([X, np.eye(3)[GROUPS]]) if fit.design.pooled else X


def independently(fit):
    """From the objective alone: every subset in turn, or one coefficient at a time."""
    A, y, pen = terms_of(fit) - terms_of(fit).mean(axis=0), Y - Y.mean(), fit.penalty.pen
    penalized = slice(TERMS, None) if fit.design.pooled else slice(TERMS)

    def objective(b):
        return np.square(y - A @ b).sum() + fit.lam * pen(b[penalized])

    if fit.settings.penalization.penalty == "pcr":
        return principal_components(A, y, int(fit.position[0]))
    if fit.penalty.knob == "size":
        masks = (np.array(mask) for mask in itertools.product((0, 1), repeat=TERMS))
        fits = (mask * np.linalg.lstsq(A * mask, y)[0] for mask in masks)
        return min((b for b in fits if pen(b) <= fit.position[0]), key=objective)
    b = np.zeros(A.shape[1])
    for _ in range(400):
        before = objective(b)
        for step in np.eye(len(b)):
            b = b + step * minimize_scalar(lambda t, b=b, step=step: objective(b + t * step)).x
        if objective(b) >= before:
            break
    return b


def test_the_solution_is_that_of_an_independent_solver(fitted):
    fit = fitted()
    np.testing.assert_allclose(fit.scaled_coefficients, independently(fit), atol=1e-6)
    assert fit.penalty.selects == (fit.nonzero < TERMS)


def test_its_own_check_passes_the_solution_and_fails_a_near_one(fitted):
    fit = fitted()
    b, value = fit.before_refit, float(fit.position[0])
    assert fit.optimal and fit.penalty.is_optimal(value, b)
    assert not fit.penalty.is_optimal(value, b * (1 + 1e-6))


@pytest.mark.parametrize("exempt", [(), ("x3",)])
def test_the_degrees_of_freedom_are_the_divergence_of_the_fit(fitted, exempt):
    fit, step = fitted(unpenalized=exempt), 1e-5
    moved = [fitted(y=Y + step * e, unpenalized=exempt).fitted @ e for e in np.eye(ROWS)]
    assert fit.df + 1 == pytest.approx((moved - fit.fitted).sum() / step, abs=1e-6)


@pytest.mark.parametrize("exempt", [(), ("x3",)])
def test_leave_one_out_is_what_refitting_gives(fitted, exempt):
    fit, errors = fitted(unpenalized=exempt), []
    for row, kept in enumerate(~np.eye(ROWS, dtype=bool)):
        beta = fitted(X[kept], Y[kept], GROUPS[kept], TIMES[kept], unpenalized=exempt).original
        errors.append((Y[row] - beta[0] - terms_of(fit)[row] @ beta[1:]) ** 2)
    found = last(validate(fit.reduced, fit.path, fit.position))
    assert found.mean[0] == pytest.approx(np.mean(errors), rel=1e-10)


def test_it_has_a_smoother_if_and_only_if_it_is_linear_in_the_target(fitted):
    fit, other = fitted(), _rng.standard_normal(ROWS)
    adds_up = np.allclose(fitted(y=Y + other).fitted, fit.fitted + fitted(y=other).fitted)
    assert (fit.smoother is not None) == adds_up


def test_its_range_runs_from_the_simplest_fit_to_nearly_least_squares(fitted):
    path = (fit := fitted()).path
    ends = path.grid(path.extent(None))[[0, -1]]
    simplest, fullest = path.at(ends).scaled
    plain = np.linalg.lstsq(terms_of(fit) - terms_of(fit).mean(axis=0), Y)[0]
    np.testing.assert_allclose(fullest, plain, atol=0.02)
    if path.penalty.knob == "lam":
        least, most = (path.penalty.pen(b[path.problem.penalized]) for b in (simplest, plain))
        assert least < 0.01 * most
    elif path.penalty.knob:
        assert not simplest.any()


@pytest.mark.parametrize("write", [python_script, r_script], ids=["py", "R"])
def test_its_script_makes_the_same_fit_or_is_refused(fitted, write, tmp_path, capfd):
    fit = fitted(standardize=True)
    if isinstance(fit.penalty, SecondDifferences):
        with pytest.raises(ValueError, match="has no"):
            write(fit)
        return
    (script := tmp_path / "fit.txt").write_text(write(fit), encoding="utf-8")
    if write is python_script:
        runpy.run_path(str(script), run_name="__main__")
    elif shutil.which("Rscript"):
        subprocess.run(["Rscript", script], check=True)
    else:
        pytest.skip("R is not installed")
    printed = capfd.readouterr().out.splitlines()
    coefficients = [float(line.split()[0]) for line in printed[1 : 1 + len(fit.design.names)]]
    np.testing.assert_allclose(coefficients, fit.scaled_coefficients, atol=1e-6)


@pytest.mark.parametrize(("name", "expected"), [("ridge", np.inf), ("lasso", 2e200)])
def test_the_cost_of_huge_coefficients_is_never_undefined(name, expected):
    settings = Settings(Data(as_table({"x": X[:, 0], "y": Y}), "y"))
    fit = Workspace().fit(settings.changed(inputs=("x",), penalty=name, lam=1.0))
    assert fit.penalty.pen(np.array([1e200, -1e200])) == expected


@pytest.mark.parametrize("effect", [1, 1e7])
@pytest.mark.parametrize("penalty", ["ridge", "lasso", "elastic-net"])
def test_the_range_of_a_large_problem_reaches_down_to_the_noise(penalty, effect):
    rng = np.random.default_rng(0)
    A = rng.standard_normal((400, 110))
    y = effect * A[:, 0] + A[:, 1:].sum(axis=1) + rng.standard_normal(400)
    inputs = {f"x{j}": column for j, column in enumerate(A.T)}
    settings = Settings(Data(as_table(inputs | {"y": y}), "y"))
    settings = settings.changed(inputs=tuple(inputs), basis="linear", penalty=penalty, lam=1.0)
    workspace = Workspace()
    low, _ = workspace.fit(settings).path.extent(None)
    least = np.linalg.lstsq(np.column_stack([np.ones(400), A]), y)[1][0]
    assert workspace.fit(settings.changed(lam=10.0**low)).deviance < 2 * least * 400 / (400 - 111)
