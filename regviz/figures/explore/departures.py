"""What the plots of pooling share: which terms are the groups' departures from the shared curve."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Ints
from regviz.figures.core.axes import Axis
from regviz.model.fit import FittedModel


class Part(NamedTuple):
    """One way in which the groups depart. It has a term for each group, in their order."""

    name: str
    terms: Ints


def parts_of(fit: FittedModel) -> list[Part]:
    """The offsets, and then each term of the curve."""
    design = fit.design
    assert design.groups is not None
    first, groups = len(design.shared), len(design.groups.offsets.names)
    offsets, products = np.split(np.arange(first, len(design.names)), [groups])
    names = [design.brief(block, label) for block in design.groups.curve for label in block.labels]
    by_term = products.reshape(groups, len(names)).T
    return [Part("offset", offsets), *map(Part, names, by_term)]


def with_ends(fit: FittedModel, x: Axis) -> Axis:
    """Under pooling, an axis of λ says what its two ends mean."""
    return replace(x, label="a curve each  ←  λ  →  one curve") if fit.design.pooled else x
