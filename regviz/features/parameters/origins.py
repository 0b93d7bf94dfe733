"""Measuring an input from inside its range, in terms where that changes only the coefficient.

exp(-k*x) overflows when x is a calendar year, and so does x^p. exp(-k*(x-1990)) and (x/2020)^p are
the same terms times a constant, and stay near 1.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regviz.data.formula_parser import TOKEN, Step, Symbol
from regviz.features.formulas import Formula
from regviz.features.spec import Span

# A term stays as it was typed until the constant has this many digits. Physical constants and units
# give smaller ones, and then the coefficient has a meaning.
_MOST_DIGITS: dict[np.ufunc, int] = {np.subtract: 30, np.divide: 100}
# An origin is rounded to this many digits of the length of the range.
_ORIGIN_DIGITS = 4
_STEEP = 1e30


@dataclass(frozen=True)
class Rebased(Formula):
    """A term whose input is measured from an `origin`, or as a multiple of it."""

    typed: Formula
    origin: float
    operation: np.ufunc
    """Subtraction or division, which measures the input."""

    @property
    def measure(self) -> str:
        """Such as x-1990 or x/2020."""
        return "x" + _written(self.operation, self.origin)


class _Use(NamedTuple):
    """A place where an input can be measured from an origin, by the `operation`."""

    position: int
    """That of the input among the steps of the term."""
    operation: np.ufunc
    factor: Formula

    def size_at(self, x: float) -> float:
        """Return the size of the factor, which is NaN while a parameter has no value."""
        return abs(float(self.factor.evaluate({self.factor.inputs[0]: np.array([x])})[0, 0]))


def as_typed(formula: Formula) -> Formula:
    return formula.typed if isinstance(formula, Rebased) else formula


def rebase(formula: Formula, span_of: Callable[[str], Span]) -> Formula:
    """Measure the inputs from inside their ranges, wherever that only scales the term."""
    typed = as_typed(formula)
    return _rewrite(typed, _origins(typed, span_of))


def rebase_if_extreme(formula: Formula, span_of: Callable[[str], Span]) -> Formula:
    """Rebase a term only if its coefficient would otherwise be too large or too small to read."""

    def is_extreme(use: _Use, origin: float) -> bool:
        each = formula.groups.values if formula.groups else {}
        ends = ({name: end(values) for name, values in each.items()} for end in (np.min, np.max))
        uses = [use._replace(factor=use.factor.with_values(end)) for end in ends if end] or [use]
        sizes = (own.size_at(origin) for own in uses)
        limit = 10.0 ** _MOST_DIGITS[use.operation]
        return any(size > limit or size < 1 / limit for size in sizes)

    origins = _origins(formula, span_of)
    return _rewrite(formula, {use: at for use, at in origins.items() if is_extreme(use, at)})


def _origins(formula: Formula, span_of: Callable[[str], Span]) -> dict[_Use, float]:
    origins: dict[_Use, float] = {}
    is_tied = formula.groups and formula.groups.is_tied
    for use in _uses(formula.steps, 0) if formula.parameters and not is_tied else ():
        span = span_of(use.factor.inputs[0])
        if span.low <= span.high:
            digits = _ORIGIN_DIGITS - math.floor(math.log10(span.length))
            # A steep rise would overflow if it were measured from its start.
            end = span.high if use.size_at(span.length) > _STEEP else span.low
            origin = round(end if use.operation is np.subtract else span.reach, digits)
            origins |= {use: origin} if origin else {}
    return origins


def _operands(steps: tuple[Step, ...]) -> list[tuple[int, tuple[Step, ...]]]:
    """Return the arguments of the last step, each with its position."""
    if not isinstance(last := steps[-1], np.ufunc):
        return []
    if last.nin == 1:
        return [(0, steps[:-1])]
    start, missing = len(steps) - 1, 1
    while missing:
        start -= 1
        missing += (step.nin if isinstance(step := steps[start], np.ufunc) else 0) - 1
    return [(0, steps[:start]), (start, steps[start:-1])]


def _has_input(steps: tuple[Step, ...]) -> bool:
    return any(isinstance(step, str) for step in steps)


def _uses(steps: tuple[Step, ...], start: int) -> list[_Use]:
    """Find the factors of a product that are exp(k*x), r^x or x^p, with a parameter in them."""
    last, parts = steps[-1], _operands(steps)
    if last in (np.multiply, np.divide, np.negative, np.positive):
        return [use for offset, part in parts for use in _uses(part, start + offset)]
    varying = [(offset, part) for offset, part in parts if _has_input(part)]
    if last not in (np.exp, np.power) or len(varying) != 1:
        return []
    ((offset, part),) = varying
    is_base = last is np.power and not offset
    # In a power of x, only a parameter in the exponent can make the term overflow.
    deciding = parts[1][1] if is_base else steps
    if not (_is_proportional(part) and any(isinstance(step, Symbol) for step in deciding)):
        return []
    position = next(k for k, step in enumerate(steps) if isinstance(step, str))
    return [_Use(start + position, np.divide if is_base else np.subtract, Formula("", steps))]


def _is_proportional(steps: tuple[Step, ...]) -> bool:
    """Return whether the steps are one input times a constant."""
    if len(steps) == 1:
        return isinstance(steps[0], str)
    varying = [(offset, part) for offset, part in _operands(steps) if _has_input(part)]
    if len(varying) != 1 or (steps[-1] is np.divide and varying[0][0]):
        return False
    is_product = steps[-1] in (np.multiply, np.divide, np.negative, np.positive)
    return is_product and _is_proportional(varying[0][1])


def _rewrite(formula: Formula, origins: dict[_Use, float]) -> Formula:
    if not origins:
        return formula
    text, steps = formula.text, list(formula.steps)
    tokens = [
        token
        for token in TOKEN.finditer(text)
        if token.lastgroup == "quoted"
        or (
            token.group() in set(formula.inputs).difference(formula.parameters)
            and token.lastgroup == "name"
            and not text[token.end() :].lstrip().startswith("(")
        )
    ]
    # The steps hold the inputs in the order of the text.
    positions = [k for k, step in enumerate(steps) if isinstance(step, str)]
    for use, origin in reversed(origins.items()):
        token = tokens[positions.index(use.position)]
        written = f"({token.group()}{_written(use.operation, origin)})"
        text = text[: token.start()] + written + text[token.end() :]
        steps.insert(use.position + 1, np.add if origin < 0 else use.operation)
        steps.insert(use.position + 1, abs(origin))
    return Rebased(text, tuple(steps), formula, origin, use.operation, groups=formula.groups)


def _written(operation: np.ufunc, origin: float) -> str:
    sign = "/" if operation is np.divide else "+" if origin < 0 else "-"
    return sign + repr(abs(origin)).removesuffix(".0")
