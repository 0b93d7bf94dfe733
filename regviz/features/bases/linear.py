"""The inputs as they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns
from regviz.features.spec import Features, Span


@dataclass(frozen=True)
class Linear(Block):
    inputs: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.inputs

    def evaluate(self, columns: Columns) -> Floats:
        return np.array([columns[name] for name in self.inputs])


def count(features: Features, inputs: int) -> int:
    return inputs


def build(features: Features, spans: Sequence[Span]) -> list[Block]:
    return [Linear(tuple(span.name for span in spans))]
