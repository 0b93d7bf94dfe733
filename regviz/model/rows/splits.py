"""Holding rows out for testing, and dealing the others into folds: at random or in their order."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.notes import Remedy
from regviz.base.tasks import checkpoint, interruptible
from regviz.base.words import counted
from regviz.data.sampling import stream
from regviz.data.table import Column, Table
from regviz.model import streams
from regviz.model.refusals import numeric
from regviz.model.rows.subjects import Subjects
from regviz.model.settings import DEFAULT_FOLDS, Data

FILTERED, DROPPED, SUSPECT, EXCLUDED, TEST = -5, -4, -3, -2, -1
"""The roles other than training. A training row's role is its fold, from 0.

A `DROPPED` row has a gap. A `SUSPECT` one holds totals, or a code for a missing value.
"""
Roles: TypeAlias = NDArray[np.int16]

MAX_FOLDS = 2000
_TRAINING_MARKS = {"t", "true", "1", "train", "training"}
# Rows are sorted by role this many at a time, so that the memory used does not grow with the table.
_SCAN_ROWS = 2**18


def in_blocks(roles: Roles, by_fold: bool, most: int) -> Iterator[tuple[int, Ints]]:
    """Yield the rows in use as (role, at most `most` rows), in one pass that reports progress."""
    for start in range(0, len(roles), _SCAN_ROWS):
        part = roles[start : start + _SCAN_ROWS]
        part = part if by_fold else np.minimum(part, 0)
        order = np.argsort(part, kind="stable")
        edges = np.searchsorted(part[order], np.arange(TEST, part.max() + 2, dtype=np.int16))
        for role, (low, high) in enumerate(pairwise(edges), TEST):
            for first in range(low, high, most):
                checkpoint((start + first) / len(roles))
                yield role, start + order[first : min(first + most, high)]


def check_numbers(data: Data) -> None:
    for share in (data.test_fraction, data.test_last):
        if not 0 <= share < 1:
            raise RegvizError(f"The test fraction must be at least 0 and below 1, not {share:g}.")
    if isinstance(data.cv, int) and not data.folds and not 2 <= data.cv <= MAX_FOLDS:
        raise RegvizError(f"The number of folds must be from 2 to {MAX_FOLDS:,}, not {data.cv}.")


def sort_by_time(roles: Roles, table: Table, data: Data) -> Ints | None:
    """Return the rows in use by time, if they have one. Equal times keep the order of the file."""
    if not data.order:
        return None
    rows = np.flatnonzero(roles == 0)
    times = numeric(table[data.order], "the order").values[rows]
    return rows[interruptible(lambda: np.argsort(times, kind="stable"))]


def hold_out(
    roles: Roles, table: Table, data: Data, in_order: Ints | None, subjects: Subjects | None
) -> None:
    """Give the role `TEST` to some of the rows whose role is 0. `in_order` lists those by time."""
    check_numbers(data)
    if data.split:
        marked = marked_for_training(table[data.split])
        if not marked.any():
            raise RegvizError(
                f"No row of “{data.split}” is marked for training. "
                "Mark those rows T, true, 1 or train."
            )
        roles[~marked & (roles == 0)] = TEST
    elif share := data.test_last or data.test_fraction:
        if not data.test_last:
            rows, places, count = _dealing_order(roles, data, streams.TEST_ROWS, subjects)
            roles[rows[places < _test_count(share, count)]] = TEST
        elif in_order is None or data.order is None:
            raise RegvizError(
                "Holding out the last rows needs an order. Name the column that gives it."
            )
        elif len(in_order) > 1:
            wanted = np.array([len(in_order) - _test_count(share, len(in_order))])
            cuts = _between_times(wanted, table[data.order].values[in_order])
            if not cuts.size:
                raise RegvizError(
                    f"Every row has the same “{data.order}”, so there are no last rows to hold out."
                )
            roles[in_order[cuts[0] :]] = TEST


def _test_count(share: float, rows: int) -> int:
    return min(max(round(share * rows), 1), rows - 1)


def _between_times(cuts: Ints, times: Floats) -> Ints:
    """Move each cut to the nearest place where the time changes. Cuts that meet become one."""
    changes = 1 + np.flatnonzero(times[1:] != times[:-1])
    if not changes.size:
        return changes
    return np.unique(changes[np.searchsorted((changes[:-1] + changes[1:]) / 2, cuts)])


def assign_fold_roles(
    roles: Roles,
    table: Table,
    data: Data,
    in_order: Ints | None,
    copies: int | None,
    subjects: Subjects | None,
) -> int:
    """Give each training row its fold, and return the number of folds; 1 stands for none.

    If the rows stand for a number of `copies`, `counts.assign_folds` shares those out instead.
    """
    if data.folds:
        return _assign_by_column(roles, table[data.folds])
    if data.cv is None:
        return 1
    if data.order and in_order is not None:
        return _assign_forward(roles, data, in_order, table[data.order].values[in_order])
    rows, places, cases = _dealing_order(roles, data, streams.FOLDS, subjects)
    if data.cv == "loo" and cases > MAX_FOLDS:
        return 1
    count = max(min(cases if data.cv == "loo" else data.cv, copies or cases), 1)
    if copies is None:
        size, larger = divmod(cases, count)
        folds = np.arange(count, dtype=roles.dtype)
        roles[rows] = folds.repeat(size + (folds < larger))[places]
    return count


def _assign_by_column(roles: Roles, column: Column) -> int:
    training = roles >= 0
    labels, folds = np.unique(column.as_category().values[training], return_inverse=True)
    if not 2 <= len(labels) <= MAX_FOLDS:
        raise RegvizError(
            f"“{column.name}” names {counted(len(labels), 'fold')}; "
            f"cross-validation takes from 2 to {MAX_FOLDS:,}."
        )
    roles[training] = folds
    return len(labels)


def _assign_forward(roles: Roles, data: Data, rows: Ints, times: Floats) -> int:
    """As scikit-learn's `TimeSeriesSplit`: block k is predicted from the blocks before it.

    So block 0, which takes the remainder, is never held out and is not a fold. `rows` are the
    training rows in order, and `times` are theirs. The rows of one time stay in one block.
    """
    if not isinstance(data.cv, int):
        raise RegvizError(
            "Leave-one-out predicts each row from later ones too, so it cannot follow an order. "
            "Use a number of folds.",
            Remedy(f"Use {DEFAULT_FOLDS} folds", {"cv": DEFAULT_FOLDS}),
        )
    count = min(data.cv, len(rows) - 1)
    size = len(rows) // (count + 1)
    cuts = _between_times(len(rows) - size * np.arange(count, 0, -1), times)
    if len(cuts) < 2:
        return 1
    roles[rows[cuts[0] :]] = np.repeat(np.arange(1, len(cuts) + 1), np.diff(cuts, append=len(rows)))
    return len(cuts)


def _dealing_order(
    roles: Roles, data: Data, purpose: int, subjects: Subjects | None
) -> tuple[NDArray[np.int32], NDArray[np.int32], int]:
    """Return the training rows, the place of each in a random order, and the number of places.

    The rows of a subject share the place of its first row.
    """
    rows = _shuffled(roles, data, purpose)
    if subjects is None:
        return rows, np.arange(len(rows), dtype=np.int32), len(rows)
    rising, places = np.flatnonzero(roles >= 0), np.empty(len(roles), np.int32)
    places[rows] = np.arange(len(rows))
    first, index = subjects.among(rising)
    ranks = places[first].argsort().argsort().astype(np.int32)
    return rising.astype(np.int32), ranks[index], len(first)


def _shuffled(roles: Roles, data: Data, purpose: int) -> NDArray[np.int32]:
    """The training rows, in an order that leaving a few rows out hardly disturbs."""
    if data.split_seed < 0:
        raise RegvizError("The seed must not be negative.")
    rows = np.arange(len(roles), dtype=np.int32)
    stream(data.split_seed, purpose).shuffle(rows)
    checkpoint()
    training = roles >= 0
    return rows if training.all() else rows[training[rows]]


def marked_for_training(column: Column) -> Mask:
    if column.kind in ("number", "date"):
        return np.asarray(column.values == 1)
    return np.isin(column.values, training_codes(column))


def training_codes(column: Column) -> list[int]:
    """The levels of a split column that mark a row for training."""
    return [i for i, level in enumerate(column.levels) if level.casefold() in _TRAINING_MARKS]
