"""Gaussian radial basis functions, with centres evenly spaced from end to end of the range."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns
from regviz.features.notation import Expression, K, Notation, ScriptNotation, U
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

    def expression(self, to: Notation, index: int) -> Expression:
        span, place = self.span, index / (self.count - 1) if self.count > 1 else 0.5
        centre = span.low + span.length * place
        return _bell(to, to.shifted(to.column(span.name), centre, self.width * span.length))

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        yield to.assign(U, to.shifted(to.column(self.span.name), self.span.low, self.span.length))
        centre = to.divide(K, to.number(self.count - 1)) if self.count > 1 else to.number(0.5)
        z = to.divide(to.add(U, centre, "-"), to.number(self.width))
        yield to.append_each(K.text, range(self.count), [_bell(to, z).text])


def _bell(to: Notation, z: Expression) -> Expression:
    return to.call("exp", to.total([(-0.5, [to.whole_power(z, 2)])]))


def width(features: Features) -> float:
    return features.width or 1 / max(features.count - 1, 2)


def count(features: Features, inputs: int) -> int:
    return inputs * features.count


def build(features: Features, spans: Sequence[Span]) -> list[Block]:
    return [Gaussians(span, features.count, width(features)) for span in spans if features.count]
