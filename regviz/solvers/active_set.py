"""One step of proximal Newton: minimise a quadratic model plus Σ l1·|b|, from a nearby b.

It is the feature-sign search of Lee, Battle, Raina and Ng (2007), on the Hessian.
"""

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.solvers.decompositions import interruptibly, triangular_inverse

# A column is too near the span of others if less than this share of its square is its own.
_LEAST_PIVOT = 1e-12
# A term enters only if it is pulled beyond its bound by more than rounding.
_BEYOND = 1 + 1e-13


class Singular(Exception):
    """The terms that are in use are too nearly dependent for their Hessian to be factored."""


class QuadraticModel:
    """½·dᵀ(hessian + diag(ridge))·d − pull·d. It keeps its last factor for the next step."""

    def __init__(self, hessian: Floats, ridge: Floats) -> None:
        self.matrix, self._ridge = hessian.copy(), ridge
        self.matrix.flat[:: len(ridge) + 1] += ridge
        self._factored: tuple[bytes, Floats] | None = None

    def solve(self, pull: Floats, active: Ints | None = None) -> Floats:
        """Return the best step of the `active` coefficients, whose `pull` is given."""
        from scipy.linalg.blas import dtrsv

        if not len(pull):
            return pull
        key, known = b"" if active is None else active.tobytes(), self._factored
        if known is None or known[0] != key:
            part = self.matrix if active is None else self.matrix.take(active, 0).take(active, 1)
            known = self._factored = key, _factor(part)
        return np.asarray(dtrsv(known[1], dtrsv(known[1], pull, trans=1)))

    def count_df(self) -> float:
        """Return the trace of (hessian + ridge)⁻¹·hessian."""
        variances = np.square(triangular_inverse(_factor(self.matrix))).sum(axis=1)
        return float(len(variances) - variances @ self._ridge)

    def descend(self, pull: Floats, start: Floats, l1: Floats) -> Floats:
        """Return the b that minimises this, at d = b − start, plus Σ l1·|b|. Zeros are exact."""
        b, signs, is_free = start.copy(), np.sign(start), l1 == 0
        entering, limit = np.empty(0, int), np.where(is_free, np.inf, _BEYOND * l1)
        for _ in range(8 * len(b) + 8):
            active = (is_free | (signs != 0)).nonzero()[0]
            here, bound = b[active], (l1 * signs)[active]
            try:
                step = self.solve(pull[active] - bound, active)
            except Singular:
                if len(entering) < 2:
                    raise
                signs[entering[1:]], entering = 0.0, entering[:1]
                continue
            crossing = ((here + step) * bound < 0).nonzero()[0]
            if len(crossing):
                shares = -here[crossing] / step[crossing]
                step *= (share := shares.min())
                leaving = crossing[shares == share]
                step[leaving], signs[active[leaving]] = -here[leaving], 0.0
                if not share and len(entering):
                    # Only rounding can turn back every term that was pulled in.
                    if not len(entering := entering[signs[entering] != 0]):
                        return b
                    continue
            whole = np.zeros(len(b))
            whole[active], entering = step, entering[:0]
            b, pull = b + whole, pull - self.matrix @ whole
            if len(crossing):
                continue
            entering = ((np.abs(pull) > limit) & (signs == 0)).nonzero()[0]
            if not len(entering):
                return b
            entering = entering[np.argsort(-np.abs(pull[entering]), kind="stable")]
            signs[entering] = np.sign(pull[entering])
        raise Singular


def _factor(matrix: Floats) -> Floats:
    """Return the upper Cholesky factor, column by column as BLAS wants it."""
    try:
        upper = interruptibly(lambda: np.linalg.cholesky(matrix.T).T, len(matrix) ** 3 / 3)
    except np.linalg.LinAlgError:
        raise Singular from None
    if not (upper.diagonal() ** 2 > _LEAST_PIVOT * matrix.diagonal()).all():
        raise Singular
    return np.asarray(upper)
