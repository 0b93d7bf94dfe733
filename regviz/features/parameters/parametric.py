"""The terms of a design that depend on its parameters, and their exact derivatives by those."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from regviz.base.arrays import Floats
from regviz.data.formula_parser import Symbol
from regviz.features.block import Block, Columns
from regviz.features.design import Design
from regviz.features.formulas import Formula
from regviz.features.joined import NO_TERM
from regviz.features.notation import Expression, Notation
from regviz.features.spec import Span

_STEEPEST = 1e140
# For each argument, the derivative of the result from the arguments and the result itself.
_SLOPES: dict[np.ufunc, tuple[Callable[..., Any], ...]] = {
    np.add: (lambda a, b, f: 1.0, lambda a, b, f: 1.0),
    np.subtract: (lambda a, b, f: 1.0, lambda a, b, f: -1.0),
    np.multiply: (lambda a, b, f: b, lambda a, b, f: a),
    np.divide: (lambda a, b, f: 1 / b, lambda a, b, f: -f / b),
    np.power: (lambda a, b, f: b * a ** (b - 1), lambda a, b, f: f * np.log(a)),
    np.positive: (lambda a, f: 1.0,),
    np.negative: (lambda a, f: -1.0,),
    np.sin: (lambda a, f: np.cos(a),),
    np.cos: (lambda a, f: -np.sin(a),),
    np.tan: (lambda a, f: 1 + f * f,),
    np.arcsin: (lambda a, f: 1 / np.sqrt(1 - a * a),),
    np.arccos: (lambda a, f: -1 / np.sqrt(1 - a * a),),
    np.arctan: (lambda a, f: 1 / (1 + a * a),),
    np.sinh: (lambda a, f: np.cosh(a),),
    np.cosh: (lambda a, f: np.sinh(a),),
    np.tanh: (lambda a, f: 1 - f * f,),
    np.exp: (lambda a, f: f,),
    np.log: (lambda a, f: 1 / a,),
    np.log2: (lambda a, f: 1 / (a * np.log(2)),),
    np.log10: (lambda a, f: 1 / (a * np.log(10)),),
    np.sqrt: (lambda a, f: 0.5 / f,),
    np.absolute: (lambda a, f: np.sign(a),),
    np.sign: (lambda a, f: 0.0,),
    np.floor: (lambda a, f: 0.0,),
}


class ParametricTerm(NamedTuple):
    """A term of the design: a formula, times the indicator of a group if it has a `code`."""

    position: int
    formula: Formula
    code: int | None = None


@dataclass(frozen=True)
class Parametric:
    """`names` are the parameters that may change. `by` is the column of the groups."""

    names: tuple[str, ...]
    places: tuple[ParametricTerm, ...]
    by: str = ""

    @staticmethod
    def of(design: Design, names: Sequence[str]) -> "Parametric":
        def varying(part: Design) -> list[tuple[int, Formula]]:
            return [
                (where.start, block)
                for block, where in part.joined.placed
                if isinstance(block, Formula) and set(block.parameters) & set(names)
            ]

        places = [ParametricTerm(*term) for term in varying(design)]
        if (groups := design.groups) is None:
            return Parametric(tuple(names), tuple(places))
        curve = varying(design.group_curve)
        for code, row in zip(groups.offsets.codes, groups.positions[:, 1:].tolist(), strict=True):
            places += [ParametricTerm(row[j], f, code) for j, f in curve if row[j] != NO_TERM]
        return Parametric(tuple(names), tuple(places), groups.offsets.input)

    @property
    def positions(self) -> list[int]:
        return [place.position for place in self.places]

    @property
    def formulas(self) -> list[Formula]:
        return list({place.formula.text: place.formula for place in self.places}.values())

    def terms(self, columns: Columns, points: Floats) -> Floats:
        """For points × parameters, an array of points × terms × rows."""
        values = {name: points[:, [j]] for j, name in enumerate(self.names)}
        by_text = {formula.text: formula.evaluate(columns, values) for formula in self.formulas}
        with np.errstate(invalid="ignore"):
            parts = [by_text[p.formula.text] * self._indicator(p, columns) for p in self.places]
        return np.stack(parts, axis=1)

    def gradient(self, columns: Columns, point: Floats, coefficients: Floats) -> Floats:
        """Parameters × rows: of the sum of the terms, each times its coefficient."""
        values = dict(zip(self.names, point.tolist(), strict=True))
        by_text = {formula.text: derivatives(formula, columns, values) for formula in self.formulas}
        total = np.zeros((len(values), len(columns[self.places[0].formula.inputs[0]])))
        with np.errstate(over="ignore", invalid="ignore"):
            for place, coefficient in zip(self.places, coefficients, strict=True):
                weight = coefficient * self._indicator(place, columns)
                for name, slope in by_text[place.formula.text].items():
                    total[self.names.index(name)] += weight * slope
        return total

    def _indicator(self, place: ParametricTerm, columns: Columns) -> Floats | float:
        return 1.0 if place.code is None else np.asarray(columns[self.by] == place.code, float)


@dataclass(frozen=True, eq=False)
class Gradient(Block):
    """A fitted curve's derivative by each parameter, as further terms.

    Least squares with these is the linear approximation that gives a nonlinear fit its errors.
    """

    parametric: Parametric
    values: Mapping[str, float]
    coefficients: Floats
    """Of the design's terms."""
    span_of: Callable[[str], Span]
    """It gives the training range of an input."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.parametric.names

    def evaluate(self, columns: Columns) -> Floats:
        point = np.array([self.values[name] for name in self.names])
        coefficients = self.coefficients[self.parametric.positions]
        slopes = self.parametric.gradient(columns, point, coefficients)
        is_steep = np.abs(slopes) > _STEEPEST
        if not is_steep.any():
            return slopes
        # A parameter that has run off towards 0 has no usable slope, and so is not determined.
        # A row outside the training range does not show that, and must not change other rows.
        for name in {name for formula in self.parametric.formulas for name in formula.inputs}:
            span = self.span_of(name)
            is_steep &= (span.low <= columns[name]) & (columns[name] <= span.high)
        slopes[is_steep.any(axis=1)] = 0.0
        return np.clip(slopes, -_STEEPEST, _STEEPEST)

    def inputs_of(self, index: int) -> tuple[str, ...]:
        return ()

    def expression(self, to: Notation, index: int) -> Expression:
        return Expression(f"∂/∂{self.names[index]}")


def derivatives(
    formula: Formula, columns: Columns, values: Mapping[str, float]
) -> dict[str, Floats]:
    """By each parameter of the formula that has one of the `values`, and at those.

    A formula can reach a limit through infinity, as 1/(1 + (c/x)^h) does at x = 0. Nothing moves it
    there, so a derivative that is undefined is given as 0.
    """
    stack: list[tuple[Any, dict[str, Any]]] = []
    with np.errstate(all="ignore"):
        for step in formula.steps:
            if isinstance(step, Symbol):
                partials = {step.name: 1.0} if step.name in values else {}
                stack.append((np.float64(values.get(*step)), partials))
            elif not isinstance(step, np.ufunc):
                stack.append((columns[step] if isinstance(step, str) else np.float64(step), {}))
            else:
                arguments, inner = zip(*stack[-step.nin :], strict=True)
                result, total = step(*arguments), dict[str, Any]()
                for slope, partials in zip(_SLOPES[step], inner, strict=True):
                    outer = slope(*arguments, result) if partials else 0.0
                    for name, part in partials.items():
                        total[name] = total.get(name, 0.0) + outer * part
                stack[-step.nin :] = [(result, total)]
    result, total = stack[0]
    return {
        name: np.where(np.isfinite(part), part, np.zeros(np.shape(result)))
        for name, part in total.items()
    }
