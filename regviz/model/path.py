"""All the fits of one problem under one penalty, read off at any λ or subset size."""

import math

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.memo import Memo, lazy
from regviz.base.studies import last
from regviz.base.tasks import checkpoint
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.problem import Coefficients, Problem
from regviz.model.settings import LEAST_LAMBDA, Penalization
from regviz.solvers.decompositions import svd
from regviz.solvers.subset.search import Subsets, best_subsets

_GRID_POINTS = 101
_FURTHER_POINTS_PER_DECADE, _MOST_FURTHER_POINTS = 10, 200
_MOST_FURTHER_DECADES = 12
# As a share of the target's sum of squares.
_NO_NOISE = 1e-22
# For a problem on which λ changes nothing.
_USUAL_DECADES = (-4, 2)
_USUAL_LARGEST_SUBSET = 30
# A search of its own is made for every fold or resample, so it must be short.
_REPEATED_SEARCH_SECONDS = 1.0


class Path:
    """Best subset reads from `search`; without one it makes a short search of its own."""

    def __init__(self, problem: Problem, penalization: Penalization, search: Subsets | None = None):
        self.problem, self.penalization, self.search = problem, penalization, search
        self.penalty = PENALTIES[penalization.penalty]
        self.l1_share = self.penalty.l1_share(penalization.mix)
        self.refits = penalization.refit and "refit" in self.penalty.options
        self.memo = Memo(16)
        self._solve = (
            self.penalty.solver(problem, penalization.mix) if self.penalty.solver else None
        )
        self._by_support = Memo(256)

    def at(self, values: Floats) -> Coefficients:
        problem = self.problem
        plain = self.is_least_squares(values)
        if not plain.any():
            return problem.lift(self._finished(values))
        scaled = np.repeat(problem.unpenalized.scaled, len(values), axis=0)
        stable = np.repeat(problem.unpenalized.stable, len(values), axis=0)
        if not plain.all():
            rest = problem.lift(self._finished(values[~plain]))
            scaled[~plain], stable[~plain] = rest.scaled, rest.stable
        return Coefficients(scaled, stable)

    def is_least_squares(self, values: Floats) -> Mask:
        if self.penalty.knob is None or not self.problem.Z.size:
            return np.ones(len(values), bool)
        if self.penalty.knob == "size":
            return np.zeros(len(values), bool)
        return np.asarray(values == 0)

    def penalized(self, values: Floats) -> Floats:
        """The solver's own answers, on the columns of Z and before any refit."""
        if self._solve:
            return self._solve(values)
        problem = self.problem
        sizes = np.minimum(values, problem.Z.shape[1]).astype(int)
        search = self.search or last(
            best_subsets(problem.Z, problem.y, int(sizes.max()), _REPEATED_SEARCH_SECONDS)
        )
        supports = [search.supports[min(size, len(search.supports) - 1)] for size in sizes]
        return np.array([self._least_squares_on(support) for support in supports])

    def df(self, values: Floats, coefficients: Coefficients) -> Floats:
        """Effective degrees of freedom, not counting the intercept (Zou and others, 2007)."""
        problem = self.problem
        exempt = problem.exempt_rank
        plain = self.is_least_squares(values)
        active = coefficients.scaled[:, problem.penalized] != 0
        df = active.sum(axis=1).astype(float)
        if self._solve and self.l1_share < 1 and not self.refits:
            for i in np.flatnonzero(~plain):
                l2 = values[i] * (1 - self.l1_share)
                s = self._spectrum(active[i], l2) if self.l1_share else problem.ridge.s
                df[i] = np.sum(s**2 / (s**2 + l2))
        if plain.any():
            df[plain] = problem.least_squares.rank - exempt
        return np.asarray(df + exempt)

    def extent(self, value: float | None) -> tuple[int, int]:
        """Where the fit changes, widened to take in `value`: sizes, or λ as powers of ten."""
        if self.penalty.knob == "size":
            return 0, largest_subset(self.problem, value)
        low, high = self._reach
        if value:
            power = math.log10(value)
            return min(low, math.floor(power)), max(high, math.ceil(power))
        return low, high

    def grid(self, extent: tuple[int, int]) -> Floats:
        """The values to study, from the simplest fit to the most flexible."""
        low, high = extent
        if self.penalty.knob == "size":
            return np.arange(low, high + 1, dtype=float)
        # A wider extent adds points at the ends, so that a choice does not depend on the width.
        bottom, top = self._decades
        above, below = _beyond(top, max(high, top))[::-1], _beyond(bottom, min(low, bottom))
        return np.asarray(
            10.0 ** np.concatenate([above, np.linspace(top, bottom, _GRID_POINTS), below])
        )

    @lazy
    def _reach(self) -> tuple[int, int]:
        """The usual decades, and more while the penalty still costs more error than the noise.

        That happens when one effect is far larger than the others and the noise.
        """
        problem, (low, high) = self.problem, self._decades
        if not problem.spectrum.size:
            return low, high
        rows = problem.rows
        spare = rows.rows - problem.intercept - problem.least_squares.rank
        if spare < rows.rows / 4 or not self._solve:
            return low, high
        plain = problem.least_squares.solve(problem.target)
        least = float(problem.squared_error(rows, plain))

        def rss(power: int) -> float:
            assert self._solve is not None
            stable = problem.lift(self._solve(np.array([10.0**power]))).stable
            return float(problem.squared_error(rows, stable)[0])

        noisy = least > _NO_NOISE * float(problem.target @ problem.target)
        if noisy and rss(low) / rows.rows > 2 * least / spare:
            lower = range(low - 1, low - _MOST_FURTHER_DECADES, -1)
            low = next((k for k in lower if rss(k) - least < 0.01 * least / spare), lower[-1]) - 1
        return low, high

    @lazy
    def _decades(self) -> tuple[int, int]:
        problem, share = self.problem, self.l1_share
        lam_max = 2 * float(np.abs(problem.Z.T @ problem.y).max(initial=0.0))
        s = problem.spectrum
        if not (s.size and lam_max > LEAST_LAMBDA):
            return _USUAL_DECADES
        # Ridge acts between the extreme s²; the lasso from λmax down, further if ill-conditioned.
        ridge_low, ridge_high = 0.01 * s[-1] ** 2, 30 * s[0] ** 2
        lasso_low = lam_max * 1e-3 * s[-1] / s[0]
        if share == 0:
            low, high = ridge_low, ridge_high
        elif share == 1:
            low, high = lasso_low, lam_max
        else:
            low, high = min(lasso_low, ridge_low), lam_max / max(share, 1e-3)
        # Wide enough to show the whole change, but not so wide as to reach into rounding.
        fewest, most = 4, (11 if share == 1 else 15)
        top, bottom = math.ceil(math.log10(high)), math.floor(math.log10(low))
        return min(max(bottom, top - most), top - fewest), top

    def _finished(self, values: Floats) -> Floats:
        b = self.penalized(values)
        if not self.refits:
            return b
        return np.array([self._least_squares_on(tuple(np.flatnonzero(row).tolist())) for row in b])

    def _spectrum(self, active: Mask, l2: float) -> Floats:
        checkpoint()
        tiny = self.problem.is_tiny(l2)
        Z = self.problem.within_rank[0] if tiny else self.problem.Z
        return self._by_support((active.tobytes(), tiny), lambda: svd(Z[:, active]).s)

    def _least_squares_on(self, support: tuple[int, ...]) -> Floats:
        checkpoint()
        return self._by_support(support, lambda: self.problem.refit(support))


def _beyond(start: int, end: int) -> Floats:
    """Powers of ten after `start`, as far as `end`."""
    count = min(_FURTHER_POINTS_PER_DECADE * abs(end - start), _MOST_FURTHER_POINTS)
    return np.linspace(start, end, count + 1)[1:]


def largest_subset(problem: Problem, size: float | None) -> int:
    usual = min(_USUAL_LARGEST_SUBSET, problem.rows.rows - problem.intercept)
    return min(problem.Z.shape[1], max(usual, int(size or 0)))


def position_of(penalization: Penalization) -> Floats:
    """The place on the path, as the one-element array that paths take."""
    knob = PENALTIES[penalization.penalty].knob
    return np.array([getattr(penalization, knob) if knob else 0], dtype=float)
