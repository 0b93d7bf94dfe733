"""The best subset found so far at each size, for a target and columns scaled to length 1."""

import math
from collections.abc import Sequence

import numpy as np

from regviz.base.arrays import Floats
from regviz.solvers.rounding import DOUBT, MARGIN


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
