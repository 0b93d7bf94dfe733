"""The axis of the coefficients, and the shaded band of ordinary sizes that is its yardstick.

The axis is linear inside the band and logarithmic outside it. Its range is a continuous function
of the largest coefficient, and the larger that is, the more of its half it fills.
"""

import math
from dataclasses import replace

import numpy as np

from regviz.analysis.estimates.coefficients import SDS, ordinary_sizes
from regviz.base.arrays import Floats
from regviz.figures.core.axes import Axis, shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Area
from regviz.figures.parts.trace import units_of
from regviz.model.fits.fit import FittedModel

_LOG_SCALE = "log scale"
# In plot coordinates, where the band ends at asinh(1) = 0.88.
_CALM, _MARGIN, _CLEARLY_LOG = 1.05, 0.2, 2.0
_LEAST_FILL, _MOST_FILL = 0.5, 0.92
# Where each term has its own ordinary size, the logarithmic part spans at most this ratio of them.
_WIDEST_RATIO = 1000
_MOST_STEPS = 250


def stem_axis(
    fit: FittedModel,
    coefficients: Floats,
    original: bool,
    also: Floats | None = None,
    linear: bool = False,
) -> Axis:
    """Return an axis that holds all the coefficients. The largest reaches at least halfway out.

    It also holds the values in `also`, as far as that rule allows.
    """
    knee, largest = _knee(fit, original), _largest(coefficients)
    # Plot coordinates stay finite, whatever the units.
    knee = max(knee or largest or 1.0, 1e-250 * largest)
    others = 0.0 if also is None else _largest(also)
    if linear:
        tip, other, unit = largest / knee, others / knee, knee
    else:
        tip, other, unit = math.asinh(largest / knee), math.asinh(others / knee), 1.0
    half = max(_CALM, (max(tip, other) + _MARGIN) / _MOST_FILL)
    half = unit * min(half, tip / _LEAST_FILL if tip > 1e-250 else half)
    axis = Axis(f"β ({units_of(fit, original)})", -half, half, calm=unit * _CALM)
    return axis if linear else replace(axis, scale="asinh", knee=knee)


def scale_remark(axis: Axis) -> str:
    """Return a remark on the scale, if the axis reaches far enough for it to matter."""
    reaches = max(-axis.low, axis.high) > _CLEARLY_LOG
    return _LOG_SCALE if axis.scale == "asinh" and reaches else ""


def without_scale_remark(remark: str) -> str:
    return "; ".join(part for part in remark.split("; ") if part != _LOG_SCALE)


def yardstick(
    fit: FittedModel,
    original: bool,
    axis: Axis,
    ends: tuple[float, float],
    order: tuple[int, ...] | None = None,
) -> list[Area]:
    """Return the band of ordinary sizes, which runs between `ends` along the other axis.

    Terms that are not standardised each have their own. The band then has a step for each term in
    `order`, which stand at 1, 2, 3 and so on. With no `order` there is then no band.
    """

    def shade() -> list[Area]:
        sizes, target = ordinary_sizes(fit, original), shorten(fit.likelihood.name, 12)
        if not sizes.any():
            return []
        label = f"ordinary size: ±{SDS} SD of {target}"
        if (law := fit.likelihood.law) and (link := fit.likelihood.link):
            label = f"ordinary size: ±{law.ordinary_size:g} in {link.scale}"
        if fit.is_standardized and not original:
            edges, heights = np.array(ends, float), sizes.max(keepdims=True)
        elif order:
            stride, label = len(order) // _MOST_STEPS + 1, "ordinary size for each term"
            heights = sizes[list(order[::stride])]
            edges = np.array([ends[0], *(0.5 + stride * np.arange(1, len(heights))), ends[1]])
        else:
            return []
        along, top = edges.repeat(2)[1:-1], axis.place(heights).repeat(2)
        # Each corner of a step lies just inside its own term, whose name it then has in a CSV.
        along[1:-1:2] -= 1e-3
        along[2:-1:2] += 1e-3
        corners = np.concatenate([along, along[::-1]]), np.concatenate([top, -top[::-1]])
        return [Area(*corners, ink="band", opacity=0.14, label=label)]

    steps = None if fit.is_standardized and not original else order
    return cached(
        fit.lifetimes.scaling, (yardstick, original, axis.scale, axis.knee, ends, steps), shade
    )


def _knee(fit: FittedModel, original: bool) -> float:
    """Return the least ordinary size, which λ does not change, or 0 if the target is constant."""
    sizes = ordinary_sizes(fit, original)
    if not (greatest := sizes.max(initial=0.0)):
        return 0.0
    if fit.design.pooled and not original:
        # The departures are in one unit, and their shrinking shows best on a nearly linear axis.
        sizes = np.median(sizes[sizes > 0], keepdims=True)
    # It is rounded, so that the axis is not drawn again for each small move of a dragged point.
    return float(f"{max(sizes[sizes > 0].min(), greatest / _WIDEST_RATIO):.3g}")


def _largest(values: Floats) -> float:
    return float(np.abs(values).max(initial=0.0, where=np.isfinite(values)))
