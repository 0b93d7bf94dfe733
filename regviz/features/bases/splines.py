"""B-splines. Beyond the range the end pieces continue, or else their tangents do."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Block, Columns
from regviz.features.notation import Expression, Notation, ScriptNotation, Summand, U
from regviz.features.spec import Features, Span

if TYPE_CHECKING:
    from scipy.interpolate import BSpline


@dataclass(frozen=True)
class Splines(Block):
    span: Span
    knots: int
    """How many lie inside the range. They are evenly spaced unless the span has its own."""
    degree: int
    first: int
    """B-splines sum to one, so the first is left out once the model has a constant."""
    straight_ends: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        last = self.knots + self.degree
        return tuple(f"B{k}({self.span.name})" for k in range(self.first, last + 1))

    @property
    def has_steps(self) -> bool:
        return not self.degree

    def inputs_of(self, index: int) -> tuple[str, ...]:
        return (self.span.name,)

    @property
    def _breaks(self) -> Floats:
        """The knots and the two ends, on [0, 1]."""
        if self.span.knots is None:
            return np.linspace(0, 1, self.knots + 2)
        return np.array([0.0, *self.span.knots, 1.0])

    def _spline(self, coefficients: Floats) -> "BSpline":
        """With a curve for each column, if the coefficients are a matrix."""
        from scipy.interpolate import BSpline

        whole = np.concatenate([np.zeros((self.first, *coefficients.shape[1:])), coefficients])
        return BSpline(np.pad(self._breaks, self.degree, mode="edge"), whole, self.degree)

    def evaluate(self, columns: Columns) -> Floats:
        from scipy.interpolate import BSpline

        position = (columns[self.span.name] - self.span.low) / self.span.length
        # An excluded row is still drawn, and its input may be missing or undefined.
        unknown = ~np.isfinite(position)
        position[unknown] = 0.0
        inside = np.clip(position, 0, 1) if self.straight_ends else position
        knots = np.pad(self._breaks, self.degree, mode="edge")
        values = BSpline.design_matrix(inside, knots, self.degree, extrapolate=True).toarray().T
        if (past := np.flatnonzero(inside != position)).size:
            # At an end only the two outermost B-splines have a slope.
            beyond = self.degree * (position - inside)[past]
            left = np.minimum(beyond, 0) / knots[self.degree + 1]
            right = np.maximum(beyond, 0) / (1 - knots[-self.degree - 2])
            for term, change in ((0, -left), (1, left), (-2, -right), (-1, right)):
                values[term, past] += change
        values[:, unknown] = np.nan
        return np.asarray(values[self.first :], dtype=np.float64)

    def roughness(self) -> Floats | None:
        """The second derivative of a cubic spline is a broken line, so the integral is exact."""
        if self.degree != 3:
            return None
        gaps = np.diff(self._breaks)
        # ∫f″² = vᵀ·M·v, where v holds f″ at the breaks.
        M = np.diag((np.append(gaps, 0) + np.append(0, gaps)) / 3)
        M += np.diag(gaps / 6, 1) + np.diag(gaps / 6, -1)
        at_breaks = self._spline(np.eye(len(self.names)))(self._breaks, 2)
        return np.asarray(np.linalg.cholesky(M).T @ at_breaks)

    def expression(self, to: Notation, index: int) -> Expression:
        return to.total(self.summands(to, np.eye(1, len(self.names), index)[0]))

    def summands(self, to: Notation, original: Floats) -> Iterator[Summand]:
        """One polynomial between each pair of knots, taken about the left one."""
        span, breaks, spline = self.span, self._breaks, self._spline(original)
        x, knots = to.column(span.name), (span.low + span.length * breaks).tolist()
        if self.has_steps:
            # Steps must fall exactly where the fit has them, so compare just what it compares.
            x, knots = to.abbreviated(to.shifted(x, span.low, span.length)), breaks.tolist()
        # A high power of a very large or small length would leave the range of a float.
        unit = 1.0 if 1e-9 < span.length < 1e9 else span.length
        # Each piece is the break that it is taken about, and its degree.
        pieces = [(k, self.degree) for k in range(self.knots + 1)]
        edges = [None, *knots[1:-1], None]
        if self.straight_ends:
            pieces, edges = [(0, 1), *pieces, (self.knots + 1, 1)], [None, *knots, None]
        for (k, degree), low, high in zip(pieces, edges, edges[1:], strict=False):
            offset = to.shifted(x, knots[k], unit)
            taylor: list[Summand] = []
            for order in range(degree + 1):
                derivative = float(spline(breaks[k], order)) * (unit / span.length) ** order
                factors = [to.whole_power(offset, order)] if order else []
                taylor.append((derivative / math.factorial(order), factors))
            if len(pieces) == 1:
                yield from taylor
            elif any(coefficient for coefficient, _ in taylor):
                yield 1.0, [to.within(x, low, high), to.total(taylor)]

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        yield to.assign(U, to.shifted(to.column(self.span.name), self.span.low, self.span.length))
        knots = self.span.knots or self.knots
        yield to.append_splines(knots, self.degree, self.first, self.straight_ends)


def count(features: Features, inputs: int) -> int:
    constant = inputs > 0 and not features.intercept
    return inputs * (features.count + features.spline_degree) + constant


def build(features: Features, spans: Sequence[Span]) -> list[Block]:
    blocks = [
        Splines(
            span,
            features.count if span.knots is None else len(span.knots),
            features.spline_degree,
            int(features.intercept or j > 0),
            features.straight_ends and features.spline_degree > 1,
        )
        for j, span in enumerate(spans)
    ]
    return [block for block in blocks if block.names]
