"""Variable projection for rows in groups, at a cost in proportion to the number of rows.

A column or a parameter is either shared or each group's own. The own ones of all the groups are
held in one row of an array, and are eliminated by sums over each group.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint
from regviz.solvers.nonlinear.projection import BLOCK_CELLS, DEPENDENT, Optimum

HELD = -1
_LARGEST_TERM = 1e100
_LEAST_DAMPING, _FIRST_DAMPING, _MOST_DAMPING = 1e-12, 1e-2, 1e9
_MOST_STEPS = 200


class GroupFit(NamedTuple):
    rss: Floats
    """It has a value for each group, which is infinite where a term is undefined."""
    residuals: Floats
    basis: Floats
    """These are the columns made orthonormal. One that adds nothing is 0."""
    coefficients: Floats
    """Each column's coefficient is given at each row."""


@dataclass(frozen=True, eq=False)
class GroupProjection:
    """A `table` holds the values of the parameters, as parameters × groups."""

    group: Ints
    """The groups are numbered from 0, and the rows are in that order."""
    y: Floats
    root: Floats
    columns: Callable[[Floats], Sequence[Floats]]
    """It takes parameters × rows, or parameters × points × rows."""
    slopes: Callable[[Floats, Floats], Floats]
    """It gives the curve's derivatives, from the parameters and the coefficients at each row."""
    own: int
    """So many of the columns, which come first, have a coefficient for each group."""
    is_fixed: Mask
    """It marks the columns that have no parameter."""
    index: Ints
    """It gives the position in a point of each value of a table, or `HELD`."""
    held: Floats
    is_shared: Mask
    is_positive: Mask
    """It marks the parameters that may not go below 0."""

    @lazy
    def starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.group, prepend=-1))

    @property
    def is_coupled(self) -> bool:
        return self.own < len(self.is_fixed) or bool((self.index[self.is_shared] != HELD).any())

    @lazy
    def total(self) -> float:
        """The RSS of the fixed columns alone."""
        return float(np.square(self._beside_fixed).sum())

    @lazy
    def _beside_fixed(self) -> Floats:
        A = self._stack(self.held[:, self.group])
        A[:-1][~self.is_fixed] = 0.0
        self._eliminate(A, self.own, len(A) - 1)
        return np.asarray(A[-1])

    def table(self, points: Floats) -> Floats:
        return np.where(self.index == HELD, self.held, points[..., self.index])

    def point(self, table: Floats, start: Floats) -> Floats:
        """Return `start` with the values of the table. A group with no rows here keeps its own."""
        point, is_free = start.copy(), self.index != HELD
        point[self.index[is_free]] = table[is_free]
        return point

    def rss(self, points: Floats) -> Floats:
        return np.asarray(self.rss_by_group(self.table(points)).sum(axis=1))

    def rss_by_group(self, tables: Floats, shared: Floats | None = None) -> Floats:
        step = max(BLOCK_CELLS // len(self.y), 1)
        parts = (tables[k : k + step] for k in range(0, len(tables), step))
        return np.concatenate([self.solve(part.swapaxes(0, 1), shared).rss for part in parts])

    def residuals(self, point: Floats, terms: Mask | slice = slice(None)) -> Floats:
        """With only some of the `terms` asked for, these are left by the fixed columns alone."""
        is_whole = isinstance(terms, slice)
        return self.solve(self.table(point)).residuals if is_whole else self._beside_fixed

    def polished(self, start: Floats, tolerance: float, most_steps: int) -> Optimum:
        table, fit = self.descend(self.table(start), tolerance, most_steps)
        return Optimum(float(fit.rss.sum()), self.point(table, start))

    def rank(self, point: Floats) -> int:
        """Count the coefficients and the parameters that the rows determine."""
        table = self.table(point)
        A, J = self._stack(table[:, self.group])[:-1], self._jacobian(table, self.solve(table))
        own = np.vstack([A[: self.own], J[~self.is_shared]])
        whole = np.vstack([own, A[self.own :], J[self.is_shared]])
        self._eliminate(whole, len(own), len(whole))
        return round(float(np.square(whole).sum()))

    def _sums(self, rows: Floats) -> Floats:
        return np.asarray(np.add.reduceat(rows, self.starts, axis=-1))

    def _spread_sums(self, rows: Floats, is_own: bool) -> Floats:
        """Return at each row the sum over its group, or else the sum over all the rows."""
        if is_own:
            return self._sums(rows).take(self.group, axis=-1)
        return np.asarray(rows.sum(axis=-1, keepdims=True))

    def _stack(self, values: Floats) -> Floats:
        """Return the weighted columns, and then the target."""
        parts = [*self.columns(values), self.y]
        A = np.empty((len(parts), *values.shape[1:]))
        with np.errstate(all="ignore"):
            for row, part in zip(A, parts, strict=True):
                np.multiply(part, self.root, out=row)
        return A

    def _eliminate(self, A: Floats, own: int, count: int) -> list[tuple[Floats, Floats]]:
        """Apply modified Gram–Schmidt to `count` columns, in place.

        Return for each the reciprocal of its length, and its products with the later ones.
        """
        before = [self._spread_sums(A[j] ** 2, j < own) for j in range(count)]
        factors = []
        for j in range(count):
            squares = self._spread_sums(A[j] ** 2, j < own)
            inverse = 1 / np.sqrt(np.where(squares > DEPENDENT**2 * before[j], squares, np.inf))
            A[j] *= inverse
            products = self._spread_sums(A[j + 1 :] * A[j], j < own)
            A[j + 1 :] -= products * A[j]
            factors.append((inverse, products))
        return factors

    def solve(self, table: Floats, shared: Floats | None = None) -> GroupFit:
        """If the coefficients of the `shared` columns are given, the groups are independent."""
        checkpoint()
        A = self._stack(table.take(self.group, axis=-1))
        is_undefined = ~(np.abs(A[:-1]) < _LARGEST_TERM).all(axis=0)
        A[:, is_undefined] = 0.0
        coefficients, count = np.zeros_like(A[:-1]), len(A) - 1
        if shared is not None:
            count = self.own
            coefficients[count:].T[...] = shared
            A = np.concatenate([A[:count], [A[-1] - (coefficients * A[:-1]).sum(axis=0)]])
        with np.errstate(all="ignore"):
            factors = self._eliminate(A, self.own, count)
            for j in reversed(range(count if table.ndim == 2 else 0)):
                inverse, products = factors[j]
                later = (products[:-1] * coefficients[j + 1 : count]).sum(axis=0)
                coefficients[j] = (products[-1] - later) * inverse
            rss = self._sums(np.where(is_undefined, np.inf, A[-1] ** 2))
        rss[np.isnan(rss) | (table[self.is_positive] < 0).any(axis=0)] = np.inf
        return GroupFit(rss, A[-1], A[:-1], coefficients)

    def _jacobian(self, table: Floats, fit: GroupFit) -> Floats:
        with np.errstate(all="ignore"):
            J = self.slopes(table[:, self.group], fit.coefficients) * self.root
        return np.where((np.abs(J) < _LARGEST_TERM) & (self.index != HELD)[:, self.group], J, 0.0)

    def descend(
        self, table: Floats, tolerance: float, most_steps: int, shared: Floats | None = None
    ) -> tuple[Floats, GroupFit]:
        """Go to the nearest optimum, by Levenberg–Marquardt.

        With the `shared` coefficients given, the shared parameters stay too. Independent groups
        each have their own damping.
        """
        is_coupled = self.is_coupled and shared is None

        def judged(values: Floats) -> Floats:
            return np.full_like(values, values.sum()) if is_coupled else values

        fit = self.solve(table, shared)
        damping, is_moving = np.full(len(fit.rss), _FIRST_DAMPING), np.isfinite(judged(fit.rss))
        for _ in range(min(most_steps, _MOST_STEPS)):
            step, gain = self._step(table, fit, damping, is_coupled)
            gains = judged(gain) * (1 + damping) > tolerance * judged(fit.rss) + 1e-30 * self.total
            is_moving &= gains & (damping < _MOST_DAMPING)
            if not is_moving.any():
                break
            trial = self.solve(table + step, shared)
            is_better = is_moving & (judged(trial.rss) < judged(fit.rss))
            # A step that gains far less than it promised has gone too far.
            enough = judged(fit.rss) - judged(gain) / 4
            is_good = is_better & (judged(trial.rss) < enough)
            damping = np.clip(damping * np.where(is_good, 0.2, 4.0), _LEAST_DAMPING, _MOST_DAMPING)
            table, at_rows = np.where(is_better, table + step, table), is_better[self.group]
            merged = (np.where(at_rows, *pair) for pair in zip(trial[1:], fit[1:], strict=True))
            fit = GroupFit(np.where(is_better, trial.rss, fit.rss), *merged)
        return table, fit

    def _step(
        self, table: Floats, fit: GroupFit, damping: Floats, is_coupled: bool
    ) -> tuple[Floats, Floats]:
        """Return the damped Gauss–Newton step, and about what it gains in each group."""
        J = self._jacobian(table, fit)
        floor = DEPENDENT**2 * self._sums(J**2)
        for q in fit.basis[: self.own]:
            J -= self._spread_sums(J * q, True) * q
        J *= (self._sums(J**2) > floor)[:, self.group]
        own, shared = J[~self.is_shared], J[self.is_shared & is_coupled]
        scale = 1 / np.sqrt(np.where((squares := self._sums(own**2)) > 0, squares, np.inf))
        common = 1 / np.sqrt(np.where((squares := (shared**2).sum(axis=1)) > 0, squares, np.inf))
        own = own * scale[:, self.group]
        # The shared coefficients move with the shared parameters, but are not damped.
        others = np.vstack([shared * common[:, None], fit.basis[self.own :], fit.residuals])
        gram = self._sums(own[:, None] * own).T + damping[:, None, None] * np.eye(len(own))
        cross = self._sums(own[:, None] * others).transpose(2, 0, 1)
        solved = np.linalg.solve(gram, cross)
        schur = others @ others.T - np.einsum("gij,gik->jk", cross, solved)
        ridge = np.where(np.arange(len(others) - 1) < len(shared), damping[0], _LEAST_DAMPING)
        of_shared = np.linalg.solve(schur[:-1, :-1] + np.diag(ridge), schur[:-1, -1])
        of_own = (solved @ np.append(-of_shared, 1.0)).T
        step = np.zeros_like(table)
        step[~self.is_shared] = of_own * scale
        step[self.is_shared & is_coupled] = (of_shared[: len(shared)] * common)[:, None]
        change = (of_own[:, self.group] * own).sum(axis=0) + of_shared @ others[:-1]
        return step, self._sums(change * fit.residuals)
