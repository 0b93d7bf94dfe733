"""How much the curves of a design bend, as a quadratic form in the coefficients."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.memo import lazy
from regviz.base.tasks import interruptible

# Factoring fewer rows is over before anybody could cancel it.
_QUICK_ROWS = 400


@dataclass(frozen=True, eq=False)
class Roughness:
    """Σ∫f″(u)² du = ‖root·b‖², where b holds the coefficients of the `terms` that can bend.

    The rows of `root` are independent.
    """

    terms: Mask
    root: Floats

    @property
    def lines(self) -> Floats:
        """Orthonormal columns that span every b with no roughness."""
        return self._factors[0]

    @property
    def inverse(self) -> Floats:
        """root·inverse = I, so b = lines·a + inverse·c has the roughness Σc²."""
        return self._factors[1]

    @lazy
    def lengths(self) -> Floats:
        """Of the rows of `root`."""
        return np.asarray(np.linalg.norm(self.root, axis=1))

    @lazy
    def reach(self) -> float:
        """The norm of `inverse`: no b needs to be longer for a roughness of 1."""
        return float(np.linalg.norm(self.inverse))

    @lazy
    def _factors(self) -> tuple[Floats, Floats]:
        # Knots that are close together give very long rows, which would swamp the others.
        lengths = self.lengths
        unit, count = self.root / lengths[:, None], len(lengths)

        def factor() -> tuple[Floats, Floats]:
            Q, R = np.linalg.qr(unit.T, mode="complete")
            return Q[:, count:], Q[:, :count] @ np.linalg.inv(R[:count].T) / lengths

        return interruptible(factor) if count > _QUICK_ROWS else factor()
