"""Branch and bound over subsets, compiled.

The bound is that of Furnival and Wilson (1974), "Regressions by leaps and bounds": no subset fits
better than a set that contains it. A node has some terms chosen, and holds the triangular factor of
[y, candidates] with the chosen terms projected out. Its child i chooses candidate i and keeps only
those before it, so the factor's rows past i hold the bound for that child's whole subtree.
"""

import math

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints
from regviz.solvers.jit.algebra_kernel import fill
from regviz.solvers.jit.kernel_compiler import (
    FLAG,
    INDICES,
    INTEGER,
    REAL,
    kernel,
    routine,
    stopped,
    vectorised,
    writable,
)
from regviz.solvers.rounding import DEPENDENT, DOUBT, EPSILON, MARGIN

# What visiting a node costs, in operations, however small its factor; and each row, however short.
_OVERHEAD, _ROW_OVERHEAD = 50, 16


@kernel(
    writable(REAL, 3),
    writable(REAL, 2),
    writable(REAL, 2),
    writable(INTEGER, 1),
    INTEGER,
    INTEGER,
    INDICES,
    writable(REAL, 1),
    writable(REAL, 1),
    writable(INTEGER, 2),
    INTEGER,
    FLAG,
)
def branch_and_bound(
    factors: Floats,
    chosen_rows: Floats,
    bounds: Floats,
    child: Ints,
    depth: int,
    smallest: int,
    labels: Ints,
    scores: Floats,
    rss: Floats,
    supports: Ints,
    budget: int,
    stop: NDArray[np.uint8],
) -> tuple[int, int]:
    """Search sizes `smallest` to len(child) for about `budget` operations.

    Returns the new depth, and the operations that were spent.
    The first five arguments are the stack, one entry for each depth, so the search resumes where it
    paused. Start it at depth 0 with child[0] = 0; it has finished at depth −1. Column 0 of a factor
    is y and column i is term labels[i − 1]. Improvements go into the arrays of a `Records`.
    """
    largest, n, width = factors.shape
    carry, along, squares = np.empty(width), np.empty(width), np.empty(width)
    beta, given, records = np.empty(largest), budget, (scores, rss, supports)

    while depth >= 0 and budget > 0 and not stopped(stop):
        W = factors[depth]
        count = child[depth - 1] - 1 if depth else width - 1
        rows = min(count + 1, n - depth)

        # 1. On arrival, find the bounds and try each candidate as the last term.
        if child[depth] == 0:
            budget -= rows * (count + _ROW_OVERHEAD) + _OVERHEAD
            _measure(W, rows, count, bounds[depth], along, squares)
            total = bounds[depth, 0]
            # The quick test below subtracts from `total`, so it lets near misses through.
            slack = 16 * EPSILON * total
            bar = _bar(scores[depth + 1]) + slack
            for i in range(1, count + 1):
                if along[i] ** 2 > (total - bar) * squares[i] and squares[i] > DEPENDENT**2:
                    child[depth] = i
                    budget -= rows + depth * depth
                    slope = along[i] / squares[i]
                    _offer(W, rows, chosen_rows, child, depth, slope, beta, labels, records)
                    bar = _bar(scores[depth + 1]) + slack
            child[depth] = count + 1

        # 2. The next child has fewer candidates than the last, so once one is cut off, all are.
        # The smallest size that it can offer has the weakest record to beat.
        child[depth] -= 1
        i = child[depth]
        size = max(depth + 2, smallest)
        if size > min(largest, depth + i) or bounds[depth, min(i, rows)] >= _bar(scores[size]):
            depth -= 1
            continue

        # 3. Descend, unless the chosen terms span this candidate already.
        budget -= min(i, rows) * (i + _ROW_OVERHEAD) + _OVERHEAD
        if _choose(W, rows, i, bounds[depth], factors[depth + 1], carry) > DEPENDENT:
            for j in range(i + 1):
                chosen_rows[depth, j] = carry[j]
            depth += 1
            child[depth] = 0
    return depth, given - budget


@routine
def _bar(score: float) -> float:
    """The residual sum of squares that a subset must get below to improve on this score."""
    return max(score - MARGIN, 0.0) ** 2


@vectorised
def _measure(
    W: Floats, rows: int, count: int, tails: Floats, along: Floats, squares: Floats
) -> None:
    """Each column's product with y and with itself, and y's sum of squares from each row down."""
    fill(along[: count + 1], 0.0)
    fill(squares[: count + 1], 0.0)
    tails[rows] = 0.0
    for r in range(rows - 1, -1, -1):
        y = W[r, 0]
        tails[r] = tails[r + 1] + y * y
        row, a, s = W[r, r + 1 : count + 1], along[r + 1 :], squares[r + 1 :]
        for j in range(len(row)):
            a[j] += y * row[j]
            s[j] += row[j] * row[j]


@vectorised
def _choose(W: Floats, rows: int, i: int, tails: Floats, out: Floats, carry: Floats) -> float:
    """Rotate candidate i into one row, `carry`, leaving the child's factor. Returns its length."""
    last = min(i, rows) - 1
    if last < 0:
        return 0.0
    for j in range(i + 1):
        carry[j] = W[last, j] if j == 0 or j > last else 0.0
    if rows > i:
        out[last, 0] = math.sqrt(tails[i])
    length: float = carry[i]
    squares = length * length
    for r in range(last - 1, -1, -1):
        # Summing squares apart from the rotations keeps the square roots off the critical path.
        squares += W[r, i] * W[r, i]
        longer = math.sqrt(squares)
        cos, sin = (W[r, i] / longer, length / longer) if squares > 1e-200 else (1.0, 0.0)
        length = longer
        out[r, 0], carry[0] = cos * carry[0] - sin * W[r, 0], cos * W[r, 0] + sin * carry[0]
        row, new, rest = W[r, r + 1 : i], out[r, r + 1 :], carry[r + 1 :]
        for j in range(len(row)):
            new[j], rest[j] = cos * rest[j] - sin * row[j], cos * row[j] + sin * rest[j]
    carry[i] = length
    return abs(length)


@routine
def _offer(
    W: Floats,
    rows: int,
    chosen_rows: Floats,
    child: Ints,
    depth: int,
    slope: float,
    beta: Floats,
    labels: Ints,
    records: tuple[Floats, Floats, Ints],
) -> None:
    """Record the subset child[:depth + 1] if it fits better than rounding can explain."""
    scores, rss, supports = records
    i = child[depth]
    left = 0.0
    for r in range(rows):
        left += (W[r, 0] - (slope * W[r, i] if r < i else 0.0)) ** 2
    # Nearly dependent columns can seem to fit anything. Their huge coefficients give them away.
    beta[depth], weight = slope, abs(slope)
    for level in range(depth - 1, -1, -1):
        value = chosen_rows[level, 0]
        for later in range(level + 1, depth + 1):
            value -= chosen_rows[level, child[later]] * beta[later]
        beta[level] = value / chosen_rows[level, child[level]]
        weight += abs(beta[level])
    score = math.sqrt(left) + DOUBT * weight
    if score < scores[depth + 1] - MARGIN:
        for size in range(depth + 1, len(scores)):
            if score <= scores[size] + MARGIN:
                scores[size], rss[size] = score, left
                for level in range(size):
                    supports[size, level] = labels[child[level] - 1] if level <= depth else -1
