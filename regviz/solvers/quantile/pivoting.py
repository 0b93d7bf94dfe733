"""An active-set method. With no ridge term it is the simplex of Barrodale and Roberts (1973).

Each step lets go of one kink, or goes to the best point on the active ones. It moves as far as the
objective falls, which may be past many other kinks.
"""

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.tasks import checkpoint
from regviz.solvers.quantile.program import Program, Vertex
from regviz.solvers.rounding import EPSILON

_ROUNDING = 16 * EPSILON
_NEAREST = 256
# A term with at least this ridge is eliminated from the equations, which loses few digits.
_STIFF = 1e-3


class Face:
    """The points at which these kinks are active. The objective is quadratic among them."""

    def __init__(self, program: Program, active: Ints) -> None:
        count, terms = program.X.shape
        self.program, self.rows = program, active[active < count]
        self.is_free = np.ones(terms, bool)
        self.is_free[active[active >= count] - count] = False
        self.through = program.X[self.rows]
        self._kept = free = np.flatnonzero(self.is_free)
        self.is_point = len(free) == len(self.rows)
        if self.is_point:
            self._matrix = self.through[:, free]
            return
        free, size = free[program.l2[free].argsort(kind="stable")], len(self.rows)
        l2 = program.l2[free]
        kept = int(np.searchsorted(l2, _STIFF))
        self._kept, self._stiff = free[:kept], free[kept:]
        own, stiff = self.through[:, self._kept], self.through[:, self._stiff]
        self._follows = stiff / l2[kept:]
        self._matrix = matrix = np.zeros((kept + size, kept + size))
        matrix[kept:, :kept], matrix[:kept, kept:] = own, own.T
        matrix[kept:, kept:] = -self._follows @ stiff.T
        np.fill_diagonal(matrix[:kept, :kept], l2[:kept])

    def solve(self, pull: Floats, rise: Floats) -> tuple[Floats, Floats]:
        """Return the best step that raises the fit at the rows by `rise`, and their dual values."""
        step, free, l2 = np.zeros(len(pull)), self._kept, self.program.l2
        if not self.is_point:
            stiff = self._stiff
            wanted = np.concatenate([pull[free], rise - self._follows @ pull[stiff]])
            both = np.linalg.solve(self._matrix, wanted)
            step[free], dual = both[: len(free)], -both[len(free) :]
            step[stiff] = pull[stiff] / l2[stiff] + dual @ self._follows
            return step, dual
        if rise.any():
            step[free] = np.linalg.solve(self._matrix, rise)
        if not (pull := (l2 * step - pull)[free]).any():
            return step, pull
        return step, np.linalg.solve(self._matrix.T, pull)

    def project(self, beta: Floats) -> Floats:
        """Return the point of the face that is nearest to β."""
        beta = np.where(self.is_free | (self.program.l1 == 0), beta, 0.0)
        rise = self.program.y[self.rows] - self.through @ beta
        return np.asarray(beta + self.solve(np.zeros(len(beta)), rise)[0])

    def optimum(self, vertex: Vertex) -> tuple[Floats, Floats]:
        """Return β and the dual value of every row. They do not depend on the way to the vertex."""
        program, count = self.program, len(self.program.y)
        beta = np.where(self.is_free | (program.l1 > 0), 0.0, vertex.beta)
        dual = np.where(vertex.above[:count], program.up, -program.down)
        dual[self.rows] = 0.0
        pull = dual @ program.X + np.where(vertex.above[count:], program.l1, -program.l1)
        # The second pass removes the rounding of the first.
        for _ in range(2):
            left = pull + dual[self.rows] @ self.through - program.l2 * beta
            step, change = self.solve(left, program.y[self.rows] - self.through @ beta)
            beta += step
            dual[self.rows] += change
        return beta, dual


def descend(program: Program, beta: Floats, active: Ints, steps: int) -> tuple[Vertex, bool]:
    """Return the vertex after at most so many steps, and whether no step from it gains."""
    X, l2, count = program.X, program.l2, len(program.y)
    up, down = np.append(program.up, program.l1), np.append(program.down, program.l1)
    jumps, active = up + down, np.sort(active)
    face = Face(program, active)
    beta = face.project(beta)
    r = np.append(program.y - X @ beta, -beta)
    above, is_lowest, stuck = r > 0, False, np.zeros(len(r), bool)
    at_rows: Floats | None = None
    for _ in range(steps):
        checkpoint()
        dual = np.where(above, up, -down)
        dual[active] = 0.0
        pull = dual[:count] @ X + dual[count:] - l2 * beta
        # A whole step to the lowest point of a face has found the dual values there.
        if at_rows is None:
            direction, at_rows = face.solve(pull, np.zeros(len(face.rows)))
        leaving, side = -1, 0.0
        if is_release := is_lowest or face.is_point:
            held = np.concatenate([at_rows, -(pull + at_rows @ face.through)[~face.is_free]])
            excess = np.maximum(held - up[active], -down[active] - held) * ~stuck[active]
            if not excess.max(initial=0.0) > 0:
                return Vertex(beta, active, above), True
            leaving = int(active[place := excess.argmax()])
            side = 1.0 if held[place] > 0 else -1.0
            direction = _edge(face, leaving, side)
            dual[leaving] = up[leaving] if side > 0 else -down[leaving]
        rates = np.concatenate([X @ direction, direction])
        noise = _ROUNDING * np.abs(direction).sum() + np.abs(
            rates[face.rows[face.rows != leaving]]
        ).max(initial=0.0)
        rates[active], curved = 0.0, l2 * direction
        if is_release:
            rates[leaving] = -side
        fall = dual @ rates - curved @ beta
        if not fall > _ROUNDING * (np.abs(dual) @ np.abs(rates) + np.abs(curved) @ np.abs(beta)):
            # What seemed a gain is rounding.
            stuck[leaving] |= is_release
            is_lowest = True
            continue
        ahead = np.where(above, rates, -rates) * (jumps > 0) > 4 * noise
        ahead[active] = False
        length, passed, entering = _search(
            np.flatnonzero(ahead), r, rates, jumps, fall, float(curved @ direction)
        )
        if not np.isfinite(length):
            stuck[leaving] |= is_release
            is_lowest = True
            continue
        beta, r = beta + length * direction, r - length * rates
        above[passed] ^= True
        is_lowest, stuck[:] = not (len(passed) or len(entering)), False
        if is_release:
            above[leaving] = side > 0
        if is_release or len(entering):
            active = np.sort(np.concatenate([active[active != leaving], entering]))
            face, r[entering] = Face(program, active), 0.0
        at_rows = at_rows if is_lowest and not is_release else None
    return Vertex(beta, active, above), False


def _edge(face: Face, kink: int, side: float) -> Floats:
    """Return the direction that moves one active kink to this side, and keeps the others."""
    count, terms = face.program.X.shape
    if kink < count:
        return face.solve(np.zeros(terms), -side * (face.rows == kink))[0]
    direction = face.solve(np.zeros(terms), side * face.through[:, kink - count])[0]
    direction[kink - count] = -side
    return direction


def _search(
    ahead: Ints, r: Floats, rates: Floats, jumps: Floats, fall: float, curvature: float
) -> tuple[float, Ints, Ints]:
    """Return the length of the best step, the kinks that it passes, and the one where it stops."""
    lengths = np.maximum(r[ahead] / rates[ahead], 0.0)
    size = _NEAREST
    while True:
        is_all = size >= len(ahead)
        order = np.arange(len(ahead)) if is_all else np.argpartition(lengths, size)[:size]
        order = order[lengths[order].argsort()]
        kinks, reach = ahead[order], lengths[order]
        left = fall - (jumps[kinks] * np.abs(rates[kinks])).cumsum()
        passed = int(np.count_nonzero(left > curvature * reach))
        if is_all or passed < size:
            break
        size *= 16
    fall = float(left[passed - 1]) if passed else fall
    if passed < len(kinks) and fall >= curvature * reach[passed]:
        return float(reach[passed]), kinks[:passed], kinks[passed : passed + 1]
    return fall / curvature if curvature > 0 else np.inf, kinks[:passed], kinks[:0]
