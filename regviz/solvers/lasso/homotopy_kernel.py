"""The lasso homotopy, compiled.

The method is that of Osborne, Presnell and Turlach (2000), "A new approach to variable selection
in least squares problems". With t = λ/2, an active set with signs s and its columns factored as
QR, everything is linear in t:

    coefficients    β(t) = R⁻¹(Qᵀy − t·z)     z = R⁻ᵀs
    residual        r(t) = ρ + t·u            ρ = y − QQᵀy,  u = Qz

This is the solution while each active β keeps its sign and each other column has |aᵀr| ≤ t.
An event is the t at which one of those conditions fails; `events_kernel.py` times them.
"""

import math

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.algebra_kernel import (
    add_multiple,
    copy,
    delete_column,
    dot,
    fill,
    orthogonalise,
    solve,
    solve_pair,
)
from regviz.solvers.jit.kernel_compiler import FLAG, MATRIX, REAL, VECTOR, kernel, routine, stopped
from regviz.solvers.lasso.events_kernel import (
    ACTIVE,
    EMPTY,
    FREE,
    ROUNDING,
    SPANNED,
    UNTIMED,
    among,
    first_event,
    free_columns,
    near_columns,
    sign_key,
    time_entries,
    time_exits,
)
from regviz.solvers.lasso.rows_kernel import lengthened
from regviz.solvers.rounding import DEPENDENT, EPSILON

# Events that leave t above this fraction of what it was may be one tie, split by rounding.
_TIED = 1 - 1e-9
# A column with less than this fraction outside the active set's span gets a closer look.
_NEARLY_SPANNED = 1e-6


@kernel(MATRIX, VECTOR, VECTOR, REAL, FLAG)
def homotopy(
    A: Floats, y: Floats, norms: Floats, lam_min: float, stop: NDArray[np.uint8]
) -> tuple[Floats, Ints, Ints, Floats]:
    """The solution at each event and at `lam_min`: the rows of `rows_kernel.py`.

    `A` holds one column of the design to a row, and `norms` their lengths.
    """
    p, n = A.shape
    # The first k places describe the active terms. One more holds a column on trial.
    room = min(n, p) + 1
    active, s = np.empty(room, np.intp), np.empty(room)
    Q, R, qy, z = np.empty((room, n)), np.empty((room, room)), np.empty(room), np.empty(room)
    beta, at_zero = np.empty(room), np.empty(room)
    # For every column: what it is doing, the t of its event, and the sign it would enter with.
    state, when, side = np.empty(p, np.intp), np.empty(p), np.empty(p)
    # For screening: ρ and u now and at the last full pass; aᵀρ and aᵀu from that pass and since.
    now, then = np.empty((2, n)), np.empty((2, n))
    known, fresh = np.empty((2, p)), np.empty((2, p))
    rho, u = now[0], now[1]
    # The answer, and the patterns of signs met in the current tie. These grow as they fill.
    lams, starts = np.empty(256), np.empty(257, np.intp)
    values, terms = np.empty(8192), np.empty(8192, np.intp)
    visited = np.empty(64, np.intp)
    work, listed, counting = np.empty(room), np.empty(p, np.intp), np.empty(room, np.intp)

    for j in range(p):
        state[j] = FREE if norms[j] > 0 else EMPTY
    for i in range(room):
        counting[i] = i
    copy(rho, y)
    fill(u, 0.0)
    rho_norm = cleaned = math.sqrt(dot(rho, rho))
    noise = ROUNDING * rho_norm
    t, t_min = math.inf, lam_min / 2
    # Read from an array: numba compiles each routine once more for a literal argument.
    starts[0] = 0
    k = rows = ties = pattern = int(starts[0])
    # Columns timed since the last full pass, and in the latest step. A new pass is due when a step
    # costs more than the average.
    spent = latest = steps = 0

    while not stopped(stop):
        # 1. Find when each active term would reach zero, and each other column the bound. On wide
        # data most columns are far from it: they are screened, and timed only above `horizon`.
        fill(when, UNTIMED)
        time_exits(active[:k], s, beta, at_zero, norms, t, noise, when)
        horizon = math.inf if k < n and rho_norm > noise else 0.0
        if horizon and (p <= 2 * n or latest * steps >= spent):
            count = free_columns(state, known, listed)
            time_entries(A, listed[:count], norms, now, rho_norm, known, side, when, stop)
            copy(then[0], rho)
            copy(then[1], u)
            horizon, spent, steps = 0.0, p, 0
        latest = 0
        steps += 1

        # 2. Take the first event that is more than rounding: column j, or none if j < 0. Its
        # `position` in the active set is k if it is entering.
        while True:
            j, position = first_event(when, t, t_min), k
            due, sign = (when[j], side[j]) if j >= 0 else (t_min, 0.0)
            if due < horizon:
                # Look first at the current t, since the next event is likeliest near the bound.
                horizon = t if horizon > t else due
                count = near_columns(horizon, norms, state, when, now, then, known, listed)
                time_entries(A, listed[:count], norms, now, rho_norm, fresh, side, when, stop)
                spent, latest = spent + count, latest + count
                continue
            if j < 0 or stopped(stop):
                break
            for i in range(k):
                if active[i] == j:
                    position, sign = i, s[i]
            # Exact arithmetic never returns to a pattern of signs. Forbidding it ends any cycle.
            if when[j] < t * _TIED or not among(visited[:ties], pattern ^ sign_key(j, sign)):
                if position < k:
                    break
                state[j] = _try_column(A[j], norms[j], Q, R, active[:k], counting, norms, work)
                if state[j] == FREE and sign * dot(Q[k], rho) > noise:
                    break
            when[j] = 0.0
        if stopped(stop):
            break

        # Move down to the event, and remember the pattern of signs that is left behind.
        previous = t
        if j < 0:
            t = t_min
        elif when[j] < t * (1 - ROUNDING):
            t = when[j]
        if t < previous * _TIED:
            ties = 0
        if ties == len(visited):
            visited = lengthened(visited, ties)
        visited[ties] = pattern
        ties += 1
        pattern ^= sign_key(j, sign)

        # 3. A term leaves: shrink the factors, and give its part of y back to ρ.
        leaves = j >= 0 and position < k
        if leaves:
            delete_column(Q, R, qy[:k], z, position)
            k -= 1
            for i in range(position, k):
                active[i], s[i] = active[i + 1], s[i + 1]
            add_multiple(rho, qy[k], Q[k])
            add_multiple(u, -z[k], Q[k])
            state[j] = FREE
            for i in range(p):
                if state[i] == SPANNED:
                    state[i] = FREE

        # 4. Or a term enters: its columns of Q and R are ready from step 2.
        elif j >= 0:
            active[k], s[k], state[j] = j, sign, ACTIVE
            qy[k] = dot(Q[k], rho)
            # This is what Rᵀz = s gives, but solving that would move β by κ²·ε, and on a nearly
            # singular set flip signs everywhere. Taken so, the new term starts from zero.
            z[k] = qy[k] / t
            add_multiple(rho, -qy[k], Q[k])
            add_multiple(u, z[k], Q[k])
            k += 1

        # 5. Rounding from when ρ was longer must not come to look like a part of it.
        rho_norm = math.sqrt(dot(rho, rho))
        cleaned = max(cleaned, rho_norm)
        if rho_norm < cleaned / 2:
            rho_norm = cleaned = orthogonalise(Q, counting[:k], rho, qy, work)

        # 6. Solve afresh for β(t) and β(0), with the term that moved at exactly zero, and record.
        for i in range(k):
            beta[i] = qy[i] - t * z[i] if active[i] != j else 0.0
            at_zero[i] = qy[i]
        solve_pair(R, beta[:k], at_zero[:k])
        # A term that enters within a tie changes no coefficient, so it needs no row.
        if j < 0 or leaves or t < previous:
            if rows == len(lams):
                lams, starts = lengthened(lams, rows), lengthened(starts, rows)
            end = starts[rows]
            if end + k > len(values):
                values, terms = lengthened(values, end + k), lengthened(terms, end + k)
            for i in range(k):
                if s[i] * beta[i] * norms[active[i]] > noise:
                    terms[end], values[end] = active[i], beta[i]
                    end += 1
            lams[rows] = 2 * t if j >= 0 else lam_min
            rows += 1
            starts[rows] = end
        if j < 0:
            break

    return lams[:rows], starts[: rows + 1], terms[: starts[rows]], values[: starts[rows]]


@routine
def _try_column(
    column: Floats,
    norm: float,
    Q: Floats,
    R: Floats,
    active: Ints,
    counting: Ints,
    norms: Floats,
    work: Floats,
) -> int:
    """Write the next columns of Q and R, and say whether the active set spans this one already."""
    k = len(active)
    copy(Q[k], column)
    fill(R[k, :k], 0.0)
    length = orthogonalise(Q, counting[:k], Q[k], R[k], work)
    if length <= DEPENDENT * norm:
        return SPANNED
    if length < _NEARLY_SPANNED * norm:
        # A combination with large weights leaves a remainder of rounding as large as they are.
        copy(work, R[k, :k])
        solve(R, work[:k])
        weight = 0.0
        for i in range(k):
            weight += abs(work[i]) * norms[active[i]]
        if length <= 16 * EPSILON * weight:
            return SPANNED
    R[k, k] = length
    scale = 1 / length
    for i in range(len(column)):
        Q[k, i] *= scale
    return FREE
