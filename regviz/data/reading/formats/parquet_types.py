"""The types of a Parquet file that polars does not give as plain numbers, dates or words."""

import io
import json
import re

import polars as pl

from regviz.base.errors import RegvizError

_MOST_DIGITS = 38
_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()  # noqa: SIM905
_WEEKDAYS = "SUN MON TUE WED THU FRI SAT".split()  # noqa: SIM905
_MICROSECONDS = {"D": 86_400e6, "h": 3_600e6, "min": 60e6, "s": 1e6, "ms": 1e3, "us": 1, "ns": 1e-3}
# The names that pandas had before version 2.2.
_EARLIER_NAMES = {"A": "Y", "H": "h", "T": "min", "S": "s", "L": "ms", "U": "us", "N": "ns"}
_INTEGER = rb"\x15[\x80-\xff]*[\x00-\x7f]"
# In the footer, what follows the name of a decimal column: its scale and precision, twice.
_DECIMAL = rb"\x25\x0a(?:%b){2,3}(?:[\x1c\x2c]\x5c(?:%b){2}\x00\x00)?" % (_INTEGER, _INTEGER)


def plain_column(cells: pl.Series) -> pl.Series:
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


def wide_decimal_scales(schema: pl.Schema) -> dict[str, int]:
    """Return the scale of each decimal column that has more digits than polars can read."""
    return {
        name: dtype.scale
        for name, dtype in schema.items()
        if isinstance(dtype, pl.Decimal) and dtype.precision > _MOST_DIGITS
    }


def read_wide_decimals(content: bytes, scales: dict[str, int], rows: int) -> list[pl.Series]:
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
