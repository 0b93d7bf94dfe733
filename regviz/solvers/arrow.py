"""A matrix with sparse columns for the groups, and a few dense ones that they share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Ints

_ROWS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Arrow:
    own: Any
    """This is a sparse array of SciPy's, stored by rows."""
    shared: Floats

    @staticmethod
    def of(own: Floats, rows: Ints, groups: Ints, count: int, shared: Floats) -> "Arrow":
        """Put own[k] in row rows[k], in the columns of groups[k], which is one of `count`."""
        from scipy.sparse import csr_array

        width = own.shape[1]
        places = np.repeat(rows, width), (groups[:, None] * width + np.arange(width)).ravel()
        return Arrow(csr_array((own.ravel(), places), (len(shared), count * width)), shared)

    def __len__(self) -> int:
        return len(self.shared)

    def scaled(self, factors: Floats) -> "Arrow":
        """Multiply each row by a factor. Every stored entry keeps its place."""
        own = self.own.copy()
        own.data *= np.repeat(factors, np.diff(own.indptr))
        return Arrow(own, self.shared * factors[:, None])

    def added(self, sums: Ints, rows: Ints, factors: Floats) -> "Arrow":
        """Return new rows, where factors[k] times row rows[k] is added to row sums[k]."""
        from scipy.sparse import csr_array

        matrix = csr_array((factors, (sums, rows)), (sums.max(initial=-1) + 1, len(self)))
        return Arrow(matrix @ self.own, np.asarray(matrix @ self.shared))

    def norms(self) -> Floats:
        return np.asarray(np.sqrt(self.own.power(2).sum(axis=1) + (self.shared**2).sum(axis=1)))

    def norms_through(self, M: "Arrow") -> Floats:
        """Return ‖M·a‖ for each row a."""
        mixed = 2 * self.own @ (M.own.T @ M.shared) + self.shared @ (M.shared.T @ M.shared)
        squares, columns = (mixed * self.shared).sum(axis=1), M.own.T.tocsr()
        for start in range(0, len(self), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            squares[some] += (self.own[some] @ columns).power(2).sum(axis=1)
        return np.asarray(np.sqrt(np.maximum(squares, 0)))

    def overlap(self, B: "Arrow") -> float:
        """Return the sum of squares of AᵀB, where this is A."""
        own = (self.own.T @ B.own).data
        parts = own, self.own.T @ B.shared, B.own.T @ self.shared, self.shared.T @ B.shared
        return float(sum(np.square(part).sum() for part in parts))

    def weigh(self, M: "Arrow", effects: Floats) -> float:
        """Return eᵀ·(A·MᵀM·Aᵀ)⁻¹·e for the effects e, where this is A, or NaN if it is singular.

        That matrix is a sparse one plus one of low rank, which becomes a border of the first.
        """
        from scipy.sparse import block_array, csc_array
        from scipy.sparse.linalg import splu

        if not (errors := self.norms_through(M)).all():
            return np.nan
        A, scaled, unit = self.scaled(1 / errors), effects / errors, np.eye(M.shared.shape[1])
        size = float(np.abs(A.shared).max(initial=0.0)) or 1.0
        own, shared, common = M.own @ A.own.T, A.shared / size, M.shared * size
        mixed = own.T @ common
        border = np.hstack([mixed + shared @ (common.T @ common), shared])
        rows = [
            [own.T @ own, csc_array(border)],
            [csc_array(np.hstack([shared, mixed]).T), csc_array(-np.kron(np.eye(2), unit))],
        ]
        try:
            solution = splu(block_array(rows, format="csc")).solve(
                np.pad(scaled, (0, 2 * len(unit)))
            )
        except RuntimeError:
            return np.nan
        return float(scaled @ solution[: len(scaled)])
