"""Quick searches for good subsets. They prove nothing, but give the exact search records to beat.

Each takes columns (one to a row) and a target of length 1, and yields after every step so that its
caller can report, stop or be cancelled.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.solvers.decompositions import interruptibly
from regviz.solvers.rounding import DEPENDENT, DOUBT, MARGIN

_STEP_SECONDS, _FLOPS_PER_SECOND = 3e-4, 5e9


class Records:
    """Row k describes the best subset of at most k terms. `supports` is padded with −1.

    Nearly dependent columns can seem to fit anything, but only with huge coefficients. So subsets
    are ranked by a score: the residual norm plus the rounding in that norm.
    """

    def __init__(self, largest: int) -> None:
        self.scores = np.ones(largest + 1)
        self.rss = np.ones(largest + 1)
        self.supports = np.full((largest + 1, largest), -1, np.intp)
        self.proven = np.arange(largest + 1) == 0

    def support(self, size: int) -> list[int]:
        row = self.supports[size]
        terms: list[int] = row[row >= 0].tolist()
        return terms

    def offer(self, support: Sequence[int], rss: float, beta: Floats) -> bool:
        """Keep this fit if it beats the record for its size, and say whether it did."""
        k = len(support)
        score = math.sqrt(rss) + DOUBT * float(np.abs(beta).sum())
        if not score < self.scores[k] - MARGIN:
            return False
        beaten = k + np.flatnonzero(score <= self.scores[k:] + MARGIN)
        self.scores[beaten], self.rss[beaten] = score, rss
        self.supports[beaten, k:] = -1
        self.supports[beaten, :k] = support
        return True


def forward_selection(
    columns: Floats, y: Floats, records: Records, order: list[int]
) -> Iterator[None]:
    """Add the term that lowers the residual most, again and again, appending each to `order`."""
    largest = len(records.scores) - 1
    p, n = columns.shape
    # The chosen columns are QR. Row k of `inverse` is column k of R⁻¹.
    Q, inverse = np.empty((largest, n)), np.zeros((largest, largest))
    beta, residual = np.zeros(largest), y.copy()
    # The squared distance of each column from those chosen, now and when it was last measured.
    squares, measured = np.ones(p), np.ones(p)
    for k in range(largest):
        usable = squares > DEPENDENT**2
        if not usable.any():
            return
        gains = (columns @ residual) ** 2 / np.where(usable, squares, 1.0)
        j = int(np.where(usable, gains, -1.0).argmax())

        rest = _remainder(columns[j], Q[:k])
        length = np.sqrt(rest @ rest)
        if length <= DEPENDENT:
            return
        Q[k] = rest / length
        inverse[k, :k] = -(Q[:k] @ columns[j]) @ inverse[:k, :k] / length
        inverse[k, k] = 1 / length
        beta += (Q[k] @ residual) * inverse[k]
        residual = _remainder(residual, Q[: k + 1])
        order.append(j)
        records.offer(order, float(residual @ residual), beta)

        squares -= (columns @ Q[k]) ** 2
        squares[j] = measured[j] = 0.0
        # Subtraction has used up half the digits of these.
        stale = np.flatnonzero((squares < 1e-8 * measured) & (measured > DEPENDENT**2))
        if len(stale) and k + 1 < largest:
            measure = partial(_distances, columns, stale, Q[: k + 1])
            squares[stale] = measured[stale] = interruptibly(
                measure, 8.0 * len(stale) * n * (k + 20)
            )
        yield


def exchanges(columns: Floats, y: Floats, records: Records) -> Iterator[float]:
    """Add, drop and swap single terms until none helps. Yields each step's usual seconds."""
    largest = len(records.scores) - 1
    p, n = columns.shape
    waiting = set(range(2, largest + 1))
    while waiting:
        size = min(waiting)
        waiting.remove(size)
        support = records.support(size)
        if len(support) < max(size, 2):
            continue
        flops = 4.0 * (p + 4 * size) * n * (size + 20)
        for trial in interruptibly(partial(_neighbours, columns, y, support), flops):
            if len(trial) <= largest:
                fit = interruptibly(partial(_fit, columns[trial], y), 16.0 * n * size**2)
                if fit and records.offer(trial, *fit):
                    waiting.add(len(trial))
        yield _STEP_SECONDS + flops / _FLOPS_PER_SECOND


def _remainder(vectors: Floats, Q: Floats) -> Floats:
    """What the orthonormal rows of Q do not span. The second pass removes the first's rounding."""
    for _ in range(2):
        vectors = vectors - (vectors @ Q.T) @ Q
    return vectors


def _distances(columns: Floats, which: Ints, Q: Floats) -> Floats:
    return np.asarray((_remainder(columns[which], Q) ** 2).sum(axis=1))


def _neighbours(columns: Floats, y: Floats, support: list[int]) -> list[list[int]]:
    """The most promising subsets with one term dropped, one swapped and one added."""
    Q, R = np.linalg.qr(columns[support].T)
    # Row i is the direction, within Q, that only term i supplies.
    own = np.linalg.inv(R)
    own /= np.linalg.norm(own, axis=1, keepdims=True)
    within, qy = columns @ Q, y @ Q
    # These only rank the moves, so a floor does in place of careful distances.
    squares = np.maximum(1 - (within**2).sum(axis=1), 1e-14)
    squares[support] = np.inf
    along = columns @ (y - Q @ qy)
    lost, regained = own @ qy, within @ own.T
    # Entry (j, i) is how far the RSS falls when column j takes the place of term i.
    gains = (along[:, None] + regained * lost) ** 2 / (squares[:, None] + regained**2) - lost**2

    weakest = int(np.abs(lost).argmin())
    into, out = divmod(int(gains.argmax()), len(support))
    return [
        [*support[:weakest], *support[weakest + 1 :]],
        [*support[:out], *support[out + 1 :], into],
        [*support, int((along**2 / squares).argmax())],
    ]


def _fit(columns: Floats, y: Floats) -> tuple[float, Floats] | None:
    """The residual sum of squares and the coefficients, or None if the columns are dependent."""
    k = len(columns)
    R = np.asarray(np.linalg.qr(np.vstack([columns, y]).T, mode="r"))
    if np.abs(R.diagonal()[:k]).min() <= DEPENDENT:
        return None
    return float(R[k:, k] @ R[k:, k]), np.asarray(np.linalg.solve(R[:k, :k], R[:k, k]))
