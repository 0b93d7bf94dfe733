"""Gaussian radial basis functions, with centres evenly spaced from end to end of the range."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns
from regviz.features.spec import Features, Span


@dataclass(frozen=True)
class Gaussians(Block):
    span: Span
    count: int
    width: float

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"rbf{k + 1}({self.span.name})" for k in range(self.count))

    def evaluate(self, columns: Columns) -> Floats:
        position = (columns[self.span.name] - self.span.low) / self.span.length
        centres = np.linspace(0, 1, self.count) if self.count > 1 else np.array([0.5])
        return np.exp(-0.5 * ((position - centres[:, None]) / self.width) ** 2)


def width(features: Features) -> float:
    return features.width or 1 / max(features.count - 1, 2)


def count(features: Features, inputs: int) -> int:
    return inputs * features.count


def build(features: Features, spans: Sequence[Span]) -> list[Block]:
    return [Gaussians(span, features.count, width(features)) for span in spans if features.count]
