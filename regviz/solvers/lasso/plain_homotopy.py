"""The lasso homotopy in plain NumPy. It explains, tests and stands in for `homotopy_kernel.py`.

The method is that of Osborne, Presnell and Turlach (2000), "A new approach to variable selection
in least squares problems". With t = λ/2, an active set with signs s and its columns factored as
QR, everything is linear in t:

    coefficients    β(t) = R⁻¹(Qᵀy − t·z)     z = R⁻ᵀs
    residual        r(t) = ρ + t·u            ρ = y − QQᵀy,  u = Qz

This is the solution while each active β keeps its sign and each other column a has |aᵀr| ≤ t.
An event is the t at which one of those conditions fails. The path goes from event to event.
"""

import math
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.tasks import checkpoint
from regviz.solvers.rounding import DEPENDENT, EPSILON

# A part of y smaller than this fraction of it, or a gap between two knots, is rounding.
_ROUNDING = 8 * EPSILON


class PathSegment(NamedTuple):
    """The path from one event down to the next. Coefficients are in the order of `active`."""

    active: list[int]
    Q: Floats
    R: Floats
    beta: Floats
    """β(t) at the upper end."""
    at_zero: Floats
    """β(0), the least-squares coefficients."""
    rho: Floats
    u: Floats


def homotopy(
    A: Floats, y: Floats, norms: Floats, lam_min: float
) -> tuple[Floats, Ints, Ints, Floats]:
    """The rows that `LassoPath` takes. `A` holds one column to a row, and `norms` their lengths."""
    y_norm = float(np.linalg.norm(y))
    t, t_min = math.inf, lam_min / 2
    s = np.zeros(len(A))
    segment = solve_coefficients(A, y, [], s, t, entered=False)
    visited: set[bytes] = set()
    rows: list[tuple[float, Ints, Floats]] = []

    while True:
        checkpoint()
        # 1. Find when each active coefficient would reach zero.
        exits = time_exits(segment, s, norms, y_norm, t)
        # 2. Find when each other column would reach the bound.
        when, new_s = time_entries(segment, A, norms, y_norm)
        when[segment.active], new_s[segment.active] = exits, 0.0
        # 3. Move down to the first of these events, or to the end of the path if j < 0.
        previous = t
        j, t = next_event(when, s, new_s, visited, t, t_min)
        # 4. Add or drop term j.
        enters = j >= 0 and j not in segment.active
        active = [*segment.active, j] if enters else [i for i in segment.active if i != j]
        if j >= 0:
            visited.add(s.tobytes())
            s[j] = new_s[j]
        # 5. Solve for β(t) and β(0).
        segment = solve_coefficients(A, y, active, s, t, enters)
        # 6. Record β(t). A term that enters within a tie changes no coefficient, so it has no row.
        if t < previous or not enters:
            rows.append((2 * t if j >= 0 else lam_min, *record_row(segment, A, y, norms, s, t)))
        if j < 0:
            lams, terms, values = zip(*rows, strict=True)
            starts = np.cumsum([0, *map(len, terms)])
            return np.array(lams), starts, np.concatenate(terms), np.concatenate(values)


def interpolate(
    lams: Floats, starts: Ints, terms: Ints, values: Floats, wanted: Floats, out: Floats
) -> bool:
    """Add the solution at each wanted λ to its row of `out`. False if one is off the path."""
    if not (wanted >= lams[-1]).all():
        return False
    # The first row at or below each λ. Above the top row every coefficient is zero.
    for row, lam, below in zip(out, wanted, np.searchsorted(-lams, -wanted), strict=True):
        if below:
            high, low = lams[below - 1], lams[below]
            for at, weight in ((below - 1, lam - low), (below, high - lam)):
                own = slice(starts[at], starts[at + 1])
                row[terms[own]] += weight / (high - low) * values[own]
    return True


def time_exits(segment: PathSegment, s: Floats, norms: Floats, y_norm: float, t: float) -> Floats:
    """A coefficient reaches zero if β(0) has the wrong sign. The time is 0 if it does not."""
    active = segment.active
    distance, overshoot = np.maximum(s[active] * segment.beta, 0), -s[active] * segment.at_zero
    crosses = overshoot * norms[active] > _ROUNDING * y_norm
    return t * np.divide(overshoot, overshoot + distance, out=np.zeros(len(active)), where=crosses)


def time_entries(
    segment: PathSegment, A: Floats, norms: Floats, y_norm: float
) -> tuple[Floats, Floats]:
    """The t at which aᵀρ + t·aᵀu meets ±t, and on which side. The time is 0 if a cannot enter."""
    inside = segment.Q.T @ A.T
    outside = np.linalg.norm(A.T - segment.Q @ inside, axis=0)
    # A combination with large weights leaves a remainder of rounding as large as they are.
    weight = norms[segment.active] @ np.abs(np.linalg.solve(segment.R, inside))
    independent = (norms > 0) & (outside > np.maximum(DEPENDENT * norms, 16 * EPSILON * weight))
    correlation = A @ segment.rho
    size, side = np.abs(correlation), np.sign(correlation)
    # The part of y that a column would explain has length size / outside.
    useful = independent & (size > DEPENDENT * y_norm * outside)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(useful, size / np.maximum(1 - side * (A @ segment.u), 0), 0.0), side


def next_event(
    when: Floats, s: Floats, new_s: Floats, visited: set[bytes], t: float, t_min: float
) -> tuple[int, float]:
    """The column that moves first and its t, or −1 and t_min."""
    when = np.minimum(when, t)
    while (latest := float(when.max(initial=0.0))) > t_min * (1 + _ROUNDING):
        # In a tie the lowest index goes first. Under this rule of Murty's, a tie must end.
        j = int(np.argmax(when >= latest * (1 - _ROUNDING)))
        signs = s.copy()
        signs[j] = new_s[j]
        # Only rounding can lead back to a pattern of signs, and it could then cycle for ever.
        if signs.tobytes() not in visited:
            return j, latest if latest < t * (1 - _ROUNDING) else t
        when[j] = 0.0
    return -1, t_min


def solve_coefficients(
    A: Floats, y: Floats, active: list[int], s: Floats, t: float, entered: bool
) -> PathSegment:
    """The formulas at the top of this file. `entered` says that the last active term is new."""
    Q, R = np.linalg.qr(A[active].T)
    qy = Q.T @ y
    # Reversed, Rᵀ is upper triangular, so `solve` exchanges no rows of very different scales.
    z = np.linalg.solve(R.T[::-1, ::-1], s[active][::-1])[::-1]
    shrunk = qy - t * z
    if entered:
        shrunk[-1] = 0.0  # The new term starts from exactly zero.
    rho = y - Q @ qy
    rho -= Q @ (Q.T @ rho)  # A second pass removes the rounding of the first.
    beta, at_zero = np.linalg.solve(R, shrunk), np.linalg.solve(R, qy)
    return PathSegment(active, Q, R, beta, at_zero, rho, Q @ z)


def record_row(
    segment: PathSegment, A: Floats, y: Floats, norms: Floats, s: Floats, t: float
) -> tuple[Ints, Floats]:
    """The terms and values of the coefficients that are more than rounding."""
    noise = _ROUNDING * np.linalg.norm(y)
    while True:
        terms = np.array(segment.active, np.intp)
        sizes = s[terms] * segment.beta * norms[terms]
        kept = sizes > noise
        if not (sizes < -noise).any():
            return terms[kept], segment.beta[kept]
        # Rounding gave a wrong sign, and nearly parallel terms made up for it. Solve without it.
        segment = solve_coefficients(A, y, terms[kept].tolist(), s, t, entered=False)
