"""How often unequal spreads get their warning, and how often the F test rejects a true null."""

import numpy as np

from regviz.analysis.estimates.f_tests import overall_test
from regviz.analysis.notes import fit_notes
from tests.model.own_data import fitted

REPEATS = 300
CASES = [
    ((10, 10, 10), (1, 1, 1), "normal"),
    ((8, 50), (1, 1), "normal"),
    ((6,) * 20, (1,) * 20, "normal"),
    ((30, 30, 30), (1, 1, 1), "t3"),
    ((10, 40), (1, 1), "skewed"),
    ((10, 40), (2, 1), "normal"),
    ((10, 40), (3, 1), "normal"),
    ((10, 40), (5, 1), "normal"),
    ((10, 40), (1, 5), "normal"),
    ((30, 30, 30), (1, 1, 3), "normal"),
    ((6,) * 20, (1, 4) * 10, "normal"),
    ((6,) * 20, (5,) + (1,) * 19, "normal"),
    ((3,) * 20, (1,) * 20, "normal"),
    ((6,) * 60, (1,) * 60, "normal"),
    ((5, 10, 40), (4, 2, 1), "normal"),
    ((3, 5, 8, 20) * 3, (3, 2, 1, 1) * 3, "normal"),
    ((3, 30, 30), (5, 1, 1), "normal"),
]


def main():
    rng = np.random.default_rng(0)
    noises = {
        "normal": rng.standard_normal,
        "t3": lambda n: rng.standard_t(3, n),
        "skewed": rng.standard_exponential,
    }
    print("warned, rejects, with robust errors; the last two again where the means differ")
    for sizes, sds, noise in CASES:
        groups, counts = np.repeat([f"g{k}" for k in range(len(sizes))], sizes), np.zeros(5)
        for _ in range(REPEATS):
            columns = {"g": groups, "y": noises[noise](len(groups)) * np.repeat(sds, sizes)}
            plain, robust = (fitted(columns, inputs=("g",), robust_errors=r) for r in (False, True))
            is_warned = any("spreads" in note for note in fit_notes(plain))
            means = np.linspace(-1, 1, len(sizes)) * 6 * np.mean(sds) / np.sqrt(len(groups))
            columns["y"] = columns["y"] + np.repeat(means, sizes)
            apart = (fitted(columns, inputs=("g",), robust_errors=r) for r in (False, True))
            counts += is_warned, *(overall_test(fit).p < 0.05 for fit in (plain, robust, *apart))
        print(
            *(f"{count / REPEATS:6.1%}" for count in counts), len(sizes), sizes[:3], sds[:3], noise
        )


if __name__ == "__main__":
    main()
