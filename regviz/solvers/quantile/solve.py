"""The exact solution: near it by the interior, onto it by pivoting, and then the check.

Ties would stall the pivoting, and would make the answer depend on the start. So it runs on a
program whose targets and slopes are moved by tiny fixed amounts (Charnes, 1952). That program has
one optimal vertex, whose coefficients are then computed from the true targets.
"""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats
from regviz.solvers.quantile.interior import approach
from regviz.solvers.quantile.pivoting import Face, descend
from regviz.solvers.quantile.program import Program, Vertex

# These are shares of a target's size. A smaller one is tried if the larger has changed the answer.
_SHIFTS = (1e-9, 1e-12, 1e-15)
_TILT = 1e-10
# The interior-point method costs about as much as so many pivots, and one more for each term.
_WARM_STEPS = 30
_ROUNDING, _TRACE = 1e-13, 1e-7


class Solution(NamedTuple):
    beta: Floats
    vertex: Vertex
    is_optimal: bool


def solve(
    program: Program, start: Vertex | None = None, near: Floats | None = None, tilt: float = _TILT
) -> Solution:
    """Return the optimum. The columns of X, and the typical y, should be about 1 in size.

    `start` is a vertex of a program with the same rows and the same kinds of penalty, and `near`
    is as for `approach`. Of equally good fits, a positive `tilt` takes a low one.
    """
    (rows, terms), tilted = program.X.shape, _tilted(program, tilt)
    shifts = (np.abs(program.y) + 1) * _jitter(rows)[0]
    shifted, is_done = replace(tilted, y=program.y + _SHIFTS[0] * shifts), False
    most = 1000 + 50 * terms
    held = Vertex(
        np.zeros(terms), rows + np.arange(terms), np.append(program.y > 0, [False] * terms)
    )
    vertex = start or held
    if start or not terms or (terms > rows and program.l1.any()):
        with suppress(np.linalg.LinAlgError):
            vertex, is_done = descend(shifted, *vertex[:2], _WARM_STEPS + terms)
    if not is_done:
        with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
            vertex, is_done = descend(shifted, *approach(shifted, near), most)
    found = Solution(held.beta, held, False)
    found = _finish(program, shifted, vertex) if is_done else found
    for size in _SHIFTS[is_done:]:
        if found.is_optimal:
            break
        with suppress(np.linalg.LinAlgError):
            shifted = replace(tilted, y=program.y + size * shifts)
            found = _finish(program, shifted, descend(shifted, *found.vertex[:2], most)[0])
    return found


def dual_values(program: Program, solution: Solution) -> Floats:
    """Return the slope of each row's loss. For an active row it lies between −down and up."""
    return Face(_tilted(program, _TILT), solution.vertex.active).optimum(solution.vertex)[1]


def is_unique(program: Program, solution: Solution) -> bool:
    """Return False if the opposite tilt leads to other coefficients."""
    other = solve(program, solution.vertex, tilt=-_TILT).beta
    return bool((np.abs(other - solution.beta) <= 1e-6 * (1 + np.abs(other))).all())


def _finish(program: Program, shifted: Program, vertex: Vertex) -> Solution:
    """Any dual values prove the optimum if they close the gap. Under ties they are not unique."""
    face = Face(replace(shifted, y=program.y), vertex.active)
    beta, dual = face.optimum(vertex)
    # Ties leave a trace of rounding, or of the tilt, in coefficients that are 0.
    is_tied = np.count_nonzero(np.abs(program.y - program.X @ beta) < _TRACE) > len(face.rows)
    least = _TRACE / np.minimum(1 + program.l2, 1e3)
    least = least if is_tied else _ROUNDING * (program.l2 == 0)
    is_kept, cleaned = np.abs(beta) > least * np.abs(beta).max(initial=1.0), beta
    if beta[~is_kept].any():
        cleaned = beta * is_kept
        left = program.y[face.rows] - face.through @ cleaned
        cleaned[is_kept] += np.linalg.lstsq(face.through[:, is_kept], left, rcond=None)[0]
    if program.is_solved_by(cleaned, dual):
        return Solution(cleaned, vertex, True)
    others = Face(shifted, vertex.active).optimum(vertex)[1], np.zeros_like(dual)
    if any(program.is_solved_by(cleaned, other) for other in others):
        return Solution(cleaned, vertex, True)
    return Solution(beta, vertex, program.is_solved_by(beta, dual))


def _tilted(program: Program, tilt: float) -> Program:
    """Of terms that repeat each other, the lasso then keeps the first."""
    rows, terms = program.X.shape
    up = program.up * (1 - tilt * (1 + _jitter(rows)[1] / 10))
    return replace(program, up=up, l1=program.l1 * (1 + tilt * np.arange(terms) / max(terms, 1)))


@lru_cache(maxsize=2)
def _jitter(rows: int) -> Floats:
    return np.random.RandomState(np.random.PCG64(0)).uniform(-1, 1, (2, rows))
