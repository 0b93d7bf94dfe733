"""A table whose cells have not been interpreted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from regviz.base.errors import RegvizError
from regviz.data.reading.layout.header import distinct_names
from regviz.data.reading.layout.search import NO_ROWS, Layout
from regviz.data.reading.notes import Notes
from regviz.data.reading.store import Store
from regviz.data.reading.values.numerals import Style
from regviz.data.table import Doubt


def in_row(row: int) -> str:
    return f"row {row + 1}"


@dataclass(frozen=True, eq=False)
class Written:
    """`cells` holds text, or the types of a Parquet file. `notes` are about the layout only."""

    name: str
    cells: dict[str, pl.Series]
    units: dict[str, str | None]
    style: Style
    notes: tuple[str, ...] = ()
    locate: Callable[[int], str] = in_row
    doubts: tuple[Doubt, ...] = ()

    def texts(self) -> list[pl.Series]:
        """Every column as text that loses nothing. An empty cell is an empty string."""
        return [_as_text(cells).fill_null("") for cells in self.cells.values()]


def from_store(name: str, layout: Layout, store: Store, notes: Notes) -> Written:
    """The store must have kept every column as text."""
    if not store.rows:
        raise RegvizError(NO_ROWS)
    header = layout.header
    names = distinct_names(header.names, notes)
    cells = [pl.Series(store.take(index)) for index in range(layout.width)]
    kept = without_margins(header.names, lambda i: not (cells[i] != "").any(), store.style)
    return Written(
        name,
        {names[index]: cells[index] for index in kept},
        dict(zip(names, header.units, strict=True)),
        store.style,
        notes.sentences(),
        store.locate,
    )


def without_margins(names: Sequence[str], is_empty: Callable[[int], bool], style: Style) -> range:
    """A delimiter at the end of every line closes the row, and bars may open it too."""
    stop = len(names)
    while stop > 1 and not names[stop - 1] and is_empty(stop - 1):
        stop -= 1
    opened = style.delimiter == "|" and stop > 1 and not names[0] and is_empty(0)
    return range(int(opened), stop)


def _as_text(cells: pl.Series) -> pl.Series:
    dtype = cells.dtype
    if dtype.is_nested():
        return pl.Series([c if c is None else str(c) for c in cells.to_list()], dtype=pl.String)
    if dtype == pl.Binary:
        return cells.bin.encode("hex")
    if dtype == pl.Duration:
        return cells.dt.to_string("iso")
    if dtype == pl.Time:
        return cells.dt.to_string("%H:%M:%S%.f")
    if isinstance(dtype, pl.Datetime):
        return cells.dt.to_string("%Y-%m-%d %H:%M:%S%.f" + ("%:z" if dtype.time_zone else ""))
    return cells.cast(pl.String)
