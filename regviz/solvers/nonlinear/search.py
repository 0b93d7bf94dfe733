"""A search for the parameters with no starting values. Its optimum is the best that it found.

1. Try many random points, and polish the best of each of several shares of them.
2. Keep the best optimum, draw a few of its parameters again, and polish the best of those points.
   That frees one term from a wrong place while the others stay right. Try new points too.
3. Repeat step 2 until it gains nothing.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.solvers.nonlinear.projection import Optimum, Searchable

_POINTS, _SHARES = 960, 5
_POINTS_PER_SET, _MOST_SETS, _POINTS_AFRESH = 128, 6, 32
_MOST_ROUNDS, _IDLE_ROUNDS = 8, 2
ROUGH, ROUGH_STEPS = 1e-6, 40
FINE, FINE_STEPS = 1e-15, 1000
# Optima whose RSS is within this share are taken for the same.
_SAME = 1e-5
# RSS within this share is equal but for rounding and the optimiser's tolerance.
EQUAL = 1e-9
_ROUNDING = 1e-26


def search(
    problem: Searchable,
    draw: Callable[[int, bool], Floats],
    sets: Sequence[Mask],
    start: Floats,
    source: np.random.RandomState,
) -> Optimum:
    """`draw` gives so many random points: near to the likely values if asked, or else far and wide.

    Each of the `sets` marks parameters to be drawn again together.
    `start` is a point to try as well, with NaN for a parameter that is to be drawn.
    """

    best_of = partial(polish_roughly, problem)
    optima = [
        best_of(share) for near in (True, False) for share in np.split(draw(_POINTS, near), _SHARES)
    ]
    if not np.isnan(start).all():
        started = best_of(np.where(np.isnan(start), draw(_POINTS_PER_SET, False), start))
        # Two terms of one form fit as well with their parameters exchanged. Then the start decides.
        is_as_good = not is_better(_least(optima).rss, started.rss, problem)
        optima = [other for other in optima if other.rss > started.rss or not is_as_good] + [
            started
        ]
    best, idle = _least(optima), 0
    for _ in range(_MOST_ROUNDS):
        best = problem.polished(best.point, FINE, FINE_STEPS) if not idle else best
        agreeing = sum(not is_better(best.rss, other.rss, problem) for other in optima)
        if np.isinf(best.rss) or idle == _IDLE_ROUNDS or 4 * agreeing >= 3 * len(optima):
            return best
        chosen = [sets[k] for k in source.permutation(len(sets))[:_MOST_SETS]]
        tried = [
            best_of(np.where(again, draw(_POINTS_PER_SET, k % 2 == idle % 2), best.point))
            for k, again in enumerate(chosen)
        ]
        tried += [best_of(draw(_POINTS_AFRESH, k % 4 > 0)) for k in range(4 * len(start))]
        if is_better(_least(tried).rss, best.rss, problem):
            best, idle = _least(tried), 0
        else:
            idle += 1
    return problem.polished(best.point, FINE, FINE_STEPS)


def polish_roughly(problem: Searchable, points: Floats, limit: float = np.inf) -> Optimum:
    """Polish the best of the points. The RSS is infinite if none is below the `limit`."""
    rss = problem.rss(points)
    if not rss.min() < limit:
        return Optimum(np.inf, points[0])
    return problem.polished(points[rss.argmin()], ROUGH, ROUGH_STEPS)


def is_better(rss: float, other: float, problem: Searchable) -> bool:
    return rss * (1 + _SAME) + _ROUNDING * problem.total < other


def _least(optima: Sequence[Optimum]) -> Optimum:
    return min(optima, key=lambda optimum: optimum.rss)
