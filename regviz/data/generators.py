"""Synthetic data, whose truth is known.

Inputs and noise come from separate seeded streams, so raising n only adds rows and changing the
noise only scales the same draws.
"""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_COLUMNS, require_memory
from regviz.data.sampling import stream
from regviz.data.table import Column, Table
from regviz.data.truth import FittedCurve, Truth, typed_truth

NoiseKind: TypeAlias = Literal["gaussian", "laplace", "t"]

TARGET = "y"
SPLIT = "set"
SPARSE = "sparse-recovery"
PAIR = "two-inputs"
INTERACTION = "interaction"
CUSTOM = "custom"
BLANK = "blank"
YES_NO = "yes-no"
COUNTS = "counts"
T_DEGREES = 3

_TEST_ROWS = 1000
_SPARSE_TEST_ROWS = 80
# A float, and the working copies made in mixing and joining the draws.
_BYTES_PER_CELL = 32.0
# Keys of the streams. Saved projects draw their data again, so these can never change.
_INPUTS, _NOISE, _WEIGHTS, _OUTLIERS = range(4)
_TRAIN, _TEST, _REPEATS = range(3)
# An outlier is moved up or down by between these many SDs of the noise.
_NEAREST, _FARTHEST = 6.0, 10.0
_GRID_POINTS = 1001


@dataclass(frozen=True)
class Generator:
    """What to draw. `controls` says which fields each generator reads."""

    name: str
    n: int
    noise: float
    seed: int = 0
    p: int = 100
    k: int = 10
    correlation: float = 0.0
    truth: str = ""
    """A formula in x. With none, the `fitted_curve` is the truth."""
    low: float = 0.0
    high: float = 1.0
    noise_kind: NoiseKind = "gaussian"
    outliers: float = 0.0
    """The share of the rows that are moved far from the truth."""
    fitted_curve: FittedCurve | None = None

    @property
    def controls(self) -> tuple[str, ...]:
        """The fields that can be set, besides the seed."""
        if self.name in _OF_EVENTS:
            return ("n",)
        particular = {
            SPARSE: ("p", "k", "correlation"),
            PAIR: ("correlation",),
            INTERACTION: ("correlation",),
            CUSTOM: ("truth", "low", "high"),
        }.get(self.name, ())
        return () if self.name == BLANK else ("n", "noise", *particular, "noise_kind", "outliers")

    @property
    def target_column(self) -> str:
        return self.fitted_curve.target if self.fitted_curve else TARGET

    @property
    def split_column(self) -> str:
        taken = (self.target_column, *input_names(self))
        return next(name for name in (SPLIT, f"{SPLIT} 2", f"{SPLIT} 3") if name not in taken)


CURVES = {
    "sine": Truth(lambda x: np.sin(2 * np.pi * x), {"x": (0.0, 1.0)}),
    "sparse-polynomial": Truth(
        lambda x: -2 * x + x**2 + 3 * x**5, {"x": (-1.0, 1.0)}, {"x": -2.0, "x^2": 1.0, "x^5": 3.0}
    ),
    "runge": Truth(lambda x: 1 / (1 + 25 * x**2), {"x": (-1.0, 1.0)}),
    "step": Truth(lambda x: np.where(x < 0.5, 0.0, 1.0), {"x": (0.0, 1.0)}),
}
# These curves are a probability and a rate, which leave no noise to choose.
_OF_EVENTS = {
    YES_NO: Truth(lambda x: 1 / (1 + np.exp(-2.5 * np.sin(2 * np.pi * x))), {"x": (0.0, 1.0)}),
    COUNTS: Truth(lambda x: np.exp(1 + 1.2 * np.sin(2 * np.pi * x)), {"x": (0.0, 1.0)}),
}
_OF_TWO_INPUTS = {
    PAIR: Truth(coefficients={"x1": 2.0, "x2": 0.6}),
    INTERACTION: Truth(coefficients={"x1": 1.0, "x2": 0.5, "x1*x2": 1.5}),
}
NAMES = (*CURVES, *_OF_EVENTS, SPARSE, *_OF_TWO_INPUTS, CUSTOM, BLANK)


def generate(spec: Generator) -> tuple[Table, Truth]:
    """The training rows, then fresh draws to test on; the column `set` tells them apart."""
    if spec.name == BLANK:
        columns = tuple(Column(name, "number", np.empty(0)) for name in ("x", TARGET))
        return Table(spec.name, columns), Truth(domains={"x": (0.0, 1.0), TARGET: (-1.0, 1.0)})
    _check(spec)
    truth = _truth(spec)
    sizes = (spec.n, _SPARSE_TEST_ROWS if spec.name == SPARSE else _TEST_ROWS)
    train, test = _draw(spec, truth, sizes[0], _TRAIN), _draw(spec, truth, sizes[1], _TEST)
    drawn = [Column(name, "number", np.append(train[name], test[name])) for name in train]
    split = Column(spec.split_column, "category", np.repeat([1.0, 0.0], sizes), ("test", "train"))
    return Table(spec.name, (*drawn, split)), truth


def redraw(spec: Generator, truth: Truth, n: int, index: int) -> dict[str, Floats]:
    """Another n rows from the same truth, independent for each index."""
    return _draw(spec, truth, n, _REPEATS + index)


def input_names(spec: Generator) -> tuple[str, ...]:
    if spec.name == SPARSE or spec.name in _OF_TWO_INPUTS:
        return tuple(f"x{j + 1}" for j in range(spec.p))
    return (spec.fitted_curve.input if spec.fitted_curve else "x",)


def noise_variance(spec: Generator, truth: Truth) -> float:
    """Of the target about the truth, with the outliers."""
    if spec.name in _OF_EVENTS:
        mean = truth.signal({"x": (np.arange(_GRID_POINTS) + 0.5) / _GRID_POINTS})
        return float(np.mean(mean * (1 - mean) if spec.name == YES_NO else mean))
    mean_square = (_NEAREST**2 + _NEAREST * _FARTHEST + _FARTHEST**2) / 3
    return spec.noise**2 + spec.outliers * mean_square * _outlier_unit(spec, truth) ** 2


def spread_of(truth: Truth) -> float:
    """The range of a true curve; for standard normal inputs, four SDs of their weighted sum."""
    if truth.curve is None:
        return 4 * math.hypot(*truth.coefficients.values())
    values = truth.curve(np.linspace(*next(iter(truth.domains.values())), _GRID_POINTS))
    finite = values[np.isfinite(values)]
    return float(np.ptp(finite)) if finite.size else 0.0


def _truth(spec: Generator) -> Truth:
    if spec.name == CUSTOM:
        (name,), domain = input_names(spec), (spec.low, spec.high)
        if spec.fitted_curve and not spec.truth:
            return Truth(spec.fitted_curve.as_function(), {name: domain})
        return typed_truth(spec.truth, name, domain)
    if spec.name != SPARSE:
        return (CURVES | _OF_EVENTS | _OF_TWO_INPUTS)[spec.name]
    weights = 10 + stream(spec.seed, _WEIGHTS).standard_normal(spec.k)
    return Truth(coefficients=dict(zip(input_names(spec), weights.tolist(), strict=False)))


def _draw(spec: Generator, truth: Truth, n: int, part: int) -> dict[str, Floats]:
    source = stream(spec.seed, _INPUTS, part)
    if truth.curve is None:
        # Standard normal, with one shared draw in each row for the pairwise correlation.
        normal = source.standard_normal((n, spec.p + 1)).T
        X = np.sqrt(spec.correlation) * normal[0] + np.sqrt(1 - spec.correlation) * normal[1:]
        inputs = dict(zip(input_names(spec), X, strict=True))
    else:
        ((name, domain),), fitted = truth.domains.items(), spec.fitted_curve
        if fitted and domain == (fitted.x[0], fitted.x[-1]):
            inputs = {name: fitted.input_at(source.uniform(size=n))}
        else:
            inputs = {name: source.uniform(*domain, n)}
    signal = truth.signal(inputs)
    if (undefined := np.flatnonzero(~np.isfinite(signal))).size:
        raise RegvizError(
            f"The true function has no value at {name} = {inputs[name][undefined[0]]:.4g}. "
            "Change the function or its range."
        )
    if spec.name in _OF_EVENTS:
        chance = stream(spec.seed, _NOISE, part)
        drawn = chance.uniform(size=n) < signal if spec.name == YES_NO else chance.poisson(signal)
        return inputs | {TARGET: drawn.astype(float)}
    return inputs | {spec.target_column: signal + _noise(spec, truth, n, part)}


def _noise(spec: Generator, truth: Truth, n: int, part: int) -> Floats:
    """Every kind has the SD `spec.noise`, before any row is made an outlier."""
    source = stream(spec.seed, _NOISE, part)
    if spec.noise_kind == "laplace":
        unit = source.laplace(scale=math.sqrt(0.5), size=n)
    elif spec.noise_kind == "t":
        unit = source.standard_t(T_DEGREES, n) * math.sqrt(1 - 2 / T_DEGREES)
    else:
        unit = source.standard_normal(n)
    if not spec.outliers:
        return spec.noise * unit
    chance, side, size = stream(spec.seed, _OUTLIERS, part).uniform(size=(n, 3)).T
    shift = np.copysign(_NEAREST + (_FARTHEST - _NEAREST) * size, side - 0.5)
    moves = (chance < spec.outliers) * shift * _outlier_unit(spec, truth)
    return np.asarray(spec.noise * unit + moves)


def _outlier_unit(spec: Generator, truth: Truth) -> float:
    """Never so small that outliers vanish with the noise."""
    return max(spec.noise, spread_of(truth) / 20)


def _check(spec: Generator) -> None:
    rules = {
        "n must be at least 1": spec.n >= 1,
        "The noise must be a number from 0 to 1e100": 0 <= spec.noise <= 1e100,
        "The seed must not be negative": spec.seed >= 0,
        f"p must be from 1 to {MAX_COLUMNS:,}": 1 <= spec.p <= MAX_COLUMNS,
        "The two-input example has p = 2": spec.name not in _OF_TWO_INPUTS or spec.p == 2,
        f"There is no generator “{spec.name}”": spec.name in NAMES,
        "k must not be negative": spec.k >= 0,
        "The correlation must be from 0 to 1": 0 <= spec.correlation <= 1,
        "The share of outliers must be from 0 to 1": 0 <= spec.outliers <= 1,
        "The low end of the range must be below the high end": spec.low < spec.high,
        "The range must be from −1e100 to 1e100": max(abs(spec.low), abs(spec.high)) <= 1e100,
    }
    for rule, holds in rules.items():
        if not holds:
            raise RegvizError(f"{rule}.")
    columns = spec.p if spec.name == SPARSE else 1
    cells = spec.n * (columns + 2)
    require_memory(_BYTES_PER_CELL * cells, f"Drawing {spec.n:,} rows", "Lower n.")
