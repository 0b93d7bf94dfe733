"""Double-double arithmetic: about 32 digits from pairs of float64 arrays.

Dekker (1971), "A floating-point technique for extending the available precision".
`numpy.longdouble` would not do: it is a plain double on Windows and Apple silicon.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from regviz.base.arrays import Floats

Operand: TypeAlias = "Doubles | Floats | float"


@dataclass(frozen=True, eq=False, slots=True)
class Doubles:
    """The unevaluated sum `high + low`, where `high` is that sum rounded to float64."""

    high: Floats
    low: Floats

    @staticmethod
    def of(value: Operand) -> "Doubles":
        if isinstance(value, Doubles):
            return value
        high = np.asarray(value, dtype=np.float64)
        return Doubles(high, np.zeros(high.shape))

    @staticmethod
    def stack(parts: "list[Doubles]") -> "Doubles":
        return Doubles(np.vstack([p.high for p in parts]), np.vstack([p.low for p in parts]))

    def __getitem__(self, index: Any) -> "Doubles":
        return Doubles(self.high[index], self.low[index])

    def __neg__(self) -> "Doubles":
        return Doubles(-self.high, -self.low)

    def __add__(self, other: Operand) -> "Doubles":
        other = Doubles.of(other)
        total, error = _two_sum(self.high, other.high)
        return Doubles(*_two_sum(total, error + (self.low + other.low)))

    def __sub__(self, other: Operand) -> "Doubles":
        return self + -Doubles.of(other)

    def __mul__(self, other: Operand) -> "Doubles":
        other = Doubles.of(other)
        product, error = _two_product(self.high, other.high)
        return Doubles(*_two_sum(product, error + (self.high * other.low + self.low * other.high)))

    def __truediv__(self, divisor: Floats | float) -> "Doubles":
        first = Doubles.of(self.high / divisor)
        return first + (self - first * divisor).high / divisor

    def sum(self, axis: int) -> "Doubles":
        """Rump, Ogita and Oishi (2008): peel off leading bits that add up without rounding."""
        count = self.high.shape[axis]
        total = Doubles.of(self.low.sum(axis))
        rest = self.high
        for _ in range(2):
            largest = np.abs(rest).max(axis, keepdims=True, initial=0.0)
            pivot = np.ldexp(1.0, np.frexp(largest)[1] + count.bit_length() + 1)
            leading = (rest + pivot) - pivot
            rest = rest - leading
            total = total + leading.sum(axis)
        return total + Doubles.of(rest.sum(axis))


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The rounded sum, and exactly what the rounding lost."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    product = a * b
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    return product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def _halves(a: Floats) -> tuple[Floats, Floats]:
    """Two parts of 26 bits each, so that the product of any two such parts is exact."""
    spread = (2.0**27 + 1) * a
    leading = spread - (spread - a)
    return leading, a - leading
