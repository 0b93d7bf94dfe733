"""Best subset: least squares on at most so many terms. Its knob is that size, and not λ."""

from collections.abc import Hashable

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.studies import last
from regviz.model.penalties.parts import (
    Geometric,
    Geometry,
    KnobDisplay,
    Pair,
    Scripted,
    ScriptWriter,
    Search,
    Searcher,
)
from regviz.model.penalties.penalty import Penalty
from regviz.model.problem import Problem
from regviz.model.settings import Penalization
from regviz.solvers.subset.search import ALWAYS_PROVEN, Subsets, best_subsets

_USUAL_LARGEST = 30
_SEARCH_SECONDS = 10.0
# A search of its own is made for every fold or resample, so it must be short.
_REPEATED_SEARCH_SECONDS = 1.0


class _SubsetSearcher(Searcher):
    start, proven_up_to = 3, ALWAYS_PROVEN

    def search(self, problem: Problem, penalization: Penalization, whole: bool) -> Search | None:
        if not problem.Z.size:
            return None
        asked = penalization.size
        alone = asked is not None and not whole
        size = min(max(0 if alone else _usual(problem), asked or 0), problem.Z.shape[1])
        return Search(
            (size, alone),
            "Searching the subsets",
            lambda: best_subsets(problem.Z, problem.y, size, _SEARCH_SECONDS, alone),
        )

    def key(self, found: Subsets | None) -> Hashable:
        return found and found.supports

    def is_proven(self, found: Subsets | None, value: float) -> bool:
        return found is None or bool(found.proven[min(int(value), len(found.proven) - 1)])


class BestSubset(Penalty, Geometric, Scripted):
    title, short = "Best subset", "Subset"
    idea = "The best least-squares fit that uses only so many terms."
    knob, selects, searcher = "size", True, _SubsetSearcher()
    slider = KnobDisplay("subset size", "The most terms that may be non-zero.")

    def solve(self, values: Floats) -> Floats:
        """With nothing `found`, it makes a short search of its own."""
        problem = self.problem
        sizes = np.minimum(values, problem.Z.shape[1]).astype(int)
        largest, alone = int(sizes.max()), len(sizes) == 1
        found = self.found or last(
            best_subsets(problem.Z, problem.y, largest, _REPEATED_SEARCH_SECONDS, alone)
        )
        supports = (found.supports[min(size, len(found.supports) - 1)] for size in sizes)
        return np.array([problem.refit(support) for support in supports])

    def pen(self, b: Floats) -> float:
        return float(np.count_nonzero(b))

    def df(self, values: Floats, b: Floats) -> Floats:
        """The number of terms. That understates it, since the data also chose them."""
        return np.asarray(np.count_nonzero(b, axis=1), float)

    def is_optimal(self, value: float, b: Floats) -> bool:
        return self.searcher.is_proven(self.found, value) and self.problem.is_refit(b)

    def extent(self) -> tuple[int, int]:
        return 0, _usual(self.problem)

    def objective(self, value: float) -> str:
        return f"RSS (‖β‖₀ ≤ {value:.0f})"

    def geometry(self, value: float, pair: Pair) -> Geometry:
        spare = int(min(value, 2))
        allowed = ("only the origin", "only the two axes", "the whole plane")[spare]
        story = (
            f". The limit on the number of non-zero coefficients allows {allowed}. The "
            "coefficients that are kept are not shrunk."
        )
        return Geometry(rf"‖β‖_{{0}} ≤ {spare}", story, axes_only=spare == 1)

    def python(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        return [
            to.listed("b, kept = np.zeros(Z.shape[1]), [", map(str, np.flatnonzero(b)), "]"),
            "b[kept] = np.linalg.lstsq(Z[:, kept], r, rcond=None)[0]",
        ]

    def r(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        fit = "lm.fit(Z[, kept, drop = FALSE], r, tol = 1e-13)"
        return [
            "b <- numeric(ncol(Z))",
            to.listed("kept <- c(", map(str, np.flatnonzero(b) + 1), ")"),
            f"if (length(kept)) b[kept] <- {fit}$coefficients",
        ]

    def script_caveat(self, value: float) -> str:
        is_proven = self.searcher.is_proven(self.found, value)
        return "This script does not search for the best subset. It refits the one that regviz " + (
            "proved best." if is_proven else "found, which is not proven best."
        )


def _usual(problem: Problem) -> int:
    return min(problem.Z.shape[1], _USUAL_LARGEST, problem.rows.rows - problem.intercept)
