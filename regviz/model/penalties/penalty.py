"""What every penalty answers, and what it may answer."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.features.design import Design
from regviz.features.spec import Features
from regviz.model.problem import Problem
from regviz.model.settings import Penalization, Settings
from regviz.solvers.ridge import RidgePath


class Directions(NamedTuple):
    """A linear smoother in the form of Demmler and Reinsch (1975).

    Z·b is orthonormal for the rows b of `coefficients`. The fit keeps the share 1/(1 + λ/s²) of
    each of those directions, so s is infinite for one that the penalty leaves alone.
    """

    coefficients: Floats
    s: Floats


class Posing(NamedTuple):
    standardize: bool
    free: tuple[int, ...]
    """The positions of the terms that the penalty leaves alone."""


@dataclass(frozen=True, eq=False)
class RidgeForm:
    """A quadratic penalty in coordinates c for which it is Σc², and so is ridge.

    b = offset + c·basis, once the `flat` directions, which cost nothing, have been fitted. `path`
    solves for c, and `y` is what the flat directions leave. With no basis, c is b itself.
    """

    path: RidgePath
    y: Floats
    basis: Floats | None = None
    offset: Floats | float = 0.0
    flat: int = 0

    @property
    def size(self) -> int:
        return int(self.path.Vt.shape[1])

    def moves(self, c: Floats) -> Floats:
        """The change in b for each row of c."""
        return c if self.basis is None else c @ self.basis


@dataclass(frozen=True)
class Prior:
    """One distribution for every coefficient, whose posterior mode is the penalised fit."""

    name: str
    distribution: Literal["normal", "laplace"]
    symbol: str
    """Of its width."""
    width: Callable[[float, float], float]
    """From σ and λ."""
    lam: Callable[[float, float], float]
    """From σ and the width."""
    pen: Callable[[Floats], Floats]
    """Of each coefficient alone."""
    formula: str
    """λ in TeX, with the fields `sigma` and `width` for `string.Template`."""
    effect: str
    matrix: str = "I"
    """In TeX: what λ multiplies in the posterior's precision, if the prior is normal."""
    expects: str = "flatter"
    """What the curves become as the prior narrows."""


@dataclass(frozen=True, eq=False)
class Pair:
    """The model of two terms alone: minimise ‖target − columns·b‖² + λ·pen(b)."""

    columns: Floats
    target: Floats
    solution: Floats
    terms: tuple[int, int]
    """The places of the two in `whole`, which holds every coefficient."""
    whole: Floats


@dataclass(frozen=True, eq=False)
class Geometry:
    """What a penalty allows in the plane of two coefficients. Points are rows."""

    formula: str
    """In TeX."""
    story: str
    """Ends a sentence about the ellipses of equal RSS."""
    outline: Floats | None = None
    """Where the penalty equals that of the solution."""
    axes_only: bool = False
    path: Floats | None = None
    """The solution at each λ."""
    norm: int = 2
    """The norm in which the outline is round, which sets the room that it needs."""
    origin: Floats = field(default_factory=lambda: np.zeros(2))
    """The pair that the penalty pulls towards."""


class ScriptWriter(Protocol):
    def listed(self, opening: str, items: Iterable[str], closing: str) -> str:
        """The items with commas between them, on as many lines as they need."""

    def require(self, line: str) -> None:
        """Put this line, which loads a library, at the top of the script."""


class Search(NamedTuple):
    """A solver that is too slow to wait for. It yields ever better results."""

    key: Hashable
    label: str
    run: Callable[[], Iterator[Any]]


class Penalty(ABC):
    """One penalty on one problem: minimise ‖y − Z·b‖² + λ·pen(b).

    A `value` is λ, or the size if that is the knob. Each b is on the columns of `problem.Z`. Least
    squares at λ = 0, exempt terms and refitting are the work of `Path`.
    An optional answer of None means that it does not apply, and the plot or export says so.
    """

    title: ClassVar[str]
    short: ClassVar[str]
    idea: ClassVar[str]
    knob: ClassVar[Literal["lam", "size"] | None] = "lam"
    options: ClassVar[tuple[str, ...]] = ()
    """The fields of `Penalization` that apply to it, besides the knob."""
    shrinks: ClassVar[bool] = True
    """False if it only chooses terms, and fits those by least squares."""
    start: ClassVar[int | None] = None
    """The value that the window shows while a slow search chooses one."""
    main_decades: ClassVar[int] = 100
    """How many decades of λ, from the top of its `extent`, usually hold the fits of interest."""
    drawn_as: ClassVar[str | None] = None
    """For one with no knob: the penalty whose path is drawn in place of its own."""
    proven_up_to: ClassVar[float] = math.inf
    """With more terms than this, its solver may stop before it is done."""
    prior: ClassVar[Prior | None] = None
    overrules: ClassVar[tuple[str, ...]] = ()
    """The fields of `Penalization` that its `posing` does not follow."""
    ends: ClassVar[tuple[str, str] | None] = None
    """The fit at λ = 0 and at λ = ∞ in words, if it changes the kind of model between them."""
    reads_in_df: ClassVar[bool] = False
    """Whether the degrees of freedom are its usual measure, and so are always beside λ."""
    bands_at_own_lam: ClassVar[bool] = False
    """Whether its usual bands are those of the posterior at the fit's own λ."""

    selects = False
    """Whether it sets coefficients to exactly zero."""
    quick = False
    """Whether reading a dozen paths at a new λ fits in one frame."""
    l1_share: float | None = None
    """The a for which pen(b) = a·Σ|b| + (1 − a)·Σb². Descent and other tools need this form."""
    iterative = False
    """Whether its scripts use coordinate descent, which may stop short."""

    def __init__(self, problem: Problem, penalization: Penalization, found: Any = None) -> None:
        """`found` is the best result so far of its `search`, if it has one."""
        self.problem, self.penalization = problem, penalization

    @abstractmethod
    def solve(self, values: Floats) -> Floats:
        """A row of coefficients for each value."""

    @abstractmethod
    def pen(self, b: Floats) -> float: ...

    @abstractmethod
    def df(self, values: Floats, b: Floats) -> Floats:
        """The degrees of freedom of each row of b."""

    @abstractmethod
    def is_optimal(self, value: float, b: Floats) -> bool:
        """By the optimality conditions, and not by solving again."""

    @abstractmethod
    def extent(self) -> tuple[int, int]:
        """Where the fit changes: λ as powers of ten, or sizes.

        With λ as the knob, it is asked only if some column of Z is correlated with y.
        """

    @abstractmethod
    def objective(self, value: float) -> str:
        """Such as “RSS + 0.3·‖β‖₁”."""

    @classmethod
    def selects_terms(cls, penalization: Penalization) -> bool:
        """`selects`, before there is a problem."""
        return cls.selects

    @classmethod
    def obstacle(cls, settings: Settings) -> str | None:
        """Why it cannot be used with the rest of the settings, if it cannot."""
        return None

    @classmethod
    def is_offered(cls, settings: Settings, curved: int) -> bool:
        """Whether the window shows it, when a basis could be laid over `curved` inputs."""
        return True

    @classmethod
    def implied(cls, features: Features) -> dict[str, Any]:
        """The options that naming it stands for, unless the user gives them."""
        return {}

    @classmethod
    def on_choosing(cls, settings: Settings, curved: int) -> dict[str, Any]:
        """The other settings that the window changes when it is chosen."""
        return {}

    @classmethod
    def completed(cls, settings: Settings, curved: int, given: Collection[str]) -> dict[str, Any]:
        """Return what `on_choosing` sets for a request that names it and the `given` fields."""
        return {}

    @classmethod
    def on_leaving(cls, settings: Settings) -> dict[str, Any]:
        """Those that the window changes when another penalty takes its place."""
        return {}

    @classmethod
    def adapted(cls, features: Features) -> Features:
        """The features as it needs them built."""
        return features

    @classmethod
    def posing(cls, design: Design, asked: Posing) -> Posing:
        return asked

    @property
    def breaks_ties(self) -> bool:
        """Whether it chooses among many least-squares fits, and so must be asked at λ = 0 too."""
        return False

    @property
    def zeroed(self) -> Mask:
        """Of all the terms, those that get 0 because they are constant over the training rows."""
        return np.asarray(self.problem.constant)

    def largest_lambda(self) -> float:
        """Return the λ at which the penalised terms are gone, or nearly so."""
        return math.inf

    def notes(self, value: float) -> Iterator[str]:
        yield from ()

    def ridge_form(self) -> RidgeForm | None:
        """With a normal `prior`, this gives the posterior and the evidence."""
        return None

    def pen_along(self, b: Floats, j: int, values: Floats) -> Floats:
        """Up to a constant, pen with each of the values in place of b[j]. It has a `prior`."""
        assert self.prior is not None
        return self.prior.pen(values)

    def directions(self) -> Directions | None:
        """Gives leave-one-out in closed form, leverage and the Shrinkage plot."""
        return None

    def geometry(self, value: float, pair: Pair) -> Geometry | None:
        return None

    def python(self, value: float, b: Floats, to: ScriptWriter) -> list[str] | None:
        """Lines that compute `b` from the matrix `Z` and the target `r`."""
        return None

    def r(self, value: float, b: Floats, to: ScriptWriter) -> list[str] | None:
        """The same in R."""
        return None

    def script_caveat(self, value: float) -> str | None:
        return None

    @classmethod
    def search(cls, problem: Problem, penalization: Penalization, whole: bool) -> Search | None:
        """Unless the `whole` path is wanted, it may stop at the value that was asked for."""
        return None

    @property
    def key(self) -> Hashable:
        """Whatever its answers depend on, besides the problem and the settings."""
        return None

    def is_proven(self, value: float) -> bool:
        return True

    def look_ahead(self, lowest: float) -> None:
        """Do now what a later λ, down to this one, would have to wait for."""
        return None


def decades(low: float, high: float, most: int = 15) -> tuple[int, int]:
    """Wide enough to show λ from low to high, but not so wide as to reach into rounding."""
    top, bottom = math.ceil(math.log10(high)), math.floor(math.log10(low))
    return min(max(bottom, top - most), top - 4), top
