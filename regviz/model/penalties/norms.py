"""What ridge, the lasso and the elastic net share: pen(b) = a·Σ|b| + (1 − a)·Σb²."""

from abc import abstractmethod

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.words import format_number
from regviz.model.penalties.parts import Geometric, Geometry, Pair, Scripted, Vanishing
from regviz.model.penalties.penalty import Penalty
from regviz.solvers.optimality import check_optimality

_TURN = np.linspace(0, 2 * np.pi, 161)
CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_NO_PENALTY = ". With no penalty the fit is at their centre. A penalty moves it towards (0, 0)."


class NormPenalty(Penalty, Vanishing, Geometric, Scripted):
    l1_share: float

    def pen(self, b: Floats) -> float:
        with np.errstate(over="ignore"):
            squares = b @ b if self.l1_share < 1 else 0.0
            return float(self.l1_share * np.abs(b).sum() + (1 - self.l1_share) * squares)

    def is_least_squares(self, values: Floats) -> Mask:
        return np.asarray(values == 0)

    def parts(self, lam: float) -> tuple[float, float]:
        """The weights of Σ|b| and of Σb²."""
        return lam * self.l1_share, lam * (1 - self.l1_share)

    def is_optimal(self, value: float, b: Floats) -> bool:
        return check_optimality(self.problem.Z, self.problem.y, b, *self.parts(value)).passed

    def objective(self, value: float) -> str:
        parts = zip(self.parts(value), ("‖β‖₁", "‖β‖₂²"), strict=True)
        return " + ".join(["RSS", *(f"{format_number(w)}·{norm}" for w, norm in parts if w)])

    def geometry(self, value: float, pair: Pair) -> Geometry:
        path, norm = self.path_of(pair, value), 1 if self.l1_share else 2
        if not value:
            return Geometry("", _NO_PENALTY, path=path, norm=norm)
        formula, story = self.in_words(value, self.pen(pair.solution))
        return Geometry(formula, f", and {story}", self._outline(pair), path=path, norm=norm)

    @abstractmethod
    def path_of(self, pair: Pair, lam: float) -> Floats:
        """The best pair at each λ, from 0 to the least-squares point."""

    @abstractmethod
    def in_words(self, lam: float, pen: float) -> tuple[str, str]:
        """The equation of the outline, and what its shape does."""

    def _outline(self, pair: Pair) -> Floats | None:
        """At each angle, the radius r at which (1 − a)·r² + a·r·(|cos| + |sin|) = pen."""
        if not (pen := self.pen(pair.solution)):
            return None
        slope = self.l1_share * np.abs(CIRCLE).sum(axis=1)
        radius = 2 * pen / (slope + np.sqrt(slope**2 + 4 * (1 - self.l1_share) * pen))
        return np.asarray(radius[:, None] * CIRCLE)


def curvatures(columns: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues and eigenvectors of the RSS of two coefficients.

    Two collinear terms give a valley, which is taken for a very long ellipse.
    """
    squares, axes = np.linalg.eigh(columns.T @ columns)
    return np.maximum(squares, 1e-8 * squares[-1] or 1.0), axes


def lambdas_across(pair: Pair, lam: float) -> Floats:
    """Falling, from where the pair is near 0 to where it is near least squares, and through λ."""
    low, high = curvatures(pair.columns)[0]
    return np.sort(np.append(np.geomspace(300 * high, low / 300, 40), max(lam, low / 300)))[::-1]


def with_ends(pair: Pair, points: Floats) -> Floats:
    return np.vstack([np.zeros(2), points, np.linalg.lstsq(pair.columns, pair.target)[0]])
