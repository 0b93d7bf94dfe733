"""One fit with its covariance. Each number is computed when first asked for."""

from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.memo import lazy
from regviz.features.block import Form
from regviz.features.parameters.parametric import Gradient
from regviz.model.errors.covariance import (
    HC3,
    Classical,
    Covariance,
    KnownVariance,
    StudentT,
    estimate_hc3,
)
from regviz.model.errors.grouped_errors import estimate_grouped_by_subject, estimate_grouped_hc3
from regviz.model.errors.jackknife import BySubject, SubjectT, estimate_by_subject
from regviz.model.fits.estimate import PointEstimate
from regviz.model.grouped import GroupedFits
from regviz.model.likelihood.likelihood import ChiSquared


class FittedModel(PointEstimate):
    """The `settings` have a number for λ or the size, and `rule` says how it was chosen, if it was.

    Figures, exports and the window know the model only through this class. They leave `reduced`,
    `problem`, `path`, `solution` and `smoother` to `model` and `analysis`.
    """

    separation_note = ""
    """It names the terms that separate the rows, if the fit is therefore Firth's."""
    is_reweighted = False
    """Whether the loss is solved by reweighting, so that `linearized` has a working target."""

    @lazy
    def gaussian(self) -> "FittedModel | None":
        """Under another loss, return a squared-error fit that has about the same posterior."""
        return None

    @property
    def noise_variance(self) -> float:
        """The variance of a row of weight 1. It is NaN if the fit has used up every row."""
        return self.likelihood.noise_variance(self.deviance_unrefined, self.residual_df)

    def goodness_of_fit(self, refined: bool = False) -> ChiSquared | None:
        """Test the scatter against a known variance. Refining the last digits reads the rows."""
        rss = self.deviance if refined else self.deviance_unrefined
        return self.likelihood.goodness_of_fit(rss, self.residual_df)

    @property
    def distribution(self) -> StudentT:
        """The distribution of an estimate over its standard error."""
        df = self.likelihood.noise_df(self.residual_df)
        return (
            SubjectT(self.sample.subject_count - 1) if self._by_subject and df > 0 else StudentT(df)
        )

    @property
    def _by_subject(self) -> bool:
        """A subject with a whole curve of its own is described by its own rows alone."""
        data = self.sample.data
        is_apart = data.subject == data.by and self.features.curves == "separate"
        return self.sample.subjects is not None and not is_apart

    @lazy
    def covariance(self) -> Covariance | None:
        """Only full-rank least squares with rows to spare has one."""
        return self._estimate_covariance(self.deviance_unrefined)

    def _estimate_covariance(self, rss: float) -> Covariance | None:
        if not self.is_unique_least_squares or self.distribution.df <= 0:
            return None
        if not (self.settings.robust_errors or self._by_subject):
            plain = Classical if self.likelihood.dispersion is None else KnownVariance
            return plain(self.distribution, self.likelihood.noise_variance(rss, self.residual_df))
        if self.fitted_parameters:
            return self.linearized.covariance
        reduced, H, df = self.reduced, self.path.plain_smoother, self.distribution.df
        own = np.nan if self.sample.keeps_subjects_whole else self.noise_variance
        kind, fits = BySubject if self._by_subject else HC3, self.errors_by_group

        def estimate() -> Covariance:
            if fits and self._by_subject:
                return estimate_grouped_by_subject(
                    self.sample, fits, self.stable_with_intercept, own
                )
            if fits:
                return estimate_grouped_hc3(self.sample, fits, self.stable_with_intercept, df)
            if self._by_subject:
                return estimate_by_subject(reduced, H.coordinates, self.predict_terms, own)
            return estimate_hc3(reduced, H, self.predict_terms, df)

        return reduced.memo(kind, estimate)

    @property
    def errors_label(self) -> str:
        """The name of standard errors that do not follow from the likelihood alone, or “”."""
        return self.covariance.label if self.covariance else ""

    @lazy
    def std_errors(self) -> Floats | None:
        """Return the standard errors of `original`, or None if there is no covariance."""
        return self._std_errors(refined=True)

    @lazy
    def std_errors_unrefined(self) -> Floats | None:
        return self._std_errors(refined=False)

    def _std_errors(self, refined: bool) -> Floats | None:
        if self.covariance is None:
            return None
        if self.fitted_parameters:
            errors = self._linearized_errors(refined)
            return None if errors is None else errors[: -len(self.fitted_parameters)]
        fits = self.errors_by_group
        root = fits.root if fits else self.root[:, 1 - self.problem.intercept :]
        covariance = self._estimate_covariance(self.deviance) if refined else self.covariance
        assert covariance is not None
        with np.errstate(over="ignore", invalid="ignore"):
            rows: Any = self.design.convert_columns(root, Form.STABLE, Form.ORIGINAL)
            if fits and not isinstance(covariance, Classical):
                rows = fits.spread(rows, np.arange(len(rows)))
            errors = covariance.errors(rows)
        return np.where(np.append(False, self.left_out), np.nan, errors)

    def _linearized_errors(self, refined: bool) -> Floats | None:
        linear = self.linearized
        errors = linear.std_errors if refined else linear.std_errors_unrefined
        return None if errors is None else np.where(self.runaway_terms, np.nan, errors)

    @lazy
    def runaway_terms(self) -> Mask:
        """Mark the estimates of groups whose parameters ran so far that rounding hides a term.

        They are the intercept and the terms of `linearized`. Its errors take that term as known.
        """
        linear, groups, count = self.linearized, self.design.groups, len(self.design.names)
        marked = np.zeros(len(linear.design.names), bool)
        if groups and isinstance(gradient := linear.design.blocks[-1], Gradient):
            hidden = np.flatnonzero(linear.left_out[:count] & ~self.left_out)
            has_run = np.isin(groups.positions, hidden).any(axis=1)
            codes = set(np.array(groups.offsets.codes)[has_run].tolist())
            marked[:count] = np.isin(np.arange(count), groups.positions[has_run])
            marked[count:] = [code in codes for code in gradient.codes]
        return np.append(False, marked)

    @property
    def errors_by_group(self) -> GroupedFits | None:
        """Return `by_group` of the linearised fit, if the covariance can use its coordinates."""
        is_robust = self._by_subject or self.settings.robust_errors
        layout = self.linearized.reduced.layout
        return None if is_robust and layout and layout.gradient else self.linearized.by_group

    def combination_errors(self, rows: Floats) -> Floats:
        """Return the errors of rows · (intercept, stable coefficients of `linearized`).

        One that a small group cannot determine is NaN.
        """
        assert self.covariance is not None
        problem = self.linearized.problem
        with np.errstate(over="ignore", invalid="ignore"):
            coordinates: Any
            if (fits := self.errors_by_group) and isinstance(self.covariance, Classical):
                (coordinates,) = fits.coordinates(rows, np.zeros(1))
            elif fits:
                coordinates = fits.coordinates_of(rows)
            else:
                centred = rows[:, 1:] - rows[:, :1] * problem.centre[:-1]
                constant = rows[:, : int(problem.intercept)] / np.sqrt(problem.rows.weight)
                coordinates = np.hstack([constant, centred @ problem.least_squares.root])
            return np.where(self.is_determined(rows), self.covariance.errors(coordinates), np.nan)

    def is_determined(self, rows: Floats) -> Mask:
        """Return which of such combinations do not depend on a term that is `left_out`."""
        problem = self.linearized.problem
        if not self.linearized.left_out.any():
            return np.ones(len(rows), bool)
        return problem.is_determined(rows[:, 1:] - rows[:, :1] * problem.centre[:-1])

    @lazy
    def parameter_errors(self) -> dict[str, float | None]:
        """Return errors by name. A held parameter has None, and all do if one is undetermined."""
        errors = self._linearized_errors(refined=False) if self.fitted_parameters else None
        last = [] if errors is None else errors[-len(self.fitted_parameters) :].tolist()
        last = [None if np.isnan(error) else error for error in last]
        return dict.fromkeys(self.parameters) | dict(
            zip(self.fitted_parameters, last, strict=False)
        )
