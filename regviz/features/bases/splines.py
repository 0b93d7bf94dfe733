"""B-splines on evenly spaced interior knots. Beyond the range the end pieces continue."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns
from regviz.features.spec import Features, Span


@dataclass(frozen=True)
class Splines(Block):
    span: Span
    knots: int
    degree: int
    first: int
    """B-splines sum to one, so the first is left out once the model has a constant."""

    @property
    def names(self) -> tuple[str, ...]:
        last = self.knots + self.degree
        return tuple(f"B{k}({self.span.name})" for k in range(self.first, last + 1))

    def evaluate(self, columns: Columns) -> Floats:
        from scipy.interpolate import BSpline

        position = (columns[self.span.name] - self.span.low) / self.span.length
        knots = np.pad(np.linspace(0, 1, self.knots + 2), self.degree, mode="edge")
        values = BSpline.design_matrix(position, knots, self.degree, extrapolate=True)
        return np.asarray(values.toarray().T[self.first :], dtype=np.float64)


def count(features: Features, inputs: int) -> int:
    constant = inputs > 0 and not features.intercept
    return inputs * (features.count + features.spline_degree) + constant


def build(features: Features, spans: Sequence[Span]) -> list[Block]:
    blocks = [
        Splines(span, features.count, features.spline_degree, int(features.intercept or j > 0))
        for j, span in enumerate(spans)
    ]
    return [block for block in blocks if block.names]
