"""What the user asks of the features."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

Curves: TypeAlias = Literal["same", "parallel", "separate"]
Knots: TypeAlias = Literal["even", "quantile", "data"]


@dataclass(frozen=True)
class Parameter:
    """A name in typed terms.

    A `fitted` one goes to the optimum: the nearest to its value, or with no value the best that a
    search finds. One that is `set` stays at its value until the best is asked for. One that is
    `held` stays there even then.
    """

    name: str
    value: float | None = None
    role: Literal["fitted", "set", "held"] = "fitted"
    start: float | None = None
    """A value for the search to try besides its own. Once it is moved, where it was last fitted."""


@dataclass(frozen=True)
class Features:
    """Each basis reads the fields that its entry in `BASES` lists, and ignores the rest."""

    inputs: tuple[str, ...] = ()
    basis: str = "linear"
    degree: int = 3
    interactions: bool = True
    raw_inputs: bool = False
    count: int = 8
    width: float | None = None
    """A Gaussian's SD as a fraction of the input's range; by default the gap between centres."""
    period: float | None = None
    """In the input's own units; by default its range."""
    spline_degree: int = 3
    terms: tuple[str, ...] = ()
    intercept: bool = True
    curves: Curves = "separate"
    """How the curve differs between groups, if the rows are in groups."""
    adjust: tuple[str, ...] = ()
    """Further inputs, which enter as straight lines or indicators and are alike in every group."""
    pooled: bool = False
    """Whether every group departs from a shared curve. The workspace sets it from the penalty."""
    parameters: tuple[Parameter, ...] = ()
    model: str | None = None
    """A ready-made curve in the one input. The workspace turns it into terms and parameters."""
    knots: Knots = "even"
    """Where a spline's knots stand. At the data there is one for each value, whatever the count."""
    straight_ends: bool = False
    """Whether a spline goes on straight past the range. The workspace sets it from the penalty."""


@dataclass(frozen=True)
class Span:
    """A numeric input and the range that a basis is laid over."""

    name: str
    low: float
    high: float
    knots: tuple[float, ...] | None = None
    """Inside [0, 1], if they were placed by the rows and not evenly."""

    @property
    def length(self) -> float:
        """Never zero, so that a constant input gives constant terms and not a division by zero."""
        return self.high - self.low or 1.0

    @property
    def reach(self) -> float:
        """The largest absolute value."""
        return max(abs(self.low), abs(self.high))

    @property
    def rounded_map(self) -> tuple[float, float]:
        """A centre and a scale that are short enough to read, and for a spreadsheet's 15 digits."""
        places = 3 - math.floor(math.log10(self.length / 2))
        return round((self.low + self.high) / 2, places), round(self.length / 2, places)
