"""How often the 95% intervals hold the truth, in seeded simulations at the default settings.

python -m tests.benchmarks.interval_coverage [REPEATS [WORD]]

Each repeat draws a truth, training rows and 100 new rows. The table gives the share of the new rows
whose true mean is in the confidence interval, the share whose target is in the prediction interval,
and the width of that interval over the narrowest one about the fit that holds 95% of them.
"""

import sys
from functools import partial

import numpy as np

from regviz.analysis.predicting.prediction import predict
from regviz.analysis.predicting.solving import solve
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings
from regviz.workflow.request import request

NEW = 100

# Each of these returns the columns, the true mean and the SD of n + NEW rows, and then n.


def linear(rng, n, p, k, noise=1.0, shared=0.0):
    X = rng.standard_normal((n + NEW, p)) + shared * rng.standard_normal((n + NEW, 1))
    beta = np.append(rng.standard_normal(k) * (0.5 if k == p else 2), np.zeros(p - k))
    return {f"x{j}": X[:, j] for j in range(p)}, X @ beta, noise, n


def curve(rng, n, shape=lambda x: np.sin(2 * np.pi * x), noise=0.25):
    x = rng.uniform(0, 1, n + NEW)
    return {"x": x}, shape(x), noise, n


def spike(x):
    return np.sin(6 * x) + 2 * np.exp(-(((x - 0.5) / 0.03) ** 2))


def grouped(rng, groups, each, between=1.0, slopes=0.0, unseen=False):
    n, new = groups * each, groups + np.arange(NEW) if unseen else rng.integers(0, groups, NEW)
    g, x = np.append(np.arange(n) % groups, new), rng.uniform(0, 4, n + NEW)
    offset, slope = rng.standard_normal((2, groups + NEW))
    truth = between * offset[g] + (1 + slopes * slope[g]) * x
    return {"x": x, "g": [f"g{i}" for i in g]}, truth, 1.0, n


def decays(rng, groups, each):
    columns, _, _, n = grouped(rng, groups, each)
    start = 4 + rng.standard_normal(groups)[[int(name[1:]) for name in columns["g"]]]
    return columns, 1 + start * np.exp(-columns["x"]), 0.2, n


def with_bars(rng, n, follow=True):
    x = rng.uniform(1, 40, n + NEW)
    sd = 0.2 + 0.05 * x if follow else rng.lognormal(0, 0.6, n + NEW)
    return {"x": x, "sd": sd, "w": 7 / sd**2}, 2 * x, sd, n


DENSE, SPARSE = partial(linear, n=40, p=60, k=60), partial(linear, n=80, p=200, k=6)
TALL = partial(linear, n=100, p=20, k=4, shared=0.7)
SINE, SPIKE = partial(curve, n=40), partial(curve, n=200, shape=spike, noise=0.1)
DECAY = partial(curve, n=20, shape=lambda x: 1 + 4 * np.exp(-4 * x), noise=0.15)
RISING = partial(curve, n=40, shape=lambda x: 1 + 2 * x, noise=0.2)
BARS = partial(with_bars, n=30)
POLY = {"basis": "poly", "degree": 9}
SMOOTH = {"penalty": "smooth", "knots": "data"}
POOL = {"x": ["x"], "by": "g", "penalty": "pooling"}
PARALLEL = POOL | {"curves": "parallel"}
SIGMA = {"x": ["x"], "sigma": "sd"}

CASES = {
    "least squares": (TALL, {}),
    "least squares, 60 terms on 40 rows": (DENSE, {}),
    "ridge, 60 terms on 40 rows": (DENSE, {"penalty": "ridge"}),
    "ridge, weak signal": (partial(DENSE, noise=8.0), {"penalty": "ridge"}),
    "ridge at 1se": (TALL, {"penalty": "ridge", "lam": "1se"}),
    "ridge, degree 9": (SINE, POLY | {"penalty": "ridge"}),
    "lasso": (TALL, {"penalty": "lasso"}),
    "lasso at 1se": (TALL, {"penalty": "lasso", "lam": "1se"}),
    "lasso at 1se, degree 9": (SINE, POLY | {"penalty": "lasso", "lam": "1se"}),
    "lasso at 1se, 6 of 200 terms": (SPARSE, {"penalty": "lasso", "lam": "1se"}),
    "lasso, 5 of 60 terms on 40 rows": (partial(DENSE, k=5), {"penalty": "lasso"}),
    "lasso, 60 terms on 40 rows": (DENSE, {"penalty": "lasso"}),
    "lasso, refitted": (TALL, {"penalty": "lasso", "refit": True}),
    "elastic net, 6 of 200 terms": (SPARSE, {"penalty": "elastic-net"}),
    "subset": (partial(linear, n=30, p=10, k=3, noise=2.0), {"penalty": "subset"}),
    "smooth": (SINE, SMOOTH),
    "smooth at 1se": (SINE, SMOOTH | {"lam": "1se"}),
    "smooth, 15 rows": (partial(curve, n=15), SMOOTH),
    "smooth, spike": (SPIKE, SMOOTH),
    "pooling, offsets": (partial(grouped, groups=12, each=4), PARALLEL),
    "pooling, alike groups": (partial(grouped, groups=12, each=4, between=0.3), PARALLEL),
    "pooling, lines": (partial(grouped, groups=10, each=6, slopes=0.5), POOL),
    "pooling, cubics that differ only in level": (
        partial(grouped, groups=10, each=8, between=3),
        POOL | {"basis": "poly"},
    ),
    "pooling, new groups that differ only in level": (
        partial(grouped, groups=10, each=8, between=3, unseen=True),
        POOL | {"basis": "poly"},
    ),
    "pooling, new groups": (partial(grouped, groups=12, each=4, between=2, unseen=True), PARALLEL),
    "pooling, new lines": (partial(grouped, groups=5, each=8, slopes=0.7, unseen=True), POOL),
    "named parameters": (DECAY, {"model": "decay"}),
    "named parameters, ridge": (DECAY, {"model": "decay", "penalty": "ridge"}),
    "named parameters, pooling": (partial(decays, groups=6, each=8), POOL | {"model": "decay"}),
    "the log": (RISING, {"power": 0.0}),
    "the best power": (RISING, {"power": "best"}),
    "error bars that grow": (BARS, SIGMA),
    "error bars that follow nothing": (partial(BARS, follow=False), SIGMA),
    "error bars, ridge": (BARS, SIGMA | POLY | {"penalty": "ridge"}),
    "precision weights": (BARS, {"x": ["x"], "weights": "w", "weights_are": "precisions"}),
}
READ_BACK = {
    "reading back, ridge at 1se": (RISING, {"penalty": "ridge", "lam": "1se"}),
    "reading back, error bars": (BARS, SIGMA),
}


def drawn(draw, options, seed):
    """The fit, the new rows without their SDs, and their true means and targets."""
    rng = np.random.default_rng(seed)
    columns, truth, sd, n = draw(rng)
    y = truth + sd * rng.standard_normal(len(truth))
    if "power" in options:
        truth, y = np.exp(truth), np.exp(y)
    table = as_table({name: values[:n] for name, values in (columns | {"y": y}).items()})
    workspace = Workspace()
    fit = workspace.fit(request(Settings(Data(table, "y")), options, workspace).settings)
    new = {name: values[n:] for name, values in columns.items() if name not in ("sd", "w")}
    return fit, new, truth[n:], y[n:]


def share_within(values, low, high):
    return np.mean((low <= values) & (values <= high))


def coverage(name, repeats):
    """For rows with error bars, the noisier half counts, since a mean would hide it."""
    found = []
    for seed in range(repeats):
        fit, new, truth, y = drawn(*(CASES | READ_BACK)[name], seed)
        kept = new["x"] > 20 if fit.sample.weights.values is not None else np.ones(NEW, bool)
        if name in READ_BACK:
            solved = solve(fit, as_table({"y": y[kept]}), "x")
            found.append((np.nan, share_within(new["x"][kept], solved.low, solved.high), np.nan))
            continue
        rows = as_table({column: np.asarray(values)[kept] for column, values in new.items()})
        predicted, truth, y = predict(fit, rows, intervals=True), truth[kept], y[kept]
        mean, row = predicted.intervals.confidence, predicted.intervals.prediction
        width = np.mean(row[1] - row[0]) / (2 * np.quantile(np.abs(y - predicted.values), 0.95))
        found.append((share_within(truth, *mean), share_within(y, *row), width))
    confidence, prediction, widths = np.transpose(found)
    return confidence.mean(), prediction.mean(), np.median(widths)


if __name__ == "__main__":
    repeats, word = int((sys.argv[1:] or [100])[0]), "".join(sys.argv[2:])
    print("| model | confidence | prediction | width |\n|---|---|---|---|")
    for name in (name for name in CASES | READ_BACK if word in name):
        print(
            "| {} | {:.1%} | {:.1%} | {:.2f} |".format(name, *coverage(name, repeats)), flush=True
        )
