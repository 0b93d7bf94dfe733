"""Many groups beside R's nlme: the whole job, with its record and notes, at default threads.

python -m tests.benchmarks.groups
"""

import time
import tracemalloc
import warnings
from functools import partial

import numpy as np

import regviz
from regviz.analysis.predicting.prediction import predict
from regviz.data.frames import as_table
from tests.benchmarks import r_peers

ROWS_EACH = 20
POOLED, DECAY = {"penalty": "pooling"}, {"model": "decay"}
JOBS = {
    "pooled lines, λ by cross-validation": POOLED,
    "separate lines": {},
    "parallel lines": {"curves": "parallel"},
    "a smooth for each group": {"penalty": "smooth"},
    "a parallel smooth": {"penalty": "smooth", "curves": "parallel"},
    "robust errors": {"robust_errors": True},
    "ridge": {"penalty": "ridge"},
    "separate decays": DECAY,
}


def workload(groups, options):
    rng = np.random.default_rng(0)
    g = np.repeat(np.arange(groups), ROWS_EACH)
    x, (a, b, c) = rng.uniform(0, 10, len(g)), rng.normal(size=(3, groups))[:, g]
    curve = 2 + a + (1 + 0.3 * b) * x
    if options is DECAY:
        curve = 2 + a + (20 + 2 * b) * np.exp(-0.5 * np.exp(0.2 * c) * x)
    y = curve + rng.normal(0, 0.5, len(g))
    return (x, g, y), as_table({"x": x, "g": [f"g{k:04}" for k in g], "y": y})


def fit_groups(table, options):
    return regviz.fit(table, "y", "x", by="g", **options)


def best_time(call, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def beside_nlme():
    print("| job | groups | regviz, s | nlme, s | nlme over regviz | fitted values differ by |")
    for (name, options), groups, peer in zip(
        (item for item in JOBS.items() if item[1] in (POOLED, {}, DECAY)),
        (1000, 1000, 300),
        ("lme", "lmList", "nlsList"),
        strict=True,
    ):
        arrays, table = workload(groups, options)
        ours, fit = best_time(partial(fit_groups, table, options))
        theirs, fitted = r_peers.nlme(peer, *arrays)
        apart = np.nanmax(np.abs(fit.fitted - fitted))
        print(
            f"| {name} | {groups} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f} | {apart:.1g} |"
        )


def growth():
    print("| job | s at 100 groups | 300 | 1,000 | MB allocated at 1,000 |")
    for name, options in JOBS.items():
        calls = [partial(fit_groups, workload(n, options)[1], options) for n in (100, 300, 1000)]
        times = " | ".join(f"{best_time(call, 2)[0]:.2f}" for call in calls)
        tracemalloc.start()
        calls[-1]()
        print(f"| {name} | {times} | {tracemalloc.get_traced_memory()[1] / 1e6:.0f} |")
        tracemalloc.stop()
    fit = fit_groups(workload(300, POOLED)[1], POOLED)._fit
    new = as_table({"x": np.full(600, 5.0), "g": [f"g{k:04}" for k in range(600)]})
    seconds, _ = best_time(partial(predict, fit, new, intervals=True), 1)
    print(f"Predicting 600 rows with intervals from 300 pooled groups takes {seconds:.2f} s.")


if __name__ == "__main__":
    warnings.simplefilter("ignore", regviz.RegvizWarning)
    beside_nlme()
    growth()
