"""Tukey's bisquare: δ²/3·(1 − (1 − r²/δ²)³) within δ, and δ²/3 beyond it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_BISQUARE_TERMS, require_memory
from regviz.base.memo import lazy
from regviz.base.notes import Remedy
from regviz.data.sampling import stream
from regviz.model import streams
from regviz.model.likelihood.distributions import LossPicture
from regviz.model.likelihood.recipe import Recipe, Reweighting
from regviz.model.likelihood.wording import LossWords
from regviz.model.losses.families.robust import Robust, ScaleEstimate
from regviz.model.losses.fitting.observations import Observations
from regviz.model.losses.fitting.reweighting import Attempt, ReweightedPath
from regviz.model.losses.huber import Huber
from regviz.model.losses.loss import Derivatives
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.penalties.parts import Quadratic
from regviz.model.problem import Coefficients, Problem
from regviz.model.settings import Settings
from regviz.solvers.robust_scale import weighted_median
from regviz.solvers.s_estimate import BREAKDOWN_SCALES, Rows, s_estimate

# A row at δ keeps this working weight, which holds a term that has only ignored rows in place.
# It falls as 1/r² beyond, so that a row with a huge input gains no leverage from it.
_LEAST_WEIGHT, _FARTHEST = 1e-8, 1e-50
_WORKING_COPIES = 4
_USE_HUBER = Remedy("Use the Huber loss", {"loss": "huber"})


class _BisquarePath(ReweightedPath):
    """The loss has many optima, so every λ starts from the S estimate and never from another λ."""

    def solve(self, lam: float, start: Coefficients | None) -> Attempt:
        loss = self.loss
        assert isinstance(loss, Robust)
        if not (scale := loss.scale_of(self.problem)).is_too_few:
            return super().solve(lam, scale.fit)
        return super().solve(lam, self._convex.optimum(lam).fit)

    @lazy
    def _convex(self) -> ReweightedPath:
        """Huber's fits are the starts where the rows are too few for an S estimate."""
        loss, ratio = self.loss, Huber.usual_scales / Bisquare.usual_scales
        huber = Huber(loss.response, loss.weights, loss.name, setting=ratio * loss.setting)
        return ReweightedPath(self.problem, self.penalization, huber)


@dataclass(frozen=True, eq=False)
class Bisquare(Robust):
    title = "Bisquare"
    idea = "Squared error near the curve. A row beyond δ does not pull at all."
    loss = LossWords(total="bisquare loss", mean="loss", mean_in_full="mean bisquare loss")
    usual_scales, low_end, reach = 4.685, (BREAKDOWN_SCALES, "strict"), 10.0
    path_type, is_convex, most_terms = _BisquarePath, False, MAX_BISQUARE_TERMS
    recipe = Recipe(
        Reweighting(
            weight="max(1 - ((observed - eta) / setting)**2, 1e-7)**2",
            root="setting * ((1 - max(1 - (r / setting)**2, 0)**3) / 3)**0.5",
        )
    )

    @classmethod
    def check(cls, settings: Settings) -> None:
        super().check(settings)
        penalty = PENALTIES.get(settings.penalization.penalty)
        if penalty and penalty.penalizes and not issubclass(penalty, Quadratic):
            raise RegvizError(
                f"The bisquare loss takes no penalty or a quadratic one, such as ridge. "
                f"“{penalty.title}” goes with the Huber loss.",
                _USE_HUBER,
            )

    def notes(self) -> Iterator[str]:
        yield from super().notes()
        yield (
            "The bisquare fit is a local optimum. It starts from the fit that suits a half of the "
            "rows best (an S estimate), or from Huber's if the rows are too few for that."
        )

    def start(self, y: Floats, weights: Floats) -> Floats:
        return np.full_like(y, weighted_median(y, weights))

    @property
    def picture(self) -> LossPicture:
        return LossPicture(
            r"ρ(r) = \frac{δ^{2}}{3} (1 − (1 − u^{2})^{3}) \quad u = \mathrm{min}(|r|/δ, 1)",
            "",
            "This loss is constant beyond δ, so a far row does not pull at all. It is not a "
            "maximum likelihood: its density would not fall to 0, so its area could not be 1.",
        )

    def _share(self, r: Floats) -> Floats:
        return np.asarray(np.square(np.minimum(np.abs(r), self.setting) / self.setting))

    def each(self, y: Floats, eta: Floats) -> Floats:
        u = self._share(y - eta)
        return np.asarray(self.setting**2 * u * (1 - u + u * u / 3))

    def derivatives(self, y: Floats, eta: Floats) -> Derivatives:
        u = self._share(r := y - eta)
        weight, curvature = np.square(1 - u), np.maximum((1 - u) * (1 - 5 * u), 0.0)
        nearness = np.maximum(self.setting / np.maximum(np.abs(r), self.setting), _FARTHEST)
        return Derivatives(r * weight, curvature, np.maximum(weight, _LEAST_WEIGHT * nearness**2))

    def concavity(self, y: Floats, eta: Floats) -> Floats:
        u = self._share(y - eta)
        return np.asarray(np.maximum((1 - u) * (5 * u - 1), 0.0))

    def robustness(self, rows: Ints, fitted: Floats) -> Floats:
        return np.asarray(np.square(1 - self._share(self.residuals(rows, fitted))))

    def estimate_scale(self, problem: Problem, counts: Floats, least: float) -> ScaleEstimate:
        rows = problem.training
        assert isinstance(rows, Observations)
        terms, root = len(problem.scale), problem.least_squares.root
        require_memory(
            8.0 * _WORKING_COPIES * rows.rows * terms,
            f"The bisquare loss on {rows.rows:,} rows",
            "Use the Huber loss, or fewer rows or terms.",
        )
        constant, offset = problem.rows.weight**-0.5, rows.mean[:-1] - problem.centre[:-1]
        X = np.full((rows.rows, root.shape[1] + problem.intercept), constant)
        for part, centred in rows.blocks():
            X[part, : root.shape[1]] = centred @ root + offset @ root
        middle = weighted_median(rows.y, counts) * problem.intercept
        b, s = s_estimate(Rows(X, rows.y - middle, counts, least), stream(streams.SUBSETS_OF_ROWS))
        shift = middle + constant * b[root.shape[1] :].sum() - problem.centre[-1]
        return ScaleEstimate(s, problem.from_stable(root @ b[: root.shape[1]], shift))
