"""Tables from columns that already have types: Parquet files and frames in memory."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import polars as pl

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_COLUMNS
from regviz.base.tasks import checkpoint
from regviz.data import dates
from regviz.data.conventions import ColumnConventions
from regviz.data.reading.assembly import chosen_kinds, finish, in_row
from regviz.data.reading.layout.header import distinct_names
from regviz.data.reading.layout.search import NO_ROWS
from regviz.data.reading.notes import Notes
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.values.cells import Markers
from regviz.data.reading.values.columns import Interpreter
from regviz.data.reading.values.date_order import EARLIEST_YEAR, LATEST_YEAR
from regviz.data.reading.values.dates import UTC_NOTE, to_years
from regviz.data.reading.values.numerals import LARGEST_EXACT, ROUNDED_NOTE, Style
from regviz.data.table import Column, Kind, Table


def typed_table(
    name: str, written: Sequence[str], columns: Sequence[pl.Series | Floats], options: ReadOptions
) -> Table:
    """An array must be float64 with no infinite value, and becomes the table's own."""
    require_width(len(columns))
    if not columns or not len(columns[0]):
        raise RegvizError(NO_ROWS)
    notes = Notes()
    names = distinct_names(written, notes)
    kinds = chosen_kinds(names, options)
    style = Style(options.decimal, typed=True)
    interpreter = Interpreter(options, style, notes, in_row)
    built = []
    for index, (label, cells) in enumerate(zip(names, columns, strict=True)):
        if isinstance(cells, np.ndarray):
            built.append(interpreter.finite_numbers(label, cells))
            continue
        checkpoint(index / len(names))
        built.append(typed_column(label, cells, kinds.get(label), interpreter, notes))
    return finish(name, built, written, notes, interpreter)


def require_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise RegvizError(
            f"it has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Keep fewer columns."
        )


def typed_column(
    name: str, cells: pl.Series, kind: Kind | None, interpreter: Interpreter, notes: Notes
) -> Column:
    dtype = cells.dtype
    if dtype.is_nested() or dtype in (pl.Binary, pl.Object):
        notes.merge("Left {} empty: cells must be single numbers, dates or words.", name)
        return Column(name, "text", np.full(len(cells), np.nan))
    if dtype in (pl.Date, pl.Datetime) and kind in (None, "date"):
        return _dates(name, cells, notes)
    if dtype == pl.Duration:
        interpreter.columns[name] = ColumnConventions(format="duration")
        seconds = cells.dt.total_microseconds().cast(pl.Float64) / 1e6
        return Column(name, "number", seconds.to_numpy(), unit="s")
    zero_or_one = dtype == pl.Boolean and kind == "number"
    if zero_or_one:
        interpreter.columns[name] = ColumnConventions(format="boolean")
    if zero_or_one or (dtype.is_numeric() and kind in (None, "number")):
        values = cells.cast(pl.Float64).to_numpy(writable=True)
        if dtype.is_integer() and (np.abs(values) >= LARGEST_EXACT).any():
            notes.merge(ROUNDED_NOTE, name)
        return interpreter.numbers(name, values)
    if isinstance(dtype, pl.Enum) and kind in (None, "category"):
        return _with_declared_levels(name, cells, dtype.categories, interpreter.markers)
    if dtype in (pl.Categorical, pl.Enum, pl.Boolean):
        kind = kind or "category"
    text = cells.cast(pl.String).str.strip_chars()
    if dtype.is_float():
        text = text.str.strip_suffix(".0")
    return interpreter.text(name, text, kind)


def _with_declared_levels(
    name: str, cells: pl.Series, declared: pl.Series, markers: Markers
) -> Column:
    """A declared level such as NA is a level, unless the user has made it a missing marker."""
    levels = declared.str.strip_chars().str.normalize("NFC")
    kept = levels.filter(~markers.is_added(levels) & (levels != "")).unique(maintain_order=True)
    codes = levels.cast(pl.Enum(kept), strict=False).to_physical().cast(pl.Float64)
    return Column(name, "category", codes.gather(cells.to_physical()).to_numpy(), tuple(kept))


def _dates(name: str, cells: pl.Series, notes: Notes) -> Column:
    if getattr(cells.dtype, "time_zone", None) not in (None, "UTC"):
        notes.merge(UTC_NOTE, name)
    years = to_years(cells)
    start, end = (dates.to_years(datetime(year, 1, 1)) for year in (EARLIEST_YEAR, LATEST_YEAR + 1))
    placeholders = (years < start) | (years >= end)
    if placeholders.any():
        span = f"{EARLIEST_YEAR} to {LATEST_YEAR}"
        notes.merge(f"Dates outside the years {span} count as missing in {{}}.", name)
        years[placeholders] = np.nan
    return Column(name, "date", years)
