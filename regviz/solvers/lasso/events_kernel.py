"""Steps 1 to 3 of the compiled homotopy: when the next term enters or leaves.

Being linear in t, a condition fails on the way down exactly if it fails at t = 0. Asking that,
instead of comparing times, keeps a term from undoing its last move with no tolerance.

On wide data most columns are far from the bound, and are skipped. A full pass computes aᵀρ and aᵀu
for every free column. These predict each later aᵀr(t), and by Cauchy–Schwarz are wrong by at most
‖a‖ times the distance between the residual expected and the real one. So the screening is safe: it
changes nothing but the time.
"""

import math
from typing import NamedTuple

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.algebra_kernel import copy, dot, fill, project_pair
from regviz.solvers.jit.kernel_compiler import allocating, inlined, routine, stopped
from regviz.solvers.lasso.factors_kernel import is_spanned
from regviz.solvers.lasso.rows_kernel import lengthened
from regviz.solvers.lasso.workspace_kernel import (
    ACTIVE,
    FREE,
    ROUNDING,
    SPANNED,
    UNTIMED,
    ActiveSet,
    Events,
    Factors,
    LassoProblem,
    Screening,
)
from regviz.solvers.rounding import EPSILON

# Events that leave t above this fraction of what it was may be one tie, split by rounding.
_TIED = 1 - 1e-9
_COLUMNS_BETWEEN_POLLS, _BLOCK = 256, 128
# As a share of t. Knots on wide data are about this far apart.
_FIRST_STRIDE = 0.02
# The places in `Screening.cost`: the columns timed since the last full pass began, those timed in
# the latest step, and the number of steps since that pass.
_SPENT, _LATEST, _STEPS = range(3)


class Tie(NamedTuple):
    """The patterns of signs met within a tie.

    Exact arithmetic never returns to one. Forbidding a return ends any cycle that rounding causes.
    """

    pattern: int
    """The exclusive or of the keys of its signed terms."""
    visited: Ints
    size: int
    """The number of places in `visited` that are in use."""


@inlined
def _would_cycle(tie: Tie, j: int, sign: float, t: float, next_t: float) -> bool:
    """Whether moving term j at `next_t` would return to a pattern of this tie."""
    is_visited = False
    if next_t >= t * _TIED:
        pattern = tie.pattern ^ _sign_key(j, sign)
        for i in range(tie.size):
            is_visited |= tie.visited[i] == pattern
    return is_visited


@allocating
def after_move(tie: Tie, j: int, sign: float, t: float, next_t: float) -> Tie:
    """Remember the pattern that term j leaves behind. A clear fall in t starts a new tie."""
    visited, size = tie.visited, 0 if next_t < t * _TIED else tie.size
    if size == len(visited):
        visited = lengthened(visited, size)
    visited[size] = tie.pattern
    return Tie(tie.pattern ^ _sign_key(j, sign), visited, size + 1)


@routine
def _sign_key(j: int, sign: float) -> int:
    """Scrambled bits for a signed term. Any large odd multipliers would do."""
    bits = (2 * j + (1 if sign > 0 else 2)) * 0x2545F4914F6CDD1D
    return (bits ^ (bits >> 29)) * 0x5851F42D4C957F2D


@inlined
def time_exits(problem: LassoProblem, active: ActiveSet, events: Events, k: int, t: float) -> None:
    """Each active term runs straight from β(t) to β(0). All other columns become `UNTIMED`."""
    fill(events.when, UNTIMED)
    for i in range(k):
        j = active.terms[i]
        overshoot = -events.s[j] * active.at_zero[i]
        if overshoot * problem.norms[j] > problem.noise:
            events.when[j] = t * (overshoot / (overshoot + max(events.s[j] * active.beta[i], 0.0)))


@inlined
def time_entries(
    problem: LassoProblem,
    residual: Floats,
    events: Events,
    screening: Screening,
    k: int,
    rho_norm: float,
) -> float:
    """Time every free column, or leave them to be screened by `next_event`.

    Returns the horizon: the t below which a column that is not timed might enter.
    """
    p, n = problem.A.shape
    cost = screening.cost
    horizon = math.inf if k < n and rho_norm > problem.noise else 0.0
    # A full pass is due when the latest step cost more than the average.
    # A step that timed half of the columns shows that the last pass is of no more use.
    is_due = cost[_LATEST] * cost[_STEPS] >= cost[_SPENT] or 2 * cost[_LATEST] >= p
    if horizon and (p <= 2 * n or is_due):
        listed = screening.listed[: _free_columns(screening, events.state, residual)]
        _time_columns(problem, listed, residual, rho_norm, screening.known, events)
        horizon = 0.0
    cost[_LATEST] = 0
    cost[_STEPS] += 1
    return horizon


@inlined
def next_event(
    problem: LassoProblem,
    active: ActiveSet,
    factors: Factors,
    events: Events,
    screening: Screening,
    tie: Tie,
    k: int,
    t: float,
    horizon: float,
    rho_norm: float,
) -> tuple[int, float]:
    """The first event that is more than rounding: its column and its t, or −1 and t_min."""
    residual, stride = factors.residual, _FIRST_STRIDE
    while not stopped(problem.stop):
        j = _first_due(events.when, t, problem.t_min)
        due = events.when[j] if j >= 0 else problem.t_min
        if due < horizon:
            # Far down every column is near the bound, so look down in growing strides.
            horizon, stride = max(due, t * (1 - stride)), 3 * stride
            count = _near_columns(screening, events, problem.norms, residual, horizon)
            listed = screening.listed[:count]
            _time_columns(problem, listed, residual, rho_norm, screening.fresh, events)
            continue
        if j < 0:
            break
        next_t = due if due < t * (1 - ROUNDING) else t
        if not _would_cycle(tie, j, events.s[j], t, due):
            if events.state[j] == ACTIVE:
                return j, next_t
            if is_spanned(problem, active.terms[:k], factors, j):
                events.state[j] = SPANNED
            elif events.s[j] * dot(factors.Q[k], residual[0]) > problem.noise:
                return j, next_t
        events.when[j] = 0.0
    return -1, problem.t_min


@inlined
def _time_columns(
    problem: LassoProblem,
    listed: Ints,
    residual: Floats,
    rho_norm: float,
    products: Floats,
    events: Events,
) -> None:
    """Find when aᵀρ + t·aᵀu meets ±t for each listed column, and on which side."""
    for first in range(0, len(listed), _COLUMNS_BETWEEN_POLLS):
        if stopped(problem.stop):
            return
        some = listed[first : first + _COLUMNS_BETWEEN_POLLS]
        project_pair(problem.A, problem.heights, some, residual, products)
    for i in range(len(listed)):
        j = listed[i]
        size, sign = abs(products[0, j]), math.copysign(1.0, products[0, j])
        time = size / max(1 - sign * products[1, j], 0.0)
        events.s[j] = sign
        events.when[j] = time if size > 2 * EPSILON * problem.norms[j] * rho_norm else 0.0


@routine
def _first_due(when: Floats, t: float, t_min: float) -> int:
    """The column with the latest time above t_min, or −1.

    Of several that are due now the lowest index goes first: Murty's least-index rule, under which
    pivoting through a tie must end.
    """
    first, bar = -1, t_min * (1 + ROUNDING)
    for start in range(0, len(when), _BLOCK):
        block = when[start : start + _BLOCK]
        for i in range(len(block) if _any_above(block, bar) else 0):
            if block[i] > bar:
                first, bar = start + i, block[i] * (1 + ROUNDING)
                if block[i] >= t * (1 - ROUNDING):
                    return first
    return first


@inlined
def _any_above(values: Floats, bar: float) -> bool:
    """With no branch, so that it tests several values at a time."""
    count = 0
    for i in range(len(values)):
        count += values[i] > bar
    return count > 0


@inlined
def _free_columns(screening: Screening, state: Ints, residual: Floats) -> int:
    """Begin a full pass: list every free column, and forget what was known about the others."""
    copy(screening.residual[0], residual[0])
    copy(screening.residual[1], residual[1])
    count = 0
    for j in range(len(state)):
        screening.known[0, j], screening.known[1, j] = math.inf, 0.0
        screening.listed[count] = j
        count += state[j] == FREE
    screening.cost[_SPENT], screening.cost[_STEPS] = len(state), 0
    return count


@routine
def _near_columns(
    screening: Screening, events: Events, norms: Floats, now: Floats, t: float
) -> int:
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
    at_zero, slope = known[0], known[1]
    listed, when, state = screening.listed, events.when, events.state
    for j in range(len(norms)):
        near = abs(at_zero[j] + t * slope[j]) + norms[j] * drift >= t
        listed[j] = near & (when[j] == UNTIMED) & (state[j] == FREE)
    count = 0
    for j in range(len(norms)):
        is_listed, listed[count] = listed[j], j
        count += is_listed
    screening.cost[_SPENT] += count
    screening.cost[_LATEST] += count
    return count
