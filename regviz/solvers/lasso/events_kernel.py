"""Steps 1 to 3 of the compiled homotopy: when the next term enters or leaves.

Being linear in t, a condition fails on the way down exactly if it fails at t = 0. Asking that,
instead of comparing times, keeps a term from undoing its last move with no tolerance.
"""

import math

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.algebra_kernel import dot, fill, project_pair
from regviz.solvers.jit.kernel_compiler import inlined, routine, stopped
from regviz.solvers.lasso.factors_kernel import is_spanned
from regviz.solvers.lasso.screening_kernel import LATEST, SPENT, STEPS, free_columns, near_columns
from regviz.solvers.lasso.ties_kernel import Tie, would_cycle
from regviz.solvers.lasso.workspace_kernel import (
    ACTIVE,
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

_COLUMNS_BETWEEN_POLLS, _BLOCK = 256, 128
# As a share of t. Knots on wide data are about this far apart.
_FIRST_STRIDE = 0.02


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
    is_due = cost[LATEST] * cost[STEPS] >= cost[SPENT] or 2 * cost[LATEST] >= p
    if horizon and (p <= 2 * n or is_due):
        listed = screening.listed[: free_columns(screening, events.state, residual)]
        _time_columns(problem, listed, residual, rho_norm, screening.known, events)
        horizon = 0.0
    cost[LATEST] = 0
    cost[STEPS] += 1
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
            count = near_columns(screening, events, problem.norms, residual, horizon)
            listed = screening.listed[:count]
            _time_columns(problem, listed, residual, rho_norm, screening.fresh, events)
            continue
        if j < 0:
            break
        next_t = due if due < t * (1 - ROUNDING) else t
        if not would_cycle(tie, j, events.s[j], t, due):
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
