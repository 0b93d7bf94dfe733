"""Arithmetic written out for a reader, a spreadsheet or a programming language."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from regviz.base.tasks import give_way


class Binding(IntEnum):
    """How tightly an expression holds together."""

    SUM = 0
    PRODUCT = 1
    POWER = 2
    ATOM = 3


class Expression(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM


Summand: TypeAlias = tuple[float, Sequence[Expression]]
"""A coefficient, and the factors that it multiplies."""


class Notation(ABC):
    """What a block writes its terms with. `export` has a subclass for each written form.

    The defaults are plain text. Languages disagree on -a^b and a^b^c, so those always get brackets.
    """

    space, times, over, raised = " ", "*", "/", "^"

    @abstractmethod
    def column(self, name: str) -> Expression:
        """A column of numbers."""

    @abstractmethod
    def is_level(self, name: str, level: str) -> Expression:
        """1 where a category has this level, and 0 elsewhere."""

    @abstractmethod
    def within(self, x: Expression, low: float | None, high: float | None) -> Expression:
        """1 where low ≤ x < high, and 0 elsewhere. One of the two ends may be None."""

    @abstractmethod
    def chebyshev(self, degree: int, u: Expression) -> Expression: ...

    def abbreviated(self, meaning: Expression) -> Expression:
        """A short symbol for an expression that is used often, if this notation has symbols."""
        return meaning

    def number(self, value: float) -> Expression:
        text = repr(float(value) + 0.0).removesuffix(".0").replace("inf", "1e999")
        return Expression(text, Binding.SUM if value < 0 else Binding.ATOM)

    def parameter(self, name: str, value: float) -> Expression:
        return self.number(value)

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

    def extreme(self, function: str, first: Expression, second: Expression) -> Expression:
        """Write "min" or "max" of two values, row by row."""
        return self.call(function, Expression(f"{first.text},{self.space}{second.text}"))

    def only_where(self, condition: Expression, term: Expression) -> Expression:
        """Write a term that may be undefined where the `condition` that multiplies it is 0."""
        return term

    def capped(self, part: Expression, limit: float, is_upper: bool = True) -> Expression:
        """Keep a part from passing a limit, if an overflow is an error in this notation."""
        return part

    def with_value_at_zero(self, term: Expression, x: Expression, value: float) -> Expression:
        """Give a term its limit at x = 0, if a division by 0 is an error in this notation."""
        return term

    def whole_power(self, base: Expression, exponent: int) -> Expression:
        return base if exponent == 1 else self.power(base, self.number(exponent))

    def shifted(self, x: Expression, centre: float, scale: float = 1.0) -> Expression:
        """(x − centre) / scale, leaving out what does nothing."""
        if centre:
            x = self.add(x, self.number(abs(centre)), "-" if centre > 0 else "+")
        return x if scale == 1 else self.divide(x, self.number(scale))

    def summands(self, terms: Iterable[Summand]) -> list[str]:
        """Each coefficient times its factors, all but the first with a sign in front."""
        parts: list[str] = []
        for coefficient, factors in terms:
            give_way()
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

    def total(self, terms: Iterable[Summand]) -> Expression:
        return Expression(self.space.join(self.summands(terms)), Binding.SUM)


def columns_in(write: Callable[[Notation], Expression]) -> tuple[str, ...]:
    """The columns that an expression names."""
    write(recorder := _Recorder())
    return tuple(recorder.names)


class _Recorder(Notation):
    def __init__(self) -> None:
        self.names: dict[str, None] = {}

    def column(self, name: str) -> Expression:
        self.names[name] = None
        return Expression(name)

    def is_level(self, name: str, level: str) -> Expression:
        return self.column(name)

    def within(self, x: Expression, low: float | None, high: float | None) -> Expression:
        return x

    def chebyshev(self, degree: int, u: Expression) -> Expression:
        return u


# The variables that a block may set: a loop's counter, and a mapped input.
K, U = Expression("k"), Expression("u")


class ScriptNotation(Notation):
    """An expression here stands for a whole column. Statements append to the list of terms."""

    @abstractmethod
    def assign(self, variable: Expression, value: Expression) -> str: ...

    @abstractmethod
    def ones(self) -> Expression:
        """Write a column of ones for the training rows."""

    @abstractmethod
    def append(self, terms: Sequence[str]) -> str: ...

    @abstractmethod
    def append_each(self, variable: str, values: range | Sequence[str], terms: list[str]) -> str:
        """A loop that appends the terms for each value of the variable."""

    @abstractmethod
    def append_columns(self, names: Sequence[str]) -> str: ...

    @abstractmethod
    def append_indicators(self, name: str, levels: Sequence[str]) -> str: ...

    @abstractmethod
    def append_splines(
        self, knots: int | Sequence[float], degree: int, first: int, straight_ends: bool
    ) -> str:
        """The B-splines from number `first`, at `U`.

        `knots` are places inside [0, 1], or how many are evenly spaced there.
        """

    @abstractmethod
    def append_standardized(
        self, statements: Iterable[str], centres: Sequence[float], scales: Sequence[float]
    ) -> str:
        """Append (term − centre)/scale for each term that the statements make."""

    @abstractmethod
    def append_products(self, outer: Iterable[str], inner: Iterable[str]) -> str:
        """Append each term that `outer` makes times every term that `inner` makes."""

    @abstractmethod
    def orthogonal(self, function: str, degree: Expression, u: Expression) -> Expression:
        """`function` is "chebyshev" or "legendre"."""

    def chebyshev(self, degree: int, u: Expression) -> Expression:
        return self.orthogonal("chebyshev", self.number(degree), u)
