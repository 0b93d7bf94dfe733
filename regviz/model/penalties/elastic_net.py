"""The elastic net: pen(b) = mix·Σ|b| + (1 − mix)·Σb²."""

import math
from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.memo import Memo
from regviz.base.tasks import checkpoint
from regviz.base.words import tex_number
from regviz.model.penalties.lasso import Lasso, by_glmnet, by_scikit_learn
from regviz.model.penalties.norms import NormPenalty, lambdas_across, with_ends
from regviz.model.penalties.parts import Directions, KnobDisplay, LinearInTarget, Pair, ScriptWriter
from regviz.model.penalties.penalty import decades
from regviz.model.penalties.ridge import Ridge
from regviz.model.problem import Problem
from regviz.model.settings import Penalization
from regviz.solvers.decompositions import harmless_cholesky, interruptibly, svd, triangular_inverse
from regviz.solvers.elastic_net.path import ElasticNetSolver, elastic_net_path
from regviz.solvers.optimality import check_optimality

# As a share of the least squared singular value. Its square is below rounding.
_NEAR_THE_LIMIT = 1e-8
# As a difference of logs.
_NEAR = 0.7
_MANY_TERMS = 64


class ElasticNet(NormPenalty, LinearInTarget):
    title, short = "Elastic net", "Elastic"
    idea = "A mix of ridge and lasso: sparse, yet keeps correlated terms together."
    options = ("mix", "refit")
    slider = KnobDisplay(main_decades=6)
    l1_share = Penalization().mix

    def __init__(self, problem: Problem, penalization: Penalization, found: Any = None) -> None:
        super().__init__(problem, penalization)
        self.l1_share = mix = penalization.mix
        self._ridge, self._lasso = Ridge(problem, penalization), Lasso(problem, penalization)
        # At either end of the mix, that penalty answers.
        self._pure = self._ridge if mix == 0 else self._lasso if mix == 1 else None
        self.selects = self.iterative = mix > 0
        self.quick = self._pure is not None
        self._known: tuple[Floats, Floats] | None = None
        self._idle: dict[int, ElasticNetSolver] = {}
        self._spectra = Memo(256)

    @classmethod
    def selects_terms(cls, penalization: Penalization) -> bool:
        return penalization.mix > 0

    def solve(self, values: Floats) -> Floats:
        if self._pure:
            return self._pure.solve(values)
        problem, mix = self.problem, self.l1_share
        # Finding the rank costs an SVD, and matters only when λ is small beside the terms.
        tiny = problem.is_tiny(values.min() * (1 - mix))
        if not (tiny and problem.is_rank_deficient and problem.spectrum.size):
            return self._warm_started(problem.Z, problem.y, values)
        Z, y = problem.within_rank
        b, weakest = self._warm_started(Z, y, values), problem.spectrum[-1]
        floor = _NEAR_THE_LIMIT * weakest * min(weakest, float(np.linalg.norm(y)))
        if (below := np.flatnonzero(values < floor)).size:
            # Here rounding hides which of the equally good fits has the least penalty. The path is
            # straight so near its limit, so it is continued from where that can still be seen.
            far, near = elastic_net_path(Z, y, mix, [2 * floor, floor])
            for i in below:
                continued = near + (near - far) * (1 - values[i] / floor)
                if check_optimality(Z, y, continued, *self.parts(values[i])).passed:
                    b[i] = continued
        return b

    def df(self, values: Floats, b: Floats) -> Floats:
        """That of ridge on the non-zero terms (Zou and Hastie, 2005)."""
        if self._pure:
            return self._pure.df(values, b)
        pairs = zip(b != 0, values * (1 - self.l1_share), strict=True)
        return np.array([self._ridge_df(active, l2) for active, l2 in pairs])

    def extent(self) -> tuple[int, int]:
        if self._pure:
            return self._pure.extent()
        low, high = self._lasso.range()
        low = min(low, Ridge.range_over(self.problem.extremes)[0])
        return decades(low, high / max(self.l1_share, 1e-3))

    def largest_lambda(self) -> float:
        if self._pure:
            return self._pure.largest_lambda()
        return self._lasso.largest_lambda() / self.l1_share

    def directions(self) -> Directions | None:
        return self._ridge.directions() if self._pure is self._ridge else None

    def path_of(self, pair: Pair, lam: float) -> Floats:
        if self._pure:
            return self._pure.path_of(pair, lam)
        lams = lambdas_across(pair, lam)
        return with_ends(pair, elastic_net_path(pair.columns, pair.target, self.l1_share, lams))

    def in_words(self, lam: float, pen: float) -> tuple[str, str]:
        if self._pure:
            return self._pure.in_words(lam, pen)
        l1, l2 = map(tex_number, self.parts(lam))
        return (
            rf"{l1} ‖β‖_{{1}} + {l2} ‖β‖_{{2}}^{{2}} = {tex_number(lam * pen)}",
            "the solution is the point of the shaded region with the smallest RSS. Its corners "
            "give exact zeros. Its curved sides give correlated terms similar coefficients.",
        )

    def python(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        if self._pure:
            return self._pure.python(value, b, to)
        return [
            "# RSS + lam * (mix * sum(abs(b)) + (1 - mix) * sum(b**2))",
            f"lam, mix = {value!r}, {self.l1_share!r}",
            "l1, l2 = lam * mix / (2 * len(r)), lam * (1 - mix) / len(r)",
            *by_scikit_learn("ElasticNet", "alpha=l1 + l2, l1_ratio=l1 / (l1 + l2)", to),
        ]

    def r(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        if self._pure:
            return self._pure.r(value, b, to)
        return [
            "# RSS + lambda * (mix * sum(abs(b)) + (1 - mix) * sum(b^2))",
            f"lambda <- {value!r}\nmix <- {self.l1_share!r}",
            "l1 <- lambda * mix / (2 * nrow(Z))",
            "# glmnet divides its ridge part by the spread of the target.",
            "l2 <- lambda * (1 - mix) / nrow(Z) * sqrt(mean(r^2))",
            *by_glmnet("alpha = l1 / (l1 + l2), lambda = l1 + l2", len(b), to),
        ]

    def _warm_started(self, Z: Floats, y: Floats, lams: Floats) -> Floats:
        """From the last answer if that is near, or else from the longest list solved."""
        # Taken out while it works, so that another thread makes its own.
        solver = self._idle.pop(id(Z), None) or ElasticNetSolver(Z, y, self.l1_share)
        known, start = self._known, None
        if known is not None and abs(math.log(solver.lam) - math.log(lams.max())) > _NEAR:
            start = known[1][np.abs(np.log(known[0]) - np.log(lams.max())).argmin()]
        b = solver.solve(lams, start)
        if known is None or len(lams) >= len(known[0]):
            self._known = lams, b
        self._idle[id(Z)] = solver
        return b

    def _ridge_df(self, active: Mask, l2: float) -> float:
        checkpoint()
        tiny = self.problem.is_tiny(l2)
        Z = self.problem.within_rank[0] if tiny else self.problem.Z
        if not tiny and np.count_nonzero(active) >= _MANY_TERMS:
            own = Z[:, active] if len(Z) >= np.count_nonzero(active) else Z[:, active].T
            gram = interruptibly(lambda: own.T @ own, own.size * own.shape[1])
            if (R := harmless_cholesky(gram + l2 * np.eye(len(gram)))) is not None:
                # The trace of (ZᵀZ + l2·I)⁻¹ZᵀZ, at a tenth of the cost of an SVD.
                inverse = triangular_inverse(R)
                return float(np.sum(interruptibly(lambda: gram @ inverse, R.size**1.5) * inverse))
        s = self._spectra((active.tobytes(), tiny), lambda: svd(Z[:, active]).s)
        return float(np.sum(s**2 / (s**2 + l2)))
