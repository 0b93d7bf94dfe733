"""A Cholesky factor of the active columns' AᵀA + l2·I, kept from one λ to the next."""

import math

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.algebra_kernel import copy, dot, fill, solve, solve_transposed
from regviz.solvers.jit.kernel_compiler import routine, stopped
from regviz.solvers.rounding import DEPENDENT

# A step is found to this share of its length. The next Newton step makes up the rest.
_CUT_OFF = 1e-4
# A factor that needs more iterations than this is too old.
_MOST_ITERATIONS = 10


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
def solve_shifted(R: Floats, shift: float, x: Floats, enough: float, room: Floats) -> int:
    """x = (M − shift·I)⁻¹x with M = RᵀR, by conjugate gradients with M as the preconditioner.

    Returns how many iterations it took, or −1 if it is too slow. It stops when the error, as a
    change of the fitted values, is below `enough`.
    """
    k = len(x)
    r, z, d, Md = room[0, :k], room[1, :k], room[2, :k], room[3, :k]
    copy(r, x)
    solve_transposed(R, x)
    squares = dot(x, x)
    solve(R, x)
    if shift == 0 or squares <= enough**2:
        return 0
    small = max(_CUT_OFF**2 * squares, enough**2)
    copy(d, x)
    copy(Md, r)
    fill(x, 0.0)
    for count in range(_MOST_ITERATIONS):
        curvature = dot(d, Md) - shift * dot(d, d)
        if not curvature > 0:
            break
        length = squares / curvature
        for i in range(k):
            x[i] += length * d[i]
            r[i] -= length * (Md[i] - shift * d[i])
        copy(z, r)
        solve_transposed(R, z)
        previous, squares = squares, dot(z, z)
        if squares <= small:
            return count + 1
        solve(R, z)
        for i in range(k):
            d[i] = z[i] + squares / previous * d[i]
            Md[i] = r[i] + squares / previous * Md[i]
    return -1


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
