import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LassoLars, Ridge
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import regviz
from regviz.analysis.notes import fit_notes
from regviz.analysis.selection import curves, validation
from regviz.analysis.workspace import Workspace
from regviz.base.studies import last
from regviz.data.frames import as_table
from regviz.model.penalties import best_subset
from regviz.model.settings import Data, Settings
from regviz.solvers.subset import search
from regviz.workflow.examples import example

rng = np.random.default_rng(0)
x, fold = rng.uniform(2, 9, 48), np.arange(48) % 4
y = np.sin(x) + rng.normal(0, 0.3, 48)
DATA = {"x": x, "y": y, "fold": fold}
POWERS = ((2 * x - x.min() - x.max()) / np.ptp(x))[:, None] ** np.arange(1, 7)


@pytest.mark.parametrize(
    ("penalty", "peer"), [("ridge", Ridge(0.4)), ("lasso", LassoLars(0.4 / (2 * 36)))]
)
def test_folds_refit_the_scaling_and_keep_the_basis(penalty, peer):
    held_out = cross_val_predict(
        make_pipeline(StandardScaler(), peer), POWERS, y, cv=PredefinedSplit(fold)
    )
    fit = regviz.fit(DATA, "y", basis="poly", degree=6, penalty=penalty, lam=0.4, folds="fold")
    assert fit.cv_mse == pytest.approx(np.mean((y - held_out) ** 2), rel=1e-9)


@pytest.mark.parametrize("lam", [0, 0.4])
def test_leave_one_out_in_closed_form_equals_refitting(lam):
    held_out = cross_val_predict(Ridge(lam, solver="svd"), POWERS, y, cv=LeaveOneOut())
    fit = regviz.fit(
        DATA,
        "y",
        "x",
        basis="poly",
        degree=6,
        penalty="ridge",
        lam=lam,
        standardize=False,
        cv="loo",
    )
    assert fit.cv_mse == pytest.approx(np.mean((y - held_out) ** 2), rel=1e-9)


@pytest.mark.parametrize("intercept", [True, False])
def test_closed_form_allows_for_weights_and_exempt_terms(intercept):
    model = {"basis": "poly", "degree": 5, "penalty": "ridge", "lam": 0.7, "standardize": False}
    model |= {"weights": "w", "unpenalized": "x", "intercept": intercept}
    data = DATA | {"w": 0.5 + fold}
    closed, refitted = (regviz.fit(data, "y", "x", cv=cv, **model).cv_mse for cv in ("loo", 48))
    assert closed == pytest.approx(refitted, rel=1e-10)


def test_rules_choose_as_defined():
    model = {"basis": "poly", "degree": 9, "penalty": "lasso", "folds": "fold"}
    least, simple = (regviz.fit(DATA, "y", lam=rule, **model) for rule in ("min", "1se"))
    assert simple.lam > least.lam
    for factor in (0.3, 3):
        assert regviz.fit(DATA, "y", lam=factor * least.lam, **model).cv_mse > least.cv_mse
    assert regviz.fit(DATA, "y", lam=least.lam, **model).cv_mse == pytest.approx(least.cv_mse)
    assert any("one-standard-error" in note for note in simple.notes)
    by_bic = regviz.fit(DATA, "y", lam="bic", **model)
    assert by_bic.bic <= min(least.bic, simple.bic)


def test_subset_size_is_chosen_by_cross_validation():
    X = np.random.default_rng(1).normal(size=(80, 6))
    data = {f"x{j}": X[:, j] for j in range(5)} | {"y": X[:, 0] - X[:, 3] + 0.2 * X[:, 5]}
    assert np.flatnonzero(
        regviz.fit(data, "y", penalty="subset", size="1se").coefficients
    ).tolist() == [0, 3]


@pytest.mark.parametrize(
    ("basis", "field"), [("poly", "degree"), ("fourier", "count"), ("spline", "count")]
)
def test_a_sweep_matches_separate_fits(basis, field):
    workspace = Workspace()
    settings = example("sine").changed(n=90, basis=basis, terms=("exp(x)",))
    fit = workspace.fit(settings)
    sweep = last(curves.basis_sweep(fit.sample, settings.features, settings.penalization).run())
    for size in (0, 4, 11):
        one = workspace.fit(settings.changed(**{field: size}))
        cv = last(curves.path_validation(one.reduced, one.path, one.position).run())
        found = sweep.train[size], sweep.test[size], sweep.cv[size], sweep.aic[size]
        assert found == pytest.approx(
            (one.train_error, one.test_error, cv.mean[0], one.criteria[0])
        )


def test_a_sweep_down_from_a_huge_polynomial_gives_each_degree_its_own_errors():
    source = np.random.default_rng(1)
    columns = {f"x{j}": source.normal(size=20) for j in range(23)}
    data = Data(as_table(columns | {"y": source.normal(size=20)}), "y", cv=4)
    huge = Settings(data).changed(
        inputs=tuple(columns), basis="poly", degree=3, penalty="ridge", lam=50.0, standardize=False
    )
    model = Workspace().reduced(huge)
    assert model.design.to_stable is None
    sweep = curves.basis_sweep(model.sample, huge.features, huge.penalization).run()
    curve = next(curve for curve in sweep if np.isfinite(curve.train[2]))
    alone = Workspace().fit(huge.changed(degree=2))
    assert curve.train[2] == pytest.approx(alone.train_error, rel=1e-10)


def test_a_short_subset_search_does_not_depend_on_the_clock_and_is_announced(monkeypatch):
    settings = example("two-inputs").changed(
        basis="poly", interactions=True, degree=8, penalty="subset", size=1, cv=2
    )
    monkeypatch.setattr(best_subset, "_REPEATED_SEARCH_SECONDS", 0.1)
    fit, errors = Workspace().fit(settings, whole=False), []
    for tick in (1e-4, 100.0):
        monkeypatch.setattr(
            search, "time", SimpleNamespace(perf_counter=itertools.count(step=tick).__next__)
        )
        errors.append(last(validation.validate(fit.reduced, fit.path, np.array([9.0]))).mean)
    assert errors[0] == errors[1]
    assert any("short search" in note for note in fit_notes(fit))
