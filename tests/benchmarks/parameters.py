"""The search for parameters on NIST's nonlinear sets, with no starting values.

python -m tests.benchmarks.parameters CASES.json

Each case has the `args` of `regviz fit`, and the certified RSS as the first value that it expects.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

import regviz
from regviz.cli.arguments import parse
from regviz.cli.sources import model_options


def seconds(case, folder):
    arguments = parse(case["args"])
    table, times = regviz.read_table(folder / arguments.file), []
    options = {name: v for name, v in model_options(arguments).items() if v is not None}
    for _ in range(3):
        start = time.perf_counter()
        fit = regviz.fit(table, **options)
        times.append(time.perf_counter() - start)
    error = abs(fit.rss / case["expect"][0]["value"] - 1)
    print(f"| {case['name']} | {len(fit.parameters)} | {min(times):.2f} | {error:.0e} |")
    return min(times)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    print("| set | parameters | seconds | error of the RSS |")
    found = [seconds(case, path.parent) for case in json.loads(path.read_text())]
    print(f"median {np.median(found):.2f} s, longest {max(found):.2f} s")
