"""Best subset: for each k, the at most k columns with the least residual sum of squares.

The problem is NP-hard, so this is an anytime search: forward selection, then single exchanges
(both in `stepwise.py`), then branch and bound (`bound_kernel.py`), which gives the proofs.
"""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.tasks import checkpoint, stop_flag
from regviz.solvers.decompositions import interruptibly
from regviz.solvers.jit import readiness
from regviz.solvers.jit.kernel_input import prepare
from regviz.solvers.rounding import MARGIN
from regviz.solvers.subset.stepwise import Records, exchanges, forward_selection

ALWAYS_PROVEN = 30
"""With this many columns or fewer, the search ignores its time limit."""

_REPORT_SECONDS = 0.1
_SLICE, _SLICE_SECONDS = 5_000_000, 0.003
# So many terms short of them all, a size has few enough subsets to be proven first.
_NEARLY_ALL = 4
# A search whose stack would be larger than this has far too many subsets to finish.
_STACK_BYTES = 2**29


@dataclass(frozen=True, eq=False)
class Subsets:
    """Entry k of each field is about the best subset found with at most k terms."""

    supports: tuple[tuple[int, ...], ...]
    """Column numbers, rising. The columns of one subset are independent."""
    rss: Floats
    proven: Mask
    """Whether it is known that no subset of this size fits better, beyond rounding."""


def best_subsets(
    A: ArrayLike, y: ArrayLike, max_size: int, seconds: float, only_largest: bool = False
) -> Iterator[Subsets]:
    """Yield ever better answers for sizes 0 to `max_size`, until proven or out of `seconds`.

    Those are reckoned from the work done and not read from a clock, so that the search ends at the
    same place however busy the machine is. Forward selection always finishes, and is not counted.
    With `only_largest`, no work is spent on proving the smaller sizes.
    """
    if max_size < 0 or not seconds >= 0:
        raise RegvizError("The subset size and the time to search must be zero or more.")
    columns, target, norms = prepare(A, y)
    usable = np.flatnonzero(norms)
    total = float(target @ target)
    largest = min(max_size, len(usable), len(target)) if total else 0
    columns = interruptibly(lambda: columns[usable] / norms[usable, None], 100 * columns.size)
    target = target / math.sqrt(total or 1.0)
    records = Records(largest)
    order: list[int] = []
    limit = math.inf if len(usable) <= ALWAYS_PROVEN else seconds

    def snapshot() -> Subsets:
        return _snapshot(records, usable, total, max_size)

    shown = time.perf_counter()
    for _ in forward_selection(columns, target, records, order):
        checkpoint()
        if time.perf_counter() - shown >= _REPORT_SECONDS:
            yield snapshot()
            shown = time.perf_counter()
    last = snapshot()
    yield last
    if not largest:
        return

    stages = _stages(len(columns), len(target), largest, limit, only_largest)
    searches = [(_prove(columns, target, records, order, stages), limit)]
    if len(usable) > ALWAYS_PROVEN and not (only_largest and largest == len(usable)):
        searches.insert(0, (exchanges(columns, target, records), limit / 2))
    spent = reported = 0.0
    for search, until in searches:
        for step in search:
            spent += step
            checkpoint(min(spent / limit, 1) if 0 < limit < math.inf else None)
            if spent >= until:
                break
            if spent - reported >= _REPORT_SECONDS:
                reported = spent
                if _differ(latest := snapshot(), last):
                    yield (last := latest)
    if _differ(latest := snapshot(), last):
        yield latest


def _stages(p: int, n: int, largest: int, seconds: float, only_largest: bool) -> list[range]:
    """The sizes to prove together, the quickest first, so that a search cut short has proofs."""
    if p <= ALWAYS_PROVEN or only_largest:
        stages = [range(largest if only_largest else 1, largest + 1)]
    else:
        nearly_all = range(p - _NEARLY_ALL, largest + 1)
        stages, size = [range(k, k + 1) for k in reversed(nearly_all)], 1
        while size <= min(largest, nearly_all.start - 1):
            stages.append(range(size, min(size + 1 + (size - 1) // 3, largest + 1)))
            size = stages[-1].stop

    def is_within_reach(size: int) -> bool:
        # Any n columns fit exactly, so the bounds of the first p − n columns cut nothing off.
        return p <= n or n * math.comb(p - n, size) <= seconds * _SLICE / _SLICE_SECONDS

    return [stage for stage in stages if is_within_reach(stage[-1])]


def _prove(
    columns: Floats, y: Floats, records: Records, order: list[int], stages: list[range]
) -> Iterator[float]:
    """Run branch and bound in slices, marking sizes as proven. Yields each one's usual seconds."""
    p, n = columns.shape
    # With the strong terms last, a subtree that lacks them has a high bound and is cut off early.
    strength = np.abs(columns @ y)
    strength[order] = 1 + np.arange(len(order), 0, -1)
    labels = np.argsort(strength)
    flops = 8.0 * n * p * min(n, p) + 100 * n * p
    root = interruptibly(partial(_factor, columns, labels, y), flops)
    # No subset can leave less than all the columns together do.
    floor = np.linalg.norm(root[p:, 0])
    records.proven |= records.scores - MARGIN <= floor
    for sizes in stages:
        size = sizes[-1]
        if records.proven[sizes.start : sizes.stop].all():
            continue
        if size * root.nbytes > max(_STACK_BYTES, root.nbytes):
            continue
        readiness.wait_for("subset")
        from regviz.solvers.subset.bound_kernel import branch_and_bound

        factors = np.empty((size, *root.shape))
        factors[0] = root
        chosen_rows, bounds = np.empty((size, p + 1)), np.empty((size, len(root) + 1))
        stack = (factors, chosen_rows, bounds, np.zeros(size, np.intp))
        best = (records.scores, records.rss, records.supports)
        depth = 0
        while depth >= 0:
            depth, work = branch_and_bound(
                *stack, depth, sizes.start, labels, *best, _SLICE, stop_flag()
            )
            records.proven |= records.scores - MARGIN <= floor
            if depth < 0:
                records.proven[sizes.start : sizes.stop] = True
            yield _SLICE_SECONDS * work / _SLICE


def _factor(columns: Floats, labels: Ints, y: Floats) -> Floats:
    """R in the QR factorisation of [columns in this order, y], with y's column moved first."""
    return np.roll(np.linalg.qr(np.vstack([columns[labels], y]).T, mode="r"), 1, axis=1)


def _snapshot(records: Records, usable: Ints, total: float, max_size: int) -> Subsets:
    supports = [
        tuple(sorted(usable[records.support(size)].tolist())) for size in range(len(records.rss))
    ]
    # More terms than rows or usable columns can add nothing.
    sizes = np.minimum(np.arange(max_size + 1), len(supports) - 1)
    rss, proven = total * records.rss[sizes], records.proven[sizes]
    rss.flags.writeable = proven.flags.writeable = False
    return Subsets(tuple(supports[size] for size in sizes), rss, proven)


def _differ(one: Subsets, other: Subsets) -> bool:
    return one.supports != other.supports or not np.array_equal(one.proven, other.proven)
