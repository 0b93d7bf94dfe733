"""The table of bases. A new basis is one file and one line here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from regviz.base.errors import RegvizError
from regviz.data.table import suggest
from regviz.features.bases import fourier, gaussians, linear, polynomial, splines
from regviz.features.bases.families import CHEBYSHEV, LEGENDRE, POWERS, Family
from regviz.features.block import Block
from regviz.features.spec import Features, Span


@dataclass(frozen=True)
class Size:
    """The field of `Features` that makes a basis larger, its name for users, and its usual top."""

    field: str
    label: str
    top: int
    nested: bool = False
    """Whether each size's terms are among those of the next."""


@dataclass(frozen=True)
class Basis:
    title: str
    count: Callable[[Features, int], int]
    """The number of terms for so many numeric inputs, known before anything is built."""
    build: Callable[[Features, Sequence[Span]], list[Block]]
    size: Size | None = None
    options: tuple[str, ...] = ()
    holds_constant: bool = False
    """Whether its terms add up to a constant when the model has no intercept."""

    @property
    def fields(self) -> tuple[str, ...]:
        return (self.size.field, *self.options) if self.size else self.options


def _polynomials(title: str, family: Family, *options: str) -> Basis:
    size = Size("degree", "degree", 30, nested=True)
    build = partial(polynomial.build, family)
    return Basis(title, polynomial.count, build, size, ("interactions", *options))


BASES = {
    "linear": Basis("Linear", linear.count, linear.build),
    "poly": _polynomials("Polynomial", POWERS, "raw_inputs"),
    "chebyshev": _polynomials("Chebyshev", CHEBYSHEV),
    "legendre": _polynomials("Legendre", LEGENDRE),
    "rbf": Basis(
        "Gaussian RBF", gaussians.count, gaussians.build, Size("count", "centres", 50), ("width",)
    ),
    "fourier": Basis(
        "Fourier",
        fourier.count,
        fourier.build,
        Size("count", "harmonics", 25, nested=True),
        ("period",),
    ),
    "spline": Basis(
        "B-spline",
        splines.count,
        splines.build,
        Size("count", "knots", 40),
        ("spline_degree", "knots"),
        holds_constant=True,
    ),
}


def size_of(features: Features) -> Size | None:
    """What makes these features larger. Knots at the data have no count to change."""
    basis = basis_named(features.basis)
    return None if "knots" in basis.options and features.knots == "data" else basis.size


def fields_of(features: Features) -> tuple[str, ...]:
    """Those that the basis reads as it is now set."""
    basis = basis_named(features.basis)
    return basis.fields if size_of(features) else basis.options


def basis_named(name: str) -> Basis:
    if name not in BASES:
        raise RegvizError(f"There is no basis “{name}”. {suggest(name, list(BASES))}")
    return BASES[name]
