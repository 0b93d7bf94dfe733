"""The summary's plots draw, or say why not, with groups, powers and orders on awkward data."""

import numpy as np
import pytest

import regviz
from tests.reference.doors import FIGURE_NAMES, figure_of, resample_less

_rng = np.random.default_rng(4)
ROWS = {
    "x": _rng.random(24),
    "z": _rng.random(24),
    "t": np.arange(24.0),
    "g": [*"abc" * 7, "d", "d", "e"],
    "one": ["same"] * 24,
    "w": [1, 2, 3] * 8,
    "y": 1 + _rng.random(24),
}
POOLED = {"by": "g", "penalty": "pooling", "lam": 2.0}
MODELS = {
    "parallel": POOLED | {"curves": "parallel"},
    "offsets alone": POOLED | {"x": ()},
    "no intercept": POOLED | {"intercept": False},
    "one group": POOLED | {"by": "one"},
    "not pooled at all": POOLED | {"lam": 0.0, "basis": "poly", "degree": 2},
    "everything": POOLED
    | {"adjust": ("z",), "power": 0.3, "order": "t", "weights": "w", "weights_are": "counts"},
    "a far power": {"power": 3.5, "robust_errors": True, "by": "g", "curves": "parallel"},
    "a constant": {"x": (), "power": 0.0, "order": "t", "test_last": 0.25},
    "three rows": {"where": "t < 3", "order": "t", "power": -1.0},
}
NAMES = "coefficients", "path", "error", "table", "residuals", "power", "autocorrelation"

SMOOTH = {"basis": "spline", "knots": "data", "penalty": "smooth", "lam": 1e-3}
SMOOTHS = {
    "plain": {},
    "interpolating": {"lam": 0.0},
    "everything": {
        "by": "g",
        "adjust": ("z",),
        "power": 0.3,
        "order": "t",
        "weights": "w",
        "weights_are": "counts",
    },
    "additive": {"x": ("x", "z", "g"), "knots": "quantile", "count": 2, "intercept": False},
    "two rows": {"where": "t < 2", "cv": 2},
    "one value": {"x": ("w",), "where": "w == 2"},
    "nothing to bend": {"x": ("g",)},
}


def assert_usable(figure, name):
    if figure.table:
        assert len({len(column.values) for column in figure.table}) == 1, name
    elif not figure.message:
        left, right, bottom, top = figure.box
        assert np.isfinite(figure.box).all() and left < right and bottom < top, name
        assert figure.marks and figure.x.ticks(left, right, 30, True).marks, name


def fitted(model):
    return regviz.fit(ROWS, "y", **{"x": "x", "cv": 3} | model)


@pytest.mark.parametrize("model", SMOOTHS.values(), ids=SMOOTHS)
def test_every_plot_of_a_smooth_has_usable_axes_or_a_reason(model, monkeypatch):
    resample_less(monkeypatch)
    fit = fitted(SMOOTH | model)
    for name in FIGURE_NAMES:
        figure = figure_of(name, fit, overlay="bands")
        if not figure.tiles:
            assert_usable(figure, name)


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_each_plot_has_usable_axes_or_a_reason(model, monkeypatch):
    resample_less(monkeypatch)
    fit = fitted(model)
    for look in ({}, {"original_units": True, "by_size": True, "f_tests": True}):
        for name in NAMES:
            assert_usable(figure_of(name, fit, **look), name)
