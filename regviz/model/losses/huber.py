"""Huber's loss: r² within δ, and 2δ·|r| − δ² beyond it (Huber, 1964)."""

from dataclasses import dataclass, replace

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.likelihood.distributions import LossPicture
from regviz.model.likelihood.recipe import Recipe, Reweighting
from regviz.model.likelihood.wording import LossWords
from regviz.model.losses.families.robust import Robust, ScaleEstimate
from regviz.model.losses.families.sandwich import measure_slopes
from regviz.model.losses.fitting.newton import CONVERGED, LEAST_DAMPING
from regviz.model.losses.fitting.observations import Observations
from regviz.model.losses.fitting.reweighting import Attempt, ReweightedPath, Working
from regviz.model.losses.loss import Derivatives
from regviz.model.problem import Coefficients, Problem
from regviz.model.settings import Penalization
from regviz.solvers.robust_scale import find_fixed_point, median_scale

# A residual of this share of δ is at the edge, and a push that moves η by this share is not held.
_EDGE, _MOVED = 1 - 1e-6, 1e-5


class _HuberPath(ReweightedPath):
    """The loss is straight beyond δ, so many fits can be equally good. A start must not choose."""

    def solve(self, lam: float, start: Coefficients | None) -> Attempt:
        start = start if lam else self._fit_of_the_scale()
        attempt = super().solve(lam, start)
        if start and self._tolerance == CONVERGED and not self._is_unique(lam, attempt.fit):
            return super().solve(lam, None)
        return attempt

    def _fit_of_the_scale(self) -> Coefficients | None:
        """At the usual δ, the fit with no penalty was found with the scale.

        Terms that are dependent but for rounding would keep a trace of that start.
        """
        loss, problem = self.loss, self.problem
        assert isinstance(loss, Robust)
        is_measured = self._plain_newton and loss.scales.get(loss.key_of(problem))
        if is_measured and loss.setting == loss.usual_setting(problem):
            return loss.scale_of(problem).fit
        return None

    def _is_unique(self, lam: float, fit: Coefficients) -> bool:
        """Return whether the rows within δ and the penalty determine the fit.

        The other rows get a tiny weight and a random push. It moves only what nothing else holds.
        """
        rows, delta = self.rows, self.loss.setting
        is_beyond = np.abs(rows.y - rows.predict(self.problem, fit)[0]) > _EDGE * delta
        push = is_beyond * np.random.default_rng(0).uniform(-1, 1, rows.rows)
        working = Working(push, np.where(is_beyond, LEAST_DAMPING, 1.0) * rows.weights)
        # An L1 penalty is straight too, in the terms that it keeps.
        is_sparse = lam and self.penalty.l1_share
        solve = self._refitter(self._kept_terms(fit)) if is_sparse else self._solver(lam)
        return bool(np.abs(rows.predict(self.problem, self._step(solve, working))).max() <= _MOVED)


@dataclass(frozen=True, eq=False)
class Huber(Robust):
    title = "Huber"
    idea = "Squared error near the curve and absolute error beyond δ, so outliers pull less."
    loss = LossWords(total="Huber loss", mean="loss", mean_in_full="mean Huber loss")
    usual_scales, low_end, reach = 1.345, (0.01, "absolute"), 1.0
    path_type = _HuberPath
    recipe = Recipe(
        Reweighting(
            weight="setting / max(abs(observed - eta), setting)",
            root="(min(abs(r), setting) * (2 * abs(r) - min(abs(r), setting)))**0.5",
        )
    )

    @property
    def picture(self) -> LossPicture:
        return LossPicture(
            r"ρ(r) = u (2|r| − u) \quad u = \mathrm{min}(|r|, δ) \quad p(r) ∝ e^{−ρ(r)/s}",
            "Gaussian–Laplace",
            "This loss is the maximum likelihood for noise that is Gaussian within δ, and has "
            "Laplace tails beyond it. Far rows are then less surprising, so they pull less.",
        )

    def each(self, y: Floats, eta: Floats) -> Floats:
        distance = np.abs(y - eta)
        within = np.minimum(distance, self.setting)
        return np.asarray(within * (2 * distance - within))

    def derivatives(self, y: Floats, eta: Floats) -> Derivatives:
        r, delta = y - eta, self.setting
        weight = delta / np.maximum(np.abs(r), delta)
        return Derivatives(r * weight, np.floor(weight), weight)

    def pseudo_target(self, rows: Observations, eta: Floats) -> Floats:
        """Return Huber's pseudo-observations, which give every row the mean slope of ψ."""
        slope = measure_slopes(rows, eta)[0].sum() / rows.weights.sum()
        return np.asarray(eta + self.derivatives(rows.y, eta).score / slope)

    def estimate_scale(self, problem: Problem, counts: Floats, least: float) -> ScaleEstimate:
        rows, fit = problem.training, problem.unpenalized
        assert isinstance(rows, Observations)

        def measure(s: float) -> float:
            nonlocal fit
            tuned = replace(self, setting=self.usual_scales * s)
            fit = ReweightedPath(problem, Penalization(), tuned).solve(0.0, fit).fit
            return median_scale(rows.y - rows.predict(problem, fit)[0], counts)

        first = median_scale(rows.y - rows.predict(problem, fit)[0], counts)
        s = find_fixed_point(measure, first, least)
        return ScaleEstimate(s, fit)
