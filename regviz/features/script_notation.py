"""The statements of a script, for a block that has a shorter form than a list of its terms."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

from regviz.features.notation import Expression, Notation

# The variables that a block may set: a loop's counter, and a mapped input.
K, U = Expression("k"), Expression("u")


class ScriptNotation(Notation):
    """An expression here stands for a whole column. Statements append to the list of terms."""

    @abstractmethod
    def assign(self, variable: Expression, value: Expression) -> str: ...

    @abstractmethod
    def ones(self) -> Expression:
        """Write a column of ones for the training rows."""

    @abstractmethod
    def append(self, terms: Sequence[str]) -> str: ...

    @abstractmethod
    def append_each(self, variable: str, values: range | Sequence[str], terms: list[str]) -> str:
        """A loop that appends the terms for each value of the variable."""

    @abstractmethod
    def append_columns(self, names: Sequence[str]) -> str: ...

    @abstractmethod
    def append_indicators(self, name: str, levels: Sequence[str]) -> str: ...

    @abstractmethod
    def append_splines(
        self, knots: int | Sequence[float], degree: int, first: int, straight_ends: bool
    ) -> str:
        """The B-splines from number `first`, at `U`.

        `knots` are places inside [0, 1], or how many are evenly spaced there.
        """

    @abstractmethod
    def append_standardized(
        self, statements: Iterable[str], centres: Sequence[float], scales: Sequence[float]
    ) -> str:
        """Append (term − centre)/scale for each term that the statements make."""

    @abstractmethod
    def append_products(self, outer: Iterable[str], inner: Iterable[str]) -> str:
        """Append each term that `outer` makes times every term that `inner` makes."""

    @abstractmethod
    def orthogonal(self, function: str, degree: Expression, u: Expression) -> Expression:
        """`function` is "chebyshev" or "legendre"."""

    def chebyshev(self, degree: int, u: Expression) -> Expression:
        return self.orthogonal("chebyshev", self.number(degree), u)
