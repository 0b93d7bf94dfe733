"""The Huber and bisquare losses: their scale, their errors, and named parameters under them."""

import numpy as np
import pytest
from scipy.optimize import least_squares, linprog

import regviz
from regviz.analysis.parameters.landscape import training_errors
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.features.spec import Features, Parameter
from regviz.model.settings import Data, Penalization, Settings

pytestmark = pytest.mark.filterwarnings("ignore::regviz.RegvizWarning")
BOTH = pytest.mark.parametrize("loss", ["huber", "bisquare"])


def noisy(rows=40, seed=0):
    rng = np.random.RandomState(seed)
    a, b = rng.standard_normal((2, rows))
    y = 1 + 2 * a - b + 0.5 * rng.standard_t(3, rows)
    y[:3] += 12
    return {"a": a, "b": b, "y": y}


def fit(data, **options):
    return regviz.fit(data, y="y", **options)


def settings_of(data, inputs=("a", "b"), **options):
    return Settings(Data(as_table(data), target="y", **options), Features(inputs=inputs))


def residuals(data, result):
    return data["y"] - result.fitted


def test_huber_starts_at_a_multiple_of_the_median_residual():
    data = noisy()
    result = fit(data, loss="huber")
    r = residuals(data, result)
    assert result.threshold == pytest.approx(1.345 * np.median(abs(r)) / 0.6745, rel=1e-9)
    pulls = r.clip(-result.threshold, result.threshold)
    assert [pulls.sum(), pulls @ data["a"], pulls @ data["b"]] == pytest.approx([0] * 3, abs=1e-9)


def test_bisquare_agrees_with_lmrob_where_outliers_have_leverage():
    # From robustbase: lmrob(y ~ a + b, tuning.psi = 4.685, rel.tol = 1e-12, refine.tol = 1e-10).
    data = noisy()
    data["a"][3:11] += 9
    result = fit(data, loss="bisquare")
    expected = [2.112944879, -0.854324749, 5.317281353]
    assert [*result.coefficients, result.threshold] == pytest.approx(expected, rel=1e-6)
    assert result.optimal and any("local optimum" in note for note in result.notes)
    assert fit(data, loss="huber").coefficients[0] < 0.5


def test_huber_runs_from_absolute_error_to_squared_error():
    data = noisy()
    ends = Workspace().fit(settings_of(data, loss="huber")).knob_range
    plain = fit(data, robust_errors=True)
    top = fit(data, loss="huber", threshold=ends.high)
    assert top.coefficients == pytest.approx(plain.coefficients, rel=1e-9)
    assert fit(data, loss="huber", threshold=100).std_errors == pytest.approx(plain.std_errors)
    X = np.column_stack([np.ones(40), data["a"], data["b"]])
    absolute = -linprog(-data["y"], A_eq=X.T, b_eq=np.zeros(3), bounds=(-1, 1)).eqlin.marginals[1:]
    for delta in (ends.low, 1e-7):
        result = fit(data, loss="huber", threshold=delta)
        assert result.optimal and result.coefficients == pytest.approx(absolute, abs=5 * delta)
        assert (result.std_errors > 0.03).all()


@BOTH
def test_robustness_is_the_weight_with_which_least_squares_gives_the_same_fit(loss):
    data = noisy()
    model = Workspace().fit(settings_of(data, loss=loss))
    weights = model.robustness
    assert weights.min() >= 0 and 0.99 < weights.max() <= 1 and weights[:3].max() < 0.1
    X = np.column_stack([np.ones(40), data["a"], data["b"]]) * np.sqrt(weights)[:, None]
    assert model.original == pytest.approx(np.linalg.lstsq(X, data["y"] * np.sqrt(weights))[0])


@BOTH
def test_counts_equal_the_rows_written_out(loss):
    data, counts = noisy(), np.random.RandomState(1).randint(1, 5, 40)
    counted = fit(data | {"n": counts}, x=["a", "b"], loss=loss, weights="n", weights_are="counts")
    written = fit({name: values.repeat(counts) for name, values in data.items()}, loss=loss)
    for key in ("threshold", "coefficients", "std_errors", "deviance"):
        assert getattr(counted, key) == pytest.approx(getattr(written, key), rel=1e-6)


@BOTH
def test_the_size_of_precisions_changes_nothing(loss):
    data, w = noisy(), np.random.RandomState(1).uniform(0.2, 3, 40)
    one, other = (fit(data | {"w": k * w}, x=["a", "b"], loss=loss, weights="w") for k in (1, 1e-4))
    for key in ("threshold", "coefficients", "std_errors"):
        assert getattr(one, key) == pytest.approx(getattr(other, key), rel=1e-6)


def test_notes_name_the_outliers_and_warn_when_most_rows_are_ignored():
    data = noisy()
    data["y"][:3] -= 12
    data["y"][[6, 30]] += 40
    (note,) = (note for note in fit(data, loss="huber", threshold=6).notes if "half weight" in note)
    assert note.endswith(("2 rows: 7, 31.", "2 rows: 31, 7."))
    assert any("ignores most" in note for note in fit(data, loss="bisquare", threshold=0.1).notes)


def test_bisquare_finds_its_start_among_many_small_levels():
    rng, level = np.random.RandomState(2), np.arange(30).repeat(6)
    x = rng.standard_normal(180)
    y = 2 * x + 5 * rng.standard_normal(30)[level] + 0.3 * rng.standard_normal(180)
    x[::11] += 10
    result = fit({"x": x, "g": [f"g{k}" for k in level], "y": y}, x=["x", "g"], loss="bisquare")
    assert result.optimal and result.coefficients[0] == pytest.approx(2, abs=0.1)


def test_bisquare_does_not_depend_on_earlier_fits():
    base = settings_of(noisy(), loss="bisquare")
    base = Settings(base.data, base.features, Penalization("ridge", lam=2.0))
    dragged = Workspace()
    for changes in ({"lam": 1e4}, {"lam": 30.0}, {"threshold": 1.5}):
        assert dragged.fit(base.changed(**changes)).optimal
    assert (dragged.fit(base).original == Workspace().fit(base).original).all()


@BOTH
def test_a_scale_of_zero_has_a_stand_in(loss):
    x = np.arange(20.0)
    result = fit({"x": x, "y": 2 * x + 50 * (x == 4) + 30 * (x == 17)}, loss=loss)
    assert result.optimal and result.coefficients == pytest.approx([2], rel=1e-4)
    assert any("scale s is 0" in note for note in result.notes)
    assert fit({"x": x, "y": 2 * x}, loss=loss).coefficients == pytest.approx([2])


@BOTH
def test_a_smooth_with_too_few_rows_still_ignores_an_outlier(loss):
    x = np.linspace(0, 1, 50)
    y = np.sin(6 * x) + 0.05 * np.random.RandomState(3).standard_normal(50)
    y[25] += 5
    result = fit({"x": x, "y": y}, loss=loss, penalty="smooth", df=6)
    assert any("neighbouring rows" in note for note in result.notes)
    assert abs(result.fitted[25] - np.sin(6 * x[25])) < 0.06


@BOTH
def test_dependent_terms_reach_their_optimum(loss):
    data = noisy()
    for first in (0, 20):
        rows = {name: np.roll(values, first) for name, values in data.items()}
        result = fit(rows | {"c": 2 * rows["a"]}, loss=loss)
        assert result.optimal and result.fitted == pytest.approx(fit(rows, loss=loss).fitted)


def test_only_ignored_rows_have_no_say_in_the_errors():
    data = noisy()
    near, far = (data | {"a": np.append(at, data["a"][1:])} for at in (50.0, 1e7))
    errors = [fit(each, loss="bisquare").std_errors for each in (near, far)]
    assert errors[1] == pytest.approx(errors[0], rel=1e-3)


@pytest.mark.parametrize(
    "options", [{"loss": "huber"}, {"loss": "huber", "threshold": 0.02}, {"loss": "bisquare"}]
)
def test_intervals_cover_in_small_samples_with_uneven_noise(options):
    rng, hits = np.random.RandomState(4), []
    for _ in range(50):
        columns = dict(zip("abcd", rng.standard_normal((4, 30)), strict=True))
        y = rng.standard_t(3, 30) * (0.5 + abs(columns["a"]))
        model = Workspace().fit(settings_of(columns | {"y": y}, tuple(columns), **options))
        hits += [*(abs(model.original) < model.distribution.quantile(0.975) * model.std_errors)]
    assert 0.91 < np.mean(hits) < 0.99


def test_very_many_groups_get_errors_of_the_right_size():
    rng, level = np.random.RandomState(5), np.arange(600).repeat(10)
    x = rng.standard_normal(6000)
    data = {"x": x, "g": [f"g{k}" for k in level], "y": x + rng.standard_normal(6000)}
    options = {"x": ["x"], "by": "g", "curves": "parallel"}
    ratio = fit(data, loss="huber", **options).std_errors[0] / fit(data, **options).std_errors[0]
    assert 1 < ratio < 1.2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"loss": "huber", "threshold": 0}, "above 0"),
        ({"loss": "bisquare", "threshold": float("inf")}, "finite"),
        ({"loss": "bisquare", "penalty": "lasso"}, "quadratic"),
        ({"loss": "huber", "penalty": "ridge", "lam": "aic"}, "no AIC"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(regviz.RegvizError, match=words):
        fit(noisy(), **options)


def test_bisquare_refuses_too_many_terms():
    data = {"g": [f"g{k // 2}" for k in range(2200)], "y": np.arange(2200.0)}
    with pytest.raises(regviz.RegvizError, match="at most 1,000 terms"):
        fit(data, x=["g"], loss="bisquare")


X = np.linspace(0.2, 10, 40)
CURVES = {
    "decay": (lambda p: p[0] + p[1] * np.exp(-p[2] * X), [1, 5, 0.6]),
    "peak": (lambda p: p[0] + p[1] * np.exp(-(((X - p[2]) / p[3]) ** 2) / 2), [1, 4, 6, 1]),
    "broken-line": (lambda p: p[0] + p[1] * X + p[2] * np.maximum(X - p[3], 0), [1, 1, -2, 4.35]),
}


def spoilt(model, seed=1):
    curve, truth = CURVES[model]
    y = curve(truth) + 0.1 * np.random.RandomState(seed).standard_normal(40)
    y[[3, 20, 39]] += 30, -10, 60
    return y


def tukey(z):
    inside = np.maximum(1 - z, 0)
    return np.array([(1 - inside**3) / 3, inside**2, -2 * inside])


@BOTH
@pytest.mark.parametrize("model", CURVES)
def test_a_ready_made_curve_is_not_spoilt_by_outliers(model, loss):
    (curve, truth), y = CURVES[model], spoilt(model)
    result = fit({"x": X, "y": y}, x=["x"], model=model, loss=loss)
    best = least_squares(
        lambda p: curve(p) - y,
        truth,
        loss="huber" if loss == "huber" else tukey,
        f_scale=result.threshold,
        **dict.fromkeys(("xtol", "ftol", "gtol"), 1e-14),
    )
    values = list(result.parameters.values())
    assert result.optimal and result.deviance == pytest.approx(2 * best.cost, rel=1e-8)
    assert values == pytest.approx(best.x[-len(values) :], rel=1e-4)
    assert all(0.003 < error < 0.1 for error in result.parameter_std_errors.values())
    if loss == "huber":
        scale = np.median(abs(y - result.fitted)) / 0.6745
        assert result.threshold == pytest.approx(1.345 * scale, rel=1e-5)


@BOTH
def test_groups_and_folds_fit_their_parameters_under_the_loss(loss):
    options = {"x": ["x"], "model": "decay", "loss": loss, "threshold": 0.4}
    ys = [spoilt("decay", seed) for seed in (1, 2)]
    alone = [fit({"x": X, "y": y}, **options) for y in ys]
    data = {"x": np.tile(X, 2), "y": np.concatenate(ys), "g": ["a"] * 40 + ["b"] * 40}
    both = fit(data, by="g", curves="separate", **options)
    expected = [each.parameters["k"] for each in alone]
    assert list(both.parameters.values()) == pytest.approx(expected, rel=1e-5)
    validated = fit({"x": X, "y": ys[0]}, cv=4, **options)
    assert validated.deviance / 40 < validated.cv_loss < 1.3 * validated.deviance / 40


def test_the_landscape_of_a_parameter_shows_the_loss_in_use():
    y, features = spoilt("decay"), Features(("x",), model="decay", parameters=(Parameter("k"),))
    data = Data(as_table({"x": X, "y": y}), target="y", loss="huber", threshold=0.4)
    (error,) = training_errors(Workspace().fit(Settings(data, features)), ["k"], np.array([[1.0]]))
    best = least_squares(lambda p: p[0] + p[1] * np.exp(-X) - y, [1, 5], loss="huber", f_scale=0.4)
    assert error == pytest.approx(2 * best.cost / 40, rel=1e-6)


def test_the_slider_stays_still_while_the_parameters_follow_it():
    features = Features(("x",), model="decay", parameters=(Parameter("k"),))
    data = Data(as_table({"x": X, "y": spoilt("decay")}), target="y", loss="huber")
    workspace, settings = Workspace(), Settings(data, features)
    first, moved = workspace.fit(settings), workspace.fit(settings.changed(threshold=0.5))
    assert first.knob_range.usual == pytest.approx(first.likelihood.setting)
    assert moved.parameters != first.parameters and moved.knob_range == first.knob_range
