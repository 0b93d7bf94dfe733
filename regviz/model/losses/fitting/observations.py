"""Rows that can be read again, for the losses that reduce them with new weights at each step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint
from regviz.features.block import Columns
from regviz.features.design import Design
from regviz.features.group_layout import GroupLayout
from regviz.model.losses.loss import Loss
from regviz.model.problem import Coefficients, Problem
from regviz.solvers.decompositions import harmless_cholesky, interruptibly
from regviz.solvers.grouped_rows import ReducedGroups, reduce_groups
from regviz.solvers.reduction import ReducedRows, join, reduce_rows

_BLOCK_ROWS, _BLOCK_CELLS = 2**12, 2**19
# Terms of more numbers than this are evaluated again at each step, so that memory stays bounded.
_MOST_KEPT_CELLS = 2**24


@dataclass(frozen=True, eq=False)
class TermSource:
    """`values` gives the inputs of some rows."""

    design: Design
    layout: GroupLayout | None
    values: Callable[[Ints], Columns]
    precisions: Floats | None = None
    """Of rows that are given by value, whose places are not those of the table."""


class Observations(ReducedRows):
    """They stand wherever reduced rows do, so that folds and resamples need not know the loss.

    `reduced` has them with their own weights, which centre and standardise the terms. `places`
    are their numbers in the `source`, and `weights` multiply their losses.
    """

    loss: Loss
    reduced: ReducedRows
    source: TermSource
    places: Ints
    y: Floats
    weights: Floats

    def __init__(
        self,
        loss: Loss,
        reduced: ReducedRows,
        source: TermSource,
        places: Ints,
        y: Floats,
        weights: Floats,
    ) -> None:
        vars(self).update(rows=reduced.rows, weight=reduced.weight, mean=reduced.mean)
        vars(self).update(
            loss=loss, reduced=reduced, source=source, places=places, y=y, weights=weights
        )

    @property
    def counts(self) -> Floats:
        """How many observations each row stands for."""
        if (own := self.source.precisions) is not None:
            return np.asarray(self.weights / own[self.places])
        return np.asarray(self.weights / self.loss.weights.precision_of(self.places))

    @property
    def size(self) -> int:
        layout = self.source.layout
        return self.rows * (layout.width if layout else len(self.mean))

    def squares(self, centred: bool) -> float:
        return self.reduced.squares(centred)

    def select(self, terms: Ints) -> ReducedRows:
        return self.reduced.select(terms)

    def residuals(self, coefficients: Floats, about: ReducedRows | None) -> NoReturn:
        raise TypeError("These rows have another loss than squared error.")

    def joined(self, others: Sequence[ReducedRows]) -> "Observations":
        parts = [self, *(part for part in others if isinstance(part, Observations))]
        arrays = zip(*((part.places, part.y, part.weights) for part in parts), strict=True)
        reduced = join([part.reduced for part in parts])
        return Observations(self.loss, reduced, self.source, *map(np.concatenate, arrays))

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Yield a few of the rows at a time, with their stable terms less the mean of those."""
        yield from self._kept or self._evaluated()

    @property
    def is_kept(self) -> bool:
        return self.rows * len(self.mean) <= _MOST_KEPT_CELLS

    @lazy
    def _kept(self) -> list[tuple[slice, Floats]]:
        return list(self._evaluated()) if self.is_kept else []

    def _evaluated(self) -> Iterator[tuple[slice, Floats]]:
        columns = len(self.mean)
        step = max(min(_BLOCK_ROWS, _BLOCK_CELLS // columns), 4 * columns)
        for first in range(0, self.rows, step):
            checkpoint()
            places = self.places[first : first + step]
            terms = self.source.design.evaluate(self.source.values(places), len(places))
            yield slice(first, first + step), terms - self.mean[:-1]

    def predict(self, problem: Problem, fits: Coefficients) -> Floats:
        """Return η, with a row for each of the problem's fits."""
        at_mean = problem.predict(self.mean[None, :-1], fits)[0]
        if layout := self.source.layout:
            whole = np.column_stack([at_mean - fits.stable @ self.mean[:-1], fits.stable])
            values = self.source.values(self.places)
            return np.array([layout.predict(values, self.rows, each) for each in whole])
        eta = np.empty((len(fits.stable), self.rows))
        with np.errstate(over="ignore", invalid="ignore"):
            for part, terms in self.blocks():
                eta[:, part] = fits.stable @ terms.T + at_mean[:, None]
        return eta

    def total_loss(self, problem: Problem, fits: Coefficients) -> Floats:
        """Return the weighted total of the loss for each of the problem's fits."""
        count, step = len(fits.stable), max(_MOST_KEPT_CELLS // 16 // self.rows, 1)
        with np.errstate(over="ignore", invalid="ignore"):
            parts = (self.predict(problem, fits[k : k + step]) for k in range(0, count, step))
            return np.concatenate([self.loss.each(self.y, eta) @ self.weights for eta in parts])

    def reduce(self, target: Floats, weights: Floats) -> ReducedRows:
        """Reduce the same terms with another target and other weights."""
        if layout := self.source.layout:
            groups, columns = layout.evaluate(self.source.values(self.places), self.rows)
            table = np.column_stack([columns, target]) * np.sqrt(weights)[:, None]
            blocks = reduce_groups(table, groups, *layout.own.shape)
            return ReducedGroups(self.rows, blocks, layout.own, layout.shared)
        rows = self._by_products(target, weights) or join(
            [reduce_rows(A, target[part], weights[part]) for part, A in self.blocks()]
        )
        mean = rows.mean + np.append(self.mean[:-1], 0.0)
        return ReducedRows(rows.rows, rows.weight, mean, rows.factor)

    def _by_products(self, target: Floats, weights: Floats) -> ReducedRows | None:
        """Reduce many rows by their cross-products, if that loses little."""
        if self.rows < max(_BLOCK_ROWS, 4 * len(self.mean)):
            return None
        level, roots = np.average(target, weights=weights), np.sqrt(weights)
        products = np.zeros((len(self.mean) + 1,) * 2)
        for part, A in self.blocks():
            block = np.empty((len(self.mean) + 1, len(A)))
            block[0], block[-1] = roots[part], (target[part] - level) * roots[part]
            np.multiply(A.T, roots[part], out=block[1:-1])
            products += cross_products(block)
        if (R := harmless_cholesky(products)) is None:
            return None
        mean = R[0, 1:] / R[0, 0] + np.append(np.zeros(len(self.mean) - 1), level)
        return ReducedRows(self.rows, float(weights.sum()), mean, R[1:, 1:])


def cross_products(columns: Floats) -> Floats:
    """Return the products of each pair of rows of the array."""
    return interruptibly(lambda: columns @ columns.T, columns.size * len(columns) / 2)


def total_loss(problem: Problem, rows: ReducedRows, fits: Coefficients) -> Floats:
    """Return J on these rows for each of the problem's fits, whichever loss the rows have."""
    if isinstance(rows, Observations):
        return rows.total_loss(problem, fits)
    return problem.squared_error(rows, fits.stable)
