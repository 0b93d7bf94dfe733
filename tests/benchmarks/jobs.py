"""Whole calls of `regviz.fit` beside the peers, from columns in memory to the answer.

python -m tests.benchmarks.jobs [JOB...]
"""

import os
import subprocess
import sys
import time
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import RidgeCV

import regviz
from regviz.solvers import loading
from tests.benchmarks import r_peers

SEEDS = range(6)


def correlated(n, p, seed):
    rng = np.random.default_rng(seed)
    A = rng.standard_normal((n, p)) + rng.standard_normal((n, 1))
    j = np.arange(min(p, 20))
    signal = A[:, j] @ ((-1.0) ** j * np.exp(-j / 10))
    return A, signal + signal.std() / 3 * rng.standard_normal(n)


def as_columns(A, y):
    return {f"x{j}": np.ascontiguousarray(column) for j, column in enumerate(A.T)} | {"y": y}


def best_of(call, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def cv_glmnet(mix=1.0, folds=10):
    return lambda A, y: r_peers.cv_glmnet(A, y, np.arange(len(y)) % (folds or len(y)), mix)[0]


def lstsq(A, y):
    return best_of(lambda: np.linalg.lstsq(np.column_stack([np.ones(len(y)), A]), y))


def ridge_cv(A, y):
    return best_of(lambda: RidgeCV(np.geomspace(1e-2, 1e6, 100)).fit(A, y))


class Job(NamedTuple):
    n: int
    p: int
    options: dict
    peer: object
    target: float | None


JOBS = {
    "lasso-small": Job(80, 100, {"penalty": "lasso"}, cv_glmnet(), None),
    "lasso-medium": Job(2000, 500, {"penalty": "lasso"}, cv_glmnet(), 3),
    "lasso-wide": Job(200, 5000, {"penalty": "lasso"}, cv_glmnet(), 3),
    "elastic-net": Job(2000, 500, {"penalty": "elastic-net"}, cv_glmnet(0.5), 2),
    "lasso-loo": Job(1000, 20, {"penalty": "lasso", "cv": "loo"}, cv_glmnet(folds=None), 5),
    "least-squares": Job(3000, 1000, {}, lstsq, 1),
    "least-squares-wide": Job(200, 10_000, {}, lstsq, 0.5),
    "ridge-loo": Job(3000, 500, {"penalty": "ridge", "cv": "loo"}, ridge_cv, 5),
}


def measure(job, seed):
    """Seconds: the peer's and ours."""
    A, y = correlated(job.n, job.p, seed)
    columns = as_columns(A, y)

    def ours():
        assert regviz.fit(columns, "y", **job.options).optimal

    return job.peer(A, y), best_of(ours)


def main(names):
    loading.warm()
    print(f"\nCores: {len(os.sched_getaffinity(0))}\n")
    print("| job | peer, ms | regviz, ms | median ratio | slowest seed | target |")
    print("|---|---|---|---|---|---|")
    for name in names or JOBS:
        peer, ours = np.transpose([measure(JOBS[name], seed) for seed in SEEDS])
        times = [f"{1000 * np.median(seconds):,.0f}" for seconds in (peer, ours)]
        ratios = np.median(peer / ours), np.min(peer / ours)
        cells = [name, *times, *(f"{ratio:.2f}" for ratio in ratios), JOBS[name].target or ""]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def again_on_one_core():
    """In a new process, since BLAS counts the cores when it is loaded."""
    if len(cores := os.sched_getaffinity(0)) > 1:
        subprocess.run(["taskset", "-c", str(min(cores)), *sys.orig_argv], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
    again_on_one_core()
