"""Dense linear algebra for the kernels, whose steps are too small to repay a call to BLAS.

A matrix is stored one column to a row, so that each column is contiguous: `R[j, i]` is the entry
in row i and column j of an upper triangular factor.
"""

import math

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.kernel_compiler import routine, vectorised
from regviz.solvers.rounding import EPSILON


@vectorised
def dot(u: Floats, v: Floats) -> float:
    total = 0.0
    for i in range(len(u)):
        total += u[i] * v[i]
    return total


@vectorised
def add_multiple(v: Floats, factor: float, u: Floats) -> None:
    """v += factor·u, over the length of u."""
    for i in range(len(u)):
        v[i] += factor * u[i]


@routine
def fill(v: Floats, value: float) -> None:
    for i in range(len(v)):
        v[i] = value


@routine
def copy(v: Floats, u: Floats) -> None:
    """v = u, over the length of u."""
    for i in range(len(u)):
        v[i] = u[i]


@vectorised
def project(A: Floats, which: Ints, v: Floats, out: Floats) -> None:
    """out = A[:, which]ᵀv. Four columns at a time share each load of v."""
    whole = len(which) // 4 * 4
    for j in range(0, whole, 4):
        a, b, c, d = A[which[j]], A[which[j + 1]], A[which[j + 2]], A[which[j + 3]]
        va = vb = vc = vd = 0.0
        for i in range(len(v)):
            va += a[i] * v[i]
            vb += b[i] * v[i]
            vc += c[i] * v[i]
            vd += d[i] * v[i]
        out[j], out[j + 1], out[j + 2], out[j + 3] = va, vb, vc, vd
    for j in range(whole, len(which)):
        out[j] = dot(v, A[which[j]])


@vectorised
def project_pair(A: Floats, heights: Ints, which: Ints, pair: Floats, out: Floats) -> None:
    """out[:, which] = pair·A[:, which], for a pair of row vectors.

    Column j is zero from `heights[j]` on, which spares half of a triangular factor.
    """
    u, v, last = pair[0], pair[1], len(which) - 1
    for j in range(0, len(which), 4):
        # A short last block repeats its last column.
        ja, jb = which[j], which[min(j + 1, last)]
        jc, jd = which[min(j + 2, last)], which[min(j + 3, last)]
        a, b, c, d = A[ja], A[jb], A[jc], A[jd]
        ua = ub = uc = ud = va = vb = vc = vd = 0.0
        for i in range(max(heights[ja], heights[jb], heights[jc], heights[jd])):
            ua, va = ua + a[i] * u[i], va + a[i] * v[i]
            ub, vb = ub + b[i] * u[i], vb + b[i] * v[i]
            uc, vc = uc + c[i] * u[i], vc + c[i] * v[i]
            ud, vd = ud + d[i] * u[i], vd + d[i] * v[i]
        out[0, ja], out[0, jb], out[0, jc], out[0, jd] = ua, ub, uc, ud
        out[1, ja], out[1, jb], out[1, jc], out[1, jd] = va, vb, vc, vd


@vectorised
def subtract(A: Floats, which: Ints, x: Floats, v: Floats) -> None:
    """v −= A[:, which]·x."""
    whole = len(which) // 4 * 4
    for j in range(0, whole, 4):
        a, b, c, d = A[which[j]], A[which[j + 1]], A[which[j + 2]], A[which[j + 3]]
        xa, xb, xc, xd = x[j], x[j + 1], x[j + 2], x[j + 3]
        for i in range(len(v)):
            v[i] -= xa * a[i] + xb * b[i] + xc * c[i] + xd * d[i]
    for j in range(whole, len(which)):
        add_multiple(v, -x[j], A[which[j], : len(v)])


@vectorised
def solve(R: Floats, x: Floats) -> None:
    """x = R⁻¹x, on the leading block as large as x."""
    j = len(x) - 1
    while j >= 3:
        a, b, c, d = R[j], R[j - 1], R[j - 2], R[j - 3]
        xa, xb, xc, xd = _solve_four(R, x, j)
        for i in range(j - 3):
            x[i] -= xa * a[i] + xb * b[i] + xc * c[i] + xd * d[i]
        j -= 4
    while j >= 0:
        x[j] /= R[j, j]
        for i in range(j):
            x[i] -= x[j] * R[j, i]
        j -= 1


@vectorised
def solve_pair(R: Floats, x: Floats, y: Floats) -> None:
    """`solve` for two vectors, in little more than the time for one."""
    j = len(x) - 1
    while j >= 3:
        a, b, c, d = R[j], R[j - 1], R[j - 2], R[j - 3]
        xa, xb, xc, xd = _solve_four(R, x, j)
        ya, yb, yc, yd = _solve_four(R, y, j)
        for i in range(j - 3):
            x[i] -= xa * a[i] + xb * b[i] + xc * c[i] + xd * d[i]
            y[i] -= ya * a[i] + yb * b[i] + yc * c[i] + yd * d[i]
        j -= 4
    solve(R, x[: j + 1])
    solve(R, y[: j + 1])


@vectorised
def _solve_four(R: Floats, x: Floats, j: int) -> tuple[float, float, float, float]:
    # Reciprocals do not wait for the unknown before them, as divisions would.
    a, b, c, d = R[j], R[j - 1], R[j - 2], R[j - 3]
    xa = x[j] * (1 / a[j])
    xb = (x[j - 1] - xa * a[j - 1]) * (1 / b[j - 1])
    xc = (x[j - 2] - xa * a[j - 2] - xb * b[j - 2]) * (1 / c[j - 2])
    xd = (x[j - 3] - xa * a[j - 3] - xb * b[j - 3] - xc * c[j - 3]) * (1 / d[j - 3])
    x[j], x[j - 1], x[j - 2], x[j - 3] = xa, xb, xc, xd
    return xa, xb, xc, xd


@vectorised
def solve_transposed(R: Floats, x: Floats) -> None:
    """x = R⁻ᵀx, on the leading block as large as x."""
    whole = len(x) // 4 * 4
    for j in range(0, whole, 4):
        a, b, c, d = R[j], R[j + 1], R[j + 2], R[j + 3]
        sa = sb = sc = sd = 0.0
        for i in range(j):
            sa += a[i] * x[i]
            sb += b[i] * x[i]
            sc += c[i] * x[i]
            sd += d[i] * x[i]
        xa = (x[j] - sa) * (1 / a[j])
        xb = (x[j + 1] - sb - xa * b[j]) * (1 / b[j + 1])
        xc = (x[j + 2] - sc - xa * c[j] - xb * c[j + 1]) * (1 / c[j + 2])
        xd = (x[j + 3] - sd - xa * d[j] - xb * d[j + 1] - xc * d[j + 2]) * (1 / d[j + 3])
        x[j], x[j + 1], x[j + 2], x[j + 3] = xa, xb, xc, xd
    for j in range(whole, len(x)):
        x[j] = (x[j] - dot(x[:j], R[j])) / R[j, j]


@routine
def orthogonalise(Q: Floats, which: Ints, v: Floats, taken: Floats, work: Floats) -> float:
    """Take from v its parts along Q[:, which], add them to `taken`, and return the length left.

    Gram–Schmidt, repeated while a pass cancels so much that rounding may have tilted the rest.
    """
    before = dot(v, v)
    after = before
    # In blocks of about 64 kB, so that the columns are still in cache when read the second time.
    step = 8 + 2048 // (len(v) + 1) * 4
    for repeat in range(5):
        # What correlated columns share goes with the first block. If that is done twice, the other
        # blocks see only what is left, and one pass over them is often enough.
        end = step if repeat == 0 and len(which) > 2 * step else len(which)
        for first in range(0, end, step):
            block = which[first : first + step]
            project(Q, block, v, work)
            # A second pass often finds nothing but its own rounding.
            if dot(work[: len(block)], work) > (4 * EPSILON) ** 2 * before:
                subtract(Q, block, work, v)
                add_multiple(taken[first:], 1.0, work[: len(block)])
        after = dot(v, v)
        if after >= 0.5 * before and end == len(which):
            break
        before = after
    return math.sqrt(after)


@routine
def delete_column(Q: Floats, R: Floats, qy: Floats, z: Floats, position: int) -> None:
    """Remove one column from a QR factorisation with len(qy) columns, by Givens rotations.

    qy and z are vectors in the basis Q. The last place in all three is left holding what was lost.
    """
    k = len(qy)
    for j in range(position, k - 1):
        copy(R[j], R[j + 1, : j + 2])
    for j in range(position, k - 1):
        length = math.hypot(R[j, j], R[j, j + 1])
        cos, sin = R[j, j] / length, R[j, j + 1] / length
        for i in range(j, k - 1):
            a, b = R[i, j], R[i, j + 1]
            R[i, j], R[i, j + 1] = cos * a + sin * b, cos * b - sin * a
        qy[j], qy[j + 1] = cos * qy[j] + sin * qy[j + 1], cos * qy[j + 1] - sin * qy[j]
        z[j], z[j + 1] = cos * z[j] + sin * z[j + 1], cos * z[j + 1] - sin * z[j]
        u, v = Q[j], Q[j + 1]
        for i in range(len(u)):
            u[i], v[i] = cos * u[i] + sin * v[i], cos * v[i] - sin * u[i]
