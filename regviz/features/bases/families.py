"""Families of polynomials, each given by its recurrence, and exact changes between them."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.doubles import Doubles
from regviz.base.tasks import checkpoint
from regviz.features.notation import Expression, Notation

Values = TypeVar("Values", Floats, Doubles)


@dataclass(frozen=True, eq=False)
class Family:
    """d·P[k+1](u) = a·u·P[k](u) − c·P[k−1](u), where (a, c, d) = recurrence(k) and P[0] = 1."""

    recurrence: Callable[[int], tuple[int, int, int]]
    name: Callable[[str, int], str]
    function: str | None = None
    """Its name for `ScriptNotation.orthogonal`, if scripts have a function for it."""

    def values(self, u: Values, degree: int) -> list[Values]:
        """P[0] to P[degree] at u."""
        table = [u * 0.0 + 1.0, u]
        for k in range(1, degree):
            a, c, d = self.recurrence(k)
            value = table[k] * u
            if c:
                value = value * float(a) - (table[k - 1] if c == 1 else table[k - 1] * float(c))
            table.append(value if d == 1 else value / float(d))
        return table

    def at_zero(self, degree: int) -> float:
        return float(self.values(np.zeros(1), degree)[degree][0])

    def expression(self, to: Notation, degree: int, u: Expression) -> Expression:
        """Every notation has powers and Chebyshev polynomials. Others are sums of the latter."""
        if self is POWERS:
            return to.whole_power(u, degree)
        if self is CHEBYSHEV:
            return u if degree == 1 else to.chebyshev(degree, u)
        weights = expansion(self, degree, Fraction(1), Fraction(0), CHEBYSHEV)
        return to.total(
            (float(weight), [CHEBYSHEV.expression(to, k, u)] if k else [])
            for k, weight in enumerate(weights)
            if weight
        )


POWERS = Family(lambda k: (1, 0, 1), lambda x, k: x if k == 1 else f"{x}^{k}")
CHEBYSHEV = Family(lambda k: (2, 1, 1) if k else (1, 0, 1), lambda x, k: f"T{k}({x})", "chebyshev")
LEGENDRE = Family(lambda k: (2 * k + 1, k, k + 1), lambda x, k: f"P{k}({x})", "legendre")


@lru_cache(maxsize=4096)
def expansion(
    source: Family, k: int, slope: Fraction, shift: Fraction, target: Family
) -> tuple[Fraction, ...]:
    """The exact coefficients of source[k](slope·t + shift) in target[0](t) … target[k](t)."""
    if k == 0:
        return (Fraction(1),)
    a, c, d = source.recurrence(k - 1)
    result = [Fraction(0)] * (k + 1)
    for j, value in enumerate(expansion(source, k - 1, slope, shift, target)):
        if not value:
            continue
        result[j] += a * shift * value
        # The target's own recurrence, solved for t·P[j].
        up, down, divisor = target.recurrence(j)
        scaled = a * slope * value / up
        result[j + 1] += scaled * divisor
        if down:
            result[j - 1] += scaled * down
    if c:
        for j, value in enumerate(expansion(source, k - 2, slope, shift, target)):
            result[j] -= c * value
    return tuple(value / d for value in result)


Term: TypeAlias = tuple[tuple[int, int], ...]
"""The factors of a term, each as (which input, its degree). The constant has none."""


class InputMap(NamedTuple):
    """u = ((x − a) + (x − b)) / length, a form that sends the ends of a range to exactly ±1."""

    a: float
    b: float
    length: float

    def in_terms_of(self, other: "InputMap") -> tuple[Fraction, Fraction]:
        """The exact slope and shift that turn the other map's u into this one's."""
        (a, b, length), (c, d, other_length) = map(Fraction, self), map(Fraction, other)
        return other_length / length, (c + d - a - b) / length


class MappedFamily(NamedTuple):
    """A family, and how each input is mapped before it enters the polynomials."""

    family: Family
    maps: tuple[InputMap, ...]


def multiplied_out(
    terms: Iterable[Term], old: MappedFamily, new: MappedFamily
) -> Iterator[tuple[Term, Term, Fraction]]:
    """Each old term as a sum of new ones: (the old term, a new term, its weight)."""
    changes = list(map(InputMap.in_terms_of, old.maps, new.maps))

    def summands(j: int, k: int) -> list[tuple[int, int, Fraction]]:
        """Degree k of input j in the new family, each part as (j, its degree, its weight)."""
        weights = expansion(old.family, k, *changes[j], new.family)
        return [(j, degree, weight) for degree, weight in enumerate(weights) if weight]

    for term in terms:
        checkpoint()
        # Every choice of one summand from each factor gives a new term.
        for choice in product(*(summands(j, k) for j, k in term)):
            weight = math.prod((weight for _, _, weight in choice), start=Fraction(1))
            yield term, tuple((j, degree) for j, degree, _ in choice if degree), weight
