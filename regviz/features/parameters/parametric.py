"""The terms of a design that depend on its parameters, and their exact derivatives by those."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.memo import lazy
from regviz.data.formula_parser import Step, Symbol
from regviz.features.block import Block, Columns
from regviz.features.design import Design
from regviz.features.formulas import Formula
from regviz.features.group_values import base_name, level_in, places_among
from regviz.features.indicators import Indicators
from regviz.features.joined import NO_TERM
from regviz.features.notation import Expression, Notation
from regviz.features.product import Product
from regviz.features.spec import Span

_STEEPEST = 1e140
# A line that bends where x = c, with its steps in postfix order.
_BENT = re.compile(r"(xc|cx|(xc|cx)-0|0(xc|cx)-)m")
_LETTERS: dict[object, str] = {0.0: "0", np.subtract: "-", np.maximum: "m", np.minimum: "m"}
# For each argument, the derivative of the result from the arguments and the result itself.
_SLOPES: dict[np.ufunc, tuple[Callable[..., Any], ...]] = {
    np.add: (lambda a, b, f: 1.0, lambda a, b, f: 1.0),
    np.subtract: (lambda a, b, f: 1.0, lambda a, b, f: -1.0),
    np.multiply: (lambda a, b, f: b, lambda a, b, f: a),
    np.divide: (lambda a, b, f: 1 / b, lambda a, b, f: -f / b),
    np.power: (lambda a, b, f: b * a ** (b - 1), lambda a, b, f: f * np.log(a)),
    np.maximum: (lambda a, b, f: 1.0 * (a > b), lambda a, b, f: 1.0 * (a <= b)),
    np.minimum: (lambda a, b, f: 1.0 * (a < b), lambda a, b, f: 1.0 * (a >= b)),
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
    factor: tuple[Block, int] | None = None
    """This is another term that multiplies it, given as a block and an index."""

    def multiplier(self, columns: Columns) -> Floats | float:
        return self.factor[0].evaluate(columns)[self.factor[1]] if self.factor else 1.0


@dataclass(frozen=True)
class Parametric:
    """`names` are the parameters that may change. `by` is the column of the groups."""

    names: tuple[str, ...]
    places: tuple[ParametricTerm, ...]
    by: str = ""

    @staticmethod
    def of(design: Design, names: Sequence[str]) -> "Parametric":
        groups, bases = design.groups, set(map(base_name, names))
        by = groups.offsets.input if groups else ""

        def varying(part: Design) -> Iterator[ParametricTerm]:
            for block, where in part.joined.placed:
                outer, inner = block.margins if isinstance(block, Product) else (None, block)
                if not (isinstance(inner, Formula) and bases.intersection(inner.parameters)):
                    continue
                if isinstance(outer, Indicators) and outer.input == by:
                    yield ParametricTerm(where.start, inner, outer.codes[0])
                    continue
                for j in range(len(block.names)):
                    factor = (outer, j) if outer else None
                    yield ParametricTerm(where.start + j, inner, factor=factor)

        places = list(varying(design))
        if groups:
            curve, rows = list(varying(design.group_curve)), groups.positions[:, 1:].tolist()
            for code, row in zip(groups.offsets.codes, rows, strict=True):
                places += [
                    ParametricTerm(row[term.position], term.formula, code)
                    for term in curve
                    if row[term.position] != NO_TERM
                ]
        return Parametric(tuple(names), tuple(places), by)

    @lazy
    def positions(self) -> list[int]:
        return [place.position for place in self.places]

    @lazy
    def formulas(self) -> list[Formula]:
        return list({place.formula.text: place.formula for place in self.places}.values())

    @lazy
    def bases(self) -> tuple[str, ...]:
        """These are the names as the formulas have them, with no group."""
        return tuple(dict.fromkeys(map(base_name, self.names)))

    @property
    def break_input(self) -> str | None:
        """Return the input if the one parameter is the place on it where a line bends."""

        def letter(step: Step) -> str:
            return {str: "x", Symbol: "c"}.get(type(step)) or _LETTERS.get(step, "?")

        is_bent = all(_BENT.fullmatch("".join(map(letter, f.steps))) for f in self.formulas)
        inputs = {name for formula in self.formulas for name in formula.inputs}
        return inputs.pop() if is_bent and len(self.bases) == len(inputs) == 1 else None

    def terms(self, columns: Columns, points: Floats) -> Floats:
        """For points × shared parameters, an array of points × terms × rows."""
        values = {name: points[:, [j]] for j, name in enumerate(self.names)}
        by_text = {formula.text: formula.evaluate(columns, values) for formula in self.formulas}
        with np.errstate(invalid="ignore"):
            parts = [by_text[p.formula.text] * self._factor(p, columns) for p in self.places]
        return np.stack(parts, axis=1)

    def gradient(self, columns: Columns, point: Floats, coefficients: Floats) -> Floats:
        """Return the derivatives of the sum of the terms, each times its coefficient.

        They are `bases` × rows. The groups' own parameters are at the values in the formulas.
        """
        shared = {name: point[j] for name, j in self._shared.items()}
        total = np.zeros((len(self.bases), len(columns[self.places[0].formula.inputs[0]])))
        for formula, (plain, own, codes) in zip(self.formulas, self._uses, strict=True):
            each = formula.groups.at(columns) if formula.groups else {}
            values = shared | {name: each[name] for name in self.bases if name in each}
            weight = sum(coefficients[j] * self.places[j].multiplier(columns) for j in plain)
            if len(own):
                places = places_among(codes, columns[self.by])
                weight = weight + np.where(places < 0, 0.0, coefficients[own[places]])
            with np.errstate(over="ignore", invalid="ignore"):
                for name, slope in derivatives(formula, columns, values).items():
                    total[self.bases.index(name)] += weight * slope
        return total

    @lazy
    def _shared(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names) if level_in(name) is None}

    @lazy
    def _uses(self) -> list[tuple[list[int], Ints, Ints]]:
        """For each formula, these are its shared places, those of groups, and the groups' codes."""
        plain, own = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
        for j, place in enumerate(self.places):
            (plain if place.code is None else own)[place.formula.text].append(j)
        codes = np.array([place.code or 0 for place in self.places])
        return [(plain[f.text], np.array(own[f.text]), codes[own[f.text]]) for f in self.formulas]

    def _factor(self, place: ParametricTerm, columns: Columns) -> Floats | float:
        if place.code is None:
            return place.multiplier(columns)
        return np.asarray(columns[self.by] == place.code, float)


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

    @lazy
    def codes(self) -> tuple[int | None, ...]:
        """Each term has the code of the group that it belongs to, or None if it is shared."""
        groups = (f.groups.levels for f in self.parametric.formulas if f.groups)
        codes = {level: c for g in groups for level, c in zip(g.levels, g.codes, strict=True)}
        return tuple(None if (g := level_in(name)) is None else codes[g] for name in self.names)

    @lazy
    def slots(self) -> Ints:
        """Each term has this row of `compact`."""
        return np.array([self.parametric.bases.index(base_name(name)) for name in self.names])

    @lazy
    def _point(self) -> Floats:
        return np.array([self.values[name] for name in self.names])

    def evaluate(self, columns: Columns) -> Floats:
        slopes, codes = self.compact(columns)[self.slots], np.array(self.codes, float)[:, None]
        if np.isnan(codes).all():
            return slopes
        return np.where(np.isnan(codes) | (codes == columns[self.parametric.by]), slopes, 0.0)

    def compact(self, columns: Columns) -> Floats:
        """Return the derivatives, with one row of the result for a parameter of every group."""
        coefficients = self.coefficients[self.parametric.positions]
        slopes = self.parametric.gradient(columns, self._point, coefficients)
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
        return () if self.codes[index] is None else (self.parametric.by,)

    def expression(self, to: Notation, index: int) -> Expression:
        return Expression(f"∂/∂{self.names[index]}")


def derivatives(
    formula: Formula, columns: Columns, values: Mapping[str, float | Floats]
) -> dict[str, Floats]:
    """By each parameter of the formula that has one of the `values`, and at those.

    A formula can reach a limit through infinity, as 1/(1 + (c/x)^h) does at x = 0. Nothing moves it
    there, so a derivative that is undefined is given as 0.
    """
    stack: list[tuple[Any, dict[str, Any]]] = []
    known = {**(formula.groups.at(columns) if formula.groups else {}), **values}
    with np.errstate(all="ignore"):
        for step in formula.steps:
            if isinstance(step, Symbol):
                partials = {step.name: 1.0} if step.name in values else {}
                stack.append((np.asarray(known.get(*step), float), partials))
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
