"""A penalty from outside the package, written as docs/architecture.md says.

pen(b) = ‖D·b‖² for the second differences D, so coefficients that lie on a line go free.
"""

import numpy as np
import scipy.linalg

from regviz.model.penalties.parts import Directions, LinearInTarget
from regviz.model.penalties.penalty import Penalty, decades
from regviz.solvers.optimality import check_optimality


class SecondDifferences(Penalty, LinearInTarget):
    title, short = "Second differences", "Bends"
    idea = "Adds λ times the squared second differences of the coefficients."

    @property
    def D(self):
        return np.diff(np.eye(self.problem.Z.shape[1]), 2, axis=0)

    def augmented(self, lam):
        rows = np.vstack([self.problem.Z, np.sqrt(lam) * self.D])
        return rows, np.append(self.problem.y, np.zeros(len(self.D)))

    def solve(self, values):
        return np.array([np.linalg.lstsq(*self.augmented(lam))[0] for lam in values])

    def pen(self, b):
        return float(np.square(self.D @ b).sum())

    def directions(self):
        Z = self.problem.Z
        roughness, vectors = scipy.linalg.eigh(self.D.T @ self.D, Z.T @ Z)
        return Directions(vectors.T, np.append([np.inf] * 2, roughness[2:] ** -0.5))

    def df(self, values, b):
        return (1 / (1 + values[:, None] / self.directions().s ** 2)).sum(axis=1)

    def is_optimal(self, value, b):
        return check_optimality(*self.augmented(value), b, 0, 0).passed

    def extent(self):
        s = self.directions().s
        return decades(0.01 * s[-1] ** 2, 100 * s[2] ** 2)

    def objective(self, value):
        return f"RSS + {value:g}·‖Dβ‖²"
