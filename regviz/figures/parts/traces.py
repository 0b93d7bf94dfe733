"""A second input that a plot shows by colour, with a curve for each of a few of its values."""

from dataclasses import dataclass, replace

import numpy as np

from regviz.analysis.estimates.effects import low_middle_high
from regviz.base.arrays import Floats, Ints
from regviz.data.table import Column
from regviz.features.indicators import Indicators
from regviz.features.interactions import interacting_pairs
from regviz.figures.core.axes import shorten
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Mark
from regviz.figures.core.theme import GROUP_INKS
from regviz.figures.parts.groups import Groups
from regviz.figures.parts.remarks import value_text
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import Sample


@dataclass(frozen=True, eq=False)
class Traces(Groups):
    """They look like groups, but none can be chosen. A row of numbers goes with the nearest."""

    numbers: Floats | None = None
    """The value of each code, if the input is no category."""
    can_be_chosen = False

    def of(self, rows: Ints) -> Ints:
        if self.numbers is None:
            return super().of(rows)
        return np.searchsorted((self.numbers[1:] + self.numbers[:-1]) / 2, self.column.values[rows])

    def values(self, codes: Ints) -> Floats:
        return super().values(codes) if self.numbers is None else self.numbers[codes]

    def name(self, code: int) -> str:
        value = float(self.values(np.array([code]))[0])
        return f"{shorten(self.column.name)} = {value_text(self.column, value)}"

    def keys(self) -> tuple[Mark, ...]:
        return ()

    @property
    def remark(self) -> str:
        return ""


def has_only_categories(sample: Sample) -> bool:
    return bool(sample.columns) and all(c.kind == "category" for c in sample.columns.values())


def traces_of(fit: FittedModel, along: Column, is_alone: bool) -> Traces | None:
    """Return those of the first input that interacts with this one.

    A plot that `is_alone` on the page also pairs two categories that are the only inputs.
    """
    sample, pairs = fit.sample.untransformed, interacting_pairs(fit.features)
    if is_alone and len(sample.columns) == 2 and has_only_categories(sample):
        first, second = sample.columns
        pairs = [(first, second)]
    # Of several entries for one input, the last stays.
    partners = {a: b for pair in reversed(pairs) for a, b in (pair, pair[::-1])}
    if along.name not in partners:
        return None
    names = list(dict.fromkeys(partners.values()))
    name = partners[along.name]
    # Small plots share a legend, so each input starts with a colour that is not yet taken.
    earlier = () if is_alone else names[: names.index(name)]
    taken = sum(len(_traces(sample, other).codes) for other in earlier) % len(GROUP_INKS)
    traces = _traces(sample, name)
    inks = (*GROUP_INKS[taken:], *GROUP_INKS[:taken], "muted")
    return replace(traces, inks=inks) if traces.named else traces


def _traces(sample: Sample, name: str) -> Traces:
    def build() -> Traces:
        column, described = sample.columns[name], sample.inputs[name]
        if isinstance(described, Indicators):
            return Traces.styled(sample, column, described)
        numbers = low_middle_high(sample, column)
        codes = np.arange(len(numbers))
        return Traces(column, codes, GROUP_INKS, codes, codes, numbers=numbers)

    return cached(sample, (Traces, name), build)
