"""The values that a parameter's slider, and the plot of the error against it, run over."""

import math
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.parameters.scales import LikelySize
from regviz.model.fit import FittedModel
from regviz.model.nonlinear.parameters import scales_of

_LEAST_STEPS = 200
_FARTHEST = 1000
# The ends stay far enough inside the floats for the arithmetic that is done with them.
_TINY, _HUGE = 1e-280, 1e280


class ParameterRange(NamedTuple):
    """With no `step` it is even in the logarithm."""

    low: float
    high: float
    step: float | None

    def grid(self, count: int) -> Floats:
        return (np.linspace if self.step else np.geomspace)(self.low, self.high, count)


def parameter_ranges(fit: FittedModel) -> dict[str, ParameterRange]:
    """Each is laid around the last fitted value, so that it holds still while a slider moves."""
    if not (fit.parameters and fit.sample.train_count):
        return {}
    return fit.reduced.memo(parameter_ranges, lambda: _ranges(fit))


def last_fitted(fit: FittedModel) -> dict[str, float]:
    """Return each parameter's value from before it was moved by hand."""
    return {
        p.name: fit.parameters[p.name] if p.role == "fitted" or p.start is None else p.start
        for p in fit.features.parameters
    }


def _ranges(fit: FittedModel) -> dict[str, ParameterRange]:
    parameters, ranges = fit.features.parameters, {}
    for p, size in zip(parameters, scales_of(fit.reduced, tuple(fit.parameters)), strict=True):
        value = fit.parameters[p.name]
        usual = _range(size, last_fitted(fit)[p.name])
        ranges[p.name] = usual if usual.low <= value <= usual.high else _range(size, value)
    return ranges


def _range(size: LikelySize, value: float) -> ParameterRange:
    value, typical = min(max(value, -_HUGE), _HUGE), min(max(size.typical, _TINY), _HUGE)
    if size.places is not None:
        low, high = min(size.places[0], value), max(size.places[-1], value)
        margin = (high - low) / 4 or typical
        # As K in K + x, which lies outside the rows and is a size rather than a place.
        if not (value > 0 >= size.places[-1]):
            return _even(low - margin, high + margin)
    if value <= 0 or not size.power:
        reach = max(5 * typical, 2 * abs(value))
        return _even(-reach, reach)
    if size.cycle:
        one, power, most = size.cycle
        low, high = sorted((one * 0.25**power, one * most**power))
    else:
        ends = np.array([typical / 10, typical * 10, typical / 30**size.power])
        tail = len(size.by_row) // 20
        usual = np.sort(size.by_row)[[tail, -1 - tail]].clip(
            typical / _FARTHEST, typical * _FARTHEST
        )
        low, high = min(ends.min(), usual[0]), max(ends.max(), usual[1])
    low, high = max(min(low, value / 3), _TINY), min(max(high, 3 * value), _HUGE)
    # Half decades, so that a small change in the value seldom moves the ends.
    return ParameterRange(
        10 ** (math.floor(2 * math.log10(low)) / 2),
        10 ** (math.ceil(2 * math.log10(high)) / 2),
        None,
    )


def _even(low: float, high: float) -> ParameterRange:
    step = 10.0 ** math.floor(math.log10((high - low) / _LEAST_STEPS))
    coarse = 50 * step
    return ParameterRange(
        math.floor(low / coarse) * coarse, math.ceil(high / coarse) * coarse, step
    )
