"""A smooth beside mgcv::gam, and a step of its slider in the window beside one of ridge.

python -m tests.benchmarks.smoothing
"""

import time

import numpy as np

import regviz
from regviz.data.frames import as_table
from tests.benchmarks import r_peers
from tests.benchmarks.frames import screen

ROWS = 100_000


def slider_steps():
    """In turns, because the speed of a shared machine drifts."""
    from tests.benchmarks.frame_scenarios import RIDGE, lambda_steps, opened

    models = {"ridge, degree 9": RIDGE}
    for name, knots in (("8 knots", "even"), ("100 knots", "data")):
        spline = RIDGE.changed(basis="spline", count=8, knots=knots)
        models |= {f"{p}, {name}": spline.changed(penalty=p) for p in ("ridge", "smooth")}
    times = {name: [] for name in models}
    with opened() as bench:
        for _ in range(5):
            for name, settings in models.items():
                times[name].append(np.median(lambda_steps(settings)(bench)))
    print("| λ step at 100 rows | median ms, best round |")
    for name, own in times.items():
        print(f"| {name} | {min(own):.1f} |")


def beside_gam():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, ROWS)
    truth = np.sin(12 * x) / (1 + x)
    y = truth + rng.normal(0, 0.3, ROWS)
    table, ours, theirs = as_table({"x": x, "y": y}), [], []
    for _ in range(3):
        for _ in range(5):
            start = time.perf_counter()
            fit = regviz.fit(table, "y", penalty="smooth", count=40, knots="quantile", cv=10)
            ours.append(time.perf_counter() - start)
        seconds, fitted = r_peers.gam(x, y)
        theirs.append(seconds)
    print("| | seconds | × regviz | RMS distance from the true curve |")
    for name, times, curve in (("regviz", ours, fit.predict(table)), ("gam", theirs, fitted)):
        miss = np.sqrt(np.mean((curve - truth) ** 2))
        print(f"| {name} | {min(times):.3f} | {min(times) / min(ours):.1f} | {miss:.4f} |")


if __name__ == "__main__":
    beside_gam()
    with screen():
        slider_steps()
