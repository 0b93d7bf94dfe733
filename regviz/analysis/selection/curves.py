"""Errors along λ, the subset size or the size of the basis, and choosing a place on them."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regviz.analysis.selection.validation import Validation, obstacle, validate
from regviz.base.arrays import Floats, Mask
from regviz.base.studies import Study, last
from regviz.base.tasks import checkpoint
from regviz.data.table import Table
from regviz.features.bases.catalog import BASES, size_of
from regviz.features.spec import Features
from regviz.model.criteria import information_criteria, most_parameters
from regviz.model.far_rows import far_rows
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.catalog import build_path
from regviz.model.losses.fitting.observations import total_loss
from regviz.model.nonlinear.parameters import fitted_names
from regviz.model.path import Path, position_of
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import Sample
from regviz.model.settings import Knob, Penalization, Rule, Settings
from regviz.model.terms import term_count

# A sweep stops short of the slider's top where larger bases would take too long to be of use.
MOST_SWEPT_TERMS = 300
_COUNTED_ROWS = 2000
_NEAR_THE_CUT = 0.75
# Where a level separates the rows at every size, a sweep goes on until there are so few.
_ROWS_PER_TERM = 2
CRITERIA = {"aic": "AIC", "bic": "BIC"}
# The range of λ is that of a middling basis, so that it does not move with the slider.
_REFERENCE_SIZE = 12


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """`values` run from the simplest fit to the most flexible. NaN stands for not known."""

    values: Floats
    train: Floats
    test: Floats
    aic: Floats
    bic: Floats
    cv: Floats
    cv_se: Floats
    parameters: Floats
    most_parameters: float
    """AIC and BIC hold up to this many."""
    complete: bool = True
    separated_from: int | None = None
    """From this size on the terms separate the rows, and nothing is known."""
    unconverged: Mask | bool = False
    """Where the fit, or that of some fold, has not converged. Its errors are NaN."""

    def validated(self, validation: Validation) -> "ErrorCurve":
        complete = validation.done == validation.total
        unconverged = self.unconverged | validation.unconverged
        cv = np.where(unconverged, np.nan, validation.mean)
        return replace(self, cv=cv, cv_se=validation.se, complete=complete, unconverged=unconverged)

    def first(self, count: int) -> "ErrorCurve":
        """Return the curve over that many of the simplest fits."""
        parts: dict[str, Any] = {
            n: v[:count] for n, v in vars(self).items() if isinstance(v, np.ndarray)
        }
        return replace(self, **parts)

    def scores(self, rule: Rule) -> Floats:
        """What the rule minimises, where it holds."""
        if rule not in CRITERIA:
            return self.cv
        return np.where(self.parameters <= self.most_parameters, getattr(self, rule), np.nan)

    def least(self, rule: Rule) -> int | None:
        """Of equally good fits, the simplest. None where the rule has nothing to go on."""
        scores = self.scores(rule)
        return int(np.nanargmin(scores)) if np.isfinite(scores).any() else None

    def choose(self, rule: Rule) -> int | None:
        best = self.least(rule)
        if best is None or rule != "1se" or not np.isfinite(self.cv_se[best]):
            return best
        return int(np.argmax(self.cv <= self.cv[best] + self.cv_se[best]))

    def is_cut_short(self, rule: Rule) -> bool:
        """Whether a criterion is least near the last fit for which it holds, and lower beyond."""
        if rule not in CRITERIA or (best := self.least(rule)) is None:
            return False
        is_near = self.parameters[best] >= _NEAR_THE_CUT * self.most_parameters
        return bool(is_near and np.nanmin(getattr(self, rule)) < self.scores(rule)[best])


def studied_knob(settings: Settings) -> Knob | None:
    size, own = size_of(settings.features), PENALTIES[settings.penalization.penalty].knob
    if size and (own is None or settings.against == "basis") and _has_basis(settings):
        return "degree" if size.field == "degree" else "count"
    return own


def _has_basis(settings: Settings) -> bool:
    """Whether some input is a number that the basis is laid over."""
    data, features = settings.data, settings.features
    table, others = data.source, {*data.categories, *features.adjust}
    return not features.model and any(
        not (isinstance(table, Table) and x in table and table[x].kind in ("category", "text"))
        for x in features.inputs
        if x not in others
    )


def along_path(reduced: ReducedDesign, path: Path, values: Floats, criteria: bool) -> ErrorCurve:
    """Everything but cross-validation; AIC and BIC on request, since they can be slow."""
    problem, test = path.problem, reduced.test
    coefficients, unknown = path.at(values), np.full(len(values), np.nan)
    finished = coefficients.finished()
    rss = total_loss(problem, reduced.train, finished)
    held_out = total_loss(problem, test, finished) / test.weight if test else unknown
    aic = bic = df = unknown
    if criteria:
        df = path.df(values, coefficients) + len(fitted_names(reduced.features))
        aic, bic = information_criteria(reduced, rss, df)
    train, parameters = rss / reduced.train.weight, df + problem.intercept
    most = most_parameters(reduced.sample, len(reduced.design.names) + problem.intercept)
    curve = ErrorCurve(values, train, held_out, aic, bic, unknown, unknown, parameters, most)
    return replace(curve, unconverged=coefficients.unconverged)


def for_choosing(
    reduced: ReducedDesign, path: Path, values: Floats, found: Validation
) -> ErrorCurve:
    """With the training error of only the first and the best fit, to spare the path beyond."""
    unknown, train = np.full((2, len(values)), np.nan)
    curve = ErrorCurve(values, train, *(unknown,) * 6, np.inf).validated(found)
    if (best := curve.least("min")) is not None:
        train[[0, best]] = along_path(reduced, path, values[[0, best]], criteria=False).train
    return curve


def path_validation(reduced: ReducedDesign, path: Path, values: Floats) -> Study[Validation]:
    key = (validate, reduced.sample.data, reduced.features, path.penalization, values.tobytes())
    return Study(key, "Cross-validating", lambda: validate(reduced, path, values))


def basis_sizes(sample: Sample, features: Features) -> range:
    size = BASES[features.basis].size
    assert size is not None
    return range(max(suited_size(sample, features), getattr(features, size.field)) + 1)


def suited_size(sample: Sample, features: Features) -> int:
    """Return the size at which the basis has as many terms as these rows can determine.

    It is no larger than the usual top of the basis, nor than a sweep has time for.
    """
    basis = BASES[features.basis]
    assert basis.size is not None
    names = features.inputs
    levels = sample.memo((_most_levels, names), lambda: _most_levels(sample, names))

    def is_too_large(size: int) -> bool:
        terms = _terms_at(sample, features, size)
        if terms > MOST_SWEPT_TERMS or basis.count(resized(features, size), 1) >= levels:
            return True
        # There is always one step past straight lines.
        return size > 2 and terms + features.intercept > sample.train_count

    return 1 + bisect_left(range(2, basis.size.top + 1), True, key=is_too_large)


def _most_levels(sample: Sample, names: tuple[str, ...]) -> int:
    """Count the distinct values of the numeric input that has most, in a sample of the rows."""
    rows = sample.some_training_rows(_COUNTED_ROWS)
    columns = (sample.columns[name] for name in names[:MOST_SWEPT_TERMS])
    return max((len(np.unique(c.values[rows])) for c in columns if c.kind != "category"), default=0)


def largest_basis(sample: Sample, features: Features) -> int:
    """The largest size that a sweep has time for."""
    top = MOST_SWEPT_TERMS
    while top > 1 and _terms_at(sample, features, top) > MOST_SWEPT_TERMS:
        top -= 1
    return top


def _terms_at(sample: Sample, features: Features, size: int) -> int:
    return term_count(sample, resized(features, size))


def untested_in_sweep(fit: FittedModel) -> int:
    """Count the rows that no size of the basis holds out."""
    return len(far_rows(fit.reduced, in_sweep=True))


def sweep_is_unproven(sample: Sample, features: Features, penalization: Penalization) -> bool:
    """Whether the larger sizes of basis have too many terms for a subset search to finish."""
    largest = _terms_at(sample, features, basis_sizes(sample, features)[-1])
    return largest > PENALTIES[penalization.penalty].searcher.proven_up_to


def resized(features: Features, value: int) -> Features:
    size = BASES[features.basis].size
    assert size is not None
    if size.field == "degree":
        return replace(features, degree=value)
    return replace(features, count=value)


def designs_by_size(sample: Sample, features: Features, sizes: range) -> Iterator[ReducedDesign]:
    size = BASES[features.basis].size
    nested = size is not None and size.nested
    largest = ReducedDesign(sample, resized(features, sizes[-1])) if nested else None
    for value in sizes:
        checkpoint(value / len(sizes))
        yield ReducedDesign(sample, resized(features, value), largest, is_swept=True)


def basis_sweep(
    sample: Sample, features: Features, penalization: Penalization
) -> Study[ErrorCurve]:
    """Errors against the size of the basis, with the penalty held where it is.

    It ends where a basis that is past its best separates the rows, as it does at interpolation.
    """
    sizes = basis_sizes(sample, features)
    position = position_of(penalization)

    def run() -> Iterator[ErrorCurve]:
        table, unconverged = np.full((7, len(sizes)), np.nan), np.zeros(len(sizes), bool)
        largest = _terms_at(sample, features, sizes[-1]) + features.intercept
        most, is_always_separated = most_parameters(sample, largest), True
        size, is_separated = BASES[features.basis].size, False
        curve: ErrorCurve | None = None
        for i, reduced in enumerate(designs_by_size(sample, features, sizes)):
            path = build_path(reduced.problem(penalization), penalization.without_position)
            # More terms of a nested basis cannot undo a separation.
            is_separated = bool(is_separated and size and size.nested) or path.separates(
                position[0]
            )
            is_large = _ROWS_PER_TERM * len(reduced.design.names) > sample.train_count
            is_past_best = i > 2 and curve is not None and curve.least("min") != i - 1
            if curve and is_separated and is_past_best and (is_large or not is_always_separated):
                yield replace(curve, complete=True, separated_from=i)
                return
            is_always_separated &= is_separated or i == 0
            point = along_path(reduced, path, position, criteria=True)
            if obstacle(reduced, path) is None:
                point = point.validated(last(validate(reduced, path, position)))
            found = (point.train, point.test, point.aic, point.bic, point.cv, point.cv_se)
            table[:, i] = np.concatenate([*found, point.parameters])
            unconverged[i] = np.any(point.unconverged)
            train, test, aic, bic, cv, se, parameters = table.copy()
            values, complete = np.array(sizes, float), i == sizes[-1]
            curve = ErrorCurve(values, train, test, aic, bic, cv, se, parameters, most, complete)
            yield (curve := replace(curve, unconverged=unconverged.copy()))

    any_size, anywhere = resized(features, 0), penalization.without_position
    key = (basis_sweep, sample.data, any_size, sizes, anywhere, position[0])
    return Study(key, "Trying each size of basis", run)


@dataclass(frozen=True, eq=False)
class ErrorMap:
    """The CV `errors` have a row for each size from 0 and a column for each λ; NaN until known."""

    extent: tuple[int, int]
    lams: Floats
    errors: Floats
    done: int

    @property
    def best(self) -> tuple[int, float, float] | None:
        """The size, λ and error of the best cell so far."""
        if not np.isfinite(self.errors).any():
            return None
        size, column = np.unravel_index(np.nanargmin(self.errors), self.errors.shape)
        return int(size), float(self.lams[column]), float(self.errors[size, column])


def error_map(sample: Sample, features: Features, penalization: Penalization) -> Study[ErrorMap]:
    sizes = basis_sizes(sample, features)

    def run() -> Iterator[ErrorMap]:
        middling = ReducedDesign(sample, resized(features, min(_REFERENCE_SIZE, sizes[-1])))
        reference = build_path(middling.problem(penalization), penalization)
        extent = reference.extent(None)
        lams = reference.grid(extent)
        errors = np.full((len(sizes), len(lams)), np.nan)
        for size, reduced in enumerate(designs_by_size(sample, features, sizes)):
            path = build_path(reduced.problem(penalization), penalization)
            errors[size] = last(validate(reduced, path, lams)).mean
            yield ErrorMap(extent, lams, errors.copy(), size + 1)

    key = (error_map, sample.data, resized(features, 0), sizes, penalization)
    return Study(key, "Mapping the error", run)
