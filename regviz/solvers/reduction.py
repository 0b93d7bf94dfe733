"""Rows reduced to a small triangular factor, from which every sum of squares follows.

Blocks are centred on their own means and joined as in Chan, Golub and LeVeque (1979), but on QR
factors and never on AᵀA, which would square the condition number.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.solvers.decompositions import harmless_cholesky, interruptibly, triangular_factor

T = TypeVar("T")

# With fewer columns, a QR factorisation takes no longer than the calls around it.
_LEAST_COLUMNS_FOR_PRODUCTS = 64


@dataclass(frozen=True, eq=False)
class ReducedRows:
    """Stands for some weighted rows of [A | y]: `factor` has their centred cross-products."""

    rows: int
    weight: float
    mean: Floats
    factor: Floats

    def matrix(self, centred: bool) -> Floats:
        """A few rows with the same cross-products as all of them, about the mean or about 0."""
        if centred:
            return self.factor
        return np.vstack([self.factor, np.sqrt(self.weight) * self.mean])

    @property
    def size(self) -> int:
        """Count the numbers that are held."""
        return self.factor.size

    def squares(self, centred: bool) -> float:
        """Return the sum of squares of y, about its mean or about 0."""
        target = self.factor[:, -1]
        return float(target @ target + (0.0 if centred else self.weight * self.mean[-1] ** 2))

    def joined(self, others: "Sequence[ReducedRows]") -> "ReducedRows":
        parts = [self, *others]
        rows, weight, mean, between = _pool(parts)
        pieces = [*(part.factor for part in parts), between]
        # Column by column, as both LAPACK and the kernels want it.
        stacked = np.empty((sum(map(len, pieces)), len(mean)), order="F")
        factor = triangular_factor(np.concatenate(pieces, out=stacked))
        return ReducedRows(rows, weight, mean, factor)

    def residuals(self, coefficients: Floats, about: "ReducedRows | None") -> Floats:
        """For each row of `coefficients`, a few numbers as long as its weighted residuals.

        The fit passes through the mean of `about`, or through the origin for None.
        """
        offset = self.mean if about is None else self.mean - about.mean
        matrix = np.vstack([self.factor, np.sqrt(self.weight) * offset])
        return np.asarray(coefficients @ matrix[:, :-1].T - matrix[:, -1])

    def select(self, terms: Ints) -> "ReducedRows":
        if np.array_equal(terms, np.arange(len(self.mean) - 1)):
            # A copy would have another order in memory, and its fits other rounding.
            return self
        columns = np.append(terms, -1)
        return ReducedRows(self.rows, self.weight, self.mean[columns], self.factor[:, columns])


class _Products(NamedTuple):
    """The centred cross-products of some rows."""

    rows: int
    weight: float
    mean: Floats
    matrix: Floats


def reduce_rows(A: Floats, y: Floats, weights: Floats | None) -> ReducedRows:
    """`y` may have several columns, which then all follow those of `A`."""
    y, terms = y.reshape(len(y), -1), A.shape[1]
    block = np.empty((len(y), terms + y.shape[1]), order="F")
    # Measuring from one row makes a constant column exactly zero. A light one may be far away.
    heaviest = 0 if weights is None else weights.argmax()
    first = np.append(A[heaviest], y[heaviest])
    np.subtract(A, first[:terms], out=block[:, :terms])
    np.subtract(y, first[terms:], out=block[:, terms:])
    weight = float(len(y) if weights is None else weights.sum())
    shift = (block.sum(axis=0) if weights is None else weights @ block) / weight
    block -= shift
    if weights is not None:
        block *= np.sqrt(weights)[:, None]
    return ReducedRows(len(y), weight, first + shift, triangular_factor(block))


def join(parts: Sequence[ReducedRows]) -> ReducedRows:
    return parts[0] if len(parts) == 1 else parts[0].joined(parts[1:])


def _pool(parts: Sequence[ReducedRows | _Products]) -> tuple[int, float, Floats, Floats]:
    """Return the joint rows, weight and mean, and a factor of the spread of the parts' means."""
    weights = np.array([part.weight for part in parts])
    offsets = np.array([part.mean for part in parts]) - parts[0].mean
    shift = weights @ offsets / weights.sum()
    between = np.sqrt(weights)[:, None] * (offsets - shift)
    return sum(part.rows for part in parts), float(weights.sum()), parts[0].mean + shift, between


def without_each(folds: Sequence[ReducedRows]) -> Iterator[Callable[[], ReducedRows]]:
    """Yield for each fold a call that reduces the rows of the others. Any thread may make it.

    The folds are halved again and again. Each half is given what lies outside it, so a fold takes
    part in about log₂ K joins, and not in K.
    """
    columns, is_whole = len(folds[0].mean), type(folds[0]) is ReducedRows
    if is_whole and sum(len(fold.factor) for fold in folds) <= columns:
        # Wide rows are only stacked, so there is nothing to share.
        return (partial(_joined_without, folds, k) for k in range(len(folds)))
    if is_whole and columns >= _LEAST_COLUMNS_FOR_PRODUCTS:
        sums = _outside_each(folds, None, _added)
        if first := _factored(next(sums)):
            rest = (partial(_factored_or_joined, each, folds, k) for k, each in enumerate(sums, 1))
            return chain([partial(join, [first])], rest)
    return (partial(join, [each]) for each in _outside_each(folds, None, _joined))


def _outside_each(
    folds: Sequence[ReducedRows],
    outside: T | None,
    combined: Callable[[T | None, Sequence[ReducedRows]], T],
) -> Iterator[T]:
    if len(folds) == 1:
        assert outside is not None
        yield outside
        return
    left, right = folds[: len(folds) // 2], folds[len(folds) // 2 :]
    yield from _outside_each(left, combined(outside, right), combined)
    yield from _outside_each(right, combined(outside, left), combined)


def _joined(outside: ReducedRows | None, folds: Sequence[ReducedRows]) -> ReducedRows:
    return join([outside, *folds] if outside else folds)


def _joined_without(folds: Sequence[ReducedRows], k: int) -> ReducedRows:
    return join([*folds[:k], *folds[k + 1 :]])


def _added(outside: _Products | None, folds: Sequence[ReducedRows]) -> _Products:
    """As `join` does, on cross-products. Nothing is subtracted, so no fold can swamp another."""
    rows, weight, mean, between = _pool([outside, *folds] if outside else folds)
    stacked = np.vstack([*(fold.factor for fold in folds), between])
    matrix = interruptibly(lambda: stacked.T @ stacked, stacked.size * stacked.shape[1])
    if outside:
        matrix += outside.matrix
    return _Products(rows, weight, mean, matrix)


def _factored(products: _Products) -> ReducedRows | None:
    factor = harmless_cholesky(products.matrix)
    return None if factor is None else ReducedRows(*products[:3], factor)


def _factored_or_joined(products: _Products, folds: Sequence[ReducedRows], k: int) -> ReducedRows:
    return _factored(products) or _joined_without(folds, k)
