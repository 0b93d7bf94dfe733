"""Leaving rows out of the fit and putting them back. The table itself never changes."""

import numpy as np

from regviz.base.arrays import Ints
from regviz.model.settings import RowSet, row_set


def without(first: Ints, second: Ints) -> RowSet:
    return row_set(np.setdiff1d(first, second, assume_unique=True))
