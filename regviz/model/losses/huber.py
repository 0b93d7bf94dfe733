"""Huber's loss: r² within δ, and 2δ·|r| − δ² beyond it (Huber, 1964)."""

from dataclasses import dataclass, replace

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.likelihood.distributions import LossPicture
from regviz.model.likelihood.recipe import Recipe, Reweighting
from regviz.model.likelihood.wording import LossWords
from regviz.model.losses.families.robust import Robust, ScaleEstimate
from regviz.model.losses.families.sandwich import measure_slopes
from regviz.model.losses.fitting.newton import CONVERGED
from regviz.model.losses.fitting.observations import Observations
from regviz.model.losses.fitting.reweighting import Attempt, ReweightedPath
from regviz.model.losses.loss import Derivatives
from regviz.model.problem import Coefficients, Problem
from regviz.model.settings import Penalization
from regviz.solvers.robust_scale import find_fixed_point, median_scale

_FEW_WITHIN, _FEW_ROWS = 0.2, 2000


class _HuberPath(ReweightedPath):
    """At the usual δ, the fit with no penalty was found with the scale."""

    def solve(self, lam: float, start: Coefficients | None) -> Attempt:
        loss, problem = self.loss, self.problem
        assert isinstance(loss, Robust)
        if start is not None:
            attempt = super().solve(lam, start)
            if self._tolerance != CONVERGED or not self._may_be_flat(attempt.fit):
                return attempt
            # Of many equal optima, the one that is shown must not depend on the λ before.
            start = None
        is_measured = not lam and loss.scales.get(loss.key_of(problem))
        # A start saves little on few rows, where a step or a level may have many equal optima.
        if is_measured and self.rows.rows > _FEW_ROWS:
            is_usual = loss.setting == loss.usual_setting(problem)
            start = loss.scale_of(problem).fit if is_usual else None
        return super().solve(lam, start)

    def _may_be_flat(self, fit: Coefficients) -> bool:
        """Return whether nearly all the rows are beyond δ, where the loss is straight."""
        residuals = self.rows.y - self.rows.predict(self.problem, fit)[0]
        within = np.count_nonzero(np.abs(residuals) < self.loss.setting)
        return bool(within < _FEW_WITHIN * len(residuals))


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
