"""The elastic net by an active-set method, compiled.

The method is the feature-sign search of Lee, Battle, Raina and Ng (2007), "Efficient sparse coding
algorithms", with terms entering and leaving in batches. With t = l1/2 and the signs s of the active
terms held fixed, the objective is a quadratic whose minimum is one Newton step away:

    g = Aᵀ(y − Aβ) − l2·β − t·s        δ = (AᵀA + l2·I)⁻¹g

AᵀA only proposes steps. g always comes from A itself and steps repeat until they vanish, so the
answer is as accurate as one from QR. If they do not vanish, the kernel says so.
"""

import math

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints
from regviz.solvers.elastic_net.cholesky_kernel import (
    cholesky,
    compact,
    remove_column,
    solve_shifted,
)
from regviz.solvers.elastic_net.gradient_kernel import find_pull, project_onto
from regviz.solvers.jit.algebra_kernel import (
    add_multiple,
    copy,
    dot,
    fill,
    project,
    solve,
    solve_transposed,
    subtract,
)
from regviz.solvers.jit.kernel_compiler import (
    FLAG,
    INTEGER,
    MATRIX,
    REAL,
    VECTOR,
    kernel,
    routine,
    stopped,
    writable,
)
from regviz.solvers.lasso.workspace_kernel import column_heights
from regviz.solvers.rounding import DEPENDENT, EPSILON

# Steps that stop shrinking while still this large a part of y have stalled, and not converged.
_STALLED = 1e-8
# With fewer active terms, a fresh factor costs no more than making do with an old one.
_LEAST_REUSED = 48
# Later steps admit terms only at the exact minimum, which makes sure that the search ends.
_EARLY_STEPS = 6
# The places in `held`: the sizes that the arrays of the workspace cover, the iterations that were
# spent since the factor was made, and the l2 that it was made for.
ACTIVE, FORMED, FACTORED, SPENT, L2 = range(5)


@kernel(
    *(MATRIX, VECTOR, VECTOR, VECTOR, VECTOR, writable(REAL, 1), writable(REAL, 2)),
    *(writable(REAL, 2), writable(REAL, 2), writable(INTEGER, 1), writable(REAL, 1), FLAG),
)
def feature_sign(
    A: Floats,
    y: Floats,
    norms: Floats,
    l1s: Floats,
    l2s: Floats,
    beta: Floats,
    out: Floats,
    gram: Floats,
    R: Floats,
    active: Ints,
    held: Floats,
    stop: NDArray[np.uint8],
) -> int:
    """Solve each pair of penalties in turn, moving `beta` along. Returns how many were solved.

    `A` holds one column of the design to a row, and `norms` their lengths. The next four arrays
    are the workspace, which a later call may go on with: AᵀA over the `active` columns, and the
    Cholesky factor of that (or of AAᵀ) plus l2·I. With `held` all zero, it starts from `beta`.
    """
    (p, n), most = A.shape, len(gram)
    dual = n if p > most else 0
    outer = np.empty((dual, dual))
    # The first k places describe the active terms; x holds their coefficients.
    x, s, g, delta = np.empty(p), np.empty(p), np.empty(p), np.empty(p)
    # The residual, Aᵀr for every column, and a mark on each column that `outer` includes.
    r, pull, in_outer = np.empty(n), np.empty(p), np.empty(p)
    trial, work, moved = np.empty(p), np.empty(n), np.empty(p, np.intp)
    room = np.empty((4, most))
    # The active columns in the order of A, and then the others.
    order, heights = np.empty(p, np.intp), column_heights(A)

    y_norm = math.sqrt(dot(y, y))
    fill(in_outer, 0.0)
    for i in range(dual):
        fill(outer[i], 0.0)
    # How many leading active terms `gram` and `R` cover. In the dual form R covers all or none.
    k, formed, factored = int(held[ACTIVE]), int(held[FORMED]), int(held[FACTORED])
    spent, factor_l2 = int(held[SPENT]), held[L2]
    # numba would compile each routine once more for a literal 0.
    zero = k - k
    for j in range(p):
        if not held[ACTIVE] and beta[j] != 0 and norms[j] > 0:
            active[k] = j
            k += 1
    for i in range(k):
        x[i], s[i] = beta[active[i]], math.copysign(1.0, beta[active[i]])

    for row in range(len(l1s)):
        t, l2 = l1s[row] / 2, l2s[row]
        if not _LEAST_REUSED <= k <= most:
            factored = 0
        previous = math.inf
        converged = solved = False
        # Far more steps than any solve needs, so that rounding cannot make a cycle endless.
        for step in range(200 + 10 * p):
            # 1. The residual and the gradient on the active set. The last λ has left its own.
            if step or not row:
                find_pull(A, heights, y, active[:k], x, order, r, pull, trial, delta)
            terms = 0.0
            for i in range(k):
                g[i] = pull[active[i]] - l2 * x[i] - t * s[i]
                terms += abs(x[i]) * norms[active[i]]
            noise = 8 * EPSILON * (y_norm + terms)

            # 2. At the minimum for these signs, admit the columns that pull harder than t.
            # One whole step comes so near that it is worth looking, unless the columns are many.
            if converged or (previous < math.inf and step < _EARLY_STEPS and not dual):
                if converged and not _flat(
                    g, x, active[:k], norms, noise + DEPENDENT * y_norm, t, l2
                ):
                    break
                project_onto(A, heights, order[k:], r, pull, trial)
                grown = _admit(pull, norms, noise, t, order[k:], active, x, s, k)
                solved = converged and grown == k
                if solved:
                    break
                for i in range(k, grown):
                    g[i] = pull[active[i]] - t * s[i]
                if grown > most:
                    factored = 0
                k, converged, previous = grown, False, previous if grown == k else math.inf

            # 3. The Newton step.
            copy(delta, g[:k])
            if k <= most:
                for i in range(formed, k):
                    if not stopped(stop):
                        project(A, active[: i + 1], A[active[i], : heights[active[i]]], gram[i])
                formed = k
                # The factor for an earlier l2 serves until it has cost as much as a new one would.
                if not factored or (factor_l2 != l2 and 4 * spent > k):
                    factored, spent, factor_l2 = zero, zero, l2
                iterations = -1
                if cholesky(gram, factor_l2, R, factored, k, stop):
                    enough = DEPENDENT * y_norm / 8
                    iterations = solve_shifted(R, factor_l2 - l2, delta[:k], enough, room)
                if iterations < 0 and factor_l2 == l2:
                    break
                if iterations < 0:
                    factored = 0
                    continue
                spent += iterations
            else:
                if factored < k:
                    _update_outer(A, active[:k], in_outer, trial, outer, stop)
                    if not cholesky(outer, l2, R, zero, n, stop):
                        break
                _woodbury(A, active[:k], R, l2, delta, work, trial)
            factored = k
            decrement = dot(g[:k], delta)
            if stopped(stop) or not abs(decrement) < math.inf:
                break

            # 4. Take it if no sign changes. Done when steps are negligible or stop shrinking.
            reach = _reach(x[:k], s, delta) if t > 0 else math.inf
            if reach > 1:
                add_multiple(x, 1.0, delta[:k])
                size = math.sqrt(abs(decrement))
                converged = size <= DEPENDENT * y_norm or size > previous / 2
                if converged and size > _STALLED * y_norm:
                    break
                previous = size
                continue

            # 5. Otherwise go as far as the signs allow, and drop the terms that reach zero.
            _blocked_step(A, active[:k], x, s, g, delta, reach, decrement, l2, trial, work)
            kept = zero
            for i in range(k):
                if s[i] != 0:
                    moved[kept], active[kept], x[kept], s[kept] = i, active[i], x[i], s[i]
                    kept += 1
                elif _LEAST_REUSED <= k <= most:
                    remove_column(R, factored, kept, trial, pull)
                    factored -= 1
                else:
                    factored = min(factored, kept) if k <= most else 0
            formed = compact(gram, moved[:kept], formed)
            k, previous = kept, math.inf

        fill(beta, 0.0)
        for i in range(k):
            beta[active[i]] = x[i]
        if not solved:
            fill(held, 0.0)
            return row
        copy(out[row], beta)
    held[ACTIVE], held[FORMED], held[FACTORED], held[SPENT] = k, formed, factored, spent
    held[L2] = factor_l2
    return len(l1s)


@routine
def _flat(
    g: Floats, x: Floats, active: Ints, norms: Floats, noise: float, t: float, l2: float
) -> bool:
    """Whether the gradient on the active set is no more than rounding."""
    flat = True
    for i in range(len(active)):
        flat &= abs(g[i]) <= noise * norms[active[i]] + 8 * EPSILON * (t + l2 * abs(x[i]))
    return flat


@routine
def _admit(
    pull: Floats,
    norms: Floats,
    noise: float,
    t: float,
    free: Ints,
    active: Ints,
    x: Floats,
    s: Floats,
    k: int,
) -> int:
    """Append the worst violators to the active set, at zero, and return its new size."""
    count, strongest = k, t
    for j in free:
        if norms[j] > 0 and abs(pull[j]) > t + noise * norms[j]:
            active[count] = j
            count += 1
            strongest = max(strongest, abs(pull[j]))
    # Most of a crowd would only leave again, so raise the bar until the set at most doubles.
    bar = t
    for _ in range(30):
        if count <= 2 * k + 8 or t == 0:
            break
        bar += (strongest - bar) / 4
        crowd, count = count, k
        for i in range(k, crowd):
            if abs(pull[active[i]]) >= bar:
                active[count] = active[i]
                count += 1
    for i in range(k, count):
        x[i], s[i] = 0.0, math.copysign(1.0, pull[active[i]])
    return count


@routine
def _update_outer(
    A: Floats, active: Ints, held: Floats, wanted: Floats, outer: Floats, stop: NDArray[np.uint8]
) -> None:
    """Make `outer` the sum of aaᵀ over the active columns. `held` marks those it has now."""
    fill(wanted, 0.0)
    for i in range(len(active)):
        wanted[active[i]] = 1.0
    for j in range(len(A)):
        if wanted[j] != held[j] and not stopped(stop):
            for i in range(len(outer)):
                add_multiple(outer[i], (wanted[j] - held[j]) * A[j, i], A[j, : i + 1])
            held[j] = wanted[j]


@routine
def _woodbury(
    A: Floats, active: Ints, R: Floats, l2: float, g: Floats, v: Floats, back: Floats
) -> None:
    """g = (AᵀA + l2·I)⁻¹g = (g − Aᵀ(AAᵀ + l2·I)⁻¹Ag) / l2."""
    fill(v, 0.0)
    subtract(A, active, g, v)
    solve_transposed(R, v)
    solve(R, v)
    project(A, active, v, back)
    for i in range(len(active)):
        g[i] = (g[i] + back[i]) / l2


@routine
def _reach(x: Floats, s: Floats, delta: Floats) -> float:
    """The multiple of δ at which the first term reaches zero."""
    reach = math.inf
    for i in range(len(x)):
        if s[i] * delta[i] < 0:
            reach = min(reach, abs(x[i] / delta[i]))
    return reach


@routine
def _blocked_step(
    A: Floats,
    active: Ints,
    x: Floats,
    s: Floats,
    g: Floats,
    delta: Floats,
    reach: float,
    decrement: float,
    l2: float,
    clipped: Floats,
    work: Floats,
) -> None:
    """Move x downhill to where some terms are zero, and clear their signs.

    Stopping at the first zero always descends. Going further and holding each term at zero as it
    gets there drops many at once, so that is taken when it descends more.
    """
    k = len(active)
    length = 1.0
    for _ in range(4 if reach > 0 else 0):
        for i in range(k):
            crosses = s[i] * (x[i] + length * delta[i]) < 0
            clipped[i] = -x[i] if crosses else length * delta[i]
        fill(work, 0.0)
        subtract(A, active, clipped, work)
        gain = 2 * dot(g[:k], clipped) - dot(work, work) - l2 * dot(clipped[:k], clipped)
        if gain > reach * (2 - reach) * decrement:
            reach = max(reach, length)
            break
        length /= 3
        if length <= reach:
            break
    for i in range(k):
        if s[i] * delta[i] < 0 and abs(x[i] / delta[i]) <= reach:
            s[i] = 0.0
        x[i] += reach * delta[i]
