"""A table whose cells have not been interpreted."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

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
