"""Columns of words: categories and free text."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import overload

import numpy as np
import polars as pl

from regviz.data.table import Column, Kind

# More levels than this make no useful set of indicators, however often each repeats.
_MOST_LEVELS = 1_000


class LazyLevels(Sequence[str]):
    """Strings left inside polars, where ten million of them cost no Python objects."""

    def __init__(self, series: pl.Series) -> None:
        self.series = series

    def __len__(self) -> int:
        return len(self.series)

    def __iter__(self) -> Iterator[str]:
        return iter(self.series)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[str]: ...
    def __getitem__(self, index: int | slice) -> str | Sequence[str]:
        if isinstance(index, slice):
            return LazyLevels(self.series[index])
        return str(self.series[int(index)])


def as_series(levels: Sequence[str]) -> pl.Series:
    if isinstance(levels, LazyLevels):
        return levels.series
    return pl.Series(list(levels), dtype=pl.String)


def word_column(name: str, cells: pl.Series, kind: Kind | None = None) -> Column:
    """A category if the words repeat and text if they do not, unless `kind` says which."""
    if kind == "category" or (kind is None and _repeats(cells)):
        levels = cells.drop_nulls().unique().sort()
        # macOS writes an accent as a character of its own; it is still the same word.
        if not levels.str.normalize("NFC").equals(levels):
            return word_column(name, cells.str.normalize("NFC"), "category")
        codes = cells.cast(pl.Enum(levels)).to_physical().cast(pl.Float64)
        return Column(name, "category", codes.to_numpy(), tuple(levels))
    present = cells.is_not_null().to_numpy()
    values = np.cumsum(present, dtype=np.float64)
    values -= 1
    values[~present] = np.nan
    return Column(name, "text", values, LazyLevels(cells.drop_nulls()))


def look_alikes(levels: Sequence[str]) -> tuple[str, str] | None:
    """Two levels that differ only in case, width, spacing or a final full stop."""
    seen: dict[str, str] = {}
    for level in islice(levels, _MOST_LEVELS):
        key = "".join(unicodedata.normalize("NFKC", level).casefold().split()).rstrip(".")
        # Short codes such as Aa and AA differ on purpose.
        if len(key) > 2 and seen.setdefault(key, level) != level:
            return seen[key], level
    return None


def _repeats(cells: pl.Series) -> bool:
    # The first rows usually settle it, which spares hashing millions of distinct strings.
    if cells.head(20 * _MOST_LEVELS).drop_nulls().n_unique() > _MOST_LEVELS:
        return False
    valid = len(cells) - cells.null_count()
    distinct = cells.n_unique() - (cells.null_count() > 0)
    # In a handful of rows, even a true category has had little chance to repeat.
    share = 0.75 if valid <= 12 else 0.5
    return distinct <= min(share * valid, _MOST_LEVELS)
