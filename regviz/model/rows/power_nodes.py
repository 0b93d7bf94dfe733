"""The target at every power, from one reduction of the rows.

The transformed target is a smooth function of the power. So its values at some Chebyshev nodes pass
through the reduction as further right-hand sides, and every power is interpolated from them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from regviz.base.arrays import Floats, Ints
from regviz.model.likelihood.box_cox import GREATEST_POWER, BoxCox
from regviz.model.rows.sample import Sample
from regviz.solvers.reduction import ReducedRows

_NODES = chebyshev.chebpts1(32)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))
# These nodes give exp(P·t) to rounding, while P·t moves by at most this much from its middle.
_MOST_PER_PIECE = 8
# The square of exp(P·t) must not overflow.
_LARGEST_EXPONENT = 100


@dataclass(frozen=True, eq=False)
class PowerNodes:
    """For powers from −`reach` to `reach`, of a positive target divided by exp(`middle`)."""

    sample: Sample
    middle: float
    reach: float
    pieces: int

    @staticmethod
    def of(sample: Sample) -> "PowerNodes":
        middle, (low, high) = sample.mean_log_response, sample.response_range
        widest = max(math.log(high) - middle, middle - math.log(low), 1e-3)
        reach = min(GREATEST_POWER, _LARGEST_EXPONENT / widest)
        return PowerNodes(sample, middle, reach, math.ceil(widest * reach / _MOST_PER_PIECE))

    @property
    def count(self) -> int:
        return self.pieces * len(_NODES)

    @property
    def _centres(self) -> Floats:
        return np.asarray(self.reach * ((2 * np.arange(self.pieces) + 1) / self.pieces - 1))

    def targets(self, rows: Ints) -> Floats:
        """Rows × nodes."""
        powers = (self._centres[:, None] + self.reach / self.pieces * _NODES).ravel()
        logs = np.log(self.sample.response.values[rows]) - self.middle
        return np.asarray(np.expm1(np.outer(powers, logs)).T / powers)

    def weights(self, power: float) -> Floats:
        """What each node's target contributes to the one at this power."""
        piece, weights = int(np.abs(self._centres - power).argmin()), np.zeros(self.count)
        where = (power - self._centres[piece]) * self.pieces / self.reach
        values = np.cos(np.arange(len(_NODES)) * math.acos(min(max(where, -1), 1)))
        weights.reshape(self.pieces, -1)[piece] = values @ _TO_SERIES
        return weights

    def at(self, power: float) -> Callable[[ReducedRows], ReducedRows]:
        """Turns rows that were reduced with the `targets` into those of the target at one power."""
        weights, terms = self.weights(power) * math.exp(power * self.middle), -self.count
        box_cox = BoxCox.of(self.sample.span(self.sample.response.name), power)
        shift = float(box_cox.from_logs(np.array(self.middle)))

        def interpolated(rows: ReducedRows) -> ReducedRows:
            mean = np.append(rows.mean[:terms], rows.mean[terms:] @ weights + shift)
            factor = np.column_stack([rows.factor[:, :terms], rows.factor[:, terms:] @ weights])
            return ReducedRows(rows.rows, rows.weight, mean, factor)

        return interpolated
