"""B-splines on evenly spaced interior knots. Beyond the range the end pieces continue."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns
from regviz.features.notation import Expression, Notation, Summand
from regviz.features.script_notation import ScriptNotation, U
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

    @property
    def has_steps(self) -> bool:
        return not self.degree

    def inputs_of(self, index: int) -> tuple[str, ...]:
        return (self.span.name,)

    def evaluate(self, columns: Columns) -> Floats:
        from scipy.interpolate import BSpline

        position = (columns[self.span.name] - self.span.low) / self.span.length
        knots = np.pad(np.linspace(0, 1, self.knots + 2), self.degree, mode="edge")
        values = BSpline.design_matrix(position, knots, self.degree, extrapolate=True)
        return np.asarray(values.toarray().T[self.first :], dtype=np.float64)

    def expression(self, to: Notation, index: int) -> Expression:
        return to.total(self.summands(to, np.eye(1, len(self.names), index)[0]))

    def summands(self, to: Notation, original: Floats) -> Iterator[Summand]:
        """One polynomial between each pair of knots, taken about the left one."""
        from scipy.interpolate import BSpline

        span, starts = self.span, np.linspace(0, 1, self.knots + 2)
        weights = np.append(np.zeros(self.first), original)
        spline = BSpline(np.pad(starts, self.degree, mode="edge"), weights, self.degree)
        x, knots = to.column(span.name), span.low + span.length * starts
        if self.has_steps:
            # Steps must fall exactly where the fit has them, so compare just what it compares.
            x, knots = to.abbreviated(to.shifted(x, span.low, span.length)), starts
        # A high power of a very large or small length would leave the range of a float.
        unit = 1.0 if 1e-9 < span.length < 1e9 else span.length
        for k, start in enumerate(starts[:-1]):
            offset = to.shifted(x, knots[k], unit)
            taylor: list[Summand] = []
            for order in range(self.degree + 1):
                derivative = float(spline(start, order)) * (unit / span.length) ** order
                factors = [to.whole_power(offset, order)] if order else []
                taylor.append((derivative / math.factorial(order), factors))
            if not self.knots:
                yield from taylor
            elif any(coefficient for coefficient, _ in taylor):
                # The end pieces continue outside the knots.
                low, high = knots[k] if k else None, knots[k + 1] if k < self.knots else None
                yield 1.0, [to.within(x, low, high), to.total(taylor)]

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        yield to.assign(U, to.shifted(to.column(self.span.name), self.span.low, self.span.length))
        yield to.append_splines(self.knots, self.degree, self.first)


def count(features: Features, inputs: int) -> int:
    constant = inputs > 0 and not features.intercept
    return inputs * (features.count + features.spline_degree) + constant


def build(features: Features, spans: Sequence[Span]) -> list[Block]:
    blocks = [
        Splines(span, features.count, features.spline_degree, int(features.intercept or j > 0))
        for j, span in enumerate(spans)
    ]
    return [block for block in blocks if block.names]
