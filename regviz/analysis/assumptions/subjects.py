"""Notes on the subjects, the errors of a pooled fit, and a warning of a missed subject."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.notes import Remedy, WarningNote
from regviz.data.subjects import FEWEST_SUBJECTS, may_label_rows, subject_columns
from regviz.data.table import Column
from regviz.features.block import Form
from regviz.model.errors.covariance import StudentT
from regviz.model.errors.jackknife import estimate_shared_curve
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import TEST, Sample
from regviz.model.settings import DEFAULT_FOLDS

_MOST_COLUMNS, _MOST_ROWS = 30, 5000
# A category of fewer levels whose rows are mixed is a missing input, and its rows are independent.
_MANY_LEVELS = 8
# A pattern must be this unlikely by chance, and also large enough to matter.
_BY_CHANCE, _ALIKE, _VARIANCE_RATIO = 1e-4, 0.1, 1.4
_FURTHEST_SDS = 3.0


class SharedErrors(NamedTuple):
    errors: Floats
    """They are those of the intercept and then of each term. A departure has NaN."""
    distribution: StudentT


def shared_errors(fit: FittedModel, form: Form = Form.ORIGINAL) -> SharedErrors | None:
    """Return the errors of a pooled fit's shared curve, from leaving out each group in turn."""
    design = fit.design
    if not design.pooled or set(fit.problem.free) != set(design.shared):
        return None
    if fit.is_reweighted:
        model = None if fit.fitted_parameters else fit.gaussian
        return shared_errors(model, form) if model else None
    key = (estimate_shared_curve, fit.lam)
    if (
        estimate := fit.path.memo(key, lambda: estimate_shared_curve(fit.reduced, fit.lam))
    ) is None:
        return None
    covariance, root = estimate
    errors = covariance.errors(design.shared_part.convert_columns(root, Form.STABLE, form))
    departures = np.full(len(design.names) - len(design.shared), np.nan)
    return SharedErrors(np.append(errors, departures), covariance.distribution)


def subject_notes(fit: FittedModel) -> Iterator[str]:
    sample = fit.sample.untransformed
    # A loss that has no noise variance gives no such errors.
    if fit.design.pooled and not np.isnan(fit.likelihood.noise_variance(1.0, 1.0)):
        yield "The shared curve's standard errors come from leaving out each group in turn."
    if not (name := sample.data.subject):
        return
    if sample.subjects is None:
        yield f"The training rows have one value of “{name}”, so they are taken as independent."
    elif not sample.keeps_subjects_whole:
        yield f"Each “{name}” has terms of its own, so the folds stay within subjects."
    else:
        yield (
            f"“{name}” is the subject, so its rows are not taken as independent. "
            "For independent rows, choose no subject (--subject none)."
        )
        yield from sample.memo(_on_cut_subjects, lambda: list(_on_cut_subjects(sample)))
        yield str(fit.no_criteria)
        if fit.rule == "bic":
            yield WarningNote(
                "Forward folds cannot choose for this basis, so BIC chose as if the rows were "
                "independent. With no order (--order none), folds of whole subjects choose.",
                Remedy("Choose by whole subjects", {"order": None, "rule": "min"}),
            )


def _on_cut_subjects(sample: Sample) -> Iterator[str]:
    """A column of folds or of test rows is followed as it is. A cut in time is meant to cut."""
    data, subjects, rows = sample.data, sample.subjects, np.flatnonzero(sample.training)
    assert subjects is not None
    first, index = subjects.among(rows)
    effect = "so the error may be too small for a new subject."
    if data.folds and (sample.roles[first][index] != sample.roles[rows]).any():
        yield WarningNote(
            f"The folds of “{data.folds}” divide the rows of a subject, {effect}",
            Remedy("Keep subjects whole", {"folds": None, "cv": DEFAULT_FOLDS}),
        )
    if data.split and np.isin(subjects.codes[sample.roles == TEST], subjects.codes[first]).any():
        yield WarningNote(
            f"“{data.split}” holds out rows of subjects that also train, {effect}",
            Remedy("Hold out whole subjects", {"split": None, "test_fraction": 0.25}),
        )


def missed_subject_notes(fit: FittedModel, rows: Ints, residuals: Floats) -> Iterator[str]:
    """Warn of an unused category within which the `residuals` of some `rows` are alike."""
    sample = fit.sample.untransformed
    if sample.data.subject:
        return
    columns, likely = sample.memo(_unused_categories, lambda: _unused_categories(sample))
    for column in columns:
        tested = {"residuals": residuals}
        if column.name in likely and not fit.is_unpenalized and not fit.design.groups:
            # A penalised fit of many terms can learn each subject, and then leaves no sign of it.
            tested["targets"] = sample.response.values[rows]
        for what, values in tested.items():
            scores = _limited(values) if fit.likelihood.link else _ranks(values, column, rows)
            if correlation := _correlation_within(column.values[rows], scores, len(columns)):
                yield WarningNote(
                    f"Rows with the same “{column.name}” have similar {what} (correlation "
                    f"{correlation:.2f}), so standard errors and the cross-validated error may "
                    "be too small. Make that column the subject (--subject).",
                    Remedy("Use it as the subject", {"subject": column.name}),
                )
                return


def _unused_categories(sample: Sample) -> tuple[list[Column], tuple[str, ...]]:
    """Return the columns to test, and the names of those that look like a subject."""
    data, likely = sample.data, subject_columns(sample.table)
    used = {data.target, data.weighted_by, data.split, data.order, *sample.columns, *sample.sources}

    def may_cluster(column: Column) -> bool:
        values = column.values[:_MOST_ROWS]
        values = values[~np.isnan(values)]
        levels = len(np.unique(values))
        is_in_blocks = int(np.count_nonzero(np.diff(values))) < 1.2 * levels
        if column.levels:
            return is_in_blocks or levels >= _MANY_LEVELS
        return is_in_blocks and levels >= _MANY_LEVELS and not _orders_target(sample, column)

    others = (c.name for c in sample.table.columns[:_MOST_COLUMNS] if may_label_rows(c))
    names = dict.fromkeys([*likely, *(name for name in others if may_cluster(sample.table[name]))])
    return [sample.table[name] for name in names if name not in used], likely


def _orders_target(sample: Sample, column: Column) -> bool:
    """Return whether the target only rises or only falls with it, as a cut of a measure does."""
    rows = sample.some_training_rows(_MOST_ROWS)
    rows = rows[~np.isnan(column.values[rows])]
    steps = np.diff(sample.response.values[rows[np.argsort(column.values[rows], kind="stable")]])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _ranks(values: Floats, column: Column, rows: Ints) -> Floats:
    """Rank the values among the rows in which the column has a value."""
    ordered = np.sort(values[~np.isnan(column.values[rows])])
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")).astype(np.float64)


def _limited(values: Floats) -> Floats:
    """The ranks of the residuals of rare events follow the curve, so far ones are cut instead."""
    furthest = _FURTHEST_SDS * np.std(values)
    return np.asarray(np.clip(values - values.mean(), -furthest, furthest))


def _correlation_within(labels: Floats, values: Floats, tests: int) -> float:
    """Return the intraclass correlation, or 0 unless it is sure and matters."""
    known = ~np.isnan(labels)
    _, index, sizes = np.unique(labels[known], return_inverse=True, return_counts=True)
    n, count = len(index), len(sizes)
    if np.count_nonzero(sizes > 1) < FEWEST_SUBJECTS:
        return 0.0
    scores = values[known]
    means = np.bincount(index, scores) / sizes
    between = sizes @ (means - scores.mean()) ** 2 / (count - 1)
    within = np.square(scores - means[index]).sum() / (n - count)
    if between <= within:
        return 0.0
    size = sizes @ sizes / n
    correlation = (between - within) / (between + ((n - size) / (count - 1) - 1) * within)
    if correlation < _ALIKE or 1 + (size - 1) * correlation < _VARIANCE_RATIO:
        return 0.0
    p = StudentT(n - count).test_jointly(between / within, count - 1).p if within else 0.0
    return float(correlation) if p * tests < _BY_CHANCE else 0.0
