"""Terms that mark the rows in which a gap in a column of numbers was filled."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns
from regviz.features.notation import Expression, Notation, ScriptNotation

MISSING = "(missing)"
"""This is the level that the gaps in a category get."""


def marker_name(column: str) -> str:
    return f"{column}={MISSING}"


@dataclass(frozen=True)
class GapMarkers(Block):
    """Each term is given beside the inputs, under its own name. If it is absent, it is 0.

    So a curve that is drawn along an input is the curve for measured values.
    """

    inputs: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(marker_name, self.inputs))

    def inputs_of(self, index: int) -> tuple[str, ...]:
        return (self.inputs[index],)

    def evaluate(self, columns: Columns) -> Floats:
        measured = np.zeros(np.shape(next(iter(columns.values()))))
        return np.array([columns.get(name, measured) for name in self.names])

    def expression(self, to: Notation, index: int) -> Expression:
        if isinstance(to, ScriptNotation):
            return to.column(self.names[index])
        return to.is_level(self.inputs[index], MISSING)
