"""All the fits of one problem under one penalty, read off at any λ or size."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.errors import NotApplicable
from regviz.base.memo import Memo, lazy
from regviz.model.grouped import GroupedFits, GroupedProblem
from regviz.model.penalties.catalog import PENALTIES, USE_RIDGE
from regviz.model.penalties.parts import Directions, LinearInTarget, Quadratic, RidgeForm, Vanishing
from regviz.model.problem import Coefficients, Problem, at_mean_level
from regviz.model.settings import LEAST_LAMBDA, Penalization
from regviz.model.smoother import GroupedSmoother, Smoother, smoother
from regviz.solvers.optimality import check_optimality

_GRID_POINTS = 101
_FURTHER_POINTS_PER_DECADE, _MOST_FURTHER_POINTS = 10, 200
_MOST_FURTHER_DECADES = 12
_FEWEST_HIDDEN_DECADES = 3
_PAST_THE_TOP = 0.15
# As a share of the target's sum of squares.
_NO_NOISE = 1e-22
# For a problem on which λ changes nothing.
_USUAL_DECADES = (-4, 2)


class Path:
    """A path adds what all penalties share: exempt terms, refits, least squares and the grid."""

    reads_rows = False
    """Whether each value is solved by reading the rows, so that a whole path is slow."""

    def __init__(self, problem: Problem, penalization: Penalization, found: Any = None) -> None:
        self.problem, self.penalization = problem, penalization
        self.penalty = PENALTIES[penalization.penalty](problem, penalization, found)
        self.refits = penalization.refit and "refit" in self.penalty.options
        self.memo = Memo(16)

    def at(self, values: Floats) -> Coefficients:
        solved, absent = self._solved(values), self.problem.absent_levels
        return replace(solved, stable=at_mean_level(solved.stable, absent)) if absent else solved

    def _solved(self, values: Floats) -> Coefficients:
        problem = self.problem
        plain = self.is_least_squares(values)
        if not plain.any():
            return self._penalized(values)
        scaled = np.repeat(problem.unpenalized.scaled, len(values), axis=0)
        stable = np.repeat(problem.unpenalized.stable, len(values), axis=0)
        if not plain.all():
            rest = self._penalized(values[~plain])
            scaled[~plain], stable[~plain] = rest.scaled, rest.stable
        return Coefficients(scaled, stable)

    def _penalized(self, values: Floats) -> Coefficients:
        if (fits := self.penalty.by_group) and values.all():
            return fits.at(values)
        return self.problem.lift(self._finished(values))

    @property
    def plain_fits(self) -> GroupedFits | None:
        """This is least squares group by group, where the problem has that form."""
        return self.problem.plain_fits if isinstance(self.problem, GroupedProblem) else None

    def is_least_squares(self, values: Floats) -> Mask:
        return self.is_unpenalized(values)

    def is_unpenalized(self, values: Floats) -> Mask:
        """Return where the penalty declares least squares, or has no term to act on."""
        if not self.problem.penalized.any():
            return np.ones(len(values), bool)
        return self.penalty.is_least_squares(values)

    def meets_conditions(self, value: float, fit: Coefficients) -> bool:
        """Check one fit, before any refit, by its optimality conditions."""
        problem, stable = self.problem, fit.stable[0]
        is_plain = bool(self.is_least_squares(np.array([value]))[0])
        fits = self.plain_fits if is_plain else self.penalty.by_group if value else None
        if fits := fits or (self.penalty.by_group if problem.design.pooled else None):
            return fits.is_optimal(value, stable)
        if is_plain:
            return check_optimality(problem.stable_terms, problem.target, stable, 0, 0).passed
        return self.penalty.is_optimal(value, fit.scaled[0, problem.penalized])

    @property
    def key(self) -> Hashable:
        """What the fits depend on, besides the problem and the settings."""
        return self.penalty.searcher.key(self.penalty.found)

    def is_proven(self, value: float) -> bool:
        return self.penalty.searcher.is_proven(self.penalty.found, value)

    @property
    def no_errors(self) -> str:
        """A sentence on why even the unpenalised fit has no standard errors, or “”."""
        return ""

    def separates(self, value: float) -> bool:
        """Whether the terms predict some outcomes perfectly, so that the loss has no minimum."""
        return False

    def notes(self, value: float) -> Iterator[str]:
        """Say what is unusual about the solution at this value."""
        yield from ()

    def look_ahead(self, lowest: float) -> None:
        """Do now what a later λ, down to this one, would have to wait for."""
        if self.penalty.knob == "lam" and not self.penalty.by_group:
            self.penalty.solve(np.array([lowest]))

    def df(self, values: Floats, coefficients: Coefficients) -> Floats:
        """Effective degrees of freedom, not counting the intercept."""
        problem, plain = self.problem, self.is_unpenalized(values)
        df, b = np.empty(len(values)), coefficients.scaled[~plain][:, problem.penalized]
        if plain.any():
            df[plain] = problem.rank
        if len(b) and (fits := self.penalty.by_group) and values[~plain].all():
            df[~plain] = fits.df(values[~plain])
        elif len(b):
            own = np.count_nonzero(b, axis=1) if self.refits else self.penalty.df(values[~plain], b)
            df[~plain] = own + problem.exempt_rank
        return df

    @lazy
    def directions(self) -> Directions | None:
        """Those of a fit that is linear in the target, or None."""
        if self.refits or not isinstance(self.penalty, LinearInTarget):
            return None
        return self.penalty.directions()

    @property
    def ridge_form(self) -> RidgeForm | None:
        return self.penalty.ridge_form() if isinstance(self.penalty, Quadratic) else None

    @lazy
    def smoother(self) -> Smoother | None:
        """The smoother that serves every λ, and holds when a row is left out, if there is one."""
        if not (self.penalty.penalizes and self.problem.penalized.any()):
            return self.plain_smoother
        if fits := self.penalty.by_group:
            return GroupedSmoother(fits, lambda: smoother(self.problem, self.directions))
        directions = self.directions if self.penalty.knob == "lam" else None
        return directions and smoother(self.problem, directions)

    @property
    def df_range(self) -> tuple[int, int] | None:
        """The degrees of freedom at an infinite λ and at 0, if one smoother serves all λ."""
        return self.smoother.df_range if self.smoother else None

    def lambda_at(self, df: float) -> float:
        """Return where a fit that has a `df_range` has these degrees of freedom."""
        assert self.smoother is not None
        return self.smoother.lambda_at(df)

    def smoother_at(self, value: float) -> Smoother | None:
        """Return the smoother of one fit, or None unless that is linear in the target."""
        if self.is_least_squares(np.array([value]))[0]:
            return self.plain_smoother
        if self.penalty.knob == "lam" or self.directions is None:
            return self.smoother
        kept = self.directions.coefficients[: int(value) if self.penalty.knob else None]
        return smoother(self.problem, Directions(kept, np.full(len(kept), np.inf)))

    @lazy
    def plain_smoother(self) -> Smoother:
        whole = partial(smoother, self.problem)
        return GroupedSmoother(self.plain_fits, whole) if self.plain_fits else whole()

    def extent(self, value: float | None) -> tuple[int, int]:
        """Where the fit changes, widened to take in `value`: sizes, or λ as powers of ten."""
        if self.penalty.knob is None and self.penalty.penalizes:
            raise NotApplicable(f"{self.penalty.title} has no λ or size to vary.", USE_RIDGE)
        if self.penalty.knob == "size":
            low, high = self.penalty.extent()
            return low, min(self.problem.Z.shape[1], max(high, int(value or 0)))
        return _including(self._reach, value)

    def shown_extent(self, value: float | None, whole: bool = False) -> tuple[int, int]:
        """Return the part of `extent` that sliders and plots show, unless asked for the `whole`."""
        if whole or self.penalty.knob != "lam":
            return self.extent(value)
        return _including(self._main_decades, value)

    def top_power(self, lam: float) -> float:
        """Return the power of ten just past which λ changes nothing, or that of `lam` if larger."""
        return max(self._top_power, math.log10(lam)) if lam else self._top_power

    @lazy
    def _top_power(self) -> float:
        if not (isinstance(self.penalty, Vanishing) and self._has_effect):
            return math.inf
        return round(math.log10(self.penalty.largest_lambda()) + _PAST_THE_TOP, 1)

    def grid(self, extent: tuple[int, int]) -> Floats:
        """The values to study, from the simplest fit to the most flexible."""
        return self.memo(extent, lambda: self._grid(extent))

    def _grid(self, extent: tuple[int, int]) -> Floats:
        low, high = extent
        if self.penalty.knob == "size":
            return np.arange(low, high + 1, dtype=float)
        # Another extent adds or drops points at the ends, so that no choice depends on the width.
        bottom, top = self._decades
        above, below = _beyond(top, max(high, top))[::-1], _beyond(bottom, min(low, bottom))
        powers = np.concatenate([above, np.linspace(top, bottom, _GRID_POINTS), below])
        return np.asarray(10.0 ** powers[powers >= low])

    @lazy
    def _main_decades(self) -> tuple[int, int]:
        """The largest values of λ, down to where the fit has begun to follow the noise.

        Fitting noise lowers the RSS by about σ² for each term. Smaller λ only does more of that.
        """
        problem, (bottom, top) = self.problem, self._reach
        low = top - self.penalty.slider.main_decades
        if low - bottom < _FEWEST_HIDDEN_DECADES:
            return bottom, top
        rank, rows = problem.rank, problem.rows.rows
        if (spare := rows - problem.intercept - rank) >= rows / 4:
            near_least = problem.least_rss * (1 + 2 * rank / spare)
            while low > bottom and self._rss(low + 1) > near_least:
                low -= 1
        return low, top

    def _rss(self, power: int) -> float:
        lam, fits = np.array([10.0**power]), self.penalty.by_group
        stable = fits.stable_at(lam) if fits else self.problem.lift(self.penalty.solve(lam)).stable
        return float(self.problem.squared_error(self.problem.rows, stable)[0])

    def _rss_bound(self, power: int) -> float:
        """The RSS is at most the objective at least squares. That spares a whole lasso path."""
        problem = self.problem
        if not self.penalty.l1_share or problem.is_rank_deficient:
            return math.inf
        b = problem.unpenalized.scaled[0, problem.penalized]
        return problem.least_rss + 10.0**power * self.penalty.pen(b)

    @lazy
    def _reach(self) -> tuple[int, int]:
        """The usual decades, and more while the penalty still costs more error than the noise.

        That happens when one effect is far larger than the others and the noise.
        """
        problem, (low, high) = self.problem, self._decades
        if not (fits.spectrum.size if (fits := self.penalty.by_group) else problem.has_spectrum):
            return low, high
        rows = problem.rows
        spare = rows.rows - problem.intercept - problem.rank
        if spare < rows.rows / 4:
            return low, high
        least, rss = problem.least_rss, self._rss
        noisy = least > _NO_NOISE * problem.total_squares
        too_much = 2 * least / spare * rows.rows
        if noisy and self._rss_bound(low) > too_much and rss(low) > too_much:
            lower = range(low - 1, low - _MOST_FURTHER_DECADES, -1)
            low = next((k for k in lower if rss(k) - least < 0.01 * least / spare), lower[-1]) - 1
        return low, high

    @property
    def _has_effect(self) -> bool:
        """Whether λ changes the fit at all."""
        if fits := self.penalty.by_group:
            return bool(fits.spectrum.size and self.problem.total_squares)
        return self.problem.has_spectrum and self.problem.steepest_slope > LEAST_LAMBDA

    @lazy
    def _decades(self) -> tuple[int, int]:
        return self.penalty.extent() if self._has_effect else _USUAL_DECADES

    def _finished(self, values: Floats) -> Floats:
        b = self.penalty.solve(values)
        if not self.refits:
            return b
        return np.array([self.problem.refit(tuple(np.flatnonzero(row).tolist())) for row in b])


def _including(decades: tuple[int, int], value: float | None) -> tuple[int, int]:
    if not value:
        return decades
    power = math.log10(value)
    return min(decades[0], math.floor(power)), max(decades[1], math.ceil(power))


def _beyond(start: int, end: int) -> Floats:
    """Powers of ten after `start`, as far as `end`."""
    count = min(_FURTHER_POINTS_PER_DECADE * abs(end - start), _MOST_FURTHER_POINTS)
    return np.linspace(start, end, count + 1)[1:]


def position_of(penalization: Penalization) -> Floats:
    """The place on the path, as the one-element array that paths take."""
    knob = PENALTIES[penalization.penalty].knob
    return np.array([getattr(penalization, knob) if knob else 0], dtype=float)
