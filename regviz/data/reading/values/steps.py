"""How orderly a column is from row to row, which shows the right one of two readings."""

from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats

# Fewer steps than this are often in order by chance.
ENOUGH_STEPS = 4


class Steps(NamedTuple):
    """The changes between rows. A `break` is a step against the direction of most steps."""

    total: int
    breaks: int
    distance: float
    largest: float
    median: float

    @property
    def orderly(self) -> bool:
        return self.total > 0 and not self.breaks

    def clearly_beats(self, other: "Steps") -> bool:
        """Whether these are in order and the other's are not.

        A column that was sorted as text is in order when read wrongly, but covers more distance.
        """
        return (
            self.orderly
            and self.total >= ENOUGH_STEPS
            and other.breaks > 0
            and self.distance <= other.distance
        )

    def is_more_even_than(self, other: "Steps") -> bool:
        """Whether these are equal, as far as months are, and the other's are far from equal."""
        return (
            self.total >= ENOUGH_STEPS
            and self.largest < 1.2 * self.distance / self.total
            and other.largest > 5 * other.median
        )


def steps_of(values: Floats) -> Steps:
    steps = np.diff(values[~np.isnan(values)])
    steps = steps[steps != 0]
    if not len(steps):
        return Steps(0, 0, 0, 0, 0)
    rising, sizes = int((steps > 0).sum()), np.abs(steps)
    breaks = min(rising, len(steps) - rising)
    return Steps(len(steps), breaks, sizes.sum(), sizes.max(), float(np.median(sizes)))


def typical_size(values: Floats) -> float:
    """The median size of the values that are not 0, or NaN if there are none."""
    sizes = np.abs(values[np.abs(values) > 0])
    return float(np.median(sizes)) if len(sizes) else np.nan


def fits_when_scaled(values: Floats, factor: float, others: Floats) -> bool:
    """Whether the values are nearer in size to the others after they are multiplied."""
    ratio = np.log(typical_size(values) / typical_size(others))
    return bool(abs(ratio + np.log(factor)) < abs(ratio))
