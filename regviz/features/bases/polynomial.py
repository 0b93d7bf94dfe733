"""Polynomials in one or several inputs: powers, Chebyshev and Legendre."""

import math
import operator
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations_with_replacement, product
from typing import NamedTuple, TypeAlias

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.doubles import Doubles
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint
from regviz.base.words import superscript
from regviz.features.bases.families import CHEBYSHEV, POWERS, Family, Values, expansion
from regviz.features.block import Block, Columns, Form
from regviz.features.conversion import Conversion
from regviz.features.spec import Features, Span

Term: TypeAlias = tuple[tuple[int, int], ...]
"""The factors of a term, each as (which input, its degree)."""

# Powers are evaluated through Chebyshev polynomials, which takes a dense terms × terms matrix.
# Past this many terms the degree is low enough for powers on [−1, 1] to stand for themselves.
_MOST_TERMS_CONVERTED = 2500


class _Map(NamedTuple):
    """u = ((x − a) + (x − b)) / length, a form that sends the ends of a range to exactly ±1."""

    a: float
    b: float
    length: float

    def in_terms_of(self, other: "_Map") -> tuple[Fraction, Fraction]:
        """The exact slope and shift that turn the other map's u into this one's."""
        (a, b, length), (c, d, other_length) = map(Fraction, self), map(Fraction, other)
        return other_length / length, (c + d - a - b) / length


@dataclass(frozen=True)
class Polynomial(Block):
    """Without an intercept the inputs are scaled but not shifted, and every term is 0 at 0."""

    family: Family
    spans: tuple[Span, ...]
    degree: int
    interactions: bool
    raw: bool
    intercept: bool

    @lazy
    def terms(self) -> tuple[Term, ...]:
        inputs, degrees = range(len(self.spans)), range(1, self.degree + 1)
        if not self.interactions:
            return tuple(((j, k),) for k in degrees for j in inputs)
        return tuple(
            tuple(Counter(factors).items())
            for k in degrees
            for factors in combinations_with_replacement(inputs, k)
        )

    @property
    def names(self) -> tuple[str, ...]:
        return self._names(self.family)

    @property
    def original_names(self) -> tuple[str, ...]:
        return self._names(POWERS)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.original_labels if self.family is POWERS else self.names

    @property
    def original_labels(self) -> tuple[str, ...]:
        return tuple(
            "·".join(self.spans[j].name + (superscript(k) if k > 1 else "") for j, k in term)
            for term in self.terms
        )

    def evaluate(self, columns: Columns) -> Floats:
        return np.array(self._stable_terms([columns[span.name] for span in self.spans]))

    def evaluate_precisely(self, columns: Columns) -> Doubles:
        inputs = [Doubles.of(columns[span.name]) for span in self.spans]
        return Doubles.stack(self._stable_terms(inputs))

    def conversion(self, source: Form, target: Form) -> Conversion | None:
        return _conversion(self, source, target)

    @property
    def maps_inputs(self) -> bool:
        return not self.raw

    def written_as(self, form: Form) -> tuple[Family, tuple[_Map, ...]]:
        """The family of the form's terms, and how each input is mapped before it enters them."""
        identity = (_Map(0.0, 0.0, 2.0),) * len(self.spans)
        if form is Form.ORIGINAL or (form is Form.PENALIZED and self.raw):
            return POWERS, identity
        convertible = len(self.terms) <= _MOST_TERMS_CONVERTED
        if self.raw and not convertible:
            return POWERS, identity
        stand_in = form is Form.STABLE and self.family is POWERS and convertible
        return CHEBYSHEV if stand_in else self.family, tuple(map(self._mapping, self.spans))

    def _mapping(self, span: Span) -> _Map:
        if self.intercept:
            return _Map(span.low, span.high, span.length)
        return _Map(0.0, 0.0, 2 * (max(abs(span.low), abs(span.high)) or 1.0))

    def _names(self, family: Family) -> tuple[str, ...]:
        return tuple(
            "*".join(family.name(self.spans[j].name, k) for j, k in term) for term in self.terms
        )

    def _stable_terms(self, inputs: Sequence[Values]) -> list[Values]:
        family, mappings = self.written_as(Form.STABLE)

        def at(points: Sequence[Values]) -> list[Values]:
            tables = [
                family.values(((x - a) + (x - b)) / length, self.degree)
                for x, (a, b, length) in zip(points, mappings, strict=True)
            ]
            return [reduce(operator.mul, (tables[j][k] for j, k in term)) for term in self.terms]

        if self.intercept:
            return at(inputs)
        at_origin = at([x[:1] * 0.0 for x in inputs])
        return [value - origin for value, origin in zip(at(inputs), at_origin, strict=True)]


@lru_cache(maxsize=128)
def _conversion(block: Polynomial, source: Form, target: Form) -> Conversion | None:
    old, old_mappings = block.written_as(source)
    new, new_mappings = block.written_as(target)
    if (old, old_mappings) == (new, new_mappings):
        return None
    changes = list(map(_Map.in_terms_of, old_mappings, new_mappings))
    position = {term: index for index, term in enumerate(((), *block.terms))}

    def summands(j: int, k: int) -> list[tuple[int, int, Fraction]]:
        """Degree k of input j in the new family, each part as (j, its degree, its weight)."""
        weights = expansion(old, k, *changes[j], new)
        return [(j, degree, weight) for degree, weight in enumerate(weights) if weight]

    def entries() -> Iterator[tuple[int, int, Fraction]]:
        for term, column in position.items():
            checkpoint()
            # Multiply the factors out: every choice of one summand from each gives a new term.
            for choice in product(*(summands(j, k) for j, k in term)):
                row = position[tuple((j, degree) for j, degree, _ in choice if degree)]
                # Without an intercept every term is 0 at 0, so none adds to the constant.
                if row or block.intercept or not column:
                    weights = (weight for _, _, weight in choice)
                    yield row, column, math.prod(weights, start=Fraction(1))

    return Conversion.of(len(position), entries())


def count(features: Features, inputs: int) -> int:
    if features.interactions:
        return math.comb(inputs + max(features.degree, 0), inputs) - 1
    return inputs * features.degree


def build(family: Family, features: Features, spans: Sequence[Span]) -> list[Block]:
    if not features.degree:
        return []
    raw = features.raw_inputs and family is POWERS
    return [
        Polynomial(
            family, tuple(spans), features.degree, features.interactions, raw, features.intercept
        )
    ]
