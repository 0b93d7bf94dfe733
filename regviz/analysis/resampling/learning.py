"""Error against the number of rows, and against a number of terms that passes it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regviz.analysis.resampling.refits import (
    REPEATS,
    SIZES,
    fresh_rows,
    generator_of,
    reduce_columns,
)
from regviz.analysis.selection import curves
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.limits import MAX_DEGREE
from regviz.base.notes import Remedy
from regviz.base.studies import Study
from regviz.base.tasks import checkpoint
from regviz.data.sampling import stream
from regviz.features.bases.catalog import size_of
from regviz.features.spec import Features
from regviz.model import streams
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.catalog import build_path
from regviz.model.losses.fitting.observations import total_loss
from regviz.model.problem import Problem
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import TEST, Sample
from regviz.model.settings import Penalization, not_adjusted
from regviz.model.terms import term_count
from regviz.solvers.reduction import ReducedRows

DRAWS = 15

_MOST_ROWS = 20_000
_TEST_ROWS = 1000
_MOST_TERMS = 400
_MOST_COUNT = 150
_POINTS = 40
# To show a second descent, the terms must outnumber the rows by this much.
_WELL_PAST = 2.5
# Inputs cannot be added as a basis can, so with those a few steps past the peak will do.
_JUST_PAST = 1.2


@dataclass(frozen=True, eq=False)
class Learning:
    """Medians over the draws so far, since the mean is infinite where a fit just interpolates."""

    values: Floats
    train: Floats
    test: Floats
    draws: int
    rows: int
    ridge: Floats | None = None


class _Step(NamedTuple):
    terms: int
    features: Features


class _Rows:
    """Training sets of any size, and rows to test on that none of them includes."""

    def __init__(self, sample: Sample) -> None:
        self._sample, self._pool = sample, np.empty(0, np.intp)
        if generator_of(sample):
            self.most = min(max(4 * sample.train_count, 200), _MOST_ROWS)
            self.test = fresh_rows(sample, _TEST_ROWS, REPEATS)
            return
        source = stream(sample.data.split_seed, streams.LEARNING)
        self._subjects = sample.subjects if sample.keeps_subjects_whole else None
        pool = self._shuffled(source, np.flatnonzero(sample.training))
        held = source.permutation(np.flatnonzero(sample.roles == TEST))[:_MOST_ROWS]
        if not len(held):
            held, pool = np.split(pool, [min(len(pool) // 4, _MOST_ROWS)])
            if self._subjects:
                pool = pool[~np.isin(self._subjects.codes[pool], self._subjects.codes[held])]
        if len(pool) < 4 or not len(held):
            raise NotApplicable(
                "This needs at least five rows, to train on some and test on others."
            )
        self._pool = pool[: 5 * _MOST_ROWS]
        self.most, self.test = min(len(pool), _MOST_ROWS), self._values(held)

    def draw(self, index: int, n: int) -> dict[str, Floats]:
        if not len(self._pool):
            return fresh_rows(self._sample, n, index)
        source = stream(self._sample.data.split_seed, streams.LEARNING, index + 1)
        return self._values(self._shuffled(source, self._pool)[:n])

    def _shuffled(self, source: np.random.RandomState, rows: Ints) -> Ints:
        return self._subjects.shuffled(source, rows) if self._subjects else source.permutation(rows)

    def _values(self, rows: Ints) -> dict[str, Floats]:
        sample, data = self._sample, self._sample.data
        name = data.weighted_by
        weights = {name: sample.table[name].values[rows]} if name else {}
        if (sizes := sample.likelihood.sizes) is not None:
            weights[SIZES] = sizes[rows]
        return sample.values(rows) | weights | {data.target: sample.target_at(rows)}


def against_rows(fit: FittedModel) -> Study[Learning]:
    reduced, penalization = fit.reduced, fit.path.penalization

    def run() -> Iterator[Learning]:
        rows = _Rows(fit.sample)
        sizes = np.unique(np.geomspace(2, rows.most, 24).round()).astype(int)
        test, errors = reduce_columns(reduced, rows.test), np.empty((DRAWS, 2, len(sizes)))
        for index in range(DRAWS):
            columns = rows.draw(index, rows.most)
            for i, n in enumerate(sizes):
                checkpoint((index + i / len(sizes)) / DRAWS)
                first = reduce_columns(reduced, {name: v[:n] for name, v in columns.items()})
                problem = reduced.pose(first, penalization)
                errors[index, :, i] = _errors(problem, penalization, fit.position, test)[:, 0]
            train, held_out = np.median(errors[: index + 1], axis=0)
            yield Learning(sizes.astype(float), train, held_out, index + 1, rows.most)

    return Study((against_rows, fit.key), "Learning from fewer rows", run)


def against_terms(fit: FittedModel) -> Study[Learning]:
    """Minimum-norm least squares beside ridge: at the fit's λ if it is ridge, or at its best."""
    sample, features = fit.sample, fit.features
    size = size_of(features)
    plain = Penalization(standardize=fit.is_standardized)
    ridge = replace(plain, penalty="ridge")
    lam, penalty = own_ridge(fit), fit.path.penalization.penalty
    # A kind of ridge that leaves some terms free does so here too.
    posed = replace(plain, penalty=penalty) if fit.penalty.l1_share == 0 else plain

    def run() -> Iterator[Learning]:
        rows, growing = _Rows(sample), _growing(fit)
        n, most_terms = min(sample.train_count, rows.most), growing[-1].terms
        if most_terms < (_WELL_PAST if size else _JUST_PAST) * n:
            n = int(most_terms / _WELL_PAST)
        if n < 4:
            raise NotApplicable(
                "This needs a basis that can grow to ten terms or more.", _room_to_grow(fit)
            )
        steps = _spaced(growing, n)
        designs = [ReducedDesign(sample, step.features) for step in steps]
        tests = []
        for reduced in designs:
            checkpoint()
            tests.append(reduce_columns(reduced, rows.test))
        lams = np.array([lam]) if lam else np.logspace(-4, 4, 17)
        # Least squares' training and test errors, and then ridge's test error at each λ.
        errors = np.empty((DRAWS, 2 + len(lams), len(steps)))
        for index in range(DRAWS):
            columns = rows.draw(index, n)
            for i, (reduced, test) in enumerate(zip(designs, tests, strict=True)):
                checkpoint((index + i / len(steps)) / DRAWS)
                problem = reduced.pose(reduce_columns(reduced, columns), posed)
                errors[index, :2, i] = _errors(problem, plain, np.zeros(1), test)[:, 0]
                errors[index, 2:, i] = _errors(problem, ridge, lams, test)[1]
            median = np.median(errors[: index + 1], axis=0)
            counts = np.array([len(reduced.design.names) for reduced in designs], float)
            yield Learning(counts, median[0], median[1], index + 1, n, median[2:].min(axis=0))

    shape = curves.resized(features, 0) if size else features
    return Study((against_terms, sample.data, shape, plain, lam), "Adding terms past n", run)


def _room_to_grow(fit: FittedModel) -> Remedy | None:
    features, columns = fit.features, fit.sample.columns
    free = (columns[name] for name in not_adjusted(features.inputs, features))
    if size_of(features) or features.model or all(c.kind == "category" for c in free):
        return None
    return Remedy("Use a polynomial", {"basis": "poly", "degree": 2, "interactions": False})


def own_ridge(fit: FittedModel) -> float:
    """The fit's λ if its penalty is Σβ², and otherwise 0."""
    return fit.lam if fit.penalty.l1_share == 0 and not fit.refits else 0.0


def _growing(fit: FittedModel) -> list[_Step]:
    """Ever larger models with their numbers of terms: by basis, or by inputs in random order."""
    features = fit.features
    if (size := size_of(features)) and features.inputs:
        top = MAX_DEGREE if size.field == "degree" else _MOST_COUNT
        grown = [curves.resized(features, value) for value in range(1, top + 1)]
    else:
        ends = range(1, min(len(features.inputs), _MOST_TERMS) + 1)
        # In their own order, a generator's true inputs would all come first.
        shuffled = stream(streams.LEARNING).permutation(len(features.inputs))
        order = tuple(features.inputs[j] for j in shuffled)
        grown = [replace(features, inputs=order[:end]) for end in ends] or [features]
    counted = [_Step(term_count(fit.sample, f), f) for f in grown]
    return [step for step in counted if step.terms <= _MOST_TERMS] or [_Step(0, features)]


def _spaced(steps: list[_Step], n: int) -> list[_Step]:
    """A few dozen of them up to 4n terms, with every one near the peak."""
    steps = [step for step in steps if step.terms <= 4 * n] or steps[:1]
    stride = len(steps) // _POINTS + 1
    return [
        step
        for i, step in enumerate(steps)
        if i % stride == 0 or abs(step.terms - n) <= 3 or step is steps[-1]
    ]


def _errors(
    problem: Problem, penalization: Penalization, values: Floats, test: ReducedRows
) -> Floats:
    fits = build_path(problem, penalization).at(values).finished()
    return np.array([total_loss(problem, r, fits) / r.weight for r in (problem.training, test)])
