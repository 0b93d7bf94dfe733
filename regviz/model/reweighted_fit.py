"""A fit under a loss other than squared error. Its errors come from its working problem."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.memo import lazy
from regviz.model.covariance import Covariance
from regviz.model.fit import FittedModel
from regviz.model.likelihood.likelihood import Likelihood
from regviz.model.likelihood.weights import WorkingWeights
from regviz.model.losses.catalog import build_path
from regviz.model.losses.observations import total_loss
from regviz.model.losses.reweighting import ReweightedPath
from regviz.model.losses.squared import Gaussian
from regviz.model.path import Path
from regviz.model.problem import Coefficients
from regviz.model.reduced_design import ReducedDesign
from regviz.model.settings import Penalization, Rule, Settings


@dataclass(frozen=True, eq=False, kw_only=True)
class _WorkingLikelihood(Gaussian):
    """The noise of a working target is what the `true` likelihood says."""

    true: Likelihood

    def noise_variance(self, deviance: float, residual_df: float) -> float:
        return self.true.noise_variance(deviance, residual_df)

    def noise_df(self, residual_df: float) -> float:
        return self.true.noise_df(residual_df)


class ReweightedFit(FittedModel):
    path: ReweightedPath

    @property
    def linearized(self) -> Self:
        """Return weighted least squares on the working target, which has the same optimum."""
        return self._working  # type: ignore[return-value]

    @lazy
    def _working(self) -> FittedModel:
        rows, table, loss = self.path.rows, self.sample.table, self.likelihood
        target, weights = np.zeros(table.rows), loss.weights.dense()
        target[rows.places], weights[rows.places] = self.path.working_at(self.solution)
        working = _WorkingLikelihood(
            replace(loss.response, values=target),
            WorkingWeights(loss.weights, weights),
            loss.name,
            true=loss,
        )
        reduced = self.with_gradient() if self.fitted_parameters else self.reduced
        reduced = reduced.on(self.sample.assuming(working))
        choice = Penalization() if self.fitted_parameters else self.settings.penalization
        problem = reduced.problem(choice)
        if not self.is_unpenalized:
            problem = self.problem.reweighted(problem.rows)
        path = Path(problem, choice.without_position)
        return FittedModel(replace(self.settings, penalization=choice), reduced, path)

    @property
    def noise_variance(self) -> float:
        return self.linearized.noise_variance

    @lazy
    def covariance(self) -> Covariance | None:
        return self.linearized.covariance

    def _std_errors(self, refined: bool) -> Floats | None:
        errors = self.linearized.std_errors_unrefined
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
        train, nothing = self.reduced.train, np.zeros((1, len(self.design.names)))
        constant = self.path.minimize(lambda _: Coefficients(nothing, nothing), 0.0, None).fit
        return float(total_loss(self.problem, train, constant)[0]) / train.weight

    @property
    def r_squared(self) -> float | None:
        """Return the share of the null model's loss that the terms remove."""
        return 1 - self.train_error / self.null_error if self.null_error else None

    @lazy
    def optimal(self) -> bool:
        return self.path.is_optimal(self.lam) and self.is_stationary

    @property
    def is_stationary(self) -> bool:
        if not self.fitted_parameters:
            return True
        working = self.linearized
        here = np.append(self.stable_coefficients, np.zeros(len(self.fitted_parameters)))
        error = float(working.problem.squared_error(working.problem.rows, here))
        return error - working.deviance_unrefined <= 1e-8 * error


def build_fit(
    settings: Settings, reduced: ReducedDesign, path: Path | None = None, rule: Rule | None = None
) -> FittedModel:
    """Return the fit of the kind that its loss needs. With no `path`, one is made for it."""
    choice = settings.penalization
    path = path or build_path(reduced.problem(choice), choice.without_position)
    kind = ReweightedFit if isinstance(path, ReweightedPath) else FittedModel
    return kind(settings, reduced, path, rule)
