"""The lasso path as it is stored, and the solution at any λ read from it.

Row i is the solution at lams[i], and the lams fall. Its non-zero coefficients are
values[starts[i] : starts[i + 1]], and the same part of `terms` says which columns they belong to.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.kernel_compiler import INDICES, REAL, VECTOR, allocating, kernel, writable

Item = TypeVar("Item", bound=np.generic)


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
