"""The power of the target (Box and Cox, 1964): (y^P − 1)/P, log y at 0, and y itself at 1."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.data.formula_parser import quote
from regviz.features.formulas import Formula
from regviz.features.notation import Expression, Notation
from regviz.features.spec import Span

LEAST_POWER, GREATEST_POWER = -2.0, 2.0
"""The range of the slider and of the profile likelihood."""

# Where y^P is this small and its range is this short, y^P − 1 has lost half of its digits.
_SMALL, _LEAST_SPREAD = 1e-2, 1e-8


def box_cox(logs: Floats, power: float) -> Floats:
    """From log y. This form keeps every digit near P = 0. At P = 1 it gives y − 1."""
    if not power:
        return logs
    with np.errstate(over="ignore"):
        return np.asarray(np.expm1(power * logs) / power)


@dataclass(frozen=True)
class BoxCox:
    """The transform (y^P − offset)/P. The offset changes only the intercept of a fit."""

    power: float = 1.0
    offset: Literal[0, 1] = 1

    @staticmethod
    def of(response: Span, power: float) -> "BoxCox":
        """Leave out the 1 where y^P is so small that subtracting 1 would round its digits away."""
        if power in (0, 1):
            return BoxCox(power)
        with np.errstate(all="ignore"):
            ends = np.array([response.low, response.high]) ** power
            loses_digits = ends.max() < _SMALL and np.ptp(ends) < _LEAST_SPREAD
        return BoxCox(power, 0 if loses_digits else 1)

    @property
    def is_log(self) -> bool:
        return not self.power

    def from_logs(self, logs: Floats) -> Floats:
        """Transform y, given as log y."""
        if self.offset:
            return box_cox(logs, self.power)
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(self.power * logs) / self.power)

    def transform(self, y: Floats) -> Floats:
        if self.power == 1:
            return y
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.from_logs(np.log(y))

    def restore(self, values: Floats) -> Floats:
        """Return y. A value that no y gives becomes the nearest end of its range: 0 or infinity."""
        if self.power == 1:
            return values
        with np.errstate(over="ignore", divide="ignore"):
            if not self.power:
                return np.asarray(np.exp(values))
            scaled = np.maximum(self.power * values, -self.offset)
            return np.asarray(np.exp((np.log1p if self.offset else np.log)(scaled) / self.power))

    def is_beyond_range(self, values: Floats) -> Mask:
        """Mark the values that no y gives."""
        return self.power * values < -self.offset

    def name(self, name: str, formula: Formula | None = None) -> str:
        """Name the transformed target, which is a column or else made by the `formula`."""
        if not self.power:
            return f"log({name})"
        base, shown = f"({name})" if formula else quote(name), f"{self.power:.3g}".replace("-", "−")
        top = f"({base}^{shown} − 1)" if self.offset else f"{base}^{shown}"
        return f"{top}/{f'({shown})' if self.power < 0 else shown}"

    def write_transform(self, to: Notation, y: Expression) -> Expression:
        if self.power == 1:
            return y
        if not self.power:
            return to.call("log", y)
        power = to.number(self.power)
        return to.divide(to.shifted(to.power(y, power), self.offset), power)

    def write_restore(self, to: Notation, value: Expression) -> Expression:
        if self.power == 1:
            return value
        if not self.power:
            return to.call("exp", value)
        if self.offset:
            scaled = to.multiply(to.number(abs(self.power)), value)
            base = to.add(to.number(1), scaled, "-" if self.power < 0 else "+")
        else:
            base = to.multiply(to.number(self.power), value)
        return to.power(base, to.divide(to.number(1), to.number(self.power)))
