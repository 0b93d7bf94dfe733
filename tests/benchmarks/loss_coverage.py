"""How often the 95% intervals of other losses hold the true curve, and a new count.

python -m tests.benchmarks.loss_coverage [REPEATS]
"""

import sys
import warnings

import numpy as np
from scipy.special import expit

import regviz
from regviz.analysis.predicting.prediction import predict
from regviz.data.frames import as_table

_SMOOTH = {"penalty": "smooth", "lam": 0.003}
CASES = {
    "logistic": {},
    "logistic, smooth": _SMOOTH,
    "logistic, lasso": {"penalty": "lasso", "lam": 8.0},
    "poisson": {"exposure": "t"},
    "poisson, overdispersed": {"exposure": "t"},
    "poisson, smooth": _SMOOTH | {"exposure": "t"},
    "huber": {},
    "huber, ridge": {"penalty": "ridge", "lam": 2.0},
    "bisquare, smooth": _SMOOTH,
}


def coverage(case, repeats, rows=150):
    rng, loss, curve, new = np.random.default_rng(0), case.split(",")[0], [], []
    for _ in range(repeats):
        x, t = rng.uniform(-2, 2, rows), rng.uniform(1, 4, rows)
        truth = 0.3 + (np.sin(1.5 * x) if "smooth" in case else 0.7 * x)
        if loss == "logistic":
            y, later = rng.random((2, rows)) < (truth := expit(truth))
        elif loss == "poisson":
            truth = t * np.exp(truth)
            means = rng.gamma(truth / 2, 2, (2, rows)) if "overdispersed" in case else [truth] * 2
            y, later = rng.poisson(means)
        else:
            y, later = truth + 0.5 * rng.standard_t(2, (2, rows))
        data = {"x": x, "t": t, "y": 1.0 * y}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", regviz.RegvizWarning)
            fit = regviz.fit(data, "y", "x", loss=loss, **CASES[case])._fit
        intervals = predict(fit, as_table(data), intervals=True).intervals
        (a, b), (c, d) = intervals.confidence, intervals.prediction
        curve.append((a <= truth) & (truth <= b))
        new.append(np.where(np.isnan(c), np.nan, (c <= later) & (later <= d)))
    return np.mean(curve), np.mean(new)


if __name__ == "__main__":
    for case in CASES:
        curve, new = coverage(case, int(sys.argv[1]) if sys.argv[1:] else 200)
        print(f"{case:24} curve {curve:.3f}   new count {new:.3f}")
