"""The default knots and λ of a smooth, and cross-validation beside a far row."""

import numpy as np
import pytest
from scipy.interpolate import make_smoothing_spline

import regviz
from regviz.analysis.notes import all_notes
from regviz.analysis.selection import curves
from regviz.analysis.workspace import Workspace
from regviz.base.notes import warnings_in
from regviz.base.studies import last
from regviz.data.frames import as_table
from regviz.model.far_rows import far_rows
from regviz.model.settings import Data, Settings
from regviz.workflow.edits import edited
from regviz.workflow.request import request

NOISE = 0.1


def spike(x):
    return np.sin(6 * x) + 2 * np.exp(-(((x - 0.5) / 0.03) ** 2))


def base(truth, **columns):
    y = truth + np.random.default_rng(1).normal(0, NOISE, len(truth))
    return Settings(Data(as_table(columns | {"y": y}), "y"))


def fitted(settings, **options):
    workspace = Workspace()
    return workspace.fit(request(settings, options, workspace).settings)


def shapes():
    rng = np.random.default_rng(0)
    x, other = rng.uniform(0, 1, (2, 400))
    group, skewed = np.arange(400) % 2, rng.lognormal(0, 2, 400)
    return {
        "one": (spike(x), {"x": x}, {"x": ["x"]}),
        "skewed": (np.sin(np.log(skewed)), {"x": skewed}, {"x": ["x"]}),
        "several": (spike(x) + other**2, {"x": x, "z": other}, {"x": ["x", "z"]}),
        "groups": (spike(x) * (1 + group), {"x": x, "g": group}, {"x": ["x"], "by": "g"}),
    }


@pytest.mark.parametrize("shape", shapes())
def test_the_default_knots_reach_the_noise_and_are_those_of_the_window(shape):
    truth, columns, options = shapes()[shape]
    settings = base(truth, **columns)
    fit = fitted(settings, penalty="smooth", **options)
    assert fit.train_error < 1.2 * NOISE**2
    before = settings.changed(inputs=tuple(options["x"]), by=options.get("by"))
    assert edited(before, {"penalty": "smooth"}).features == fit.settings.features


def test_a_large_table_gets_enough_knots():
    x = np.random.default_rng(0).uniform(0, 1, 200_000)
    asked = request(base(x, x=x), {"x": ["x"], "penalty": "smooth"}, Workspace()).settings
    assert asked.features.knots == "quantile"
    assert 100 < asked.features.count < 200


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"count": 5}, ("even", 5)),
        ({"count": 5, "knots": "quantile"}, ("quantile", 5)),
        ({"knots": "even"}, ("even", 40)),
    ],
)
def test_knots_that_are_given_or_stored_are_kept(options, expected):
    x = np.linspace(0, 1, 50)
    options = {"x": ["x"], "penalty": "smooth"} | options
    first = request(base(x, x=x), options, Workspace()).settings
    again = request(first, {"penalty": "smooth"}, Workspace()).settings
    assert (first.features.knots, first.features.count) == expected
    assert again.features == first.features


@pytest.mark.parametrize("n", [120, 400])
def test_a_smooth_over_its_own_order_is_not_chosen_by_forecasting(n):
    x = np.linspace(0, 1, n)
    settings = base(spike(x), x=x)
    fit = fitted(settings, x=["x"], penalty="smooth", order="x")
    peer = make_smoothing_spline(x, settings.data.source["y"].values)(x)
    assert np.mean((fit.fitted - spike(x)) ** 2) < 1.5 * np.mean((peer - spike(x)) ** 2)
    assert not warnings_in(all_notes(fit))
    in_window = edited(settings.changed(inputs=("x",), order="x"), {"penalty": "smooth"})
    assert Workspace().fit(in_window).lam == fit.lam


def with_far_rows(*far, **more):
    x = np.append(np.random.default_rng(2).uniform(0, 1, 70 - len(far)), far)
    return base(np.sin(6 * x), x=x, **more)


@pytest.mark.parametrize("far", [(100,), (2,), (-30, 20, 50)])
@pytest.mark.parametrize("cv", [10, "loo"])
def test_far_rows_do_not_decide_a_smooth(far, cv):
    fit = fitted(with_far_rows(*far), x=["x"], penalty="smooth", cv=cv)
    assert far_rows(fit.reduced).tolist() == list(range(70 - len(far), 70))
    error = last(curves.path_validation(fit.reduced, fit.path, fit.position).run()).mean[0]
    assert fit.train_error < error < 1.5 * NOISE**2
    assert any("never holds out" in note for note in all_notes(fit))


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("counts", [False, True])
def test_a_far_row_does_not_decide_a_penalised_polynomial(penalty, counts):
    weights = {"weights": "n", "weights_are": "counts"} if counts else {}
    settings = with_far_rows(3, n=np.append(np.full(69, 2.0), 1))
    fit = fitted(settings, x=["x"], basis="poly", degree=7, penalty=penalty, **weights)
    assert fit.train_error < 1.2 * NOISE**2


@pytest.mark.parametrize("cv", [5, "loo"])
def test_the_error_is_that_of_refits_that_keep_the_far_row(cv):
    fit = fitted(with_far_rows(3), x=["x"], basis="poly", degree=3, cv=cv)
    x, y = (fit.sample.table[name].values for name in "xy")
    folds, errors = np.append(fit.sample.roles[:-1], -1), []
    for fold in np.unique(folds[:-1]):
        held = folds == fold
        errors += [*(np.polyval(np.polyfit(x[~held], y[~held], 3), x[held]) - y[held]) ** 2]
    found = last(curves.path_validation(fit.reduced, fit.path, fit.position).run())
    assert found.mean[0] == pytest.approx(np.mean(errors), rel=1e-9)


def test_named_folds_and_a_line_with_a_modest_gap_hold_out_every_row():
    settings = with_far_rows(3, fold=np.arange(70) % 5)
    named = fitted(settings, x=["x"], basis="poly", folds="fold")
    assert not len(far_rows(named.reduced))
    assert not len(far_rows(fitted(settings, x=["x"], cv="loo").reduced))


def test_of_two_nearly_equal_minima_the_smoother_is_taken():
    random = np.random.default_rng(34)
    x = random.random(100)
    columns = {"x": x, "y": x + 0.4 * random.standard_normal(100)}
    chosen = regviz.fit(columns, "y", penalty="smooth")
    wiggly = regviz.fit(columns, "y", penalty="smooth", lam=9.55e-6, cv=10)
    assert wiggly.df > 15 and wiggly.cv_mse < chosen.cv_mse
    assert chosen.df < 1.1
    assert any("The other is at λ = 9.55×10⁻⁶" in note for note in chosen.notes)
