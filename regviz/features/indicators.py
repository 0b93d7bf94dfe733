"""A category as 0/1 terms, one for each level but the reference."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns
from regviz.features.notation import Expression, Notation, ScriptNotation


@dataclass(frozen=True)
class Indicators(Block):
    input: str
    levels: tuple[str, ...]
    """The levels of the training rows, in the order of their column."""
    codes: tuple[int, ...]
    first: int = 1
    """Level 0 is the reference and has no term, unless these terms stand in for the intercept."""
    shares: tuple[float, ...] = ()
    """Each level's share of the training rows. If given, any other level gets them as its terms."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.input}={level}" for level in self.levels[self.first :])

    def inputs_of(self, index: int) -> tuple[str, ...]:
        return (self.input,)

    def evaluate(self, columns: Columns) -> Floats:
        cells = columns[self.input]
        terms = np.equal.outer(self.codes[self.first :], cells).astype(np.float64)
        if self.shares:
            terms[:, ~np.isin(cells, self.codes)] = np.array(self.shares[self.first :])[:, None]
        return terms

    def expression(self, to: Notation, index: int) -> Expression:
        return to.is_level(self.input, self.levels[self.first + index])

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        yield to.append_indicators(self.input, self.levels[self.first :])
