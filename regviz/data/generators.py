"""Synthetic data, whose truth is known.

Inputs and noise come from separate seeded streams, so raising n only adds rows and changing the
noise only scales the same draws.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_COLUMNS, require_memory
from regviz.data.seeded import stream
from regviz.data.table import Column, Table

TARGET = "y"
SPLIT = "set"
SPARSE = "sparse-recovery"
PAIR = "two-inputs"
BLANK = "blank"

_TEST_ROWS = 1000
_SPARSE_TEST_ROWS = 80
# A float, and the working copies made in mixing and joining the draws.
_BYTES_PER_CELL = 32.0
# Keys of the streams. Saved projects draw their data again, so these can never change.
_INPUTS, _NOISE, _WEIGHTS = range(3)
_TRAIN, _TEST, _REPEATS = range(3)


@dataclass(frozen=True)
class Generator:
    """What to draw. `p`, `k` and `correlation` belong to the linear generators."""

    name: str
    n: int
    noise: float
    seed: int = 0
    p: int = 100
    k: int = 10
    correlation: float = 0.0


@dataclass(frozen=True, eq=False)
class Truth:
    """What made the data. `coefficients` are in original units, by term name."""

    curve: Callable[[Floats], Floats] | None = None
    domains: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    coefficients: Mapping[str, float] = field(default_factory=dict)

    def signal(self, inputs: Mapping[str, Floats]) -> Floats:
        """The target without its noise."""
        if self.curve is not None:
            return self.curve(inputs["x"])
        zero = np.zeros_like(next(iter(inputs.values())))
        return sum((weight * inputs[name] for name, weight in self.coefficients.items()), zero)


def _sparse_polynomial(x: Floats) -> Floats:
    return -2 * x + x**2 + 3 * x**5


CURVES = {
    "sine": Truth(lambda x: np.sin(2 * np.pi * x), {"x": (0.0, 1.0)}),
    "sparse-polynomial": Truth(
        _sparse_polynomial, {"x": (-1.0, 1.0)}, {"x": -2.0, "x^2": 1.0, "x^5": 3.0}
    ),
    "runge": Truth(lambda x: 1 / (1 + 25 * x**2), {"x": (-1.0, 1.0)}),
    "step": Truth(lambda x: np.where(x < 0.5, 0.0, 1.0), {"x": (0.0, 1.0)}),
}
NAMES = (*CURVES, SPARSE, PAIR, BLANK)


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
    split = Column(SPLIT, "category", np.repeat([1.0, 0.0], sizes), ("test", "train"))
    return Table(spec.name, (*drawn, split)), truth


def redraw(spec: Generator, truth: Truth, n: int, index: int) -> dict[str, Floats]:
    """Another n rows from the same truth, independent for each index."""
    return _draw(spec, truth, n, _REPEATS + index)


def input_names(spec: Generator) -> tuple[str, ...]:
    return tuple(f"x{j + 1}" for j in range(spec.p)) if spec.name in (SPARSE, PAIR) else ("x",)


def _truth(spec: Generator) -> Truth:
    if spec.name == PAIR:
        return Truth(coefficients={"x1": 2.0, "x2": 0.6})
    if spec.name != SPARSE:
        return CURVES[spec.name]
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
        inputs = {"x": source.uniform(*truth.domains["x"], n)}
    noise = stream(spec.seed, _NOISE, part).standard_normal(n)
    return inputs | {TARGET: truth.signal(inputs) + spec.noise * noise}


def _check(spec: Generator) -> None:
    rules = {
        "n must be at least 1": spec.n >= 1,
        "The noise must be a number from 0 to 1e100": 0 <= spec.noise <= 1e100,
        "The seed must not be negative": spec.seed >= 0,
        f"p must be from 1 to {MAX_COLUMNS:,}": 1 <= spec.p <= MAX_COLUMNS,
        "The two-input example has p = 2": spec.name != PAIR or spec.p == 2,
        f"There is no generator “{spec.name}”": spec.name in NAMES,
        "k must not be negative": spec.k >= 0,
        "The correlation must be from 0 to 1": 0 <= spec.correlation <= 1,
    }
    for rule, holds in rules.items():
        if not holds:
            raise RegvizError(f"{rule}.")
    columns = spec.p if spec.name == SPARSE else 1
    cells = spec.n * (columns + 2)
    require_memory(_BYTES_PER_CELL * cells, f"Drawing {spec.n:,} rows", "Lower n.")
