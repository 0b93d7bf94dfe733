"""The plots under losses other than squared error, against SciPy and plain NumPy."""

import re

import numpy as np
import pytest
from scipy import optimize, special, stats

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.export.tables.numbers import figure_rows
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.parts.summary import caption, summarize
from regviz.figures.topics import SQUARED_ERROR_PLOTS, offer_plots
from regviz.model.settings import Data, Settings
from tests.figures.drawn.plots import Area, Bars, Line, Points, mark, marks, same

N = 240
_source = np.random.default_rng(5)
X, Z = _source.uniform(-2, 2, (2, N))
SIZES = _source.integers(1, 40, N).astype(float)
YES = 1.0 * (_source.random(N) < special.expit(1.5 * X - 0.8))
COUNT = 1.0 * _source.poisson(np.exp(0.6 * X - 0.3))
WILD = 1 + X + _source.standard_t(3, N) / 2
FOLD = np.arange(N) % 4
TABLE = as_table(
    {
        **{"x": X, "z": Z, "size": SIZES, "count": COUNT, "wild": WILD, "fold": FOLD},
        "yes": np.where(YES, "Yes", "No").tolist(),
        "won": _source.binomial(SIZES.astype(int), special.expit(X)),
        "events": _source.poisson(SIZES * np.exp(X / 2 - 2)),
        "train": 1 * (FOLD > 0),
    }
)
MODELS = {
    "yes or no": {"target": "yes", "loss": "logistic"},
    "trials": {"target": "won", "loss": "logistic", "trials": "size"},
    "counts": {"target": "count", "loss": "poisson"},
    "rates": {"target": "events", "loss": "poisson", "exposure": "size"},
    "huber": {"target": "wild", "loss": "huber", "threshold": 0.5},
    "bisquare": {"target": "wild", "loss": "bisquare", "threshold": 2.0},
    "quantile": {"target": "wild", "loss": "quantile", "quantile": 0.8},
    "squared": {"target": "wild"},
}


def scene_of(model, look=None, **changes):
    usual = {"inputs": ("x",), "basis": "linear", "penalty": "none"}
    settings = Settings(Data(TABLE, "wild")).changed(**(usual | MODELS[model] | changes))
    workspace = Workspace()
    return Scene(workspace.fit(settings), look or Look(), workspace)


def checks(name):
    def draw(model, **changes):
        return describe(name, scene_of(model, **changes))

    return pytest.mark.parametrize("draw", [draw], ids=[name])


def logistic(x, y):
    def loss(b):
        return np.sum(np.logaddexp(0, b[0] + b[1] * x) - y * (b[0] + b[1] * x))

    a, b = optimize.minimize(loss, np.zeros(2), jac="3-point", tol=1e-10).x
    return lambda at: special.expit(a + b * at)


def rows_of(figure):
    """Return x, y, the size and the opacity of each row's point."""
    found = np.full((4, N), np.nan)
    for m in figure.marks:
        if isinstance(m, Points) and m.rows is not None:
            found[:, m.rows] = np.broadcast_arrays(m.x, m.y, m.size, m.opacity * m.filled)
    return found


def residuals_of(model, **changes):
    intercept, slope = scene_of(model, **changes).fit.original
    return WILD - intercept - slope * X


@pytest.mark.parametrize("model", ["yes or no", "rates", "huber", "quantile"])
def test_no_plot_passes_another_loss_off_as_least_squares(model):
    scene = scene_of(model, Look(overlay="squares", guess=()), inputs=("x", "z"))
    assert not offer_plots(scene.fit.settings).usual["geometry"]
    texts = [caption(scene.fit), repr(summarize(scene.fit))]
    for name in set(PLOTS) - {"learning", "spread", "overturn"}:
        figure = describe(name, scene)
        if name in SQUARED_ERROR_PLOTS:
            assert figure.remedy.changes == {"loss": "squared"} and not figure.marks
            assert name in offer_plots(scene.fit.settings).inapplicable
        elif not figure.message:
            assert figure.grab is None
            texts += [figure.title, figure.remark, figure.formula, figure.explanation]
            texts += [figure.x.label, figure.y.label, *(m.label for m in figure.legend)]
    assert [t for t in texts if re.search("RSS|MSE|[Ll]east.squares|squared error", t)] == []


@checks("fit")
def test_a_probability_runs_between_strips_of_outcomes(draw):
    figure = draw("yes or no")
    curve, (x, y, *_) = mark(figure, Line, "fit"), rows_of(figure)
    same(curve.y, logistic(X, YES)(curve.x), 1e-5)
    same(x, X)
    assert figure.y.label == "probability of yes = Yes" and figure.box.contains(x, y).all()
    assert np.where(YES, y > 1, y < 0).all() and len(set(y)) == N
    shares, order = mark(figure, Points, label="observed share"), np.argsort(X).reshape(10, -1)
    same([shares.x, shares.y], [X[order].mean(axis=1), YES[order].mean(axis=1)])


@checks("fit")
def test_points_grow_with_their_trials(draw):
    _, y, sizes, _ = rows_of(draw("trials"))
    same(y, TABLE["won"].values / SIZES)
    same((sizes / 5.5)[SIZES > 6], np.sqrt(SIZES / np.median(SIZES))[SIZES > 6], 0.13)


@checks("fit")
def test_points_fade_with_their_weights(draw):
    for delta in (0.5, 0.2):
        weights = np.minimum(delta / np.abs(residuals_of("huber", threshold=delta)), 1)
        opacity = rows_of(draw("huber", threshold=delta))[3]
        assert (np.diff(opacity[np.argsort(weights)]) >= 0).all()
        same(opacity / opacity.max(), weights, 0, 0.25)


@checks("fit")
def test_a_quantile_says_how_many_rows_are_below_it(draw):
    share = np.mean(residuals_of("quantile") < -1e-9)
    assert mark(draw("quantile"), Line, "fit").label == f"τ = 0.8: {share:.0%} of the rows below"


@pytest.mark.parametrize(
    "model, height, value",
    [("yes or no", 0.7, 1), ("yes or no", 0.3, 0), ("counts", 2.4, 2), ("counts", -3, 0)],
)
def test_a_point_is_put_at_a_value_that_the_target_can_have(model, height, value):
    cells = describe("fit", scene_of(model, Look(editing=True))).cells_at(0.25, height)
    assert scene_of(model, added=(cells,)).fit.sample.response.values[-1] == value


def test_shares_of_trials_cannot_be_edited():
    figure = describe("fit", scene_of("trials", Look(editing=True)))
    assert figure.touch is None and "cannot be edited" in figure.hint


@checks("profile")
def test_a_rate_is_adjusted_by_a_factor(draw):
    slope = scene_of("rates", inputs=("x", "z")).fit.original[2]
    figure = draw("rates", inputs=("x", "z"), look=Look(held=(("z", 1.0),)))
    same(rows_of(figure)[1], TABLE["events"].values / SIZES * np.exp(slope * (1 - Z)))


@checks("residuals")
@pytest.mark.parametrize("model", ["yes or no", "trials", "counts", "rates"])
def test_a_right_model_of_counts_has_normal_residuals(draw, model):
    eta, residuals, *_ = rows_of(draw(model))
    y = YES if model == "yes or no" else TABLE[MODELS[model]["target"]].values
    sizes = SIZES if model in ("trials", "rates") else 1
    is_logistic = MODELS[model]["loss"] == "logistic"
    law = (
        stats.binom(sizes, special.expit(eta))
        if is_logistic
        else stats.poisson(sizes * np.exp(eta))
    )
    at = stats.norm.cdf(residuals * np.sqrt(scene_of(model).fit.noise_variance))
    assert (law.cdf(y - 1) <= at).all() and (at <= law.cdf(y)).all()
    assert stats.kstest(residuals, "norm").pvalue > 0.01
    same(mark(describe("qq", scene_of(model)), Points).y, np.sort(residuals))


@checks("calibration")
@pytest.mark.parametrize("held_out", [{"folds": "fold"}, {"split": "train"}])
def test_calibration_bins_the_held_out_predictions(draw, held_out):
    figure, predicted = draw("yes or no", **held_out), np.full(N, np.nan)
    for k in range(4 if "folds" in held_out else 1):
        predicted[k == FOLD] = logistic(X[k != FOLD], YES[k != FOLD])(X[k == FOLD])
    bins = np.argsort(predicted)[: np.isfinite(predicted).sum()]
    bins = bins.reshape(min(len(bins) // 20, 10), -1)
    points, bars = mark(figure, Points), mark(figure, Bars, "cv")
    same([points.x, points.y], [predicted[bins].mean(axis=1), YES[bins].mean(axis=1)], 1e-5)
    wilson = [
        stats.binomtest(int(YES[b].sum()), len(b)).proportion_ci(method="wilson") for b in bins
    ]
    same(np.transpose([bars.low, bars.high]), np.array(wilson))


@checks("calibration")
def test_calibration_makes_folds_where_there_are_none(draw):
    figure = draw("rates")
    assert "10-fold" in figure.remark
    same(mark(figure, Points).y, mark(draw("rates", cv=10), Points).y)


def laplace(r, at):
    scale = np.mean(r * (0.8 - (r < 0)))
    return stats.laplace_asymmetric.pdf(at, 2.0, scale=scale / 0.4)


@checks("loss")
@pytest.mark.parametrize(
    "model, loss, density",
    [
        ("squared", np.square, lambda r, at: stats.norm.pdf(at, 0, np.sqrt(np.mean(r**2)))),
        ("quantile", lambda r: np.where(r > 0, 1.6 * r, -0.4 * r), laplace),
    ],
)
def test_the_density_is_the_most_likely_one_for_the_loss(draw, model, loss, density):
    (upper, lower), r = draw(model).tiles, residuals_of(model)
    curve, points, noise = mark(upper, Line), mark(upper, Points), mark(lower, Line)
    same([curve.y], [loss(curve.x)])
    same([points.x, points.y], [r, loss(r)])
    same(noise.y, density(r, noise.x), 0, 2e-3 * noise.y.max())
    steps = mark(lower, Area)
    same(np.trapezoid(steps.y, steps.x), np.mean(np.abs(r) <= upper.x.high))


@checks("loss")
def test_a_bounded_loss_has_no_density(draw):
    _, lower = draw("bisquare").tiles
    assert not marks(lower, Line) and lower.title.startswith("No density")


@checks("loss")
def test_the_logistic_loss_is_minus_twice_the_log_of_the_probability(draw):
    upper, lower = draw("yes or no").tiles
    for outcome, sign in (("No", -1), ("Yes", 1)):
        loss, chance = (mark(tile, Line, label=f"y = {outcome}") for tile in (upper, lower))
        same(chance.y, special.expit(sign * chance.x))
        same(loss.y, -2 * np.log(chance.y))


def test_exported_numbers_are_not_jittered():
    figure = describe("fit", scene_of("yes or no", inputs=("fold",)))
    assert len(set(rows_of(figure)[0])) == N
    same([row[-2:] for row in figure_rows(figure) if row[0] == "data"], np.transpose([FOLD, YES]))


@checks("fit")
def test_a_yes_or_no_has_no_prediction_band(draw):
    figure = draw("yes or no", look=Look(overlay="bands"))
    assert [area.label[:10] for area in marks(figure, Area)] == ["confidence"]
    assert "bias" not in figure.remark


@checks("residuals")
def test_a_row_with_a_count_is_one_random_residual_in_its_bin(draw):
    figure = draw("yes or no", weights="size", weights_are="counts")
    (eta, residuals, *_), bars = rows_of(figure), mark(figure, Bars, "truth")
    bins = np.argsort(eta).reshape(10, -1)
    shares = SIZES[bins] / SIZES[bins].sum(axis=1, keepdims=True)
    means, errors = (shares * residuals[bins]).sum(axis=1), np.linalg.norm(shares, axis=1)
    same([bars.low, bars.high], [means - 2 * errors, means + 2 * errors])
