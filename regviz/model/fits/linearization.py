"""A fit under another loss, seen as weighted least squares on a working target, and its errors."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint
from regviz.base.words import format_number
from regviz.model.errors.covariance import Classical, Covariance, FTest, Sandwich, StudentT
from regviz.model.errors.jackknife import BySubject, SubjectT
from regviz.model.fits.fit import FittedModel
from regviz.model.grouped import GroupedFits
from regviz.model.likelihood.likelihood import Likelihood
from regviz.model.likelihood.weights import WorkingWeights
from regviz.model.losses.catalog import build_path
from regviz.model.losses.fitting.reweighting import ReweightedPath
from regviz.model.losses.loss import ErrorWords
from regviz.model.losses.squared import Gaussian
from regviz.model.path import Path
from regviz.model.problem import Coefficients
from regviz.model.reduced_design import ReducedDesign
from regviz.model.settings import Penalization
from regviz.model.smoother import FULL_LEVERAGE

_UNSEEN, _MOST_DENSE_TERMS = 1e-14, 500
# Each subject is left out by an exact refit up to so many subjects, and cells in all the refits.
_MOST_REFITS, _MOST_REFITTED_CELLS = 100, 2_000_000
_NO_GAIN = 1e-8
_RESAMPLES_PER_EFFECT = 8


@dataclass(frozen=True, eq=False)
class Linearization:
    """A loss estimates its errors from this. `solution` is the fit, on the `path` of `reduced`.

    Errors are in coordinates in which the terms of `working`, with its weights, are orthonormal.
    """

    reduced: ReducedDesign
    path: ReweightedPath
    solution: Coefficients
    working: ReducedDesign
    working_path: Path

    @lazy
    def eta(self) -> Floats:
        """The fit at each of `path.rows`."""
        return np.asarray(self.path.rows.predict(self.path.problem, self.solution)[0])

    def blocks(self) -> Iterator[tuple[Ints, Floats]]:
        """Yield a few positions in `path.rows` at a time, with the coordinates of those rows."""
        places, H = self.path.rows.places, self.working_path.plain_smoother
        cells = len(places) * (len(self.working.design.names) + 1)
        for part in np.array_split(np.arange(len(places)), min(cells // 2**18 + 1, len(places))):
            checkpoint()
            yield part, H.coordinates(self.working.terms(places[part]))

    def curvature(self) -> Floats:
        """Return the second derivative of half of J, in coordinates."""
        rows = self.path.rows
        each = self.path.loss.derivatives(rows.y, self.eta).curvature * rows.weights
        return np.asarray(sum((Q.T * each[part]) @ Q for part, Q in self.blocks()))

    @lazy
    def is_at_minimum(self) -> bool:
        """Whether J itself is least here. It is not where a separation has added to it."""
        rows = self.path.rows
        scores = self.path.loss.derivatives(rows.y, self.eta).score * rows.weights
        slope = np.sum([scores[part] @ Q for part, Q in self.blocks()], axis=0)
        return bool(slope @ slope < _NO_GAIN)

    def moves(self, changes: Floats) -> Floats:
        """Return the coordinates of rows of changes in the intercept and stable coefficients."""
        problem = self.working_path.problem
        level = changes[:, :1] + changes[:, 1:] @ problem.centre[:-1, None]
        along = changes[:, 1:] @ (problem.stable_terms.T @ problem.least_squares.U)
        return np.hstack([level[:, : int(problem.intercept)] * problem.rows.weight**0.5, along])

    def refit(self, weights: Floats) -> Floats:
        """Return the coordinates of the change when the rows of the table have these weights."""
        problem = self.reduced.pose(self.reduced.reweighted(weights), Penalization())
        other = build_path(problem, Penalization()).at(np.zeros(1)).finished()
        origin = 0 * problem.centre[:-1]
        level = problem.predict(origin[None], other)
        level -= self.path.problem.predict(origin[None], self.solution)
        return np.asarray(self.moves(np.hstack([level, other.stable - self.solution.stable]))[0])


class _Dispersed(Classical):
    """The inverse of the information, times φ."""

    @property
    def source(self) -> str:
        is_plain = math.isinf(self.distribution.df)
        return "normal quantiles" if is_plain else f"errors times √φ and {super().source}"

    def notes(self) -> Iterator[str]:
        if math.isfinite(self.distribution.df):
            yield (
                f"The rows vary more than the loss assumes (overdispersion): φ = "
                f"{format_number(self.variance)}. So standard errors are "
                f"{format_number(math.sqrt(self.variance))} times as large, and tests are t and F."
            )


class OwnErrors(Sandwich):
    """The errors that a loss estimates in its own way. Nothing is computed until one is read."""

    _words: ErrorWords
    _of: Linearization

    def __init__(self, distribution: StudentT, words: ErrorWords, of: Linearization) -> None:
        vars(self).update(distribution=distribution, label=words.label, _words=words, _of=of)

    @lazy
    def meat(self) -> Floats:
        return self._of.path.loss.estimate_spread(self._of)

    @lazy
    def unknown(self) -> Floats:
        """A row that fits itself under equal weights has no residual under any loss.

        The rows that the loss ignores are left out, so some directions may have no row at all.
        """
        of, weights = self._of, self._of.reduced.sample.weights
        places = of.path.rows.places
        robustness = of.path.loss.robustness(places, of.eta)
        used = np.ones(len(places), bool) if robustness is None else robustness > 0
        own = weights.dense(places) * used
        values, vectors = np.linalg.eigh(sum((Q.T * own[part]) @ Q for part, Q in of.blocks()))
        seen = values > _UNSEEN * values[-1]
        inverse = vectors[:, seen] / values[seen] @ vectors[:, seen].T
        alone = [vectors[:, ~seen].T]
        for part, Q in of.blocks():
            # These are the directions in which the fit follows the target of each row.
            follows = Q @ inverse
            leverage = weights.precision_of(places[part]) * np.einsum("ij,ij->i", follows, Q)
            alone.append(follows[(leverage >= FULL_LEVERAGE) & used[part]])
        rows = np.vstack(alone)
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))

    def test(self, directions: Floats, effects: Floats) -> FTest | None:
        """Too few subjects or resamples cannot estimate the covariance of many estimates."""
        # A sandwich has a square factor, and a bootstrap has a row for each resample.
        is_resampled = len(self.meat) != self.meat.shape[1]
        most = len(self.meat) / _RESAMPLES_PER_EFFECT if is_resampled else math.inf
        if len(effects) > min(self.distribution.df, most):
            return None
        return super().test(directions, effects)

    @property
    def source(self) -> str:
        return f"{self.label} errors and {super().source}"

    def notes(self) -> Iterator[str]:
        yield self._words.note


class _Refitted(BySubject):
    """The errors by subject, corrected from one step of least squares when they are first read."""

    _correct: Callable[[], Floats]

    def __init__(self, step: BySubject, correct: Callable[[], Floats]) -> None:
        vars(self).update(distribution=step.distribution, unknown=step.unknown)
        vars(self).update(own_variance=step.own_variance, leverage=step.leverage, _correct=correct)

    @lazy
    def meat(self) -> Floats:
        return self._correct()


def _leave_each_out(of: Linearization, step: BySubject) -> Floats:
    """Return the `meat` from exact refits if they are cheap and converge, or from a Newton step."""
    sample, terms = of.reduced.sample, len(of.reduced.design.names)
    count, rows = sample.subject_count, of.path.rows.places
    is_cheap = count <= _MOST_REFITS and count * len(rows) * (terms + 1) <= _MOST_REFITTED_CELLS
    if is_cheap and not len(step.unknown) and len(of.working.design.names) <= terms:
        assert sample.subjects is not None
        codes, weights = sample.subjects.codes, sample.weights.dense()
        moves = np.array([of.refit(weights * (codes != code)) for code in np.unique(codes[rows])])
        if not np.isnan(moves).any():
            return moves * math.sqrt((count - 1) / count)
    return np.asarray(step.meat @ of.path.loss.invert_curvature(of))


@dataclass(frozen=True, eq=False, kw_only=True)
class _WorkingLikelihood(Gaussian):
    """The noise of a working target is what the `true` likelihood says."""

    true: Likelihood

    def noise_variance(self, deviance: float, residual_df: float) -> float:
        return self.true.noise_variance(deviance, residual_df)


def _pseudo_target(fit: FittedModel) -> Floats | None:
    """Very many groups need errors that are found group by group, as those of least squares are."""
    path, is_large = fit.path, fit.reduced.layout and len(fit.design.names) > _MOST_DENSE_TERMS
    assert isinstance(path, ReweightedPath)
    if not (is_large and fit.is_unpenalized) or fit.fitted_parameters:
        return None
    return path.loss.pseudo_target(path.rows, path.rows.predict(fit.problem, fit.solution)[0])


class WorkingFit(FittedModel):
    """Least squares on a working `target` with working `weights`, for each of `path.rows`."""

    def __init__(self, fit: FittedModel, target: Floats, weights: Floats, lam: float) -> None:
        assert isinstance(fit.path, ReweightedPath)
        loss, places = fit.likelihood, fit.path.rows.places
        self._words, settings, pseudo = fit.path.loss.errors, fit.settings, _pseudo_target(fit)
        if pseudo is not None:
            target, weights = pseudo, fit.path.rows.weights
            self._words, settings = None, replace(settings, robust_errors=True)
        values, all_weights = np.zeros(fit.sample.table.rows), loss.weights.dense()
        values[places], all_weights[places] = target, weights
        response = replace(loss.response, values=values)
        working = _WorkingLikelihood(
            response, WorkingWeights(loss.weights, all_weights), loss.name, true=loss
        )
        reduced = fit.with_gradient() if fit.fitted_parameters else fit.reduced
        reduced = reduced.on(fit.sample.assuming(working))
        if not (fit.fitted_parameters or reduced.layout):
            reduced.train = fit.path.rows.reduce(target, weights)
        if fit.fitted_parameters:
            settings = replace(settings, penalization=Penalization())
        elif lam != fit.lam:
            settings = settings.changed(lam=lam)
        problem = reduced.problem(settings.penalization)
        if not (fit.is_unpenalized or fit.fitted_parameters):
            problem = fit.problem.reweighted(problem.rows)
        super().__init__(settings, reduced, Path(problem, settings.penalization.without_position))
        self.of = Linearization(fit.reduced, fit.path, fit.solution, reduced, self.path)

    @property
    def distribution(self) -> StudentT:
        """It is normal while the variance is the loss's own, and t once the rows estimate it."""
        stated = self.of.path.loss.dispersion
        if self._by_subject and (stated or self.residual_df > 0):
            return SubjectT(self.sample.subject_count - 1)
        is_known = self.noise_variance == stated and not self.settings.robust_errors
        return StudentT(math.inf if is_known else self.residual_df)

    @property
    def errors_by_group(self) -> GroupedFits | None:
        return None if self._words else super().errors_by_group

    def _estimate_covariance(self, rss: float) -> Covariance | None:
        if not self.is_unique_least_squares or self.distribution.df <= 0:
            return None
        if not (self.design.names or self.problem.intercept):
            return super()._estimate_covariance(rss)
        words, of = self._words, self.of
        if words and (words.allows_subjects or not self._by_subject):
            return self.reduced.memo(OwnErrors, lambda: OwnErrors(self.distribution, words, of))
        plain = super()._estimate_covariance(rss)
        if type(plain) is BySubject:
            return self.reduced.memo(
                _Refitted, lambda: _Refitted(plain, lambda: _leave_each_out(of, plain))
            )
        if isinstance(plain, Classical) and of.path.loss.dispersion is not None:
            return _Dispersed(plain.distribution, plain.variance)
        return plain
