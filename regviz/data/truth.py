"""What generated data are drawn from: a true function, typed or taken from a fit."""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.polynomial import Polynomial

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.data.formula_parser import Parser, Step, evaluate

_ON_POLYNOMIALS: dict[np.ufunc, Callable[..., Polynomial]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.negative: operator.neg,
    np.positive: operator.pos,
}
_HIGHEST_DEGREE = 50


@dataclass(frozen=True, eq=False)
class Truth:
    """What made the data. `coefficients` are in original units, by term name.

    A `curve` is a function of the first of the `domains`.
    """

    curve: Callable[[Floats], Floats] | None = None
    domains: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    coefficients: Mapping[str, float] = field(default_factory=dict)

    def signal(self, inputs: Mapping[str, Floats]) -> Floats:
        """The target without its noise."""
        if self.curve is not None:
            return self.curve(inputs[next(iter(self.domains))])
        total = np.zeros_like(next(iter(inputs.values())))
        for term, weight in self.coefficients.items():
            total = total + weight * math.prod(inputs[name] for name in term.split("*"))
        return total


@dataclass(frozen=True)
class FittedCurve:
    """A fit as a table of its values, with the names and the spread of the data behind it."""

    source: str
    input: str
    target: str
    x: tuple[float, ...] = field(hash=False)
    y: tuple[float, ...] = field(hash=False)
    quantiles: tuple[float, ...] = field(hash=False)
    """Of the input, at even steps of probability from 0 to 1."""

    def __post_init__(self) -> None:
        if not (2 <= len(self.x) == len(self.y) and self.quantiles and self.input != self.target):
            raise RegvizError("The table of the true function is damaged.")

    def as_function(self) -> Callable[[Floats], Floats]:
        x, y = np.array(self.x), np.array(self.y)
        return lambda at: np.interp(at, x, y, left=np.nan, right=np.nan)

    def input_at(self, probabilities: Floats) -> Floats:
        return np.interp(probabilities, np.linspace(0, 1, len(self.quantiles)), self.quantiles)


def parse_truth(text: str, name: str = "x") -> tuple[Step, ...]:
    """The input is x, or has its own `name`."""
    return Parser(text, list(dict.fromkeys(["x", name])), "true function").parse()


def typed_truth(text: str, name: str, domain: tuple[float, float]) -> Truth:
    steps = parse_truth(text, name)

    def curve(x: Floats) -> Floats:
        return np.asarray(evaluate(steps, {"x": x, name: x})[0] + np.zeros_like(x))

    with np.errstate(all="ignore"):
        polynomial = _as_polynomial(steps)
    coefficients = {
        name if degree == 1 else f"{name}^{degree}": float(weight)
        for degree, weight in enumerate(() if polynomial is None else polynomial.coef)
        if degree and weight
    }
    return Truth(curve, {name: domain}, coefficients)


def _as_polynomial(steps: tuple[Step, ...]) -> Polynomial | None:
    """So that the true coefficients can be drawn beside the fitted ones."""
    stack: list[Polynomial] = []
    for step in steps:
        if not isinstance(step, np.ufunc):
            stack.append(Polynomial([step] if isinstance(step, float) else [0, 1]))
            continue
        operands, first, last = stack[-step.nin :], stack[-step.nin], float(stack[-1].coef[0])
        by_constant = not stack[-1].degree()
        if not any(operand.degree() for operand in operands):
            result = Polynomial([step(*(operand.coef[0] for operand in operands))])
        elif step in _ON_POLYNOMIALS:
            result = _ON_POLYNOMIALS[step](*operands)
        elif step is np.divide and by_constant:
            result = first * np.divide(1, last)
        elif step is np.power and by_constant and last in range(_HIGHEST_DEGREE + 1):
            result = first ** int(last)
        else:
            return None
        if result.degree() > _HIGHEST_DEGREE or not np.isfinite(result.coef).all():
            return None
        stack[-step.nin :] = [result]
    return stack[0]
