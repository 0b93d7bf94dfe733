"""The variance of a fitted curve at any row, as a sum of squares of coordinates of that row."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats

# Skipping zeros pays for a root of this many columns, if at most this share of terms is not 0.
_LEAST_SPARSE_COLUMNS, _MOST_SPARSE_SHARE = 48, 0.1


class Sums(NamedTuple):
    """These stand for the rows of terms `cases[i] + along[j] − origin`, for every i and j."""

    cases: Floats
    along: Floats
    origin: Floats

    def apply(self, affine: Callable[[Floats], Floats]) -> Floats:
        """Return the value of an affine function at each sum, as cases × along."""
        return (affine(self.cases) - affine(self.origin[None]))[:, None] + affine(self.along)


class Spread:
    """The variance at a row of stable terms is `floor` + ‖`coordinates`(row)‖².

    The coordinates are an affine function of the row.
    """

    def __init__(self, coordinates: Callable[[Floats], Floats], floor: float = 0.0) -> None:
        self._coordinates, self._floor = coordinates, floor

    def variances(self, terms: Floats) -> Floats:
        return self._floor + squares(self._coordinates(terms))

    def variances_of(self, sums: Sums) -> Floats:
        """Use ‖u + v‖² = ‖u‖² + 2·u·v + ‖v‖², so that no row of a sum is made."""
        u = self._coordinates(sums.cases) - self._coordinates(sums.origin[None])
        v = self._coordinates(sums.along)
        return np.maximum(squares(u)[:, None] + 2 * u @ v.T + squares(v), 0) + self._floor


def spread_of_root(
    root: Floats, centre: Floats, at_centre: Floats | float = 0.0, floor: float = 0.0
) -> Spread:
    """Return the spread whose coordinates are (row − `centre`)·`root` + `at_centre`."""
    root = np.ascontiguousarray(root)
    at_zero = at_centre - centre @ root

    def coordinates(terms: Floats) -> Floats:
        used = terms.T != 0 if root.shape[1] >= _LEAST_SPARSE_COLUMNS else None
        if used is not None and np.count_nonzero(used) < _MOST_SPARSE_SHARE * used.size:
            from scipy.sparse import csr_array

            # Of the terms of a spline or a category, each row uses only a few.
            columns, rows = np.divmod(np.flatnonzero(used), len(terms))
            result = csr_array((terms[rows, columns], (rows, columns)), terms.shape) @ root
            result += at_zero
        else:
            result = (terms - centre) @ root
            result += at_centre
        return np.asarray(result)

    return Spread(coordinates, floor)


def squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))
