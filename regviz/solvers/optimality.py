"""Check a solution against the Karush–Kuhn–Tucker conditions, whatever method produced it."""

import math
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.solvers.decompositions import column_norms
from regviz.solvers.rounding import DEPENDENT, EPSILON


@dataclass(frozen=True)
class Optimality:
    violation: float
    """The worst violation, as a multiple of what rounding alone can explain."""

    @property
    def passed(self) -> bool:
        return self.violation <= 1


def check_optimality(A: Floats, y: Floats, beta: Floats, l1: float, l2: float) -> Optimality:
    """Whether β minimises ‖y − Aβ‖² + l1·Σ|β| + l2·Σβ², to within rounding."""
    with np.errstate(all="ignore"):
        # The ridge penalty is the residual of extra rows √l2·I, which lengthen the columns.
        norms = np.hypot(column_norms(A), math.sqrt(l2))
        y_norm = column_norms(y[:, None])[0]
        fitted = A @ beta
        residual = y - fitted
        # Rounding in the fitted values scales with their terms, which may cancel.
        terms = float(norms @ np.abs(beta))

        # 1. The smooth part pulls with ±l1/2 where β is not zero, and no harder elsewhere.
        pull = residual @ A - l2 * beta
        excess = np.where(beta == 0, np.abs(pull) - l1 / 2, np.abs(pull - np.sign(beta) * l1 / 2))
        rounding = EPSILON * (16 + math.sqrt(sum(A.shape)))
        allowance = norms * (4 * DEPENDENT * y_norm + rounding * terms) + rounding * l1
        worst = np.max(excess / allowance, where=~(excess <= 0), initial=0.0)

        # 2. Huge coefficients that cancel would pass by inflating their own allowance. So the
        # objective must also be flat along β itself, a sum in which far less is lost.
        penalty = l1 / 2 * np.abs(beta).sum() + (l2 * beta) @ beta
        slope = abs(fitted @ residual - penalty)
        radial = slope and slope / (100 * DEPENDENT * (y_norm * (y_norm + terms) + penalty))

        # 3. Larger still, and they leave nothing of the fit but rounding: β = 0 would do better.
        gain = (y + residual) @ fitted - l1 * np.abs(beta).sum() - (l2 * beta) @ beta
        futile = -gain / (100 * DEPENDENT * y_norm**2) if gain < 0 else 0.0

    if math.isnan(worst + radial + terms):
        return Optimality(math.inf)
    return Optimality(float(max(worst, radial, futile)))
