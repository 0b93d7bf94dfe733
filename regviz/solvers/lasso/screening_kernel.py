"""Which columns need to be timed. On wide data most are far from the bound, and are skipped.

A full pass computes aᵀρ and aᵀu for every free column. These predict each later aᵀr(t), and by
Cauchy–Schwarz are wrong by at most ‖a‖ times the distance between the residual expected and the
real one. So the screening is safe: it changes nothing but the time.
"""

import math

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.algebra_kernel import copy
from regviz.solvers.jit.kernel_compiler import inlined, routine
from regviz.solvers.lasso.workspace_kernel import FREE, UNTIMED, Events, Screening

# The places in `Screening.cost`: the columns timed since the last full pass began, those timed in
# the latest step, and the number of steps since that pass.
SPENT, LATEST, STEPS = range(3)


@inlined
def free_columns(screening: Screening, state: Ints, residual: Floats) -> int:
    """Begin a full pass: list every free column, and forget what was known about the others."""
    copy(screening.residual[0], residual[0])
    copy(screening.residual[1], residual[1])
    count = 0
    for j in range(len(state)):
        screening.known[0, j], screening.known[1, j] = math.inf, 0.0
        screening.listed[count] = j
        count += state[j] == FREE
    screening.cost[SPENT], screening.cost[STEPS] = len(state), 0
    return count


@routine
def near_columns(screening: Screening, events: Events, norms: Floats, now: Floats, t: float) -> int:
    """List the free columns, not yet timed, that may be at the bound at t. `now` holds ρ and u."""
    then, known = screening.residual, screening.known
    squares = length = 0.0
    for i in range(now.shape[1]):
        expected = then[0, i] + t * then[1, i]
        squares += (now[0, i] + t * now[1, i] - expected) ** 2
        length += then[0, i] ** 2 + (t * then[1, i]) ** 2
    # The second part covers the rounding in `known`, with room to spare.
    drift = math.sqrt(squares) + 1e-12 * math.sqrt(length)
    # In two loops with no branch: the first tests several columns at a time.
    listed, at_zero, slope, when, state = (
        screening.listed,
        known[0],
        known[1],
        events.when,
        events.state,
    )
    for j in range(len(norms)):
        near = abs(at_zero[j] + t * slope[j]) + norms[j] * drift >= t
        listed[j] = near & (when[j] == UNTIMED) & (state[j] == FREE)
    count = 0
    for j in range(len(norms)):
        is_listed, listed[count] = listed[j], j
        count += is_listed
    screening.cost[SPENT] += count
    screening.cost[LATEST] += count
    return count
