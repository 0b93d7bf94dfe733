"""A whole `regviz.fit` under each loss, against R. It sets no thread variable.

    python tests/benchmarks/losses.py [WORD...]     only the jobs whose names have a word

The gap is the largest difference in a coefficient, or that in the least cross-validated deviance.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import regviz
from tests.benchmarks import r_peers

# Rows, inputs, options, the peer, and the least that its time over ours should be.
JOBS = {
    "logistic": (200_000, 20, {"loss": "logistic"}, "glm", 3),
    "logistic lasso, 10 folds": (
        *(2_000, 200, {"loss": "logistic", "penalty": "lasso", "folds": "fold"}),
        *("cv.binomial", 1),
    ),
    "Huber": (200_000, 20, {"loss": "huber"}, "rlm", 2),
    "bisquare": (20_000, 10, {"loss": "bisquare"}, "lmrob", 1),
    "median": (100_000, 10, {"loss": "quantile"}, "rq", 1),
}


def correlated(n, p, loss):
    rng = np.random.default_rng(0)
    A = rng.standard_normal((n, p)) + rng.standard_normal((n, 1))
    j = np.arange(min(p, 20))
    signal = A[:, j] @ ((-1.0) ** j * np.exp(-j / 10))
    if loss == "logistic":
        return A, 1.0 * (signal > rng.logistic(size=n))
    return A, signal + signal.std() / 3 * rng.standard_t(3, n)


def timed_fit(A, y, folds, options):
    inputs = {f"x{j}": column for j, column in enumerate(np.ascontiguousarray(A.T))}
    table, times = inputs | {"y": y, "fold": folds}, []
    for _ in range(3):
        start = time.perf_counter()
        fit = regviz.fit(table, "y", list(inputs), **options)
        times.append(time.perf_counter() - start)
    assert fit.optimal
    return min(times), fit


def main(words):
    warnings.simplefilter("ignore", regviz.RegvizWarning)
    print(f"{'in seconds':<42}{'ours':>8}{'R':>8}{'R ÷ ours':>10}{'target':>8}{'gap':>10}")
    for name, (n, p, options, peer, target) in JOBS.items():
        if words and not any(word in name for word in words):
            continue
        (A, y), folds = correlated(n, p, options["loss"]), np.arange(n) % 10
        ours, fit = timed_fit(A, y, folds, options)
        theirs, answer = r_peers.under_loss(peer, A, y, folds)
        own = fit.cv_loss if "folds" in options else np.append(fit.intercept, fit.coefficients)
        job, gap = f"{name}, {n:,} × {p}", np.abs(own - answer).max()
        print(f"{job:<42}{ours:8.2f}{theirs:8.2f}{theirs / ours:10.2f}{target:8}{gap:10.0e}")


if __name__ == "__main__":
    main(sys.argv[1:])
