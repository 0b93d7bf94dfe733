"""The patterns of signs met within a tie.

Exact arithmetic never returns to a pattern of signs. Forbidding a return ends any cycle that
rounding could cause.
"""

from typing import NamedTuple

from regviz.base.arrays import Ints
from regviz.solvers.jit.kernel_compiler import allocating, inlined, routine
from regviz.solvers.lasso.rows_kernel import lengthened

# Events that leave t above this fraction of what it was may be one tie, split by rounding.
_TIED = 1 - 1e-9


class Tie(NamedTuple):
    """A pattern is one integer: the exclusive or of the keys of its signed terms."""

    pattern: int
    visited: Ints
    size: int
    """The number of places in `visited` that are in use."""


@inlined
def would_cycle(tie: Tie, j: int, sign: float, t: float, next_t: float) -> bool:
    """Whether moving term j at `next_t` would return to a pattern of this tie."""
    found = False
    if next_t >= t * _TIED:
        pattern = tie.pattern ^ _sign_key(j, sign)
        for i in range(tie.size):
            found |= tie.visited[i] == pattern
    return found


@allocating
def after_move(tie: Tie, j: int, sign: float, t: float, next_t: float) -> Tie:
    """Remember the pattern that term j leaves behind. A clear fall in t starts a new tie."""
    visited, size = tie.visited, 0 if next_t < t * _TIED else tie.size
    if size == len(visited):
        visited = lengthened(visited, size)
    visited[size] = tie.pattern
    return Tie(tie.pattern ^ _sign_key(j, sign), visited, size + 1)


@routine
def _sign_key(j: int, sign: float) -> int:
    """Scrambled bits for a signed term. Any large odd multipliers would do."""
    bits = (2 * j + (1 if sign > 0 else 2)) * 0x2545F4914F6CDD1D
    return (bits ^ (bits >> 29)) * 0x5851F42D4C957F2D
