"""Generated yes/no and counts, and the studies that refit them."""

import numpy as np
import pytest
from scipy.special import expit

import regviz
from regviz.analysis.resampling import bias_variance
from regviz.analysis.resampling.refits import REPEATS, SIZES, fresh_rows, reduce_columns
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.data.generators import Generator, generate, noise_variance
from regviz.model.losses.catalog import build_path
from regviz.model.settings import Data, Penalization, Settings
from regviz.workflow.examples import example


@pytest.mark.parametrize("name", ["yes-no", "counts"])
def test_the_truth_is_the_mean_and_more_rows_keep_the_first(name):
    spec = Generator(name, 40_000, 0.0)
    table, truth = generate(spec)
    x, y = table["x"].values, table["y"].values
    assert np.abs(np.bincount((5 * x).astype(int), y - truth.curve(x))).max() < 0.07 * 8000
    assert np.var(y - truth.curve(x)) == pytest.approx(noise_variance(spec, truth), rel=0.04)
    assert (generate(Generator(name, 50, 0.0))[0]["y"].values[:50] == y[:50]).all()


def test_the_variance_is_that_of_the_fitted_probabilities():
    fit = Workspace().fit(example("yes-no").changed(degree=1))
    parts = next(bias_variance.along_penalty(fit, Penalization(), np.zeros(1)).run())
    x = fresh_rows(fit.sample, 2000, REPEATS)["x"]
    refits = [regviz.fit(fresh_rows(fit.sample, 80, k), "y") for k in range(parts.repeats)]
    curves = [expit(refit.intercept + refit.coefficients[0] * x) for refit in refits]
    assert parts.variance == pytest.approx([np.var(curves, axis=0, ddof=1).mean()])


@pytest.mark.parametrize(("loss", "size"), [("logistic", "trials"), ("poisson", "exposure")])
def test_rows_given_by_value_keep_their_sizes_and_weights(loss, size):
    rng = np.random.default_rng(0)
    x, n, w = rng.normal(size=30), rng.integers(5, 50, 30), rng.uniform(1, 2, 30)
    y = rng.binomial(n, expit(x))
    data = Data(
        as_table({"x": x, "n": n, "w": w, "y": y}), "y", loss=loss, weights="w", **{size: "n"}
    )
    fit = Workspace().fit(Settings(data).changed(inputs=("x",), penalty="ridge", lam=50.0))
    rows = reduce_columns(fit.reduced, {"x": x, "w": w, SIZES: n, "y": y / n})
    choice = fit.path.penalization
    again = build_path(fit.reduced.pose(rows, choice), choice).at(fit.position)
    assert again.stable == pytest.approx(fit.solution.stable)
