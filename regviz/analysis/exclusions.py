"""Leaving rows out of the fit and putting them back. The table itself never changes."""

import numpy as np

from regviz.analysis.settings import RowSet, row_set
from regviz.arrays import Ints


def without(first: Ints, second: Ints) -> RowSet:
    return row_set(np.setdiff1d(first, second, assume_unique=True))
