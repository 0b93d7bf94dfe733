"""Gives the mean level to a level that a fold or a resample has no rows of.

Its own terms are then all 0, so it would count as the reference level. The error on held-out rows
would depend on how the levels are spelt.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.features.design import Design
from regviz.features.groups import GroupTerms
from regviz.features.indicators import Indicators

_NO_SHARE = 1e-13


class LevelTerms(NamedTuple):
    """One term for each level of a category, apart from the reference level if there is one."""

    positions: Ints
    shares: Floats
    """Of the rows, for every level."""
    shared: int | None = None
    """The position of the reference level's own term, unless that is the intercept."""


def with_absent_levels(design: Design, means: Floats, intercept: bool) -> list[LevelTerms]:
    """Return the sets of terms with a level that the rows lack. `means` are those of the terms."""
    if not design.categories:
        return []
    return [
        terms
        for terms in _level_terms(design, means)
        if (terms.shares < _NO_SHARE).any()
        # An absent reference level is moved by way of a term that every row has.
        and (intercept or terms.shares[0] >= _NO_SHARE or len(terms.shares) == len(terms.positions))
    ]


def at_mean_level(stable: Floats, absent: list[LevelTerms]) -> Floats:
    """Return coefficients, a fit in each row, that are the same fit on the levels with rows."""
    stable = stable.copy()
    for positions, shares, shared in absent:
        first = len(shares) - len(positions)
        effects = np.pad(stable[:, positions], ((0, 0), (first, 0)))
        effects[:, shares < _NO_SHARE] = (effects @ shares)[:, None]
        reference = effects[:, :1] * first
        stable[:, positions] = effects[:, first:] - reference
        if shared is not None:
            stable[:, shared] += reference[:, 0]
    return stable


def _level_terms(design: Design, means: Floats) -> Iterator[LevelTerms]:
    """Pooled groups are passed over, since an absent one gets the shared curve."""
    for block, places in design.split(np.arange(len(design.names), dtype=float)):
        levels = block.offsets if isinstance(block, GroupTerms) and not block.pooled else block
        if not isinstance(levels, Indicators) or not levels.names:
            continue
        offsets, products = np.split(places.astype(np.intp), [len(levels.names)])
        shares = np.append([1 - means[offsets].sum()] * levels.first, means[offsets])
        yield LevelTerms(offsets, shares)
        if isinstance(block, GroupTerms) and products.size:
            curve = [name for part in block.curve for name in part.names]
            for name, positions in zip(curve, products.reshape(-1, len(curve)).T, strict=True):
                if name in design.names:
                    yield LevelTerms(positions, shares, design.names.index(name))
