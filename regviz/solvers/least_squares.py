"""Least squares by the SVD of equilibrated columns, with refinement in extended precision.

Björck (1996), "Numerical Methods for Least Squares Problems", sections 2.7 and 2.9.
"""

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.doubles import Doubles
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint
from regviz.solvers.decompositions import SVD, column_norms, svd, triangular_inverse
from regviz.solvers.rounding import EPSILON

# The shortest solution may be this many times longer than the plain one, in unit-length columns,
_MOST_GROWTH = 1e6
# and its fitted values may be off by this fraction of y, or twice as far as the plain one's.
# Less shows in no plot, and is no reason to give up the solution that was promised.
_MOST_MISS = 1e-5
_MOST_STEPS = 12
_IN_NULL_SPACE = 1e-6
_LEAST_FOR_INVERSE, _MOST_CONDITION = 100, 1e5
# A step this small beside y is near the end of what double-double arithmetic can resolve.
_NEGLIGIBLE_STEP = EPSILON**1.75


class LeastSquares:
    """Minimises ‖y − Aβ‖. All-zero columns get 0.

    `sizes` are the norms of the columns before they were centred. Rounding in the data is relative
    to those, so a direction that it alone could explain does not count towards the rank.
    """

    def __init__(self, A: Floats, sizes: Floats | None = None) -> None:
        norms = column_norms(A)
        self._A, self._norms, self._used = A, np.where(norms > 0, norms, 1.0), norms > 0
        self._growth = None if sizes is None else sizes / self._norms * self._used
        self._inverse = self._clear_inverse()
        self.rank = len(self.svd.s) if self._inverse is None else A.shape[1]

    def _clear_inverse(self) -> Floats | None:
        """If A is a large triangular factor that is plainly of full rank. That saves its SVD."""
        A, columns = self._A, self._A.shape[1]
        if not _LEAST_FOR_INVERSE <= columns <= len(A) or np.tril(A, -1).any():
            return None
        if not (np.abs(A.diagonal()) > self._norms / _MOST_CONDITION).all():
            return None
        with np.errstate(over="ignore", invalid="ignore"):
            inverse = triangular_inverse(A[:columns] / self._norms)
            # The Frobenius norms bound the condition number from above.
            condition = np.linalg.norm(inverse) * np.sqrt(columns)
        growth = 1.0 if self._growth is None else self._growth.max()
        if not (condition < _MOST_CONDITION and condition * growth < _MOST_CONDITION**2):
            return None
        inverse /= self._norms[:, None]
        return inverse

    @lazy
    def svd(self) -> SVD:
        """Of A in unit-length columns, cut off at the rank."""
        A, used, whole = self._A, self._used, self._used.all()
        U, s, Vt = svd(A / self._norms if whole else A[:, used] / self._norms[used])
        floor = np.full(len(s), max(*A.shape, 32) * EPSILON * s.max(initial=0.0))
        if self._growth is not None:
            growth = self._growth[used]
            # The rows of Vt have length 1, so only weak directions need their own floor.
            weak = s <= floor + EPSILON * growth.max(initial=0.0)
            floor[weak] += EPSILON * np.linalg.norm(Vt[weak] * growth, axis=1)
        if whole and (s > floor).all():
            return SVD(U, s, Vt)
        kept = s > floor
        rows = np.zeros((np.count_nonzero(kept), A.shape[1]))
        rows[:, used] = Vt[kept]
        return SVD(U[:, kept], s[kept], rows)

    @lazy
    def U(self) -> Floats:
        """A·root. Its columns are orthonormal."""
        return self.svd.U if self._inverse is None else np.eye(len(self._A), self.rank)

    @lazy
    def root(self) -> Floats:
        """root·rootᵀ inverts AᵀA."""
        if self._inverse is not None:
            return self._inverse
        return np.asarray((self.svd.Vt / self._norms).T / self.svd.s)

    def solve(self, y: Floats) -> Floats:
        """Where it is not unique, the solution that is shortest in unit-length columns."""
        if self._inverse is None:
            U, s, Vt = self.svd
            return np.asarray((((U.T @ y).T / s) @ Vt / self._norms).T)
        beta = self._inverse @ y[: self.rank]
        # One step on the residual makes a product with the inverse as stable as substitution.
        return np.asarray(beta + self._inverse @ (y - self._A @ beta)[: self.rank])

    def redundant(self, candidates: Mask) -> Mask:
        """Return the last `candidates` that the other columns span, as many as can go together."""
        used, found = np.flatnonzero(self._used), candidates & ~self._used
        null = np.linalg.qr(self.svd.Vt[:, used].T, mode="complete").Q[:, self.rank :]
        for i in np.flatnonzero(candidates[used])[::-1]:
            if (length := np.linalg.norm(null[i])) > _IN_NULL_SPACE:
                found[used[i]] = True
                null -= np.outer(null @ null[i], null[i] / length**2)
        return np.asarray(found)

    def shortest(self, y: Floats, measure: Floats) -> Floats | None:
        """The solution β = measure·b with the shortest b; a vector stands for a diagonal matrix.

        None if rounding would swamp that solution.
        """
        # 1. The solutions are those with the right component along each direction of the data.
        U, s, Vt = self.svd
        wanted, directions = (U.T @ y) / s, Vt * self._norms
        G = (directions * measure if measure.ndim == 1 else directions @ measure).T
        # 2. Householder QR copes with rows of any scale if the largest come first.
        order = np.argsort(-np.abs(G).max(axis=1, initial=0.0))
        Q, R = np.linalg.qr(G[order])
        b = np.empty(len(G))
        try:
            b[order] = Q @ np.linalg.solve(R.T, wanted)
        except np.linalg.LinAlgError:
            return None
        beta = measure * b if measure.ndim == 1 else measure @ b
        if not np.linalg.norm(beta * self._norms) <= _MOST_GROWTH * np.linalg.norm(wanted):
            return None
        # 3. Put back what the measure's own conditioning lost.
        beta = beta + (wanted - directions @ beta) @ Vt / self._norms
        # 4. The directions beyond the rank are flat only to within rounding, so a long enough move
        # along them changes the fitted values. Fitting comes before being short.
        allowed = max(_MOST_MISS * float(np.linalg.norm(y)), 2 * self._miss(y, self.solve(y)))
        return np.asarray(beta) if self._miss(y, beta) <= allowed else None

    def _miss(self, y: Floats, beta: Floats) -> float:
        """How far the fitted values are from the projection of y that they should equal."""
        return float(np.linalg.norm(self._A @ beta - self.U @ (self.U.T @ y)))


def refine(
    terms: Doubles, y: Floats, weights: Floats | None, start: Floats, root: Floats
) -> tuple[Doubles, Floats]:
    """Polish a solution until only the rounding of the data limits it; also return its residuals.

    `terms` is the design transposed, and root·rootᵀ approximates the inverse of its weighted
    cross-product. Each step gains about as many digits as the first solve had.
    """
    beta = Doubles.of(start)
    best, best_residuals, best_gap = beta, y - start @ terms.high, np.inf
    for _ in range(_MOST_STEPS):
        checkpoint()
        residuals = Doubles.of(y) - (terms * beta[:, None]).sum(axis=0)
        weighted = residuals if weights is None else residuals * weights
        gradient = (terms * weighted).sum(axis=1)
        # Applying the root cancels digits too when the columns are far from centred.
        step = (gradient[:, None] * root).sum(axis=0).high
        gap = float(np.linalg.norm(step))
        if not gap < best_gap / 2:
            break
        best, best_residuals, best_gap = beta, residuals.high, gap
        if gap <= _NEGLIGIBLE_STEP * np.linalg.norm(y):
            break
        beta = beta + (Doubles.of(root) * step).sum(axis=1)
    return best, best_residuals
