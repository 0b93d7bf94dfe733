"""Polynomials in one or several inputs: powers, Chebyshev and Legendre."""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations_with_replacement

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.doubles import Doubles
from regviz.base.memo import lazy
from regviz.base.words import superscript
from regviz.features.bases.families import (
    CHEBYSHEV,
    POWERS,
    Family,
    InputMap,
    MappedFamily,
    Term,
    Values,
    expansion,
    multiplied_out,
)
from regviz.features.block import Block, Columns, Form
from regviz.features.conversion import Conversion
from regviz.features.notation import Expression, K, Notation, ScriptNotation, Summand, U
from regviz.features.spec import Features, Span

# Powers are evaluated through Chebyshev polynomials, which takes a dense terms × terms matrix.
# Past this many terms the degree is low enough for powers on [−1, 1] to stand for themselves.
_MOST_TERMS_CONVERTED = 2500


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
        return _names(self, self.family)

    @property
    def original_names(self) -> tuple[str, ...]:
        return _names(self, POWERS)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.original_labels if self.family is POWERS else self.names

    @property
    def original_labels(self) -> tuple[str, ...]:
        return _labels(self)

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

    @property
    def mixes_terms(self) -> bool:
        return self.maps_inputs and (self.degree > 1 or self.family is not POWERS)

    def expression(self, to: Notation, index: int) -> Expression:
        term = self.terms[index]
        factors = [self.family.expression(to, k, to.abbreviated(self._u(to, j))) for j, k in term]
        return self._product(to, term, factors)

    def summands(self, to: Notation, original: Floats) -> Iterator[Summand]:
        return self._summands(to, POWERS, [to.column(span.name) for span in self.spans], original)

    def cancellation(self, original: Floats) -> float:
        """Not finite on overflow."""
        reach = np.array([span.reach for span in self.spans])
        with np.errstate(over="ignore", invalid="ignore"):
            largest = [math.prod(reach[j] ** k for j, k in term) for term in self.terms]
            return float(np.abs(original) @ largest)

    def centred_summands(
        self, to: Notation, stable: Floats, limit: float
    ) -> tuple[Fraction, list[Summand]]:
        """Powers of the centred inputs, or Chebyshev polynomials if those powers are too large."""
        rounded = [span.rounded_map for span in self.spans]
        maps = tuple(InputMap(centre, centre, 2 * scale) for centre, scale in rounded)
        for family in (POWERS, CHEBYSHEV):
            exact = self._rewritten(stable, MappedFamily(family, maps))
            coefficients = np.array([float(exact[term]) for term in self.terms])
            if self.degree <= 2 or np.abs(coefficients).sum() <= limit:
                break
        inputs = [
            to.abbreviated(to.shifted(to.column(span.name), *mapping))
            for span, mapping in zip(self.spans, rounded, strict=True)
        ]
        return exact[()], list(self._summands(to, family, inputs, coefficients))

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        function, alone = self.family.function, len(self.spans) == 1
        inputs = [U] if alone else [Expression(f"u{j + 1}") for j in range(len(self.spans))]
        for j, u in enumerate(inputs):
            yield to.assign(u, self._u(to, j))

        def factor(j: int, k: int) -> Expression:
            if function:
                return to.orthogonal(function, to.number(k), inputs[j])
            return self.family.expression(to, k, inputs[j])

        if alone and (self.family is POWERS or (function and self.intercept)):
            each = to.orthogonal(function, K, U) if function else to.power(U, K)
            yield to.append_each(K.text, range(1, self.degree + 1), [each.text])
        else:
            terms = (self._product(to, t, [factor(j, k) for j, k in t]) for t in self.terms)
            yield to.append([term.text for term in terms])

    def well_conditioned(self) -> Block:
        return replace(self, raw=False)

    def written_as(self, form: Form) -> MappedFamily:
        convertible = len(self.terms) <= _MOST_TERMS_CONVERTED
        if form is Form.ORIGINAL or (self.raw and (form is Form.PENALIZED or not convertible)):
            return MappedFamily(POWERS, (InputMap(0.0, 0.0, 2.0),) * len(self.spans))
        stand_in = form is Form.STABLE and self.family is POWERS and convertible
        maps = tuple(map(self._mapping, self.spans))
        return MappedFamily(CHEBYSHEV if stand_in else self.family, maps)

    def _mapping(self, span: Span) -> InputMap:
        if self.intercept:
            return InputMap(span.low, span.high, span.length)
        return InputMap(0.0, 0.0, 2 * (span.reach or 1.0))

    def _u(self, to: Notation, j: int) -> Expression:
        """Input j as it enters the penalised terms."""
        x, (a, b, length) = to.column(self.spans[j].name), self._mapping(self.spans[j])
        return x if self.raw else to.shifted(x, (a + b) / 2, length / 2)

    def _product(self, to: Notation, term: Term, factors: Sequence[Expression]) -> Expression:
        at_zero = 0 if self.intercept else math.prod(self.family.at_zero(k) for _, k in term)
        return to.shifted(to.multiply(*factors), at_zero)

    def _summands(
        self, to: Notation, family: Family, inputs: Sequence[Expression], coefficients: Floats
    ) -> Iterator[Summand]:
        for term, coefficient in zip(self.terms, coefficients.tolist(), strict=True):
            if coefficient:
                yield coefficient, [family.expression(to, k, inputs[j]) for j, k in term]

    def _rewritten(self, stable: Floats, new: MappedFamily) -> dict[Term, Fraction]:
        """The exact coefficients of the same curve in other terms, the constant among them."""
        old = self.written_as(Form.STABLE)
        given = dict(zip(self.terms, map(Fraction, stable.tolist()), strict=True))
        exact: dict[Term, Fraction] = defaultdict(Fraction)
        for term, new_term, weight in multiplied_out(self.terms, old, new):
            exact[new_term] += given[term] * weight
        if not self.intercept:
            for term, coefficient in given.items():
                powers = (
                    expansion(old.family, k, Fraction(1), Fraction(0), POWERS) for _, k in term
                )
                exact[()] -= math.prod((p[0] for p in powers), start=coefficient)
        return exact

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


@lru_cache(maxsize=16)
def _names(block: Polynomial, family: Family) -> tuple[str, ...]:
    return tuple(
        "*".join(family.name(block.spans[j].name, k) for j, k in term) for term in block.terms
    )


@lru_cache(maxsize=16)
def _labels(block: Polynomial) -> tuple[str, ...]:
    return tuple(
        "·".join(block.spans[j].name + (superscript(k) if k > 1 else "") for j, k in term)
        for term in block.terms
    )


@lru_cache(maxsize=128)
def _conversion(block: Polynomial, source: Form, target: Form) -> Conversion | None:
    old, new = block.written_as(source), block.written_as(target)
    if old == new:
        return None
    position = {term: index for index, term in enumerate(((), *block.terms))}
    entries = (
        (position[new_term], position[term], weight)
        for term, new_term, weight in multiplied_out(position, old, new)
        # Without an intercept every term is 0 at 0, so none adds to the constant.
        if new_term or block.intercept or not term
    )
    return Conversion.of(len(position), entries)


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
