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
# Wald's test of q estimates keeps its size while √q times the largest leverage is below this.
_WALD_LEVERAGE = 0.05
_MOST_HEAVY_ROWS = 2000


class FTest(NamedTuple):
    """With a known variance there are no residual degrees of freedom, and it is a χ² test."""

    f: float
    df: tuple[float, float | None]
    p: float
    terms: int
    """How many estimates are tested. With robust errors `df[0]` may be smaller."""

    @property
    def name(self) -> str:
        return "χ²" if self.df[1] is None else "F"

    @property
    def statistic(self) -> float:
        return self.f * self.df[0] if self.df[1] is None else self.f

    @property
    def degrees(self) -> str:
        return ", ".join(f"{df:.1f}".removesuffix(".0") for df in self.df if df is not None)

    @property
    def texts(self) -> tuple[str, str]:
        """The statistic and the p-value are each given as an equation."""
        p = "p < 0.0001" if self.p < 1e-4 else f"p = {format_number(self.p, 2)}"
        return f"{self.name}({self.degrees}) = {format_number(self.statistic)}", p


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
            return FTest(f, (count, None), float(chdtrc(count, f * count)), count)
        return FTest(f, (count, round(self.df)), float(fdtrc(count, round(self.df), f)), count)


def box_test(squares: float, trace: float, spread: float, noise: float, count: int) -> FTest:
    """Test effects by their sum of `squares` over the `trace` of their estimated covariance V.

    Both are taken as multiples of χ² (Box, 1954). `spread` is tr(V²)/tr(V)², and `noise` is half
    the variance of the trace over its square. V is never inverted, so it may be a rough estimate.
    """
    from scipy.special import fdtrc

    # The square of the trace is too large on average, by 2 degrees of freedom.
    f, df = squares / trace, (1 / spread, max(1 / noise - 2, 1.0))
    return FTest(f, df, float(fdtrc(*df, f)), count)


@dataclass(frozen=True, eq=False)
class Covariance(ABC):
    distribution: StudentT

    label: ClassVar[str] = ""
    """The name of errors that do not follow from the likelihood alone."""

    @abstractmethod
    def errors(self, combinations: Floats) -> Floats:
        """Return the standard error of the combination in each row."""

    @abstractmethod
    def test(self, directions: Floats, effects: Floats) -> FTest | None:
        """Test that the `effects` along orthonormal columns are all 0.

        Return None if their covariance is singular or unknown.
        """

    def _test_independent(self, standardized: Floats) -> FTest:
        count = len(standardized)
        return self.distribution.test_jointly(float(standardized @ standardized) / count, count)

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

    def test(self, directions: Floats, effects: Floats) -> FTest:
        return self._test_independent(effects / math.sqrt(self.variance))


class KnownVariance(Classical):
    @property
    def source(self) -> str:
        return "the stated σ and normal quantiles"


@dataclass(frozen=True, eq=False)
class Sandwich(Covariance):
    """The covariance is `meat`ᵀ·`meat`, which comes from the residuals.

    A row of leverage 1 has no residual from which to tell its noise; `unknown` has the
    coordinates of each, and what depends on one has the error NaN.
    """

    meat: Floats
    unknown: Floats

    def errors(self, combinations: Floats) -> Floats:
        along, errors = (self._norms(part, combinations) for part in (self.unknown, self.meat))
        return np.where(along > _DEPENDS * self._norms(None, combinations), np.nan, errors)

    def _norms(self, matrix: Floats | None, combinations: Floats) -> Floats:
        """Return the length of each combination, or of the matrix times it."""
        return column_norms(combinations.T if matrix is None else matrix @ combinations.T)

    def test(self, directions: Floats, effects: Floats) -> FTest | None:
        _, s, Vt = np.linalg.svd(self.meat @ directions, full_matrices=False)
        if np.isnan(self.errors(directions.T)).any() or len(s) < len(effects) or not s.all():
            return None
        return self._test_independent(Vt @ effects / s)


@dataclass(frozen=True, eq=False)
class HC3(Sandwich):
    """It allows each row its own noise (MacKinnon and White, 1985).

    Wald's test of several estimates needs many rows for each. With fewer it is Box's, on HC2.
    """

    hc2: Floats
    """The covariance in which a row of leverage h has the variance v = residual²/(1 − h)."""
    heavy: Floats
    """The rows of most leverage: their coordinates times √v·(count/(1 − h))^¼."""
    largest_leverage: float

    label = "HC3"

    @property
    def source(self) -> str:
        return f"{self.label} errors and {super().source}"

    def test(self, directions: Floats, effects: Floats) -> FTest | None:
        if self.allows_wald(count := len(effects)):
            return super().test(directions, effects)
        V = directions.T @ self.hc2 @ directions
        if np.isnan(self.errors(directions.T)).any() or not (trace := float(np.trace(V))) > 0:
            return None
        shares = np.square(self.heavy @ directions).sum(axis=1) / trace
        spread = float(np.square(V / trace).sum())
        return self._box(float(effects @ effects), trace, spread, shares, count)

    def allows_wald(self, count: int) -> bool:
        return bool(count == 1 or self.largest_leverage * count**0.5 < _WALD_LEVERAGE)

    def _box(
        self, squares: float, trace: float, spread: float, shares: Floats, count: int
    ) -> FTest:
        # The fourth power of Gaussian noise has the mean 3σ⁴.
        noise = max(float(shares @ shares) / 3, 1 / (self.distribution.df + 2))
        return box_test(squares, trace, spread, noise, count)

    def notes(self) -> Iterator[str]:
        yield (
            "Standard errors, tests and confidence intervals are HC3, which allows for uneven "
            "noise. A test of several terms at once may have fractional degrees of freedom."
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
    meat = unknown = heavy = np.zeros((0, size))
    hc2, leverages = np.zeros((size, size)), np.zeros(0)
    for role, rows, terms in reduced.blocks():
        if role == TEST:
            continue
        coordinates, precision = H.coordinates(terms), sample.weights.precision_of(rows)
        leverage = precision * np.square(coordinates).sum(axis=1)
        full = leverage >= FULL_LEVERAGE
        residuals = sample.target_at(rows) - predict(terms)
        counts = 1.0 if sample.weights.counts is None else sample.weights.counts[rows]
        inflation = np.where(full, 0.0, 1 / np.maximum(1 - leverage, 1 - FULL_LEVERAGE))
        scores = coordinates * (precision * residuals * np.sqrt(inflation))[:, None]
        meat = triangular_factor(np.vstack([meat, scores * np.sqrt(counts * inflation)[:, None]]))
        hc2 += (scores.T * counts) @ scores
        heavy = np.vstack([heavy, scores * ((counts * inflation) ** 0.25)[:, None]])
        leverages = np.append(leverages, leverage * ~full)
        kept = np.argpartition(-leverages, min(_MOST_HEAVY_ROWS, len(heavy) - 1))[:_MOST_HEAVY_ROWS]
        heavy, leverages = heavy[kept], leverages[kept]
        unknown = np.vstack([unknown, (coordinates * np.sqrt(precision * full)[:, None])[full]])
    return HC3(StudentT(df), meat, unknown, hc2, heavy, float(leverages.max()))
