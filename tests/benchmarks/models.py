"""Whole fits of tall data.

python -m tests.benchmarks.models
"""

import time
import tracemalloc

import numpy as np

import regviz
from regviz.data.frames import as_table
from regviz.solvers import loading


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
    print("| rows | model | seconds | MB above the table |")
    for count in (1_000_000, 10_000_000):
        tall(count)
        tall(count, penalty="lasso")
