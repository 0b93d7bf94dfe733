"""Naming the terms where there are too many for the axis to name them all."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from regviz.base.arrays import Floats
from regviz.figures.core.axes import Axis, Numbering, shorten_all
from regviz.figures.core.description import Box, Labels, Mark

MANY_TERMS = 20
_NUMBERED = re.compile(r"(\D*)(\d+(?:\.\d+)?)(\D*)")
_FAMILY_SHARE = 0.75


@lru_cache(maxsize=4)
def numbered_family(names: tuple[str, ...]) -> Numbering | None:
    """If most of the names are a run such as nm900, nm902, …, with its numbers in order."""
    if len(names) <= MANY_TERMS:
        return None
    first = 1
    for pattern, run in groupby(map(_NUMBERED.fullmatch, names), lambda m: m and (m[1], m[3])):
        matches = list(run)
        if pattern and len(matches) >= _FAMILY_SHARE * len(names):
            numbers = tuple(float(match[2]) for match in matches if match)
            steps = np.diff(numbers)
            return Numbering(first, numbers) if (steps > 0).all() or (steps < 0).all() else None
        first += len(matches)
    return None


def largest_named(
    names: Sequence[str],
    positions: Floats,
    heights: Floats,
    x: Axis,
    zoom: Box | None,
    most: int = 8,
) -> list[Mark]:
    """Names beside the tallest stems in view."""
    if len(names) <= MANY_TERMS:
        return []
    left, right = (zoom.left, zoom.right) if zoom else (x.low, x.high)
    sizes, in_view = np.fmax(np.abs(heights), 0.0), (positions >= left) & (positions <= right)
    if np.count_nonzero(in_view) <= MANY_TERMS:
        return []
    if isinstance(x.numbering, Numbering) and np.count_nonzero(sizes) > MANY_TERMS:
        # Neighbours in a family are alike, so the top of each peak stands for the others.
        around = np.pad(sizes, 1)
        in_view &= (sizes >= around[:-2]) & (sizes >= around[2:])
    terms = np.flatnonzero(in_view & (sizes > 0))
    terms = terms[np.argsort(-sizes[terms], kind="stable")[:most]]
    if not len(terms):
        return []
    beside = positions[terms] + 0.008 * (right - left)
    texts = tuple(shorten_all([names[j] for j in terms.tolist()]))
    return [Labels(np.minimum(beside, right), heights[terms], texts, ink="muted")]
