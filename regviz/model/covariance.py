"""The covariance of least-squares coefficients, and the distribution that its tests follow.

All work in coordinates where the design is orthonormal, with the constant first if there is one.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.words import counted, format_number
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import TEST
from regviz.model.smoother import FULL_LEVERAGE, Smoother
from regviz.solvers.decompositions import column_norms, triangular_factor

# A combination depends on a row when more than this share of its length lies along that row.
_DEPENDS = 1e-7


class FTest(NamedTuple):
    """With a known variance there are no residual degrees of freedom, and it is a χ² test."""

    f: float
    df: tuple[int, int | None]
    p: float

    @property
    def name(self) -> str:
        return "χ²" if self.df[1] is None else "F"

    @property
    def statistic(self) -> float:
        return self.f * self.df[0] if self.df[1] is None else self.f

    @property
    def degrees(self) -> str:
        return ", ".join(str(df) for df in self.df if df is not None)


class StudentT(NamedTuple):
    """The distribution of an estimate over its standard error. With infinite `df` it is normal."""

    df: float

    @property
    def letter(self) -> str:
        return "t" if math.isfinite(self.df) else "z"

    @property
    def joint_test(self) -> str:
        """The name of the test of several estimates at once."""
        return "F" if math.isfinite(self.df) else "χ²"

    def quantile(self, share: float) -> float:
        from scipy.special import ndtri, stdtrit

        return float(stdtrit(self.df, share) if math.isfinite(self.df) else ndtri(share))

    def two_sided_p(self, t: Floats) -> Floats:
        from scipy.special import ndtr, stdtr

        tail = stdtr(self.df, -np.abs(t)) if math.isfinite(self.df) else ndtr(-np.abs(t))
        return np.asarray(2 * tail, float)

    def test_jointly(self, f: float, count: int) -> FTest:
        """Test `count` independent estimates whose squared statistics have the mean `f`."""
        from scipy.special import chdtrc, fdtrc

        if not math.isfinite(self.df):
            return FTest(f, (count, None), float(chdtrc(count, f * count)))
        return FTest(f, (count, round(self.df)), float(fdtrc(count, round(self.df), f)))


@dataclass(frozen=True, eq=False)
class Covariance(ABC):
    distribution: StudentT

    label: ClassVar[str] = ""
    """The name of errors that do not follow from the likelihood alone."""

    @abstractmethod
    def errors(self, combinations: Floats) -> Floats:
        """Return the standard error of the combination in each row."""

    @abstractmethod
    def standardize(self, directions: Floats, effects: Floats) -> Floats | None:
        """Make the `effects` along orthonormal columns independent, with variance 1.

        Return None if their covariance is singular or unknown.
        """

    @property
    def heading(self) -> str:
        """The title of a column of standard errors."""
        return f"{self.label} error" if self.label else "std. error"

    @property
    def source(self) -> str:
        """Where the errors and their quantiles come from, as part of a sentence."""
        return f"t on {format_number(self.distribution.df, 7)} degrees of freedom"

    def notes(self) -> Iterator[str]:
        yield from ()


@dataclass(frozen=True, eq=False)
class Classical(Covariance):
    """σ² times the identity, where the residuals estimate σ²."""

    variance: float

    def errors(self, combinations: Floats) -> Floats:
        return np.asarray(column_norms(combinations.T) * np.sqrt(self.variance))

    def standardize(self, directions: Floats, effects: Floats) -> Floats:
        return effects / math.sqrt(self.variance)


class KnownVariance(Classical):
    @property
    def source(self) -> str:
        return "the stated σ and normal quantiles"


@dataclass(frozen=True, eq=False)
class HC3(Covariance):
    """It allows each row its own noise (MacKinnon and White, 1985).

    `meat`ᵀ·`meat` is the covariance. A row of leverage 1 has no residual from which to tell its
    noise; `unknown` has the coordinates of each, and what depends on one has the error NaN.
    """

    meat: Floats
    unknown: Floats

    label = "HC3"

    @property
    def source(self) -> str:
        return f"{self.label} errors and {super().source}"

    def errors(self, combinations: Floats) -> Floats:
        along = column_norms(self.unknown @ combinations.T)
        errors = column_norms(self.meat @ combinations.T)
        return np.where(along > _DEPENDS * column_norms(combinations.T), np.nan, errors)

    def standardize(self, directions: Floats, effects: Floats) -> Floats | None:
        _, s, Vt = np.linalg.svd(self.meat @ directions, full_matrices=False)
        if np.isnan(self.errors(directions.T)).any() or len(s) < len(effects) or not s.all():
            return None
        return np.asarray(Vt @ effects / s)

    def notes(self) -> Iterator[str]:
        yield (
            "Standard errors, tests and confidence intervals are HC3, which allows for uneven "
            "noise."
        )
        if alone := len(self.unknown):
            yield (
                f"The fit passes through {counted(alone, 'row')} whatever the target is there. "
                "A coefficient that depends on such a row has no HC3 error."
            )


def estimate_hc3(
    reduced: ReducedDesign, H: Smoother, predict: Callable[[Floats], Floats], df: float
) -> HC3:
    """Make one pass over the rows. A row with a count stands for that many equal observations."""
    sample, size = reduced.sample, H.root.shape[1] + H.problem.intercept
    meat = unknown = np.zeros((0, size))
    for role, rows, terms in reduced.blocks():
        if role == TEST:
            continue
        coordinates, precision = H.coordinates(terms), sample.weights.precision_of(rows)
        leverage = precision * np.square(coordinates).sum(axis=1)
        full = leverage >= FULL_LEVERAGE
        residuals = sample.target_at(rows) - predict(terms)
        scores = precision * residuals / np.where(full, np.inf, 1 - leverage)
        if sample.weights.counts is not None:
            scores *= np.sqrt(sample.weights.counts[rows])
        meat = triangular_factor(np.vstack([meat, coordinates * scores[:, None]]))
        unknown = np.vstack([unknown, (coordinates * np.sqrt(precision * full)[:, None])[full]])
    return HC3(StudentT(df), meat, unknown)
