"""A fit and its pictures do not depend on what was fitted before."""

import numpy as np
import pytest

from regviz.analysis.estimates.effects import leading_inputs
from regviz.analysis.workspace import Workspace
from regviz.base.arrays import largest_first
from regviz.data.frames import as_table
from regviz.data.generators import Generator
from regviz.data.reading.options import ReadOptions
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Provenance, Settings
from regviz.workflow.examples import example
from regviz.workflow.opening import settings_for
from tests.gui.fresh_picture import differences
from tests.gui.random_files import write_files


@pytest.mark.parametrize("seed", [2, 5])
def test_a_logistic_curve_whose_midpoint_runs_away_in_one_group_is_the_same_again(tmp_path, seed):
    (path,) = (path for path in write_files(tmp_path, seed) if path.stem == "doses")
    options = {"y": "response", "x": ["dose"], "model": "logistic", "by": "drug"}
    settings = settings_for(Provenance(path, ReadOptions()), options).settings
    first = Workspace().fit(settings.changed(curves="separate"))
    assert min(first.parameters.values()) < -100
    assert Workspace().fit(first.settings).parameters == first.parameters


@pytest.mark.parametrize("error", [-1e-13, 0, 1e-13])
def test_rounding_does_not_decide_the_order_of_equal_coefficients(error):
    values = np.array([0, 2, -2 - error, np.nan, 2.0001, np.inf, 0])
    assert largest_first(values).tolist() == [5, 4, 1, 2, 0, 6, 3]


def test_a_blank_canvas_takes_a_power_without_a_warning():
    assert Workspace().fit(example("blank").changed(power=0.0)).sample.train_count == 0


def test_a_plot_of_the_training_rows_leaves_the_test_rows_to_the_next(tmp_path):
    (path,) = (path for path in write_files(tmp_path, 1) if path.stem == "counts")
    options = {"y": "count", "x": ["traffic"], "adjust": ["lanes"], "loss": "squared"}
    settings = settings_for(Provenance(path, ReadOptions()), options).settings
    settings = settings.changed(basis="poly", degree=15, test_fraction=0.8)
    used, fresh = (Scene(w.fit(settings), Look(), w) for w in (Workspace(), Workspace()))
    assert not describe("null-curve", used).message
    assert not list(differences(describe("fit", used), describe("fit", fresh), "fit"))


def test_of_many_equal_optima_the_same_is_given_after_any_lambda(tmp_path):
    (path,) = (path for path in write_files(tmp_path, 24) if path.stem == "subjects")
    options = {"y": "reaction", "x": ["arm", "day"], "loss": "huber", "penalty": "smooth"}
    settings = settings_for(Provenance(path, ReadOptions()), options).settings
    settings = settings.changed(threshold=0.6, lam=1.0, rule=None, knots="data", count=8)
    used = Workspace()
    before = used.fit(settings.changed(lam=100.0)).stable_coefficients
    after, fresh = (w.fit(settings).stable_coefficients for w in (used, Workspace()))
    assert after == pytest.approx(fresh, rel=1e-9) and after != pytest.approx(before)


def test_of_many_equal_optima_the_same_is_given_for_the_usual_delta_and_for_its_value():
    data = Data(Generator("step", 80, 0.1, 9, noise_kind="laplace"), "y", split="set")
    steps = {"inputs": ("x",), "basis": "spline", "count": 10, "spline_degree": 0}
    settings = Settings(data).changed(loss="huber", terms=("exp(x)",), **steps)
    usual = Workspace().fit(settings)
    given = Workspace().fit(settings.changed(threshold=usual.likelihood.setting))
    assert usual.stable_coefficients == pytest.approx(given.stable_coefficients, rel=1e-9)


@pytest.mark.parametrize("penalty", ["none", "ridge", "lasso"])
@pytest.mark.parametrize("rows", [40, 4000])
def test_a_level_whose_two_rows_are_both_outliers_has_one_estimate(tmp_path, rows, penalty):
    rng = np.random.default_rng(3)
    x, rare = rng.normal(size=rows), np.arange(rows) < 2
    y = x + rng.normal(size=rows) + np.append([30, -11], np.zeros(rows - 2))
    np.savetxt(
        path := tmp_path / "rare.csv", np.c_[x, rare, y], "%g", ",", header="x,rare,y", comments=""
    )
    options = {"y": "y", "x": ["x", "rare"], "loss": "huber", "penalty": penalty}
    if penalty != "none":
        options |= {"lam": 1.0, "unpenalized": ["rare"]}
    settings = settings_for(Provenance(path, ReadOptions()), options).settings
    used = Workspace()
    usual = used.fit(settings.changed(lam=3e4)).likelihood.setting
    after, fresh = used.fit(settings), Workspace().fit(settings.changed(threshold=usual))
    assert after.stable_coefficients == pytest.approx(fresh.stable_coefficients, rel=1e-9)


@pytest.mark.parametrize("loss", ["huber", "bisquare"])
def test_the_scale_of_many_rows_is_measured_once_for_every_delta(loss):
    rng = np.random.default_rng(0)
    columns = {name: rng.normal(size=12_000) for name in "abcdefgy"}
    settings = Settings(Data(as_table(columns), "y", loss=loss)).changed(inputs=tuple("abcdefg"))
    workspace = Workspace()
    usual = workspace.fit(settings)
    for fit in (usual, workspace.fit(settings.changed(threshold=3.0))):
        assert fit.likelihood.scales.get(fit.likelihood.key_of(fit.problem))


def test_a_blank_canvas_takes_a_formula_as_its_input():
    workspace = Workspace()
    fit = workspace.fit(example("blank").changed(inputs=("log(x)",), power=0.0))
    figure = describe("fit", Scene(fit, Look(log_x=True, log_y=True), workspace))
    assert figure.x.low < figure.x.high and figure.y.low < figure.y.high


def test_terms_that_are_dependent_but_for_rounding_give_one_huber_fit(tmp_path):
    (path,) = (path for path in write_files(tmp_path, 44) if path.stem == "either_way")
    options = {"y": "y", "x": ["date", "1 / date"], "loss": "huber"}
    options |= {"weights": "y", "weights_are": "counts"}
    settings = settings_for(Provenance(path, ReadOptions(day_first=True)), options).settings
    settings = settings.changed(basis="legendre", degree=2, interactions=True)
    usual = Workspace().fit(settings := settings.changed(terms=("sqrt(date)",)))
    given = Workspace().fit(settings.changed(threshold=usual.likelihood.setting))
    assert usual.stable_coefficients == pytest.approx(given.stable_coefficients, rel=1e-9)


@pytest.mark.parametrize("factor", [2.0, 3.0, 0.1, 0.7, 11.0, 1 / 3])
def test_rounding_does_not_decide_the_order_of_inputs_that_are_multiples(factor):
    x, noise = np.random.default_rng(1).normal(size=(2, 12))
    data = Data(as_table({"x": x, "multiple": factor * x, "y": x + noise}), "y")
    settings = Settings(data).changed(inputs=("x", "multiple"), penalty="elastic-net", lam=2.0)
    assert leading_inputs(Workspace().fit(settings), ["x", "multiple"], 2) == ["x", "multiple"]
