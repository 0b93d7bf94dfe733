"""Whole models: cross-validation beside cv.glmnet, and tall data.

python -m tests.benchmarks.models
"""

import time
import tracemalloc

import numpy as np
from threadpoolctl import threadpool_limits

import regviz
from regviz.analysis.selection.validation import validate
from regviz.analysis.workspace import Workspace
from regviz.base.studies import last
from regviz.data.frames import as_table
from regviz.model.path import Path
from regviz.solvers import loading
from regviz.workflow.defaults import opening_settings
from tests.benchmarks import r_peers, workloads


def cross_validation(name):
    """From the table to the fit on all rows and the error of ten folds, at each of 100 λ."""
    work = workloads.LASSO[name]()
    folds, lams = np.arange(len(work.y)) % 10, work.lams()
    columns = {f"x{j}": column for j, column in enumerate(work.A.T)}
    settings = opening_settings(as_table(columns | {"fold": folds, "y": work.y}))
    settings = settings.changed(inputs=tuple(columns), fold_column="fold", penalty="lasso")
    penalization = settings.penalization

    def seconds():
        start = time.perf_counter()
        model = Workspace().reduced(settings)
        path = Path(model.problem(penalization), penalization)
        path.at(lams)
        last(validate(model, path, lams))
        return time.perf_counter() - start

    # In turns, because the speed of a shared machine drifts.
    rounds = [
        (min(seconds() for _ in range(15)), r_peers.cv_glmnet(work.A, work.y, lams, folds)[0])
        for _ in range(3)
    ]
    ours, theirs = np.min(rounds, axis=0)
    print(f"| {name} | {1000 * ours:.1f} | {1000 * theirs:.1f} | {theirs / ours:.1f} |")


def tall(rows, **model):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, rows)
    table = as_table({"x": x, "y": np.sin(6 * x) + rng.normal(0, 0.3, rows)})
    start = time.perf_counter()
    regviz.fit(table, "y", basis="poly", degree=10, **model)
    seconds = time.perf_counter() - start
    # Traced in a second run, since resident memory hides what the allocator reuses.
    tracemalloc.start()
    regviz.fit(table, "y", basis="poly", degree=10, **model)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    what = "lasso, λ by 10-fold CV" if model else "least squares"
    print(f"| {rows:,} | {what} | {seconds:.2f} | {peak / 1e6:.0f} |")


if __name__ == "__main__":
    loading.warm()
    with threadpool_limits(1):
        print("| workload | regviz ms | cv.glmnet ms | × regviz |")
        for workload in ("sparse", "poly", "rbf"):
            cross_validation(workload)
        print("| rows | model | seconds | MB above the table |")
        for count in (1_000_000, 10_000_000):
            tall(count)
            tall(count, penalty="lasso")
