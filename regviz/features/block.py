"""A run of neighbouring terms in the design."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import Enum, auto
from typing import TypeAlias

from regviz.base.arrays import Floats
from regviz.base.doubles import Doubles
from regviz.features.conversion import Conversion

Columns: TypeAlias = Mapping[str, Floats]


class Form(Enum):
    """Three ways to write the same curve. They differ for polynomials only."""

    STABLE = auto()
    """Well-conditioned terms: the only ones that are ever evaluated."""
    PENALIZED = auto()
    """The terms that the user chose, which the penalty falls on."""
    ORIGINAL = auto()
    """Powers of the inputs in their own units, for reading."""


class Block(ABC):
    @property
    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """The terms as penalised."""

    @abstractmethod
    def evaluate(self, columns: Columns) -> Floats:
        """The stable terms, one in each row of the result."""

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

    def evaluate_precisely(self, columns: Columns) -> Doubles:
        return Doubles.of(self.evaluate(columns))

    def conversion(self, source: Form, target: Form) -> Conversion | None:
        """None where the two forms are the same."""
        return None
