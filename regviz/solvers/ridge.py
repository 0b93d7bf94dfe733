"""Ridge at every λ from one SVD: each direction of the design is shrunk by s² / (s² + λ).

Hoerl and Kennard (1970).
"""

import numpy as np

from regviz.base.arrays import Floats
from regviz.solvers.decompositions import SVD, svd


class RidgePath:
    """Every singular value is trusted, so none may be only rounding."""

    def __init__(self, factors: SVD, y: Floats) -> None:
        self.s, self.Vt = factors.s, factors.Vt
        self.projection = factors.U.T @ y

    @staticmethod
    def of(A: Floats, y: Floats) -> "RidgePath":
        """All-zero columns get exactly 0."""
        used = A.any(axis=0)
        U, s, own = svd(A[:, used])
        if len(s) < own.shape[1] and s.all():
            # Rounding leaves a trace of each strong direction in the weaker ones, and their large
            # coefficients would carry it into the fit. One step of refinement takes it out.
            own = own - np.tril(own @ A[:, used].T @ U / s, -1) @ own
        Vt = np.zeros((len(s), A.shape[1]))
        Vt[:, used] = own
        return RidgePath(SVD(U, s, Vt), y)

    def at(self, lams: Floats) -> Floats:
        """One row of coefficients for each positive λ."""
        gain = self.s / (self.s**2 + lams[:, None])
        return np.asarray((gain * self.projection) @ self.Vt)

    def shrinkage(self, lams: Floats) -> Floats:
        """Each row sums to the effective degrees of freedom at its λ."""
        return np.asarray(self.s**2 / (self.s**2 + lams[:, None]))
