"""Many rows at once get the intervals that the plain formulas give each row alone."""

import numpy as np
import pytest
from scipy import optimize, stats

import regviz
from regviz.analysis.predicting.brackets import narrow
from regviz.analysis.predicting.intervals import _posterior_of
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.predicting.solving import solve
from regviz.base.tasks import Cancelled, Task
from regviz.data.frames import as_table
from regviz.features.design import Design

THREE = {"x": ["x", "z", "w"], "lam": 1.0}
MODELS = {
    "least squares": {"x": ["x", "z", "w"]},
    "robust errors": {"x": ["x", "z", "w"], "robust_errors": True},
    "lasso": THREE | {"penalty": "lasso"},
    "smooth": THREE | {"penalty": "smooth", "lam": 0.01},
    "interaction": THREE | {"penalty": "ridge", "interact": ["x:g"], "x": ["x", "z", "g"]},
    "formulas": THREE | {"penalty": "ridge", "x": ["log(x)", "sqrt(z)", "w"]},
    "formula of two": THREE | {"penalty": "ridge", "x": ["x*exp(z)", "z", "w"]},
    "error bars": THREE | {"penalty": "ridge", "sigma": "sd"},
    "pooling": THREE | {"penalty": "pooling", "by": "g"},
    "parallel pooling": THREE | {"penalty": "pooling", "by": "g", "curves": "parallel"},
    "logistic": THREE | {"penalty": "ridge", "y": "event"},
}


def rows(count, seed=0, groups=3):
    rng = np.random.default_rng(seed)
    (x, z, w), g = rng.uniform(0.2, 3, (3, count)), np.arange(count) % groups
    y = 2 * x + 0.3 * np.sin(2 * x) + z - w + np.sin(g) + 0.1 * z * rng.standard_normal(count)
    event = 1.0 * (y + rng.logistic(size=count) > 3)
    names = np.array([f"g{i:03}" for i in g])
    return {"x": x, "z": z, "w": w, "g": names, "sd": 0.1 * z, "y": y, "event": event}


def fitted(options, count=90, groups=3):
    return regviz.fit(rows(count, groups=groups), **{"y": "y"} | options)._fit


@pytest.mark.parametrize("name", MODELS)
def test_reading_back_ends_where_the_predicted_band_crosses_the_target(name):
    fit, new = fitted(MODELS[name]), rows(16, seed=1, groups=4)
    new["z"][:2] = np.nan, -1.0
    target = fit.sample.data.target
    targets = new["y"] if target == "y" else np.linspace(0.2, 0.8, 16)
    given = {column: new[column] for column in ("z", "w", "g")}
    solved = solve(fit, as_table(given | {target: targets}), "x")
    for end, side in ((solved.low, 1), (solved.high, 0)):
        is_closed = np.isfinite(end)
        assert is_closed.sum() >= 8
        at_end = predict(fit, as_table(given | {"x": np.where(is_closed, end, 1.0)}), True)
        band = at_end.intervals.prediction if target == "y" else at_end.intervals.confidence
        np.testing.assert_allclose(band[side][is_closed], targets[is_closed], rtol=0, atol=1e-9)
    for row in range(8):
        one = {column: values[row : row + 1] for column, values in given.items()}
        alone = solve(fit, as_table(one | {target: targets[row : row + 1]}), "x")
        assert alone.remarks[0] == solved.remarks[row]
        np.testing.assert_allclose(
            np.ravel([alone.values, alone.low, alone.high]),
            [solved.values[row], solved.low[row], solved.high[row]],
            rtol=1e-10,
        )


def test_a_smooth_has_wahbas_band_within_and_beyond_the_data():
    data, x = rows(150), np.linspace(-1, 4, 300)
    fit = fitted({"x": ["x"], "penalty": "smooth", "lam": 0.001}, 150)
    A, new = (np.c_[np.ones(len(v)), fit.design.evaluate({"x": v}, len(v))] for v in (data["x"], x))
    assert np.mean(new != 0) < 0.1
    D = np.pad(fit.design.roughness.root, ((0, 0), (1, 0)))
    root = np.linalg.inv(np.linalg.qr(np.vstack([A, np.sqrt(fit.lam) * D]), mode="r"))
    errors = np.sqrt(fit.noise_variance) * np.linalg.norm(new @ root, axis=1)
    low, high = predict(fit, as_table({"x": x}), True).intervals.confidence
    np.testing.assert_allclose((high - low) / 2, stats.t.ppf(0.975, fit.residual_df) * errors, 1e-7)


@pytest.mark.parametrize("cells", [2**22, 2000])
def test_many_pooled_groups_have_the_variance_of_the_mixture_over_lambda(cells, monkeypatch):
    monkeypatch.setattr("regviz.analysis.predicting.grouped_posterior._CELLS_AT_ONCE", cells)
    options = {"x": ["x"], "by": "g", "penalty": "pooling", "curves": "parallel", "lam": 1.0}
    fit, data = fitted(options, 480, 160), rows(480, groups=160)
    assert fit.by_group
    A = np.c_[np.ones(480), data["x"], np.eye(160)[np.arange(480) % 160]]
    posterior, means, variances = _posterior_of(fit), [], []
    for lam in posterior._lams:
        penalty = np.diag(np.r_[0, 0, np.full(160, lam)])
        inverse = np.linalg.inv(A.T @ A + penalty)
        means.append(A @ inverse @ A.T @ data["y"])
        noise = data["y"] @ (data["y"] - means[-1]) / 478
        variances.append(noise * np.sum(A @ inverse * A, axis=1))
    terms = fit.terms(np.arange(480))
    wanted = np.mean(variances, axis=0) + np.var(means, axis=0)
    np.testing.assert_allclose(posterior.spread.variances(terms), wanted, rtol=1e-9)


def test_reading_back_evaluates_few_rows_of_terms_for_each_target(monkeypatch):
    fit, counts, evaluate = fitted(MODELS["smooth"]), [], Design.evaluate

    def counting(design, columns, count):
        counts.append(count)
        return evaluate(design, columns, count)

    monkeypatch.setattr(Design, "evaluate", counting)
    assert np.isfinite(solve(fit, as_table(rows(500, seed=1)), "x").low).mean() > 0.9
    assert 500 < sum(counts) < 30 * 500


def test_brackets_narrow_to_roots_jumps_and_poles():
    functions = [
        lambda x: np.exp(9 * x) - 5,
        lambda x: (0.3 - x) ** 9,
        lambda x: np.sign(x - 0.7),
        lambda x: 1 / (x - 0.6123),
        lambda x: np.inf if x > 0.25 else -1.0,
    ]

    def evaluate(x, brackets):
        return np.array([functions[k](v) for v, k in zip(x, brackets, strict=True)])

    a, b, each = np.zeros(5), np.ones(5), np.arange(5)
    wanted = [optimize.brentq(functions[0], 0, 1, xtol=1e-15), 0.3, 0.7, 0.6123, 0.25]
    places = narrow(evaluate, a, b, evaluate(a, each), evaluate(b, each))
    np.testing.assert_allclose(places, wanted, rtol=0, atol=2e-11)


@pytest.mark.parametrize(
    ("stage", "count", "work"),
    [
        ("Predicting", 200_000, lambda fit, table: predict(fit, table, True)),
        ("Reading back", 3000, lambda fit, table: solve(fit, table, "x")),
    ],
)
def test_progress_rises_and_the_work_can_be_cancelled_halfway(stage, count, work):
    fit, seen = fitted(MODELS["lasso"]), []
    x = np.linspace(0, 3, count)

    def watch():
        if task.stages[-1] == stage:
            seen.append(task.fraction or 0)
            if seen[-1] > 0.5:
                task.cancel()

    task = Task(give_way=watch)
    with task.running(), pytest.raises(Cancelled):
        work(fit, as_table(dict.fromkeys("xzwy", x)))
    assert seen == sorted(seen) and len(set(seen)) > 2
