"""Firth's likelihood, against SciPy's minimum of its definition, and when it is used."""

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.special import expit

import regviz
from regviz.analysis.selection.curves import basis_sweep
from regviz.analysis.workspace import Workspace
from regviz.base.notes import WarningNote
from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings
from regviz.solvers.separation import Subspace, find_separation
from regviz.workflow.examples import example

RNG = np.random.default_rng(5)
X, Z = RNG.normal(size=(2, 60))
G = np.array(list("abc") * 20)
NOISY = 1.0 * (RNG.uniform(size=60) < expit(X))
TERMS = np.column_stack([np.ones(60), X, G == "b", G == "c"])
EXPOSURE = RNG.uniform(1, 4, 60)


def firth(terms, y, is_count=False, offset=0.0, free=slice(None), ridge=0.0):
    def objective(b):
        eta, F = terms @ b + offset, terms[:, free]
        variance = np.exp(eta) if is_count else expit(eta) * expit(-eta)
        cumulant = np.exp(eta) if is_count else np.logaddexp(0, eta)
        volume = np.linalg.slogdet((F.T * variance) @ F)[1]
        return 2 * (cumulant - y * eta).sum() - volume + (ridge * b * b).sum()

    best = minimize(objective, np.zeros(terms.shape[1]), jac="3-point", options={"gtol": 1e-9}).x
    return pytest.approx(best[1:], rel=1e-5, abs=1e-6)


def note_of(fit):
    assert not any("optimality" in note for note in fit.notes)
    return next((note for note in fit.notes if "Firth" in note), "")


@pytest.mark.parametrize(
    ("y", "named"), [(np.where(G == "c", 1, NOISY), "c"), (1.0 * (X > 0.2), "“x” separates")]
)
def test_separated_rows_get_firths_fit(y, named):
    fit = regviz.fit({"x": X, "g": G, "y": y}, "y", x=["x", "g"])
    assert fit.coefficients == firth(TERMS, y)
    assert named in note_of(fit).split(" the rows")[0]
    p = expit(fit.intercept + TERMS[:, 1:] @ fit.coefficients)
    errors = np.sqrt(np.diag(np.linalg.inv((TERMS.T * p * (1 - p)) @ TERMS)))
    assert fit.std_errors == pytest.approx(errors[1:])


def test_one_row_on_the_wrong_side_keeps_the_maximum():
    x, y = np.append(np.linspace(-30, 30, 60), [0.01, -0.01]), np.r_[[0] * 30, [1] * 30, 0, 1]
    fit = regviz.fit({"x": x, "y": y}, "y")
    assert not note_of(fit)
    assert (y - expit(fit.intercept + x * fit.coefficients[0])) @ x == pytest.approx(0, abs=1e-9)


def test_a_level_of_only_zero_counts():
    y = np.random.default_rng(1).poisson(EXPOSURE * (G != "b"))
    fit = regviz.fit({"x": X, "g": G, "t": EXPOSURE, "y": y}, "y", exposure="t")
    assert fit.coefficients == firth(TERMS, y, True, np.log(EXPOSURE)) and note_of(fit)


def test_under_a_penalty_only_free_terms_can_separate():
    y = 1.0 * (X > 0.2)
    data, options = {"x": X, "z": Z, "y": y}, {"x": ["x", "z"], "penalty": "ridge", "lam": 2}
    assert not note_of(regviz.fit(data, "y", **options))
    fit = regviz.fit(data, "y", unpenalized="x", **options)
    terms, ridge = np.column_stack([np.ones(60), X, Z]), np.array([0, 0, 2 * Z.var()])
    assert fit.coefficients == firth(terms, y, free=slice(2), ridge=ridge) and note_of(fit)
    refit = regviz.fit(data, "y", x=["x", "z"], penalty="lasso", lam=20, refit=True)
    assert refit.coefficients[:1] == firth(terms[:, :2], y) and note_of(refit)
    smooth = regviz.fit(data, "y", x="x", penalty="smooth", lam=1e9)
    line = regviz.fit(data, "y", x="x")
    assert smooth.fitted == pytest.approx(line.fitted, abs=1e-5) and note_of(smooth)


def test_a_penalised_term_is_not_named_as_separating():
    data = {"x": X, "g": G, "y": np.where(G == "c", 1, NOISY)}
    fit = regviz.fit(data, "y", x="x", adjust="g", penalty="smooth", lam=1)
    assert note_of(fit).startswith("“g=c” separates")


def test_a_repeated_term_changes_no_fitted_value():
    data = {"x": X, "twice": 2 * X, "y": 1.0 * (X > 0.2)}
    fit = regviz.fit(data, "y", x=["x", "twice"])
    assert fit.fitted == pytest.approx(regviz.fit(data, "y", x="x").fitted) and note_of(fit)


def test_many_groups_each_get_half_an_event_more():
    groups = np.repeat(np.arange(200), 4)
    y = 1.0 * (np.random.default_rng(2).uniform(size=800) < 0.5)
    data = {"g": [f"g{k:03}" for k in groups], "y": y, "x": np.ones(800)}
    fit = regviz.fit(data, "y", x="x", by="g", curves="parallel", subject="none")
    assert fit.fitted == pytest.approx(((np.bincount(groups, y) + 0.5) / 5)[groups])


def test_each_fold_decides_for_itself():
    x, y = np.arange(12.0), np.array([0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1.0])
    losses = []
    for row in range(12):
        rest = regviz.fit({"x": np.delete(x, row), "y": np.delete(y, row)}, "y", x="x")
        assert bool(note_of(rest)) == (row in (5, 6))
        eta = rest.intercept + rest.coefficients[0] * x[row]
        losses.append(2 * (np.logaddexp(0, eta) - y[row] * eta))
    fit = regviz.fit({"x": x, "y": y}, "y", x="x", cv="loo")
    assert fit.cv_loss == pytest.approx(np.mean(losses))


@pytest.mark.parametrize("seed", range(8))
def test_adding_rows_as_needed_agrees_with_one_programme_over_all(seed):
    rng = np.random.default_rng(seed)
    terms = np.column_stack([np.ones(1500), rng.normal(size=(1500, 2))])
    sides = np.sign(terms[:, 1] + 0.003 * (seed % 4) * rng.normal(size=1500))
    signed = terms * sides[:, None]
    exists = linprog(np.zeros(3), -signed, -np.ones(1500), bounds=(None, None)).success
    assert (find_separation(Subspace.of(terms), sides) is not None) == exists


def test_bic_does_not_take_overdispersion_for_a_curve():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 200)
    data = {"x": x, "y": rng.poisson(rng.gamma(2, 25 * np.exp(x)))}
    line, curve = (regviz.fit(data, "y", loss="poisson", degree=d) for d in (1, 12))
    assert line.deviance - curve.deviance > 11 * np.log(200)
    assert line.bic < curve.bic
    assert line.aic - curve.aic == pytest.approx(200 * np.log(line.deviance / curve.deviance) - 22)
    assert any("quasi-likelihood" in note for note in line.notes)


def test_the_sweep_of_degrees_ends_where_the_terms_separate_the_rows():
    workspace, settings = Workspace(), example("yes-no").changed(n=40, cv=4)
    fit = workspace.fit(settings)
    curve = workspace.studies.finish(basis_sweep(fit.sample, fit.features, settings.penalization))
    end = curve.separated_from
    assert (np.diff(curve.train[:end]) <= 1e-9).all() and np.isnan(curve.test[end:]).all()
    assert curve.test[end - 1] > 2 * np.nanmin(curve.test)
    last, beyond = (
        workspace.fit(settings.changed(degree=d)).separation_note for d in (end - 1, end)
    )
    assert not last and isinstance(beyond, WarningNote) and "Firth" in beyond


def test_a_sweep_ends_too_if_the_separation_began_at_its_best_size():
    x = np.linspace(-1, 1, 100)
    data = Data(as_table({"x": x, "y": 1.0 * (np.abs(x) > 0.5)}), "y")
    settings = Settings(data).changed(inputs=("x",), loss="logistic", basis="poly", degree=1, cv=4)
    workspace = Workspace()
    fit = workspace.fit(settings)
    curve = workspace.studies.finish(basis_sweep(fit.sample, fit.features, settings.penalization))
    assert curve.separated_from == curve.least("min") + 2
