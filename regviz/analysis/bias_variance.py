"""Expected test error as bias² + variance + noise, by refitting on fresh samples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regviz.analysis import curves
from regviz.analysis.fit import Fit
from regviz.analysis.model import Model
from regviz.analysis.path import Path
from regviz.analysis.resampling import REPEATS, fresh_rows, generator_of, reduce_columns
from regviz.analysis.settings import Penalization
from regviz.analysis.studies import Study
from regviz.arrays import Floats
from regviz.tasks import checkpoint

_TEST_ROWS = 2000
_SWEEP_REPEATS = 100
_REPEATS_PER_REPORT = 5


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

    def __init__(self, model: Model, family: Penalization, values: Floats) -> None:
        checkpoint()
        sample = model.sample
        assert sample.truth is not None
        self._model, self._family, self._values = model, family, values
        # The repeats use the draws before this one.
        columns = fresh_rows(sample, _TEST_ROWS, REPEATS)
        self._truth = reduce_columns(
            model, columns | {sample.data.target: sample.truth.signal(columns)}
        )
        self._count = 0
        self._mean: Floats = np.zeros(1)
        self._spread: Floats = np.zeros(len(values))

    def add(self, columns: dict[str, Floats]) -> None:
        checkpoint()
        problem = self._model.pose(reduce_columns(self._model, columns), self._family)
        stable = Path(problem, self._family).at(self._values).stable
        about = problem.rows if problem.intercept else None
        self._count += 1
        with np.errstate(over="ignore", invalid="ignore"):
            departure = self._truth.residuals(stable, about) / np.sqrt(self._truth.weight)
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


def along_penalty(fit: Fit, path: Path, values: Floats) -> Study[Decomposition]:
    def run() -> Iterator[Decomposition]:
        return _repeat(fit, values, [_Tally(fit.model, path.family, values)], REPEATS)

    key = (Decomposition, fit.sample.data.source, fit.model.features, path.family, values.tobytes())
    return Study(key, "Fitting fresh samples", run)


def along_basis(fit: Fit) -> Study[Decomposition]:
    sample, features = fit.sample, fit.model.features
    sizes, family = curves.basis_sizes(sample, features), fit.path.family

    def run() -> Iterator[Decomposition]:
        models = (Model(sample, curves.resized(features, size)) for size in sizes)
        tallies = [_Tally(model, family, fit.position) for model in models]
        yield from _repeat(fit, np.array(sizes, float), tallies, _SWEEP_REPEATS)

    any_size = curves.resized(features, 0)
    key = (Decomposition, sample.data.source, any_size, sizes, family, fit.position[0])
    return Study(key, "Fitting fresh samples", run)


def _repeat(
    fit: Fit, values: Floats, tallies: list[_Tally], repeats: int
) -> Iterator[Decomposition]:
    generator = generator_of(fit.sample)
    assert generator is not None
    for index in range(repeats):
        checkpoint(index / repeats)
        columns = fresh_rows(fit.sample, generator.n, index)
        for tally in tallies:
            tally.add(columns)
        if (index + 1) % _REPEATS_PER_REPORT == 0:
            bias, variance = np.hstack([tally.parts() for tally in tallies])
            yield Decomposition(values, bias, variance, generator.noise**2, index + 1)
