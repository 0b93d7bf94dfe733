"""Expected test error as bias² + variance + noise, by refitting on fresh samples.

That holds for squared error, so a fit by any loss is measured so, on the scale of the response.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from regviz.analysis.resampling.refits import REPEATS, fresh_rows, generator_of, reduce_columns
from regviz.analysis.selection import curves
from regviz.base.arrays import Floats
from regviz.base.studies import Study
from regviz.base.tasks import checkpoint
from regviz.data.generators import noise_variance
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.catalog import build_path
from regviz.model.losses.fitting.observations import Observations
from regviz.model.reduced_design import ReducedDesign
from regviz.model.settings import Penalization

_TEST_ROWS = 2000
_SWEEP_REPEATS = 100
_REPEATS_PER_REPORT = 5
_MOST_SIZES_UNDER_A_LINK = 13


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Unbiased estimates, so bias² can come out below zero where the variance swamps it."""

    values: Floats
    bias: Floats
    variance: Floats
    noise: float
    repeats: int

    @property
    def total(self) -> Floats:
        return self.bias + self.variance + self.noise

    @property
    def measurable_bias(self) -> Floats:
        """NaN where it does not stand clear of the error of its own estimate."""
        return np.where(self.bias > 2 * self.variance / self.repeats, self.bias, np.nan)


class _Tally:
    """Running mean and spread of the fits' departures from the truth (Welford, 1962)."""

    def __init__(self, reduced: ReducedDesign, penalization: Penalization, values: Floats) -> None:
        checkpoint()
        sample = reduced.sample
        assert sample.truth is not None
        self._reduced, self._penalization, self._values = reduced, penalization, values
        # The repeats use the draws before this one.
        columns = fresh_rows(sample, _TEST_ROWS, REPEATS)
        self._truth = reduce_columns(
            reduced, columns | {sample.data.target: sample.truth.signal(columns)}
        )
        self._count = 0
        self._mean: Floats = np.zeros(1)
        self._spread: Floats = np.zeros(len(values))

    def add(self, columns: dict[str, Floats]) -> None:
        checkpoint()
        problem = self._reduced.pose(reduce_columns(self._reduced, columns), self._penalization)
        fits, truth = (
            build_path(problem, self._penalization).at(self._values).finished(),
            self._truth,
        )
        self._count += 1
        with np.errstate(over="ignore", invalid="ignore"):
            if isinstance(truth, Observations):
                departure = truth.y - truth.loss.to_response(truth.predict(problem, fits))
            else:
                departure = truth.residuals(
                    fits.stable, problem.rows if problem.intercept else None
                )
            departure = departure / np.sqrt(truth.weight)
            step = departure - self._mean
            self._mean = self._mean + step / self._count
            self._spread = self._spread + (step * (departure - self._mean)).sum(axis=1)

    def parts(self) -> tuple[Floats, Floats]:
        """Bias² and variance, or NaN for both where a fit has blown up past the largest float."""
        variance = self._spread / (self._count - 1)
        with np.errstate(over="ignore", invalid="ignore"):
            bias = np.square(self._mean).sum(axis=1) - variance / self._count
            known = np.isfinite(bias + 2 * variance)
        return np.where(known, bias, np.nan), np.where(known, variance, np.nan)


def along_penalty(
    fit: FittedModel, penalization: Penalization, values: Floats
) -> Study[Decomposition]:
    def run() -> Iterator[Decomposition]:
        return _repeat(fit, values, [_Tally(fit.reduced, penalization, values)], REPEATS)

    key = (Decomposition, _drawn_and_fitted(fit), fit.features, penalization, values.tobytes())
    return Study(key, "Fitting fresh samples", run)


def along_basis(fit: FittedModel) -> Study[Decomposition]:
    sample, features = fit.sample, fit.features
    sizes, penalization = curves.basis_sizes(sample, features), fit.path.penalization
    if fit.likelihood.link:
        # Larger bases separate the rows of many samples, and those fits are slow.
        sizes = sizes[:_MOST_SIZES_UNDER_A_LINK]

    def run() -> Iterator[Decomposition]:
        designs = (ReducedDesign(sample, curves.resized(features, size)) for size in sizes)
        tallies = [_Tally(reduced, penalization, fit.position) for reduced in designs]
        yield from _repeat(fit, np.array(sizes, float), tallies, _SWEEP_REPEATS)

    any_size = curves.resized(features, 0)
    key = (Decomposition, _drawn_and_fitted(fit), any_size, sizes, penalization, fit.position[0])
    return Study(key, "Fitting fresh samples", run)


def _drawn_and_fitted(fit: FittedModel) -> Hashable:
    data = fit.sample.data
    return data.source, data.loss, data.threshold, data.quantile


def _repeat(
    fit: FittedModel, values: Floats, tallies: list[_Tally], repeats: int
) -> Iterator[Decomposition]:
    generator = generator_of(fit.sample)
    assert generator is not None and fit.sample.truth is not None
    noise = noise_variance(generator, fit.sample.truth)
    for index in range(repeats):
        checkpoint(index / repeats)
        columns = fresh_rows(fit.sample, generator.n, index)
        for tally in tallies:
            tally.add(columns)
        if (index + 1) % _REPEATS_PER_REPORT == 0:
            bias, variance = np.hstack([tally.parts() for tally in tallies])
            yield Decomposition(values, bias, variance, noise, index + 1)
