"""The rows and the reference models that the tests of the pages share.

`y` is the target, `train` is 1 for a training row, and `fold` is its fold.
"""

import numpy as np

from tests.reference.model import Model, records


def curve_rows(n, seed=1):
    """One input, away from 0 and 1 so that a change of units shows."""
    source = np.random.RandomState(seed)
    x = source.permutation(4.5 + 2.5 * np.cos(np.pi * (np.arange(n) + source.rand(n)) / n))
    y = 3 + 2 * np.sin(1.3 * x) + 0.5 * source.standard_normal(n)
    return records(x=x, y=y, **_roles(n))


def table_rows(n, seed=2):
    """Four correlated inputs on different scales, of which `c` has no effect, and a category."""
    source = np.random.RandomState(seed)
    a, b, c, d = source.standard_normal((4, n)) + 0.7 * source.standard_normal(n)
    group = source.choice(["p", "q", "r"], n, p=[0.25, 0.5, 0.25])
    y = 5 + 2 * a - 1.2 * b + 0.5 * d + (group == "r") + 1.5 * source.standard_normal(n)
    return records(a=3 * a + 10, b=b / 5 - 1, c=40 * c, d=2 * d + 3, group=group, y=y, **_roles(n))


def wide_rows(n, p, seed=3):
    source = np.random.RandomState(seed)
    X = source.standard_normal((p, n)) * np.arange(1, p + 1)[:, None]
    inputs = {f"x{j + 1}": column for j, column in enumerate(X)}
    return records(**inputs, y=X[0] + source.standard_normal(n), train=np.ones(n))


def _roles(n):
    """A fifth of the rows are for testing, and the folds are of unequal sizes."""
    return {"train": 1.0 * (np.arange(n) % 5 != 4), "fold": 1.0 * (np.arange(n) % 7 % 4)}


CURVE = Model(curve_rows(110), ("x",), "poly", degree=4)
TABLE = Model(table_rows(70), ("a", "b", "c", "d"))
GROUPED = TABLE.but(inputs=("a", "b", "group"))
INTERPOLANT = Model(curve_rows(7), ("x",), "poly", degree=8)
WIDE = Model(wide_rows(6, 9), tuple(f"x{j}" for j in range(1, 10)))

CURVES = {
    "none": CURVE,
    "ridge": CURVE.but(penalty="ridge", lam=2.5),
    "lasso": CURVE.but(penalty="lasso", lam=12.0),
}
TABLES = {
    "none": TABLE,
    "ridge": TABLE.but(penalty="ridge", lam=14.0),
    "lasso": TABLE.but(penalty="lasso", lam=18.0),
    "elastic-net": TABLE.but(penalty="elastic-net", lam=45.0),
    "subset": TABLE.but(penalty="subset", size=2),
}


SPECTRA = {
    "tall": TABLES["ridge"],
    "powers": CURVES["ridge"],
    "wide": WIDE.but(penalty="ridge", lam=1.7),
}
