"""The arrays on which the compiled homotopy works, in the notation of `plain_homotopy.py`.

They are allocated once. With k active terms, the first k places of `ActiveSet` and `Factors` are in
use, and the next one holds a column on trial.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.algebra_kernel import copy, fill
from regviz.solvers.jit.kernel_compiler import allocating
from regviz.solvers.rounding import EPSILON

# A part of y smaller than this fraction of it, or a gap between two knots, is rounding.
ROUNDING = 8 * EPSILON

# The states of a column. One that the active set spans waits for a term to leave.
FREE, ACTIVE, SPANNED, EMPTY = range(4)
UNTIMED = -1.0


class LassoProblem(NamedTuple):
    """What stays the same along the path."""

    A: Floats
    """One column of the design to a row."""
    norms: Floats
    heights: Ints
    """Where the zeros at the end of each column begin."""
    t_min: float
    noise: float
    """A part of y shorter than this is rounding."""
    stop: NDArray[np.uint8]


class ActiveSet(NamedTuple):
    terms: Ints
    beta: Floats
    """β(t) at the latest event."""
    at_zero: Floats
    """β(0), the least-squares coefficients."""


class Factors(NamedTuple):
    """The active columns as QR, and the vectors that are updated with Q."""

    Q: Floats
    R: Floats
    qy: Floats
    z: Floats
    residual: Floats
    """Two rows, ρ and u."""
    counting: Ints
    """0, 1, 2, …, for the routines that take a list of columns of Q."""
    work: Floats


class Events(NamedTuple):
    """An entry for each column of the design."""

    state: Ints
    s: Floats
    """The sign that it has, or would enter with."""
    when: Floats
    """The t at which it would enter or leave, 0 if never, or `UNTIMED`."""


class Screening(NamedTuple):
    """What `events_kernel.py` keeps from the last full pass over the columns."""

    residual: Floats
    """ρ and u at that pass."""
    known: Floats
    """aᵀρ and aᵀu at that pass."""
    fresh: Floats
    """Room for later values of aᵀρ and aᵀu, which must not replace `known`."""
    listed: Ints
    """The columns to time next."""
    cost: Ints
    """The three counts that decide when the next full pass is due."""


@allocating
def column_heights(A: Floats) -> Ints:
    heights = np.empty(len(A), np.intp)
    for j in range(len(A)):
        height = A.shape[1]
        while height and A[j, height - 1] == 0:
            height -= 1
        heights[j] = height
    return heights


@allocating
def new_workspace(y: Floats, norms: Floats) -> tuple[ActiveSet, Factors, Events, Screening]:
    """The start of the path, where no term is active and ρ = y."""
    n, p = len(y), len(norms)
    room = min(n, p) + 1
    active = ActiveSet(terms=np.empty(room, np.intp), beta=np.empty(room), at_zero=np.empty(room))
    factors = Factors(
        Q=np.empty((room, n)),
        R=np.empty((room, room)),
        qy=np.empty(room),
        z=np.empty(room),
        residual=np.empty((2, n)),
        counting=np.empty(room, np.intp),
        work=np.empty(room),
    )
    events = Events(state=np.empty(p, np.intp), s=np.empty(p), when=np.empty(p))
    screening = Screening(
        residual=np.empty((2, n)),
        known=np.empty((2, p)),
        fresh=np.empty((2, p)),
        listed=np.empty(p, np.intp),
        cost=np.empty(3, np.intp),
    )
    copy(factors.residual[0], y)
    fill(factors.residual[1], 0.0)
    for i in range(room):
        factors.counting[i] = i
    for j in range(p):
        events.state[j] = FREE if norms[j] > 0 else EMPTY
    for i in range(3):
        screening.cost[i] = 0
    return active, factors, events, screening
