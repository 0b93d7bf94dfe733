"""The residual r and the pull aᵀr of each column, which skip the zeros of a triangular factor."""

import math

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.algebra_kernel import copy, fill, project, subtract
from regviz.solvers.jit.kernel_compiler import routine

_BLOCK = 32


@routine
def find_pull(
    A: Floats,
    heights: Ints,
    y: Floats,
    active: Ints,
    x: Floats,
    order: Ints,
    r: Floats,
    pull: Floats,
    marks: Floats,
    work: Floats,
) -> None:
    """Find r, and the pull of the active columns. `order` gets those columns, then the others.

    Both lists are in the order of A, in which neighbours end at about the same height.
    """
    fill(marks, math.nan)
    for i in range(len(active)):
        marks[active[i]] = x[i]
    k, others = 0, len(active)
    for j in range(len(A)):
        if math.isnan(marks[j]):
            order[others] = j
            others += 1
        else:
            order[k], work[k] = j, marks[j]
            k += 1
    copy(r, y)
    for first in range(0, k, _BLOCK):
        block = order[first : min(first + _BLOCK, k)]
        subtract(A, block, work[first:], r[: _tallest(heights, block)])
    project_onto(A, heights, order[:k], r, pull, work)


@routine
def project_onto(
    A: Floats, heights: Ints, which: Ints, r: Floats, pull: Floats, work: Floats
) -> None:
    """pull[which] = A[:, which]ᵀr."""
    for first in range(0, len(which), _BLOCK):
        block = which[first : first + _BLOCK]
        project(A, block, r[: _tallest(heights, block)], work)
        for i in range(len(block)):
            pull[block[i]] = work[i]


@routine
def _tallest(heights: Ints, which: Ints) -> int:
    tallest = 0
    for j in which:
        tallest = max(tallest, heights[j])
    return tallest
