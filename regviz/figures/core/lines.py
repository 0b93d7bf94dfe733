"""Curves reduced to the vertices that the eye needs, since drawing costs by the vertex."""

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask

# A chord may miss its curve by this share of the plot's height: a third of a pixel in 600.
_TOLERANCE = 1 / 1800


def needed(y: Floats, height: float) -> Mask:
    """Which of the evenly spaced samples along the last axis to keep."""
    keep = np.ones(y.shape, bool)
    if y.shape[-1] > 40:
        with np.errstate(invalid="ignore", over="ignore"):
            steps = y[..., 1:] - y[..., :-1]
            bend = np.abs(steps[..., 1:] - steps[..., :-1]) / (8 * _TOLERANCE * height)
        if y.ndim == 1 and bend.max() * len(y) ** 2 < 1:
            # A straight line, as most of the small plots are.
            keep[1:-1] = False
            return keep
        # A chord over k samples misses by k²·bend/8, so keep one sample in 1/√bend.
        density = np.sqrt(np.fmin(bend, 1.0))
        kept = np.floor(density.cumsum(axis=-1))
        keep[..., 1], keep[..., 2:-1] = kept[..., 0] > 0, kept[..., 1:] > kept[..., :-1]
        # A corner, as where a lasso term reaches zero, is kept however slight.
        keep[..., 1:-1] |= (density > 0.4) | ((y[..., :-2] == 0) != (y[..., 2:] == 0))
    return keep


def bundle(x: Floats, ys: Floats, height: float) -> tuple[Floats, Floats, Ints]:
    """The rows of `ys` as one line with gaps, and the row that each vertex came from.

    `x` is one row for them all, or has a row for each.
    """
    gap = np.full((len(ys), 1), np.nan)
    keep = np.hstack([needed(ys, height), np.ones(gap.shape, bool)])
    xs = np.broadcast_to(x, ys.shape)
    return np.hstack([xs, gap])[keep], np.hstack([ys, gap])[keep], np.nonzero(keep)[0]
