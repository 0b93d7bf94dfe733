"""The optional parts of a penalty. Whatever needs a missing part says that it does not apply.

`LinearInTarget`, `Quadratic`, `Vanishing`, `Geometric` and `Scripted` are further base classes of
a penalty. A `Prior`, `KnobDisplay`, `Setup` or `Searcher` is an attribute of its class.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.design import Design
from regviz.features.spec import Features
from regviz.model.problem import Problem
from regviz.model.settings import Penalization, Settings
from regviz.solvers.ridge import RidgePath


class Directions(NamedTuple):
    """A linear smoother in the form of Demmler and Reinsch (1975).

    Z·b is orthonormal for the rows b of `coefficients`. At λ, the fit keeps the share 1/(1 + λ/s²)
    of each of those directions, so s is infinite for one that the penalty leaves alone. At a size
    k, it keeps the first k whole and drops the others. With no knob, it keeps them all whole.
    """

    coefficients: Floats
    s: Floats


class LinearInTarget(ABC):
    """A fit that is linear in the target has leverages, and with λ a formula for leave-one-out."""

    @abstractmethod
    def directions(self) -> Directions | None:
        """Return None if these options make the fit nonlinear."""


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


class Quadratic(LinearInTarget):
    """With a normal `Prior`, this gives the posterior and the evidence."""

    @abstractmethod
    def ridge_form(self) -> RidgeForm: ...


class Vanishing(ABC):
    """The slider ends where a larger λ changes nothing."""

    @abstractmethod
    def largest_lambda(self) -> float:
        """Return the λ at which the penalised terms are gone, or nearly so."""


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
    gives_bands: bool = False
    """Whether the usual bands are those of the posterior at the fit's own λ."""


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


class Geometric(ABC):
    """The penalty can be drawn in the plane of two coefficients."""

    @abstractmethod
    def geometry(self, value: float, pair: Pair) -> Geometry: ...


class ScriptWriter(Protocol):
    def listed(self, opening: str, items: Iterable[str], closing: str) -> str:
        """The items with commas between them, on as many lines as they need."""

    def require(self, line: str) -> None:
        """Put this line, which loads a library, at the top of the script."""


class Scripted(ABC):
    """The fit can be exported as a script."""

    iterative = False
    """Whether the scripts use coordinate descent, which may stop short."""

    @abstractmethod
    def python(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        """Return lines of Python that compute `b` from the matrix `Z` and the target `r`."""

    @abstractmethod
    def r(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        """Return lines of R that compute `b` from the matrix `Z` and the target `r`."""

    def script_caveat(self, value: float) -> str | None:
        return None


@dataclass(frozen=True)
class KnobDisplay:
    """How the knob is named and shown."""

    name: str = "size"
    """The name of a size on its slider and on an axis. λ needs none."""
    tip: str = ""
    """A sentence that says what a size counts."""
    size_words: str = "size {}"
    """How a caption gives a size."""
    main_decades: int = 100
    """How many decades of λ, from the top of the `extent`, usually hold the fits of interest."""
    ends: tuple[str, str] | None = None
    """The fit at λ = 0 and at λ = ∞ in words, if the kind of model changes between them."""
    reads_in_df: bool = False
    """Whether the degrees of freedom are the usual measure, and so are always beside λ."""
    drawn_as: str | None = None
    """With no knob, this names the penalty whose path starts at this fit, if there is one."""


class Posing(NamedTuple):
    standardize: bool
    free: tuple[int, ...]
    """The positions of the terms that the penalty leaves alone."""


class Setup:
    """A penalty's say in the other settings. This base class asks for nothing."""

    overrules: tuple[str, ...] = ()
    """The fields of `Penalization` that its `posing` does not follow."""

    def obstacle(self, settings: Settings) -> str | None:
        """Return why the penalty cannot be used with these settings, or None if it can."""
        return None

    def is_offered(self, settings: Settings, curved: int) -> bool:
        """Return whether the window shows it, when a basis could be laid over `curved` inputs."""
        return True

    def implied(self, features: Features) -> dict[str, Any]:
        """Return the options that naming it stands for, unless the user gives them."""
        return {}

    def on_choosing(self, settings: Settings, curved: int) -> dict[str, Any]:
        """Return the other settings that the window changes when it is chosen."""
        return {}

    def completed(self, settings: Settings, curved: int, given: Collection[str]) -> dict[str, Any]:
        """Return what `on_choosing` sets for a request that names it and the `given` fields."""
        return {}

    def on_leaving(self, settings: Settings) -> dict[str, Any]:
        """Return the settings that the window changes when another penalty takes its place."""
        return {}

    def adapted(self, features: Features) -> Features:
        """Return the features as the penalty needs them built."""
        return features

    def posing(self, design: Design, asked: Posing) -> Posing:
        return asked


class Search(NamedTuple):
    """A solver that is too slow to wait for. It yields ever better results."""

    key: Hashable
    label: str
    run: Callable[[], Iterator[Any]]


class Searcher:
    """A slow search for the solution, whose best result so far is `found`. This base has none."""

    start: int | None = None
    """The size that the window shows while the folds choose one."""
    proven_up_to: float = math.inf
    """With more terms than this, the search may stop before it is done."""

    def search(self, problem: Problem, penalization: Penalization, whole: bool) -> Search | None:
        """Unless the `whole` path is wanted, the search may stop at the value asked for."""
        return None

    def key(self, found: Any) -> Hashable:
        """Return a value that is equal for results that give the same fits."""
        return None

    def is_proven(self, found: Any, value: float) -> bool:
        return True
