"""The subject of each row. Rows of one subject are not independent, so they stay together."""

import copy
from collections.abc import Iterator

import numpy as np

from regviz.base.arrays import Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.tasks import checkpoint
from regviz.data.table import Column, Table
from regviz.model.settings import Data


class Subjects:
    """`codes` numbers the subject of every row of the table. A row with none is its own subject."""

    def __init__(self, column: Column) -> None:
        self.name = column.name
        self.codes = np.unique(column.values, return_inverse=True, equal_nan=False)[1]

    def among(self, rows: Ints) -> tuple[Ints, Ints]:
        """Return the first row of each subject, and for each row the index of its subject."""
        _, first, index = np.unique(self.codes[rows], return_index=True, return_inverse=True)
        return rows[first], index

    def within(self, rows: Ints, groups: Ints) -> "Subjects":
        """Divide the subjects of some rows, so that each part lies in one of their groups."""
        parts = copy.copy(self)
        parts.codes = self.codes * (groups.max() + 1)
        parts.codes[rows] += groups
        return parts

    def shuffled(self, source: np.random.RandomState, rows: Ints) -> Ints:
        """Return the rows subject by subject, with the subjects in random order."""
        first, index = self.among(rows)
        return rows[np.argsort(source.permutation(len(first))[index], kind="stable")]

    def stacks(self, rows: Ints, most_rows: int) -> Iterator[Ints]:
        """Yield matrices of positions in `rows`, with a line for each of some subjects of one size.

        A matrix has more than `most_rows` entries only if a single subject has.
        """
        index = self.among(rows)[1]
        sizes, order = np.bincount(index), np.argsort(index, kind="stable")
        starts = np.cumsum(sizes) - sizes
        for size in np.unique(sizes).tolist():
            alike, step = starts[sizes == size], max(most_rows // size, 1)
            for k in range(0, len(alike), step):
                checkpoint()
                yield order[alike[k : k + step, None] + np.arange(size)]


def subjects_of(table: Table, data: Data, used: Mask) -> Subjects | None:
    """Return None unless the `used` rows have two subjects or more."""
    if not data.subject:
        return None
    if data.subject == data.target:
        raise RegvizError(f"“{data.target}” is the target, so it cannot be the subject as well.")
    subjects = Subjects(table[data.subject])
    return subjects if np.diff(subjects.codes[used]).any() else None
