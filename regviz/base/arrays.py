"""Names for the array types used throughout, and an order that ignores rounding errors."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

_TIED = 1e-7


def largest_first(values: Floats) -> Ints:
    """Return the indices by falling size. Sizes that differ only by rounding keep their order."""
    sizes = np.abs(values)
    order = np.argsort(-sizes, kind="stable")
    ranks = np.zeros(len(order), np.intp)
    ranks[order[1:]] = np.cumsum(~(sizes[order[1:]] >= (1 - _TIED) * sizes[order[:-1]]))
    return np.argsort(ranks, kind="stable")
