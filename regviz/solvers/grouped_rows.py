"""Rows reduced group by group. A group's rows are 0 in the own columns of every other group."""

from collections.abc import Sequence

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.limits import require_memory
from regviz.base.memo import lazy
from regviz.solvers.decompositions import column_norms, triangular_factor
from regviz.solvers.reduction import ReducedRows
from regviz.solvers.rounding import DEPENDENT

# The whole matrix, its scaled copy, the factors of an SVD and LAPACK's workspace.
_WORKING_COPIES = 10
_CELLS_AT_ONCE = 2**19


class ReducedGroups(ReducedRows):
    """`blocks` has a few rows for each group, with the cross-products of [own | 1 | shared | y].

    `own` (groups × columns) and `shared` give the place of each column among all the terms. The
    place −1 is for a column that is no term. The whole `factor` is made only if it is asked for.
    A row that is 0 up to the constant may be kept with any group.
    """

    blocks: Floats
    own: Ints
    shared: Ints

    def __init__(self, rows: int, blocks: Floats, own: Ints, shared: Ints) -> None:
        count = own.shape[1]
        sums = np.einsum("gi,gij->gj", blocks[..., count], blocks)
        weight = float(sums[:, count].sum())
        mean = np.zeros(np.count_nonzero(own >= 0) + len(shared) + 1)
        mean[own] = sums[:, :count] / weight
        mean[np.append(shared, -1)] = sums[:, count + 1 :].sum(axis=0) / weight
        vars(self).update(
            rows=rows, weight=weight, mean=mean, blocks=blocks, own=own, shared=shared
        )

    def about(self, centre: Floats) -> Floats:
        """Return the columns [1 | shared | y] of the blocks, less this value of each term and y."""
        rest = self.blocks[..., self.own.shape[1] :]
        origin = np.append(0.0, centre[np.append(self.shared, -1)])
        return np.asarray(rest - rest[..., :1] * origin)

    @lazy
    def factor(self) -> Floats:
        (groups, height, _), columns = self.blocks.shape, len(self.mean)
        require_memory(
            8.0 * _WORKING_COPIES * min(groups * height, 4 * columns) * columns,
            f"This step works on all {columns - 1:,} terms of the groups together, and",
            "Use fewer groups or terms.",
        )
        count = self.own.shape[1]
        whole: Floats = np.zeros((groups, height, columns))
        whole[np.arange(groups)[:, None], :, self.own] = self.blocks[..., :count].swapaxes(1, 2)
        whole[..., np.append(self.shared, -1)] = self.blocks[..., count + 1 :]
        whole -= self.blocks[..., count, None] * self.mean
        whole = whole.reshape(-1, columns)
        whole[:, column_norms(whole) <= DEPENDENT * np.sqrt(self.weight) * np.abs(self.mean)] = 0.0
        return triangular_factor(whole[whole.any(axis=1)] if whole.any() else whole[:1])

    @property
    def size(self) -> int:
        return self.blocks.size

    def squares(self, centred: bool) -> float:
        target = self.about(self.mean * centred)[..., -1]
        is_constant = centred and np.linalg.norm(target) <= DEPENDENT * self.weight**0.5 * abs(
            self.mean[-1]
        )
        return 0.0 if is_constant else float(np.square(target).sum())

    def residuals(self, coefficients: Floats, about: ReducedRows | None) -> Floats:
        centre = np.zeros_like(self.mean) if about is None else about.mean
        beta = np.pad(np.atleast_2d(coefficients), ((0, 0), (0, 1))).T
        own, rest = beta[self.own], self.about(centre)
        constant = -np.tensordot(centre[self.own], own, 2)
        shared = np.vstack([constant, beta[self.shared], np.full(len(constant), -1.0)])
        residuals = self.blocks[..., : self.own.shape[1]] @ own + rest @ shared
        return np.asarray(residuals.reshape(-1, *coefficients.shape[:-1]).T)

    def joined(self, others: Sequence[ReducedRows]) -> ReducedRows:
        parts = [self, *(part for part in others if isinstance(part, ReducedGroups))]
        if len(parts) <= len(others):
            return super().joined(others)
        blocks = shorten(np.hstack([part.blocks for part in parts]), self.own.shape[1])
        return ReducedGroups(sum(part.rows for part in parts), blocks, self.own, self.shared)


def reduce_groups(table: Floats, groups: Ints, count: int, own: int) -> Floats:
    """Return the `blocks` of `count` groups, from weighted rows of [own | 1 | shared | targets].

    Long groups are reduced piece by piece.
    """
    columns = table.shape[1]
    most = 4 * min(columns, 2 * own + 4 + columns // count)
    while True:
        order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups, minlength=count)
        groups, height = groups[order], min(int(sizes.max()), most)
        pieces = np.maximum(-(-sizes // height), 1)
        piece, row = np.divmod(np.arange(len(groups)) - (np.cumsum(sizes) - sizes)[groups], height)
        blocks = np.zeros((pieces.sum(), height, columns))
        blocks[(np.cumsum(pieces) - pieces)[groups] + piece, row] = table[order]
        blocks = shorten(blocks, own)
        if len(blocks) == count:
            return blocks
        table = blocks.reshape(-1, columns)
        groups = np.repeat(np.arange(count), pieces * blocks.shape[1])


def shorten(blocks: Floats, own: int) -> Floats:
    """Reduce each group. Rows that have only shared columns are reduced together, if many."""
    (count, height, columns), kept = blocks.shape, own + 1
    spare = -(-columns // count)
    if min(height, columns) <= 2 * kept + 1 + spare:
        return np.asarray(np.linalg.qr(blocks, mode="r")) if height > columns else blocks
    short, factor = np.zeros((count, kept + spare, columns)), np.zeros((0, columns - kept))
    step = _CELLS_AT_ONCE // (height * columns) + 1
    for start in range(0, count, step):
        R = np.asarray(np.linalg.qr(blocks[start : start + step], mode="r"))
        short[start : start + step, :kept], rest = R[:, :kept], R[:, kept:, kept:]
        factor = np.asarray(np.linalg.qr(np.vstack([factor, rest[rest.any(axis=2)]]), mode="r"))
    rows, groups = np.divmod(np.arange(len(factor)), count)
    short[groups, kept + rows, kept:] = factor
    return short
