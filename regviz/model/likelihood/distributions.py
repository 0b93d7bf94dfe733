"""What a loss may declare of the distribution whose likelihood it is."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from regviz.base.arrays import Floats


class LossPicture(NamedTuple):
    """These words go with the picture of a loss."""

    formula: str = ""
    """The loss of one row, in the TeX of a figure's formula."""
    noise: str = ""
    """The distribution under which the fit is the maximum likelihood, or “” if there is none."""
    explanation: str = ""


class CountLaw(ABC):
    """The distribution of a count, given its `size` and its `mean` for each unit of that."""

    ordinary_size: ClassVar[float]
    """A large change in the sum of the terms, for one SD of an input."""
    is_share: ClassVar[bool]
    """Whether the mean is at most 1. Its variance is then mean·(1 − mean), and else the mean."""

    @abstractmethod
    def at_most(self, count: Floats, size: Floats, mean: Floats) -> Floats:
        """Return the chance of this count or a smaller one. The count is at least 0."""

    @abstractmethod
    def above(self, count: Floats, size: Floats, mean: Floats) -> Floats:
        """Return 1 − `at_most`, with all its digits."""

    @abstractmethod
    def label(self, target: str, size: str | None, event: str | None) -> str:
        """Return the title of an axis of the mean, from the names of the columns."""

    def interval(self, mean: Floats, size: Floats, z: float) -> tuple[Floats, Floats]:
        """Return the score interval of an observed mean, which for a share is Wilson's."""
        k = z**2 / size
        half = np.sqrt(k * np.maximum(mean * (1 - self.is_share * mean), 0) + k**2 / 4)
        divisor = 1 + self.is_share * k
        return (mean + k / 2 - half) / divisor, (mean + k / 2 + half) / divisor


class BinomialLaw(CountLaw):
    ordinary_size, is_share = 3.0, True

    def at_most(self, count: Floats, size: Floats, mean: Floats) -> Floats:
        from scipy.special import betainc

        return np.where(count < size, betainc(np.maximum(size - count, 1), count + 1, 1 - mean), 1)

    def above(self, count: Floats, size: Floats, mean: Floats) -> Floats:
        from scipy.special import betainc

        return np.where(count < size, betainc(count + 1, np.maximum(size - count, 1), mean), 0)

    def label(self, target: str, size: str | None, event: str | None) -> str:
        return f"probability of {target}" + (f" = {event}" if event else "")


class PoissonLaw(CountLaw):
    ordinary_size, is_share = 2.0, False

    def at_most(self, count: Floats, size: Floats, mean: Floats) -> Floats:
        from scipy.special import gammaincc

        return np.asarray(gammaincc(count + 1, size * mean))

    def above(self, count: Floats, size: Floats, mean: Floats) -> Floats:
        from scipy.special import gammainc

        return np.asarray(gammainc(count + 1, size * mean))

    def label(self, target: str, size: str | None, event: str | None) -> str:
        return f"{target} per unit of {size}" if size else target
