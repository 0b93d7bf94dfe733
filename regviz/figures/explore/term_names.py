"""Naming the terms beside their stems and under the pointer."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from regviz.base.arrays import Floats, largest_first
from regviz.base.words import format_number
from regviz.figures.core.axes import Axis, Numbering, shorten_all
from regviz.figures.core.description import Beside, Box, Labels, Mark
from regviz.figures.parts.trace import shown_coefficients, shown_labels, units_of
from regviz.model.fits.fit import FittedModel

MANY_TERMS = 20
_NUMBERED = re.compile(r"(\D*)(\d+(?:\.\d+)?)(\D*)")
_FAMILY_SHARE = 0.75
# As shares of a usual plot: a letter's width, and the heights with no room for a name.
_LETTER, _NEAR_ZERO, _NEAR_EDGE = 0.02, 0.15, 0.72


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
    terms = terms[largest_first(sizes[terms])[:most]]
    if not len(terms):
        return []
    beside = positions[terms] + 0.008 * (right - left)
    texts = tuple(shorten_all([names[j] for j in terms.tolist()]))
    return [Labels(np.minimum(beside, right), heights[terms], texts, ink="muted")]


def survivors_named(
    names: Sequence[str], positions: Floats, heights: Floats, box: Box
) -> list[Mark]:
    """Return a name at the tip of each stem that is not 0, where it crosses no other stem."""
    terms = np.flatnonzero(heights)
    terms = terms[largest_first(heights[terms])]
    texts = shorten_all([names[j] for j in terms.tolist()])
    xs, ys = positions[terms].tolist(), heights[terms].tolist()
    named: dict[Beside, list[int]] = {"above": [], "below": [], "left": [], "right": []}
    for i, (x, y, text) in enumerate(zip(xs, ys, texts, strict=True)):
        width = _LETTER * len(text) * (box.right - box.left)
        longer = [a - x for a, b in zip(xs[:i], ys[:i], strict=True) if b * y > 0]
        if abs(y) < _NEAR_EDGE * box.top and not any(abs(gap) < width / 2 for gap in longer):
            named["above" if y > 0 else "below"].append(i)
        elif abs(y) < _NEAR_ZERO * box.top:
            continue
        elif not any(0 < gap < width for gap in (*longer, box.right - x)):
            named["right"].append(i)
        elif not any(0 < -gap < width for gap in (*longer, box.left - x)):
            named["left"].append(i)
    return [
        Labels(positions[terms[chosen]], heights[terms[chosen]], words, side, ink="fit")
        for side, chosen in named.items()
        if (words := tuple(texts[i] for i in chosen))
    ]


def describe_term(fit: FittedModel, original: bool, true: Floats | None, term: int) -> str:
    """Return the hover text of a stem."""
    value = shown_coefficients(fit, original)[term]
    size = format_number(value, 4) if value else "exactly 0"
    known = "" if true is None else f"\ntrue value {format_number(true[term], 4)}"
    return f"{shown_labels(fit, original)[term]}\n{size} ({units_of(fit, original)}){known}"
