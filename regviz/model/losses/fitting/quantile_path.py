"""The fits of the quantile loss. Reweighting does not converge for it, so it has its own solver."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import NotApplicable, RegvizError
from regviz.base.limits import require_memory
from regviz.base.memo import Memo, lazy
from regviz.base.notes import WarningNote
from regviz.base.tasks import checkpoint
from regviz.base.words import counted, format_number
from regviz.data.sampling import stream
from regviz.features.block import Form
from regviz.model import streams
from regviz.model.losses.fitting.reweighting import Attempt, ReweightedPath, Working
from regviz.model.losses.loss import USE_SQUARED, Loss
from regviz.model.path import Path
from regviz.model.penalties.parts import Quadratic
from regviz.model.problem import Coefficients, Problem
from regviz.model.settings import Penalization
from regviz.solvers.decompositions import column_norms
from regviz.solvers.least_squares import LeastSquares
from regviz.solvers.quantile.program import Program
from regviz.solvers.quantile.solve import Solution, dual_values, is_unique, solve

_MOST_KEPT = 512
_RESAMPLES, _MOST_RESAMPLED_TERMS, _LEAST_WEIGHT = 200, 100, 1e-6
_MOST_FAILURES = 10
# Up to this size, a resample is solved sooner by pivoting from the fit.
_MOST_PIVOTED_CELLS = 20_000
# A stronger ridge than this leaves nothing but rounding, and might overflow.
_STRONGEST = 1e60
# Rounding may move a fitted value by this share of the spread of the target.
_BLURRED = 0.01
_TIED = 1e-9
# A quantile nearer than this to 0 or 1 needs so many rows beyond it, and one for each parameter.
_EXTREME, _FEWEST_BEYOND = 0.2, 5


class Coordinates(NamedTuple):
    """The columns of X are the constant, if there is one, and then the `moves` of the terms.

    The penalty is Σ l1·|β| + Σ l2·β² in them. All but those of the lasso are orthogonal.
    """

    X: Floats
    moves: Coefficients
    l1: Floats
    l2: Floats


class Solved(NamedTuple):
    program: Program
    solution: Solution
    optimum: Attempt


class QuantilePath(ReweightedPath):
    """The solver sees weights whose mean is 1, and a target that is centred and scaled."""

    def __init__(
        self, problem: Problem, penalization: Penalization, loss: Loss | None = None
    ) -> None:
        super().__init__(problem, penalization, loss)
        y, weights, tau = self.rows.y, self.rows.weights, self.loss.setting
        self._mean_weight = float(weights.mean())
        self._level = weighted_quantile(y, weights, tau) if problem.intercept else 0.0
        distances = np.abs(y - self._level)
        distances = distances[distances > 0]
        self._unit = float(np.median(distances)) if len(distances) else 1.0
        self._y = (y - self._level) / self._unit
        self._up, self._down = (2 * side * weights / self._mean_weight for side in (tau, 1 - tau))
        self._programs: dict[float, Solved] = {}
        self._supports = Memo(_MOST_KEPT)

    def solve(self, lam: float, start: Coefficients | None) -> Attempt:
        return self._solved_at(lam).optimum

    def _solved_at(self, lam: float) -> Solved:
        """Start from the nearest λ that is solved. The answer does not depend on that."""
        lam, known = lam if self.problem.penalized.any() else 0.0, self._programs.copy()
        if lam in known:
            return known[lam]
        if self.is_unpenalized(np.array([lam]))[0]:
            solved = self._solve(self._plain)
            if self.problem.is_rank_deficient:
                eta = self.rows.predict(self.problem, solved.optimum.fit)[0]
                shortest = self._step(lambda p: p.unpenalized, Working(eta, self.rows.weights))
                solved = solved._replace(optimum=solved.optimum._replace(fit=shortest))
        else:
            others = (other for other in known if other and lam and not self._has_tied_terms)
            nearest = min(others, key=lambda k: abs(math.log(k) - math.log(lam)), default=None)
            solved = self._solve(self._penalizing, lam, known[nearest] if nearest else None)
        self._programs = (known if len(known) < _MOST_KEPT else {}) | {lam: solved}
        return solved

    @lazy
    def _has_tied_terms(self) -> bool:
        """Whether a lasso may choose between dependent terms, where rounding follows the start."""
        problem = self.problem
        is_tall = len(problem.scale) < self.rows.rows
        return bool(self.penalty.l1_share and is_tall and problem.is_rank_deficient)

    def final(self, lam: float) -> Solved:
        """Return the program and the solution of the fit at this λ, after any refit."""
        solved = self._solved_at(lam)
        if not (self.refits and lam and self.problem.penalized.any()):
            return solved
        support = solved.optimum.fit.scaled[0, self.problem.penalized] != 0
        return self._supports(support.tobytes(), lambda: self._solve(self._restricted(support)))

    def _final(self, lam: float) -> Attempt:
        return self.final(lam).optimum

    def _solve(self, within: Coordinates, lam: float = 0.0, start: Solved | None = None) -> Solved:
        strength, X = lam / self._mean_weight, within.X
        # No column's pull can exceed twice the number of rows to this power.
        l1 = np.minimum(min(strength, 1e200) * within.l1, 4 * len(X) ** 1.5)
        with np.errstate(over="ignore"):
            l2 = np.minimum(min(2 * strength * self._unit, 1e200) * within.l2, _STRONGEST)
        program = Program(X, self._y, self._up, self._down, l1, l2)
        solution = solve(program, start and start.solution.vertex)
        first, beta = int(self.problem.intercept), solution.beta[None] * self._unit
        shift = self._level - self.problem.centre[-1] + beta[0, :first].sum()
        moves = within.moves
        fit = Coefficients(beta[:, first:] @ moves.scaled, beta[:, first:] @ moves.stable, shift)
        return Solved(program, solution, Attempt(fit, solution.is_optimal))

    def _coordinates(self, moves: Coefficients, l1: Floats, l2: Floats) -> Coordinates:
        """Each of the `moves` changes the fit by 1 in norm. The penalties are of the last ones."""
        problem, rows, first = self.problem, self.rows, int(self.problem.intercept)
        size, root = first + len(moves.stable), math.sqrt(rows.weight)
        require_memory(24.0 * rows.rows * size, "The quantile loss", "Use fewer terms or rows.")
        X, stable = np.ones((rows.rows, size), order="F"), moves.stable * root
        offset = stable @ (rows.mean - problem.centre)[:-1]
        for part, terms in rows.blocks():
            X[part, first:] = terms @ stable.T + offset
        l1, l2 = (np.append(np.zeros(size - len(part)), part) for part in (l1, l2))
        return Coordinates(X, Coefficients(moves.scaled * root, stable), l1 * root, l2 * root**2)

    @lazy
    def _plain(self) -> Coordinates:
        problem, nothing = self.problem, np.zeros(0)
        stable = problem.least_squares.root.T
        whole = np.vstack([np.zeros(len(stable)), stable.T])
        scaled = problem.design.convert_columns(whole, Form.STABLE, Form.PENALIZED)[1:].T
        moves = Coefficients(scaled * problem.scale * ~problem.constant, stable)
        return self._coordinates(moves, nothing, nothing)

    def _beside_exempt(self, b: Floats) -> Coefficients:
        """Return orthonormal moves of the exempt terms, and then those of the rows of b."""
        problem = self.problem
        exempt = np.zeros((problem.exempt_rank, len(problem.scale)))
        if problem.free:
            exempt[:, problem.free] = problem.exempt.root.T
        scaled = np.vstack([exempt, problem.lift(b, with_target=False).scaled])
        return Coefficients(scaled, problem.to_stable(scaled))

    def _restricted(self, support: Mask) -> Coordinates:
        problem, nothing = self.problem, np.zeros(0)
        columns = problem.within_rank[0][:, support]
        root = LeastSquares(columns, column_norms(columns)).root if support.any() else np.eye(0)
        b = np.zeros((root.shape[1], len(support)))
        b[:, support] = root.T
        return self._coordinates(self._beside_exempt(b), nothing, nothing)

    @lazy
    def _penalizing(self) -> Coordinates:
        if share := self.penalty.l1_share:
            norms = column_norms(self.problem.Z)
            b, norms = np.eye(len(norms))[norms > 0], norms[norms > 0]
            moves = self._beside_exempt(b / norms[:, None])
            return self._coordinates(moves, share / norms, (1 - share) / norms**2)
        if not (share == 0 or isinstance(self.penalty, Quadratic)):
            raise RegvizError(f"{self.penalty.title} does not go with quantiles.", USE_SQUARED)
        directions = Path(self.problem, self._before_refit).directions
        assert directions is not None
        moves = self._beside_exempt(directions.coefficients)
        return self._coordinates(moves, np.zeros(0), directions.s**-2.0)

    @lazy
    def constant(self) -> Coefficients:
        nothing = np.zeros((1, len(self.problem.scale)))
        return Coefficients(nothing, nothing, self._level - self.problem.centre[-1])

    def is_optimal(self, lam: float) -> bool:
        """The solver's check must pass, and the coefficients must give the fit that it checked."""
        program, solution, (fit, is_met) = self.final(lam)
        found = self._level + program.X @ solution.beta * self._unit
        errors = np.abs(self.rows.predict(self.problem, fit)[0] - found)
        is_kept = (errors <= _BLURRED * self._unit + 1e-12 * np.abs(found)).all()
        return bool(is_met and is_kept and self._solved_at(lam).optimum.converged)

    def notes(self, value: float) -> Iterator[str]:
        yield from self.memo(("notes", value), lambda: list(self._notes(value)))

    def _notes(self, lam: float) -> Iterator[str]:
        (program, solution, optimum), tau = self.final(lam), self.loss.setting
        parameters = self.df(np.array([lam]), optimum.fit)[0] + self.problem.intercept
        count, share = self.loss.weights.observations, min(tau, 1 - tau)
        needed = max(parameters, _FEWEST_BEYOND)
        if share < _EXTREME and count * share < needed:
            yield WarningNote(
                f"τ = {tau:.10g} is too extreme for {counted(round(count), 'row')}: "
                f"{format_number(count * share, 2)} of them should lie "
                f"{'above' if tau > 0.5 else 'below'} the curve, and this model needs at least "
                f"{needed:.0f}. So the curve follows the outermost rows, and its standard errors "
                "do not hold. Use a τ nearer to 0.5, or more rows."
            )
        if self.no_errors and self.is_unpenalized(np.array([lam]))[0]:
            yield self.no_errors
        if not is_unique(program, solution):
            yield (
                "The solution is not unique: other coefficients have exactly the same loss, just "
                "as any value between the two middle rows is a median. This is a low one of them."
            )
        on_curve = np.count_nonzero(np.abs(program.y - program.X @ solution.beta) < _TIED)
        rows = len(program.y)
        if not program.l1.any() and not program.l2.any() and on_curve > parameters + rows / 5:
            yield (WarningNote if on_curve < rows else str)(
                f"The curve passes exactly through {on_curve:,} of {rows:,} rows. A quantile of "
                "tied values moves in jumps, so its standard errors may be far too small, or 0."
            )

    @property
    def _for_curves(self) -> "QuantilePath":
        """Every fit is exact, and none depends on the others."""
        return self

    def df(self, values: Floats, coefficients: Coefficients) -> Floats:
        """They are the number of rows that the fit passes through (Li, Liu and Zhu, 2007)."""

        def count(lam: float) -> int:
            program, (beta, vertex, _), _ = self.final(lam)
            kept = (beta != 0) | (program.l1 + program.l2 == 0)
            return int(min(np.count_nonzero(vertex.active < len(program.y)), kept.sum()))

        return np.array([count(lam) - self.problem.intercept for lam in values.tolist()], float)

    def lambda_at(self, df: float) -> float:
        """The degrees of freedom are whole numbers, so the nearest is taken."""
        return super().lambda_at(round(df))

    @property
    def no_errors(self) -> str:
        if (terms := len(self.problem.scale)) <= _MOST_RESAMPLED_TERMS:
            return ""
        return (
            f"A bootstrap of {terms:,} terms would take too long, so there are no standard errors. "
            f"It takes at most {_MOST_RESAMPLED_TERMS} terms."
        )

    def resample(self, subjects: Ints | None, seed: int) -> Floats:
        """Return the changes in the intercept and stable coefficients under random weights.

        Each row or subject gets an exponential weight (Jin, Ying and Wei, 2001). Unlike drawing
        rows, that never leaves a term without them. A refit that does not converge is left out.
        """
        program, solution, _ = self.final(0.0)
        rng, rows = stream(seed, streams.BOOTSTRAP), self.rows
        counts = rows.counts
        changes = np.zeros((_RESAMPLES, 1 + len(self._plain.moves.stable)))
        first, converged = 1 - self.problem.intercept, np.zeros(_RESAMPLES, bool)
        for index, change in enumerate(changes):
            checkpoint(index / _RESAMPLES)
            if subjects is None:
                drawn = rng.standard_gamma(counts) / counts
            else:
                drawn = rng.standard_exponential(subjects.max() + 1)[subjects]
            drawn = np.maximum(drawn, _LEAST_WEIGHT)
            other = replace(program, up=program.up * drawn, down=program.down * drawn)
            start = solution.vertex if program.X.size < _MOST_PIVOTED_CELLS else None
            beta, _, converged[index] = solve(other, start, solution.beta)
            moved = beta - solution.beta
            change[first:] = moved * self._unit if np.abs(moved).max() > _TIED else 0.0
        if (failures := np.count_nonzero(~converged)) > _MOST_FAILURES:
            raise NotApplicable(
                f"{failures} of the bootstrap’s {_RESAMPLES} refits did not converge, so there are "
                "no standard errors. Use fewer terms."
            )
        changes = changes[converged]
        stable = changes[:, 1:] @ self._plain.moves.stable
        return np.column_stack([changes[:, 0] - stable @ self.problem.centre[:-1], stable])

    def _working(self, solved: Solved) -> Working:
        """The slopes are the dual values, and the curvature is the density of the residuals."""
        program, solution, _ = solved
        residuals, weights = program.y - program.X @ solution.beta, self.rows.weights
        scores = dual_values(program, solution) / (self._up + self._down)
        sparsity = _estimate_sparsity(residuals, weights, self.loss.setting) * self._unit
        eta = self.rows.y - residuals * self._unit
        return Working(eta + scores * sparsity, weights / sparsity)

    @lazy
    def _simplest(self) -> Solved:
        shrinking = self._shrinking
        assert isinstance(shrinking, QuantilePath)
        X, moves, l1, l2 = shrinking._penalizing
        is_flat, first = l1 + l2 == 0, int(self.problem.intercept)
        kept = Coefficients(moves.scaled[is_flat[first:]], moves.stable[is_flat[first:]])
        return self._solve(Coordinates(X[:, is_flat], kept, l1[is_flat], l2[is_flat]))

    @property
    def simplest(self) -> Coefficients:
        return self._simplest.optimum.fit

    @lazy
    def _measured(self) -> Path:
        return Path(self.pose(self._working(self._simplest)), self.penalization)


def weighted_quantile(y: Floats, weights: Floats, share: float) -> float:
    """Return the least y that has at least this share of the weight at or below it."""
    if weights.min() == weights.max():
        place = max(math.ceil(share * len(y) * (1 - 1e-12)) - 1, 0)
        return float(np.partition(y, place)[place])
    totals = weights[order := y.argsort()].cumsum()
    return float(y[order[np.searchsorted(totals, share * totals[-1] * (1 - 1e-12))]])


def _estimate_sparsity(residuals: Floats, weights: Floats, tau: float) -> float:
    """Return 1/density at the quantile, with the bandwidth of Hall and Sheather (1988)."""
    normal = NormalDist()
    z = normal.inv_cdf(tau)
    width = max((5.76 * normal.pdf(z) ** 2 / (2 * z**2 + 1) / len(weights)) ** (1 / 3), 0.01)
    while width < 2:
        low, high = max(tau - width, 0.0), min(tau + width, 1.0)
        ends = [weighted_quantile(residuals, weights, share) for share in (low, high)]
        if ends[1] - ends[0] > 1e-9:
            return (ends[1] - ends[0]) / (high - low)
        width *= 2
    return 1.0
