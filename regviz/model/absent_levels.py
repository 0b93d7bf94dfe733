"""Gives the mean level to a level that a fold or a resample has no rows of.

Its own terms are then all 0, so it would count as the reference level. The error on held-out rows
would depend on how the levels are spelt.
"""

from typing import TypeAlias

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.design import Design, LevelTerms

_NO_SHARE = 1e-13

AbsentLevel: TypeAlias = tuple[LevelTerms, Floats]
"""A set of terms comes with every level's share of the rows."""


def with_absent_levels(design: Design, means: Floats, intercept: bool) -> list[AbsentLevel]:
    """Return the sets of terms with a level that the rows lack. `means` are those of the terms."""
    shares_of: dict[str, Floats] = {}
    for category, positions, shared in design.level_terms:
        if shared is None:
            others = means[positions]
            shares_of[category.input] = (
                np.append(1 - others.sum(), others) if category.first else others
            )
    if design.groups and design.pooled:
        # An absent group gets the shared curve.
        del shares_of[design.groups.offsets.input]
    return [
        (terms, shares)
        for terms in design.level_terms
        if (shares := shares_of.get(terms.category.input)) is not None
        and (shares < _NO_SHARE).any()
        # An absent reference level is moved by way of a term that every row has.
        and (intercept or shares[0] >= _NO_SHARE or not terms.category.first)
    ]


def at_mean_level(stable: Floats, absent: list[AbsentLevel]) -> Floats:
    """Return coefficients, a fit in each row, that are the same fit on the levels with rows."""
    stable = stable.copy()
    for (category, positions, shared), shares in absent:
        first = category.first
        effects = np.pad(stable[:, positions], ((0, 0), (first, 0)))
        effects[:, shares < _NO_SHARE] = (effects @ shares)[:, None]
        reference = effects[:, :1] * first
        stable[:, positions] = effects[:, first:] - reference
        if shared is not None:
            stable[:, shared] += reference[:, 0]
    return stable
