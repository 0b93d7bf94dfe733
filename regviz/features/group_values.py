"""Parameters that have a value for each group, under names such as `ec50[B]`."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.memo import lazy
from regviz.features.block import Columns
from regviz.features.indicators import Indicators


def name_in_group(name: str, level: str) -> str:
    return f"{name}[{level}]"


def base_name(name: str) -> str:
    """Return the name that stands in the formula."""
    return name.partition("[")[0]


def level_in(name: str) -> str | None:
    """Return the group that a parameter belongs to, or None for a shared one."""
    return name.partition("[")[2][:-1] if "[" in name else None


def places_among(codes: Ints, cells: Floats) -> Ints:
    """Return the position of each cell among the codes, or −1 if it is not there."""
    order = np.argsort(codes)
    places = order[np.searchsorted(codes[order], cells).clip(max=len(codes) - 1)]
    return np.where(codes[places] == cells, places, -1)


@dataclass(frozen=True, eq=False)
class GroupValues:
    levels: Indicators
    values: dict[str, Floats]
    """Each has one value for each level, and a last one for any other level."""
    is_tied: bool
    """Whether the groups share a coefficient of the term, so that its scale matters."""

    @lazy
    def _codes(self) -> Ints:
        return np.array(self.levels.codes)

    def at(self, columns: Columns) -> dict[str, Floats]:
        """Return the value of each parameter at each row."""
        places = places_among(self._codes, columns[self.levels.input])
        return {name: values[places] for name, values in self.values.items()}
