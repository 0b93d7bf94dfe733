"""Rows whose input lies far beyond all the others. They train in every fold, and test in none.

A fold without such a row has to extrapolate to it. That one error would outweigh all the others
and decide λ or the size, for a fit that has the row and does not extrapolate.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.words import counted
from regviz.data.table import batches
from regviz.features.bases.catalog import basis_named
from regviz.features.spec import Span
from regviz.model.reduced_design import FoldRows, ReducedDesign
from regviz.model.rows.counts import assign_folds
from regviz.model.rows.sample import TEST, Sample
from regviz.solvers.reduction import ReducedRows, join, without_each

# A row is far beyond a gap of this many times the range of the other rows.
_GAP_UNDER_A_CURVE, _GAP_UNDER_A_LINE = 0.5, 10.0
# At each end of an input, up to one row in so many can be far, and never more than so many rows.
_ROWS_PER_FAR_ROW, _MOST_AT_AN_END = 10, 10
_SCREENED_ROWS, _MOST_NAMED = 500, 5


def far_rows(reduced: ReducedDesign, in_sweep: bool = False) -> Ints:
    """Return the far rows, in rising order. Named folds and forward folds are kept as they are.

    A sweep tests every size on the same rows, so there a line has the far rows of a curve.
    """
    sample, features = reduced.sample.untransformed, reduced.features
    if sample.data.cv is None or sample.data.folds or sample.looks_forward:
        return np.empty(0, np.intp)
    # A ready-made curve or a typed term may be meant for an input that spans decades.
    straight = features.adjust if features.terms else (*features.inputs, *features.adjust)
    size = basis_named(features.basis).size
    is_line = size and size.field == "degree" and features.degree <= 1
    curved = features.inputs if size and (in_sweep or reduced.is_swept or not is_line) else ()
    if features.parameters:
        straight = curved = ()
    return sample.memo((far_rows, straight, curved), lambda: _find(sample, straight, curved))


def far_row_notes(reduced: ReducedDesign) -> Iterator[str]:
    if len(far := far_rows(reduced)):
        numbers = ", ".join(str(row + 1) for row in far[:_MOST_NAMED])
        which = numbers + (", …" if len(far) > _MOST_NAMED else "")
        yield (
            f"Cross-validation never holds out {counted(len(far), 'row')} (number {which}) with "
            "an input far from all the others, so its error is that of the other rows."
        )


def folds_keeping_far_rows(reduced: ReducedDesign, far: Ints) -> tuple[int, Iterator[FoldRows]]:
    """Return how many folds still have a row to test, and those folds."""
    if reduced.sample.deals_copies:
        count = sum(1 for _ in _dealt_counts(reduced, far))
        return count, (
            (partial(reduced.reweighted, kept), reduced.reweighted(tested))
            for kept, tested in _dealt_counts(reduced, far)
        )
    parts = reduced.memo((_reduce_apart, far.tobytes()), lambda: _reduce_apart(reduced, far))
    return len(parts) - 1, zip(without_each(parts), parts[:-1], strict=False)


def _dealt_counts(reduced: ReducedDesign, far: Ints) -> Iterator[tuple[Floats, Floats]]:
    counts = reduced.sample.weights.counts
    assert counts is not None
    is_far = np.isin(np.arange(len(counts)), far)
    for kept, tested in assign_folds(reduced.sample):
        if tested[~is_far].any():
            yield np.where(is_far, counts, kept), np.where(is_far, 0.0, tested)


def _reduce_apart(reduced: ReducedDesign, far: Ints) -> list[ReducedRows]:
    """Reduce each fold without its far rows, and last the far rows."""
    sample = reduced.sample
    reduce = partial(reduced.reduce, weights=sample.weights.values)

    folds: dict[int, list[ReducedRows]] = defaultdict(list)
    for fold, rows, _ in reduced.blocks(by_fold=True):
        if fold != TEST and (near := ~np.isin(rows, far)).any():
            folds[fold] = [join([*folds[fold], reduce(rows[near])])]
    return [*(folds[fold][0] for fold in sorted(folds)), reduce(far)]


def _find(sample: Sample, straight: tuple[str, ...], curved: tuple[str, ...]) -> Ints:
    training = np.flatnonzero(sample.training)
    most = min(len(training) // _ROWS_PER_FAR_ROW, _MOST_AT_AN_END)
    gaps = dict.fromkeys(straight, _GAP_UNDER_A_LINE) | dict.fromkeys(curved, _GAP_UNDER_A_CURVE)
    numeric = [sample.columns[name] for name in gaps if isinstance(sample.inputs[name], Span)]
    is_far = np.zeros(len(training), bool)
    screened = training[:: len(training) // _SCREENED_ROWS + 1]
    for columns, values in batches(numeric if most else []):
        # A few rows show that most columns have no room for such a gap.
        (some := values.take(screened, axis=1)).sort(axis=1)
        for column, low, high in zip(columns, some[:, most], some[:, -1 - most], strict=True):
            span, gap = sample.span(column.name), gaps[column.name]
            if max(low - span.low, span.high - high) > gap * (high - low) > 0:
                trained = column.values[training]
                is_far |= _is_far_above(trained, most, gap) | _is_far_above(-trained, most, gap)
    # With many inputs, most rows may be far in one of them. Then no few rows decide.
    return training[is_far] if is_far.sum() <= len(training) / 5 else training[:0]


def _is_far_above(values: Floats, most: int, gap: float) -> Mask:
    ordered = np.partition(values, [most, len(values) - 1 - most])
    highest = np.sort(ordered[-1 - most :])
    ranges = highest[:-1] - ordered[most]
    edges = highest[:-1][np.diff(highest) > gap * ranges]
    return np.asarray(values > edges.min(initial=np.inf))
