"""How much the curves of a design bend, as a quadratic form in the coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.limits import require_memory
from regviz.base.memo import lazy
from regviz.base.tasks import interruptible

# Factoring fewer rows is over before anybody could cancel it.
_QUICK_ROWS = 400


class Bend(NamedTuple):
    """One curve has the roughness ‖root·b‖², where b holds the coefficients at the `positions`."""

    positions: Ints
    root: Floats
    departs_from: str | None = None
    """The curve of a level adds its terms to a shared curve. This names the last term of that."""


def merge_bends(bends: Sequence[Bend], terms: int) -> Bend:
    """Return one bend with independent rows, for the sum of some that share terms."""
    _, s, Vt = np.linalg.svd(_stack([[bend] for bend in bends], terms), full_matrices=False)
    kept = s > s[0] * terms * np.finfo(float).eps
    return Bend(np.arange(terms), s[kept, None] * Vt[kept])


def _stack(curves: Sequence[Sequence[Bend]], terms: int) -> Floats:
    """Return the root for all the curves. The bends of one curve share its rows."""
    ends = np.cumsum([0, *(len(bends[0].root) for bends in curves)])
    require_memory(64.0 * ends[-1] * terms, "The roughness of these curves", "Use fewer knots.")
    root = np.zeros((ends[-1], terms))
    for row, bends in zip(ends, curves, strict=False):
        for positions, D, _ in bends:
            root[row : row + len(D), positions] = D
    return root


@dataclass(frozen=True, eq=False)
class Roughness:
    """Σ∫f″(u)² du = ‖root·b‖², where b holds the coefficients of the `terms` that can bend.

    The rows of `root` are independent.
    """

    terms: Mask
    root: Floats

    @staticmethod
    def of(bends: Sequence[Bend], names: Sequence[str]) -> "Roughness":
        """Add up the bends of a design whose terms have these names."""
        shared: dict[str | None, list[Bend]] = {names[b.positions[-1]]: [b] for b in bends}
        root = _stack([[b, *shared.get(b.departs_from, [])] for b in bends], len(names))
        terms = np.asarray(root.any(axis=0))
        return Roughness(terms, root[:, terms])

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
