"""Steps 4 and 5 of the compiled homotopy: update the QR factors, and solve with them."""

import math

from regviz.base.arrays import Ints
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
from regviz.solvers.jit.kernel_compiler import inlined, routine
from regviz.solvers.lasso.workspace_kernel import (
    ACTIVE,
    FREE,
    SPANNED,
    ActiveSet,
    Factors,
    LassoProblem,
)
from regviz.solvers.rounding import DEPENDENT, EPSILON

# A column with less than this fraction outside the active set's span gets a closer look.
_NEARLY_SPANNED = 1e-6


@routine
def is_spanned(problem: LassoProblem, terms: Ints, factors: Factors, j: int) -> bool:
    """Whether these terms span column j. If not, its columns of Q and R are left for `add_term`."""
    Q, R, work, k = factors.Q, factors.R, factors.work, len(terms)
    copy(Q[k], problem.A[j])
    fill(R[k, :k], 0.0)
    length = orthogonalise(Q, factors.counting[:k], Q[k], R[k], work)
    if length <= DEPENDENT * problem.norms[j]:
        return True
    if length < _NEARLY_SPANNED * problem.norms[j]:
        # A combination with large weights leaves a remainder of rounding as large as they are.
        copy(work, R[k, :k])
        solve(R, work[:k])
        weight = 0.0
        for i in range(k):
            weight += abs(work[i]) * problem.norms[terms[i]]
        if length <= 16 * EPSILON * weight:
            return True
    R[k, k] = length
    scale = 1 / length
    for i in range(Q.shape[1]):
        Q[k, i] *= scale
    return False


@inlined
def add_term(terms: Ints, factors: Factors, state: Ints, k: int, j: int, t: float) -> int:
    """Make column j active, take its part of y from ρ, and return the new k."""
    q, qy, z = factors.Q[k], factors.qy, factors.z
    rho, u = factors.residual[0], factors.residual[1]
    terms[k], state[j] = j, ACTIVE
    qy[k] = dot(q, rho)
    # This is what Rᵀz = s gives, but solving that would move β by κ²·ε, and on a nearly singular
    # set flip signs everywhere. Taken so, the new term starts from zero.
    z[k] = qy[k] / t
    add_multiple(rho, -qy[k], q)
    add_multiple(u, z[k], q)
    return k + 1


@inlined
def drop_term(terms: Ints, factors: Factors, state: Ints, k: int, j: int) -> int:
    """Make column j free, give its part of y back to ρ, and return the new k."""
    position = 0
    while terms[position] != j:
        position += 1
    delete_column(factors.Q, factors.R, factors.qy[:k], factors.z, position)
    k -= 1
    for i in range(position, k):
        terms[i] = terms[i + 1]
    add_multiple(factors.residual[0], factors.qy[k], factors.Q[k])
    add_multiple(factors.residual[1], -factors.z[k], factors.Q[k])
    state[j] = FREE
    for i in range(len(state)):
        if state[i] == SPANNED:
            state[i] = FREE
    return k


@inlined
def clean_residual(factors: Factors, k: int, longest: float) -> tuple[float, float]:
    """Orthogonalise ρ again when its length has halved, so that old rounding is no part of it.

    Returns ‖ρ‖, and `longest`: the greatest ‖ρ‖ since it was last orthogonalised.
    """
    rho = factors.residual[0]
    length = math.sqrt(dot(rho, rho))
    if length < longest / 2:
        length = orthogonalise(factors.Q, factors.counting[:k], rho, factors.qy, factors.work)
        return length, length
    return length, max(longest, length)


@inlined
def solve_coefficients(active: ActiveSet, factors: Factors, k: int, j: int, t: float) -> None:
    """Solve afresh for β(t) and β(0). If term j has just entered, its β(t) is exactly zero."""
    for i in range(k):
        active.beta[i] = factors.qy[i] - t * factors.z[i] if active.terms[i] != j else 0.0
        active.at_zero[i] = factors.qy[i]
    solve_pair(factors.R, active.beta[:k], active.at_zero[:k])
