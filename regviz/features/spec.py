"""What the user asks of the features."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from regviz.base.option import Option

Curves: TypeAlias = Literal["same", "parallel", "separate"]
Knots: TypeAlias = Literal["even", "quantile", "data"]


@dataclass(frozen=True)
class Parameter:
    """A name in typed terms, or one group's own value of it, such as `k[B]`.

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

    inputs: Annotated[
        tuple[str, ...],
        Option(
            "inputs",
            "the inputs: columns or formulas",
            "COL",
            name="x",
            default="found in the data",
            label="inputs",
            pin=None,
        ),
    ] = ()
    adjust: Annotated[
        tuple[str, ...],
        Option(
            "inputs",
            "further inputs, as straight lines or indicators, alike in every group",
            "COL",
            label="adjusted for",
            pin="{} adjusted for",
        ),
    ] = ()
    interact: Annotated[
        tuple[str, ...],
        Option(
            "inputs",
            "products of two inputs' terms, numbers or categories",
            "A:B",
            label="interactions of inputs",
            pin="interactions: {}",
        ),
    ] = ()
    curves: Annotated[
        Curves, Option("groups", "how the groups' curves differ", needs="by", pin=None)
    ] = "separate"
    basis: Annotated[
        str,
        Option(
            "terms",
            "`linear`, `poly`, `chebyshev`, `legendre`, `rbf`, `fourier` or `spline`",
            "NAME",
            pin=None,
        ),
    ] = "linear"
    knots: Annotated[
        Knots,
        Option(
            "terms",
            "where a spline's knots stand; `data` puts one at each distinct value",
            pin="{} knots",
            implies=("basis", "spline"),
        ),
    ] = "even"
    """At the data there is one for each value, whatever the count."""
    width: Annotated[
        float | None,
        Option(
            "terms",
            "an RBF's SD, as a share of the input's range",
            "W",
            default="the gap between centres",
            implies=("basis", "rbf"),
        ),
    ] = None
    period: Annotated[
        float | None,
        Option(
            "terms",
            "the period of the Fourier basis",
            "P",
            default="the input's range",
            implies=("basis", "fourier"),
        ),
    ] = None
    degree: Annotated[
        int,
        Option(
            "terms",
            "the degree of a polynomial or spline",
            "D",
            pin=None,
            implies=("basis", "poly"),
        ),
    ] = 3
    count: Annotated[
        int, Option("terms", "how many RBF centres, harmonics or interior knots", "M", pin=None)
    ] = 8
    spline_degree: int = 3
    interactions: Annotated[bool, Option("terms", "leave out products of different inputs")] = True
    raw_inputs: Annotated[
        bool,
        Option("terms", "penalise powers of the inputs in their own units, not mapped to [−1, 1]"),
    ] = False
    terms: Annotated[
        tuple[str, ...],
        Option(
            "terms",
            "one more term; it may be repeated, and with no inputs named these are the only terms",
            "FORMULA",
            flag="term",
            label="typed terms",
            pin=None,
        ),
    ] = ()
    model: Annotated[
        str | None,
        Option(
            "terms",
            "a ready-made curve in one input, such as `decay`, in place of a basis",
            "NAME",
            pin=None,
        ),
    ] = None
    parameters: tuple[Parameter, ...] = ()
    share: Annotated[
        tuple[str, ...],
        Option(
            "groups",
            "parameters, or a ready-made curve's `a`, `b` and `c`, that are alike in every group",
            "NAME",
            label="shared by the groups",
            pin="{} shared",
            usual_pin="nothing shared",
            needs="by",
        ),
    ] = ()
    intercept: Annotated[bool, Option("inputs", "fit through the origin")] = True
    pooled: bool = False
    """Whether every group departs from a shared curve. `resolve` sets it from the penalty."""
    straight_ends: bool = False
    """Whether a spline goes on straight past the range. `resolve` sets it from the penalty."""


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
