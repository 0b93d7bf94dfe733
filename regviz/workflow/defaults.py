"""Which columns play which part when the user has not said. Every way in uses these rules."""

from collections.abc import Collection, Sequence

import numpy as np

from regviz.data.sampling import typical_rows
from regviz.data.subjects import subject_labels
from regviz.data.table import Column, Table
from regviz.workflow.column_traits import Purpose, distinct, purposes, words_of

# A category with more levels would fill the first picture with its indicators.
_MOST_LEVELS, _MOST_LEVELS_ALONE = 12, 50
_NEARLY_THE_SAME, _THE_SAME_BUT_ROUNDED = 0.995, 0.9998
_FEWEST_OF_EACH = 15
_TRANSFORMS = {"log", "ln", "lg", "sqrt", "exp", "inv", "z", "scaled", "centred", "centered"}
_TRAINING = {"train", "training"}
_HELD_OUT = {"test", "testing", "val", "valid", "validation", "holdout"}


@np.errstate(all="ignore")
def default_inputs(
    table: Table, target: str, taken: Collection[str | None], sized_by: str | None = None
) -> tuple[str, ...]:
    """Return the columns that could explain the target, in the order of the file.

    Those that are `taken` have another part to play, as have the trials or exposure, `sized_by`.
    """
    sample, taken = typical_rows(table), {*taken, sized_by, *subject_labels(table)}
    others = [
        column
        for column in sample.columns
        if column.name != target and column.name not in taken and not _marks_training(column)
        # A rare value may be missing from the sample.
        if varies(column) or varies(table[column.name])
    ]
    if sized_by:
        others = [c for c in others if not _follows_from(c, sample[target], sample[sized_by])]
    inputs = _useful(sample[target], others, purposes(sample))
    return tuple(column.name for column in _with_enough_rows(sample[target], inputs))


def split_column(table: Table) -> str | None:
    """Return the column that marks each row for training or testing, if there is one."""
    return next((c.name for c in table.columns if _marks_training(c)), None)


def mostly_filled(column: Column) -> bool:
    return column.valid > column.missing


def varies(column: Column) -> bool:
    values = column.values
    # The ends settle most columns, which matters on a table of thousands.
    return bool(
        column.valid and (abs(values[0] - values[-1]) > 0 or np.nanmin(values) < np.nanmax(values))
    )


def _marks_training(column: Column) -> bool:
    """A column “train” of 0 and 1 does not, since it may say who was given a training."""
    name = column.name.casefold().replace("_", "").replace(".", "").replace(" ", "")
    if column.kind == "number":
        return name == "istrain" and set(np.unique(column.values)) == {0, 1}
    if column.kind != "category" or len(column.levels) > 3:
        return False
    levels = {level.casefold() for level in column.levels}
    if levels in ({"t", "f"}, {"true", "false"}):
        return name in ("train", "istrain")
    return bool(levels & _TRAINING and levels & _HELD_OUT) and levels <= _TRAINING | _HELD_OUT


def _useful(target: Column, others: Sequence[Column], purpose: dict[str, Purpose]) -> list[Column]:
    """Leave out labels, uncertainties, the target in another form, and mostly empty columns."""
    others = [c for c in others if c.kind != "text" and mostly_filled(c)]
    others = [c for c in others if len(c.levels) <= _MOST_LEVELS_ALONE]
    times = [c for c in others if purpose.get(c.name) == "time"]
    clock = max(times, key=distinct, default=None)
    is_series = clock is not None and distinct(clock) > clock.valid / 2
    useful = [
        c
        for c in others
        if purpose.get(c.name) not in ("label", "uncertainty")
        and len(c.levels) <= _MOST_LEVELS
        and (c in times or purpose.get(c.name) == "family" or not _restates(c, target, is_series))
    ]
    if clock and all(c in times or c.kind == "category" for c in useful):
        return [c for c in useful if c is clock or c not in times]
    return (
        [c for c in useful if c.kind != "date"] or [c for c in others if not c.identifier] or others
    )


def _with_enough_rows(target: Column, inputs: list[Column]) -> list[Column]:
    """Without those whose gaps, added to the gaps of fuller ones, would cost half the rows."""
    complete, kept = ~np.isnan(target.values), {c.name for c in inputs if not c.missing}
    for column in sorted((c for c in inputs if c.missing), key=lambda column: column.missing):
        remaining = complete & ~np.isnan(column.values)
        if 2 * np.count_nonzero(remaining) >= target.valid:
            complete = remaining
            kept.add(column.name)
    return [column for column in inputs if column.name in kept]


def decides(column: Column, target: Column) -> bool:
    """Return whether a target of two values is only the column cut in two, beyond chance."""
    both = ~(np.isnan(column.values) | np.isnan(target.values))
    x, y = column.values[both], target.values[both]
    if len(column.levels) > 2 or not len(y):
        return False
    low, high = x[y == y.min()], x[y == y.max()]
    if len(low) + len(high) != len(y) or min(len(low), len(high)) < _FEWEST_OF_EACH:
        return False
    return bool(low.max() < high.min() or high.max() < low.min())


def _follows_from(column: Column, counts: Column, sizes: Column) -> bool:
    """Return whether it holds the failures, or the share or rate in any unit, perhaps rounded."""
    known = np.isfinite(column.values + counts.values / sizes.values)
    x, k, n = (c.values[known] for c in (column, counts, sizes))
    if column.kind != "number" or len(x) < 3:
        return False
    return bool((x + k == n).all() or abs(np.corrcoef(x, k / n)[0, 1]) > _THE_SAME_BUT_ROUNDED)


def _restates(column: Column, target: Column, is_series: bool) -> bool:
    """Such as logwage for wage, or a series with its seasons removed."""
    if decides(column, target):
        return True
    if column.kind != "number":
        return False
    words, others = words_of(column.name), words_of(target.name)
    shorter, longer = sorted(("".join(words), "".join(others)), key=len)
    differing = set(words) ^ set(others)
    alike = len(shorter) > 2 and shorter != longer and shorter in longer
    alike |= bool(differing) and differing <= _TRANSFORMS
    is_copy = (
        is_series
        and not (np.abs(column.values - target.values) > np.nanstd(target.values) / 4).any()
    )
    return (alike or is_copy) and rank_correlation(column, target) > _NEARLY_THE_SAME


def rank_correlation(first: Column, second: Column) -> float:
    """The size of Spearman's, which no increasing transform changes."""
    both = ~(np.isnan(first.values) | np.isnan(second.values))
    ranks = [np.unique(c.values[both], return_inverse=True)[1] for c in (first, second)]
    return abs(float(np.corrcoef(ranks[0], ranks[1])[0, 1])) if all(r.any() for r in ranks) else 0.0
