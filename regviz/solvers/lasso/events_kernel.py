"""When the next term enters or leaves the lasso path. The notation is that of `homotopy_kernel.py`.

`when` gets the t at which a column's condition would first fail, or 0 if it holds to the end.
Being linear in t, a condition fails on the way down exactly if it fails at t = 0. Asking that,
instead of comparing times, keeps a term from undoing its last move with no tolerance.
"""

import math

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.algebra_kernel import project_pair
from regviz.solvers.jit.kernel_compiler import routine, stopped
from regviz.solvers.rounding import EPSILON

# A part of y smaller than this fraction of it, or a gap between two knots, is rounding.
ROUNDING = 8 * EPSILON

# What each column is doing. One that the active set spans waits for a term to leave.
FREE, ACTIVE, SPANNED, EMPTY = range(4)
UNTIMED = -1.0

_COLUMNS_BETWEEN_POLLS = 256


@routine
def time_exits(
    active: Ints,
    s: Floats,
    beta: Floats,
    at_zero: Floats,
    norms: Floats,
    t: float,
    noise: float,
    when: Floats,
) -> None:
    """Each active term runs straight from `beta` at t to its least-squares value at 0."""
    for i in range(len(active)):
        overshoot = -s[i] * at_zero[i]
        if overshoot * norms[active[i]] > noise:
            when[active[i]] = t * (overshoot / (overshoot + max(s[i] * beta[i], 0.0)))


@routine
def free_columns(state: Ints, known: Floats, listed: Ints) -> int:
    """List every free column for a full pass, and forget what was known about the others."""
    count = 0
    for j in range(len(state)):
        known[0, j], known[1, j] = math.inf, 0.0
        listed[count] = j
        count += state[j] == FREE
    return count


@routine
def near_columns(
    t: float,
    norms: Floats,
    state: Ints,
    when: Floats,
    now: Floats,
    then: Floats,
    known: Floats,
    listed: Ints,
) -> int:
    """List the free columns, not yet timed, that may be at the bound at t.

    `now` holds ρ and u, `then` held them at the last full pass, and `known` has that pass's aᵀρ and
    aᵀu. These predict each aᵀr(t), and by Cauchy–Schwarz are wrong by at most ‖a‖ times the
    distance between the residual expected and the real one. So the screening is safe.
    """
    squares = length = 0.0
    for i in range(now.shape[1]):
        expected = then[0, i] + t * then[1, i]
        squares += (now[0, i] + t * now[1, i] - expected) ** 2
        length += then[0, i] ** 2 + (t * then[1, i]) ** 2
    # The second part covers the rounding in `known`, with room to spare.
    drift = math.sqrt(squares) + 1e-12 * math.sqrt(length)
    count = 0
    for j in range(len(state)):
        near = abs(known[0, j] + t * known[1, j]) + norms[j] * drift >= t
        if near and when[j] == UNTIMED and state[j] == FREE:
            listed[count] = j
            count += 1
    return count


@routine
def time_entries(
    A: Floats,
    listed: Ints,
    norms: Floats,
    now: Floats,
    rho_norm: float,
    products: Floats,
    side: Floats,
    when: Floats,
    stop: NDArray[np.uint8],
) -> None:
    """Find when aᵀρ + t·aᵀu meets ±t for each listed column, and on which side."""
    for first in range(0, len(listed), _COLUMNS_BETWEEN_POLLS):
        if stopped(stop):
            return
        project_pair(A, listed[first : first + _COLUMNS_BETWEEN_POLLS], now, products)
    for i in range(len(listed)):
        j = listed[i]
        size, side[j] = abs(products[0, j]), math.copysign(1.0, products[0, j])
        time = size / max(1 - side[j] * products[1, j], 0.0)
        when[j] = time if size > 2 * EPSILON * norms[j] * rho_norm else 0.0


@routine
def first_event(when: Floats, t: float, t_min: float) -> int:
    """The column with the latest time above t_min, or −1.

    Of several that are due now the lowest index goes first: Murty's least-index rule, under which
    pivoting through a tie must end.
    """
    first, bar = -1, t_min * (1 + ROUNDING)
    for j in range(len(when)):
        if when[j] > bar:
            first, bar = j, when[j] * (1 + ROUNDING)
            if when[j] >= t * (1 - ROUNDING):
                break
    return first


@routine
def sign_key(j: int, sign: float) -> int:
    """Scrambled bits for a signed term. The exclusive or of these names a pattern of signs."""
    # Any large odd multipliers would do.
    bits = (2 * j + (1 if sign > 0 else 2)) * 0x2545F4914F6CDD1D
    return (bits ^ (bits >> 29)) * 0x5851F42D4C957F2D


@routine
def among(patterns: Ints, pattern: int) -> bool:
    found = False
    for i in range(len(patterns)):
        found |= patterns[i] == pattern
    return found
