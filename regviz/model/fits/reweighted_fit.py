"""A fit under a loss other than squared error. Its errors come from its working problem."""

from typing import Self

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.memo import lazy
from regviz.model.errors.covariance import Covariance, StudentT
from regviz.model.fits.fit import FittedModel
from regviz.model.fits.linearization import WorkingFit
from regviz.model.grouped import GroupedFits
from regviz.model.losses.catalog import build_path
from regviz.model.losses.fitting.observations import total_loss
from regviz.model.losses.fitting.reweighting import ReweightedPath
from regviz.model.nonlinear.parameters import is_at_kink
from regviz.model.path import Path
from regviz.model.reduced_design import ReducedDesign
from regviz.model.settings import Rule, Settings


class ReweightedFit(FittedModel):
    path: ReweightedPath
    is_reweighted = True

    @property
    def linearized(self) -> Self:
        """Return weighted least squares on the working target, which has the same optimum."""
        return self._working  # type: ignore[return-value]

    @lazy
    def _working(self) -> WorkingFit:
        return WorkingFit(self, *(self.firth or self.path).working_at(self.solution), self.lam)

    @lazy
    def firth(self) -> ReweightedPath | None:
        return self.path.adjusted(self.lam)

    @property
    def separation_note(self) -> str:  # type: ignore[override]
        return self.firth.note if self.firth else ""

    @lazy
    def gaussian(self) -> FittedModel | None:
        loss, rows = self.path.loss, self.path.rows
        if loss.dispersion is not None or loss.has_gaussian_noise:
            return self._working
        eta = self._working.of.eta
        score, curvature, _ = loss.derivatives(rows.y, eta)
        if not (mean := float(np.average(curvature, weights=rows.weights))) > 0:
            return None
        # These are Huber's pseudo-observations, whose noise is that of a robust estimate.
        return WorkingFit(self, eta + score / mean, rows.weights, self.lam / mean)

    @property
    def distribution(self) -> StudentT:
        return self.linearized.distribution

    @property
    def errors_by_group(self) -> GroupedFits | None:
        return self.linearized.errors_by_group

    @property
    def noise_variance(self) -> float:
        return self.linearized.noise_variance

    @lazy
    def covariance(self) -> Covariance | None:
        has_errors = self.is_unpenalized and not self.path.no_errors
        return self.linearized.covariance if has_errors else None

    def _std_errors(self, refined: bool) -> Floats | None:
        errors = self.linearized.std_errors_unrefined if self.covariance else None
        return None if errors is None else errors[: 1 + len(self.design.names)]

    @property
    def root(self) -> Floats:
        return self.linearized.root

    @property
    def by_group(self) -> None:
        return None

    @property
    def before_refit(self) -> Floats:
        return np.asarray(self.path.optimum(self.lam).fit.scaled[0, self.problem.penalized])

    @lazy
    def null_error(self) -> float:
        if self.likelihood.has_gaussian_noise:
            rows = self.path.rows
            residuals = self.likelihood.residuals(rows.places, np.full(rows.rows, rows.y.max()))
            return float(np.cov(residuals, aweights=rows.weights, ddof=0))
        train, constant = self.reduced.train, self.path.constant
        return float(total_loss(self.problem, train, constant)[0]) / train.weight

    @property
    def r_squared(self) -> float | None:
        """Return the share of the null model's loss that the terms remove."""
        return 1 - self.train_error / self.null_error if self.null_error else None

    @property
    def is_exact(self) -> bool:
        return self.linearized.is_exact if self.likelihood.curve_transform else super().is_exact

    @lazy
    def optimal(self) -> bool:
        if self.likelihood.curve_transform and self.fitted_parameters:
            # Its weights span too many powers of ten for the check of a linear fit. The step that
            # `is_stationary` measures moves the coefficients too.
            return self.path.optimum(0.0).converged and self.is_stationary
        return self.path.is_optimal(self.lam) and self.is_stationary

    @property
    def is_stationary(self) -> bool:
        if not self.fitted_parameters:
            return True
        working = self.linearized
        here = np.append(self.stable_coefficients, np.zeros(len(self.fitted_parameters)))
        error = float(working.problem.squared_error(working.problem.rows, here))
        is_flat = error - working.deviance_unrefined <= 1e-8 * error or self.is_exact
        return is_flat or is_at_kink(self.reduced.on(working.sample))


def build_fit(
    settings: Settings, reduced: ReducedDesign, path: Path | None = None, rule: Rule | None = None
) -> FittedModel:
    """Return the fit of the kind that its loss needs. With no `path`, one is made for it."""
    choice = settings.penalization
    path = path or build_path(reduced.problem(choice), choice.without_position)
    kind = ReweightedFit if isinstance(path, ReweightedPath) else FittedModel
    return kind(settings, reduced, path, rule)
