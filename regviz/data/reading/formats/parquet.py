"""Parquet files, whose columns come with names and types."""

import io
import json
import os
import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.tasks import interruptible
from regviz.data.reading.assembly import Written
from regviz.data.reading.formats.typed import require_width, typed_table
from regviz.data.reading.layout.header import distinct_names
from regviz.data.reading.layout.search import NO_ROWS
from regviz.data.reading.notes import Notes
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.packing import opened, unpacked_bytes
from regviz.data.reading.text.records import Record
from regviz.data.reading.values.numerals import Style
from regviz.data.table import ReadingQuestion, Table

_HEAD_ROWS = 2_000
# Once in polars' form and once in ours.
_BYTES_PER_CELL = 16
_WAY_OUT = "Keep fewer rows or columns."

# Without this switch, polars refuses a file whose time zone is an offset such as +05:30.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
_MOST_DIGITS = 38
_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()  # noqa: SIM905
_WEEKDAYS = "SUN MON TUE WED THU FRI SAT".split()  # noqa: SIM905
_MICROSECONDS = {"D": 86_400e6, "h": 3_600e6, "min": 60e6, "s": 1e6, "ms": 1e3, "us": 1, "ns": 1e-3}
# The names that pandas had before version 2.2.
_EARLIER_NAMES = {"A": "Y", "H": "h", "T": "min", "S": "s", "L": "ms", "U": "us", "N": "ns"}
_INTEGER = rb"\x15[\x80-\xff]*[\x00-\x7f]"
# In the footer, what follows the name of a decimal column: its scale and precision, twice.
_DECIMAL = rb"\x25\x0a(?:%b){2,3}(?:[\x1c\x2c]\x5c(?:%b){2}\x00\x00)?" % (_INTEGER, _INTEGER)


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
    # These decimals have more digits than polars can read.
    scales = {
        name: dtype.scale
        for name, dtype in schema.items()
        if isinstance(dtype, pl.Decimal) and dtype.precision > _MOST_DIGITS
    }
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
        columns += _read_wide_decimals(unpacked_bytes(path, _WAY_OUT), scales, rows)
    by_name = {cells.name: _plain_column(cells) for cells in columns}
    return pl.DataFrame({name: by_name[name] for name in schema})


def _plain_column(cells: pl.Series) -> pl.Series:
    """Return a pandas period as its first moment, and any other extension type as it is stored."""
    dtype = cells.dtype
    if isinstance(dtype, pl.BaseExtension):
        cells = cells.ext.storage()
        if dtype.ext_name() == "pandas.period":
            return _period_starts(cells, json.loads(dtype.ext_metadata() or "{}").get("freq", ""))
    elif isinstance(dtype, pl.Datetime) and (dtype.time_zone or "").startswith(("+", "-")):
        # polars can compute only in a zone that has a name.
        return cells.dt.convert_time_zone("Etc/UTC")
    return cells


def _read_wide_decimals(content: bytes, scales: dict[str, int], rows: int) -> list[pl.Series]:
    """Read the columns as floats, from a copy of the file whose footer calls them plain bytes."""
    start = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    footer = content[start:-8].replace(b"ARROW:schema", b"ARROW:unused")
    for name in scales:
        footer = re.sub(b"(%b)%b" % (re.escape(name.encode()), _DECIMAL), rb"\1", footer)
    copy = io.BytesIO(content[:start] + footer + len(footer).to_bytes(4, "little") + b"PAR1")
    scan = pl.scan_parquet(copy).select(pl.selectors.by_name(list(scales))).head(rows)
    if set(scan.collect_schema().dtypes()) != {pl.Binary()}:
        raise RegvizError(f"it has decimals of over {_MOST_DIGITS} digits. Write them as floats.")
    return [
        pl.Series(cells.name, [_decimal(cell, scales[cells.name]) for cell in cells], pl.Float64)
        for cells in scan.collect()
    ]


def _decimal(digits: bytes | None, scale: int) -> float | None:
    return None if digits is None else float(f"{int.from_bytes(digits, signed=True)}e{-scale}")


def _period_starts(counts: pl.Series, frequency: str) -> pl.Series:
    """A period is stored as a count of its unit since 1970. Business days stay counts."""
    unit, _, end = frequency.lstrip("0123456789").partition("-")
    unit = _EARLIER_NAMES.get(unit, unit)
    if months := {"M": 1, "Q": 3, "Y": 12}.get(unit):
        # A fiscal year is named for the calendar year in which it ends.
        month = pl.lit(counts) * months - (11 - _MONTHS.index(end or "DEC"))
        return pl.select(pl.date(1970 + month // 12, month % 12 + 1, 1))[:, 0].alias(counts.name)
    if unit == "W":
        return (counts * 7 - 10 + _WEEKDAYS.index(end or "SUN")).cast(pl.Date)
    if unit in _MICROSECONDS:
        return (counts * _MICROSECONDS[unit]).cast(pl.Int64).cast(pl.Datetime("us"))
    return counts
