"""The fits that differ from one fit only in λ, the size or the power, for plots and sliders."""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from regviz.analysis.estimates.coefficients import in_original_units
from regviz.analysis.selection import curves, validation
from regviz.analysis.selection.power_profile import PowerProfile, power_profile
from regviz.analysis.workspace import Workspace
from regviz.base.arrays import Floats
from regviz.base.studies import Study
from regviz.base.tasks import checkpoint
from regviz.features.block import Form
from regviz.model.fits.fit import FittedModel
from regviz.model.path import Path

T = TypeVar("T")


class FitPath:
    """The path of a fit, or another path over the same rows and terms."""

    def __init__(self, fit: FittedModel, path: Path | None = None) -> None:
        self._fit, self._reduced, self._path = fit, fit.reduced, path or fit.path
        self.penalty, self.penalization = self._path.penalty, self._path.penalization
        self.lifetime: object = self._path
        self.holds_fit, self.is_slow = self._path is fit.path, self._path.reads_rows
        self.extent, self.shown_extent = self._path.extent, self._path.shown_extent
        self.top_power, self.grid = self._path.top_power, self._path.grid

    def changed(self, workspace: Workspace, **changes: Any) -> "FitPath":
        """Return the path with these changes to its penalization."""
        penalization = replace(self.penalization, **changes)
        return FitPath(self._fit, workspace.path(self._reduced, penalization))

    @property
    def penalized_count(self) -> int:
        return int(self._path.problem.penalized.sum())

    def coefficients(self, values: Floats, original: bool = False) -> Floats:
        """Return a row of coefficients for each value, as penalised or in original units.

        The row of a fit that has not converged is NaN.
        """
        scaled = self._path.at(values).finished().scaled
        return in_original_units(self._path.problem, scaled) if original else scaled

    def fitted_steps(self, coefficients: Floats) -> Floats:
        """Return how far the fitted values move from each row of coefficients to the next."""
        problem = self._path.problem
        if self._reduced.layout:
            columns = np.pad((coefficients / problem.scale).T, ((1, 0), (0, 0)))
            stable = problem.design.convert_columns(columns, Form.PENALIZED, Form.STABLE)[1:].T
            about = problem.rows if problem.intercept else None
            steps = np.diff(problem.rows.residuals(stable, about), axis=0)
        else:
            steps = np.diff(coefficients, axis=0) @ problem.scaled_terms.T
        return np.asarray(np.linalg.norm(steps, axis=1))

    @property
    def df_range(self) -> tuple[int, int] | None:
        """Return the degrees of freedom at an infinite λ and at 0, if one smoother serves all λ."""
        return self._path.df_range

    def errors(self, values: Floats, criteria: bool) -> curves.ErrorCurve:
        """Return the training and test errors, and AIC and BIC if `criteria` are wanted."""
        return curves.along_path(self._reduced, self._path, values, criteria)

    def study(self, values: Floats, read: Callable[[], T], what: Hashable) -> Study[T]:
        """Return a study that solves these values, and then calls `read`. `what` names that."""

        def run() -> Iterator[T]:
            for done in range(len(values) - 1):
                checkpoint(done / len(values))
                self._path.at(values[done : done + 2])
            yield read()

        problem = self._reduced.sample.data, self._reduced.features, self.penalization
        return Study((FitPath, *problem, values.tobytes(), what), "Following the path", run)

    def cv_study(self, values: Floats) -> Study[validation.Validation]:
        return curves.path_validation(self._reduced, self._path, values)

    @property
    def cv_method(self) -> str:
        return validation.method(self._reduced, self._path)

    @property
    def cv_obstacle(self) -> str | None:
        return validation.obstacle(self._reduced, self._path)


def penalty_has_effect(fit: FittedModel) -> bool:
    """Return whether some penalised term varies, so that a penalty could act on it."""
    problem = fit.problem
    return bool((problem.penalized & ~problem.constant if fit.reduced.layout else problem.Z).any())


def halving_lambda(fit: FittedModel, term: int) -> float | None:
    """Return a λ that moves the term about halfway to 0, if the penalty has one."""
    if (share := fit.penalty.l1_share) is None or not penalty_has_effect(fit):
        return None
    column = fit.problem.scaled_terms[:, term]
    squared = float(column @ column) / (1 - share) if share < 1 else math.inf
    absolute = fit.problem.steepest_slope / (2 * share) if share else math.inf
    return min(squared, absolute)


def power_study(fit: FittedModel) -> Study[PowerProfile]:
    """Return the study of the likelihood that the fit's terms reach at each power of the target."""
    return power_profile(fit.reduced)
