"""The colour and the shape of each group, and which groups are shown."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regviz.analysis.estimates.effects import group_means
from regviz.base.arrays import Floats, Ints, Mask
from regviz.data.table import Column
from regviz.features.indicators import Indicators
from regviz.figures.core.axes import shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Mark, Points, Shape
from regviz.figures.core.theme import GROUP_INKS, RANK_INKS, Ink
from regviz.model.rows.sample import Sample

MOST_NAMED = len(GROUP_INKS)
"""More groups than this have no legend entries, and are coloured by their mean target."""
_SHAPES: tuple[Shape, ...] = ("circle", "triangle", "square", "wedge")
_NONE = np.empty(0)


@dataclass(frozen=True, eq=False)
class Groups:
    column: Column
    codes: Ints
    """Of the groups that have training rows."""
    inks: tuple[Ink, ...]
    """The last is for a group that has only test rows."""
    ink_index: Ints
    order: Ints
    """Both by code. Neighbours in the order differ in shape."""
    chosen: int | None = None
    """The code of the one group that is shown."""
    can_be_chosen = True

    @classmethod
    def styled(cls, sample: Sample, column: Column, grouping: Indicators) -> Self:
        codes, levels = np.array(grouping.codes, np.intp), len(column.levels)
        # A group keeps its look when a filter removes the others, or the reference changes.
        order = np.where(codes == 0, column.moved_from, codes - (codes <= column.moved_from))
        order = order if levels <= MOST_NAMED else np.argsort(np.argsort(order))
        inks, tones = GROUP_INKS, order
        if len(codes) > MOST_NAMED:
            order = np.argsort(np.argsort(group_means(sample, column)[codes], kind="stable"))
            inks, tones = RANK_INKS, order * len(RANK_INKS) // len(codes)
        ink_index, places = np.full(levels, len(inks)), np.zeros(levels, np.intp)
        ink_index[codes], places[codes] = tones, order
        return cls(column, codes, (*inks, "muted"), ink_index, places)

    @property
    def named(self) -> bool:
        return len(self.codes) <= MOST_NAMED

    @property
    def shown(self) -> Ints:
        return self.codes if self.chosen is None else np.array([self.chosen])

    def of(self, rows: Ints) -> Ints:
        return self.column.values[rows].astype(np.intp)

    def values(self, codes: Ints) -> Floats:
        """Return what the column holds for each of these groups."""
        return codes.astype(float)

    def shows(self, rows: Ints) -> Mask:
        if self.chosen is None:
            return np.ones(len(rows), bool)
        return np.asarray(self.column.values[rows] == self.chosen)

    def name(self, code: int) -> str:
        return self.column.levels[code]

    def ink(self, code: int) -> Ink:
        return self.inks[int(self.ink_index[code])]

    def shape(self, code: int) -> Shape:
        return _SHAPES[int(self.order[code]) % len(_SHAPES)]

    def label(self, code: int) -> str:
        """That of the key which stands for the group's marks."""
        if not (self.named or self.chosen == code):
            return f"{len(self.codes):,} groups, coloured by mean"
        return self.name(code) if self.ink(code) != "muted" else "groups with no training rows"

    def alike(self, codes: Ints, by_shape: bool = True) -> Iterator[Ints]:
        """The positions in `codes` of each set that is drawn in one style."""
        styles = len(_SHAPES) * self.ink_index[codes] + by_shape * self.order[codes] % len(_SHAPES)
        return (np.flatnonzero(styles == style) for style in np.unique(styles))

    def in_order(self) -> Ints:
        return self.codes[np.argsort(self.order[self.codes])]

    def keys(self) -> tuple[Mark, ...]:
        if not self.named and self.chosen is None:
            return (Points(_NONE, _NONE, ink=RANK_INKS[3], label=self.label(self.codes[0])),)
        key = Points(_NONE, _NONE, ink="muted", picks_group=True)
        return tuple(
            replace(key, shape=self.shape(code), ink=self.ink(code), label=self.name(code))
            for code in (self.codes if self.named else self.shown)
        )

    @property
    def remark(self) -> str:
        """Which group is shown, or what the legend's numbers are."""
        column = shorten(self.column.name)
        if self.chosen is not None:
            return f"only {column} = {shorten(self.name(self.chosen))}"
        lettered = any(map(str.isalpha, self.name(self.codes[0])))
        return "" if lettered else f"by {column}"

    @property
    def hidden(self) -> frozenset[str]:
        if self.chosen is None or not self.named:
            return frozenset()
        return frozenset(self.name(code) for code in self.codes if code != self.chosen)


def groups_of(sample: Sample, chosen: str | None = None) -> Groups | None:
    """A `chosen` name that is no group's shows them all."""
    sample = sample.untransformed
    if (column := sample.group_column) is None or (grouping := sample.group_levels) is None:
        return None

    groups = cached(sample, Groups, lambda: Groups.styled(sample, column, grouping))
    if chosen not in grouping.levels:
        return groups
    return replace(groups, chosen=grouping.codes[grouping.levels.index(chosen)])
