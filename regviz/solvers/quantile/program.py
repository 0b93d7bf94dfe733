"""The linear or quadratic program of quantile regression, and the check of a solution."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.solvers.rounding import EPSILON

# The conditions may miss by this share of their size.
_SLACK = 1e-9
# Making the columns orthogonal leaves errors of up to this size in them.
_IN_X = 1e-11


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise Σ max(up·r, −down·r) + Σ l1·|β| + ½·Σ l2·β², where r = y − X·β.

    The objective has a kink for each row and for each coefficient, numbered in that order.
    """

    X: Floats
    y: Floats
    up: Floats
    down: Floats
    l1: Floats
    l2: Floats

    def losses(self, residuals: Floats) -> Floats:
        return np.asarray(np.maximum(self.up * residuals, -self.down * residuals))

    def rounding(self, beta: Floats) -> Floats:
        """Return the size below which each residual cannot be told from 0."""
        largest = max(self.X.max(initial=0.0), -self.X.min(initial=0.0))
        return np.asarray(64 * EPSILON * (np.abs(self.y) + largest * np.abs(beta).sum()) + _IN_X)

    def is_solved_by(self, beta: Floats, dual: Floats) -> bool:
        """Check that the dual values of the rows are feasible, and leave no duality gap."""
        dual, residuals = np.clip(dual, -self.down, self.up), self.y - self.X @ beta
        pull = dual @ self.X - self.l2 * beta
        excess = np.where(beta == 0, np.abs(pull) - self.l1, np.abs(pull - np.sign(beta) * self.l1))
        sizes = np.sqrt(np.einsum("ij,ij->j", self.X, self.X) * (dual @ dual)) + self.l1
        losses, jumps = self.losses(residuals), self.up + self.down
        gaps = (1 - _SLACK) * losses - dual * residuals - jumps * self.rounding(beta)
        # An unbalanced pull on a ridge term adds to the gap. On any other it is not feasible.
        is_off = excess > _SLACK * sizes
        if not self.l2[is_off].all():
            return False
        gap = np.maximum(gaps, 0).sum() + (excess[is_off] ** 2 / (2 * self.l2[is_off])).sum()
        # The loss of an outlier must not excuse a gap in the other rows.
        return bool(gap <= _SLACK * (np.minimum(losses, jumps).sum() + self.l1 @ np.abs(beta)))


class Vertex(NamedTuple):
    """A point with the kinks that determine it. Under ridge they may be fewer than its terms."""

    beta: Floats
    active: Ints
    """The rows that the fit passes through, and then the coefficients that are held."""
    above: Mask
    """For each other kink, whether the residual or −β counts as positive. A tie has a side too."""
