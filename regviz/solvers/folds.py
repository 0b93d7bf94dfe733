"""For each fold, the reduced rows of all the others, in time that is nearly linear in the folds.

The folds are halved again and again. Each half is given what lies outside it, so a fold takes part
in about log₂ K joins, and not in K.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from regviz.solvers.decompositions import harmless_cholesky, interruptibly
from regviz.solvers.reduction import ReducedRows, _pool, _Products, join

T = TypeVar("T")

# With fewer columns, a QR factorisation takes no longer than the calls around it.
_LEAST_COLUMNS_FOR_PRODUCTS = 64


def without_each(folds: Sequence[ReducedRows]) -> Iterator[Callable[[], ReducedRows]]:
    """Yield for each fold a call that reduces the rows of the others. Any thread may make it.

    The folds are halved again and again. Each half is given what lies outside it, so a fold takes
    part in about log₂ K joins, and not in K.
    """
    columns, height = len(folds[0].mean), sum(len(fold.factor) for fold in folds)
    if height <= columns:
        # Wide rows are only stacked, so there is nothing to share.
        return (partial(_joined_without, folds, k) for k in range(len(folds)))
    if columns >= _LEAST_COLUMNS_FOR_PRODUCTS:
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
