"""HC3 errors and errors by subject for many groups, at a cost in proportion to their number.

In orthonormal coordinates a row has values only in its group's own columns and in the shared ones.
So every matrix here is an `Arrow`.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.model.errors.covariance import HC3, FTest, Sandwich, StudentT
from regviz.model.errors.jackknife import BySubject, SubjectT
from regviz.model.grouped import GroupedFits
from regviz.model.rows.sample import Sample
from regviz.model.rows.subjects import Subjects
from regviz.model.smoother import FULL_LEVERAGE
from regviz.solvers.arrow import Arrow
from regviz.solvers.elimination import orthonormalize

_ROWS_AT_ONCE = 2**14


class _OfArrows(Sandwich):
    """The combinations are arrows too, and in a test they need not be orthonormal."""

    def _norms(self, matrix: Any, combinations: Any) -> Floats:
        arrow: Arrow = combinations
        return arrow.norms() if matrix is None else arrow.norms_through(matrix)

    def _wald(self, directions: Any, effects: Floats) -> FTest | None:
        if np.isnan(Sandwich.errors(self, directions)).any():
            return None
        squares, count = directions.weigh(self.meat, effects), len(effects)
        return self.distribution.test_jointly(squares / count, count) if squares >= 0 else None


class GroupedBySubject(_OfArrows, BySubject):
    def test(self, directions: Any, effects: Floats) -> FTest | None:
        return self._wald(directions, effects) if len(effects) <= self.distribution.df else None


@dataclass(frozen=True, eq=False)
class GroupedHC3(_OfArrows, HC3):
    """`hc2` has the variance of each row, and `heavy` each row's weight in `HC3.heavy`."""

    coordinates: Callable[[GroupedFits], Arrow]
    fits: GroupedFits

    def test(self, directions: Any, effects: Floats) -> FTest | None:
        return self._wald(directions, effects)

    def test_against(self, smaller: GroupedFits, directions: Any) -> FTest | None:
        """Return Box's test. The tested part of the hat matrix is the difference of two others."""
        whole, rest = (self.coordinates(fits) for fits in (self.fits, smaller))
        lost = whole.norms() ** 2 - rest.norms() ** 2
        if np.isnan(self.errors(directions)).any() or not (trace := float(self.hc2 @ lost)) > 0:
            return None
        whole, rest = (part.scaled(np.sqrt(self.hc2 / trace)) for part in (whole, rest))
        spread = whole.overlap(whole) - 2 * whole.overlap(rest) + rest.overlap(rest)
        gain = max(smaller.solver.least_squares[0] - self.fits.solver.least_squares[0], 0)
        return self._box(gain, trace, spread, self.heavy**2 * lost / trace, len(directions))


def estimate_grouped_hc3(
    sample: Sample, fits: GroupedFits, coefficients: Floats, df: float
) -> GroupedHC3:
    rows = np.flatnonzero(sample.training)
    precision = np.broadcast_to(sample.weights.precision_of(rows), len(rows))
    counts = 1.0 if sample.weights.counts is None else sample.weights.counts[rows]

    def coordinates(model: GroupedFits) -> Arrow:
        return model.coordinates_at(sample.values(rows), len(rows)).scaled(np.sqrt(precision))

    Q, residuals = (
        coordinates(fits),
        _residuals(sample, fits, coefficients, rows) * np.sqrt(precision),
    )
    leverage = Q.norms() ** 2
    full = leverage >= FULL_LEVERAGE
    inflation = 1 / np.where(full, np.inf, 1 - leverage)
    variances, largest = residuals**2 * inflation, float(np.max(leverage * ~full))
    meat: Any = Q.scaled(np.sqrt(variances * counts * inflation))
    unknown: Any = Q.added(np.arange(full.sum()), np.flatnonzero(full), np.ones(full.sum()))
    heavy = np.sqrt(variances) * (counts * inflation) ** 0.25
    return GroupedHC3(
        StudentT(df), meat, unknown, variances * counts, heavy, largest, coordinates, fits
    )


def estimate_grouped_by_subject(
    sample: Sample, fits: GroupedFits, coefficients: Floats, own_variance: float
) -> GroupedBySubject:
    """Leaving out a subject moves the fit by −Qᵀ·(I − QQᵀ)⁻¹·r, for its coordinates and residuals.

    The inverse is taken in two steps: for each group's own columns, then for the shared ones.
    """
    rows, subjects = np.flatnonzero(sample.training), sample.subjects
    assert subjects is not None
    values, roots = sample.values(rows), np.sqrt(sample.weights.dense(rows))
    Q = fits.coordinates_at(values, len(rows)).scaled(roots)
    cells = subjects.within(rows, fits.problem.layout.groups_of(values))
    steps = list(_decompose(cells, rows, Q.own.data.reshape(len(rows), -1)))

    def whiten(table: Floats) -> Floats:
        for places, U, spare in steps:
            table[places] += (U * (spare**-0.5 - 1)[:, None]) @ (U.swapaxes(1, 2) @ table[places])
        return table

    table = whiten(
        np.column_stack([Q.shared, roots * _residuals(sample, fits, coefficients, rows)])
    )
    shared_steps = list(_decompose(subjects, rows, table[:, :-1]))
    table[:, :-1] = 0.0
    for places, U, spare in shared_steps:
        along = np.einsum("gik,gi->gk", U, table[places, -1]) * (1 / spare - 1)
        table[places, -1] += np.einsum("gik,gk->gi", U, along)
        table[places, : U.shape[2]] = U * np.isinf(spare)[:, None]
    residuals = whiten(table)[:, -1]
    # Along each of these vectors on its rows, a subject fits itself.
    alone = [(places, U * np.isinf(spare)[:, None]) for places, U, spare in steps]
    for places, U, spare in shared_steps:
        if len(places := places[np.isinf(spare).any(axis=1)]):
            vectors = table[places, : U.shape[2]]
            vectors = orthonormalize(vectors, np.linalg.norm(vectors, axis=1))[0]
            along = np.einsum("gik,gi->gk", vectors, residuals[places])
            residuals[places] -= np.einsum("gik,gk->gi", vectors, along)
            alone.append((places, vectors))
    first, index = subjects.among(rows)
    count = len(first)
    meat: Any = Q.added(index, np.arange(len(rows)), residuals * math.sqrt((count - 1) / count))
    unknown: Any = Q.added(*_entries(alone))
    return GroupedBySubject(SubjectT(count - 1), meat, unknown, own_variance)


def _decompose(
    subjects: Subjects, rows: Ints, columns: Floats
) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Yield the places of some subjects, their singular vectors, and 1 − s², or ∞ for 0."""
    for places in subjects.stacks(rows, _ROWS_AT_ONCE):
        U, s, _ = np.linalg.svd(columns[places], full_matrices=False)
        yield places, U, np.where(s**2 < FULL_LEVERAGE, 1 - s**2, np.inf)


def _entries(stacks: list[tuple[Ints, Floats]]) -> tuple[Ints, Ints, Floats]:
    """Number the vectors that are not 0. Return the number, the row and the value of each entry."""
    lines, vectors = [], []
    for places, U in stacks:
        which, column = np.nonzero(U.any(axis=1))
        lines.append(places[which])
        vectors.append(U[which, :, column].ravel())
    sizes = np.concatenate([np.full(*part.shape) for part in lines])
    rows, values = np.concatenate([part.ravel() for part in lines]), np.concatenate(vectors)
    return np.repeat(np.arange(len(sizes)), sizes), rows, values


def _residuals(sample: Sample, fits: GroupedFits, coefficients: Floats, rows: Ints) -> Floats:
    fitted = fits.problem.layout.predict(sample.values(rows), len(rows), coefficients)
    return np.asarray(sample.target_at(rows) - fitted)
