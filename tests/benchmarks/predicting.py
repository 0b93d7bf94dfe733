"""What the intervals add to the cost of predicting and of reading back.

python -m tests.benchmarks.predicting [calls | commands [WORD]]

Each cell gives the seconds with intervals, the seconds without, and their ratio. `commands` runs
`regviz predict` on a saved project and a CSV file, with and without `--no-intervals`. Reading back
has no such flag, so it is set against predicting as many rows with it. `calls` times only the
computation, on a fit that is already made. Set no thread variable: users set none.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter as clock
from unittest.mock import patch

import numpy as np
import polars as pl

import regviz
from regviz.analysis.predicting import solving
from regviz.analysis.predicting.prediction import predict
from regviz.data.frames import as_table
from regviz.project.format import Project, save_project

TRAINING_ROWS, FEW, MANY, TARGETS = 1000, 100, 1_000_000, 10_000
MOST_CELLS = 20_000_000
POLY, POOL = {"basis": "poly", "degree": 9}, {"x": ["x0"], "by": "g", "penalty": "pooling"}

# The number of inputs, the number of groups, and the options.
MODELS = {
    "ridge, degree 9": (1, 0, POLY | {"penalty": "ridge"}),
    "lasso, degree 9": (1, 0, POLY | {"penalty": "lasso"}),
    "smooth": (1, 0, {"penalty": "smooth"}),
    "pooling, 10 groups": (1, 10, POOL),
    "pooling, 100 groups": (1, 100, POOL),
    "ridge, 20 inputs": (20, 0, {"penalty": "ridge"}),
    "lasso, 20 inputs": (20, 0, {"penalty": "lasso"}),
    "elastic net, 20 inputs": (20, 0, {"penalty": "elastic-net"}),
    "subset, 20 inputs": (20, 0, {"penalty": "subset"}),
    "logistic lasso, 20 inputs": (20, 0, {"penalty": "lasso", "loss": "logistic"}),
    "ridge, 200 inputs": (200, 0, {"penalty": "ridge"}),
    "lasso, 200 inputs": (200, 0, {"penalty": "lasso"}),
}


def draw(name, rows, seed):
    """Return the columns. The target of a logistic model is its true probability."""
    (inputs, groups, options), rng = MODELS[name], np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (inputs, rows)).round(4)
    signal = X[0] + 0.3 * np.sin(2 * X[0]) + (-0.8) ** np.arange(1, inputs) @ X[1:]
    columns = {f"x{j}": x for j, x in enumerate(X)}
    if groups:
        codes = rng.integers(0, groups, rows)
        columns["g"] = np.array([f"g{i}" for i in range(groups)])[codes]
        signal += np.sin(codes)
    if "loss" in options:
        return columns | {"y": 1 / (1 + np.exp(-signal))}
    return columns | {"y": signal + 0.3 * rng.standard_normal(rows)}


def fitted(name):
    columns, options = draw(name, TRAINING_ROWS, 0), MODELS[name][2]
    if "loss" in options:
        columns["y"] = 1.0 * (np.random.default_rng(1).random(TRAINING_ROWS) < columns["y"])
    return regviz.fit(columns, y="y", **options)


def row_counts(name):
    return FEW, min(MANY, MOST_CELLS // MODELS[name][0])


def seconds(call, *arguments, **keywords):
    start = clock()
    call(*arguments, **keywords)
    return clock() - start


def calls(name):
    fit = fitted(name)._fit
    for rows in row_counts(name):
        table = as_table(draw(name, rows, 2))
        plain = min(seconds(predict, fit, table) for _ in range(2))
        yield seconds(predict, fit, table, intervals=True), plain
    table = as_table(draw(name, TARGETS, 2))
    with patch.object(solving, "intervals_for", return_value=(None, np.ones(TARGETS), [])):
        plain = seconds(solving.solve, fit, table, "x0")
    yield seconds(solving.solve, fit, table, "x0"), plain


def commands(name):
    with tempfile.TemporaryDirectory() as folder:
        project, file, out = (Path(folder, n) for n in ("model.regviz", "rows.csv", "out.csv"))
        save_project(Project(fitted(name)._fit.settings), project)
        command = [sys.executable, "-m", "regviz", "predict", project, file, "--out", out]

        def run(*flags):
            return seconds(subprocess.run, [*command, *flags], check=True, capture_output=True)

        for rows in row_counts(name):
            pl.DataFrame(draw(name, rows, 2)).drop("y").write_csv(file)
            yield run(), run("--no-intervals")
        pl.DataFrame(draw(name, TARGETS, 2)).write_csv(file)
        yield run("--solve-for", "x0"), run("--no-intervals")


if __name__ == "__main__":
    measure = {"calls": calls, "commands": commands}[(sys.argv[1:] or ["commands"])[0]]
    print(f"| model | {FEW} rows | {MANY:,} rows | read back {TARGETS:,} |\n|---|---|---|---|")
    for name in (name for name in MODELS if "".join(sys.argv[2:]) in name):
        cells = [f"{a:.3f} / {b:.3f} = {a / b:.1f}" for a, b in measure(name)]
        if (rows := row_counts(name)[1]) < MANY:
            cells[1] += f" ({rows:,} rows)"
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
