"""Counts are repeated rows, and precisions are weighted least squares."""

import numpy as np
import pytest
import statsmodels.api as sm

import regviz
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Settings

_rng = np.random.default_rng(2)
X = np.linspace(0, 1, 24)
SIGMA = np.tile([0.1, 0.2, 0.5], 8)
Y = 1 + 2 * X + SIGMA * _rng.standard_normal(24)
W = np.tile([100, 25, 4], 8)
ROWS = {"x": X, "w": W, "y": Y}
LISTED = {"x": np.repeat(X, W), "y": np.repeat(Y, W)}


def drawn(name, columns, look=None, **model):
    workspace = Workspace()
    settings = Settings(Data(as_table(columns), "y")).changed(inputs=("x",), **model)
    return describe(name, Scene(workspace.fit(settings), look or Look(), workspace))


def band_widths(figure):
    bands = [m for m in figure.marks if m.label.startswith(("prediction", "confidence"))]
    return [np.median(m.y[::-1][: len(m.y) // 2] - m.y[: len(m.y) // 2]) for m in bands]


def test_precisions_are_weighted_least_squares():
    fit = regviz.fit(ROWS, "y", "x", weights="w", weights_are="precisions")
    peer = sm.WLS(Y, sm.add_constant(X), W).fit()
    assert [fit.intercept_std_error, *fit.std_errors] == pytest.approx(peer.bse)
    assert (fit.aic, fit.bic, fit.r_squared) == pytest.approx((peer.aic, peer.bic, peer.rsquared))
    assert fit.warnings == []


@pytest.mark.parametrize("cv", [5, "loo"])
@pytest.mark.parametrize("penalty", ["none", "ridge", "lasso"])
def test_counts_give_the_numbers_of_the_rows_written_out(cv, penalty):
    few = {"x": X, "w": np.tile([4, 1, 2], 8), "y": Y}
    listed = {name: np.repeat(few[name], few["w"]) for name in "xy"}
    model = {"basis": "poly", "penalty": penalty, "cv": cv}
    model |= {} if penalty == "none" else {"lam": "1se"}
    counted = regviz.fit(few, "y", "x", weights="w", weights_are="counts", **model)
    written = regviz.fit(listed, "y", "x", **model)
    errors = ["std_errors"] if penalty == "none" else []
    for name in ("coefficients", "lam", "rss", "aic", "bic", "cv_mse", *errors):
        assert getattr(counted, name) == pytest.approx(getattr(written, name), rel=1e-9), name
    assert counted.warnings == []


def test_huge_counts_are_dealt_into_folds_without_listing_them():
    fit = regviz.fit(ROWS | {"w": W * 1e8}, "y", "x", weights="w", weights_are="counts", cv=5)
    assert fit.cv_mse == pytest.approx(fit.rss / (W.sum() * 1e8), rel=1e-6)


def test_a_penalised_band_counts_observations_and_not_rows():
    model = {"penalty": "ridge", "lam": 1.0, "look": Look(overlay="bands")}
    counted = band_widths(drawn("fit", ROWS, weights="w", weights_are="counts", **model))
    assert counted == pytest.approx(band_widths(drawn("fit", LISTED, **model)), rel=1e-6)


def test_a_counted_row_has_the_influence_of_one_observation():
    counted = drawn("leverage", ROWS, weights="w", weights_are="counts")
    points = next(mark for mark in counted.marks if mark.label == "data")
    peer = sm.OLS(LISTED["y"], sm.add_constant(LISTED["x"])).fit().get_influence()
    first = np.cumsum(W) - W
    np.testing.assert_allclose(points.x, peer.hat_matrix_diag[first])
    np.testing.assert_allclose(points.y, peer.resid_studentized_internal[first])


@pytest.mark.parametrize("scale", [1, 1e-4, 1e4])
def test_the_prediction_band_is_for_a_row_of_mean_variance(scale):
    model = {"weights": "w", "weights_are": "precisions", "look": Look(overlay="bands")}
    figure = drawn("fit", ROWS | {"w": W * scale}, **model)
    band = next(mark for mark in figure.marks if mark.label.startswith("prediction"))
    x = band.x[: len(band.x) // 2]
    peer = (
        sm.WLS(Y, sm.add_constant(X), W)
        .fit()
        .get_prediction(sm.add_constant(x), weights=1 / np.mean(1 / W))
    )
    np.testing.assert_allclose(band.y[: len(x)], peer.conf_int(obs=True)[:, 0])
    assert "typical weight" in figure.remark


@pytest.mark.parametrize("scale", [1, 1e-4, 1e4])
def test_so_is_the_band_of_the_posterior(scale):
    rng = np.random.default_rng(7)
    x, sigma = rng.random(1500), np.tile([0.1, 0.2, 0.5], 500)
    rows = {"x": x, "w": scale / sigma**2, "y": x + sigma * rng.standard_normal(1500)}
    model = {"weights": "w", "weights_are": "precisions", "look": Look(overlay="bands")}
    figure = drawn("fit", rows, penalty="ridge", lam=scale, **model)
    assert band_widths(figure)[0] == pytest.approx(2 * 1.96 * np.mean(sigma**2) ** 0.5, rel=0.05)


def test_an_interpolating_fit_has_no_aic_whatever_its_counts():
    rows = {"x": X[:4], "w": [100] * 4, "y": Y[:4]}
    fit = regviz.fit(rows, "y", "x", basis="poly", weights="w", weights_are="counts")
    assert (fit.aic, fit.bic) == (None, None)
    assert any("every training row" in warning for warning in fit.warnings)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"weights": "x", "weights_are": "counts"}, "whole numbers.*row 2"),
        ({"weights_are": "counts"}, "no weights"),
        ({"weights": "w", "weights_are": "sizes"}, "counts or precisions, not “sizes”"),
    ],
)
def test_a_kind_that_cannot_be_is_refused(options, cause):
    with pytest.raises(regviz.RegvizError, match=cause):
        regviz.fit(ROWS, "y", terms="x", **options)
