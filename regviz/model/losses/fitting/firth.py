"""Where the likelihood has no maximum, Firth's (1993) has: it adds −log det(information) to J.

The information is that of the terms that the penalty leaves free, since only those can run away.
"""

from dataclasses import replace

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.memo import Memo, lazy
from regviz.base.notes import WarningNote
from regviz.base.tasks import checkpoint
from regviz.base.words import listed
from regviz.features.joined import NO_TERM
from regviz.model.losses.fitting.newton import ROUNDING
from regviz.model.losses.fitting.reweighting import Attempt, ReweightedPath, Working
from regviz.model.losses.loss import Loss
from regviz.model.penalties.catalog import USE_RIDGE
from regviz.model.problem import Coefficients, Problem
from regviz.model.settings import Penalization
from regviz.solvers.separation import Subspace, find_separation, separates

Support = tuple[int, ...] | None
"""The penalised terms that are free all the same, as in a refit. None stands for every term."""

# A row that pulls with less than this share of the total may be on its way to infinity.
_NO_PULL = 1e-12
_MOST_CELLS, _MOST_STEPS, _SETTLED = 2**23, 200, 1e-22
_LEAST_CURVATURE, _NO_PART = 1e-3, 1e-6
_MANY_TERMS, _ROWS_PER_TERM = 4, 10


class SeparablePath(ReweightedPath):
    """An optimum at which every row still pulls proves that no terms separate the rows."""

    def __init__(
        self, problem: Problem, penalization: Penalization, loss: Loss | None = None
    ) -> None:
        super().__init__(problem, penalization, loss)
        self._decided: dict[Support, FirthPath | None] = {}
        self._finals = Memo(512)

    def solve(self, lam: float, start: Coefficients | None) -> Attempt:
        support, tried = self._support(lam), None
        if support not in self._decided:
            if support is None and not self.rows.source.layout:
                # The general way takes long to give up.
                fit = (newton := self._plain_newton) and newton.solve(0.0, start, self._tolerance)
                tried = Attempt(fit, True) if fit else None
            elif self._has_free_terms(support):
                tried = super().solve(lam, start)
            self._decide(support, tried)
        if firth := self._decided[support]:
            return firth.optimum(lam)
        return tried or super().solve(lam, start)

    def _support(self, lam: float) -> Support:
        return None if self.is_unpenalized(np.array([lam]))[0] else ()

    def _has_free_terms(self, support: Support) -> bool:
        return support != () or bool(self.problem.free) or self.penalty.l1_share is None

    def _final(self, lam: float) -> Attempt:
        if not (self.refits and self._support(lam) == ()):
            return self.optimum(lam)
        support = self._final_support(lam)

        def solve(problem: Problem) -> Coefficients:
            return problem.lift(problem.refit(support or ())[None])

        def refit() -> Attempt:
            self._decide(support, tried := self.minimize(solve, 0.0, None))
            return firth.minimize(solve, 0.0, None) if (firth := self._decided[support]) else tried

        return self._finals(support, refit)

    def _final_support(self, lam: float) -> Support:
        b = self.optimum(lam).fit.scaled[0, self.problem.penalized]
        support = self._support(lam)
        return tuple(np.flatnonzero(b).tolist()) if self.refits and support == () else support

    def _decide(self, support: Support, tried: Attempt | None) -> None:
        rows, guesses = self.rows, []
        sides = _sides(self.loss, rows.y)
        # The intercept alone separates only rows that all have one outcome, as a fold may.
        is_clear = not self._has_free_terms(support) and abs(sides.sum()) < len(sides)
        if tried:
            eta = rows.predict(self.problem, tried.fit)[0]
            pulls = np.abs(self.loss.derivatives(rows.y, eta).score) * rows.weights
            least = _NO_PULL * (pulls.sum() + rows.weight / rows.rows)
            is_far = (sides != 0) & (pulls <= least)
            is_clear, guesses = tried.converged and not is_far.any(), [sides * is_far, eta * is_far]
        self._decided[support] = None if is_clear else self._separated(support, sides, guesses)

    def _separated(
        self, support: Support, sides: Floats, guesses: list[Floats]
    ) -> "FirthPath | None":
        span = self._span(support)
        moves = next((m for m in map(span.project, guesses) if separates(m, sides)), None)
        moves = find_separation(span, sides) if moves is None else moves
        return None if moves is None else FirthPath(self, span, moves)

    def _span(self, support: Support) -> Subspace:
        problem, rows = self.problem, self.rows
        if support is None and (layout := rows.source.layout):
            groups, columns = layout.evaluate(rows.source.values(rows.places), rows.rows)
            own, shared = np.hsplit(columns, [layout.own.shape[1]])
            shared = shared[:, int(not problem.intercept) :]
            sizes = np.linalg.norm(shared, axis=0)
            own = own * (layout.own != NO_TERM)[groups]
            return Subspace.of(shared / np.where(sizes, sizes, 1.0), own, groups)
        free = problem.least_squares.root if support is None else self._free_directions(support)
        offset = rows.mean[:-1] - problem.centre[:-1]
        terms = np.vstack([block @ free for _, block in rows.blocks()]) + offset @ free
        terms = np.hstack([np.ones((rows.rows, int(problem.intercept))), terms])
        sizes = np.linalg.norm(terms, axis=0)
        return Subspace.of(terms / np.where(sizes, sizes, 1.0))

    def _free_directions(self, support: tuple[int, ...]) -> Floats:
        """Return them as columns of stable coefficients."""
        problem = self.problem
        terms = np.array([*problem.free, *np.flatnonzero(problem.penalized)[list(support)]], int)
        scaled = terms[~problem.constant[terms], None] == np.arange(len(problem.scale))
        free = problem.to_stable(scaled.astype(float))
        if self.penalty.l1_share is None and (directions := self._squared.directions):
            lines = directions.coefficients[np.isinf(directions.s)]
            free = np.vstack([free, problem.lift(lines, with_target=False).stable])
        return free.T

    def adjusted(self, lam: float) -> "FirthPath | None":
        self._final(lam)
        return self._decided[self._final_support(lam)]

    def is_optimal(self, lam: float) -> bool:
        is_done, firth = self._final(lam).converged, self._decided[self._support(lam)]
        return is_done and (firth.is_optimal(lam) if firth else super().is_optimal(lam))


class FirthPath(ReweightedPath):
    """The `span` has the free terms, and they can make the `moves` that separate the rows."""

    def __init__(self, path: SeparablePath, span: Subspace, moves: Floats) -> None:
        super().__init__(path.problem, replace(path.penalization, refit=False), path.loss)
        self._span, self._moves = span, moves
        # It keeps the objective above 0, since steps are measured against that.
        most = np.max(self.rows.weights * self.rows.y + self.rows.weights + 1)
        self._level = float(span.leverages.sum() * np.log(most))

    def solve(self, lam: float, start: Coefficients | None) -> Attempt:
        value, (rows, width) = np.array([lam]), self._span.shared.shape
        is_small = not self._span.own.size and rows * width**2 <= _MOST_CELLS
        if is_small and self.is_unpenalized(value)[0]:
            start = self._as_fit(self._by_newton())
        return self.minimize(self._solver(lam), lam, start)

    def _as_fit(self, eta: Floats) -> Coefficients:
        return self._step(lambda problem: problem.unpenalized, Working(eta, self.rows.weights))

    def _adjust(self, eta: Floats) -> tuple[Floats, Floats, Subspace, float]:
        """Return Firth's score, Fisher's weights, the span under those, and what is added to J."""
        score, variance, _ = self.loss.derivatives(self.rows.y, eta)
        weights = variance * self.rows.weights
        span = self._span.weighted(weights)
        pull = score * self.rows.weights + span.leverages * _skew(self.loss, eta) / 2
        return pull, weights, span, self._level - span.log_volume

    def _evaluate(self, fit: Coefficients, lam: float) -> tuple[Floats, float]:
        eta, objective = super()._evaluate(fit, lam)
        return eta, objective + self._adjust(eta)[3] if np.isfinite(objective) else np.inf

    def working(self, eta: Floats, damping: float = 1.0) -> Working:
        """The weights hold part of the curvature of log det too, so that steps do not overshoot."""
        pull, weights, span, _ = self._adjust(eta)
        weights = weights + span.leverages * (1 - _skew(self.loss, eta) ** 2) / 4
        return Working(eta + pull / weights, weights)

    def working_at(self, fit: Coefficients, damping: float = 1.0) -> Working:
        eta = self.rows.predict(self.problem, fit)[0]
        pull, weights, _, _ = self._adjust(eta)
        return Working(eta + pull / weights, weights)

    @np.errstate(over="ignore", invalid="ignore")
    def _by_newton(self) -> Floats:
        """Return η. Where every row is separated, steps without the whole Hessian are slow."""
        rows, X = self.rows, self._span.shared

        def measure(eta: Floats) -> tuple[float, tuple[Floats, Floats, Subspace]]:
            if not np.isfinite(loss := self.loss.each(rows.y, eta) @ rows.weights):
                return np.inf, parts
            pull, weights, span, added = self._adjust(eta)
            return float(loss + added), (pull, weights, span)

        mean = np.average(self.loss.start(rows.y, rows.weights), weights=rows.weights)
        eta = self._span.project(np.full(rows.rows, mean))
        objective, parts = measure(eta)
        for _ in range(_MOST_STEPS):
            checkpoint()
            pull, weights, span = parts
            Q, skew = span.shared, _skew(self.loss, eta)
            # In these coordinates the information is the identity.
            Z = X @ np.linalg.pinv(Q.T @ (X * np.sqrt(weights)[:, None]))
            cubes = (Z.T * skew) @ (Q[:, :, None] * Q[:, None]).reshape(len(Q), -1)
            own = weights - span.leverages * (3 * skew**2 - 1) / 4
            s, V = np.linalg.eigh((Z.T * own) @ Z + cubes @ cubes.T / 2)
            step = Z @ (V @ (pull @ Z @ V / np.maximum(np.abs(s), _LEAST_CURVATURE)))
            if (gain := step @ pull) <= _SETTLED * objective:
                return np.asarray(eta + step)
            while not (trial := measure(eta + step))[0] <= objective * (1 + ROUNDING):
                if (gain := gain / 2) <= _SETTLED * objective:
                    return eta
                step = step / 2
            eta, (objective, parts) = eta + step, trial
        return eta

    @lazy
    def note(self) -> str:
        """It is a warning where the terms separate most rows only because they are so many."""
        alone, parts = self._separating_alone(), np.abs(self._as_fit(self._moves).scaled[0])
        is_named = alone if alone.any() else parts > _NO_PART * parts.max(initial=0.0)
        names = [self.problem.design.names[j] for j in np.flatnonzero(is_named)]
        verb = "separate" if len(names) > 1 else "separates"
        note = (
            f"{listed(names) or 'The intercept'} {verb} the rows: some outcomes are predicted "
            "perfectly, so the likelihood has no maximum and a coefficient would grow without end. "
            "The fit uses Firth’s correction, which keeps it finite."
        )
        moved = np.abs(self._moves) > _NO_PART * np.abs(self._moves).max()
        is_many = len(names) >= max(_MANY_TERMS, self.rows.rows / _ROWS_PER_TERM)
        if alone.any() or not is_many or moved.mean() < 0.5 or self.penalty.penalizes:
            return note
        text = f"So many terms overfit. Use fewer terms, or a penalty. {note}"
        return WarningNote(text, USE_RIDGE)

    def _separating_alone(self) -> Mask:
        """Mark the free terms that have a value which cuts the outcomes in two."""
        sides, problem = _sides(self.loss, self.rows.y), self.problem
        alone = np.zeros(len(problem.scale), bool)
        if self.rows.source.layout or not problem.intercept:
            return alone
        terms = np.vstack([block for _, block in self.rows.blocks()])
        terms = terms @ problem.to_stable(np.eye(len(problem.scale))).T
        slack = 1e-12 * np.ptp(terms, axis=0)
        for signed in (terms, -terms):
            top = signed.max(axis=0, where=sides[:, None] <= 0, initial=-np.inf)
            alone |= top <= signed.min(axis=0, where=sides[:, None] >= 0, initial=np.inf) + slack
        within = np.square(self._span.shared.T @ terms).sum(axis=0)
        is_free = within >= (1 - _NO_PART) * np.square(terms).sum(axis=0)
        return np.asarray(alone & is_free & ~problem.constant)


def _sides(loss: Loss, y: Floats) -> Floats:
    """Return +1 or −1 where only an η of +∞ or −∞ gives y, and else 0."""
    return np.asarray((y == loss.to_response(np.array(np.inf))) - 1.0 * (y == 0))


def _skew(loss: Loss, eta: Floats) -> Floats:
    """Return the derivative of the log of the variance: 1 − 2p, or 1 for a rate."""
    return np.asarray(1 - 2 * loss.to_response(eta) / loss.to_response(np.array(np.inf)))
