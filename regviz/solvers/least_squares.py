"""Least squares by the SVD of equilibrated columns, with refinement in extended precision.

Björck (1996), "Numerical Methods for Least Squares Problems", sections 2.7 and 2.9.
"""

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.doubles import Doubles
from regviz.base.tasks import checkpoint
from regviz.solvers.decompositions import column_norms, svd
from regviz.solvers.rounding import EPSILON

# The shortest solution may be this many times longer than the plain one, in unit-length columns,
_MOST_GROWTH = 1e6
# and its fitted values may be off by this fraction of y, or twice as far as the plain one's.
# Less shows in no plot, and is no reason to give up the solution that was promised.
_MOST_MISS = 1e-5
_MOST_STEPS = 12
# A step this small beside y is near the end of what double-double arithmetic can resolve.
_NEGLIGIBLE_STEP = EPSILON**1.75


class LeastSquares:
    """Minimises ‖y − Aβ‖. All-zero columns get 0.

    `sizes` are the norms of the columns before they were centred. Rounding in the data is relative
    to those, so a direction that it alone could explain does not count towards the rank.
    """

    def __init__(self, A: Floats, sizes: Floats | None = None) -> None:
        norms = column_norms(A)
        used = norms > 0
        U, s, Vt = svd(A[:, used] / norms[used])
        floor = max(*A.shape, 32) * EPSILON * s.max(initial=0.0)
        if sizes is not None:
            floor += EPSILON * np.linalg.norm(Vt * (sizes[used] / norms[used]), axis=1)
        kept = s > floor
        self.rank = int(kept.sum())
        self.U, self.s = U[:, kept], s[kept]
        """With `Vt`, the SVD of A in unit-length columns, cut off at the rank."""
        self._A, self._norms = A, np.where(used, norms, 1.0)
        self.Vt = np.zeros((self.rank, A.shape[1]))
        self.Vt[:, used] = Vt[kept]
        self.root = (self.Vt / self._norms).T / self.s
        """A·root has orthonormal columns, so root·rootᵀ inverts AᵀA."""

    def solve(self, y: Floats) -> Floats:
        """Where it is not unique, the solution that is shortest in unit-length columns."""
        return np.asarray(self.root @ (self.U.T @ y))

    def shortest(self, y: Floats, measure: Floats) -> Floats | None:
        """The solution β = measure·b with the shortest b; a vector stands for a diagonal matrix.

        None if rounding would swamp that solution.
        """
        # 1. The solutions are those with the right component along each direction of the data.
        wanted = (self.U.T @ y) / self.s
        directions = self.Vt * self._norms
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
        beta = beta + (wanted - directions @ beta) @ self.Vt / self._norms
        # 4. The directions beyond the rank are flat only to within rounding, so a long enough move
        # along them changes the fitted values. Fitting comes before being short.
        allowed = max(_MOST_MISS * float(np.linalg.norm(y)), 2 * self._miss(y, self.solve(y)))
        return np.asarray(beta) if self._miss(y, beta) <= allowed else None

    def _miss(self, y: Floats, beta: Floats) -> float:
        """How far the fitted values are from the projection of y that they should equal."""
        return float(np.linalg.norm(self._A @ beta - self.U @ (self.U.T @ y)))


def refine(
    terms: Doubles,
    y: Floats,
    weights: Floats | None,
    start: Floats,
    root: Floats,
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
