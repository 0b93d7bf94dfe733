"""Errors from the fits that each leave out one subject, or one pooled group.

With G subjects the covariance is (G − 1)/G · Σ (β₍g₎ − β)(β₍g₎ − β)ᵀ (MacKinnon, Nielsen and Webb,
2023). No fit is repeated: β₍g₎ − β follows from the subject's own rows.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.words import counted
from regviz.features.design import Design
from regviz.model.errors.covariance import FTest, Sandwich, StudentT
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.subjects import Subjects
from regviz.model.smoother import FULL_LEVERAGE
from regviz.solvers.decompositions import column_norms, triangular_factor

_CELLS_AT_ONCE = 2**18
# Wald's test rejects too often once the estimates after the first exceed this share of G.
_MANY_ESTIMATES = 1 / 6
# At λ = 0 the shared curve is the limit for a small λ. This is relative to the mean weight.
_LEAST_LAMBDA = 1e-8
_DEPENDENT = 1e-9


class SubjectT(StudentT):
    """Its `df` is the number of subjects less one."""

    def test_jointly(self, f: float, count: int) -> FTest:
        """Many estimates on few subjects get Hotelling's test."""
        if count - 1 <= _MANY_ESTIMATES * (self.df + 1):
            return super().test_jointly(f, count)
        return _hotelling(f, count, self.df)


def _hotelling(f: float, count: int, df: float) -> FTest:
    spare = df + 1 - count
    return StudentT(spare).test_jointly(f * spare / df, count)


@dataclass(frozen=True, eq=False)
class BySubject(Sandwich):
    """It is HC3 with subjects in place of rows. `unknown` has what one subject alone determines."""

    own_variance: float = math.nan
    """The variance along `unknown`. It is known only where each subject has terms of its own."""
    leverage: float = 0.0
    """The largest of any subject. If it is not 0, the `meat` has a row for each subject."""

    label = "by-subject"

    def errors(self, combinations: Floats) -> Floats:
        if math.isnan(self.own_variance):
            return super().errors(combinations)
        own = math.sqrt(self.own_variance) * self._norms(self.unknown, combinations)
        return np.asarray(np.hypot(self._norms(self.meat, combinations), own))

    def test(self, directions: Floats, effects: Floats) -> FTest | None:
        if len(effects) > self.distribution.df or np.isnan(super().errors(directions.T)).any():
            return None
        if (len(effects) - 2) * self.leverage > _MANY_ESTIMATES:
            return self._test_on_few(directions, effects)
        return super().test(directions, effects)

    def _test_on_few(self, directions: Floats, effects: Floats) -> FTest | None:
        """Count the subjects that the test rests on, as Pustejovsky and Tipton (2018) do.

        In a comparison of small groups, each estimate has only the subjects of its own group.
        """
        U, s, Vt = np.linalg.svd(self.meat @ directions, full_matrices=False)
        count, shares = len(effects), np.square(U).sum(axis=1)
        df = min(round(count * (count + 2) / float(shares @ shares)) - 2, self.distribution.df)
        if df <= count or not s.all():
            return None
        return _hotelling(float(np.square(Vt @ effects / s).mean()), count, df)

    @property
    def heading(self) -> str:
        return "std. error"

    @property
    def source(self) -> str:
        subjects = counted(round(self.distribution.df) + 1, "subject")
        return f"{self.label} errors and {super().source}, from {subjects}"

    def notes(self) -> Iterator[str]:
        yield (
            "Standard errors, tests and intervals come from leaving out each subject in turn. "
            "That allows for uneven noise too. A test of many terms needs many subjects, and is "
            "left out without them."
        )
        if len(self.unknown) and math.isnan(self.own_variance):
            yield "A coefficient that only one subject determines has no standard error."


def estimate_by_subject(
    reduced: ReducedDesign,
    coordinates: Callable[[Floats], Floats],
    predict: Callable[[Floats], Floats],
    own_variance: float = math.nan,
) -> BySubject:
    """Make one pass over the rows. Both functions take terms, and the hat matrix is Q·Qᵀ·W.

    Q holds the `coordinates` of the training rows, and W their weights.
    """
    sample, training = reduced.sample, np.flatnonzero(reduced.sample.training)
    assert sample.subjects is not None
    most = max(_CELLS_AT_ONCE // (len(reduced.design.names) + 2), len(reduced.design.names))

    def evaluate(rows: Ints) -> Floats:
        terms = reduced.terms(rows)
        both = np.column_stack([coordinates(terms), sample.target_at(rows) - predict(terms)])
        return np.asarray(both * np.sqrt(sample.weights.dense(rows))[:, None])

    def stack(rows: Ints) -> Floats:
        if rows.size <= most:
            return evaluate(rows.ravel()).reshape(*rows.shape, -1)
        parts = np.array_split(rows[0], rows.size // most + 1)
        return np.vstack([triangular_factor(evaluate(part)) for part in parts])[None]

    stacks = (stack(training[places]) for places in sample.subjects.stacks(training, most))
    return _leave_each_out(stacks, own_variance)


def _leave_each_out(stacks: Iterable[Floats], own_variance: float = math.nan) -> BySubject:
    """Each stack is subjects × rows × columns, and the last column holds the residuals r.

    Leaving out a subject whose other columns are Q moves the fit by −(I − QᵀQ)⁻¹·Qᵀr.
    """
    meats, unknowns, count, leverage = [], [], 0, 0.0
    for stack in stacks:
        U, s, Vt = np.linalg.svd(stack[..., :-1], full_matrices=False)
        full = s**2 >= FULL_LEVERAGE
        along = np.einsum("gik,gi->gk", U, stack[..., -1]) * s / np.where(full, np.inf, 1 - s**2)
        meats.append(np.einsum("gk,gkj->gj", along, Vt))
        leverage = float(np.max(s**2, where=~full, initial=leverage))
        unknowns.append(Vt[full])
        count += len(stack)
    meat = np.vstack(meats) * math.sqrt((count - 1) / count)
    if meat.shape[1] * leverage <= _MANY_ESTIMATES:
        meat, leverage = triangular_factor(meat), 0.0
    return BySubject(SubjectT(count - 1), meat, np.vstack(unknowns), own_variance, leverage)


def estimate_shared_curve(reduced: ReducedDesign, lam: float) -> tuple[BySubject, Floats] | None:
    """Return the covariance of a pooled fit's shared curve, unless its terms are dependent.

    With it comes the matrix from its coordinates to the intercept and the shared stable terms.
    Eliminating each group's departures leaves least squares on whitened rows.
    """
    sample, design, rows = reduced.sample, reduced.design, np.flatnonzero(reduced.sample.training)
    assert design.groups is not None and sample.group_column is not None
    values, weights = sample.values(rows), sample.weights.dense(rows)
    ones, shared = np.ones((len(rows), 1)), design.shared_part.evaluate(values, len(rows))
    own, skip = ones, int(not reduced.features.intercept)
    if (inner := design.groups.product.inner).names:
        curve = Design((inner,))
        terms, T = curve.evaluate(values, len(rows)), curve.to_stable
        own = np.hstack([ones, terms if T is None else terms @ T[1:] + T[0]])
    table = np.column_stack([ones, shared, sample.target_at(rows)])
    centre = np.append(0.0, table[:, 1:].mean(axis=0)) * (1 - skip)
    table, own = (part * np.sqrt(weights)[:, None] for part in ((table - centre)[:, skip:], own))
    lam = max(lam, _LEAST_LAMBDA * weights.mean())
    stacks = list(Subjects(sample.group_column).stacks(rows, _CELLS_AT_ONCE))
    for places in stacks:
        U, s, _ = np.linalg.svd(own[places], full_matrices=False)
        absorbed = 1 - np.sqrt(lam / (s**2 + lam))
        table[places] -= (U * absorbed[:, None]) @ (U.transpose(0, 2, 1) @ table[places])
    norms = column_norms(table[:, :-1])
    if not (0 < len(norms) <= len(rows) and norms.all()):
        return None
    Q, s, Vt = np.linalg.svd(table[:, :-1] / norms, full_matrices=False)
    if s[-1] < _DEPENDENT * s[0]:
        return None
    table = np.column_stack([Q, table[:, -1] - Q @ (Q.T @ table[:, -1])])
    root = np.pad(Vt.T / s / norms[:, None], ((skip, 0), (0, 0)))
    root[0] -= centre[:-1] @ root
    return _leave_each_out(table[places] for places in stacks), root
