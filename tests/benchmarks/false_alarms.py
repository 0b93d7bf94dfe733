"""How often data that meet the model get the warning of a deciding row, or of curved residuals.

Run it as `python tests/benchmarks/false_alarms.py [DATA SETS FOR EACH CASE]`.
"""

import sys

import numpy as np

from regviz.analysis.assumptions.checks import assumption_notes
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings

LEADS = ("One row decides", "The residuals curve")
# Each has rows, inputs, the SD of the logs of the inputs (0 for normal inputs), and the noise.
CASES = [
    *((n, 1, 0, "gaussian") for n in (8, 15, 40, 300)),
    *((n, 1, skew, "gaussian") for n in (12, 30, 200) for skew in (1, 2)),
    (30, 10, 0, "gaussian"),
    (100, 20, 1, "gaussian"),
    *(
        (n, p, skew, loss)
        for loss in ("logistic", "poisson")
        for n, p, skew in ((40, 1, 0), (60, 2, 1), (300, 8, 1))
    ),
    (60, 2, 0, "huber"),
]


def warnings_of(rng, n, p, skew, noise):
    X = rng.standard_normal((n, p))
    X = np.exp(skew * X) if skew else X
    eta = ((X - X.mean(axis=0)) / X.std(axis=0)).sum(axis=1) / np.sqrt(p)
    if noise == "logistic":
        y = 1.0 * (rng.random(n) < 1 / (1 + np.exp(-eta)))
    elif noise == "poisson":
        y = 1.0 * rng.poisson(np.exp(1 + eta / 2))
    else:
        y = 2 * eta + rng.standard_normal(n)
    columns = {f"x{j}": x for j, x in enumerate(X.T)}
    data = Data(as_table(columns | {"y": y}), "y", loss="squared" if noise == "gaussian" else noise)
    notes = list(assumption_notes(Workspace().fit(Settings(data).changed(inputs=tuple(columns)))))
    return [any(note.startswith(lead) for note in notes) for lead in LEADS]


def main(count):
    print(f"rows inputs skew noise: of {count} data sets, those with a deciding row; with a curve")
    for seed, case in enumerate(CASES):
        rng = np.random.default_rng(seed)
        print(*case, *np.sum([warnings_of(rng, *case) for _ in range(count)], axis=0), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
