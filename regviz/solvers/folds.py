"""For each fold, the reduced rows of all the others, in time that is nearly linear in the folds.

The folds are halved again and again. Each half is given what lies outside it, so a fold takes part
in about log₂ K joins, and not in K.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from regviz.base.arrays import Floats
from regviz.solvers.decompositions import harmless_cholesky, interruptibly
from regviz.solvers.reduction import ReducedRows, join

T = TypeVar("T")

# With fewer columns, a QR factorisation takes no longer than the calls around it.
_LEAST_COLUMNS_FOR_PRODUCTS = 64


class _Products(NamedTuple):
    """The centred cross-products of some rows."""

    rows: int
    weight: float
    mean: Floats
    matrix: Floats


def without_each(folds: Sequence[ReducedRows]) -> Iterator[Callable[[], ReducedRows]]:
    """Each is a call that finishes the work, and that any thread may make."""
    columns, height = len(folds[0].mean), sum(len(fold.factor) for fold in folds)
    if height <= columns:
        # Wide rows are only stacked, so there is nothing to share.
        return (partial(_joined_without, folds, k) for k in range(len(folds)))
    if columns >= _LEAST_COLUMNS_FOR_PRODUCTS:
        sums = _outside_each(folds, None, _added)
        if first := _factored(next(sums)):
            rest = (partial(_factored_or_joined, own, folds, k) for k, own in enumerate(sums, 1))
            return chain([partial(join, [first])], rest)
    return (partial(join, [own]) for own in _outside_each(folds, None, _joined))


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
    parts: list[_Products | ReducedRows] = [outside, *folds] if outside else [*folds]
    weights = np.array([part.weight for part in parts])
    offsets = np.array([part.mean for part in parts]) - parts[0].mean
    shift = weights @ offsets / weights.sum()
    between = np.sqrt(weights)[:, None] * (offsets - shift)
    stacked = np.vstack([*(fold.factor for fold in folds), between])
    matrix = interruptibly(lambda: stacked.T @ stacked, stacked.size * stacked.shape[1])
    if outside:
        matrix += outside.matrix
    rows = sum(part.rows for part in parts)
    return _Products(rows, float(weights.sum()), parts[0].mean + shift, matrix)


def _factored(products: _Products) -> ReducedRows | None:
    factor = harmless_cholesky(products.matrix)
    return None if factor is None else ReducedRows(*products[:3], factor)


def _factored_or_joined(products: _Products, folds: Sequence[ReducedRows], k: int) -> ReducedRows:
    return _factored(products) or _joined_without(folds, k)
