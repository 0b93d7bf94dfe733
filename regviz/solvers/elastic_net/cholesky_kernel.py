"""A Cholesky factor of the active columns' AᵀA + l2·I, kept from one λ to the next."""

import math

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.algebra_kernel import add_multiple, copy, dot, solve, solve_transposed
from regviz.solvers.jit.kernel_compiler import routine, stopped
from regviz.solvers.rounding import DEPENDENT

# The series is cut off at this share of its sum. The next Newton step makes up the rest.
_CUT_OFF = 1e-7
# Each of its terms must be less than this share of the one before.
_SLOWEST = 0.5


@routine
def cholesky(
    H: Floats, l2: float, R: Floats, first: int, size: int, stop: NDArray[np.uint8]
) -> bool:
    """Extend RᵀR = H + l2·I from column `first` on. False if rounding has swamped a pivot."""
    for j in range(first, size):
        column = R[j, :j]
        copy(column, H[j, :j])
        solve_transposed(R, column)
        pivot = H[j, j] + l2 - dot(column, column)
        if stopped(stop) or not pivot > DEPENDENT * H[j, j]:
            return False
        R[j, j] = math.sqrt(pivot)
    return True


@routine
def solve_shifted(R: Floats, shift: float, x: Floats, enough: float, term: Floats) -> int:
    """x = (RᵀR − shift·I)⁻¹x, by the Neumann series in shift·(RᵀR)⁻¹.

    Returns how many terms it took beyond the first, or −1 if they shrink too slowly. It stops at
    a term whose length, as a change of the fitted values, is below `enough`.
    """
    solve_transposed(R, x)
    first = size = math.sqrt(dot(x, x))
    solve(R, x)
    term = term[: len(x)]
    copy(term, x)
    count = 0
    while shift != 0 and size > max(_CUT_OFF * first, enough):
        for i in range(len(x)):
            term[i] *= shift
        solve_transposed(R, term)
        previous, size = size, math.sqrt(dot(term, term))
        if not size < _SLOWEST * previous:
            return -1
        solve(R, term)
        add_multiple(x, 1.0, term)
        count += 1
    return count


@routine
def remove_column(R: Floats, size: int, position: int, cos: Floats, sin: Floats) -> None:
    """From a factor of this size, by Givens rotations. `cos` and `sin` are room to work in."""
    for j in range(position, size - 1):
        old, new = R[j + 1], R[j]
        copy(new, old[:position])
        carried = old[position]
        for i in range(position, j):
            new[i] = cos[i] * carried + sin[i] * old[i + 1]
            carried = cos[i] * old[i + 1] - sin[i] * carried
        new[j] = math.hypot(carried, old[j + 1])
        cos[j], sin[j] = carried / new[j], old[j + 1] / new[j]


@routine
def compact(gram: Floats, kept: Ints, formed: int) -> int:
    """Keep these rows and columns of the first `formed`, and return how many that leaves."""
    for i in range(len(kept)):
        if kept[i] >= formed:
            return i
        if kept[i] != i:
            for j in range(i + 1):
                gram[i, j] = gram[kept[i], kept[j]]
    return len(kept)
