"""What size each parameter is likely to have, from the part that it plays in its formulas.

The argument of exp or sin has no unit, and what is added together has one unit. That gives each
parameter a unit in terms of the inputs: in exp(-k*x), k is per unit of x.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats
from regviz.data.formula_parser import Step, Symbol
from regviz.features.block import Columns
from regviz.features.formulas import Formula

_MOST_CYCLES = 600


class Cycles(NamedTuple):
    """How the period or the frequency of a wave depends on its number of cycles over the rows."""

    one: float
    """The value for one cycle."""
    power: int
    most: float
    """The most cycles that the random search and the slider go to."""

    def value(self, count: Floats | float) -> Floats:
        return np.asarray(self.one * np.asarray(count, float) ** self.power)

    def cycles_at(self, value: float) -> float:
        with np.errstate(divide="ignore", over="ignore"):
            return float(np.abs(np.float64(value) / self.one) ** self.power)


@dataclass(frozen=True, eq=False)
class LikelySize:
    """Of one parameter, on some rows."""

    typical: float
    """The inputs' ranges, each to its power in the parameter's unit."""
    by_row: Floats
    """The same from each row's own values, for inputs that span decades. Never empty."""
    power: float
    """The sum of those powers."""
    places: Floats | None = None
    """If it marks a place along an input, as c does in x − c: its value at each row, sorted."""
    cycle: Cycles | None = None
    input: str = ""
    """The input that gives it its unit, if there is just one."""
    sign: float = 1.0
    """−1 for a place such as c in x + c, which is at x = −c."""

    def draw(self, source: np.random.RandomState, count: int, near: bool) -> Floats:
        """Values to try. They cover their range evenly, in random order.

        `near` ones make a term change within the rows. The others span many decades and both signs.
        """
        even = (source.permutation(count) + source.rand(count)) / count
        kind, signs = source.rand(count), np.where(source.rand(count) < 0.75, 1.0, -1.0)
        if self.cycle:
            most = self.cycle.most
            few = 0.1 * (10 * most) ** (even * 4).clip(0, 1)
            return self.cycle.value(np.where(even < 0.25, few, (even - 0.25) / 0.75 * most))
        if near and self.places is not None:
            return np.asarray(np.quantile(self.places, even))
        if near:
            exponents = -(0.2 + 1.3 * even) * self.power if self.power else even - 0.3
            return np.asarray(self.typical * 10**exponents)
        sizes = np.where(kind < 0.3, source.choice(self.by_row, count), self.typical)
        decades = np.where(kind > 0.88, 6.0, 2.0 if self.power else 1.3)
        values = signs * sizes * 10 ** (decades * (2 * even - 1))
        if self.places is None:
            return np.asarray(values)
        low, high = self.places[[0, -1]]
        across = np.where(kind < 0.3, np.quantile(self.places, even), low + (high - low) * even)
        outside = np.where(values > 0, high, low) + values
        return np.asarray(np.where(source.rand(count) < 0.65, across, outside))


class _Node(NamedTuple):
    unit: Floats
    """The power of each parameter's unit, and then of each input's."""
    steps: tuple[Step, ...]


@dataclass
class _Findings:
    unitless: list[Floats] = field(default_factory=list)
    places: dict[str, tuple[str, float]] = field(default_factory=dict)
    phases: list[Formula] = field(default_factory=list)


def scales(
    formulas: Sequence[Formula], names: Sequence[str], columns: Columns, distinct: Mapping[str, int]
) -> list[LikelySize]:
    """`columns` may be a sample of the rows. `distinct` counts each input's values in them all."""
    inputs = list(dict.fromkeys(name for formula in formulas for name in formula.inputs))
    named = list(dict.fromkeys([*names, *(n for formula in formulas for n in formula.parameters)]))
    findings = _Findings([np.zeros(len(named) + len(inputs))])
    for formula in formulas:
        _walk(formula, named, inputs, findings)
    equations = np.array(findings.unitless)
    units = -np.linalg.lstsq(equations[:, : len(named)], equations[:, len(named) :])[0].round(6)
    X = np.array([columns[name] for name in inputs])
    ranges = np.where(np.ptp(X, axis=1) > 0, np.ptp(X, axis=1), 1.0)
    result = []
    for name, unit in zip(names, units, strict=False):
        with np.errstate(all="ignore"):
            typical, sizes = float(np.prod(ranges**unit)), np.prod(np.abs(X.T) ** unit, axis=1)
        by_row = np.append(sizes[np.isfinite(sizes) & (sizes > 0)], typical)
        places, cycle, sign = None, None, 1.0
        column = inputs[int(np.abs(unit).argmax())] if np.count_nonzero(unit) == 1 else ""
        if name in findings.places:
            column, sign = findings.places[name]
            places = np.sort(sign * columns[column])
        elif column and abs(unit.sum()) == 1:
            most = min(max(distinct[column] - 1, 2) / 2, _MOST_CYCLES)
            cycle = _cycle(name, int(unit.sum()), most, findings.phases, columns)
        result.append(LikelySize(typical, by_row, float(unit.sum()), places, cycle, column, sign))
    return result


def _cycle(
    name: str, unit: int, most: float, phases: Sequence[Formula], columns: Columns
) -> Cycles | None:
    for phase in (phase for phase in phases if name in phase.parameters and phase.inputs):
        ones = dict.fromkeys(phase.parameters, np.ones(1))
        if 0 < (turns := float(np.ptp(phase.evaluate(columns, ones))) / (2 * np.pi)) < np.inf:
            return Cycles(turns**unit, -unit, most)
    return None


def _walk(formula: Formula, named: list[str], inputs: list[str], findings: _Findings) -> None:
    units, stack = np.eye(len(named) + len(inputs)), list[_Node]()
    for step in formula.steps:
        if isinstance(step, np.ufunc):
            parts = stack[-step.nin :]
            steps = (*(earlier for part in parts for earlier in part.steps), step)
            stack[-step.nin :] = [_Node(_unit(step, parts, findings), steps)]
        elif isinstance(step, Symbol):
            stack.append(_Node(units[named.index(step.name)], (step,)))
        elif isinstance(step, str):
            stack.append(_Node(units[len(named) + inputs.index(step)], (step,)))
        else:
            stack.append(_Node(0 * units[0], (step,)))


def _unit(function: np.ufunc, parts: list[_Node], findings: _Findings) -> Floats:
    first, last = parts[0], parts[-1]
    if function in (np.add, np.subtract, np.minimum, np.maximum):
        if (0.0,) not in (first.steps, last.steps):
            findings.unitless.append(first.unit - last.unit)
        for (a, *more), (b, *others) in ((first.steps, last.steps), (last.steps, first.steps)):
            if isinstance(a, Symbol) and isinstance(b, str) and not (more or others):
                findings.places[a.name] = b, -1.0 if function is np.add else 1.0
        return first.unit if first.unit.any() else last.unit
    if function in (np.multiply, np.divide):
        return first.unit + (last.unit if function is np.multiply else -last.unit)
    if function is np.power:
        findings.unitless.append(last.unit)
        exponent = Formula("", last.steps)
        # An exponent that is not known yet is taken for 1.
        is_known = not (exponent.inputs or exponent.parameters)
        return first.unit * (
            np.nan_to_num(exponent.evaluate({})[0, 0], posinf=1) if is_known else 1
        )
    if function in (np.positive, np.negative, np.absolute, np.sqrt):
        return first.unit / (2 if function is np.sqrt else 1)
    if function in (np.sin, np.cos, np.tan):
        findings.phases.append(Formula("", first.steps))
    if function not in (np.log, np.log2, np.log10, np.sign):
        findings.unitless.append(first.unit)
    return 0 * first.unit
