"""Constraints from outside the package, written as docs/architecture.md says."""

import numpy as np
from scipy.optimize import lsq_linear

from regviz.model.penalties.penalty import Penalty


class NonNegative(Penalty):
    title, short = "Non-negative least squares", "≥ 0"
    idea = "The smallest squared error with no negative coefficient."
    knob = None

    def augmented(self, lam):
        Z = self.problem.Z
        return np.vstack([Z, np.sqrt(lam) * np.eye(Z.shape[1])]), np.append(
            self.problem.y, 0 * Z[0]
        )

    def solve(self, values):
        fits = (lsq_linear(*self.augmented(lam), (0, np.inf), "bvls", 1e-14).x for lam in values)
        return np.maximum(list(fits), 0.0)

    def df(self, values, b):
        return np.count_nonzero(b, axis=1).astype(float)

    def is_optimal(self, value, b):
        Z, y = self.augmented(value)
        slope, rounding = Z.T @ (Z @ b - y), 1e-10 * np.abs(Z.T @ y).max()
        return bool(min(b) >= 0 and min(slope) > -rounding and all(abs(slope[b > 0]) < rounding))

    def objective(self, value):
        return "RSS (β ≥ 0)"


class NonNegativeRidge(NonNegative):
    """The constraint still holds at λ = 0."""

    title, knob = "Non-negative ridge", "lam"

    def pen(self, b):
        return float(b @ b)

    def df(self, values, b):
        spectra = (np.linalg.svd(self.problem.Z[:, row > 0], compute_uv=False) for row in b)
        return np.array([sum(s**2 / (s**2 + lam)) for s, lam in zip(spectra, values, strict=True)])

    def extent(self):
        return -2, 4
