"""A category as 0/1 terms, one for each level but the reference."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns


@dataclass(frozen=True)
class Indicators(Block):
    input: str
    levels: tuple[str, ...]
    """The levels of the training rows, sorted."""
    codes: tuple[int, ...]
    first: int = 1
    """Level 0 is the reference and has no term, unless these terms stand in for the intercept."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.input}={level}" for level in self.levels[self.first :])

    def evaluate(self, columns: Columns) -> Floats:
        return np.equal.outer(self.codes[self.first :], columns[self.input]).astype(np.float64)
