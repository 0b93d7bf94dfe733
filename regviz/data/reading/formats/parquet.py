"""Parquet files, whose columns come with names and types."""

import os
from dataclasses import replace
from pathlib import Path

import polars as pl

from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.tasks import interruptible
from regviz.data.reading.formats.parquet_types import (
    plain_column,
    read_wide_decimals,
    wide_decimal_scales,
)
from regviz.data.reading.formats.typed import require_width, typed_table
from regviz.data.reading.layout.header import distinct_names
from regviz.data.reading.layout.search import NO_ROWS
from regviz.data.reading.notes import Notes
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.packing import opened, unpacked_bytes
from regviz.data.reading.text.records import Record
from regviz.data.reading.values.numerals import Style
from regviz.data.reading.written import Written
from regviz.data.table import ReadingQuestion, Table

_HEAD_ROWS = 2_000
# Once in polars' form and once in ours.
_BYTES_PER_CELL = 16
_WAY_OUT = "Keep fewer rows or columns."

# Without this switch, polars refuses a file whose time zone is an offset such as +05:30.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


class ParquetFile:
    sheets: tuple[str, ...] = ()
    question: ReadingQuestion | None = None

    def __init__(self, path: Path, options: ReadOptions, head_only: bool) -> None:
        self.detected = replace(options, delimiter=None, encoding=None, header_row=None, sheet=None)
        if options.range:
            raise RegvizError("a Parquet file is one table. Leave out the range of cells.")
        try:
            self._frame = _load(path, _HEAD_ROWS if head_only else None)
        except pl.exceptions.PolarsError:
            raise RegvizError("the Parquet file is damaged or cut short. Write it again.") from None

    def cells(self, first: int, count: int) -> list[Record]:
        texts = Written("", self._frame.head(count - 1).to_dict(), {}, Style()).texts()
        rows = [self._frame.columns, *zip(*texts, strict=True)]
        return [Record(line, list(row)) for line, row in enumerate(rows, 1)]

    def read(self, name: str) -> Table:
        return typed_table(name, self._frame.columns, self._frame.get_columns(), self.detected)

    def written(self, name: str) -> Written:
        if self._frame.is_empty():
            raise RegvizError(NO_ROWS)
        names = distinct_names(self._frame.columns, Notes())
        cells = dict(zip(names, self._frame.get_columns(), strict=True))
        return Written(name, cells, {}, Style(self.detected.decimal, typed=True))


def _load(path: Path, most_rows: int | None) -> pl.DataFrame:
    with opened(path) as content:
        # An absolute path is never taken for a URL.
        source = unpacked_bytes(path, _WAY_OUT) if content.is_packed else path.resolve()
    schema = pl.scan_parquet(source, glob=False, hive_partitioning=False).collect_schema()
    require_width(len(schema))
    scales = wide_decimal_scales(schema)
    # In nanoseconds, the INT96 timestamps of Spark and Hive would end in the year 2262.
    coarser = {
        name: pl.Datetime("us", dtype.time_zone)
        if isinstance(dtype, pl.Datetime) and dtype.time_unit == "ns"
        else dtype
        for name, dtype in schema.items()
        if name not in scales
    }
    scan = pl.scan_parquet(
        source,
        glob=False,
        hive_partitioning=False,
        schema=coarser,
        extra_columns="ignore",
        cast_options=pl.ScanCastOptions(datetime_cast="nanosecond-downcast"),
    ).slice(0, most_rows)
    rows = scan.select(pl.len()).collect().item()
    require_memory(len(schema) * rows * _BYTES_PER_CELL, "it", _WAY_OUT)
    columns = interruptible(scan.collect).get_columns()
    if scales:
        columns += read_wide_decimals(unpacked_bytes(path, _WAY_OUT), scales, rows)
    by_name = {cells.name: plain_column(cells) for cells in columns}
    return pl.DataFrame({name: by_name[name] for name in schema})
