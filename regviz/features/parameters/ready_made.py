"""The table of ready-made curves."""

import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.memo import lazy
from regviz.data.formula_parser import quote
from regviz.data.table import suggest
from regviz.features.design import Design
from regviz.features.formulas import Formula, parse, unknown_names
from regviz.features.group_values import base_name
from regviz.features.parameters.origins import Rebased
from regviz.features.parameters.parametric import Parametric
from regviz.features.spec import Features, Parameter


class Quantity(NamedTuple):
    """A `formula` in the parameters, the intercept `a`, and the coefficients `b` and `c`.

    The interval of a `positive` one is found on the log scale, so that it stays above 0.
    """

    name: str
    formula: str
    positive: bool = False
    when: str = ""
    """If it is given, the quantity is reported only where this formula is above 0."""
    reciprocal: bool = False
    """Its interval is that of its reciprocal, inverted. That has no upper end if it holds 0."""
    kind: Literal["length", "place", "value"] | None = None
    """A length along x, a place on x, or the curve's value where its term is 1."""
    is_size: bool = False
    """Whether its ratio between groups has a meaning, as that of every `positive` one has."""


@dataclass(frozen=True)
class ReadyMade:
    title: str
    terms: tuple[str, ...]
    intercept: bool
    quantities: tuple[Quantity, ...]
    example: tuple[float, ...]
    """Values of the parameters that show its shape for x from 0 to 1."""
    meanings: tuple[str, ...]
    """What each of the `parameters` and then each of the `coefficients` sets, in words."""
    mirror: str | None = None
    """With the other sign of this parameter, `a` is the other end of the same curve."""
    is_broad: bool = True
    """Whether the valleys of the RSS are so broad that a few starts find the best."""

    @property
    def coefficients(self) -> tuple[str, ...]:
        return tuple("abc"[not self.intercept : 1 + len(self.terms)])

    def term_in(self, design: Design) -> Formula:
        """Return the first term that has a parameter, from a design that starts with this curve."""
        return Parametric.of(design, self.parameters).formulas[0]

    @lazy
    def parameters(self) -> tuple[str, ...]:
        return unknown_names(" ".join(self.terms), ("x",))

    @property
    def formula(self) -> str:
        products = [
            f"{b}*{term}".replace("*1/", "/") for b, term in zip("bc", self.terms, strict=False)
        ]
        return " + ".join(["a", *products] if self.intercept else products)

    def formula_in(self, design: Design) -> str:
        """Return the `formula`, with x measured as in a design that starts with this curve."""
        if isinstance(term := self.term_in(design), Rebased):
            return with_x(self.formula, f"({term.measure})")
        return self.formula

    def outline(self, points: int) -> Floats:
        """The heights of its `example`, from 0 to 1."""
        values = dict(zip(self.parameters, self.example, strict=True))
        term = parse(next(t for t in self.terms if t != "x"), ("x",), parameters=values)
        heights = term.evaluate({"x": np.linspace(0, 1, points)})[0]
        return np.asarray((heights - heights.min()) / np.ptp(heights))


MODELS = {
    "decay": ReadyMade(
        "Exponential decay",
        ("exp(-k*x)",),
        True,
        (
            Quantity("half-life", "log(2)/k", when="k", reciprocal=True, kind="length"),
            Quantity("doubling time", "-log(2)/k", when="-k", reciprocal=True, kind="length"),
            Quantity("plateau", "a"),
            Quantity("value at 0", "a+b", kind="value"),
        ),
        (4.0,),
        ("half-life", "plateau", "height at 0"),
    ),
    "power-law": ReadyMade(
        "Power law",
        ("x^p",),
        False,
        (Quantity("exponent", "p"), Quantity("value at 1", "b", kind="value", is_size=True)),
        (2.5,),
        ("exponent", "value at 1"),
    ),
    "michaelis-menten": ReadyMade(
        "Michaelis–Menten",
        ("x/(K+x)",),
        False,
        (Quantity("Vmax", "b", is_size=True), Quantity("Km", "K", positive=True)),
        (0.15,),
        ("Km", "Vmax"),
    ),
    "dose-response": ReadyMade(
        "Dose–response",
        ("1/(1+(ec50/x)^hill)",),
        True,
        (
            Quantity("EC50", "ec50", positive=True),
            Quantity("Hill slope", "hill"),
            Quantity("response at no dose", "a+b*(1-sign(hill))/2"),
            Quantity("response at full dose", "a+b*(1+sign(hill))/2"),
        ),
        (0.35, 3.0),
        ("EC50", "Hill slope", "no-dose level", "range"),
        mirror="hill",
    ),
    "logistic": ReadyMade(
        "Logistic",
        ("1/(1+exp(-k*(x-x0)))",),
        True,
        (
            Quantity("midpoint", "x0", kind="place"),
            Quantity("steepest slope", "b*k/4"),
            Quantity("left plateau", "a+b*(1-sign(k))/2"),
            Quantity("right plateau", "a+b*(1+sign(k))/2"),
        ),
        (12.0, 0.5),
        ("rate", "midpoint", "left plateau", "range"),
        mirror="k",
    ),
    "peak": ReadyMade(
        "Gaussian peak",
        ("exp(-((x-centre)/width)^2/2)",),
        True,
        (
            Quantity("centre", "centre", kind="place"),
            Quantity("height", "b", is_size=True),
            Quantity(
                "full width at half height",
                "sqrt(8*log(2))*abs(width)",
                positive=True,
                kind="length",
            ),
            Quantity("area", "sqrt(2*pi)*b*abs(width)", is_size=True),
            Quantity("baseline", "a"),
        ),
        (0.5, 0.13),
        ("centre", "width", "baseline", "height"),
        is_broad=False,
    ),
    "sinusoid": ReadyMade(
        "Sinusoid",
        ("sin(2*pi*x/period)", "cos(2*pi*x/period)"),
        True,
        (
            Quantity("period", "abs(period)", positive=True, kind="length"),
            Quantity("amplitude", "sqrt(b^2+c^2)", positive=True),
            Quantity("mean level", "a"),
        ),
        (0.5,),
        ("period", "mean level", "sine", "cosine"),
        is_broad=False,
    ),
    "broken-line": ReadyMade(
        "Broken line",
        ("x", "max(x-x0,0)"),
        True,
        (
            Quantity("break", "x0", kind="place"),
            Quantity("slope before", "b"),
            Quantity("slope after", "b+c"),
        ),
        (0.5,),
        ("break", "value at 0", "slope before", "change of slope"),
        is_broad=False,
    ),
}


def with_x(text: str, x: str) -> str:
    """Put other text in the place of x, in a formula of a ready-made curve."""
    return re.sub(r"\bx\b", lambda _: x, text)


def model_named(name: str) -> ReadyMade:
    if name not in MODELS:
        raise RegvizError(f"There is no ready-made curve “{name}”. {suggest(name, list(MODELS))}")
    return MODELS[name]


def written_out(features: Features) -> Features:
    """With a ready-made curve's terms first, in place of the basis, and with its parameters."""
    if features.model is None:
        return features
    model = model_named(features.model)
    if len(features.inputs) != 1:
        raise RegvizError(
            f"A ready-made curve has one input, and there are {len(features.inputs):,}. Name one. "
            "Others can be adjusted for."
        )
    given = {parameter.name: parameter for parameter in features.parameters}
    in_groups = {base_name(name) for name in given}.difference(given)
    parameters = {n: Parameter(n) for n in model.parameters if n not in in_groups} | given
    (name,) = features.inputs
    x = f'"{name}"' if name in {*parameters, *in_groups} or name == "pi" else quote(name)
    terms = tuple(with_x(term, x) for term in model.terms)
    return replace(
        features,
        inputs=(),
        basis="linear",
        terms=(*terms, *features.terms),
        intercept=features.intercept and model.intercept,
        parameters=tuple(parameters.values()),
    )
