"""The rows that carry a coefficient, against leaving out every row in turn."""

import warnings

import numpy as np
import pytest
from scipy import optimize, special, stats

import regviz
from regviz.analysis.diagnostics import overturning
from regviz.base.studies import last


def fit(rows, **options):
    with warnings.catch_warnings(action="ignore", category=regviz.RegvizWarning):
        return regviz.fit(rows, "y", ["x", "z"], **{"overturn": "x"} | options)


def rows_of(n=40, slope=0.45, seed=3):
    rng = np.random.default_rng(seed)
    x, z = rng.standard_normal((2, n))
    return {"x": x, "z": z, "y": slope * x + z + rng.standard_normal(n), "w": 0.5 + rng.random(n)}


def by_brute_force(rows, estimate):
    """`estimate` gives the slope and its p for a design and a target, and the rows they are."""
    X, kept = np.column_stack([rows["x"] ** 0, rows["x"], rows["z"]]), list(range(len(rows["x"])))
    gone, changes = [], {"sign": None, "significance": None}
    while len(gone) <= len(X) // 4:
        slope, p = estimate(X[kept], rows["y"][kept], kept)
        if p >= 0.05 and changes["significance"] is None:
            changes["significance"] = gone.copy()
        if slope <= 0:
            return changes | {"sign": gone}
        others = [[i for i in kept if i != row] for row in kept]
        gone.append(1 + kept.pop(np.argmin([estimate(X[r], rows["y"][r], r)[0] for r in others])))
    return changes


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"robust_errors": True}])
def test_least_squares_matches_brute_force(options):
    rows = rows_of()

    def estimate(X, y, kept):
        root = np.sqrt(rows["w"][kept]) if "weights" in options else np.ones(len(y))
        X, y = X * root[:, None], y * root
        r = y - X @ (P := np.linalg.pinv(X)) @ y
        spread = (
            r / (1 - np.diag(X @ P))
            if "robust_errors" in options
            else (r @ r / (len(y) - 3)) ** 0.5
        )
        return P[1] @ y, 2 * stats.t.sf(P[1] @ y / np.linalg.norm(P[1] * spread), len(y) - 3)

    expected = by_brute_force(rows, estimate)
    assert expected["significance"] and expected["sign"]
    assert fit(rows, **options).overturn == expected


def test_logistic_matches_brute_force():
    rows = rows_of(48, seed=5)
    rows["y"] = 1.0 * (rows["y"] - rows["z"] > 0)

    def estimate(X, y, kept):
        b = optimize.root(lambda b: X.T @ (y - special.expit(X @ b)), np.zeros(3)).x
        p = special.expit(X @ b)
        return b[1], 2 * stats.norm.sf(b[1] / np.linalg.inv((X.T * p * (1 - p)) @ X)[1, 1] ** 0.5)

    expected = by_brute_force(rows, estimate)
    assert expected["sign"] and fit(rows).overturn == expected


def test_a_strong_result_is_never_called_robust():
    result = fit(rows_of(slope=5))
    assert result.overturn == {"sign": None, "significance": None}
    assert "others may change it" in result.notes[-1] and "robust" not in result.notes[-1]
    assert result.rows_used == 40


def test_test_rows_stay_out_of_every_refit():
    rows = rows_of(60)
    split = fit(rows, test_fraction=0.3)
    training = np.flatnonzero(split._fit.sample.training)
    alone = fit({name: values[training] for name, values in rows.items()})
    assert split.overturn["sign"] == (training[np.array(alone.overturn["sign"]) - 1] + 1).tolist()


def test_tall_data_leave_in_batches_that_do_change_the_sign(monkeypatch):
    rows = rows_of(1500, slope=0.15)
    model = fit(rows, overturn=None)._fit
    one_by_one = last(overturning.overturning(model, "x").run())
    monkeypatch.setattr(overturning, "_MOST_CELLS", 0)
    batched = last(overturning.overturning(model, "x").run())
    assert len(batched.steps) < 30 < one_by_one.sign <= batched.sign <= 1.05 * one_by_one.sign
    rest = {name: np.delete(values, batched.rows) for name, values in rows.items()}
    assert fit(rest, overturn=None).coefficients[0] <= 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"penalty": "ridge", "lam": 1}, "under a penalty"),
        ({"overturn": "xx"}, "no term “xx”"),
        ({"loss": "quantile"}, "no single row"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(regviz.RegvizError, match=words):
        fit(rows_of(), **options)
