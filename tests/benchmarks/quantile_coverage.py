"""How often the bootstrap's 95% interval holds a true slope, and how often its joint test rejects.

Run it as `python tests/benchmarks/quantile_coverage.py [samples]`.
"""

import sys
import warnings

import numpy as np
from scipy.special import ndtri, stdtrit

import regviz


def uneven_noise(rng, rows, tau):
    x = rng.uniform(0, 1, rows)
    fit = regviz.fit({"x": x, "y": x + (0.2 + x) * rng.normal(size=rows)}, "y", "x", quantile=tau)
    error = fit.coefficients[0] - 1 - ndtri(tau)
    return abs(error) <= stdtrit(rows - 2, 0.975) * fit.std_errors[0]


def subjects(rng, count):
    who = np.repeat(np.arange(count), 6)
    x, y = (rng.normal(size=count)[who] + 0.5 * rng.normal(size=len(who)) for _ in range(2))
    fit = regviz.fit({"x": x, "y": y, "who": who}, "y", "x", loss="quantile", subject="who")
    return abs(fit.coefficients[0]) <= stdtrit(count - 1, 0.975) * fit.std_errors[0]


def no_effects(rng, rows, terms):
    table = {f"x{j}": rng.normal(size=rows) for j in range(terms)}
    fit = regviz.fit(table | {"y": rng.normal(size=rows)}, "y", list(table), loss="quantile")
    return fit.f_test["p"] > 0.05


CASES = [
    (uneven_noise, 30, 0.5),
    (uneven_noise, 100, 0.9),
    (subjects, 10),
    (no_effects, 150, 20),
]

if __name__ == "__main__":
    warnings.simplefilter("ignore", regviz.RegvizWarning)
    samples = int(sys.argv[1]) if sys.argv[1:] else 200
    for case, *sizes in CASES:
        held = [case(np.random.default_rng(seed), *sizes) for seed in range(samples)]
        print(f"{case.__name__}{sizes}: {np.mean(held):.1%} of {samples}", flush=True)
