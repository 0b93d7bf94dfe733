"""Arithmetic written out for a reader, a spreadsheet or a programming language."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from regviz.features.formulas import FUNCTIONS, Formula

_FUNCTION_NAMES = {function: name for name, function in reversed(FUNCTIONS.items())}


class Binding(IntEnum):
    """How tightly an expression holds together."""

    SUM = 0
    PRODUCT = 1
    POWER = 2
    ATOM = 3


class Expression(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM


class Notation:
    """Plain text. Languages disagree on -a^b and on a^b^c, so those always get brackets."""

    space, times, over, raised = " ", "*", "/", "^"

    def number(self, value: float) -> Expression:
        text = repr(float(value) + 0.0).removesuffix(".0").replace("inf", "1e999")
        return Expression(text, Binding.SUM if value < 0 else Binding.ATOM)

    def pi(self) -> Expression:
        return Expression("pi")

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def held(self, part: Expression, binding: Binding) -> str:
        return part.text if part.binding >= binding else self.bracketed(part.text)

    def add(self, left: Expression, right: Expression, sign: str = "+") -> Expression:
        text = self.space.join([left.text, sign, self.held(right, Binding.PRODUCT)])
        return Expression(text, Binding.SUM)

    def multiply(self, first: Expression, *others: Expression) -> Expression:
        if not others:
            return first
        factors = [
            self.held(first, Binding.PRODUCT),
            *(self.held(o, Binding.POWER) for o in others),
        ]
        return Expression(self.times.join(factors), Binding.PRODUCT)

    def divide(self, top: Expression, bottom: Expression) -> Expression:
        text = self.held(top, Binding.PRODUCT) + self.over + self.held(bottom, Binding.POWER)
        return Expression(text, Binding.PRODUCT)

    def power(self, base: Expression, exponent: Expression) -> Expression:
        text = self.held(base, Binding.ATOM) + self.raised + self.held(exponent, Binding.ATOM)
        return Expression(text, Binding.POWER)

    def negate(self, part: Expression) -> Expression:
        return Expression(f"-{self.held(part, Binding.ATOM)}", Binding.SUM)

    def call(self, function: str, argument: Expression) -> Expression:
        """`function` is named as in a typed term."""
        return Expression(function + self.bracketed(argument.text))

    def whole_power(self, base: Expression, exponent: int) -> Expression:
        return base if exponent == 1 else self.power(base, self.number(exponent))

    def shifted(self, x: Expression, centre: float, scale: float = 1.0) -> Expression:
        """(x − centre) / scale, leaving out what does nothing."""
        if centre:
            x = self.add(x, self.number(abs(centre)), "-" if centre > 0 else "+")
        return x if scale == 1 else self.divide(x, self.number(scale))

    def bell(self, z: Expression) -> Expression:
        square = self.whole_power(z, 2)
        return self.call("exp", Expression(f"-0.5{self.times}{square.text}", Binding.SUM))

    def summands(self, terms: Iterable[tuple[float, Sequence[Expression]]]) -> list[str]:
        """Each coefficient times its factors, all but the first with a sign in front."""
        parts: list[str] = []
        for coefficient, factors in terms:
            if coefficient:
                lead = [] if factors and abs(coefficient) == 1 else [self.number(abs(coefficient))]
                product, sign = self.multiply(*lead, *factors), "-" if coefficient < 0 else "+"
                if parts:
                    parts.append(sign + self.space + self.held(product, Binding.PRODUCT))
                elif coefficient < 0:
                    parts.append(f"-{product.text}" if lead else self.negate(product).text)
                else:
                    parts.append(self.held(product, Binding.PRODUCT))
        return parts or ["0"]

    def formula(self, formula: Formula, column: Callable[[str], Expression]) -> Expression:
        operators: dict[np.ufunc, Callable[..., Expression]] = {
            np.add: self.add,
            np.subtract: lambda left, right: self.add(left, right, "-"),
            np.multiply: self.multiply,
            np.divide: self.divide,
            np.power: self.power,
            np.negative: self.negate,
            np.positive: lambda part: part,
        }
        stack: list[Expression] = []
        for step in formula.steps:
            if isinstance(step, str):
                stack.append(column(step))
            elif not isinstance(step, np.ufunc):
                stack.append(self.pi() if step == np.pi else self.number(step))
            elif step in operators:
                stack[-step.nin :] = [operators[step](*stack[-step.nin :])]
            else:
                stack[-1] = self.call(_FUNCTION_NAMES[step], stack[-1])
        return stack[0]
