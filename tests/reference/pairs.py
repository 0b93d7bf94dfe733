"""The features, each as changes to a reference model, and seeded models that hold every pair."""

import itertools
import os
import zlib

import numpy as np

from tests.reference.model import Model, records

ROWS, MOST_FEATURES = 60, 6

FEATURES = {
    "lines": {"basis": "linear", "inputs": ("x", "z", "v")},
    "chebyshev": {"basis": "chebyshev"},
    "spline": {"basis": "spline", "knots": "quantile"},
    "rbf": {"basis": "rbf", "count": 3},
    "fourier": {"basis": "fourier", "count": 1, "period": 20.0},
    "decay": {"basis": "decay"},
    "additive": {"inputs": ("x", "z"), "basis": "spline", "count": 0},
    "category": {"inputs": ("x", "h")},
    "ridge": {"penalty": "ridge", "lam": 4.0},
    "lasso": {"penalty": "lasso", "lam": 2.0},
    "elastic-net": {"penalty": "elastic-net", "lam": 5.0},
    "subset": {"penalty": "subset", "size": 1},
    "pcr": {"penalty": "pcr", "size": 1},
    "smooth": {"penalty": "smooth", "lam": 1e-3, "basis": "spline"},
    "pooling": {"penalty": "pooling", "lam": 3.0, "by": "g"},
    "unstandardised": {"standardize": False},
    "precisions": {"weights": "w", "weights_are": "precisions"},
    "counts": {"weights": "n", "weights_are": "counts"},
    "sigma": {"sigma": "s"},
    "robust": {"robust_errors": True},
    "log": {"power": 0.0},
    "best-power": {"power": "best"},
    "separate": {"by": "g", "curves": "separate"},
    "parallel": {"by": "g", "curves": "parallel"},
    "adjust": {"adjust": ("u",)},
    "no-intercept": {"intercept": False},
    "filter": {"where": "keep"},
    "split": {"split": "train"},
    "order": {"order": "t", "test_last": 0.125, "split": None},
    "interaction": {"inputs": ("x", "h"), "interact": ("x", "h")},
    "product": {"adjust": ("u",), "interact": ("x", "u")},
    "fill": {"adjust": ("u",), "fill": True},
    "subject": {"subject": "who"},
    "own-rates": {"basis": "decay", "by": "g", "curves": "separate", "own_rates": True},
}

REFUSED = {
    *("decay+category", "decay+interaction", "decay+product"),
    *("category+own-rates", "interaction+own-rates", "product+own-rates"),
    *("precisions+sigma", "counts+sigma", "sigma+robust", "sigma+log", "sigma+best-power"),
}

UNTESTED = {"pooling+own-rates", "separate+interaction"}
"""Pooled groups share their rate, and these rows are too few for a curve in each of nine cells."""

OF_BOTH_SIDES = {"decay+log", "decay+best-power", "log+own-rates", "best-power+own-rates"}
"""These are not linear in their coefficients. `tests/model/test_both_sides.py` has them."""

SAMPLED = {"interaction", "product", "fill", "subject", "own-rates"}
"""Every pair with these would add half to the time, so `SAMPLES` has those that share most code."""
SAMPLES = [
    "counts+robust+separate+product+fill",
    "precisions+log+split+interaction+fill+subject",
    "counts+parallel+no-intercept+product+subject",
    "lines+lasso+filter+product+fill+subject",
    "smooth+interaction+subject",
    "sigma+product+fill",
    "pooling+split+interaction+fill",
    "precisions+robust+no-intercept+fill+own-rates",
    "counts+split+subject+own-rates",
]

HIDING = {"decay", "sigma", "order", *(name for name, own in FEATURES.items() if "penalty" in own)}
"""With one of these a fit lacks something, such as its standard errors or leave-one-out."""


def _are_alternatives(first, second):
    """Whether the two give one option different values, or cannot be tested together."""
    a, b = FEATURES[first], FEATURES[second]
    if f"{first}+{second}" in UNTESTED | OF_BOTH_SIDES:
        return True
    return any(a[name] != b[name] for name in a.keys() & b.keys())


ALLOWED = [
    pair
    for pair in itertools.combinations(FEATURES, 2)
    if not _are_alternatives(*pair) and "+".join(pair) not in REFUSED
]


PACKED = [pair for pair in ALLOWED if SAMPLED.isdisjoint(pair)]


def pairs_tested_by(name):
    """A model tests a pair only if it has no third feature that takes some numbers away."""
    features = name.split("+")
    hiding = HIDING.intersection(features)
    return {pair for pair in itertools.combinations(features, 2) if hiding.issubset(pair)}


def _packed():
    """Return few models that test every pair. Each takes the features that add most pairs."""
    allowed, left, names = set(PACKED), set(PACKED), []

    def with_feature(name, feature):
        return "+".join(own for own in FEATURES if own in (*name.split("+"), feature))

    for pair in PACKED:
        if pair not in left:
            continue
        name = "+".join(pair)
        while name.count("+") + 1 < MOST_FEATURES:
            larger = [with_feature(name, feature) for feature in FEATURES if feature not in HIDING]
            larger = [
                n for n in larger if allowed.issuperset(itertools.combinations(n.split("+"), 2))
            ]
            best = max([name, *larger], key=lambda own: len(pairs_tested_by(own) & left))
            if best == name:
                break
            name = best
        left -= pairs_tested_by(name)
        names.append(name)
    return names


# To find the features behind a failure, set REGVIZ_EACH_PAIR=1. That takes several minutes.
MODELS = ["plain", *_packed(), *SAMPLES]
if os.environ.get("REGVIZ_EACH_PAIR"):
    MODELS = ["plain", *FEATURES, *map("+".join, ALLOWED)]


def rows_of(seed, n=ROWS):
    """Return a falling curve in x. Each group, fold and stretch of time covers the range of x."""
    source, k = np.random.RandomState(seed), np.arange(n)
    x, group = 1 + 8 * (k + source.rand(n)) / n, k % 3
    z, v, u = source.uniform(-1.7, 1.7, (3, n))
    h, s = source.permutation(k % 5 // 2), 0.45 - 0.03 * x
    mean = 3 + (9 + group) * np.exp(-0.3 * x) + 0.4 * group + 0.15 * (z + u + h)
    rows = records(
        x=x,
        z=5 + 2 * z,
        v=v / 10,
        u=3 * u - 1,
        g=np.array(["a", "b", "c"])[group],
        h=np.array(["p", "q", "r"])[h],
        y=mean + s * source.standard_normal(n),
        s=s,
        w=0.2 / s**2,
        n=source.choice([1.0, 1.0, 2.0, 3.0], n),
        t=1.0 * (k * 11 % n),
        fold=1.0 * (k % 4),
        who=1.0 * (k % 20),
        u_gap=np.zeros(n),
        z_gap=np.zeros(n),
        keep=1.0 * (k % 11 != 0),
        train=1.0 * (k % 7 != 5),
    )
    return source.permutation(rows)


def with_gaps(model, rows):
    """Empty some cells, if the model fills them."""
    rows = rows.copy()
    if model.fill:
        rows["u_gap"], rows["z_gap"] = rows["t"] % 7 == 2, rows["t"] % 9 == 4
    return rows


def model_of(name):
    """Return a quadratic in x with these features, on rows of its own."""
    changes = {"inputs": ("x",), "basis": "poly", "degree": 2, "split": None}
    for feature in name.split("+") if name != "plain" else ():
        changes |= FEATURES[feature]
    model = Model(rows_of(zlib.crc32(name.encode())), **changes)
    model = model.but(rows=with_gaps(model, model.rows))
    return model.but(rows=model.filled(model.rows))
