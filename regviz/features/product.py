"""The product of two blocks, which is what groups and interactions are made of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.doubles import Doubles
from regviz.base.memo import lazy
from regviz.features.block import Block, Columns, Form
from regviz.features.conversion import Conversion
from regviz.features.indicators import Indicators
from regviz.features.joined import Joined
from regviz.features.notation import Expression, Notation, ScriptNotation, Summand
from regviz.features.roughness import Bend, merge_bends


@dataclass(frozen=True)
class Product(Block):
    """For each term of `outer` in turn, that term times every term of `inner`.

    If `outer` is a category, row k of `grid` holds the terms of its k-th indicator. They equal
    `inner` on the rows of that level, and are 0 on the rows of every other level.
    """

    outer: Block
    inner: Block

    @lazy
    def grid(self) -> Ints:
        """The indices of the terms are laid out as outer × inner."""
        shape = len(self.outer.names), len(self.inner.names)
        return np.arange(shape[0] * shape[1]).reshape(shape)

    @property
    def margins(self) -> tuple[Block, ...]:
        return self.outer, self.inner

    @property
    def names(self) -> tuple[str, ...]:
        return _pairs(self.outer.names, self.inner.names, "*")

    @property
    def original_names(self) -> tuple[str, ...]:
        return _pairs(self.outer.original_names, self.inner.original_names, "*")

    @property
    def labels(self) -> tuple[str, ...]:
        return _pairs(self.outer.labels, self.inner.labels, "·")

    @property
    def original_labels(self) -> tuple[str, ...]:
        return _pairs(self.outer.original_labels, self.inner.original_labels, "·")

    @property
    def maps_inputs(self) -> bool:
        return self.outer.maps_inputs or self.inner.maps_inputs

    @property
    def has_steps(self) -> bool:
        return self.outer.has_steps or self.inner.has_steps

    def inputs_of(self, index: int) -> tuple[str, ...]:
        i, j = divmod(index, self.grid.shape[1])
        return (*self.inner.inputs_of(j), *self.outer.inputs_of(i))

    def evaluate(self, columns: Columns) -> Floats:
        products = self.outer.evaluate(columns)[:, None] * self.inner.evaluate(columns)
        return products.reshape(self.grid.size, products.shape[2])

    def evaluate_precisely(self, columns: Columns) -> Doubles:
        outer, inner = (factor.evaluate_precisely(columns) for factor in self.margins)
        products, shape = outer[:, None] * inner, (self.grid.size, inner.high.shape[1])
        return Doubles(products.high.reshape(shape), products.low.reshape(shape))

    def bends(self) -> Iterator[Bend]:
        """Each term of one factor multiplies a curve in the other, and each such curve bends."""
        along_inner = list(_repeat_bends(self.inner, self.outer, self.grid))
        along_outer = list(_repeat_bends(self.outer, self.inner, self.grid.T))
        if along_inner and along_outer:
            yield merge_bends([*along_inner, *along_outer], self.grid.size)
        else:
            yield from along_inner or along_outer

    def conversion(self, source: Form, target: Form) -> Conversion | None:
        """With u = a·x + b, the term u·z is a·x·z + b·z. So a product adds to its margins."""
        outer, inner = (Joined((factor,)).conversion(source, target) for factor in self.margins)
        if not (outer or inner):
            return None
        (m, n), size = self.grid.shape, self.grid.size
        # Row 0 and column 0 stand for the constant of each factor.
        places = np.pad(1 + self.grid, ((1, 0), (1, 0)))
        places[1:, 0], places[0, 1:] = np.split(1 + size + np.arange(m + n), [m])
        outer, inner = outer or Conversion.identity(1 + m), inner or Conversion.identity(1 + n)
        return outer.kronecker(inner, places)

    def expression(self, to: Notation, index: int) -> Expression:
        i, j = divmod(index, self.grid.shape[1])
        return to.multiply(self.outer.expression(to, i), self._inner_at(i).expression(to, j))

    def _inner_at(self, index: int) -> Block:
        """Return `inner` for the rows on which one term of `outer` is not 0."""
        if not isinstance(outer := self.outer, Indicators):
            return self.inner
        return self.inner.on_level(outer.input, outer.levels[outer.first + index])

    def _nonzero_rows(self, coefficients: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Yield a unit vector for each term of `outer`, and the coefficients of `inner` with it."""
        for i, row in enumerate(coefficients[self.grid]):
            if row.any():
                yield np.eye(1, len(self.grid), i)[0], row

    def summands(self, to: Notation, original: Floats) -> Iterator[Summand]:
        for unit, row in self._nonzero_rows(original):
            outer = _as_factors(to, list(self.outer.summands(to, unit)))
            terms = self._inner_at(int(unit.argmax())).summands(to, row)
            yield from ((c, [*inner, *outer]) for c, inner in terms)

    def cancellation(self, original: Floats) -> float:
        """Terms of `outer` that centring would not reduce are taken to add up to at most 1."""
        rows = original[self.grid]
        sizes = np.array([self.inner.cancellation(row) for row in rows])
        weights = np.maximum(sizes, np.abs(rows).sum(axis=1))
        return self.outer.cancellation(weights) or float(sizes.max())

    def centred_summands(
        self, to: Notation, stable: Floats, limit: float
    ) -> tuple[Fraction, list[Summand]]:
        summands: list[Summand] = []
        for unit, row in self._nonzero_rows(stable):
            constant, terms = self.outer.centred_summands(to, unit, limit / np.abs(row).sum())
            outer = _as_factors(to, [(float(constant), ()), *terms])
            shift, terms = self._inner_at(int(unit.argmax())).centred_summands(to, row, limit)
            # Two floats keep the digits of the shift, which a term of `outer` may nearly cancel.
            terms += [(float(shift), ()), (float(shift - Fraction(float(shift))), ())]
            summands += [(c, [*inner, *outer]) for c, inner in terms if c]
        return Fraction(0), summands

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        yield to.append_products(self.outer.statements(to), self.inner.statements(to))

    def well_conditioned(self) -> Block:
        return Product(self.outer.well_conditioned(), self.inner.well_conditioned())


def _pairs(outer: Sequence[str], inner: Sequence[str], times: str) -> tuple[str, ...]:
    return tuple(first + times + second for second in outer for first in inner)


def _as_factors(to: Notation, summands: Sequence[Summand]) -> Sequence[Expression]:
    """Write a sum as the factors of a product, with no brackets if it is a single term."""
    nonzero = [summand for summand in summands if summand[0]]
    return nonzero[0][1] if [c for c, _ in nonzero] == [1] else [to.total(nonzero)]


def _repeat_bends(curve: Block, other: Block, grid: Ints) -> Iterator[Bend]:
    """Yield the bends of `curve` for each term of `other`, which has a row of `grid`."""
    is_category, names, bends = isinstance(other, Indicators), curve.names, list(curve.bends())
    for row in grid:
        for positions, root, _ in bends:
            yield Bend(row[positions], root, names[positions[-1]] if is_category else None)
