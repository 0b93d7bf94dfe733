"""All that the tests against the reference model know of regviz: how to ask, and how to read.

When the code is rearranged, only this file should have to change.
"""

import csv
from dataclasses import replace
from functools import lru_cache

import numpy as np

import regviz
from regviz.analysis.workspace import Workspace
from regviz.cli.main import main
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.scene import Look, Scene

FIGURE_NAMES = tuple(PLOTS)


def figure_of(name, fit, **look):
    """Return the figure of this name for a `regviz.Fit`."""
    return describe(name, replace(_scene_of(fit), look=Look(**look)))


@lru_cache(maxsize=1)
def _scene_of(fit):
    """Figures need the whole path, which `regviz.fit` does not work out."""
    workspace = Workspace()
    return Scene(workspace.fit(fit._fit.settings), Look(), workspace)


def resample_less(monkeypatch):
    monkeypatch.setattr("regviz.analysis.resampling.refits.REPEATS", 5)
    monkeypatch.setattr("regviz.analysis.resampling.learning.DRAWS", 1)


def table_of(rows):
    """Return the columns as a user has them, with their gaps empty."""
    table = {name: rows[name].tolist() for name in rows.dtype.names}
    for name in [name for name in table if f"{name}_gap" in table]:
        table[name] = np.where(table.pop(f"{name}_gap"), np.nan, table[name]).tolist()
    return table


def options_of(model):
    """Return the arguments of `regviz.fit` that ask for this reference model."""
    basis = {
        "linear": {"basis": "linear"},
        "decay": {"model": "decay"},
        "spline": {"basis": "spline", "count": model.count, "knots": model.knots},
        "rbf": {"basis": "rbf", "count": model.count},
        "fourier": {"basis": "fourier", "count": model.count, "period": model.period},
    }.get(model.basis, {"basis": model.basis, "degree": model.degree})
    knobs = {
        "none": {},
        "subset": {"size": model.size},
        "pcr": {"size": model.size},
        "elastic-net": {"lam": model.lam, "mix": model.mix},
    }.get(model.penalty, {"lam": model.lam})
    options = {
        "y": "y",
        "x": list(model.inputs),
        "penalty": model.penalty,
        "standardize": model.standardize,
        "intercept": model.intercept,
        "adjust": list(model.adjust) or None,
        "by": model.by,
        "curves": model.by and model.curves,
        "share": ["k"] if model.by and model.basis == "decay" and not model.own_rates else None,
        "interact": [":".join(model.interact)] if model.interact else None,
        "fill": model.fill or None,
        "subject": model.subject,
        "weights": model.weights,
        "weights_are": model.weights and model.weights_are,
        "sigma": model.sigma,
        "robust_errors": model.robust_errors or None,
        "power": model.power,
        "where": model.where and f"{model.where} == 1",
        "split": model.split or (None if model.test_last else "none"),
        "order": model.order,
        "test_last": model.test_last or None,
    }
    return {name: value for name, value in (options | basis | knobs).items() if value is not None}


def fit_of(model, **more):
    return regviz.fit(table_of(model.rows), **options_of(model) | more)


def flags_of(options):
    flags = []
    for name, value in options.items():
        flag = "lambda" if name == "lam" else name.replace("_", "-")
        if value is False:
            flags.append(f"--no-{flag}")
        elif value is not True:
            flags += [f"--{flag}", *map(str, value if isinstance(value, list) else [value])]
        elif name not in ("standardize", "intercept"):
            flags.append(f"--{flag}")
    return flags


def predictions_of(model, rows, folder):
    """Save a project with the command line, and return the columns that `predict` adds."""
    data, new, project, out = (
        str(folder / name) for name in ("a.csv", "b.csv", "a.regviz", "c.csv")
    )
    for path, own in (("a.csv", table_of(model.rows)), ("b.csv", table_of(rows))):
        with (folder / path).open("w", newline="") as stream:
            csv.writer(stream).writerows([own, *zip(*own.values(), strict=True)])
    assert main(["fit", data, *flags_of(options_of(model)), "--json", "--save", project]) == 0
    assert main(["predict", project, new, "--out", out]) == 0
    return np.genfromtxt(out, delimiter=",", names=True, dtype=None, encoding="utf-8")


def marks_of(figure, kind, label=""):
    """Return the marks of a figure or a tile, by their type's name and their label's start."""
    return [m for m in figure.marks if type(m).__name__ == kind and m.label.startswith(label)]


def values(axis, positions):
    """Plot coordinates in the units of the data, worked out without the axis's own methods."""
    positions = np.asarray(positions, float)
    if axis.scale == "log":
        return np.where(positions == axis.zero_at, 0.0, 10**positions)
    if axis.scale == "asinh":
        return axis.knee * np.sinh(positions)
    return -positions if axis.downward else positions
