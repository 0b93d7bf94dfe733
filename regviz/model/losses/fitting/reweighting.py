"""Any smooth loss under any penalty, by weighted least squares again and again.

Near a fit, the loss is that of least squares on a working target with working weights. The penalty
solves that problem exactly, which is a proximal Newton step (Lee, Sun and Saunders, 2014).
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.errors import RegvizError
from regviz.base.memo import Memo, lazy
from regviz.base.tasks import checkpoint
from regviz.model.losses.fitting.newton import (
    CONVERGED,
    LEAST_DAMPING,
    ROUNDING,
    Newton,
    no_coordinates,
    penalized_coordinates,
    plain_coordinates,
)
from regviz.model.losses.fitting.observations import Observations
from regviz.model.losses.loss import Loss
from regviz.model.path import Path
from regviz.model.problem import Coefficients, Problem
from regviz.model.settings import Penalization
from regviz.solvers.rounding import EPSILON

_MOST_STEPS, _MOST_HALVINGS, _MOST_STALLS = 200, 40, 3
_NEARLY_INFINITE = 1e200
_MOST_KEPT = 512
_EIGHT_DIGITS, _LAST_DAMPING = 1e-16, 1e-4


class Working(NamedTuple):
    """Least squares on this target with these weights has the same slope as the loss."""

    target: Floats
    weights: Floats


class Attempt(NamedTuple):
    """Where a search for the optimum ended."""

    fit: Coefficients
    converged: bool


class ReweightedPath(Path):
    """Its `penalty` gives words and pen(β). Each working problem has its own, to solve with."""

    reads_rows = True

    def __init__(
        self, problem: Problem, penalization: Penalization, loss: Loss | None = None
    ) -> None:
        super().__init__(problem, penalization)
        assert isinstance(problem.training, Observations)
        self.rows, self.loss = problem.training, loss or problem.training.loss
        self._before_refit = replace(penalization, refit=False)
        self._optima: dict[float, Attempt] = {}
        self._tolerance = CONVERGED
        self._refitted = Memo(_MOST_KEPT)

    def _solved(self, values: Floats) -> Coefficients:
        # Each starts from a neighbour, so they are solved from the simplest on.
        path = self._for_curves if len(values) > 1 else self
        fits = {value: path._marked(value) for value in sorted(values.tolist(), reverse=True)}
        return Coefficients.stacked([fits[value] for value in values.tolist()])

    def _marked(self, lam: float) -> Coefficients:
        """A refit has converged only if the fit that chose its terms has."""
        fit, converged = self._final(lam)
        if converged and self.refits:
            converged = self.optimum(lam).converged
        return fit if converged else replace(fit, converged=False)

    @lazy
    def _for_curves(self) -> "ReweightedPath":
        """The fits of a curve over λ have eight digits, and those that are shown have all."""
        path = type(self)(self.problem, self.penalization, self.loss)
        path._tolerance = _EIGHT_DIGITS
        return path

    def optimum(self, lam: float) -> Attempt:
        """Return the optimum at this λ, before any refit."""
        lam = lam if self.problem.penalized.any() else 0.0
        if (known := self._optima.get(lam)) is None:
            if len(self._optima) >= _MOST_KEPT:
                self._optima = {}
            known = self._optima[lam] = self.solve(lam, self._nearest(lam))
        return known

    def solve(self, lam: float, start: Coefficients | None) -> Attempt:
        value = np.array([lam])
        newton = self._plain_newton if self.is_unpenalized(value)[0] else lam and self._newton
        if newton and (fit := newton.solve(lam, start, self._tolerance)):
            return Attempt(fit, True)
        return self.minimize(self._solver(lam), lam, start)

    def _solver(self, lam: float) -> Callable[[Problem], Coefficients]:
        return lambda posed: Path(posed, self._before_refit)._solved(np.array([lam]))

    @lazy
    def _plain_newton(self) -> Newton | None:
        coordinates = None if self.rows.source.layout else plain_coordinates(self.problem)
        return coordinates and Newton(self.problem, self.loss, coordinates)

    @lazy
    def _newton(self) -> Newton | None:
        coordinates = None if self.rows.source.layout else penalized_coordinates(self._squared)
        return coordinates and Newton(self.problem, self.loss, coordinates)

    @lazy
    def _squared(self) -> Path:
        return Path(self.problem, self._before_refit)

    def _nearest(self, lam: float) -> Coefficients | None:
        known = self._optima.copy()
        known.pop(0.0, None)
        if not (lam and known):
            return None
        others = np.fromiter(known, float)
        return known[others[np.abs(np.log(others) - math.log(lam)).argmin()]].fit

    @lazy
    def constant(self) -> Coefficients:
        """The best fit that has no terms."""
        fit = Newton(self.problem, self.loss, no_coordinates(self.problem)).solve(0.0, None)
        nothing = np.zeros((1, len(self.problem.scale)))
        return fit or self.minimize(lambda _: Coefficients(nothing, nothing), 0.0, None).fit

    def _final(self, lam: float) -> Attempt:
        optimum = self.optimum(lam)
        if not (self.refits and lam):
            return optimum
        support = self._kept_terms(optimum.fit)
        return self._refitted(support, lambda: self.minimize(self._refitter(support), 0.0, None))

    def _kept_terms(self, fit: Coefficients) -> tuple[int, ...]:
        return tuple(np.flatnonzero(fit.scaled[0, self.problem.penalized]).tolist())

    @staticmethod
    def _refitter(support: tuple[int, ...]) -> Callable[[Problem], Coefficients]:
        return lambda posed: posed.lift(posed.refit(support)[None])

    def minimize(
        self, solve: Callable[[Problem], Coefficients], lam: float, start: Coefficients | None
    ) -> Attempt:
        """Take steps until they vanish. `solve` answers one working problem.

        Where the curvature is below the safe weight, it is trusted more after each whole step.
        """
        rows, damping, last, stalls = self.rows, 1.0, math.inf, 0
        fit = start or self._step(solve, self.working(self.loss.start(rows.y, rows.weights)))
        eta, objective = self._evaluate(fit, lam)
        for _ in range(_MOST_STEPS):
            checkpoint()
            working = self.working(eta, damping)
            goal, share = self._step(solve, working), 1.0
            trial, (moved, reached) = goal, self._evaluate(goal, lam)
            size = float(working.weights @ np.square(moved - eta)) / (objective or 1.0)
            # Where η is huge, its own rounding moves the objective by this share.
            pulls = float(working.weights @ np.abs(working.target - eta)) / (objective or 1.0)
            rounding = ROUNDING + 8 * EPSILON * pulls * float(np.abs(eta).max())
            while not reached <= objective * (1 + rounding) and size > rounding:
                if (share := share / 2) < 0.5**_MOST_HALVINGS:
                    return Attempt(fit, False)
                moved, reached = self._evaluate(trial := fit.towards(goal, share), lam)
            fit, eta, objective = trial, moved, reached
            # The next step would be smaller by the same ratio, unless rounding has stopped that.
            ratio = min(size / last, 1.0) if last < math.inf else 1.0
            stalls += last <= size <= ROUNDING + rounding**2
            if size * ratio <= self._tolerance or stalls == _MOST_STALLS:
                return Attempt(fit, True)
            # A tiny weight makes a huge working target, whose rounding would spoil the last steps.
            least = _LAST_DAMPING if size <= ROUNDING else LEAST_DAMPING
            last, damping = size, min(max(damping / 10 / share**4, least), 1.0)
        return Attempt(fit, False)

    def _evaluate(self, fit: Coefficients, lam: float) -> tuple[Floats, float]:
        """Return η and the objective."""
        rows = self.rows
        eta = rows.predict(self.problem, fit)[0]
        cost = lam * self.penalty.pen(fit.scaled[0, self.problem.penalized]) if lam else 0.0
        with np.errstate(over="ignore", invalid="ignore"):
            return eta, float(self.loss.each(rows.y, eta) @ rows.weights) + cost

    def working(self, eta: Floats, damping: float = 1.0) -> Working:
        """With no `damping` the weights are Newton's, and with full damping the safe ones."""
        score, curvature, safe = self.loss.derivatives(self.rows.y, eta)
        weights = curvature + damping * (safe - curvature)
        return Working(eta + score / weights, weights * self.rows.weights)

    def working_at(self, fit: Coefficients, damping: float = 1.0) -> Working:
        return self.working(self.rows.predict(self.problem, fit)[0], damping)

    def pose(self, working: Working) -> Problem:
        return self.problem.reweighted(self.rows.reduce(*working))

    def _step(self, solve: Callable[[Problem], Coefficients], working: Working) -> Coefficients:
        posed, centre = self.pose(working), self.problem.centre
        fit = solve(posed)
        return replace(fit, shift=posed.predict(centre[None, :-1], fit)[0] - centre[-1])

    def adjusted(self, lam: float) -> "ReweightedPath | None":
        """Return the path of the corrected loss that stands in where this one has no minimum."""
        return None

    def separates(self, value: float) -> bool:
        return self.adjusted(value) is not None

    @lazy
    def note(self) -> str:
        """A path that is `adjusted` says here why it stands in."""
        return ""

    def is_optimal(self, lam: float) -> bool:
        """Whether the fit solves its own working problem, which has the slopes of the loss."""
        optimum, final = self.optimum(lam), self._final(lam)
        working, fit = self.working_at(optimum.fit), optimum.fit
        posed = self.pose(working)
        path = Path(posed, self._before_refit)
        # The residuals of the working problem add up to 0 if the fit passes through its mean.
        gap = self.problem.predict(posed.centre[None, :-1], fit)[0, 0] - posed.centre[-1]
        is_level = abs(gap) <= 1e-9 * math.sqrt(posed.rows.squares(False) / posed.rows.weight)
        is_done = optimum.converged and final.converged
        if not is_done or (is_level and path.meets_conditions(lam, fit)):
            return is_done
        # A target that is far from 0 has lost digits. The fit may be off by those, and no more.
        solved = path._solved(np.array([lam]))
        eta = self.rows.predict(self.problem, fit)[0]
        miss = np.square(self.rows.predict(posed, solved)[0] - eta) @ working.weights
        is_near = miss <= (16 * EPSILON) ** 2 * (np.square(eta) @ working.weights)
        return bool(is_near and path.meets_conditions(lam, solved))

    def df(self, values: Floats, coefficients: Coefficients) -> Floats:
        """Return those of the working problem at each fit, with Newton's weights."""
        if self.refits or self.penalty.l1_share == 1 or self.is_unpenalized(values).all():
            return super().df(values, coefficients)
        return np.array([self._df(lam, coefficients[k : k + 1]) for k, lam in enumerate(values)])

    def _df(self, lam: float, fit: Coefficients) -> float:
        if lam and self._newton and (df := self._newton.count_df(lam, fit)) is not None:
            return df
        posed = self.pose(self.working_at(fit, LEAST_DAMPING))
        return float(Path(posed, self.penalization).df(np.array([lam]), fit)[0])

    @property
    def df_range(self) -> tuple[int, int] | None:
        return self._squared.df_range

    def lambda_at(self, df: float) -> float:
        """The weights change with λ, so the answer of least squares is only a start."""
        from scipy.optimize import brentq

        def excess(power: float) -> float:
            value = np.array([10.0**power])
            return float(self.df(value, self._solved(value))[0]) - df

        if not (guess := self._measured.lambda_at(df)):
            return 0.0
        near = math.log10(guess)
        side = 1.0 if excess(near) > 0 else -1.0
        for far in near + side * 2.0 ** np.arange(-1, 5):
            if side * excess(far) <= 0:
                return float(10.0 ** brentq(excess, near, far, xtol=1e-10))
            near = far
        raise RegvizError(f"No λ gives {df:g} degrees of freedom under this loss. Give λ instead.")

    def is_least_squares(self, values: Floats) -> Mask:
        return np.zeros(len(values), bool)

    @property
    def smoother(self) -> None:
        return None

    def smoother_at(self, value: float) -> None:
        return None

    def look_ahead(self, lowest: float) -> None:
        """No λ waits for a larger one here."""

    @lazy
    def simplest(self) -> Coefficients:
        """The fit in which the penalty has left nothing that it can remove."""
        return self._shrinking.optimum(_NEARLY_INFINITE).fit

    @property
    def _shrinking(self) -> "ReweightedPath":
        if self.penalty.penalizes:
            return self
        return type(self)(self.problem, replace(self.penalization, penalty="ridge"), self.loss)

    @lazy
    def _measured(self) -> Path:
        """The working problem of the simplest fit tells where λ acts."""
        return Path(self.pose(self.working_at(self.simplest)), self.penalization)

    def extent(self, value: float | None) -> tuple[int, int]:
        return self._measured.extent(value)

    def shown_extent(self, value: float | None, whole: bool = False) -> tuple[int, int]:
        return self._measured.shown_extent(value, whole)

    def top_power(self, lam: float) -> float:
        return self._measured.top_power(lam)

    def grid(self, extent: tuple[int, int]) -> Floats:
        return self._measured.grid(extent)
