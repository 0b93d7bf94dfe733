"""One awkward table, and a model of it for every kind of term and penalty."""

import numpy as np

from regviz.analysis.predicting.prediction import predict
from regviz.analysis.workspace import Workspace
from regviz.data.formula_parser import FUNCTIONS, quote
from regviz.data.table import Column, Table
from regviz.features.bases.catalog import BASES
from regviz.features.spec import Parameter
from regviz.model.settings import Data, RowSet, Settings

ODD = 'a "b"\n\\c\'s $é_{<i>}&%#|^~[😀'
LEVELS = ("=1+1", "B", "b", 'q"\\\n<b>')
TARGET = "y <script>"


def table(rows=60, seed=0, reach=1.0):
    """A `reach` above 1 goes beyond the range that 1 covers."""
    random = np.random.default_rng(seed)
    x, z, t = reach * random.uniform(-1, 1, (3, rows))
    x[:2] = -reach, reach
    kind = np.arange(rows) % 4.0
    y = np.sin(4 * x) + z * x + t**3 + 0.3 * kind + random.normal(0, 0.2, rows)
    columns = (
        Column("x", "number", 2 + x),
        Column(ODD, "number", z),
        Column("year", "number", np.round(1990 + 30 * t)),
        Column("day", "date", 2024.3 + t / 4),
        Column("stamp", "number", np.round(1.7e9 + 50 * t, 3)),
        Column("flat", "number", np.full(rows, 3.0)),
        Column("twice", "number", 4 + 2 * x),
        Column("kind", "category", kind, LEVELS),
        Column("w", "number", random.uniform(0.5, 3, rows)),
        Column(TARGET, "number", y),
    )
    return Table(f"encoding=utf-16 {ODD}.csv", columns)


TRAINING, NEW = table(), table(25, seed=1, reach=1.02)
EVERY_FUNCTION = tuple(f"{name}(x/4{'*9' * (name == 'floor')})" for name in FUNCTIONS)
LINEAR = {"inputs": ("x", "kind", ODD, "day")}
PENALTIES = {
    "none": {},
    "ridge": {"penalty": "ridge", "lam": 0.3},
    "lasso": {"penalty": "lasso", "lam": 1.5},
    "elastic-net": {"penalty": "elastic-net", "lam": 2.0, "mix": 0.4},
    "subset": {"penalty": "subset", "size": 3},
    "pcr": {"penalty": "pcr", "size": 2},
}
CASES = {
    f"{basis}, {name}": {"inputs": ("x", "kind"), "basis": basis, "degree": 5, "count": 4, **choice}
    for basis in BASES
    for name, choice in PENALTIES.items()
}
for name, choice in PENALTIES.items():
    CASES |= {
        f"weights, {name}": {**LINEAR, **choice, "weights": "w"},
        f"error bars, {name}": {**LINEAR, **choice, "sigma": "sqrt(w)"},
        f"no intercept, {name}": {"inputs": ("x", ODD, "kind"), **choice, "intercept": False},
        f"unscaled, {name}": {**LINEAR, **choice, "standardize": False},
        f"exempt, {name}": {**LINEAR, **choice, "unpenalized": ("kind",), "weights": "w"},
        f"constant, {name}": {"inputs": ("x", "flat", ODD), **choice},
        f"one term, {name}": {"inputs": ("x",), **choice},
    }
for basis in ("poly", "chebyshev", "legendre"):
    CASES |= {
        f"{basis} of two": {"inputs": ("year", ODD), "basis": basis, **PENALTIES["ridge"]},
        f"{basis} from 0": {"inputs": ("x",), "basis": basis, "degree": 5, "intercept": False},
        f"{basis} of years": {"inputs": ("year",), "basis": basis, "degree": 6},
    }
POOLING = {"by": "kind", "penalty": "pooling", "lam": 2.0}
for basis in BASES:
    small = {"inputs": ("x",), "basis": basis, "count": 2}
    CASES |= {
        f"{basis} by group": {**small, "by": "kind", "adjust": ("year",)},
        f"{basis} pooled": {**small, **POOLING},
    }
SMOOTH = {"basis": "spline", "count": 4, "penalty": "smooth", "lam": 1e-3}
CASES |= {
    "smooth": {"inputs": ("year",), **SMOOTH, "knots": "data", "weights": "w"},
    "additive": {"inputs": ("x", "kind", ODD), **SMOOTH, "knots": "quantile", "intercept": False},
    "smooth by group": {"inputs": ("x",), **SMOOTH, "by": "kind", "adjust": ("year",)},
    "smooth with gaps": {"inputs": ("x",), **SMOOTH, "count": 12, "where": "abs(x - 2) > 0.5"},
    "least rough": {"inputs": ("year",), **SMOOTH, "knots": "data", "lam": 0.0},
    "quantile steps": {
        "inputs": ("year",),
        "basis": "spline",
        "knots": "quantile",
        "spline_degree": 0,
    },
    "parallel": {"inputs": ("x",), "by": "kind", "curves": "parallel", **PENALTIES["lasso"]},
    "groups of years": {"inputs": ("year",), "basis": "poly", "degree": 4, "by": "kind"},
    "groups from 0": {
        "inputs": ("x",),
        "basis": "spline",
        "count": 1,
        "by": "kind",
        "intercept": False,
    },
    "pooled offsets": {"inputs": ("x",), **POOLING, "curves": "parallel", "weights": "w"},
    "pooled years": {"inputs": ("year",), "basis": "poly", "terms": ("log(x)",), **POOLING},
    "unpooled": {"inputs": ("x",), **POOLING, "lam": 0.0},
    "log target": {"target": "w", "inputs": ("x", "kind"), "power": 0.0},
    "root target": {"target": "w", "inputs": ("x",), "power": 0.5, **PENALTIES["ridge"]},
    "reciprocal": {"target": "w*x", "inputs": ("year",), "power": -1.0},
    "formulas": {"target": "w/x", "inputs": ("log(x)",), "basis": "poly", "weights": "1/w^2"},
    "ready-made": {"inputs": ("x",), "model": "peak", "weights": "w"},
    "curve by group": {"target": "w", "inputs": ("log(x+1)",), "model": "power-law", "by": "kind"},
    "broken lines": {"inputs": ("x",), "model": "broken-line", "by": "kind", "share": ("a",)},
    "scaled curve": {"target": "w", "inputs": ("x",), "model": "power-law", "adjust": ("kind",)},
    "parameters": {
        "inputs": ("kind",),
        "terms": ("sin(k*(x-c))",),
        "parameters": (Parameter("k"), Parameter("c", 2.0, "held")),
    },
    "filtered": {"inputs": ("x",), "where": 'kind != "B" and year > 1970'},
    "raw years": {"inputs": ("year",), "basis": "poly", "degree": 6, "raw_inputs": True},
    "raw ridge": {"inputs": ("x",), "basis": "poly", "raw_inputs": True, **PENALTIES["ridge"]},
    "apart": {"inputs": ("x", ODD), "basis": "poly", "interactions": False},
    "dates": {"inputs": ("day",), "basis": "poly", "degree": 4},
    "seasons": {"inputs": ("day",), "basis": "fourier", "count": 2, "period": 0.5},
    "stamps": {"inputs": ("stamp", "x")},
    "one bell": {"inputs": ("year",), "basis": "rbf", "count": 1, "width": 0.3},
    "steps": {"inputs": ("year",), "basis": "spline", "count": 5, "spline_degree": 0},
    "no knots": {"inputs": ("year",), "basis": "spline", "count": 0},
    "splines from 0": {"inputs": ("x", "year"), "basis": "spline", "count": 2, "intercept": False},
    "dependent": {"inputs": ("x", "twice", ODD)},
    "refit": {**LINEAR, "penalty": "lasso", "lam": 20.0, "refit": True},
    "all zero": {**LINEAR, "penalty": "lasso", "lam": 1e6, "refit": True},
    "empty subset": {**LINEAR, "penalty": "subset", "size": 0},
    "functions": {"terms": EVERY_FUNCTION, **PENALTIES["ridge"]},
    "precedence": {
        "terms": ("-x^2", "2^-x^2", f"x-(w-{quote(ODD)})", "x/(w*pi)/2e-7", "(x^2)^w", "-(x+w)*-w"),
        **PENALTIES["ridge"],
    },
    "edited": {
        "inputs": ("x",),
        "excluded": RowSet(np.array([4, 9])),
        "moved": ((3, ((TARGET, 5.0),)),),
        "added": ((("x", 2.5), (TARGET, -3.0)),),
        "test_fraction": 0.2,
    },
}


def fitted(source=TRAINING, **model):
    return Workspace().fit(Settings(Data(source, TARGET)).changed(**model))


def expected(fit):
    return predict(fit, NEW).values


def cells(source=NEW):
    """Each column as a list of numbers or of words."""
    return {
        c.name: [c.text(row) for row in range(source.rows)] if c.levels else c.values.tolist()
        for c in source.columns
    }
