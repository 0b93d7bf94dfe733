"""How the curve differs between the groups of rows that a category makes."""

from dataclasses import dataclass, replace

import numpy as np

from regviz.base.arrays import Ints
from regviz.base.memo import lazy
from regviz.features.block import Block
from regviz.features.indicators import Indicators
from regviz.features.joined import NO_TERM, Joined, Standardized
from regviz.features.product import Product


@dataclass(frozen=True)
class Standardization:
    """The mean and the SD of each term as penalised, over all training rows."""

    centres: tuple[float, ...]
    scales: tuple[float, ...]


@dataclass(frozen=True)
class GroupTerms:
    """From position `start`, the `offsets` and then the product of the levels and the `curve`.

    The first level is the reference and has no products. With `pooled` every level has them, and
    the terms of the curve are standardised before they are multiplied.
    """

    start: int
    offsets: Indicators
    curve: tuple[Block, ...] = ()
    pooled: Standardization | None = None

    @lazy
    def product(self) -> Product:
        if self.pooled is None:
            return Product(replace(self.offsets, first=1), Joined(self.curve))
        curve = Standardized(self.curve, self.pooled.centres, self.pooled.scales)
        return Product(replace(self.offsets, first=0), curve)

    @property
    def blocks(self) -> list[Block]:
        return [block for block in (self.offsets, self.product) if block.names]

    @lazy
    def positions(self) -> Ints:
        """Row k has the positions in the design of level k's offset and of its terms of the curve.

        A term that the level lacks is `NO_TERM`. No other level's rows use these terms.
        """
        grid, count, offsets = self.product.grid, len(self.offsets.levels), len(self.offsets.names)
        positions = np.full((count, 1 + grid.shape[1]), NO_TERM)
        positions[count - offsets :, 0] = self.start + np.arange(offsets)
        positions[count - len(grid) :, 1:] = self.start + offsets + grid
        return positions
