"""A fit that has not converged, in a fold or along a path, is never shown or chosen."""

from itertools import count

import numpy as np
import pytest

import regviz
from regviz.analysis.paths import FitPath
from regviz.analysis.resampling.refits import REPEATS, Ensemble
from regviz.analysis.workspace import Workspace
from regviz.base.studies import last
from regviz.data.frames import as_table
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.model.fits import linearization
from regviz.model.losses.fitting import quantile_path
from regviz.model.losses.fitting.reweighting import Attempt, ReweightedPath
from regviz.model.nonlinear import any_loss
from regviz.model.settings import Data, Settings

RNG = np.random.default_rng(0)
X = RNG.standard_normal((2, 60))
DATA = {"a": X[0], "b": X[1], "y": 3 * X[0] - X[1] + RNG.standard_normal(60)}
HUBER = {"loss": "huber", "threshold": 1.0, "penalty": "ridge"}


def give_up(monkeypatch, where):
    solve = ReweightedPath.solve

    def failing(path, lam, start):
        return Attempt(solve(path, lam, start).fit, not where(path, lam))

    monkeypatch.setattr(ReweightedPath, "solve", failing)


def fitted(workspace):
    settings = Settings(Data(as_table(DATA), "y"))
    return workspace.fit(settings.changed(inputs=("a", "b"), lam=50.0, **HUBER))


def test_a_choice_passes_over_the_values_at_which_a_fold_failed(monkeypatch):
    assert regviz.fit(DATA, "y", cv=3, **HUBER).lam < 10
    give_up(monkeypatch, lambda path, lam: path.rows.rows < 60 and lam < 10)
    with pytest.warns(regviz.RegvizWarning, match="in the search did not converge"):
        assert 10 <= regviz.fit(DATA, "y", cv=3, **HUBER).lam < 15


def test_a_failed_fold_gives_no_cross_validated_error(monkeypatch):
    give_up(monkeypatch, lambda path, lam: path.rows.rows < 60)
    with pytest.warns(regviz.RegvizWarning, match="a fold did not converge"):
        fit = regviz.fit(DATA, "y", cv=3, lam=1, **HUBER)
    assert fit.optimal and fit.cv_loss is None


def test_a_path_has_gaps_and_its_plots_say_why(monkeypatch):
    give_up(monkeypatch, lambda path, lam: lam < 10)
    fit, lams = fitted(workspace := Workspace()), np.array([100.0, 20.0, 5.0])
    curve = FitPath(fit).errors(lams, criteria=False)
    assert np.isnan(curve.train).tolist() == [False, False, True]
    assert np.isnan(FitPath(fit).coefficients(lams)).sum(axis=1).tolist() == [0, 0, 2]
    for name in ("path", "error"):
        assert "fits did not converge" in describe(name, Scene(fit, Look(), workspace)).remark


def test_a_bootstrap_leaves_out_the_refits_that_failed(monkeypatch):
    fit = fitted(Workspace())
    give_up(monkeypatch, lambda path, lam: 0 in path.rows.places)
    refits = last(Ensemble.of(fit, fresh=False).study(fit).run())
    assert 0 < len(refits) == REPEATS - refits.unconverged < REPEATS
    assert refits.progress("sample").startswith(f"{len(refits)} samples; {refits.unconverged} fits")


def test_errors_by_subject_do_not_use_refits_that_failed(monkeypatch):
    def errors():
        data = DATA | {"id": np.arange(60) // 3}
        return regviz.fit(data, "y", ["a", "b"], subject="id", loss="huber", threshold=1).std_errors

    refitted = errors()
    give_up(monkeypatch, lambda path, lam: path.rows.rows < 60)
    stepped = errors()
    monkeypatch.setattr(linearization, "_MOST_REFITS", 0)
    assert stepped == pytest.approx(errors()) and stepped != pytest.approx(refitted)


@pytest.mark.parametrize("loss", ["huber", "bisquare"])
def test_a_fold_whose_search_for_parameters_stops_early_gives_no_error(monkeypatch, loss):
    x = np.linspace(0, 5, 60)
    data = {"x": x, "y": 4 * np.exp(-x) + X[0] / 5}

    def fit():
        return regviz.fit(data, "y", terms=["exp(-k*x)"], parameters=["k"], loss=loss, cv=3)

    assert fit().cv_loss > 0
    descend = any_loss._Descent._descend
    monkeypatch.setattr(
        any_loss._Descent, "_descend", lambda d, at: descend(d, at) if d.weights is None else at
    )
    with pytest.warns(regviz.RegvizWarning, match="a fold did not converge"):
        assert fit().cv_loss is None


def test_the_errors_of_a_quantile_do_not_use_refits_that_failed(monkeypatch):
    def errors(every):
        calls = count(1)

        def failing(program, start=None, near=None):
            solution = solve(program, start, near)
            has_failed = near is not None and next(calls) % every == 0
            return solution._replace(beta=1e6 * near, is_optimal=False) if has_failed else solution

        monkeypatch.setattr(quantile_path, "solve", failing)
        return regviz.fit(DATA, "y", ["a", "b"], loss="quantile").std_errors

    solve = quantile_path.solve
    assert errors(every=50) == pytest.approx(errors(every=1000), rel=0.05)
    with pytest.raises(regviz.RegvizError, match="40 of the bootstrap’s 200 refits did not"):
        errors(every=5)


def test_a_step_to_a_term_that_is_nearly_too_large_is_not_taken():
    x = np.linspace(0, 1, 12)
    columns = {"x": x, "y": np.exp(2 * x) + np.sin(40 * x) / 10}
    fit = regviz.fit(columns, "y", terms="x+exp(k*x)", parameters=["k"], loss="huber")._fit
    far = any_loss.with_values(fit.reduced.features, ("k",), np.log([1e143]))
    assert not any_loss._is_defined(any_loss.ReducedDesign(fit.sample, far))
    with pytest.raises(regviz.RegvizError, match="too large to square"):
        any_loss._Descent(fit.sample).at(far)
