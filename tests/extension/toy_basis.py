"""A basis as a newcomer would write it: hinges max(0, x − knot), which add up to a broken line."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.bases.catalog import Basis, Size
from regviz.features.block import Block, Columns
from regviz.features.notation import Expression, Notation
from regviz.features.spec import Features, Span


@dataclass(frozen=True)
class Hinges(Block):
    input: str
    knots: tuple[float, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"hinge{k + 1}({self.input})" for k in range(len(self.knots)))

    def evaluate(self, columns: Columns) -> Floats:
        return np.maximum(0.0, columns[self.input] - np.array(self.knots)[:, None])

    def expression(self, to: Notation, index: int) -> Expression:
        x, knot = to.column(self.input), self.knots[index]
        return to.multiply(to.within(x, knot, None), to.shifted(x, knot))


def count(features: Features, inputs: int) -> int:
    return inputs * features.count


def build(features: Features, spans: Sequence[Span]) -> list[Block]:
    places = [k / features.count for k in range(features.count)]
    return [
        Hinges(span.name, tuple(span.low + span.length * place for place in places))
        for span in spans
        if places
    ]


# In the package, this would be the line in the catalogue.
HINGES = Basis("Hinges", count, build, Size("count", "hinges", 20))
