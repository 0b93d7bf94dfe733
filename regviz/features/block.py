"""A run of neighbouring terms in the design."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.doubles import Doubles
from regviz.features.conversion import Conversion
from regviz.features.notation import Expression, Notation, ScriptNotation, Summand, columns_in
from regviz.features.roughness import Bend
from regviz.features.spec import Span

Columns: TypeAlias = Mapping[str, Floats]


class Form(Enum):
    """Three ways to write the same curve. They differ for polynomials only."""

    STABLE = auto()
    """Well-conditioned terms: the only ones that are ever evaluated."""
    PENALIZED = auto()
    """The terms that the user chose, which the penalty falls on."""
    ORIGINAL = auto()
    """Powers of the inputs in their own units, for reading."""


class Cycle(NamedTuple):
    """Terms that repeat in one input. The shortest wave has length period / harmonics."""

    span: Span
    period: float
    harmonics: int


class Block(ABC):
    """A new block needs `names`, `evaluate` and `expression`. The other methods have defaults.

    A block whose forms differ must also give `conversion`, `summands` and `centred_summands`.
    """

    @property
    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """The terms as penalised."""

    @abstractmethod
    def evaluate(self, columns: Columns) -> Floats:
        """The stable terms, one in each row of the result."""

    @abstractmethod
    def expression(self, to: Notation, index: int) -> Expression:
        """One term as penalised. It needs nothing else, so it can be a factor of another term."""

    @property
    def original_names(self) -> tuple[str, ...]:
        return self.names

    @property
    def labels(self) -> tuple[str, ...]:
        """The names as a plot shows them."""
        return self.names

    @property
    def original_labels(self) -> tuple[str, ...]:
        return self.labels

    @property
    def maps_inputs(self) -> bool:
        """Whether the terms as penalised are of inputs mapped to [−1, 1], and the original not."""
        return False

    @property
    def mixes_terms(self) -> bool:
        """Whether a term as penalised is a sum of several original ones, besides a constant."""
        return self.maps_inputs

    @property
    def has_steps(self) -> bool:
        """Whether a term has a jump, where the last digit of an input matters."""
        return False

    @property
    def cycles(self) -> tuple[Cycle, ...]:
        return ()

    @property
    def margins(self) -> "tuple[Block, ...]":
        """The factors of a product. A design must hold their terms too, if the forms differ."""
        return ()

    def inputs_of(self, index: int) -> tuple[str, ...]:
        """The columns that one term uses."""
        return columns_in(lambda to: self.expression(to, index))

    def evaluate_precisely(self, columns: Columns) -> Doubles:
        return Doubles.of(self.evaluate(columns))

    def roughness(self) -> Floats | None:
        """D with independent rows and ∫f″(u)² du = ‖D·β‖², for a curve in one input.

        u is the input mapped to [0, 1]. None for terms that a roughness penalty leaves free.
        """
        return None

    def bends(self) -> Iterator[Bend]:
        """Yield the `roughness` of each curve, for a block may hold several."""
        if (root := self.roughness()) is not None:
            yield Bend(np.arange(root.shape[1]), root)

    def conversion(self, source: Form, target: Form) -> Conversion | None:
        """Return None where the two forms are the same.

        The indices run over the constant, this block's terms, and the terms of its `margins`.
        """
        return None

    def summands(self, to: Notation, original: Floats) -> Iterator[Summand]:
        """This block's part of the equation, from its coefficients in the original form."""
        for index in np.flatnonzero(original).tolist():
            yield float(original[index]), [self.expression(to, index)]

    def cancellation(self, original: Floats) -> float:
        """How large the `summands` can be, or 0 if centring the inputs would not reduce them."""
        return 0.0

    def centred_summands(
        self, to: Notation, stable: Floats, limit: float
    ) -> tuple[Fraction, list[Summand]]:
        """The same part from the stable coefficients, as an exact constant and summands.

        It is used when `summands` would lose digits. These should add up to at most `limit`.
        """
        return Fraction(0), list(self.summands(to, stable))

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        """The lines of a script that append the terms as penalised."""
        yield to.append([self.expression(to, index).text for index in range(len(self.names))])

    def on_level(self, name: str, level: str) -> "Block":
        """Return a block with the same terms on the rows of one level, that is shorter to write."""
        return self

    def well_conditioned(self) -> "Block":
        """A block that gives the same least-squares curve, with the least loss of digits."""
        return self
