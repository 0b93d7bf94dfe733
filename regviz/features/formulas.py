"""Typed terms such as `a*log(b)`, as blocks of a design."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce

import numpy as np

from regviz.base.arrays import Floats
from regviz.data.formula_parser import (
    FUNCTIONS,
    OF_TWO,
    TOKEN,
    FormulaError,
    Parser,
    Step,
    Symbol,
    evaluate,
    is_call,
    is_free_name,
    quote,
)
from regviz.data.table import Table
from regviz.features.block import Block, Columns
from regviz.features.group_values import GroupValues, name_in_group
from regviz.features.notation import Expression, Notation

READY_MADE = {
    "eˣ": "exp({})",
    "log x": "log({})",
    "1/x": "1/{}",
    "√x": "sqrt({})",
    "sin x": "sin({})",
    "cos x": "cos({})",
}

# Powers up to this one overflow only for values that no data have.
_MILD_POWER = 10
_LOG_OF_LARGEST = 700
_FUNCTION_NAMES = {function: name for name, function in reversed(FUNCTIONS.items())}


@dataclass(frozen=True)
class Formula(Block):
    text: str
    steps: tuple[Step, ...]
    groups: GroupValues | None = field(default=None, kw_only=True)
    """It holds the parameters whose value depends on the group of the row."""
    level: str | None = field(default=None, kw_only=True)
    """If one is given, the term is written for the rows of that group alone."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.text,)

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(step for step in self.steps if isinstance(step, str)))

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(step.name for step in self.steps if isinstance(step, Symbol)))

    @property
    def divisors(self) -> list["Formula"]:
        return [
            replace(self._part(where), groups=self.groups)
            for where in self._right_operands(np.divide)
        ]

    def _right_operands(self, operator: np.ufunc) -> Iterator[range]:
        """Yield the positions of the steps on the right of each use of an operator."""
        starts = list[int]()
        for end, step in enumerate(self.steps):
            if not isinstance(step, np.ufunc):
                starts.append(end)
            elif step.nin == 2:
                start = starts.pop()
                if step is operator:
                    yield range(start, end)

    def _part(self, where: range) -> "Formula":
        return Formula("", self.steps[where.start : where.stop])

    def inputs_of(self, index: int) -> tuple[str, ...]:
        return (*self.inputs, self.groups.levels.input) if self.groups else self.inputs

    def with_values(self, values: Mapping[str, float], level: str | None = None) -> "Formula":
        """Return the term with one value of each parameter, named for a `level` if one is given."""

        def changed(step: Step) -> Step:
            if not (isinstance(step, Symbol) and step.name in values):
                return step
            name = step.name if level is None else name_in_group(step.name, level)
            return Symbol(name, float(values[step.name]))

        return replace(self, steps=tuple(map(changed, self.steps)), groups=None)

    def on_level(self, name: str, level: str) -> Block:
        is_grouped = self.groups and self.groups.levels.input == name
        return replace(self, level=level) if is_grouped else self

    @property
    def has_kinks(self) -> bool:
        return any(step in OF_TWO.values() for step in self.steps)

    @property
    def has_steps(self) -> bool:
        return any(step is np.floor or step is np.sign for step in self.steps)

    def evaluate(self, columns: Columns, values: Columns | None = None) -> Floats:
        if self.groups:
            values = {**self.groups.at(columns), **(values or {})}
        return evaluate(self.steps, columns, values)

    def _by_group(self, to: Notation, groups: GroupValues) -> Expression:
        parts, levels = [], groups.levels.levels
        for k in range(len(levels)) if self.level is None else [levels.index(self.level)]:
            own = self.with_values({n: v[k] for n, v in groups.values.items()}, levels[k])
            condition = to.is_level(groups.levels.input, levels[k])
            term = to.only_where(condition, own.expression(to, 0))
            parts.append(to.multiply(term, condition) if self.level is None else term)
        return reduce(to.add, parts)

    def expression(self, to: Notation, index: int) -> Expression:
        if self.groups:
            return self._by_group(to, self.groups)
        operators: dict[np.ufunc, Callable[..., Expression]] = {
            **{function: partial(to.extreme, name) for name, function in OF_TWO.items()},
            np.add: to.add,
            np.subtract: lambda left, right: to.add(left, right, "-"),
            np.multiply: to.multiply,
            np.divide: to.divide,
            np.power: to.power,
            np.negative: to.negate,
            np.positive: lambda part: part,
        }
        stack: list[Expression] = []
        caps = self._caps()
        for position, step in enumerate(self.steps):
            if position in caps:
                argument = -2 if step is np.power else -1
                stack[argument] = to.capped(stack[argument], *caps[position])
            if isinstance(step, str):
                stack.append(to.column(step))
            elif isinstance(step, Symbol):
                stack.append(to.parameter(*step))
            elif not isinstance(step, np.ufunc):
                stack.append(to.pi() if step == np.pi else to.number(step))
            elif step in operators:
                stack[-step.nin :] = [operators[step](*stack[-step.nin :])]
            else:
                stack[-1] = to.call(_FUNCTION_NAMES[step], stack[-1])
        if (limit := self._limit_at_zero()) is None:
            return stack[0]
        return to.with_value_at_zero(stack[0], to.column(self.inputs[0]), limit)

    def _caps(self) -> dict[int, tuple[float, bool]]:
        """Return the limit on the argument of each step that could overflow inside a divisor."""
        exponents = {where.stop: self._part(where) for where in self._right_operands(np.power)}
        caps = {}
        for position in (k for where in self._right_operands(np.divide) for k in where):
            if self.steps[position] is np.exp:
                caps[position] = float(_LOG_OF_LARGEST), True
            elif position in exponents and not exponents[position].inputs:
                power = float(exponents[position].evaluate({})[0, 0])
                if abs(power) > _MILD_POWER and not power.is_integer():
                    caps[position] = math.exp(_LOG_OF_LARGEST / power), power > 0
        return caps

    def _limit_at_zero(self) -> float | None:
        """Return the value at x = 0 if it is reached through infinity, as in 1/(1 + c/x)."""
        if len(self.inputs) != 1:
            return None
        zero = {self.inputs[0]: np.zeros(1)}
        value = float(self.evaluate(zero)[0, 0])
        divides_by_zero = any(part.evaluate(zero)[0, 0] == 0 for part in self.divisors)
        return value if math.isfinite(value) and divides_by_zero else None


def numeric_names(table: Table) -> dict[str, None]:
    """The columns that a formula may use, in order and quick to look up."""
    return {c.name: None for c in table.columns if c.kind in ("number", "date")}


def with_x_as(text: str, name: str) -> str:
    """The formula with each bare `x` spelt out as that column."""
    return TOKEN.sub(lambda token: quote(name) if token.group() == "x" else token.group(), text)


def unknown_names(text: str, columns: Collection[str]) -> tuple[str, ...]:
    """The bare names that are no column, function or constant, and so could be parameters."""
    names = (t.group() for t in TOKEN.finditer(text) if t.lastgroup == "name" and not is_call(t))
    return tuple(dict.fromkeys(n for n in names if n not in columns and is_free_name(n)))


def parse(
    text: str,
    columns: Collection[str],
    what: str = "term",
    parameters: Mapping[str, float] | None = None,
) -> Formula:
    """`columns` names the numeric columns. One called `e` or `pi` hides the constant.

    A parameter hides a column of its name, which must then be written in quotes.
    """
    formula = Formula(text.strip(), Parser(text, columns, what, parameters).parse())
    if not formula.inputs:
        raise FormulaError(text, "it uses no column, so it is only a constant.", 0, len(text), what)
    return formula
