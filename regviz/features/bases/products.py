"""Products of polynomials in several inputs, rewritten exactly in another family or other units."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import product
from typing import NamedTuple, TypeAlias

from regviz.base.tasks import checkpoint
from regviz.features.bases.families import Family, expansion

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
