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
]


def main():
    rng = np.random.default_rng(0)
    noises = {
        "normal": rng.standard_normal,
        "t3": lambda n: rng.standard_t(3, n),
        "skewed": rng.standard_exponential,
    }
    print("warned, rejects, rejects with HC3")
    for sizes, sds, noise in CASES:
        groups, counts = np.repeat([f"g{k}" for k in range(len(sizes))], sizes), np.zeros(3)
        for _ in range(REPEATS):
            columns = {"g": groups, "y": noises[noise](len(groups)) * np.repeat(sds, sizes)}
            plain, robust = (fitted(columns, inputs=("g",), robust_errors=r) for r in (False, True))
            is_warned = any("spreads" in note for note in fit_notes(plain))
            counts += is_warned, overall_test(plain).p < 0.05, overall_test(robust).p < 0.05
        print(*(f"{count / REPEATS:6.1%}" for count in counts), sizes[:3], sds[:3], noise)


if __name__ == "__main__":
    main()
