"""The inputs as they are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns
from regviz.features.notation import Expression, Notation, ScriptNotation, Summand
from regviz.features.spec import Features, Span


@dataclass(frozen=True)
class Linear(Block):
    spans: tuple[Span, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(span.name for span in self.spans)

    def evaluate(self, columns: Columns) -> Floats:
        return np.array([columns[span.name] for span in self.spans])

    def expression(self, to: Notation, index: int) -> Expression:
        return to.column(self.spans[index].name)

    def cancellation(self, original: Floats) -> float:
        return float(np.abs(original) @ [span.reach for span in self.spans])

    def centred_summands(
        self, to: Notation, stable: Floats, limit: float
    ) -> tuple[Fraction, list[Summand]]:
        constant = Fraction(0)
        summands: list[Summand] = []
        for span, slope in zip(self.spans, stable.tolist(), strict=True):
            centre, _ = span.rounded_map
            constant += Fraction(slope) * Fraction(centre)
            summands.append((slope, [to.shifted(to.column(span.name), centre)]))
        return constant, summands

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        yield to.append_columns(self.names)


def count(features: Features, inputs: int) -> int:
    return inputs


def build(features: Features, spans: Sequence[Span]) -> list[Block]:
    return [Linear(tuple(spans))]
