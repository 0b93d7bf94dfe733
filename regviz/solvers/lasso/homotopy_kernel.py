"""The lasso homotopy, compiled. Read `plain_homotopy.py` first: it has the same steps and notation.

This version is faster in two ways. It updates the QR factors instead of computing them again
(`factors_kernel.py`), and it skips columns that cannot be next (`events_kernel.py`).
"""

import math

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.algebra_kernel import dot
from regviz.solvers.jit.kernel_compiler import FLAG, MATRIX, REAL, VECTOR, kernel, stopped
from regviz.solvers.lasso.events_kernel import Tie, after_move, next_event, time_entries, time_exits
from regviz.solvers.lasso.factors_kernel import (
    add_term,
    clean_residual,
    drop_term,
    solve_coefficients,
)
from regviz.solvers.lasso.rows_kernel import new_rows, record_row, with_room
from regviz.solvers.lasso.workspace_kernel import (
    ACTIVE,
    ROUNDING,
    LassoProblem,
    column_heights,
    new_workspace,
)


@kernel(MATRIX, VECTOR, VECTOR, REAL, FLAG)
def homotopy(
    A: Floats, y: Floats, norms: Floats, lam_min: float, stop: NDArray[np.uint8]
) -> tuple[Floats, Ints, Ints, Floats]:
    """The solution at each event and at `lam_min`: the rows of `rows_kernel.py`.

    `A` holds one column of the design to a row, and `norms` their lengths.
    """
    active, factors, events, screening = new_workspace(y, norms)
    rho_norm = longest = math.sqrt(dot(factors.residual[0], factors.residual[0]))
    problem = LassoProblem(A, norms, column_heights(A), lam_min / 2, ROUNDING * rho_norm, stop)
    rows = new_rows()
    # Not a literal 0, for which numba would compile each routine once more.
    k = count = int(np.intp(0))
    tie = Tie(pattern=k, visited=np.empty(64, np.intp), size=k)
    t = math.inf

    while True:
        # 1. Find when each active coefficient would reach zero.
        time_exits(problem, active, events, k, t)
        # 2. Find when each other column would reach the bound.
        horizon = time_entries(problem, factors.residual, events, screening, k, rho_norm)
        # 3. Move down to the first of these events, or to the end of the path if j < 0.
        previous = t
        j, t = next_event(problem, active, factors, events, screening, tie, k, t, horizon, rho_norm)
        if stopped(stop):
            break
        # 4. Drop or add term j.
        enters = j >= 0 and events.state[j] != ACTIVE
        if j >= 0:
            tie = after_move(tie, j, events.s[j], previous, t)
            if enters:
                k = add_term(active.terms, factors, events.state, k, j, t)
            else:
                k = drop_term(active.terms, factors, events.state, k, j)
        rho_norm, longest = clean_residual(factors, k, longest)
        # 5. Solve for β(t) and β(0).
        solve_coefficients(active, factors, k, j, t)
        # 6. Record β(t). A term that enters within a tie changes no coefficient, so it has no row.
        if t < previous or not enters:
            # Asked here, because every call of `with_room` counts references to four arrays.
            if count == len(rows.lams) or rows.starts[count] + k > len(rows.values):
                rows = with_room(rows, count, k)
            record_row(rows, count, 2 * t if j >= 0 else lam_min, problem, active, events.s, k)
            count += 1
        if j < 0:
            break

    end = rows.starts[count]
    return rows.lams[:count], rows.starts[: count + 1], rows.terms[:end], rows.values[:end]
