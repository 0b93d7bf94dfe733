"""Principal components: least squares on the first k singular directions of the terms.

With Z = USVᵀ the fit is b = Σ vⱼ·(uⱼᵀy)/sⱼ over j ≤ k (Massy, 1965). The directions do not depend
on the target, so the fit is linear in it. They do depend on the rows, so each fold finds its own.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.notes import WarningNote
from regviz.base.words import counted
from regviz.model.penalties.parts import (
    Directions,
    KnobDisplay,
    LinearInTarget,
    Scripted,
    ScriptWriter,
    Setup,
)
from regviz.model.penalties.penalty import Penalty
from regviz.model.settings import Settings
from regviz.solvers.optimality import check_optimality

# A search for the best size goes further if the error is still falling here.
_USUAL_LARGEST = 60
# Two singular values that differ by less than this share are equal, but for rounding.
_TIED = 1e-9
# This share of b may lie outside the kept directions.
_ROUNDING = 1e-10


class _ComponentSetup(Setup):
    """A number of components is no guide to a number of terms, so each is chosen afresh."""

    def on_choosing(self, settings: Settings, curved: int) -> dict[str, Any]:
        return {"size": None}

    def on_leaving(self, settings: Settings) -> dict[str, Any]:
        return {"size": None}


class PrincipalComponents(Penalty, LinearInTarget, Scripted):
    title, short = "Principal components", "PCR"
    idea = "Least squares on only the few directions in which the terms vary most."
    knob, quick, setup = "size", True, _ComponentSetup()
    slider = KnobDisplay(
        "components", "How many principal components the fit uses.", "{} components"
    )

    def _size(self, value: float) -> int:
        return int(min(value, len(self.problem.spectrum)))

    def solve(self, values: Floats) -> Floats:
        svd, s = self.problem.ridge, self.problem.spectrum
        is_kept = np.arange(len(s)) < values[:, None]
        return np.where(is_kept, svd.projection[: len(s)] / s, 0.0) @ svd.Vt[: len(s)]

    def df(self, values: Floats, b: Floats) -> Floats:
        return np.minimum(values, len(self.problem.spectrum))

    def is_optimal(self, value: float, b: Floats) -> bool:
        """b lies in the kept directions, and is least squares within them."""
        problem, Vt = self.problem, self.problem.ridge.Vt[: self._size(value)]
        is_inside = np.linalg.norm(b - Vt @ b @ Vt) <= _ROUNDING * np.linalg.norm(b)
        within = check_optimality(problem.Z @ Vt.T, problem.y, Vt @ b, 0, 0)
        return bool(is_inside) and within.passed

    def objective(self, value: float) -> str:
        return f"RSS ({counted(self._size(value), 'component')})"

    def extent(self) -> tuple[int, int]:
        return 0, self._size(_USUAL_LARGEST)

    def directions(self) -> Directions:
        s = self.problem.spectrum
        return Directions(self.problem.ridge.Vt[: len(s)] / s[:, None], s)

    def notes(self, value: float) -> Iterator[str]:
        s, k = self.problem.spectrum, self._size(value)
        if value > k > 0:
            yield f"These terms have only {counted(k, 'component')}, so the fit uses no more."
        elif 0 < k < len(s) and s[k] > (1 - _TIED) * s[k - 1]:
            yield WarningNote(
                f"Components {k} and {k + 1} have the same spread, so rounding decides which of "
                "them the fit uses. Uncorrelated terms do this. Use ridge, or another size."
            )

    def python(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        return [
            f"k = {self._size(value)}  # the number of components",
            "U, s, Vt = np.linalg.svd(Z, full_matrices=False)",
            "b = (r @ U[:, :k] / s[:k]) @ Vt[:k]",
        ]

    def r(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        return [
            f"kept <- seq_len({self._size(value)})  # the components",
            "s <- svd(Z)",
            "b <- drop(s$v[, kept, drop = FALSE] %*% (crossprod(s$u, r) / s$d)[kept])",
        ]
