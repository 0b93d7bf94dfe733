"""What every penalty answers. `parts.py` has what it may answer."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.memo import lazy
from regviz.model.grouped import GroupedFits
from regviz.model.likelihood.likelihood import Likelihood
from regviz.model.penalties.parts import KnobDisplay, Prior, Searcher, Setup
from regviz.model.problem import Problem
from regviz.model.settings import Penalization


class Penalty(ABC):
    """One penalty or constraint on one problem: minimise ‖y − Z·b‖² + λ·pen(b).

    A `value` is that of the knob: λ, or a size, or 0 if there is no knob. Each b is on the columns
    of `problem.Z`. Exempt terms and refitting are the work of `Path`.
    """

    title: ClassVar[str]
    short: ClassVar[str]
    idea: ClassVar[str]
    knob: ClassVar[Literal["lam", "size"] | None] = "lam"
    options: ClassVar[tuple[str, ...]] = ()
    """The fields of `Penalization` that apply to it, besides the knob."""
    penalizes: ClassVar[bool] = True
    """False only for plain least squares."""
    selects = False
    """Whether it sets coefficients to exactly zero."""
    quick = False
    """Whether reading a dozen paths at a new value of its knob fits in one frame."""
    prefers_smoother_minimum = False
    """Whether the cross-validated error may have a second minimum that only follows the noise."""
    l1_share: float | None = None
    """The a for which pen(b) = a·Σ|b| + (1 − a)·Σb², if b has no other constraint."""

    prior: ClassVar[Prior | None] = None
    slider: ClassVar[KnobDisplay] = KnobDisplay()
    setup: ClassVar[Setup] = Setup()
    searcher: ClassVar[Searcher] = Searcher()

    def __init__(self, problem: Problem, penalization: Penalization, found: Any = None) -> None:
        """`found` is the best result so far of its `searcher`, if it has one."""
        self.problem, self.penalization, self.found = problem, penalization, found

    @lazy
    def by_group(self) -> GroupedFits | None:
        """If the groups are many and the penalty does not couple them, these are all its fits."""
        return None

    @abstractmethod
    def solve(self, values: Floats) -> Floats:
        """Return a row of coefficients for each value."""

    @abstractmethod
    def df(self, values: Floats, b: Floats) -> Floats:
        """Return the degrees of freedom of each row of b."""

    @abstractmethod
    def is_optimal(self, value: float, b: Floats) -> bool:
        """Check b by the optimality conditions, and not by solving again."""

    @abstractmethod
    def objective(self, value: float) -> str:
        """Return what is minimised, such as “RSS + 0.3·‖β‖₁”. Any loss is written as RSS."""

    @classmethod
    def title_under(cls, loss: Likelihood | type[Likelihood]) -> str:
        """Return the `title`. Only with squared error is no penalty called least squares."""
        return cls.title if cls.penalizes or loss.is_sum_of_squares else "No penalty"

    def pen(self, b: Floats) -> float:
        """Return what λ multiplies. Only a penalty whose knob is λ must give it."""
        raise NotImplementedError(f"{self.title} does not give `pen`.")

    def extent(self) -> tuple[int, int]:
        """Return where the fit changes: sizes, or λ as powers of ten. A knob requires it.

        With λ as the knob, it is asked only if some column of Z is correlated with y.
        """
        raise NotImplementedError(f"{self.title} does not give `extent`.")

    def is_least_squares(self, values: Floats) -> Mask:
        """Declare the values at which the fit is plain least squares, of least norm.

        Those fits get standard errors and tests, and `solve` is not asked for them. Nothing else
        makes a fit least squares: a constraint still holds at λ = 0, and with no knob.
        """
        return np.zeros(len(values), bool)

    @classmethod
    def selects_terms(cls, penalization: Penalization) -> bool:
        """Return `selects` before there is a problem."""
        return cls.selects

    @property
    def zeroed(self) -> Mask:
        """Of all the terms, these get 0 because they are constant over the training rows."""
        return np.asarray(self.problem.constant)

    def notes(self, value: float) -> Iterator[str]:
        yield from ()


def decades(low: float, high: float, most: int = 15) -> tuple[int, int]:
    """Return powers of ten that take in λ from low to high, but do not reach into rounding."""
    top, bottom = math.ceil(math.log10(high)), math.floor(math.log10(low))
    return min(max(bottom, top - most), top - 4), top
