"""The lasso path as it is stored, and the solution at any λ read from it.

Row i is the solution at lams[i], and the lams fall. Its non-zero coefficients are
values[starts[i] : starts[i + 1]], and the same part of `terms` says which columns they belong to.
"""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.kernel_compiler import (
    INDICES,
    REAL,
    VECTOR,
    allocating,
    inlined,
    kernel,
    writable,
)
from regviz.solvers.lasso.workspace_kernel import ActiveSet, LassoProblem

Item = TypeVar("Item", bound=np.generic)


class PathRows(NamedTuple):
    lams: Floats
    starts: Ints
    terms: Ints
    values: Floats


@allocating
def new_rows() -> PathRows:
    starts = np.empty(257, np.intp)
    starts[0] = 0
    return PathRows(np.empty(256), starts, np.empty(8192, np.intp), np.empty(8192))


@allocating
def with_room(rows: PathRows, count: int, k: int) -> PathRows:
    """The first `count` rows, in arrays long enough for one more row of k coefficients."""
    lams, starts, terms, values = rows
    if count == len(lams):
        lams, starts = lengthened(lams, count), lengthened(starts, count)
    needed = starts[count] + k
    if needed > len(values):
        terms, values = lengthened(terms, needed), lengthened(values, needed)
    return PathRows(lams, starts, terms, values)


@inlined
def record_row(
    rows: PathRows,
    row: int,
    lam: float,
    problem: LassoProblem,
    active: ActiveSet,
    s: Floats,
    k: int,
) -> None:
    """Step 6 of the homotopy: store the coefficients that are more than rounding."""
    end = rows.starts[row]
    for i in range(k):
        j = active.terms[i]
        if s[j] * active.beta[i] * problem.norms[j] > problem.noise:
            rows.terms[end], rows.values[end] = j, active.beta[i]
            end += 1
    rows.lams[row], rows.starts[row + 1] = lam, end


@allocating
def lengthened(array: NDArray[Item], extra: int) -> NDArray[Item]:
    longer = np.empty(len(array) + extra, array.dtype)
    for i in range(len(array)):
        longer[i] = array[i]
    return longer


@kernel(VECTOR, INDICES, INDICES, VECTOR, VECTOR, writable(REAL, 2))
def interpolate(
    lams: Floats, starts: Ints, terms: Ints, values: Floats, wanted: Floats, out: Floats
) -> bool:
    """Add the solution at each wanted λ to its row of `out`. False if one is off the path."""
    for row in range(len(wanted)):
        lam = wanted[row]
        if not lam >= lams[-1]:
            return False
        # Bisect for the first row at or below λ. Above the top row every coefficient is zero.
        below, last = 0, len(lams) - 1
        while below < last:
            middle = (below + last) // 2
            if lams[middle] > lam:
                below = middle + 1
            else:
                last = middle
        if below == 0:
            continue
        # Each weight has its own subtraction: 1 − w would lose a small one.
        high, low = lams[below - 1], lams[below]
        for i in range(starts[below - 1], starts[below]):
            out[row, terms[i]] += (lam - low) / (high - low) * values[i]
        for i in range(starts[below], starts[below + 1]):
            out[row, terms[i]] += (high - lam) / (high - low) * values[i]
    return True
